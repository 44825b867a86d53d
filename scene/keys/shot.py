"""What gets keyed: each part's world matrices as a function of the frame."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import bpy
import numpy as np

from ...formats.motion_file import motion_from_bytes
from ...solver.analysis.looping import loop_notes
from ...solver.errors import TrunnionError, listed
from ...solver.results.motion import Motion
from ...solver.scaling.displacements import Displacements
from ..animation import stash
from ..animation.clock import true_last_frame
from ..animation.sampling import Track
from ..host import versioning
from ..host.memory import motions
from ..host.parts import Part
from ..host.timing import time_at
from ..rig.elements import KINDS
from ..storage import moves, store, takes
from ..storage.rig import Rig

# By source: slow work for some frames, in slices, which its tracks would else do in one go.
Aheads = dict[Displacements, Callable[[np.ndarray], Iterator[None]]]


@dataclass(frozen=True, eq=False)
class Baked:
    """One simulated mechanism. The rig holds the parts that remain, by their names when baked."""

    rig: Rig
    motion: Motion
    scene: bpy.types.Scene

    def track(self, name: str) -> Track:
        return BodyTrack(self, name)

    def version(self, name: str) -> Hashable:
        rest = self.rig.rest[name].tobytes()
        return self.motion, name, rest, self.scene.render.fps, self.scene.render.fps_base

    @cached_property
    def displacements(self) -> Displacements:
        return Displacements(self.motion, partial(time_at, self.scene), kept=2)


@dataclass(frozen=True)
class BodyTrack:
    """A body's true motion, which depends on no other track."""

    baked: Baked
    name: str

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        return self.baked.rig.world(self.name, self.baked.displacements.of(self.name, frames))


@dataclass(frozen=True)
class Shot:
    tracks: dict[Part, Track]
    baked: tuple[Baked, ...] = ()
    notes: tuple[str, ...] = ()
    # Where a part's is the same as at the latest write, so is its track, and its keys can stay.
    versions: dict[Part, Hashable] = field(default_factory=dict, kw_only=True)
    # Of the simulated bodies, whose tracks are rigid motions however they are scaled.
    sources: dict[Part, Displacements] = field(default_factory=dict, kw_only=True)
    aheads: Aheads = field(default_factory=dict, kw_only=True)
    spared: frozenset[Part] = field(default=frozenset(), kw_only=True)  # these keep their keys


def true_shot(scene: bpy.types.Scene) -> Shot:
    """The simulated bodies' motion as it is stored."""
    stored = store.stored(scene)
    in_file = {store.record(text)["id"] for text in bpy.data.texts if text.get(store.MARK)}
    for identifier in motions.keys() - in_file:
        del motions[identifier]
    baked = tuple(baked_from(scene, text, parts) for text, parts in stored.items())
    notes = [note for text in stored for note in store.record(text)["notes"]]
    notes += [note for each in baked for note in loop_notes(each.motion)]
    if bereft := store.bereft(scene):
        notes.append(
            f"The Text that held the motion of {listed(part.name for part in bereft)} has been "
            "deleted, so those keys stay as they are: bake again to change them"
        )
    return replace(shot_of(baked), notes=tuple(notes), spared=frozenset(bereft))


def baked_in(scene: bpy.types.Scene, but: Iterable[Part]) -> tuple[Baked, ...]:
    """The stored mechanisms that have none of these parts."""
    stored, left_out = store.stored(scene).items(), set(but)
    kept = (each for each in stored if left_out.isdisjoint(each[1].values()))
    return tuple(baked_from(scene, *each) for each in kept)


def shot_of(baked: tuple[Baked, ...]) -> Shot:
    tracks, versions, sources = {}, {}, {}
    for each in baked:
        for body in each.motion.mechanism.bodies:
            is_free = not body.path or body.path.release_time is not None
            is_free |= each.motion.mechanism.loop  # its keys must keep the loop's time
            if is_free and (part := each.rig.bodies.get(body.name)):
                tracks[part], versions[part] = each.track(body.name), each.version(body.name)
                sources[part] = each.displacements
    return Shot(tracks, baked, versions=versions, sources=sources)


def as_moved(scene: bpy.types.Scene, shot: Shot) -> Shot:
    """With the parts that have been moved or duplicated since their bake where they are now."""
    tracks, versions = dict(shot.tracks), dict(shot.versions)
    copies = {p: first for p, first in store.duplicates(scene).items() if first in tracks}
    for part in (*shot.tracks, *copies):
        mover = _mover(part)
        if part in copies or mover.owner.trunnion_moved:
            first, shift = copies.get(part, part), moves.of(mover).shift
            origin = np.linalg.pinv(moves.of(first).origin) @ moves.of(part).origin
            tracks[part] = moved(shift, shot.tracks[first], origin)
            if version := shot.versions.get(first):
                versions[part] = version, shift.tobytes(), origin.tobytes()
    return replace(shot, tracks=tracks, versions=versions)


def shift_of(part: Part) -> np.ndarray:
    """How a baked part has been moved in the world since its bake."""
    return moves.of(_mover(part)).shift


def _mover(part: Part) -> Part:
    return next(filter(stash.is_keyed, filter(store.is_baked, part.lineage())), part)


def moved(shift: np.ndarray, track: Track, origin: np.ndarray) -> Track:
    return lambda frames: shift @ track(frames) @ origin


def shot_of_take(scene: bpy.types.Scene, take: Any) -> Shot:
    moved = {part: share.moved for part, share in takes.shares(scene, take).items()}
    stored = takes.stored(scene, take).items()
    return shot_of(tuple(baked_from(scene, text, parts, moved) for text, parts in stored))


def remember(text: Any, motion: Motion) -> None:
    """Saves decoding what has just been stored."""
    motions[store.record(text)["id"]] = motion


def fitted(scene: bpy.types.Scene, motion: Motion) -> Motion:
    """A loop fills the true time that the frame range shows."""
    is_loop = motion.mechanism.loop
    return (
        motion.over(max(float(time_at(scene, true_last_frame(scene))), 1e-9)) if is_loop else motion
    )


def baked_from(
    scene: bpy.types.Scene, text: Any, parts: dict[str, Part], moved: dict[Part, str] | None = None
) -> Baked:
    """`moved` stands in for what the parts themselves note of their moves."""
    record = store.record(text)
    versioning.check(record["version"], f"The bake of {listed(parts)}")
    if record["id"] not in motions:
        try:
            remember(text, motion_from_bytes(bytes(text.get("motion", b""))))
        except TrunnionError as error:
            raise TrunnionError(f"Bake {listed(parts)} again: {error}", parts) from None
    motion = fitted(scene, motions[record["id"]])
    rest = {name: np.array(matrix) for name, matrix in record["rest"].items()}
    names = [item.name for kind in KINDS for item in getattr(motion.mechanism, kind.field)]
    bodies = {name: parts[name] for name in rest if name in parts}
    elements = {name: parts[name] for name in names if name in parts}
    for name, part in bodies.items():
        rest[name] = rest[name] @ (moves.parsed(moved[part]) if moved else moves.of(part)).origin
    return Baked(Rig(motion.mechanism, bodies, rest, elements, record["scale"]), motion, scene)
