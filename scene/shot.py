"""What gets keyed: each part's world matrices as a function of the frame."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ..formats.motion_file import motion_from_bytes
from ..solver.errors import TrunnionError, listed
from ..solver.motion import Motion
from ..solver.scaling.poses import remembered
from . import store, versioning
from .elements import KINDS
from .parts import Part
from .rig import Rig
from .sampling import Track
from .timing import time_at

_decoded: dict[str, Motion] = {}


@dataclass(frozen=True, eq=False)
class Baked:
    """One simulated mechanism. The rig holds the parts that remain, by their names when baked."""

    rig: Rig
    motion: Motion
    scene: bpy.types.Scene

    def track(self, name: str) -> Track:
        return lambda frames: self.rig.world(name, self._sample(frames).displacement(name))

    def version(self, name: str) -> Hashable:
        return self.motion, name, self.scene.render.fps, self.scene.render.fps_base

    @cached_property
    def _sample(self) -> Any:
        return remembered(lambda frames: self.motion.at(time_at(self.scene, frames)), 2)


@dataclass(frozen=True)
class Shot:
    tracks: dict[Part, Track]
    baked: tuple[Baked, ...] = ()
    notes: tuple[str, ...] = ()
    # Where a part's is the same as at the latest write, so is its track, and its keys can stay.
    versions: dict[Part, Hashable] = field(default_factory=dict, kw_only=True)


def true_shot(scene: bpy.types.Scene) -> Shot:
    """The simulated bodies' motion as it is stored."""
    stored = store.stored(scene)
    for identifier in _decoded.keys() - {store.record(text)["id"] for text in stored}:
        del _decoded[identifier]
    baked = tuple(_baked(scene, text, parts) for text, parts in stored.items())
    notes = tuple(note for text in stored for note in store.record(text)["notes"])
    return shot_of(baked, notes)


def shot_of(baked: tuple[Baked, ...], notes: tuple[str, ...] = ()) -> Shot:
    tracks, versions = {}, {}
    for each in baked:
        for body in each.motion.mechanism.bodies:
            is_free = not body.path or body.path.release_time is not None
            if is_free and (part := each.rig.bodies.get(body.name)):
                tracks[part], versions[part] = each.track(body.name), each.version(body.name)
    return Shot(tracks, baked, notes, versions=versions)


def remember(text: Any, motion: Motion) -> None:
    """Saves decoding what has just been stored."""
    _decoded[store.record(text)["id"]] = motion


def _baked(scene: bpy.types.Scene, text: Any, parts: dict[str, Part]) -> Baked:
    record = store.record(text)
    versioning.check(record["version"], f"The bake of {listed(parts)}")
    if record["id"] not in _decoded:
        try:
            remember(text, motion_from_bytes(bytes(text.get("motion", b""))))
        except TrunnionError as error:
            raise TrunnionError(f"Bake {listed(parts)} again: {error}", parts) from None
    motion = _decoded[record["id"]]
    rest = {name: np.array(matrix) for name, matrix in record["rest"].items()}
    names = [item.name for kind in KINDS for item in getattr(motion.mechanism, kind.field)]
    bodies = {name: parts[name] for name in rest if name in parts}
    elements = {name: parts[name] for name in names if name in parts}
    return Baked(Rig(motion.mechanism, bodies, rest, elements, record["scale"]), motion, scene)
