"""The stage between the true motion and the keys."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..host import events, memory
from ..host.parts import Part
from ..host.slices import Slices, within
from ..host.timing import check_length
from ..keys.shot import Shot
from . import caption, deformation, extras, ghost
from .cautions import cautions, traits
from .companions import ik_companions, retimed_parts
from .deformation import Deformed
from .digest import settings_digest
from .idle_factors import idle_factors
from .listing import deleted_targets, update_rows, used_entries
from .plan import Plan, plan
from .study import Study, study_of


@dataclass(frozen=True)
class Scaled:
    """A shot as the Animation Scaling list shows it. It may have parts that are not bodies."""

    shot: Shot
    study: Study
    settings: str  # their digest
    plan: Plan | None = None  # None if nothing is scaled or slowed
    listed: Sequence[Part] = ()
    drawn: Sequence[Part] = ()  # those that may get a ghost
    cautions: Sequence[str] = ()

    def is_of(self, scene: Any, true: Shot) -> bool:
        """Whether nothing that it was made from has been edited since."""
        is_same = self.study is study_of(scene, true) and self.shot.spared == true.spared
        return is_same and self.settings == settings_digest(scene)


def scale(scene: Any, true: Shot) -> Slices[Scaled]:
    """It leaves the scene untouched."""
    return within(events.muted, _scale(scene, true))


def show(scene: Any, scaled: Scaled, write: Callable[[Shot], list[str]]) -> list[str]:
    """Has `write` key it, with its ghosts. The rest follows only if that succeeds."""
    shot, study, options = scaled.shot, scaled.study, scene.trunnion_scaling
    said, deformed, text = [*deleted_targets(scene), *scaled.cautions], {}, ""
    with events.muted():
        try:
            if scaled.plan:
                deformed = deformation.deform(study, list(scaled.listed), scaled.plan, shot)
                said += idle_factors(study, scaled.plan, scaled.listed, deformed)
                text = _caption(study, scaled.plan, deformed) if options.caption else ""
                shot = _with_ghosts(scaled, scaled.plan, deformed)
            notes = write(shot)
        except BaseException:
            ghost.remove_unkeyed(scene)
            raise
        if not any(extras.kind_of(part.object) for part in shot.tracks):
            extras.remove(scene, ghost.KIND)
        if text and not caption.has_camera(scene):
            said.append("The caption needs a camera. Add one, and make it the scene's")
        deformation.show(scene, deformed)
        caption.show(scene, text)
        update_rows(scene)
        options.applied, options.problem, options.cautions = scaled.settings, "", "\n".join(said)
    return [*said, *notes]


def clear(scene: Any) -> None:
    """Removes what scaling has added to the scene, other than keys."""
    memory.forget()
    extras.remove(scene, ghost.KIND)
    caption.show(scene, "")
    deformation.show(scene, {})
    # From here, nothing but a change of a setting applies the scaling again.
    options = scene.trunnion_scaling
    options.applied = options.problem = options.cautions = ""


def _scale(scene: Any, shot: Shot) -> Slices[Scaled]:
    listed = list(used_entries(scene))
    if keyed_parts := {*shot.tracks, *listed}:  # the range may have grown since the bake
        check_length(scene.frame_end - scene.frame_start + 1, len(keyed_parts))
    study, settings = study_of(scene, shot), settings_digest(scene)
    if not (listed or study.is_retimed):
        return Scaled(shot, study, settings)
    listed = [part for part in listed if part not in shot.spared]
    bodies = [part for baked in shot.baked for part in baked.rig.bodies.values()]
    retimed = retimed_parts(study, [*listed, *bodies]) if study.is_retimed else []
    drawn = ghost.drawn_parts(scene) if scene.trunnion_scaling.ghost else []
    followers = [*retimed, *ik_companions([*listed, *retimed]), *drawn]
    scaling = yield from plan(study, listed, followers)
    moved = [*filter(scaling.leaves_its_keys, scaling.entries), *retimed]
    keyed = list(dict.fromkeys([*shot.tracks, *moved, *ik_companions(moved)]))
    study.want(keyed)
    notes = [*scaling.notes, *(yield from cautions(study, scaling))]
    tracks = {part: scaling.corrections.applied(part, study.matrices(part)) for part in keyed}
    shot = replace(
        shot,
        tracks=tracks,
        versions=study.versions_of(scaling.corrections, tracks),
        sources={part: simulated.displacements for part, (simulated, _) in study.bodies.items()},
        aheads=scaling.aheads,
    )
    return Scaled(shot, study, settings, scaling, listed, drawn, notes)


def _with_ghosts(scaled: Scaled, scaling: Plan, deformed: Mapping[Any, Deformed]) -> Shot:
    shot, study = scaled.shot, scaled.study
    keyed, drawn = list(shot.tracks), list(scaled.drawn)
    if not (haunted := ghost.haunted(study, scaling.corrections, drawn, keyed, deformed)):
        return shot
    ghosts = ghost.show(study, haunted)
    versions = shot.versions | dict.fromkeys(ghosts, study.version)
    return replace(shot, tracks=shot.tracks | ghosts, versions=versions)


def _caption(study: Study, scaling: Plan, deformed: Mapping[Any, Deformed]) -> str:
    shown = [each.factors for each in deformed.values() if np.any(each.factors != 1.0)]
    for flexure in scaling.flexures.values():
        shown.extend(flexure.factors(study.frames).T)
    for part, entry in scaling.entries.items():
        in_effect = entry.changed & traits(study, part, entry.departure).moving
        shown.extend(entry.factors(study.frames).T[in_effect])
    return caption.wording([*shown, *scaling.car_factors], study.speeds)
