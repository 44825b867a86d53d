"""Makes the picture match the stored motion and the settings."""

from typing import Any

from ..host import events
from ..keys.shot import Shot
from ..scaling.study import Study
from . import flattening, marks, roughness
from .added import Additions
from .wheels import wheels_in


def show(study: Study, shot: Shot) -> list[str]:
    """`shot` is as it is keyed. Returns notes."""
    additions, wheels = Additions(study.scene), list(wheels_in(study))
    with events.muted():
        flattening.flatten(study, shot, wheels, additions)
        roughness.roughen(wheels, additions)
        marks.lay(wheels, additions)
        additions.prune()
    events.update_own()
    return additions.notes


def clear(scene: Any) -> None:
    Additions(scene).prune()
