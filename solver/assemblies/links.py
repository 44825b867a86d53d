"""What is proposed between two parts, which are given by their numbers."""

from dataclasses import dataclass, field

import numpy as np

GEARS = ("gear", "internal_gear", "bevel", "worm", "rack")
MOVING = ("revolute", "prismatic", "cylindrical", "spherical")


@dataclass(frozen=True, eq=False)
class Link:
    """A joint, a mesh of gears, a "contact" or a "spring"."""

    type: str
    a: int
    b: int
    point: np.ndarray
    axis: np.ndarray = field(default_factory=lambda: np.array([0.0, 0.0, 1.0]))
    reason: str = ""
    is_doubtful: bool = False
    is_input: bool = False
    # Tooth counts; a rack's pinion's radius; a coil's length, diameter, wire and turns; a
    # follower's radius and that of its flat end; or a rod's length.
    sizes: tuple[float, ...] = ()
    reverse: bool = False
    coil: tuple[int, ...] = ()  # the parts that show a spring
