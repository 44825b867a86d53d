"""Where motions are sampled around their keys, and what Blender plays between them.

The keys of several parts lie end to end, along the last axis of every array.
"""

import numpy as np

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
        self.spans = rises(frames)
        self.spans[lasts] = 1.0
        step = SLOPE_STEP * np.minimum(self.spans, np.append(1.0, self.spans[:-1]))
        self._a, self._b = a, b = -step, step
        a[firsts], b[lasts] = 2 * step[firsts], -2 * step[lasts]  # stay inside the frame range

    @property
    def steps(self) -> np.ndarray:
        """From each key to the second sample beside it."""
        return np.abs(self._b)

    def sampled(self) -> np.ndarray:
        """Four rows of frames: the keys, the two beside each, and the first test.

        One test could fall where the error crosses zero, so the third row is the second test too.
        """
        test = TEST_AT * self.spans
        test[self.lasts] = 0.0
        return self.frames + np.array([0.0 * test, self._a, self._b, test])

    def each_key(self, by_part: np.ndarray) -> np.ndarray:
        return np.repeat(by_part, self.counts, axis=-1)

    def largest(self, by_key: np.ndarray) -> np.ndarray:
        """For each part."""
        return np.maximum.reduceat(by_key, self.firsts, axis=-1)

    def slopes(self, to_a: np.ndarray, to_b: np.ndarray, to_next: np.ndarray) -> np.ndarray:
        """Of the parabolas through each key's three samples. All values count from the key's."""
        a, b, spans = (each.astype(to_a.dtype) for each in (self._a, self._b, self.spans))
        slopes = to_a * (b / (a * (b - a)))
        slopes -= to_b * (a / (b * (b - a)))
        if self.spans.min() <= CLOSEST_KEYS:
            # Samples on both sides of a jump give a slope that would throw the curve far past it.
            chords = np.abs(to_next) * (STEEPEST / spans)
            chords[:, self.lasts] = 0.0
            chords[:, 1:] = np.maximum(chords[:, 1:], chords[:, :-1])
            jumps = np.abs(slopes) > chords
            slopes[jumps & (self.steps <= 2 * SLOPE_STEP * CLOSEST_KEYS)] = 0.0
        return slopes

    def played(self, slopes: np.ndarray, to_next: np.ndarray) -> list[np.ndarray]:
        """How far a curve has come from its key at each of the two tests."""
        found, next_slopes = [], np.roll(slopes, -1, axis=1)
        spans = self.spans.astype(slopes.dtype)
        for s in (TEST_AT, self._b.astype(slopes.dtype) / spans):
            bend = s * (1 - s) * spans
            found.append(played := to_next * (s * s * (3 - 2 * s)))
            played += slopes * (bend * (1 - s))
            played -= next_slopes * (bend * s)
        return found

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


def rises(values: np.ndarray) -> np.ndarray:
    """From each value to the next."""
    found = np.empty(values.shape)
    found[..., -1] = 0.0
    np.subtract(values[..., 1:], values[..., :-1], out=found[..., :-1])
    return found
