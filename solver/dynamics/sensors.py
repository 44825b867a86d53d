"""The measures that expressions can use."""

from ..compiler.scalars import sqrt
from .forces import Forces
from .gauges import Gauge, Pair, angle, root
from .instant import Instant
from .kinematics import Site
from .model import CoordinateKey, Law

# Each angle is atan2(sign * Q[first], Q[second]).
_ANGLES = {
    "ax": (-1.0, (1, 2), (2, 2)),
    "ay": (1.0, (0, 2), (2, 2)),
    "az": (1.0, (1, 0), (0, 0)),
    "yaw": (1.0, (1, 0), (0, 0)),
    "roll": (1.0, (2, 1), (2, 2)),
    "phi": (1.0, (2, 0), (2, 1)),
}


def linear(instant: Instant, name: str, *sites: Site) -> Gauge:
    """A position (d), a velocity (v) or an angular velocity (w): one component, or the size (m)."""
    action, base, reference = map(instant.frame, sites)
    quantity, part = name[0], name[1]
    if name in ("dm", "vr"):
        distance = Pair(base, action).distance()
        return distance if quantity == "d" else Gauge(distance.rate)
    if quantity == "d":
        axis = "xyz".index(part)
        return Pair(reference, action).offset(axis) - Pair(reference, base).offset(axis)
    vector = action.v - base.v if quantity == "v" else action.w - base.w
    return Gauge(
        sqrt(vector @ vector) if part == "m" else reference.R[:, "xyz".index(part)] @ vector
    )


def orientation(
    instant: Instant, name: str, action: Site, base: Site, discrete: int | None
) -> Gauge:
    """An angle. With a discrete state, which `accumulate` keeps, it runs on past a full turn."""
    Q = instant.between(base, action).cosine
    if name == "theta":
        return angle(root(Q(0, 2) * Q(0, 2) + Q(1, 2) * Q(1, 2)), Q(2, 2))
    if name == "pitch":
        return angle(-Q(2, 0), root(Q(0, 0) * Q(0, 0) + Q(1, 0) * Q(1, 0)))
    if name == "psi":
        return angle(Q(0, 2), -Q(1, 2))
    sign, first, second = _ANGLES[name]
    near = None if discrete is None else instant.discrete(discrete)
    return angle(Q(*first) * sign, Q(*second), near)


def accumulate(instant: Instant, forces: Forces, sensor: Law, discrete: int) -> None:
    now = sensor(instant)
    forces.next_discretes[discrete] = now.value
    forces.limit_step(1.0 / (abs(now.rate) + 1e-30))


def joint_speed(instant: Instant, key: CoordinateKey) -> Gauge:
    return Gauge(instant.coordinate(key).rate)


def reported(instant: Instant, index: int) -> Gauge:
    return Gauge(instant.reports[index])
