"""The stage between the true motion and the keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..host import memory
from ..host.slices import Slices, finished, within
from ..keys.shot import Shot
from ..session import scaling as live
from . import caption, deformation, extras, ghost
from .cautions import cautions, traits
from .companions import ik_companions, retimed_parts
from .deformation import Deformed
from .digest import settings_digest
from .listing import deleted_targets, update_rows, used_entries
from .plan import Plan, plan
from .study import Study, study_of


@dataclass(frozen=True)
class ScaledShot(Shot):
    """A Shot, and what scaling shows beside its keys."""

    scene: Any = None
    deformed: Mapping[Any, Deformed] = field(default_factory=dict)
    caption: str = ""
    cautions: tuple[str, ...] = ()  # those of the notes that are about scaling

    @contextmanager
    def keying(self) -> Iterator[None]:
        """Write the keys inside this. The rest follows only if that succeeds."""
        scene, options = self.scene, self.scene.trunnion_scaling
        with live.writing():
            try:
                yield
            except BaseException:
                ghost.remove_unkeyed(scene)
                raise
            if not any(extras.kind_of(part.object) for part in self.tracks):
                extras.remove(scene, ghost.KIND)
            deformation.show(scene, self.deformed)
            caption.show(scene, self.caption)
            update_rows(scene)
            options.applied, options.problem = settings_digest(scene), ""
            options.cautions = "\n".join(self.cautions)


def scaled(scene: Any, shot: Shot) -> ScaledShot:
    """`shot` as the Animation Scaling list shows it. It may gain parts that are not bodies."""
    with live.paused():
        shown = finished(_scaled(scene, shot, with_extras=True))
    said = (*deleted_targets(scene), *shown.cautions)
    return replace(shown, notes=(*shot.notes, *said), cautions=said)


def foreseen(scene: Any, shot: Shot) -> Slices[Shot]:
    """The tracks that `scaled` will give, but for ghosts. It leaves the scene untouched."""
    return within(live.paused, _scaled(scene, shot, with_extras=False))


def clear(scene: Any) -> None:
    """Removes what scaling has added to the scene, other than keys."""
    memory.forget()
    extras.remove(scene, ghost.KIND)
    caption.show(scene, "")
    deformation.show(scene, {})
    # From here, nothing but a change of a setting applies the scaling again.
    options = scene.trunnion_scaling
    options.applied = options.problem = options.cautions = ""


def _scaled(scene: Any, true: Shot, with_extras: bool) -> Slices[ScaledShot]:
    shot, study = ScaledShot(**vars(true), scene=scene), study_of(scene, true)
    listed = list(used_entries(scene))
    if not (listed or study.slowed):
        return shot
    listed = [part for part in listed if part not in shot.spared]
    bodies = [part for baked in shot.baked for part in baked.rig.bodies.values()]
    retimed = retimed_parts(study, [*listed, *bodies]) if study.slowed else []
    drawn = ghost.drawn_parts(scene) if scene.trunnion_scaling.ghost else []
    followers = [*retimed, *ik_companions([*listed, *retimed]), *drawn]
    scaling = yield from plan(study, listed, followers)
    moved = [*filter(scaling.leaves_its_keys, scaling.entries), *retimed]
    keyed = list(dict.fromkeys([*shot.tracks, *moved, *ik_companions(moved)]))
    study.want(keyed)
    notes = [*scaling.notes, *(yield from cautions(study, scaling))]
    deformed = deformation.deform(study, listed, scaling.strength) if with_extras else {}
    text = _caption(study, scaling, deformed) if scene.trunnion_scaling.caption else ""
    if text and not caption.has_camera(scene):
        notes.append("The caption needs a camera. Add one, and make it the scene's")

    tracks = {part: scaling.corrections.applied(part, study.matrices(part)) for part in keyed}
    if with_extras and (
        haunted := ghost.haunted(study, scaling.corrections, drawn, keyed, deformed)
    ):
        tracks |= ghost.show(study, haunted)
    versions = study.versions_of(scaling.corrections, tracks)
    return replace(
        shot,
        tracks=tracks,
        versions=versions,
        sources={part: simulated.displacements for part, (simulated, _) in study.bodies.items()},
        deformed=deformed,
        caption=text,
        cautions=tuple(notes),
    )


def _caption(study: Study, scaling: Plan, deformed: Mapping[Any, Deformed]) -> str:
    shown = [each.factors for each in deformed.values() if np.any(each.factors != 1.0)]
    for part, entry in scaling.entries.items():
        in_effect = entry.changed & traits(study, part, entry.departure).moving
        shown.extend(entry.factors(study.frames).T[in_effect])
    return caption.wording([*shown, *scaling.car_factors], study.speeds)
