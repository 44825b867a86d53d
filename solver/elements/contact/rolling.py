"""Resistance to rolling and to spinning: a torque of at most a lever times the pressing force."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ...compiler import scalars
from ...compiler.scalars import Scalar, clip, maximum
from .shapes import Collider

RESISTANCE = 0.01  # of a new contact, to either: about that of a billiard ball on its cloth
PLAY = 1e-4  # radians that the parts turn elastically before they roll
ROLLS = ("roll_x", "roll_y", "roll_z")


@dataclass(frozen=True, eq=False)
class Brake:
    """A bristle like friction's, which is bent by turning. So it too holds with no creep."""

    lever: float
    lag: float  # its damping over its stiffness

    def hold(self, bend: np.ndarray, spin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The torque for a unit of load, and the rate of the bend."""
        strain = bend + self.lag * spin
        bent = maximum(_length(strain), PLAY)
        lost = clip((bent - PLAY) / self.lag, 0.0, 2.0 * _length(spin))
        return strain * (-self.lever / bent), spin - strain * (lost / bent)


@dataclass(frozen=True, eq=False)
class Resistance:
    rolling: Brake
    spinning: Brake
    light_load: float  # below which the bend is left as it is
    bend: tuple[int, ...]  # auxiliary states

    def hold(
        self, bend: np.ndarray, spin: np.ndarray, pressing: np.ndarray, load: Scalar
    ) -> tuple[np.ndarray, np.ndarray]:
        """The torque on A, and the rate of the bend. `pressing` is the sum of the normal forces."""
        normal = pressing * (1.0 / maximum(_length(pressing), 1e-6 * self.light_load))
        twist, twirl = normal * (normal @ bend), normal * (normal @ spin)
        across, across_rate = self.rolling.hold(bend - twist, spin - twirl)
        about, about_rate = self.spinning.hold(twist, twirl)
        load = maximum(load, 0.0)
        return (across + about) * load, (across_rate + about_rate) * (
            load / (load + self.light_load)
        )


def brake(coefficient: float, radius: float, gravity: float) -> Brake:
    """It is about critically damped for a solid ball or roller under its own weight."""
    lag = 2.0 * sqrt(1.5 * radius * PLAY / ((coefficient or RESISTANCE) * gravity))
    return Brake(coefficient * radius, lag)


def rolling_radius(a: Collider, b: Collider) -> float:
    """Of the smaller. It is zero where both have only flat sides, since nothing rolls there."""
    return 0.0 if a.is_flat and b.is_flat else float(min(a.radius, b.radius))


def _length(vector: np.ndarray) -> Scalar:
    return scalars.sqrt(vector @ vector + 1e-60)
