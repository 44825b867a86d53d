"""Chooses key times and handles so that the curves are right between frames too.

Every whole frame gets a key, with the motion's own slope. Each span is then tested against the
motion and split while it misses. All parts are sampled together, once for each round of splitting.
"""

from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import partial

import numpy as np

from ..animation import transforms
from ..animation.sampling import Animation, Poses, Track
from ..host.parts import Part
from ..host.slices import finished
from ..host.timing import frame_grid
from .aims import aims_of
from .batch import Batch, Finer, Keys, channel_rows
from .gathering import moves_rigidly, poses_at_own_frames, poses_together
from .shot import Shot
from .stencil import Stencil

KEYS_AT_ONCE = 6000  # few enough to stay in the processor's cache, and to make a short slice
SAMPLES_AT_ONCE = 500_000  # whose poses are in memory together


def fit_keys(
    animation: Animation, tracks: Mapping[Part, Track], parts: Iterable[Part]
) -> dict[Part, Keys]:
    return finished(fit_in_slices(animation, Shot(dict(tracks)), parts))


def fit_in_slices(
    animation: Animation, shot: Shot, parts: Iterable[Part]
) -> Generator[None, None, dict[Part, Keys]]:
    parts = list(parts)
    fit = _Fit(animation, shot)
    # An axis and an angle cannot pass smoothly through no rotation.
    modes = {part: animation.rest_values(part)["rotation_mode"] for part in parts}
    modes = {part: mode.replace("AXIS_ANGLE", "QUATERNION") for part, mode in modes.items()}
    while modes or fit.unfinished:
        yield from fit.begin(modes) if modes else fit.refine()
        modes, fit.switched = dict.fromkeys(fit.switched, "QUATERNION"), []
    return {part: fit.keys[part] for part in parts}


class _Fit:
    def __init__(self, animation: Animation, shot: Shot) -> None:
        self._animation, self._shot = animation, shot
        self.keys: dict[Part, Keys] = {}
        self.unfinished: list[Finer] = []
        self.switched: list[Part] = []  # these begin again: a quaternion has its own delta rotation

    def begin(self, modes: dict[Part, str]) -> Iterator[None]:
        """With a key on every frame."""
        whole = frame_grid(self._animation.scene)
        whole = whole if len(whole) > 1 else np.append(whole, whole + 1)
        sampled = Stencil(whole, np.array([len(whole)])).sampled()
        frames, places = np.unique(sampled.ravel(), return_inverse=True)
        poses = yield from poses_together(self._animation, self._shot, list(modes), frames)
        for mode in dict.fromkeys(modes.values()):
            alike = [part for part in modes if modes[part] == mode]
            at_once = max(1, KEYS_AT_ONCE // len(whole))
            for parts in (alike[n : n + at_once] for n in range(0, len(alike), at_once)):
                local = yield from self._local(mode, poses, dict.fromkeys(parts, frames))
                aims = aims_of(self._animation, mode, parts, local)
                rows = channel_rows(mode, local)
                if not any(aim.is_stretched for aim in aims):
                    rows = rows[:-3]  # without the scale
                samples = np.empty((len(rows), 4, len(parts) * len(whole)))
                columns = places.reshape(4, 1, -1) + len(frames) * np.arange(len(parts))[:, None]
                for row, own in zip(rows, samples, strict=True):
                    row.take(columns.reshape(4, -1), out=own, mode="clip")
                stencil = Stencil(np.tile(whole, len(parts)), np.full(len(parts), len(whole)))
                self._sort(Batch(mode, aims, stencil, samples))
                yield

    def refine(self) -> Iterator[None]:
        batches, self.unfinished = self.unfinished, []
        turns = 1 + sum(int(np.count_nonzero(each.missing)) for each in batches) // SAMPLES_AT_ONCE
        for turn in range(turns):
            yield from self._fill(batches, turn, turns)
        while batches:
            self._sort(batches.pop().filled())
            yield

    def _fill(self, batches: list[Finer], turn: int, turns: int) -> Iterator[None]:
        """The turns share out the frames, so that a mechanism is not posed twice on one."""
        gaps = []
        for batch in batches:
            gaps.append(batch.gaps(turn, turns))
            yield
        wanted = {part: frames for _, own in gaps for part, frames in own.items()}
        poses = yield from poses_at_own_frames(self._animation, self._shot, wanted)
        for batch, (places, own) in zip(batches, gaps, strict=True):
            if own:
                batch.fill(places, (yield from self._local(batch.mode, poses, own)))

    def _sort(self, batch: Batch) -> None:
        """Into the parts that are done, those that need more keys, and those that begin again."""
        switched, unfinished = batch.better_as_quaternions(), []
        for index, is_done in enumerate((batch.counts == batch.stencil.counts).tolist()):
            part = batch.aims[index].part
            if index in switched:
                self.switched.append(part)
            elif is_done:
                self.keys[part] = batch.keys(index)
            else:
                unfinished.append(index)
        self.unfinished += batch.finer(unfinished, KEYS_AT_ONCE) if unfinished else []

    def _local(
        self, mode: str, sampled: dict[Part, Poses], wanted: Mapping[Part, np.ndarray]
    ) -> Generator[None, None, transforms.Local]:
        """Each part at its frames, which are among those `sampled`. It is taken out of those."""
        bases, is_rigid = [], True
        for part, frames in wanted.items():
            bases.append(_basis(part, poses := sampled.pop(part), frames))
            is_rigid = is_rigid and moves_rigidly(self._shot, part, poses)
            yield
        return (transforms.rigid_to_local if is_rigid else transforms.to_local)(mode, bases)


def _basis(
    part: Part, poses: Poses, frames: np.ndarray
) -> tuple[Part, transforms.Channels | None, np.ndarray]:
    rows = None if frames is poses.frames else np.searchsorted(poses.frames, frames)

    def picked(X: np.ndarray) -> np.ndarray:
        if rows is None or len(X) == 1:
            return X
        return X.transpose(1, 2, 0).take(rows, axis=2).transpose(2, 0, 1)

    animation, world = poses.animation, picked(poses.once(part))
    world = np.broadcast_to(world, (len(frames), 4, 4))
    basis = transforms.basis_of(part, lambda each: picked(poses(each)), world)
    channels = None if animation.is_plain(part) else partial(animation.channel, part, frames)
    return part, channels, basis
