"""The types of joint, and the coordinates of each."""

from typing import Literal

JointType = Literal[
    "fixed",
    "revolute",
    "prismatic",
    "cylindrical",
    "screw",
    "universal",
    "spherical",
    "planar",
    "free",
    "distance",
    "curve",
]
CoordinateName = tuple[str, str]  # of a joint and one of its coordinates

# The joint's frame has Z along `axis` and X along `axis2`. Coordinates are zero in the rest pose.
COORDINATES: dict[str, tuple[str, ...]] = {
    "fixed": (),
    "revolute": ("angle",),
    "prismatic": ("travel",),
    "cylindrical": ("angle", "travel"),
    "screw": ("angle",),
    "universal": ("angle", "angle2"),
    "spherical": ("swing_x", "swing_y", "twist"),
    "planar": ("x", "y", "angle"),
    "free": ("x", "y", "z", "swing_x", "swing_y", "twist"),
    "distance": ("travel",),
    "curve": ("travel",),
}
LENGTH_COORDINATES = frozenset({"travel", "x", "y", "z"})
