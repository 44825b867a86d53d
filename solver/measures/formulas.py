"""An expression as a measure: worked out afterwards, for all times at once."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ..expressions.parser import Term, parse

_PARTS = ("x", "y", "z", "m")
_VECTORS = {
    "d": "POSITION",
    "v": "VELOCITY",
    "w": "ANGULAR_VELOCITY",
    "acc": "ACCELERATION",
    "wdt": "ANGULAR_ACCELERATION",
}
_ANGLES = {
    "PROJECTED_ANGLES": ("ax", "ay", "az"),
    "ZXZ": ("psi", "theta", "phi"),
    "ZYX": ("yaw", "pitch", "roll"),
}
# The quantity behind each of an expression's measures of markers, and its column.
OF_MARKERS = {
    **{
        stem + part: (quantity, column)
        for stem, quantity in _VECTORS.items()
        for column, part in enumerate(_PARTS)
    },
    **{name: (kind, index) for kind, names in _ANGLES.items() for index, name in enumerate(names)},
    "vr": ("RADIAL_VELOCITY", 0),
}


def _step(x: Any, x0: Any, h0: Any, x1: Any, h1: Any) -> Any:
    share = np.where(x1 == x0, x > x0, np.clip((x - x0) / (x1 - x0), 0.0, 1.0))
    return h0 + (h1 - h0) * share**2 * (3.0 - 2.0 * share)


_AS_IN_NUMPY = "negative sin cos tan sinh cosh tanh exp log log10 sqrt abs sign floor ceil mod"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in (*_AS_IN_NUMPY.split(), "radians", "degrees")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "tan2")},
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "pow": np.power,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "clamp": np.clip,
    "if": lambda test, positive, otherwise: np.where(test > 0, positive, otherwise),
    "step": _step,
}


def evaluate(text: str, times: np.ndarray, named: Callable[..., np.ndarray]) -> np.ndarray:
    """`named(term, *arguments)` gives a variable's or a measure's values at the times."""
    stack: list[np.ndarray] = []
    for term in parse(text):
        arguments = stack[len(stack) - term.count :]
        with np.errstate(all="ignore"):  # a branch that `if` does not take may have no value
            values = _value(term, arguments, times, named)
        stack[len(stack) - term.count :] = [np.zeros(len(times)) + values]
    return stack[0]


def _value(term: Term, arguments: list[Any], times: np.ndarray, named: Callable[..., Any]) -> Any:
    if term.kind == "function":
        return FUNCTIONS[term.word.text](*arguments)
    if term.kind in ("number", "time"):
        return times if term.kind == "time" else term.value
    return named(term, *arguments)
