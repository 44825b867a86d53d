"""Where a motion is sampled around its keys, and what Blender plays between them.

Frames run along the last axis of every array.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

CLOSEST_KEYS = 1 / 64  # Blender merges keys a hundredth of a frame apart
SLOPE_STEP = 1 / 16  # of a span
STEEPEST = 4.0  # times the slope of the chords beside a key. A jump at the key gives 8
TEST_AT = 49 / 128  # of a span: off centre, where no whole number of turns can hide


@dataclass(frozen=True)
class Channel:
    values: np.ndarray  # (length, K)
    slopes: np.ndarray  # per frame


class Stencil:
    """Key frames, two more samples beside each for its slope, and two tests in each span."""

    def __init__(self, frames: np.ndarray) -> None:
        self.frames = frames if len(frames) > 1 else np.append(frames, frames + 1)
        self.spans = np.diff(self.frames)
        self._has_closest_keys = self.spans.min() <= CLOSEST_KEYS
        step = SLOPE_STEP * np.minimum(np.append(self.spans, 1.0), np.append(1.0, self.spans))
        a, b = -step, step.copy()
        a[0], b[-1] = 2 * step[0], -2 * step[-1]  # stay inside the frame range
        self.steps = np.abs(b)
        self._slope_weights = b / a / (b - a), -a / b / (b - a)
        # One test could fall where the error crosses zero, so a slope's sample is the second.
        s = np.array([np.full(len(self.spans), TEST_AT), b[:-1] / self.spans])
        bend = s * (1 - s) * self.spans
        self._test_weights = s * s * (3 - 2 * s), bend * (1 - s), -bend * s
        tests = (self.frames[:-1] + s * self.spans).ravel()
        self.groups = (self.frames, self.frames + a, self.frames + b, tests)
        self.all = np.unique(np.concatenate(self.groups))

    @cached_property
    def places(self) -> list[np.ndarray]:
        """Where each of the groups is in `all`."""
        return [np.searchsorted(self.all, each) for each in self.groups]

    def channel(self, values: np.ndarray, at_a: np.ndarray, at_b: np.ndarray) -> Channel:
        """With the slopes of the parabolas through each key's three samples."""
        a, b = self._slope_weights
        slopes = (at_a - values) * a + (at_b - values) * b
        if self._has_closest_keys:
            # Samples on both sides of a jump give a slope that would throw the curve far past it.
            steepest = np.pad(np.abs(np.diff(values)) / self.spans, ((0, 0), (1, 1)))
            jumps = np.abs(slopes) > STEEPEST * np.maximum(steepest[:, :-1], steepest[:, 1:])
            slopes[jumps & (self.steps <= 2 * SLOPE_STEP * CLOSEST_KEYS)] = 0.0
        return Channel(values, slopes)

    def played(self, channel: Channel) -> np.ndarray:
        """A channel's values at the tests."""
        ease, leaving, arriving = self._test_weights
        values, slopes = channel.values[:, None], channel.slopes[:, None]
        found = values[..., :-1] + ease * np.diff(values)
        found += leaving * slopes[..., :-1] + arriving * slopes[..., 1:]
        return found.reshape(len(values), -1)

    def split(self, excess: np.ndarray) -> "Stencil | None":
        """With more keys where a span misses by `excess` times too much, if there is room."""
        coarseness = float(np.spacing(np.float32(np.abs(self.frames).max())))
        # Halving a span leaves a sixteenth of its miss.
        halvings = np.minimum(np.ceil(np.log2(np.maximum(excess, 1.0)) / 4), 3)
        pieces = np.clip(self.spans / max(CLOSEST_KEYS, 4 * coarseness), 1, 2**halvings).astype(int)
        if pieces.max() == 1:
            return None
        steps = np.repeat(self.spans / pieces, pieces)
        return Stencil(self.frames[0] + np.append(0.0, np.cumsum(steps)))
