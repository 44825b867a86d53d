"""Tells the vehicle from its road and from the scenery, once its wheels are known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ...errors import TrunnionError, listed
from ...geometry.sections import heights_at
from ...geometry.shells import Boxes, Shells
from ..axles import Stance, WheelShape
from .hubs import Hub
from .stands import several_vehicles

SHORTEST_ROAD = 2.5  # lengths of the vehicle: anything shorter is a stand or a shadow


class Role(IntEnum):
    SCENERY = 0
    ROAD = 1
    BODY = 2
    WHEEL = 3
    STEERED = 4  # it steers and bounces with a wheel, but does not spin


@dataclass(frozen=True, eq=False)
class Clues:
    """What is known of each mesh besides its shape."""

    is_chosen: np.ndarray  # the user has selected it. Others count only if they are in the vehicle
    families: np.ndarray  # the same number for all that have the same root
    is_calliper: np.ndarray  # by its name
    route: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Sorted:
    wheels: list[WheelShape]
    roles: np.ndarray  # for each shell
    hubs: np.ndarray  # for each shell, the number of its wheel, or -1


def sorted_out(
    shells: Shells, stance: Stance, clues: Clues, whole: Mapping[WheelShape, int]
) -> Sorted:
    """`whole` holds the wheels that were fitted to a whole mesh, and the numbers of those."""
    roles, owners = np.full(len(shells), Role.SCENERY), np.full(len(shells), -1)
    hubs = [
        Hub(shells, replace(wheel, axis=stance.outwards(wheel)), len(axle) == 1)
        for axle in stance.axles
        for wheel in axle
    ]
    for number, (wheel, hub) in enumerate(zip(stance.wheels, hubs, strict=True)):
        owners[hub.near[hub.inside]] = number
        roles[hub.near[hub.inside]] = Role.STEERED
        roles[hub.near[hub.spinning()]] = Role.WHEEL
        own = shells.sources == whole.get(wheel, -1)
        roles[own], owners[own] = Role.WHEEL, number
    _keep_objects_whole(shells, clues, roles, owners)

    yard = _Yard(shells.seen_from(stance.X_WC), stance, [hub.wheel for hub in hubs], roles, clues)
    is_body = yard.body()
    roles[is_body] = Role.BODY
    route = None if clues.route is None else stance.local(clues.route)
    roles[yard.road(is_body, route)] = Role.ROAD
    for number, hub in enumerate(hubs):
        guards = hub.mudguards(is_body)
        if len(guards) < is_body.sum():
            roles[guards], owners[guards] = Role.STEERED, number
    return Sorted([hub.wheel for hub in hubs], roles, np.where(roles > Role.BODY, owners, -1))


def _keep_objects_whole(shells: Shells, clues: Clues, roles: np.ndarray, hubs: np.ndarray) -> None:
    """A mesh is split only where it must be."""
    sources, areas = shells.sources, np.linalg.norm(shells.boxes.sides, axis=1) ** 2
    for source in np.unique(sources[hubs >= 0]):
        own = sources == source
        spins = own & (roles == Role.WHEEL)
        if (hubs[own] < 0).any():
            if not spins.any():  # the knuckles of a whole suspension stay with its arms
                roles[own], hubs[own] = Role.SCENERY, -1
        elif (
            clues.is_calliper[source] and areas[spins].max(initial=0) < 0.3 * areas[hubs >= 0].max()
        ):
            roles[own] = Role.STEERED
        elif np.ptp(hubs[own]) == 0:
            is_mostly_wheel = areas[spins].max(initial=0) >= areas[own].max()
            roles[own] = Role.WHEEL if is_mostly_wheel else Role.STEERED


class _Yard:
    """All that is not wheel, seen from the ground in the middle of the wheels.

    Each mesh is judged whole, unless a wheel is part of it.
    """

    def __init__(
        self,
        shells: Shells,
        stance: Stance,
        wheels: list[WheelShape],
        roles: np.ndarray,
        clues: Clues,
    ) -> None:
        self.shells, self.wheels, sources = shells, wheels, shells.sources
        self.centres = stance.local(np.array([each.centre for each in wheels]))
        self.radius = max(each.radius for each in wheels)
        self.is_open = roles == Role.SCENERY
        self.low, self.high = _around(self.centres, wheels)
        self.with_wheel = np.isin(sources, sources[roles == Role.WHEEL])
        apart = sources.max() + 1 + np.arange(len(shells))
        self.units = np.where(self.with_wheel, apart, sources)
        self.boxes = shells.boxes.merged(self.units)
        self.is_chosen, families = clues.is_chosen[sources], clues.families[sources]
        self.is_kin = np.isin(families, families[roles == Role.WHEEL])
        self.is_ground = self._ground()

    def _beyond(self, lengths: float, widths: float) -> np.ndarray:
        """Whether it reaches so much farther than the wheels do."""
        margin = (self.high - self.low) * (lengths, widths, 0.0) + (0.0, 0.0, np.inf)
        return ~self.boxes.within(self.low - margin, self.high + margin)

    def _ground(self) -> np.ndarray:
        """What lies on the ground or is too large for the vehicle, and so is no part of it."""
        radius, bottoms, tops = self.radius, self.boxes.low[:, 2], self.boxes.high[:, 2]
        is_large = self._beyond(2.0, 2.0) | (self._beyond(1.0, 0.6) & (bottoms < radius))
        is_flat = tops - bottoms < 0.1 * self.boxes.sides[:, :2].min(axis=1)
        is_paving = self.is_open & (is_large | (is_flat & self._beyond(np.inf, 0.25)))
        # A model whose origin is at its hubs is imported sunk into the road.
        found = [self._heights(is_paving, x, y) for x, y, _ in self.centres]
        self.level = float(np.median([each[each < 1.9 * radius].max(initial=0) for each in found]))
        is_lying = (bottoms < 0.04 * radius) | (np.abs(bottoms - self.level) < 0.02 * radius)
        above_hubs = np.array([0.0, 0.0, 1.2 * radius])
        is_slammed = self.boxes.touch(above_hubs, above_hubs + (0, 0, np.inf))
        is_lying &= ~(is_slammed | (self.is_kin & (tops > 0.5 * radius)))
        is_sunk = bottoms < -0.5 * radius
        return np.asarray(is_large | is_lying | is_sunk | (is_paving & (tops < 1.9 * radius)))

    def _heights(self, among: np.ndarray, x: float, y: float) -> np.ndarray:
        is_over = self.shells.boxes.touch(np.array([x, y, -np.inf]), np.array([x, y, np.inf]))
        return heights_at(self.shells.mesh(np.flatnonzero(among & is_over)), x, y)

    def body(self) -> np.ndarray:
        """It grows from between the wheels, by all that touches it."""
        radius, boxes, is_free = self.radius, self.boxes, self.is_open & ~self.is_ground
        is_high = boxes.high[:, 2] > self.level + radius
        middles = Boxes(boxes.middles, boxes.middles)
        low, high = self.low, self.high + (0.0, 0.0, radius)
        found, count = np.zeros(len(is_free), dtype=bool), -1
        # With only wheels selected, the body is whatever is there.
        is_chosen = self.is_chosen | ~(is_free & self.is_chosen & boxes.touch(low, high)).any()
        while count < (count := int(found.sum())):
            near, far = ((low - margin, high + margin) for margin in (0.5 * radius, 3.0 * radius))
            found |= is_free & self.is_kin & boxes.touch(*far)
            found |= is_free & is_chosen & boxes.touch(*near) & (is_high | middles.touch(*near))
            found |= is_free & boxes.within(*near)
            low = np.minimum(low, boxes.low[found].min(axis=0, initial=np.inf))
            high = np.maximum(high, boxes.high[found].max(axis=0, initial=-np.inf))
        self._check(found)
        # A shadow or a stand that came with the model, and bits of the mesh that holds a wheel.
        is_small = self.is_open & ~self._beyond(0.75, 1.5)
        is_shadow = self.is_kin & (boxes.sides[:, 2] < 0.05 * radius) & boxes.touch(*near)
        is_shadow &= self.shells.boxes[self.is_open].within(*far).all() or ~self.is_chosen
        return np.asarray(found | (is_small & (is_shadow | self.with_wheel)))

    def _check(self, is_body: np.ndarray) -> None:
        names, own = [each.name for each in self.wheels], self.shells.boxes[is_body]
        if not is_body.any():
            raise TrunnionError(
                f"There is no body above the wheels {listed(names)}: select the whole vehicle,"
                " and stand it upright",
                names,
            )
        # Vehicles in a queue look like one with many axles, but nothing joins them.
        order = np.argsort(own.low[:, 0])
        ends, starts = np.maximum.accumulate(own.high[order, 0])[:-1], own.low[order[1:], 0]
        for gap in ends[starts > ends]:
            is_ahead = self.centres[:, 0] > gap
            if min(is_ahead.sum(), (~is_ahead).sum()) > 2:
                raise several_vehicles(names[0], names[-1])

    def road(self, is_body: np.ndarray, route: np.ndarray | None) -> np.ndarray:
        """What lies flat, and whatever else is under the wheels or the route."""
        boxes, is_left = self.boxes, self.is_open & self.is_chosen & ~is_body
        low, high = self.shells.boxes[is_body | ~self.is_open].around()
        length, width = (high - low)[:2]
        is_road = boxes.sides[:, 2] < 0.6 * boxes.sides[:, :2].max(axis=1)
        is_near = ~self._beyond(SHORTEST_ROAD, 2 * SHORTEST_ROAD)
        reach = np.array([0.5 * width, 0.5 * width, np.inf])
        for point in (*self.centres, *(() if route is None else _thinned(route, 0.5 * width))):
            is_road |= boxes.touch(point - reach, point + reach) & ~(is_near & self._encloses)
        is_road &= is_left & (boxes.sides[:, :2].min(axis=1) > 0.3 * self.radius)
        if route is None and is_road.any():
            low, high = boxes[is_road].around()
            is_stand = (high - low)[:2].max() < SHORTEST_ROAD * length
            return np.asarray(
                is_road & ~(is_stand and (low[:2] < 0).all() and (high[:2] > 0).all())
            )
        return np.asarray(is_road)

    @property
    def _encloses(self) -> np.ndarray:
        """Whether it stands in the vehicle's way already, as Blender's default cube does."""
        middle = np.array([0.0, 0.0, self.level + 2.0 * self.radius])
        return self.boxes.touch(middle, middle)


def _thinned(route: np.ndarray, spacing: float) -> np.ndarray:
    along = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])
    stations = np.linspace(0.0, along[-1], min(int(along[-1] / spacing), 400) + 2)
    return np.column_stack([np.interp(stations, along, each) for each in route.T])


def _around(centres: np.ndarray, wheels: list[WheelShape]) -> tuple[np.ndarray, np.ndarray]:
    reach = np.array([(each.radius, 0.5 * each.width, each.radius) for each in wheels])
    return Boxes(centres - reach, centres + reach).around()
