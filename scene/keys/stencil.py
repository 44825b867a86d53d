"""Where motions are sampled around their keys, and what Blender plays between them.

The keys of several parts lie end to end, along the last axis of every array.
"""

from functools import cached_property
from typing import Any

import numpy as np

from ..animation.bezier import Channel

CLOSEST_KEYS = 1 / 64  # Blender merges keys a hundredth of a frame apart
SLOPE_STEP = 1 / 16  # of a span
STEEPEST = 4.0  # times the slope of the chords beside a key. A jump at the key gives 8
TEST_AT = 49 / 128  # of a span: off centre, where no whole number of turns can hide


class Stencil:
    """Key frames, two more samples beside each for its slope, and two tests in the span after it.

    `counts` says how many keys each part has. A part's last key has no span to test.
    """

    def __init__(self, frames: np.ndarray, counts: np.ndarray) -> None:
        self.frames, self.counts = frames, counts
        self.lasts = lasts = np.cumsum(counts) - 1
        self.firsts = firsts = lasts + 1 - counts
        self.spans = _rises(frames)
        self.spans[lasts] = 1.0
        step = SLOPE_STEP * np.minimum(self.spans, np.append(1.0, self.spans[:-1]))
        a, b = -step, step.copy()
        a[firsts], b[lasts] = 2 * step[firsts], -2 * step[lasts]  # stay inside the frame range
        self._a, self._b, self.steps = a, b, np.abs(b)
        self._slope_weights = b / a / (b - a), -a / b / (b - a)

    @cached_property
    def sampled(self) -> np.ndarray:
        """Four rows of frames: the keys, the two beside each, and the first test.

        One test could fall where the error crosses zero, so the third row is the second test too.
        """
        test = TEST_AT * self.spans
        test[self.lasts] = 0.0
        return self.frames + np.array([0.0 * test, self._a, self._b, test])

    @cached_property
    def _test_weights(self) -> list[tuple[Any, ...]]:
        found = []
        for s in (TEST_AT, self._b / self.spans):
            bend = s * (1 - s) * self.spans
            found.append((s * s * (3 - 2 * s), bend * (1 - s), -bend * s))
        return found

    def each_key(self, by_part: np.ndarray) -> np.ndarray:
        return np.repeat(by_part, self.counts, axis=-1)

    def largest(self, by_key: np.ndarray) -> np.ndarray:
        """For each part."""
        return np.maximum.reduceat(by_key, self.firsts, axis=-1)

    def channel(self, values: np.ndarray, at_a: np.ndarray, at_b: np.ndarray) -> Channel:
        """With the slopes of the parabolas through each key's three samples."""
        a, b = self._slope_weights
        slopes = (at_a - values) * a + (at_b - values) * b
        if self.spans.min() <= CLOSEST_KEYS:
            # Samples on both sides of a jump give a slope that would throw the curve far past it.
            chords = np.abs(_rises(values)) / self.spans
            chords[:, self.lasts] = 0.0
            jumps = np.abs(slopes) > STEEPEST * np.maximum(chords, np.roll(chords, 1, axis=1))
            slopes[jumps & (self.steps <= 2 * SLOPE_STEP * CLOSEST_KEYS)] = 0.0
        return Channel(values, slopes)

    def played(self, channel: Channel) -> list[np.ndarray]:
        """A channel's values at each of the two tests."""
        values, slopes = channel.values, channel.slopes
        rises, next_slopes = _rises(values), np.roll(slopes, -1, axis=1)
        return [
            values + ease * rises + leaving * slopes + arriving * next_slopes
            for ease, leaving, arriving in self._test_weights
        ]

    def pieces(self, excess: np.ndarray) -> np.ndarray:
        """Into how many to split spans that miss by `excess` times too much, if there is room."""
        coarseness = float(np.spacing(np.float32(np.abs(self.frames).max())))
        # Halving a span leaves a sixteenth of its miss.
        wanted = 1 + (excess > 1) + 2 * (excess > 16) + 4 * (excess > 256)
        return np.clip(self.spans / max(CLOSEST_KEYS, 4 * coarseness), 1, wanted).astype(int)

    def split(self, parts: list[int], pieces: np.ndarray) -> tuple["Stencil", np.ndarray]:
        """The stencil of some of the parts with more keys, and which key each has come from."""
        is_kept = np.zeros(len(self.counts), dtype=int)
        is_kept[parts] = 1
        kept = pieces * self.each_key(is_kept)
        sources = np.repeat(np.arange(len(kept)), kept)
        piece = np.arange(len(sources)) - (np.cumsum(kept) - kept)[sources]
        frames = self.frames[sources] + piece * (self.spans / pieces)[sources]
        return Stencil(frames, np.add.reduceat(kept, self.firsts)[parts]), sources


def _rises(values: np.ndarray) -> np.ndarray:
    found = np.zeros(values.shape)
    np.subtract(values[..., 1:], values[..., :-1], out=found[..., :-1])
    return found
