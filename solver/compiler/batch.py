"""Evaluates a traced function for many cases at once."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from .fusing import fused
from .inputs import Inputs, traced
from .levels import Levels
from .tape import Kernel, Tape, schedule

POOL_WORDS = 1 << 20  # cases are taken in groups, so that memory stays bounded


class BatchFunction:
    """`function(data, *vectors)`, which returns an array, for data of one structure."""

    def __init__(
        self, function: Callable[..., Any], data: object, widths: Sequence[int], backend: str
    ) -> None:
        tape = Tape()
        starts = np.cumsum([1, *widths]).tolist()
        vectors = [tape.loads(start, width) for start, width in zip(starts, widths, strict=False)]
        self._first_number = starts[-1]
        # The size of the result is not known yet, so it goes at the far end of memory.
        result = np.array(function(traced(data, tape, starts[-1]), *vectors), dtype=object)
        self._shape = result.shape
        stores = dict(zip(range(-result.size, 0), result.ravel().tolist(), strict=True))
        (family,) = schedule(tape, {"batch": Kernel(stores)})
        self._in_wasm = None
        if backend == "wasm":
            from .wasm.cases import cases_in_wasm

            self._in_wasm = cases_in_wasm(tape, family["batch"], starts[-1] - 1)
        if not self._in_wasm:
            self._levels = Levels(tape, fused(tape, family))

    def __call__(self, inputs: Inputs, *vectors: np.ndarray) -> np.ndarray:
        """Each of `vectors`, and the result, has a row for each case. In memory, cases go last."""
        cases = np.concatenate(vectors, axis=1).T
        result = np.empty((prod(self._shape), cases.shape[1]))
        (self._in_wasm or self._in_numpy)(inputs, cases, result)
        return result.T.reshape(cases.shape[1], *self._shape)

    def _in_numpy(self, inputs: Inputs, cases: np.ndarray, result: np.ndarray) -> None:
        end = self._first_number + len(inputs.numbers)
        numbers, tables = inputs.apart
        group = max(8, POOL_WORDS // (self._levels.size + end))
        for start in range(0, cases.shape[1], group):
            part = cases[:, start : start + group]
            memory = np.empty((end + len(result), part.shape[1]))
            memory[1 : self._first_number] = part
            memory[self._first_number : end] = numbers[:, None]
            with np.errstate(all="ignore"):
                self._levels.run("batch", self._levels.pool(part.shape[1]), memory, tables)
            result[:, start : start + group] = memory[end:]
