"""Makes the picture match the stored motion and the settings."""

from collections.abc import Iterator
from typing import Any

from ...solver.results.motion import Motion
from ..host import events
from ..scaling.apply import Scaled
from . import flattening, marks, roughness, solids
from .added import Additions
from .runs import laying
from .wheels import wheels_in


def reads(motion: Motion) -> bool:
    """Whether `show` may sample it."""
    mechanism = motion.mechanism
    return bool(mechanism.tyres or mechanism.solids or mechanism.chains or mechanism.ropes)


def work_ahead(scaled: Scaled) -> Iterator[None]:
    """So that `show`, which cannot pause, has less to do."""
    return solids.work_ahead(scaled.study)


def show(scaled: Scaled) -> list[str]:
    """Returns notes."""
    study, shot = scaled.study, scaled.shot
    additions, wheels = Additions(study.scene), list(wheels_in(study))
    with events.muted():
        flattening.flatten(study, shot, wheels, additions)
        roughness.roughen(wheels, additions)
        marks.lay(wheels, additions)
        solids.show(study, scaled.plan.flexures if scaled.plan else {}, additions)
        additions.prune()
        laying.lay(study.scene, study=study)
    return additions.notes


def clear(scene: Any) -> None:
    Additions(scene).prune()
    solids.clear(scene)
    laying.lay(scene)
