"""What the functions of Python and numpy that routines may call become in wasm."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..operations import ARITHMETIC
from ..routines import largest
from . import binary as wasm
from . import elementary
from .binary import F64, I32, PAIR
from .emitter import Emitter, Number, as_type, constant

EXTREMES: dict[Any, str] = {min: "lesser", max: "greater"}
ELEMENTWISE: dict[Any, str] = {abs: "abs", np.rint: "nearest"}
ELEMENTWISE |= {each.on_arrays: name for name, each in ARITHMETIC.items() if name in wasm.FLOAT}
ELEMENTARY = {
    each.on_arrays: getattr(elementary, name)
    for name, each in ARITHMETIC.items()
    if hasattr(elementary, name)
}


def _polynomial(body: Emitter, coefficients: tuple[float, ...], x: Number) -> Number:
    """Estrin's scheme, whose terms do not wait for one another as Horner's do."""
    terms = list(map(constant, coefficients))
    while len(terms) > 1:
        pairs = zip(terms[::2], terms[1::2], strict=False)
        odd_one = terms[-1:] if len(terms) % 2 else []
        terms = [body.operate("add", a, body.operate("multiply", b, x)) for a, b in pairs] + odd_one
        x = body.operate("multiply", x, x)
    return terms[0]


def _power_of_two(body: Emitter, exponent: Number) -> Number:
    biased = body.operate("add", exponent, constant(1023.0))
    return body.local(F64, biased.code + wasm.TO_LONG + wasm.LONG_SHIFT_LEFT + wasm.FROM_BITS)


def _binary_exponent(body: Emitter, x: Number) -> Number:
    biased = body.local(F64, x.code + wasm.TO_BITS + wasm.LONG_SHIFT_RIGHT + wasm.LONG_TO_FLOAT)
    return body.operate("subtract", biased, constant(1023.0))


INTRINSICS: dict[Any, Callable[..., Any]] = {
    len: lambda body, view: view.length,
    int: lambda body, x: body.local(I32, as_type(x, F64) + wasm.TO_INT),
    float: lambda body, x: body.local(F64, as_type(x, F64)),
    np.sum: lambda body, values: body.reduce("add", values),
    largest: lambda body, values: body.reduce("maximum", body.elementwise("abs", values)),
    elementary.side_by_side: lambda body, x, y: body.local(
        PAIR, as_type(x, PAIR) + y.code + wasm.REPLACE_SECOND
    ),
    elementary.apart: lambda body, pair: body.lanes(pair),
    elementary.polynomial: _polynomial,
    elementary.power_of_two: _power_of_two,
    elementary.binary_exponent: _binary_exponent,
}
