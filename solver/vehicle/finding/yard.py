"""Tells a vehicle's body from its road and from the scenery, once its wheels are known."""

from dataclasses import dataclass

import numpy as np

from ...elements.terrain.seats import WALL
from ...errors import TrunnionError, listed
from ...geometry.sections import heights_at
from ...geometry.shells import Boxes, Shells
from ..axles import Stance, WheelShape
from .stands import several_vehicles

SHORTEST_ROAD = 2.5  # lengths of the vehicle: anything shorter must lie on the ground to be road
WALLS = 0.1  # of a bump's area, at most. A body that is a low box has 0.25


@dataclass(frozen=True, eq=False)
class Clues:
    """What is known of each mesh besides its shape."""

    is_chosen: np.ndarray  # the user has selected it. Others count only if they are in the vehicle
    families: np.ndarray  # the same number for all that have the same root
    is_calliper: np.ndarray  # by its name
    route: np.ndarray | None = None


class Yard:
    """All that is not wheel, seen from the ground in the middle of the wheels.

    Each mesh is judged whole, unless it holds both a part of the vehicle and something else.
    """

    def __init__(
        self,
        shells: Shells,
        stance: Stance,
        wheels: list[WheelShape],
        in_wheel: np.ndarray,
        clues: Clues,
    ) -> None:
        self.shells, self.wheels, sources = shells, wheels, shells.sources
        self.centres = stance.local(np.array([each.centre for each in wheels]))
        self.radius = max(each.radius for each in wheels)
        self.is_open = ~in_wheel
        self.low, self.high = _around(self.centres, wheels)
        if stance.is_single_track:
            self.low[1], self.high[1] = -0.5 * stance.track, 0.5 * stance.track
        reach = 0.5 * np.ptp([self.low, self.high], axis=0).max()
        is_close = shells.boxes.within(self.low - (reach, reach, 0.0), self.high + reach)
        is_close &= shells.boxes.low[:, 2] > 0.1 * self.radius
        is_mostly_close = np.bincount(sources, is_close) > 0.5 * np.bincount(sources)
        self._is_models = np.isin(sources, sources[in_wheel])
        self.boxes = shells.boxes.merged(sources)
        # Meshes that were merged by material may hold a stray face far from the vehicle.
        self._is_models |= is_mostly_close[sources] & self._beyond(2.0, 2.0)
        apart = sources.max() + 1 + np.arange(len(shells))
        self.boxes = shells.boxes.merged(np.where(self._is_models, apart, sources))
        self.is_chosen, families = clues.is_chosen[sources], clues.families[sources]
        self.is_kin = np.isin(families, families[in_wheel])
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
        is_wide = self._beyond(np.inf, 0.25)
        is_paving = self.is_open & (is_large | (is_flat & is_wide))
        # A model whose origin is at its hubs is imported sunk into the road.
        found = [self._heights(is_paving, x, y) for x, y, _ in self.centres]
        self.level = float(np.median([each[each < 1.9 * radius].max(initial=0) for each in found]))
        is_lying = (bottoms < 0.04 * radius) | (np.abs(bottoms - self.level) < 0.02 * radius)
        above_hubs = np.array([0.0, 0.0, 1.2 * radius])
        is_slammed = self.boxes.touch(above_hubs, above_hubs + (0, 0, np.inf))
        is_low = ~is_large & (bottoms < 1.9 * radius)
        is_mound = self._gentle(is_low & (is_wide | (is_lying & ~self.is_kin)))
        is_lying &= ~(is_slammed | (self.is_kin & (tops > 0.5 * radius)))
        is_sunk = bottoms < -0.5 * radius
        is_paving &= tops < 1.9 * radius
        return np.asarray(is_large | is_lying | is_sunk | is_paving | is_mound)

    def _gentle(self, among: np.ndarray) -> np.ndarray:
        """Whether its mesh has hardly any upright faces, as a bump has."""
        tried, sources = np.flatnonzero(among & ~self._is_models), self.shells.sources
        mesh = self.shells.mesh(tried)
        owners = np.repeat(sources[tried], np.diff(self.shells.triangle_starts)[tried])
        excess = mesh.areas * ((np.abs(mesh.normals[:, 2]) < WALL) - WALLS)
        return np.asarray(np.bincount(owners, excess, sources.max() + 1)[sources] < 0)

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
        return found

    def hangers_on(self, is_body: np.ndarray) -> np.ndarray:
        """What rides along but is not the vehicle's shape: its shadow, or a stray face."""
        boxes, is_small = self.boxes, ~self._beyond(0.75, 1.5)
        is_flat = boxes.sides[:, 2] < 0.05 * self.radius
        origin = np.zeros(3)
        is_under = boxes.touch(origin - (0.0, 0.0, self.radius), origin + (0.0, 0.0, self.radius))
        is_shadow = is_flat & is_small & is_under & self.is_kin
        # Or it is a tile of a road that came with the model.
        is_shadow &= not (is_flat & self.is_kin & ~is_body & ~is_under & ~self._is_models).any()
        is_paving = (boxes.sides[:, :2].min(axis=1) > 2.0 * self.radius) & (
            boxes.low[:, 2] < 0.2 * self.radius
        )
        is_stray = self._is_models & ~(
            is_paving & (is_under | (boxes.sides[:, 2] < 0.1 * boxes.sides.max(axis=1)))
        )
        return np.asarray(self.is_open & ~is_body & (is_shadow | is_stray))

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

    def road(
        self, is_body: np.ndarray, is_left: np.ndarray, route: np.ndarray | None
    ) -> np.ndarray:
        """What lies flat, and whatever else is under the wheels or the route."""
        boxes, is_left = self.boxes, is_left & self.is_chosen
        low, high = self.shells.boxes[is_body | ~self.is_open].around()
        length, width = (high - low)[:2]
        is_road = lie_flat(boxes.sides)
        is_near = ~self._beyond(SHORTEST_ROAD, 2 * SHORTEST_ROAD)
        reach = np.array([0.5 * width, 0.5 * width, np.inf])
        for point in (*self.centres, *(() if route is None else _thinned(route, 0.5 * width))):
            is_road |= boxes.touch(point - reach, point + reach) & ~(is_near & self._encloses)
        is_road &= is_left & (boxes.sides[:, :2].min(axis=1) > 0.3 * self.radius)
        if route is None and is_road.any():
            low, high = boxes[is_road].around()
            is_small = (high - low)[:2].max() < SHORTEST_ROAD * length
            # Such as a pedestal, or a lamp's panel.
            is_road &= not (is_small and abs(low[2] - self.level) > 2.0 * self.radius)
        return np.asarray(is_road)

    @property
    def _encloses(self) -> np.ndarray:
        """Whether it stands in the vehicle's way already, as Blender's default cube does."""
        middle = np.array([0.0, 0.0, self.level + 2.0 * self.radius])
        return self.boxes.touch(middle, middle)


def lie_flat(sides: np.ndarray) -> np.ndarray:
    return np.asarray(sides[:, 2] < 0.6 * sides[:, :2].max(axis=1))


def _thinned(route: np.ndarray, spacing: float) -> np.ndarray:
    along = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])
    stations = np.linspace(0.0, along[-1], min(int(along[-1] / spacing), 400) + 2)
    return np.column_stack([np.interp(stations, along, each) for each in route.T])


def _around(centres: np.ndarray, wheels: list[WheelShape]) -> tuple[np.ndarray, np.ndarray]:
    reach = np.array([(each.radius, 0.5 * each.width, each.radius) for each in wheels])
    return Boxes(centres - reach, centres + reach).around()
