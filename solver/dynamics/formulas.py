"""Users' expressions, worked out on gauges so that a prescribed motion gets its derivatives."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from math import log as ln
from math import pi
from operator import add, mul, neg, sub
from typing import Any

import numpy as np

from ..compiler.scalars import Scalar, cos, exp, floor, log, minimum, select, sin, sqrt
from .forces import Forces
from .gauges import Gauge, angle, root
from .instant import Instant
from .model import Law
from .signals import Piecewise


def _choose(test: Scalar, positive: Gauge, otherwise: Gauge) -> Gauge:
    """Picks and does not blend, since the other side need not even be finite."""
    keys = positive.gradient | otherwise.gradient
    return Gauge(
        select(test, positive.value, otherwise.value),
        select(test, positive.rate, otherwise.rate),
        select(test, positive.acceleration, otherwise.acceleration),
        {
            key: _pick(test, positive.gradient.get(key, 0.0), otherwise.gradient.get(key, 0.0))
            for key in keys
        },
    )


def _pick(test: Scalar, positive: Any, otherwise: Any) -> Any:
    if not isinstance(positive, np.ndarray) and not isinstance(otherwise, np.ndarray):
        return select(test, positive, otherwise)
    return np.array([select(test, *pair) for pair in np.broadcast(positive, otherwise)])


def _sin(x: Gauge) -> Gauge:
    return x.through(sin(x.value), cos(x.value), -sin(x.value))


def _cos(x: Gauge) -> Gauge:
    return x.through(cos(x.value), -sin(x.value), -cos(x.value))


def _exp(x: Gauge) -> Gauge:
    value = exp(x.value)
    return x.through(value, value, value)


def _log(x: Gauge) -> Gauge:
    slope = (1.0 / x).value
    return x.through(log(x.value), slope, -slope * slope)


def _tanh(x: Gauge) -> Gauge:
    value = 1.0 - 2.0 / (exp(minimum(2.0 * x.value, 100.0)) + 1.0)
    slope = 1.0 - value * value
    return x.through(value, slope, -2.0 * value * slope)


def _minimum(a: Gauge, b: Gauge) -> Gauge:
    return replace(_choose(a.value - b.value, b, a), value=minimum(a.value, b.value))


def _maximum(a: Gauge, b: Gauge) -> Gauge:
    return -_minimum(-a, -b)


def _power(x: Gauge, y: Gauge) -> Gauge:
    """A negative base needs a whole exponent."""
    size = _exp(_log(_maximum(_maximum(x, -x), Gauge(1e-150))) * y)
    sign = cos(pi * y.value) + (sqrt(select(-x.value, floor(y.value) - y.value, 0.0)))
    return size * select(-x.value, sign, 1.0)


def _step(x: Gauge, x0: Gauge, h0: Gauge, x1: Gauge, h1: Gauge) -> Gauge:
    """From h0 to h1 along a cubic, as x goes from x0 to x1."""
    way = _minimum(_maximum((x - x0) * (1.0 / (x1 - x0 + 1e-150)), Gauge(0.0)), Gauge(1.0))
    return h0 + (h1 - h0) * way * way * (3.0 - 2.0 * way)


def _above(a: Gauge, b: Gauge) -> Gauge:
    return Gauge(select(a.value - b.value, 1.0, 0.0))


FUNCTIONS: dict[str, Callable[..., Gauge]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": lambda a, b: a * (1.0 / b),
    "negative": neg,
    ">": _above,
    "<": lambda a, b: _above(b, a),
    ">=": lambda a, b: 1.0 - _above(b, a),
    "<=": lambda a, b: 1.0 - _above(a, b),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _sin(x) * (1.0 / _cos(x)),
    "asin": lambda x: angle(x, root(1.0 - x * x)),
    "acos": lambda x: angle(root(1.0 - x * x), x),
    "atan": lambda x: angle(x, Gauge(1.0)),
    "atan2": angle,
    "sinh": lambda x: 0.5 * (_exp(x) - _exp(-x)),
    "cosh": lambda x: 0.5 * (_exp(x) + _exp(-x)),
    "tanh": _tanh,
    "exp": _exp,
    "log": _log,
    "log10": lambda x: _log(x) * (1.0 / ln(10.0)),
    "sqrt": root,
    "pow": _power,
    "abs": lambda x: _maximum(x, -x),
    "sign": lambda x: _above(x, Gauge(0.0)) - _above(Gauge(0.0), x),
    "floor": lambda x: Gauge(floor(x.value)),
    "ceil": lambda x: Gauge(-floor(-x.value)),
    "mod": lambda a, b: a - b * floor(a.value * (1.0 / b).value),
    "radians": lambda x: x * (pi / 180.0),
    "degrees": lambda x: x * (180.0 / pi),
    "min": lambda *values: reduce(_minimum, values),
    "max": lambda *values: reduce(_maximum, values),
    "clamp": lambda x, lowest, highest: _minimum(_maximum(x, lowest), highest),
    "if": lambda test, positive, otherwise: _choose(test.value, positive, otherwise),
    "step": _step,
}


def whole_power(x: Gauge, power: int) -> Gauge:
    return reduce(mul, [x] * power, Gauge(1.0))


def look_up(x: Gauge, curve: Piecewise) -> Gauge:
    return curve.channels(x, x.value)[0]


def constant(instant: Instant, value: float) -> Gauge:
    return Gauge(value)


def ramp(instant: Instant, rate: float) -> Gauge:
    return instant.time * rate


def timetable(instant: Instant, curve: Piecewise) -> Gauge:
    return curve.channels(instant.time, instant.piece_time)[0]


def formula(instant: Instant, *steps: tuple[Law, int]) -> Gauge:
    """In postfix order. A step takes so many values off the stack, or else is a signal."""
    stack: list[Gauge] = []
    for law, count in steps:
        stack[len(stack) - count :] = [law(*stack[-count:]) if count else law(instant)]
    return stack[0]


def travelled(instant: Instant, speed: Law, auxiliary: int) -> Gauge:
    """The integral of a speed, which `integrate` keeps in an auxiliary state."""
    now, pace = speed(instant), instant.time.rate
    return Gauge(instant.auxiliary(auxiliary), now.value * pace, now.rate * pace)


def integrate(instant: Instant, forces: Forces, speed: Law, auxiliary: int) -> None:
    forces.auxiliary_rates[auxiliary] = travelled(instant, speed, auxiliary).rate


def keep_awake(instant: Instant, forces: Forces, longest_step: float) -> None:
    """A formula of time may do anything, so a resting mechanism must not sleep through it."""
    forces.limit_step(select(instant.time.rate, longest_step, forces.longest_step))
