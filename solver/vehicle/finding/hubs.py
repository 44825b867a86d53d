"""What belongs to a wheel: the shells that spin with it, and those that only steer with it."""

from dataclasses import replace

import numpy as np

from ...geometry.mesh import SurfaceMesh
from ...geometry.shells import Boxes, Shells
from ...spatial.frames import axes_along, frame
from ..axles import WheelShape

INBOARD, OUTBOARD = 0.45, 0.8  # radii beyond the tread's sides, for brakes and for hub caps
LARGEST_TYRE = 1.8  # times the rim, where the tyre is many pieces and only the rim was found
CALLIPER = 0.3  # radii: anything smaller is a bolt, a valve or a badge
LEAN = 0.25  # rad, at which the shape of a tread is judged
LARGEST_GUARD = 1.5  # radii


class Hub:
    """The shells near one wheel, measured along and around its axis, which points outwards."""

    def __init__(self, shells: Shells, wheel: WheelShape, is_single: bool) -> None:
        self.shells, self.wheel = shells, wheel
        self._inboard = OUTBOARD if is_single else INBOARD
        reach = np.hypot(LARGEST_TYRE * wheel.radius, 0.5 * wheel.width + wheel.radius)
        self.near = np.flatnonzero(shells.boxes.within(wheel.centre - reach, wheel.centre + reach))
        self._X = frame(axes_along(wheel.axis, (0.0, 0.0, 1.0)), wheel.centre)  # X is up
        own = self._own(shells.points(self.near))
        counts = np.diff(shells.vertex_starts)[self.near]
        starts = np.cumsum(counts) - counts
        self._boxes = Boxes(*(each.reduceat(own, starts) for each in (np.minimum, np.maximum)))
        self._outer = np.maximum.reduceat(np.hypot(own[:, 0], own[:, 1]), starts)
        moments = shells.moments(self.near)
        self._areas, self._centres = moments.areas, self._own(moments.centres)
        self._offsets = np.hypot(*self._centres[:, :2].T)
        self._repeats = self._counted_repeats()
        self._take_in_tread()

    def _own(self, points: np.ndarray) -> np.ndarray:
        return np.asarray((points - self._X[:3, 3]) @ self._X[:3, :3])

    def _counted_repeats(self) -> np.ndarray:
        """How many like each shell stand evenly around the axis, as spokes and nuts do, or 0."""
        radius, groups = self.wheel.radius, np.zeros(len(self.near), dtype=int)
        for values in (self._centres[:, 2] / radius, self._outer / radius, self._offsets / radius):
            order = np.lexsort([values, groups])
            is_new = (np.diff(values[order]) > 0.015) | (np.diff(groups[order]) != 0)
            groups[order] = np.concatenate([[0], np.cumsum(is_new)])
        x, y = (np.bincount(groups, self._areas * each) for each in self._centres[:, :2].T)
        is_balanced = np.hypot(x, y) < 0.15 * np.bincount(groups, self._areas * self._offsets)
        return np.asarray((np.bincount(groups) * is_balanced)[groups])

    def _take_in_tread(self) -> None:
        """Blocks of tread that are shells of their own make the wheel larger."""
        wheel = self.wheel
        is_tread = (self._repeats >= 6) & (self._outer < LARGEST_TYRE * wheel.radius)
        is_tread &= np.abs(self._centres[:, 2]) < 0.5 * wheel.width + 0.1 * wheel.radius
        if (is_tread := is_tread & (self._outer > wheel.radius)).any():
            width = max(wheel.width, 2.0 * np.abs(self._boxes[is_tread].around())[:, 2].max())
            self.wheel = replace(wheel, radius=float(self._outer[is_tread].max()), width=width)

    @property
    def inside(self) -> np.ndarray:
        """For each shell that is near: whether it lies within the wheel."""
        radius, side = self.wheel.radius, 0.5 * self.wheel.width
        is_between = self._boxes.low[:, 2] > -side - self._inboard * radius
        is_between &= self._boxes.high[:, 2] < side + OUTBOARD * radius
        # Beside the tyre, a disc is the wheel's, but a spring or an arm is not.
        is_between &= self.is_even | (self._boxes.high[:, 2] > -side - 0.05 * radius)
        return np.asarray(is_between & (self._outer < 1.03 * radius))

    @property
    def is_even(self) -> np.ndarray:
        """Likewise, whether it is centred on the axis, or one of a ring of its like."""
        is_centred = np.hypot(*self._boxes.middles[:, :2].T) < 0.08 * self._outer
        return np.asarray(is_centred | (self._repeats >= 3))

    def spinning(self) -> np.ndarray:
        """Likewise, whether it spins. All else that is inside is taken for a brake or a knuckle."""
        radius, side, boxes = self.wheel.radius, 0.5 * self.wheel.width, self._boxes
        is_even = self.is_even
        is_on_tyre = (self._offsets > 0.72 * radius) & (boxes.low[:, 2] > -side - 0.1 * radius)
        spins = is_even | is_on_tyre
        is_large = boxes.sides.max(axis=1) > CALLIPER * radius
        # Nothing can stand still outside the spokes.
        is_rim = self.inside & is_even & (self._outer < 0.9 * radius) & is_large
        face = boxes.high[is_rim, 2].max(initial=0.0)
        spins |= (boxes.high[:, 2] > face - 0.01 * radius) & (self._centres[:, 2] > 0)
        is_loose = ~spins & ~is_large & (self._centres[:, 2] > 0)
        for calliper in np.flatnonzero(self.inside & ~spins & is_large):
            margin = 0.03 * radius
            is_loose &= ~boxes.touch(boxes.low[calliper] - margin, boxes.high[calliper] + margin)
        return np.asarray(self.inside & (spins | is_loose))

    def spinning_alone(self) -> np.ndarray:
        """Likewise, of a wheel in a fork: all in the plane of its spokes turns with them."""
        is_spoke = np.abs(self._centres[:, 2]) < max(
            0.3 * self.wheel.width, 0.07 * self.wheel.radius
        )
        is_spoke &= self._boxes.sides[:, 2] < max(self.wheel.width, 0.25 * self.wheel.radius)
        is_on_tyre = self._offsets > 0.85 * self.wheel.radius
        is_on_tyre &= np.abs(self._centres[:, 2]) < 0.5 * self.wheel.width
        return np.asarray(self.inside & (self.is_even | is_spoke | is_on_tyre))

    def mudguards(self, is_body: np.ndarray) -> np.ndarray:
        """The shells that curve over the tyre, touch nothing of the body, and are under none."""
        radius, side, boxes = self.wheel.radius, 0.5 * self.wheel.width, self._boxes
        is_close = is_body[self.near] & (self._outer < LARGEST_GUARD * radius)
        is_close &= np.abs([boxes.low[:, 2], boxes.high[:, 2]]).max(axis=0) < side + 0.6 * radius
        is_over = (boxes.high[:, 0] > radius) & (boxes.sides[:, 1] > 0.7 * radius)
        is_guard = is_close & is_over & (boxes.sides[:, 2] > side)
        if not is_guard.any():
            return self.near[is_guard]
        low, high = boxes[is_guard].around(0.02 * radius)
        low[0], high[0] = 0.85 * radius, high[0] + radius
        others = is_body & self.shells.boxes.touch(
            *(self.wheel.centre + [[-3 * radius], [3 * radius]])
        )
        others[self.near[is_close]] = False
        is_free = (
            not self._triangles(self.shells.mesh(np.flatnonzero(others))).touch(low, high).any()
        )
        return self.near[is_close & is_free]

    def _triangles(self, mesh: SurfaceMesh) -> Boxes:
        corners = self._own(mesh.vertices[mesh.triangles.T])
        return Boxes(corners.min(axis=0), corners.max(axis=0))


def flat_share(points: np.ndarray, wheel: WheelShape) -> float:
    """How much deeper a leaning wheel reaches than a round tread would: 1 for a square one."""
    own = (points - wheel.centre) @ axes_along(wheel.axis)
    cosine, sine, crown = np.cos(LEAN), np.sin(LEAN), 0.5 * min(wheel.width, wheel.radius)
    heights = np.hypot(own[:, 0], own[:, 1]) * cosine
    reach = np.mean([(heights + side * own[:, 2] * sine).max() for side in (1, -1)])
    round_reach = (wheel.radius - crown) * cosine + crown
    return float(np.clip((reach - round_reach) / (0.5 * wheel.width * sine), 0.0, 1.0))
