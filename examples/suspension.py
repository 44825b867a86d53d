"""A double-wishbone corner on a shaker rig.

The road pad moves a few millimetres. A quarter of the car's mass slides on a column, and rides on
the coil-over. X points outboard, and the car drives towards -Y.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import api
from . import suspension_parts as parts
from .kit.bench import Bench

GRAVITY = 9.81
MASSES = {"Chassis": 260.0, "Lower Arm": 4.0, "Upper Arm": 2.0, "Upright": 32.0, "Tie Rod": 1.0}
# The preloads carry the weight, so that the corner rests as it is drawn.
COIL = {"stiffness": 40e3, "damping": 2400.0, "preload": -3926.5}
TYRE = {"stiffness": 400e3, "damping": 400.0, "preload": -GRAVITY * sum(MASSES.values())}
UP = (0, 0, 1)
SECONDS = 4.0


@dataclass(frozen=True)
class Corner:
    """The bodies whose motion is enlarged. The rest follow through their joints."""

    pad: Any
    chassis: Any
    lower_arm: Any

    def enlarge(self, factor: float) -> None:
        for body in (self.pad, self.chassis):
            api.add_scaling(body, translation=(factor,) * 3)
        api.add_scaling(self.lower_arm, rotation=(factor,) * 3)


def road(time: np.ndarray) -> np.ndarray:
    """The pad's height (m): a bump, a dip and a washboard, then calm so that a video can loop."""

    def bump(start: float, length: float) -> np.ndarray:
        return np.sin(np.pi * np.clip((time - start) / length, 0, 1)) ** 2

    washboard = np.sin(2 * np.pi * 3.0 * (time - 1.6)) * bump(1.5, 2.0)
    return 0.005 * bump(0.1, 0.42) - 0.004 * bump(0.9, 0.42) + 0.005 * washboard


def suspension_corner(bench: Bench) -> Corner:
    def body(name: str, solid: Any, pivot: Any) -> Any:
        return bench.body(name, solid, pivot, mass=MASSES[name])

    bench.part("Rig", parts.rig())
    pad = bench.body("Road Pad", parts.pad(), parts.PATCH, mass=20.0)
    chassis = body("Chassis", parts.chassis(), parts.CARRIAGE)
    lower = body("Lower Arm", parts.lower_arm(), parts.LOWER_PIVOTS.mean(axis=0))
    upper = body("Upper Arm", parts.upper_arm(), parts.UPPER_PIVOTS.mean(axis=0))
    upright = body("Upright", parts.upright() + parts.wheel(), parts.HUB)
    tie_rod = body("Tie Rod", parts.tie_rod(), parts.RACK_END)

    shaker = bench.joint("Shaker", "prismatic", None, pad, parts.PATCH, UP)
    times = np.linspace(0.0, SECONDS, 97)
    api.set_drive(shaker, position=list(zip(times, road(times), strict=True)))
    bench.joint("Column", "prismatic", None, chassis, parts.CARRIAGE, UP)
    for name, arm, pivots, ball in (
        ("Lower", lower, parts.LOWER_PIVOTS, parts.LOWER_BALL),
        ("Upper", upper, parts.UPPER_PIVOTS, parts.UPPER_BALL),
    ):
        axis = pivots[1] - pivots[0]
        bench.joint(f"{name} Pivot", "revolute", chassis, arm, pivots.mean(axis=0), axis)
        bench.joint(f"{name} Ball", "spherical", arm, upright, ball)
    side = np.cross(parts.STEERING_ARM - parts.RACK_END, UP)
    bench.joint("Rack End", "universal", chassis, tie_rod, parts.RACK_END, UP, axis2=side)
    bench.joint("Tie Rod End", "spherical", tie_rod, upright, parts.STEERING_ARM)

    bench.spring("Tyre", pad, upright, parts.PATCH, parts.HUB, **TYRE)
    strut = bench.spring("Coil-Over", chassis, lower, parts.TOP_MOUNT, parts.STRUT_FOOT, **COIL)
    api.add_coil_mesh(strut, radius=0.046, turns=8)
    api.add_ram_mesh(strut, radius=0.021)
    return Corner(pad, chassis, lower)
