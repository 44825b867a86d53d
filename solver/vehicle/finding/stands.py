"""Which round things a vehicle stands on: those in rows across it, with none lower."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ...errors import TrunnionError, listed
from ...spatial.frames import unit
from ..axles import WheelShape

STEERED = np.cos(np.radians(50))  # the most that a wheel is modelled turned by
STRAIGHT = np.cos(np.radians(15))  # of the wheels that do not steer
STEEPEST = np.tan(np.radians(25))  # of the slope that a vehicle is modelled on
SMALLEST = 0.2  # of the largest wheel's radius
MOST_ROUNDS, MOST_AXLES = 80, 60  # the largest

Row = list[WheelShape]


@dataclass(frozen=True, eq=False)
class _Stand:
    wheels: list[WheelShape]
    score: float
    is_square: bool  # some of its wheels point the way that it does

    @cached_property
    def radius(self) -> float:
        return max(each.radius for each in self.wheels)

    @cached_property
    def foot(self) -> float:
        return float(np.mean([each.centre[2] - each.radius for each in self.wheels]))

    @cached_property
    def centres(self) -> np.ndarray:
        return np.array([each.centre for each in self.wheels])

    def covers(self, wheel: WheelShape) -> bool:
        """Whether that is a small thing on this vehicle, such as a pulley."""
        reach = np.linalg.norm(np.ptp(self.centres, axis=0))
        is_near = np.linalg.norm(wheel.centre - self.centres.mean(axis=0)) < reach
        is_high = wheel.centre[2] - wheel.radius > self.foot + 0.3 * self.radius
        return bool(is_near and is_high and wheel.radius < 0.8 * self.radius)


def road_wheels(rounds: list[WheelShape]) -> list[WheelShape]:
    """None if no vehicle stands on these. Spares, pulleys and lamps are left out."""
    rounds = sorted(rounds, key=lambda each: -each.radius)[:MOST_ROUNDS]
    stands: list[_Stand] = []
    tries = MOST_AXLES
    for axle in _axles(rounds):
        is_known = any(each.covers(axle[0]) and each.covers(axle[1]) for each in stands)
        if not is_known and (tries := tries - 1) > 0 and (stand := _stand_on(axle, rounds)):
            stands.append(stand)
    if not stands:
        return []
    best = max(stands, key=lambda each: each.score)
    for other in stands:
        if len(extra := set(other.wheels) - set(best.wheels)) > 1 and _is_rival(other, best):
            raise several_vehicles(best.wheels[0].name, min(each.name for each in extra))
    return best.wheels


def several_vehicles(*names: str) -> TrunnionError:
    whose = f", with wheels in {listed(names)}"
    return TrunnionError(f"There is more than one vehicle here{whose}: select one at a time", names)


def _axles(rounds: list[WheelShape]) -> list[tuple[WheelShape, WheelShape]]:
    """The pairs that could be the two ends of an axle."""
    if len(rounds) < 2:
        return []
    centres, axes, radii = (
        np.array([getattr(each, name) for each in rounds]) for name in ("centre", "axis", "radius")
    )
    a, b = np.triu_indices(len(rounds), 1)
    apart = centres[a] - centres[b]
    track = np.linalg.norm(apart, axis=1)
    is_axle = (radii[b] > 0.85 * radii[a]) & (track > radii[a]) & (track < 16.0 * radii[a])
    is_axle &= np.abs(apart[:, 2]) < STEEPEST * track
    for ends in (a, b):
        is_axle &= np.abs(np.sum(apart * axes[ends], axis=1)) > STEERED * track
    return [(rounds[i], rounds[j]) for i, j in zip(a[is_axle], b[is_axle], strict=True)]


def _stand_on(axle: tuple[WheelShape, WheelShape], rounds: list[WheelShape]) -> _Stand | None:
    a, b = axle
    track, left = float(np.linalg.norm(a.centre - b.centre)), unit(a.centre - b.centre)
    along = unit(np.cross(left, (0.0, 0.0, 1.0)))
    axes, middle = (
        np.column_stack([along, left, np.cross(along, left)]),
        0.5 * (a.centre + b.centre),
    )
    places = {
        each: (each.centre - middle) @ axes
        for each in rounds
        if SMALLEST < each.radius / a.radius < 1.0 / SMALLEST and abs(each.axis @ left) > STEERED
    }
    others = [
        each
        for each, (x, y, _) in places.items()
        if 0.8 * (a.radius + each.radius) < abs(x) < 9.0 * track and abs(y) < 1.2 * track
    ]
    # A loose wheel may be in line with an axle, one of whose own is then between the two.
    between = [
        y
        for each, (x, y, z) in places.items()
        if each.radius > 0.85 * a.radius
        and np.hypot(x, z) < 0.3 * a.radius
        and abs(y) < 0.45 * track
    ]
    if len(between) == 1 and abs(between[0]) > 0.02 * track:
        return None
    rows = [[a, b], *_rows(others, places, track)]
    feet = np.array([np.mean([places[w] - (0, 0, w.radius) for w in row], axis=0) for row in rows])
    x, z, best = feet[:, 0], feet[:, 2], None
    radii = np.array([row[0].radius for row in rows])
    for other in range(1, len(rows)):
        slope = (z[other] - z[0]) / x[other]
        heights = (z - z[0] - slope * x) / np.minimum(radii, a.radius)
        if abs(slope) < STEEPEST and heights.min() > -0.2:
            standing = np.flatnonzero(heights < 0.2)
            pairs = [each for each in standing if len(rows[each]) == 2]
            standing = np.array(pairs) if pairs[1:] else standing  # or it is a three-wheeler
            wheels = [wheel for each in standing for wheel in rows[each]]
            size = sum(each.radius**2 for each in wheels) * np.sqrt(np.ptp(x[standing]) * track)
            square = max(abs(each.axis @ left) / np.hypot(*each.axis[:2]) for each in wheels)
            score = size / (1.0 + 40.0 * (slope**2 + left[2] ** 2 + max(0.0, 1.0 - square**2)))
            best = (
                best if best and best.score >= score else _Stand(wheels, score, square > STRAIGHT)
            )
    return best


def _rows(wheels: Row, places: dict[WheelShape, np.ndarray], track: float) -> list[Row]:
    """Pairs that mirror each other, and single wheels in the middle. The largest come first."""
    rows: list[Row] = []

    def is_clear(wheel: WheelShape) -> bool:
        """Of the rows so far, seen from the side: a brake drum is no axle of its own."""
        gaps = ((places[wheel] - places[row[0]], row[0].radius) for row in rows)
        return all(np.hypot(gap[0], gap[2]) > radius for gap, radius in gaps)

    def is_central(wheel: WheelShape, y: float) -> bool:
        return abs(y) < 0.12 * track + 0.1 * abs(places[wheel][0])

    pairs = sorted(
        combinations(wheels, 2),
        key=lambda pair: (-round(np.log(pair[1].radius) * 10), -abs(places[pair[0]][1])),
    )
    for a, b in pairs:
        (dx, dy, dz), y = places[a] - places[b], 0.5 * (places[a][1] + places[b][1])
        is_level = np.hypot(dx, 0.5 * dz) < 0.5 * a.radius and abs(dy) > 0.3 * track
        if is_level and b.radius > 0.85 * a.radius and is_central(a, y) and is_clear(a):
            rows.append([a, b])
    for wheel in wheels:
        if is_central(wheel, places[wheel][1]) and is_clear(wheel):
            rows.append([wheel])
    return rows


def _is_rival(other: _Stand, best: _Stand) -> bool:
    """Whether it is a vehicle too, and neither a load nor a set of brakes or pulleys."""
    if best.is_square and not other.is_square:
        return False
    own = [each for each in other.wheels if each not in best.wheels]
    centres, radius = np.array([each.centre for each in own]), max(each.radius for each in own)
    gap = np.linalg.norm((centres[:, None] - best.centres)[..., :2], axis=2).min()
    is_apart = len(own) == len(other.wheels) and gap > np.ptp(best.centres, axis=0).max()
    if radius < 0.5 * best.radius:
        return bool(is_apart and len(own) > 3)
    feet = np.array([each.centre[2] - each.radius for each in own])
    return bool(is_apart or (gap > best.radius and np.abs(feet - best.foot).max() < 0.15 * radius))
