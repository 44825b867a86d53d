"""Functions that take floats and tape nodes alike."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .inputs import Lookup, Scalar, TracedLookup
from .operations import ARITHMETIC
from .tape import Node


def _generic(operation: str) -> Callable[..., Scalar]:
    on_arrays = ARITHMETIC[operation].on_arrays

    def function(*arguments: Scalar) -> Scalar:
        for argument in arguments:
            if isinstance(argument, Node):
                return argument.tape.apply(operation, *arguments)
        with np.errstate(all="ignore"):
            return np.float64(on_arrays(*arguments))

    return function


divide = _generic("divide")  # gives infinity where Python would raise
sqrt = _generic("sqrt")
floor = _generic("floor")
sin = _generic("sin")
cos = _generic("cos")
atan2 = _generic("atan2")
exp = _generic("exp")
log = _generic("log")
minimum = _generic("minimum")
maximum = _generic("maximum")


def select(test: Scalar, positive: Scalar, otherwise: Scalar) -> Scalar:
    """`positive` where `test` > 0. Both are always evaluated."""
    if isinstance(test, Node):
        return test.tape.apply("select", test, positive, otherwise)
    return positive if test > 0 else otherwise


def clip(value: Scalar, lowest: Scalar, highest: Scalar) -> Scalar:
    return minimum(maximum(value, lowest), highest)


def query(
    routine: Callable[..., Any], blob: Lookup | TracedLookup, *arguments: Scalar
) -> list[Scalar]:
    """Calls `routine(data: Floats, *floats) -> tuple[float, ...]` on a Blob.

    Its results must follow from its arguments alone, though it may use the data as scratch room.
    If it has an attribute `for_arrays`, batches call that with an array for each argument.
    """
    if isinstance(blob, TracedLookup):
        return blob.start.tape.query(routine, blob.start, blob.count, *arguments)
    return list(routine(blob.breaks, *map(np.float64, arguments)))


def is_zero(value: Scalar) -> bool:
    """Whether the value is known to be zero while tracing."""
    return not isinstance(value, Node) and value == 0


def magnitude(square: Scalar, soft: float) -> Scalar:
    """The square root, rounded off below `soft` so that it is smooth through zero."""
    return square / sqrt(square + soft * soft)
