"""Scalar quantities of a moving mechanism, with their derivatives.

A joint's coordinate, a loop's gap and a spring's length are all gauges. So one piece of code makes
constraint rows of them, and one applies efforts along them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..compiler.scalars import Scalar, atan2, divide, floor, sqrt
from ..spatial.frames import cross
from .kinematics import NOTHING, Frame

TINY = 1e-200  # keeps a length of zero from being divided by


@dataclass(frozen=True, eq=False)
class Gauge:
    """`gradient` is what one unit of effort along the gauge does.

    It maps the index of a speed to a generalised force, and a Pair to a wrench (torque, then force)
    that acts on its `b` and reacts on its `a`, both at `b`'s origin.
    """

    value: Scalar
    rate: Scalar = 0.0
    acceleration: Scalar = 0.0
    gradient: dict[Any, Any] = field(default_factory=dict)

    def through(self, value: Scalar, slope: Scalar, curvature: Scalar = 0.0) -> Gauge:
        """A function of this gauge, given the function's value and two derivatives here."""
        acceleration = slope * self.acceleration + curvature * self.rate * self.rate
        gradient = {key: each * slope for key, each in self.gradient.items()}
        return Gauge(value, slope * self.rate, acceleration, gradient)

    def __add__(self, other: Gauge | Scalar) -> Gauge:
        if not isinstance(other, Gauge):
            return Gauge(self.value + other, self.rate, self.acceleration, self.gradient)
        gradient = dict(self.gradient)
        for key, each in other.gradient.items():
            gradient[key] = gradient[key] + each if key in gradient else each
        acceleration = self.acceleration + other.acceleration
        return Gauge(self.value + other.value, self.rate + other.rate, acceleration, gradient)

    __radd__ = __add__

    def __mul__(self, other: Gauge | Scalar) -> Gauge:
        if not isinstance(other, Gauge):
            return self.through(self.value * other, other)
        cross_term = Gauge(0.0, 0.0, 2.0 * self.rate * other.rate)
        return self * other.value + other.through(0.0, self.value) + cross_term

    __rmul__ = __mul__

    def __neg__(self) -> Gauge:
        return self * -1.0

    def __sub__(self, other: Gauge | Scalar) -> Gauge:
        return self + -other

    def __rsub__(self, other: Scalar) -> Gauge:
        return -self + other

    def __rtruediv__(self, other: Scalar) -> Gauge:
        inverse = divide(1.0, self.value)
        slope = -inverse * inverse
        return self.through(inverse, slope, -2.0 * slope * inverse) * other


def root(x: Gauge) -> Gauge:
    value = sqrt(x.value)
    slope = 0.5 / (value + 1e-100)
    return x.through(value, slope, -2.0 * slope * slope * slope)


def angle(y: Gauge, x: Gauge, near: Scalar | None = None) -> Gauge:
    """atan2(y, x), on the turn that is nearest to `near` if that is given."""
    inverse = 1.0 / (x.value * x.value + y.value * y.value + TINY)
    value = atan2(y.value, x.value)
    if near is not None:
        value = value + 2.0 * np.pi * floor((near - value) * (0.5 / np.pi) + 0.5)
    linear = y.through(value, x.value * inverse) + x.through(0.0, -y.value * inverse)
    growth = (x.value * x.rate + y.value * y.rate) * inverse
    return linear + Gauge(0.0, 0.0, -2.0 * linear.rate * growth)


class Pair:
    """Frame `b` as frame `a` sees it."""

    def __init__(self, a: Frame, b: Frame) -> None:
        self.a, self.b = a, b
        self.apart = b.p - a.p
        self._cosines: dict[tuple[int, int], Gauge] = {}

    @cached_property
    def _relative(self) -> tuple[np.ndarray, np.ndarray]:
        """The velocity and acceleration of `b`'s origin for an observer on `a`."""
        here = self.a.carry(self.apart, self.a.R)
        velocity = self.b.v - here.v
        return velocity, self.b.a - here.a - 2.0 * cross(self.a.w, velocity)

    def offset(self, i: int) -> Gauge:
        """Of `b`'s origin along `a`'s axis i."""
        axis = self.a.R[:, i]
        velocity, acceleration = self._relative
        gradient = {self: np.concatenate([NOTHING, axis])}
        return Gauge(axis @ self.apart, axis @ velocity, axis @ acceleration, gradient)

    def cosine(self, i: int, j: int) -> Gauge:
        """Between `a`'s axis i and `b`'s axis j: an entry of R_ab."""
        if (i, j) not in self._cosines:
            a, b = self.a, self.b
            a_i, b_j = a.R[:, i], b.R[:, j]
            normal = cross(b_j, a_i)
            normal_rate = cross(cross(b.w, b_j), a_i) + cross(b_j, cross(a.w, a_i))
            spin = b.w - a.w
            acceleration = normal @ (b.alpha - a.alpha) + normal_rate @ spin
            gradient = {self: np.concatenate([normal, NOTHING])}
            self._cosines[i, j] = Gauge(a_i @ b_j, normal @ spin, acceleration, gradient)
        return self._cosines[i, j]

    def distance(self) -> Gauge:
        length = sqrt(self.apart @ self.apart + TINY)
        inverse = 1.0 / length
        direction = self.apart * inverse
        velocity = self.b.v - self.a.v
        rate = direction @ velocity
        whirl = (velocity @ velocity - rate * rate) * inverse
        gradient = {self: np.concatenate([NOTHING, direction])}
        return Gauge(length, rate, direction @ (self.b.a - self.a.a) + whirl, gradient)

    def turn_from(self, R_at: np.ndarray) -> list[Gauge]:
        """The rotation that is left from a target's axes t to `b`'s: 2 sin(angle / 2) axis."""

        def entry(i: int, j: int) -> Gauge:
            first, second, third = (self.cosine(k, j) * R_at[k, i] for k in range(3))
            return first + second + third

        scale = 1.0 / root(entry(0, 0) + entry(1, 1) + entry(2, 2) + (1.0 + 1e-12))
        return [(entry(j, i) - entry(i, j)) * scale for i, j in ((1, 2), (2, 0), (0, 1))]
