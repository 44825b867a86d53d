"""Two wheels, one behind the other, with a frame between them."""

from itertools import combinations

import numpy as np

from ...geometry.shells import Shells
from ...spatial.frames import axes_along, frame, unit
from ..axles import WheelShape, is_in_line
from .stands import STEEPEST, several_vehicles

MOST_ROUNDS = 16  # the largest
LONGEST = 8.0  # the wheelbase, over the sum of the radii. A kick scooter's is 4
SMALLEST = 0.3  # of the other wheel's radius


def tandem_among(shells: Shells, rounds: list[WheelShape]) -> list[WheelShape]:
    """None if no two-wheeler stands on these."""
    rounds = sorted(rounds, key=lambda each: -each.radius)[:MOST_ROUNDS]
    pairs = [[a, b] for a, b in combinations(rounds, 2) if _stands(a, b, rounds)]
    pairs = [each for each in pairs if _has_frame(shells, *each)]
    if not pairs:
        return []
    best = min(pairs, key=lambda pair: (-round(np.log(pair[1].radius) * 5), _apart(*pair)))
    for other in pairs:
        if other[1].radius > 0.7 * best[1].radius and not set(other) & set(best):
            raise several_vehicles(best[0].name, other[0].name)
    return best


def _apart(a: WheelShape, b: WheelShape) -> float:
    return float(np.linalg.norm(a.centre - b.centre))


def _stands(a: WheelShape, b: WheelShape, rounds: list[WheelShape]) -> bool:
    """`a` is the larger."""
    distance, feet = _apart(a, b), [each.centre[2] - each.radius for each in (a, b)]
    if not is_in_line(a, b) or b.radius < SMALLEST * a.radius:
        return False
    if distance > LONGEST * (a.radius + b.radius) or np.ptp(feet) > STEEPEST * distance:
        return False
    # Sprockets and lamps are in line too, but have wheels below them.
    near = (each for each in rounds if _apart(each, a) < 4.0 * distance and each not in (a, b))
    return not any(
        each.radius > b.radius and each.centre[2] - each.radius < max(feet) for each in near
    )


def plane_of(a: WheelShape, b: WheelShape) -> np.ndarray:
    """A frame between the hubs, whose Y is the axis of the wheel that is not steered."""
    along = unit(a.centre - b.centre)
    axis = min((a.axis, b.axis), key=lambda each: abs(each @ along))
    up = unit(np.cross(along, axis))
    return frame(axes_along(up * np.sign(up[2]), along), 0.5 * (a.centre + b.centre))


def _has_frame(shells: Shells, a: WheelShape, b: WheelShape) -> bool:
    """The two wheels on one side of a car have its body beside them instead."""
    X, distance = plane_of(a, b), _apart(a, b)
    reach = 2.0 * distance
    near = np.flatnonzero(shells.boxes.within(X[:3, 3] - reach, X[:3, 3] + reach))
    boxes = shells.only(near).seen_from(X).boxes
    low, high = np.array([[-0.2, -0.1, 0.0], [0.2, 0.1, 0.6]]) * distance
    between = boxes[boxes.touch(low, high) & (boxes.high[:, 2] > 0.3 * b.radius)]
    if not len(between.low):
        return False
    areas = between.sides[:, 0] * between.sides[:, 2] + 1e-300
    return bool(abs(np.average(between.middles[:, 1], weights=areas)) < 0.06 * distance)
