"""Where a Motion has taken its bodies, by frame."""

from collections.abc import Callable, Iterator
from weakref import WeakSet

import numpy as np

from ..results.motion import Motion
from ..results.sampling import Sample
from ..spatial.poses import Array, remembered

POSES_AT_ONCE = 40_000


class Displacements:
    """A large sample is taken in blocks, so that `ahead` can pause between them."""

    def __init__(self, motion: Motion, times: Callable[[Array], Array], kept: int) -> None:
        self.sample = remembered(lambda frames: motion.at(times(frames)), kept)
        self._motion, self._times = motion, times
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
                block.displacement(track.builder.mechanism.bodies[0].name)  # and so all of them
                yield
            self._taken.add(block)

    def _in_blocks(self, frames: Array) -> list[Sample]:
        count = len(frames) * len(self._motion.mechanism.bodies) // POSES_AT_ONCE
        if count < 1:
            return [self.sample(frames)]
        blocks = np.array_split(self._times(frames), min(count + 1, len(frames)))
        return list(map(self._motion.at, blocks))
