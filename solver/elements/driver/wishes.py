"""What a driver wants of its vehicle, whatever kind of vehicle that is."""

from dataclasses import dataclass

from ...compiler.scalars import Scalar, sqrt
from ...dynamics.gauges import Gauge


@dataclass(frozen=True, eq=False)
class Going:
    """What the road is like where the vehicle is."""

    bend: Scalar  # the line's own curvature, to the vehicle's left
    grip: Scalar  # multiplies that of the tyres
    load: Scalar  # m/s² with which the vehicle presses on the road
    lean: Scalar  # m/s² that the tyres must push to the left, to hold it on the banking
    use: Scalar  # the share of the grip that the bend takes


@dataclass(frozen=True, eq=False)
class Wish:
    curvature: Scalar  # of the track of the driver's point, to the vehicle's left
    speed: Gauge | None  # forwards. With none, the pedals are keyed
    miss: Scalar  # how far it is to the left of its route
    going: Going


def saturated(value: Scalar, limit: Scalar) -> Scalar:
    """Nearly the value until it is close to the limit, and smooth throughout."""
    square = value * value / (limit * limit)
    return value / sqrt(sqrt(1.0 + square * square))


def sign(value: Scalar, width: Scalar) -> Scalar:
    """Passes smoothly from -1 to 1."""
    return value / sqrt(value * value + width * width)


def ramp(value: Scalar, width: Scalar) -> Scalar:
    """The value where it is positive, and otherwise zero, with the corner rounded."""
    return 0.5 * (value + sqrt(value * value + width * width))
