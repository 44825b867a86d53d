"""Samples a shot for one round of fitting, with as few poses worked out and kept as can be."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ...solver.scaling.displacements import Displacements, union
from ..animation import transforms
from ..animation.sampling import Animation, Poses, Track
from ..host.parts import Part
from ..host.slices import Slices
from .shot import BodyTrack, Shot

FEW_FRAMES = 1 / 8  # of the most that any part wants
MANY_PARTS = 6


def holders(part: Part) -> list[Part]:
    """Those whose world matrices a part's channels are relative to."""
    parent = part.parent
    return [] if parent is None else [parent, Part(part.object)] if part.bone else [parent]


def poses_together(
    animation: Animation, shot: Shot, parts: list[Part], frames: np.ndarray
) -> Slices[dict[Part, Poses]]:
    """One for all, so that the scene is stepped once at most."""
    for source in dict.fromkeys(filter(None, map(shot.sources.get, parts))):
        yield from source.ahead(frames)
        if ahead := shot.aheads.get(source):
            yield from ahead(frames)
    poses = Poses(animation, frames, shot.tracks)
    parents = (part.parent for part in parts)
    poses.prepare(each for each in parents if each and each not in shot.tracks)
    return dict.fromkeys(parts, poses)


def poses_at_own_frames(
    animation: Animation, shot: Shot, wanted: Mapping[Part, np.ndarray]
) -> Slices[dict[Part, Poses]]:
    """Each has at least its part's frames. No mechanism is sampled at the frames of another."""
    groups: dict[Displacements | None, dict[Part, list[Part]]] = {}
    for part in wanted:
        tracked = _tracked(animation, shot, part)
        groups.setdefault(shot.sources.get(part) if tracked else None, {})[part] = tracked
        yield
    found: dict[Part, Poses] = {}
    for source, parts in groups.items():
        needed = [(part, each) for part, tracked in parts.items() for each in tracked]
        bodies = [_body_of(shot.tracks[each], source) for _, each in needed]
        if source is None or not all(bodies):
            for alike in _by_need(list(parts), wanted) if source else [list(parts)]:
                frames = yield from union(wanted[part] for part in alike)
                found |= yield from poses_together(animation, shot, alike, frames)
            continue
        asked = zip(needed, filter(None, bodies), strict=True)
        samples = yield from source.each_at([(body.name, wanted[p]) for (p, _), body in asked])
        tracks: dict[Part, dict[Part, Track]] = {part: {} for part in parts}
        for (part, each), body, sample in zip(needed, filter(None, bodies), samples, strict=True):
            tracks[part][each] = partial(_placed, body, sample)
        found |= {part: Poses(animation, wanted[part], own) for part, own in tracks.items()}
    return found


def _by_need(parts: list[Part], wanted: Mapping[Part, np.ndarray]) -> list[list[Part]]:
    """Many parts that want few frames are not posed on all those of a spinning wheel."""
    few = FEW_FRAMES * max(len(wanted[part]) for part in parts)
    modest = [part for part in parts if len(wanted[part]) < few]
    if len(modest) < MANY_PARTS:
        return [parts]
    return [modest, [part for part in parts if len(wanted[part]) >= few]]


def moves_rigidly(shot: Shot, part: Part, poses: Poses) -> bool:
    """Whether it is certain that only its location and rotation change, as a body's do."""
    tracked = _tracked(poses.animation, shot, part)
    if not (tracked and poses.animation.is_plain(part) and all(map(shot.sources.get, tracked))):
        return False
    return transforms.is_space_even(part, lambda each: poses(each)[:1])


def _tracked(animation: Animation, shot: Shot, part: Part) -> list[Part]:
    """The parts whose tracks decide a part's channels, or none if anything else moves it."""
    found = {part: None}
    for start in holders(part):
        for each in start.lineage():
            if each in shot.tracks:
                found[each] = None
                break
            if animation.is_indirect(each) or not animation.is_still(each):
                return []
    return list(found)


def _body_of(track: Track, source: Displacements | None) -> BodyTrack | None:
    return track if isinstance(track, BodyTrack) and track.baked.displacements is source else None


def _placed(body: BodyTrack, sample: Callable[[], np.ndarray], _: np.ndarray) -> np.ndarray:
    return body.baked.rig.world(body.name, sample())
