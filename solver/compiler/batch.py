"""Evaluates a traced function for many cases at once, in numpy."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .inputs import Inputs, traced
from .levels import Levels
from .tape import Kernel, Tape, schedule

POOL_WORDS = 1 << 20  # cases are taken in groups, so that memory stays bounded


class Batch:
    """`function(data, *vectors)`, which returns an array, for data of one structure."""

    def __init__(self, function: Callable[..., Any], data: object, widths: Sequence[int]) -> None:
        tape = Tape()
        starts = np.cumsum([0, *widths]).tolist()
        vectors = [tape.loads(start, width) for start, width in zip(starts, widths, strict=False)]
        self._width = starts[-1]
        # The size of the result is not known yet, so it goes at the far end of memory.
        result = np.array(function(traced(data, tape, self._width), *vectors), dtype=object)
        self._shape = result.shape
        stores = dict(zip(range(-result.size, 0), result.ravel().tolist(), strict=True))
        (family,) = schedule(tape, {"batch": Kernel(stores)})
        self._levels = Levels(tape, family)

    def __call__(self, inputs: Inputs, *vectors: np.ndarray) -> np.ndarray:
        """Each of `vectors`, and the result, has a row for each case."""
        cases = np.hstack(vectors)
        end = self._width + len(inputs.numbers)
        numbers, tables = inputs.apart
        result = np.empty((len(cases), int(np.prod(self._shape))))
        group = max(8, POOL_WORDS // (self._levels.size + end + 1))
        for start in range(0, len(cases), group):
            part = cases[start : start + group]
            memory = np.empty((end + result.shape[1], len(part)))
            memory[: self._width] = part.T
            memory[self._width : end] = numbers[:, None]
            with np.errstate(all="ignore"):
                self._levels.run("batch", self._levels.pool(len(part)), memory, tables)
            result[start : start + group] = memory[end:].T
        return result.reshape(len(cases), *self._shape)
