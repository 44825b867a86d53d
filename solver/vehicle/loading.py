"""Which axles belong to a vehicle and to each trailer, which steer, and what each one carries."""

from dataclasses import dataclass

import numpy as np

from ..errors import TrunnionError
from .axles import Hitch, Stance
from .presets import Tune

FRONT_AXLES = 0.4  # of the way from the first axle to the last: all that are ahead of this steer
# On a ball and on a fifth wheel: a trailer's mass over its vehicle's, and the share on the hitch.
TRAILER_MASS, NOSE_WEIGHT = {False: 0.5, True: 1.5}, {False: 0.07, True: 0.35}
DOLLY_MASS = 0.15  # of the trailer that it carries


@dataclass(frozen=True, eq=False)
class Unit:
    """A vehicle or one of its trailers. Places are how far forward they are in the stance."""

    axles: list[int]
    mass: float
    centre: float  # of its own weight
    carried: np.ndarray  # kg on each axle, with the trailer's share
    is_front: np.ndarray
    hitch: Hitch | None = None  # by which it is towed


def units_of(stance: Stance, tune: Tune) -> list[Unit]:
    """From the front. Axles of one group share its load, as on a balance beam."""
    groups, units = stance.units, []
    behind = moment = 0.0  # the mass on the hitch at the rear, and that times its place
    towed = zip(groups[1:], stance.hitches, _trailer_masses(stance, tune), strict=True)
    for axles, hitch, mass in reversed(list(towed)):
        nose, rear = float(stance.local(hitch.point)[0]), float(stance.stations[axles].mean())
        share = NOSE_WEIGHT[hitch.is_fifth_wheel]
        on_hitch = share * mass + (moment - behind * rear) / (nose - rear)
        carried = np.full(len(axles), (mass + behind - on_hitch) / len(axles))
        centre, is_front = rear + share * (nose - rear), np.zeros(len(axles), dtype=bool)
        units.append(Unit(axles, mass, centre, carried, is_front, hitch))
        behind, moment = on_hitch, on_hitch * nose
    stations = stance.stations[groups[0]]
    is_front = stations > stations[0] - FRONT_AXLES * np.ptp(stations)
    front, rear = float(stations[is_front].mean()), float(stations[~is_front].mean())
    on_front = tune.front_weight * tune.mass + (moment - behind * rear) / (front - rear)
    on_rear = tune.mass + behind - on_front
    carried = np.where(is_front, on_front / is_front.sum(), on_rear / (~is_front).sum())
    centre = rear + tune.front_weight * (front - rear)
    return [Unit(groups[0], tune.mass, centre, carried, is_front), *units[::-1]]


def _trailer_masses(stance: Stance, tune: Tune) -> list[float]:
    """A dolly is short, and has the next trailer's fifth wheel over its axle."""
    hitches, masses = stance.hitches, []
    for hitch, following in zip(hitches, (*hitches[1:], None), strict=False):
        is_first = hitch is hitches[0]
        mass = tune.trailer_mass or tune.mass * TRAILER_MASS[hitch.is_fifth_wheel and is_first]
        is_dolly = following and following.is_fifth_wheel and not hitch.is_fifth_wheel
        masses.append(mass * (DOLLY_MASS if is_dolly else 1.0))
    return masses


def steering_of(name: str, stance: Stance, unit: Unit, tune: Tune) -> tuple[np.ndarray, float]:
    """Whether each of the vehicle's own axles steers, and the place that it turns about."""
    stations, count = stance.stations[unit.axles], len(unit.axles)
    steers = np.isin(np.arange(count) + 1, tune.steered) if tune.steered else unit.is_front
    if wrong := [each for each in tune.steered if not 1 <= each <= count]:
        problem = f"there is no axle {wrong[0]} to steer, since it has {count} of its own"
        raise TrunnionError(f"Car {name!r}: {problem}", [name])
    pivot = float(stations[[0, -1]].mean() if steers.all() else stations[~steers].mean())
    if np.abs(stations[steers] - pivot).max() < 0.25 * np.ptp(stations):
        problem = "its steered axles are amid the others, so it could not turn: steer an end one"
        raise TrunnionError(f"Car {name!r}: {problem}", [name])
    return steers, pivot
