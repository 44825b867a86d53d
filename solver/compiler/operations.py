"""What each operation of a tape means, but for sums, products and queries.

Every evaluator takes its operations from here. In wasm, one is the instruction of its name, or
else the routine of its name in `wasm.elementary`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class TapeOperation(NamedTuple):
    on_arrays: Callable[..., Any]
    on_floats: Callable[..., float]  # quicker, but it may raise where the other gives infinity


ARITHMETIC = {
    "divide": TapeOperation(np.divide, operator.truediv),
    "sqrt": TapeOperation(np.sqrt, math.sqrt),
    "sin": TapeOperation(np.sin, math.sin),
    "cos": TapeOperation(np.cos, math.cos),
    "atan2": TapeOperation(np.arctan2, math.atan2),
    "exp": TapeOperation(np.exp, math.exp),
    "log": TapeOperation(np.log, math.log),
    "abs": TapeOperation(np.abs, abs),
    "floor": TapeOperation(np.floor, lambda x: float(np.floor(x))),
    "minimum": TapeOperation(np.minimum, lambda a, b: a if a < b or a != a else b),
    "maximum": TapeOperation(np.maximum, lambda a, b: a if a > b or a != a else b),
    "select": TapeOperation(
        lambda test, positive, otherwise: np.where(test > 0, positive, otherwise),
        lambda test, positive, otherwise: positive if test > 0.0 else otherwise,
    ),
}


def _locate(
    tables: np.ndarray, starts: np.ndarray, counts: np.ndarray, x: np.ndarray
) -> np.ndarray:
    found = []
    for start, count, each in zip(starts, counts, x, strict=True):
        first = int(start.flat[0])
        breaks = tables[first : first + int(count.flat[0])]
        found.append(np.searchsorted(breaks, each, side="right"))
    return np.array(found)


# These take the memory that holds the tables first.
READS = {
    "fetch": TapeOperation(
        lambda tables, addresses: tables[addresses.astype(np.intp)],
        lambda tables, address: float(tables[int(address)]),
    ),
    "locate": TapeOperation(
        _locate,
        lambda tables, start, count, x: float(
            tables[int(start) : int(start + count)].searchsorted(x, side="right")
        ),
    ),
}
