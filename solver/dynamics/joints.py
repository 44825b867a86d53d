"""Each type of joint: as links of the tree, and as gauges between its two frames."""

from collections.abc import Callable

from ..compiler.scalars import Scalar
from .gauges import Gauge, Pair, angle
from .kinematics import LinkKind

X, Y, Z = range(3)

# From `a` to `b`: each link's kind, its axis, and the coordinate that its position is.
CHAINS: dict[str, tuple[tuple[LinkKind, int, str], ...]] = {
    "fixed": (("weld", Z, ""),),
    "revolute": (("turn", Z, "angle"),),
    "prismatic": (("slide", Z, "travel"),),
    "cylindrical": (("slide", Z, "travel"), ("turn", Z, "angle")),
    "screw": (("turn", Z, "angle"),),
    "universal": (("turn", Z, "angle"), ("turn", X, "angle2")),
    "spherical": (("ball", Z, ""),),
    "planar": (("slide", X, "x"), ("slide", Y, "y"), ("turn", Z, "angle")),
    "free": (("slide", X, "x"), ("slide", Y, "y"), ("slide", Z, "z"), ("ball", Z, "")),
}

_UPRIGHT = ((X, Z), (Y, Z))
# When the joint is cut: the offsets, and the cosines between axes, that must be zero.
CLOSURES: dict[str, tuple[tuple[int, ...], tuple[tuple[int, int], ...]]] = {
    "fixed": ((X, Y, Z), (*_UPRIGHT, (Y, X))),
    "revolute": ((X, Y, Z), _UPRIGHT),
    "prismatic": ((X, Y), (*_UPRIGHT, (Y, X))),
    "cylindrical": ((X, Y), _UPRIGHT),
    "screw": ((X, Y, Z), _UPRIGHT),
    "universal": ((X, Y, Z), ((Z, X),)),
    "spherical": ((X, Y, Z), ()),
    "planar": ((Z,), _UPRIGHT),
    "free": ((), ()),
    "curve": ((X, Y, Z), ()),  # from the nearest point of the curve, so one row is redundant
}

ACCUMULATING = ("angle", "angle2", "twist")

# Swings tilt `b`'s Z about `a`'s X and Y, and are smooth up to half a turn. Twist is what is left.
_MEASURES: dict[str, Callable[[Pair, Scalar | None], Gauge]] = {
    "x": lambda pair, near: pair.offset(X),
    "y": lambda pair, near: pair.offset(Y),
    "z": lambda pair, near: pair.offset(Z),
    "travel": lambda pair, near: pair.offset(Z),
    "angle": lambda pair, near: angle(pair.cosine(Y, X), pair.cosine(X, X), near),
    "angle2": lambda pair, near: angle(pair.cosine(Z, Y), pair.cosine(Z, Z), near),
    "swing_x": lambda pair, near: 2.0 * angle(-pair.cosine(Y, Z), pair.cosine(Z, Z) + 1.0),
    "swing_y": lambda pair, near: 2.0 * angle(pair.cosine(X, Z), pair.cosine(Z, Z) + 1.0),
    "twist": lambda pair, near: angle(
        pair.cosine(Y, X) - pair.cosine(X, Y), pair.cosine(X, X) + pair.cosine(Y, Y), near
    ),
}


def measure(pair: Pair, coordinate: str, near: Scalar | None = None) -> Gauge:
    """A coordinate from the poses of the joint's frames. `near` tells an angle its turn."""
    return _MEASURES[coordinate](pair, near)
