"""Where a Motion has taken its bodies, by frame."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from weakref import WeakSet

import numpy as np

from ..compiler.background import in_background
from ..results import readings
from ..results.motion import Motion
from ..results.sampling import Sample, displacement_of
from ..spatial.poses import Array, remembered

POSES_AT_ONCE = 40_000


def union(lists: Iterable[Array]) -> Generator[None, None, Array]:
    """All these frames, in order and once each."""
    found, waiting = np.zeros(0), []
    for frames in lists:
        waiting.append(frames)
        if sum(map(len, waiting)) > POSES_AT_ONCE:
            found, waiting = np.unique(np.concatenate([found, *waiting])), []
            yield
    return np.unique(np.concatenate([found, *waiting]))


class Displacements:
    """A large sample is taken in blocks, so that `ahead` can pause between them."""

    def __init__(self, motion: Motion, times: Callable[[Array], Array], kept: int) -> None:
        at = partial(motion.at, mended=False)
        self._motion, self._times, self._at = motion, times, at
        self.sample = remembered(lambda frames: at(times(frames)), kept)
        self._blocks = remembered(self._in_blocks, kept)
        self._taken: WeakSet[Sample] = WeakSet()

    def of(self, body: str, frames: Array) -> Array:
        found = [each.displacement(body) for each in self._blocks(frames)]
        if len(found) == 1:
            return found[0]
        return np.concatenate([each.transpose(1, 2, 0) for each in found], 2).transpose(2, 0, 1)

    def ahead(self, frames: Array) -> Iterator[None]:
        for block in self._blocks(frames):
            for track in self._motion.tracks if block not in self._taken else ():
                first = track.builder.mechanism.bodies[0].name  # and so all of them
                yield from in_background(partial(block.displacement, first))  # it may be traced
                yield
            self._taken.add(block)

    def each_at(
        self, wanted: Sequence[tuple[str, Array]]
    ) -> Generator[None, None, list[Callable[[], Array]]]:
        """For bodies that each have frames of their own. No other poses are kept."""
        found: dict[int, Callable[[], Array]] = {}
        for index, track in enumerate(self._motion.tracks):
            places, bodies = track.builder.body_index, track.builder.mechanism.bodies
            own = {n: (places[body], at) for n, (body, at) in enumerate(wanted) if body in places}
            poses = (yield from self._picked(index, list(own.values()))) if own else []
            for (n, (place, _)), pose in zip(own.items(), poses, strict=True):
                found[n] = partial(displacement_of, pose, np.array(bodies[place].com))
        return [found[n] for n in range(len(wanted))]

    def _picked(
        self, track: int, wanted: list[tuple[int, Array]]
    ) -> Generator[None, None, list[Array]]:
        """The `readings.poses` of a track's bodies, by their numbers in it."""
        frames = yield from union(at for _, at in wanted)
        at_once = max(1, POSES_AT_ONCE // len(self._motion.tracks[track].builder.body_index))
        starts = np.arange(0, len(frames) + at_once, at_once)
        rows, orders, cuts = [], [], []
        for _, at in wanted:
            orders.append(np.argsort(at, kind="stable").astype(np.int32))
            rows.append(frames.searchsorted(at[orders[-1]]).astype(np.int32))
            cuts.append(rows[-1].searchsorted(starts))
            yield
        ends = np.cumsum([len(each) for each in rows])
        firsts = np.append(0, ends[:-1])
        every_row, bounds = np.concatenate(rows), np.array(cuts).T + firsts
        every_order, bodies = np.concatenate(orders), np.array([body for body, _ in wanted])
        del rows, orders
        picked = np.empty((4, 3, ends[-1]))
        for start, low, high in zip(starts, bounds, bounds[1:], strict=False):
            sample = self._at(self._times(frames[start : start + at_once]))
            poses = sample.states(track).read(readings.poses).transpose(2, 3, 1, 0)
            whose = np.repeat(np.arange(len(wanted)), counts := high - low)
            due = np.arange(len(whose)) + (high - np.cumsum(counts))[whose]
            columns = firsts[whose] + every_order[due]
            picked[:, :, columns] = poses[:, :, bodies[whose], every_row[due] - start]
            yield
        return np.split(picked, ends[:-1], axis=2)

    def _in_blocks(self, frames: Array) -> list[Sample]:
        count = len(frames) * len(self._motion.mechanism.bodies) // POSES_AT_ONCE
        if count < 1:
            return [self.sample(frames)]
        blocks = np.array_split(self._times(frames), min(count + 1, len(frames)))
        return list(map(self._at, blocks))
