"""Keeps fitted keys for as long as all that they depend on stays the same."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..animation import stash
from ..animation.bezier import channel_points
from ..animation.sampling import Animation
from ..host import curves
from ..host.memory import fitted, written
from ..host.parts import Part
from ..host.slices import Slices, finished
from ..host.timing import last_frame
from .aims import corners_of
from .fitting import fit_in_slices
from .gathering import holders
from .shot import Shot
from .warnings import Quality

BONE_SETTINGS = (
    *("length", "use_connect", "use_local_location"),
    *("use_inherit_rotation", "inherit_scale", "use_relative_parent"),
)


@dataclass(frozen=True)
class Ready:
    """A part's keys, with all the arithmetic done that writing them needs."""

    mode: str
    shift: float  # the most that its location has on any axis, in sizes
    points: dict[str, list[np.ndarray]]  # of each channel's curves
    quality: Quality


def keys_of(animation: Animation, shot: Shot, parts: list[Part]) -> dict[Part, Ready]:
    finished(_fit(animation, shot, finished(_causes(animation, shot, parts))))
    return {part: fitted[part.key][1] for part in parts}


def fit_ahead(scene: bpy.types.Scene, shot: Shot) -> Slices[None]:
    """For `keys_of` to find. Parts that it could not tell to be the same are left to it."""
    animation = Animation(scene)
    causes = yield from _causes(animation, shot, due(scene, shot))
    yield from _fit(animation, shot, {part: cause for part, cause in causes.items() if cause})


def due(scene: bpy.types.Scene, shot: Shot) -> list[Part]:
    """Those whose keys were written from other tracks."""
    return [p for p in shot.tracks if stamp_of(scene, shot, p) != written.get(p.key, [None])[0]]


def stamp_of(scene: bpy.types.Scene, shot: Shot, part: Part) -> Any:
    """What the tracks behind a part's keys depend on, or None if that is not known."""
    keyed = [shot.versions.get(part)]
    for start in holders(part):
        carrier = next((each for each in start.lineage() if each in shot.tracks), None)
        keyed += [shot.versions.get(carrier)] if carrier else []
    return None if None in keyed else (scene.frame_start, last_frame(scene), keyed)


def _fit(animation: Animation, shot: Shot, causes: dict[Part, Any]) -> Slices[None]:
    new = [p for p, cause in causes.items() if not cause or cause != fitted.get(p.key, [None])[0]]
    found = yield from fit_in_slices(animation, shot, new)
    for part in new:
        keys = found.pop(part)
        points = channel_points(keys.frames, keys.channels)
        shift = float(np.abs(keys.channels["location"].values).max()) / keys.size
        fitted[part.key] = causes[part], Ready(keys.mode, shift, points, Quality.of(keys))
        yield


def _causes(animation: Animation, shot: Shot, parts: Iterable[Part]) -> Slices[dict[Part, Any]]:
    causes = {}
    links: dict[Part, Any] = {}
    for part in parts:
        stamp = stamp_of(animation.scene, shot, part)
        placing = stamp and _placing(animation, shot, part, links)
        causes[part] = placing and (stamp, placing)
        yield
    return causes


def _placing(animation: Animation, shot: Shot, part: Part, links: dict[Part, Any]) -> Any:
    """What a part's keys depend on beside the tracks, or None if Blender must evaluate that."""
    chain = [part]
    for start in holders(part):
        for each in start.lineage():
            chain.append(each)
            if each in shot.tracks:
                break
            if animation.is_indirect(each):
                return None
    links |= {each: _link(animation, each) for each in chain if each not in links}
    shape = part.bone or (corners_of(animation.family, part.object), part.object.empty_display_size)
    return [links[each] for each in chain], shape


def _link(animation: Animation, part: Part) -> Any:
    """All that places a part on its parent, and its children on it."""
    paths = () if animation.is_still(part) else map(part.path, stash.TRANSFORMS)
    found = [(path, curve) for path in paths for curve in animation.curves_at(part.object, path)]
    keyed = [(path, curve.array_index, curves.digest(curve)) for path, curve in found]
    moving = {path for path, _ in found}  # their values are those of the current frame
    values = animation.rest_values(part)
    if moving:
        first = np.array([float(animation.scene.frame_start)])
        values = values | {
            name: animation.channel(part, first, name).tolist()
            for name in values
            if part.path(name) in moving and name != "rotation_mode"
        }
    if not part.bone:
        return values, keyed, part.object.matrix_parent_inverse.copy()
    bone = part.owner.bone
    settings = [getattr(bone, name) for name in BONE_SETTINGS]
    return values, keyed, bone.matrix_local.copy(), settings
