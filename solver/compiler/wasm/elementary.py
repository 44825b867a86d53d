"""Elementary functions as routines: wasm has none, and a call to the host costs too much."""

from math import factorial, inf, nan, pi, tan
from typing import Any

import numpy as np

from ..routines import Workspace

# Split so that a whole multiple of the first part is exact.
HALF_PI_HIGH, HALF_PI_LOW = 1.5707963267341256, 6.077100506506192e-11
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
TAN_32ND, TAN_16TH, TAN_3_32NDS = (tan(n * pi / 16) for n in (1, 2, 3))  # of a turn
SINE = tuple((-1) ** k / factorial(2 * k + 1) for k in range(8))
COSINE = tuple((-1) ** k / factorial(2 * k) for k in range(9))
EXPONENTIAL = tuple(1 / factorial(k) for k in range(14))
ODD_RECIPROCALS = tuple(1 / (2 * k + 1) for k in range(12))


def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Lowest power first. The translator unrolls this."""
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients))


def power_of_two(exponent: float) -> float:
    """The translator builds this from bits."""
    return float(2.0**exponent)


def binary_exponent(x: float) -> float:
    """The translator reads this from bits."""
    return float(np.frexp(x)[1] - 1)


def side_by_side(x: float, y: float) -> Any:
    """The translator keeps these in one register."""
    return np.array([x, y])


def apart(pair: Any) -> tuple[float, float]:
    return pair[0], pair[1]


def sine_and_cosine(x: float) -> tuple[float, float]:
    quarters = np.rint(x * (2.0 / pi))
    rest = x - quarters * HALF_PI_HIGH - quarters * HALF_PI_LOW
    sine = rest * polynomial(SINE, rest * rest)
    cosine = polynomial(COSINE, rest * rest)
    # The sine and cosine of the whole quarter turns, without a branch to mispredict.
    quadrant = quarters - 4.0 * np.rint(0.25 * quarters)
    across = quadrant * (2.0 - abs(quadrant))
    along = 1.0 - abs(quadrant)
    return sine * along + cosine * across, cosine * along - sine * across


def sines_and_cosines(x: float, y: float) -> tuple[float, float, float, float]:
    """Of x and then of y, in the time of one."""
    sines, cosines = sine_and_cosine(side_by_side(x, y))
    sine_x, sine_y = apart(sines)
    cosine_x, cosine_y = apart(cosines)
    return sine_x, cosine_x, sine_y, cosine_y


def sin(x: float) -> float:
    sine, _ = sine_and_cosine(x)
    return sine


def cos(x: float) -> float:
    _, cosine = sine_and_cosine(x)
    return cosine


def atan2(y: float, x: float) -> float:
    longer = np.maximum(abs(x), abs(y))
    if longer == 0.0:
        return 0.0
    ratio, angle = np.minimum(abs(x), abs(y)) / longer, 0.0
    # The series is of what is left beyond the nearest sixteenth of a turn.
    if ratio > TAN_3_32NDS:
        ratio, angle = (ratio - 1.0) / (ratio + 1.0), 0.25 * pi
    elif ratio > TAN_32ND:
        ratio, angle = (ratio - TAN_16TH) / (1.0 + ratio * TAN_16TH), 0.125 * pi
    angle += ratio * polynomial(ODD_RECIPROCALS, -ratio * ratio)
    if abs(y) > abs(x):
        angle = 0.5 * pi - angle
    if x < 0.0:
        angle = pi - angle
    return -angle if y < 0.0 else angle


def exp(x: float) -> float:
    if x < -708.0:
        return 0.0
    if x > 709.0:
        return inf
    doublings = np.rint(x * (1.0 / LN2_HIGH))
    rest = x - doublings * LN2_HIGH - doublings * LN2_LOW
    return polynomial(EXPONENTIAL, rest) * power_of_two(doublings)


def log(x: float) -> float:
    if not x > 0.0:
        return -inf if x == 0.0 else nan
    if x > 1e308:
        return inf
    doublings = binary_exponent(x * 1.4142135623730951)
    mantissa = x / power_of_two(doublings)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = 2.0 * ratio * polynomial(ODD_RECIPROCALS, ratio * ratio)
    return doublings * LN2_HIGH + (series + doublings * LN2_LOW)


def locate(work: Workspace, start: float, count: float, x: float) -> float:
    """How many of the increasing breaks are not above x."""
    breaks = work.memory[int(start) : int(start + count)]
    low = 0
    high = len(breaks)
    while low < high:
        middle = (low + high) // 2
        if breaks[middle] <= x:
            low = middle + 1
        else:
            high = middle
    return low
