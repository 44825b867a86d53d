"""Keeps fitted keys for as long as all that they depend on stays the same."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import bpy

from .. import stash
from ..memory import fitted
from ..parts import Part
from ..sampling import Animation
from .fitting import Keys, fit_in_steps

if TYPE_CHECKING:
    from ..shot import Shot


def keys_of(animation: Animation, shot: "Shot", parts: list[Part]) -> dict[Part, Keys]:
    for _ in _fit(animation, shot, _causes(animation, shot, parts)):
        pass
    return {part: fitted[part.key][1] for part in parts}


def fit_ahead(scene: bpy.types.Scene, shot: "Shot") -> Iterator[None]:
    """In slices, for `keys_of` to find. Parts whose keys need F-curves read are left to it."""
    animation = Animation(scene)
    causes = _causes(animation, shot, shot.tracks)
    return _fit(animation, shot, {part: cause for part, cause in causes.items() if cause})


def stamp_of(scene: bpy.types.Scene, shot: "Shot", part: Part) -> Any:
    """What the tracks behind a part's keys depend on, or None if that is not known."""
    if part not in shot.versions:
        return None
    keyed = [shot.versions.get(each) for each in part.lineage() if each in shot.tracks]
    return None if None in keyed else (scene.frame_start, scene.frame_end, keyed)


def _fit(animation: Animation, shot: "Shot", causes: dict[Part, Any]) -> Iterator[None]:
    new = [p for p, cause in causes.items() if not cause or cause != fitted.get(p.key, [None])[0]]
    for part, keys in fit_in_steps(animation, shot.tracks, new):
        if keys:
            fitted[part.key] = causes[part], keys
        yield


def _causes(animation: Animation, shot: "Shot", parts: Iterable[Part]) -> dict[Part, Any]:
    causes = {}
    for part in parts:
        stamp = stamp_of(animation.scene, shot, part)
        placing = stamp and _placing(animation, shot, part)
        causes[part] = placing and (stamp, placing)
    return causes


def _placing(animation: Animation, shot: "Shot", part: Part) -> Any:
    """What an object's keys depend on beside the tracks, or None if that is animated."""
    each, parent = part.object, part.parent
    if part.bone or (parent and (parent.bone or parent not in shot.tracks)):
        return None
    if any(animation.curves_at(each, name) for name in stash.TRANSFORMS):
        return None
    shape = [corner[:] for corner in each.bound_box], each.empty_display_size
    return animation.rest_values(part), each.matrix_parent_inverse.copy(), shape
