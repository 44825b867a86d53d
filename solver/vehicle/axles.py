"""Finds a car's axles and its own axes from its wheels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from ..errors import TrunnionError, listed
from ..spatial.frames import axes_along, frame, rotation_between, unit

USUAL_FRONT = np.array([0.5, -1.0, 0.0])  # Blender's is -Y, and engineers' is +X
MOST_TOE = np.radians(1.5)  # a wheel that is turned by more was modelled steered
SINGLE_TRACK = 0.6  # of its wheelbase: what stands for the track of a two-wheeler
TANDEMS = (0.8, 4.5), (1.05, 3.0)  # tracks and radii: axles nearer than both of a pair are a group


@dataclass(frozen=True, eq=False)
class WheelShape:
    """As modelled, in metres. The axis may point either way."""

    name: str
    centre: np.ndarray
    axis: np.ndarray
    radius: float
    width: float

    def scaled(self, factor: float) -> "WheelShape":
        sizes = self.radius * factor, self.width * factor
        return WheelShape(self.name, self.centre * factor, self.axis, *sizes)


Axle = tuple[WheelShape, ...]  # the left wheel and then the right, or one in the middle


@dataclass(frozen=True, eq=False)
class Head:
    """The line that a two-wheeler's fork turns about. The axis points up."""

    point: np.ndarray
    axis: np.ndarray


@dataclass(frozen=True, eq=False)
class Hitch:
    """Where a trailer is towed: on a ball, or on a fifth wheel, which does not let it roll."""

    trailer: str
    point: np.ndarray
    is_fifth_wheel: bool


@dataclass(frozen=True, eq=False)
class Stance:
    """`X_WC` has X forward, Y left and Z up, on the road in the middle of the wheels."""

    X_WC: np.ndarray
    axles: tuple[Axle, ...]  # from the front
    hitches: tuple[Hitch, ...] = ()  # likewise
    head: Head | None = None

    def scaled(self, factor: float) -> "Stance":
        return Stance(
            frame(self.X_WC[:3, :3], self.X_WC[:3, 3] * factor),
            tuple(tuple(each.scaled(factor) for each in axle) for axle in self.axles),
            tuple(replace(each, point=each.point * factor) for each in self.hitches),
            self.head and replace(self.head, point=self.head.point * factor),
        )

    def flipped(self) -> "Stance":
        axles = tuple(axle[::-1] for axle in self.axles[::-1])
        return Stance(self.X_WC * (-1.0, -1.0, 1.0, 1.0) + 0.0, axles)

    def local(self, point: np.ndarray) -> np.ndarray:
        return np.asarray((point - self.X_WC[:3, 3]) @ self.X_WC[:3, :3])

    @property
    def wheels(self) -> list[WheelShape]:
        return [wheel for axle in self.axles for wheel in axle]

    @cached_property
    def stations(self) -> np.ndarray:
        """How far forward each axle is."""
        return np.array([self.local(_middle(axle))[0] for axle in self.axles])

    @property
    def is_single_track(self) -> bool:
        return len(self.wheels) == 2

    def is_tandem(self, axle: int) -> bool:
        """Whether it is close behind the axle before it, with wheels as large."""
        gap, radius = self.stations[axle - 1] - self.stations[axle], self.axles[axle][0].radius
        is_alike = abs(np.log(radius / self.axles[axle - 1][0].radius)) < 0.1
        return is_alike and any(
            gap < min(tracks * self.track, radii * radius) for tracks, radii in TANDEMS
        )

    @cached_property
    def units(self) -> list[list[int]]:
        """The numbers of the vehicle's own axles, and then of each trailer's."""
        units: list[list[int]] = [[] for _ in range(len(self.hitches) + 1)]
        at = 0
        for number, station in enumerate(self.stations):
            if units[at] and at < len(self.hitches):
                hitch = self.hitches[at]
                behind = self.local(hitch.point)[0] - station
                is_under = behind < 0.5 * self.track or self.is_tandem(number)
                at += bool(behind > 0 and not (hitch.is_fifth_wheel and is_under))
            units[at].append(number)
        return units

    @cached_property
    def track(self) -> float:
        if self.is_single_track:
            return SINGLE_TRACK * float(np.ptp(self.stations))
        pairs = (axle for axle in self.axles if len(axle) == 2)
        return float(np.mean([np.linalg.norm(a.centre - b.centre) for a, b in pairs]))

    def leftwards(self, wheel: WheelShape) -> np.ndarray:
        return np.asarray(unit(wheel.axis) * np.sign(wheel.axis @ self.X_WC[:3, 1]))

    def outwards(self, wheel: WheelShape) -> np.ndarray:
        return self.leftwards(wheel) * (1.0 if self.local(wheel.centre)[1] > 0 else -1.0)

    def angles(self, axle: Axle) -> tuple[np.ndarray, np.ndarray]:
        """How far each wheel is steered to the left, and how far its top leans to the right."""
        x, y, z = (np.array([self.leftwards(each) for each in axle]) @ self.X_WC[:3, :3]).T
        return np.arctan2(-x, y), np.arcsin(z)

    def straightening(self) -> np.ndarray:
        """The displacement that turns a two-wheeler's fork to point ahead."""
        assert self.head is not None
        axis, point, left = self.head.axis, self.head.point, self.leftwards(self.wheels[0])
        R = rotation_between(unit(left - axis * (left @ axis)), self.X_WC[:3, 1], axis)
        return frame(R, point - R @ point)

    def straightened(self) -> "Stance":
        """With each wheel pointing ahead. Toe and camber stay, as far as the two sides agree."""
        if self.head:
            (front, rear), D, left = self.wheels, self.straightening(), self.X_WC[:3, 1]
            front = replace(front, centre=D[:3, :3] @ front.centre + D[:3, 3], axis=left)
            level = _single_track([front, replace(rear, axis=left)], self.X_WC[:3, 0])
            wheels = tuple((replace(each, axis=level.X_WC[:3, 1]),) for each in level.wheels)
            return replace(level, axles=wheels, head=self.head)
        axles = []
        for axle in self.axles:
            steer, lean = self.angles(axle)
            is_toe = abs(steer.mean()) < 0.2 * MOST_TOE and np.abs(steer).max() < MOST_TOE
            steer, lean = (steer - steer.mean()) * is_toe, lean - lean.mean()
            own = np.array([-np.sin(steer), np.cos(steer), np.tan(lean)]).T
            axes = map(_cleaned, own @ self.X_WC[:3, :3].T)
            axles.append(tuple(replace(w, axis=a) for w, a in zip(axle, axes, strict=True)))
        return replace(self, axles=tuple(axles))


def axle_name(index: int, stance: Stance) -> str:
    own = len(stance.units[0])
    if index >= own:
        return "Trailer" if len(stance.axles) == own + 1 else f"Trailer {index - own + 1}"
    return "Front" if index == 0 else "Rear" if index == own - 1 else f"Axle {index + 1}"


def corner_names(stance: Stance) -> list[str]:
    """For each wheel, such as "Front L"."""
    return [
        axle_name(index, stance) + side
        for index, axle in enumerate(stance.axles)
        for side in ((" L", " R") if len(axle) == 2 else ("",))
    ]


def sideways(wheels: Sequence[WheelShape]) -> np.ndarray:
    """Roughly to the car's left or its right: along the axle that best agrees with the wheels."""
    axes = np.array([unit(each.axis) for each in wheels])
    mean = np.linalg.eigh(axes.T @ axes)[1][:, -1]
    lines = [
        unit(a.centre - b.centre)
        for a, b in combinations(wheels, 2)
        if (a.centre != b.centre).any()
    ]
    best = max(lines, key=lambda line: abs(line @ mean), default=mean)
    return np.asarray(best if abs(best @ mean) > 0.8 else mean)


def stance_of(
    wheels: Sequence[WheelShape], forward: np.ndarray, symmetry: np.ndarray | None = None
) -> Stance:
    """`forward` need only be nearer to the front than to the back.

    `symmetry` is the direction across the body, where that is known.
    """
    names = [each.name for each in wheels]
    if len(wheels) == 2 and is_in_line(*wheels):
        return _single_track(wheels, forward)
    across = sideways(wheels)
    if abs(across[2]) > 0.7:
        raise TrunnionError(f"The wheels {listed(names)} lie flat: stand the car upright", names)
    along = unit(np.cross(across, (0.0, 0.0, 1.0)))
    if along @ forward < 0:
        along, across = -along, -across
    axles = _paired(wheels, along, across)
    if len(axles) < 2:
        problem = f"A car needs two axles or more, but has only {listed(names)}: select every wheel"
        raise TrunnionError(problem, names)
    centres = np.array([each.centre for each in wheels])
    up = np.array([0.0, 0.0, 1.0])
    for _ in range(4):  # the plane that the wheels stand on, whatever their radii
        feet = centres - np.outer([each.radius for each in wheels], up)
        up = np.linalg.svd(feet - feet.mean(axis=0))[2][2]
        up = _cleaned(up * np.sign(up[2]))
    ahead = _heading(axles, axes_along(up, along), symmetry)
    return Stance(frame(axes_along(up, _cleaned(ahead)), feet.mean(axis=0)), axles)


def is_in_line(a: WheelShape, b: WheelShape) -> bool:
    """Whether one rolls behind the other, which may be steered."""
    apart = a.centre - b.centre
    distance = np.linalg.norm(apart)
    straight, steered = sorted(abs(apart @ unit(each.axis)) for each in (a, b))
    is_clear = distance > a.radius + b.radius and abs(apart[2]) < 0.5 * distance
    return bool(is_clear and straight < 0.1 * distance and steered < 0.8 * distance)


def _single_track(wheels: Sequence[WheelShape], forward: np.ndarray) -> Stance:
    """It is taken to stand upright, along the wheel that is not steered."""
    front, rear = sorted(wheels, key=lambda each: -float(each.centre @ forward))
    apart, up = front.centre - rear.centre, np.array([0.0, 0.0, 1.0])
    straight = min(wheels, key=lambda each: abs(unit(each.axis) @ apart))
    left = unit(straight.axis * (1.0, 1.0, 0.0))
    if abs(left @ unit(apart)) < 0.02 and abs(unit(front.axis) @ unit(rear.axis)) > 0.999:
        left = unit(np.cross(up, apart))
    for _ in range(4):
        feet = np.array([each.centre - each.radius * up for each in (front, rear)])
        up = unit(np.cross(feet[0] - feet[1], left))
        up = _cleaned(up * np.sign(up[2]))
    middle = feet.mean(axis=0)
    middle += left * ((straight.centre - middle) @ left)
    ahead = _cleaned(apart - left * (apart @ left) - up * (apart @ up))
    return Stance(frame(axes_along(up, ahead), middle), ((front,), (rear,)))


def _heading(axles: Sequence[Axle], R_WC: np.ndarray, symmetry: np.ndarray | None) -> np.ndarray:
    """The one that most clues agree on, so that a steered or misplaced wheel has no say."""
    left, pairs = R_WC[:, 1], [axle for axle in axles if len(axle) == 2]
    clues = [a.centre - b.centre for a, b in pairs]
    clues += [sum(unit(w.axis) * np.sign(w.axis @ left) for w in axle) for axle in axles]
    clues += [np.cross(R_WC[:, 2], _middle(axles[0]) - _middle(axles[-1]))]
    clues += [] if symmetry is None else [symmetry * np.sign(symmetry @ left)] * len(clues)
    x, y, _ = (np.array(clues) @ R_WC).T
    angles = np.arctan2(-x, y)
    best = angles[np.sqrt(np.abs(angles[:, None] - angles)).sum(axis=1).argmin()]
    return np.asarray(R_WC @ [np.cos(best), np.sin(best), 0.0])


def _middle(axle: Axle) -> np.ndarray:
    return np.asarray(np.mean([each.centre for each in axle], axis=0))


def _cleaned(direction: np.ndarray) -> np.ndarray:
    """Without the noise of float32 meshes, since aligned axes compile to less."""
    return unit(np.where(np.abs(direction) < 1e-5, 0.0, direction))


def _paired(wheels: Sequence[WheelShape], along: np.ndarray, left: np.ndarray) -> tuple[Axle, ...]:
    rows: list[list[WheelShape]] = []
    for wheel in sorted(wheels, key=lambda each: -float(each.centre @ along)):
        if rows and (rows[-1][0].centre - wheel.centre) @ along < wheel.radius:
            rows[-1].append(wheel)
        else:
            rows.append([wheel])
    sides = [float(each.centre @ left) for each in wheels]
    middle, width = 0.5 * (min(sides) + max(sides)), max(sides) - min(sides)
    for row in rows:
        names = [each.name for each in row]
        row.sort(key=lambda each: -float(each.centre @ left))
        if len(row) > 2:
            raise TrunnionError(
                f"{listed(names)} are on one axle, which has room for a wheel or a twin on each"
                " side: leave the others out",
                names,
            )
        is_pair = (row[0].centre - row[-1].centre) @ left >= row[0].width
        is_central = len(row) == 1 and abs(row[0].centre @ left - middle) < 0.25 * width
        if not (is_pair or (is_central and any(len(each) == 2 for each in rows))):
            raise TrunnionError(
                f"{listed(names)} has no wheel across from it: a wheel is missing. Select it too",
                names,
            )
    return tuple(map(tuple, rows))


def fit_wheel(name: str, vertices: np.ndarray, triangles: np.ndarray) -> WheelShape:
    """By its surface, so that neither the origin nor a stray vertex has a say."""
    corners = vertices[triangles]
    if len(corners):
        reach = np.linalg.norm(corners - np.median(corners.reshape(-1, 3), axis=0), axis=2)
        corners = corners[reach.max(axis=1) <= 2.5 * np.quantile(reach, 0.9)]
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    if not areas.sum() > 0:
        raise TrunnionError(f"The wheel {name!r} has no faces to find its size from", [name])
    for _ in range(2):  # the second time, without the faces that a stray vertex has pulled out
        weights = areas / areas.sum()
        centre = weights @ corners.mean(axis=1)
        arms = corners - centre
        points = np.concatenate([arms, arms.sum(axis=1, keepdims=True)], axis=1)
        moments, axes = np.linalg.eigh(np.einsum("t,tpi,tpj->ij", weights, points, points))
        # Two moments of a wheel are alike. The odd one is that of its axis.
        axis = axes[:, 0 if moments[1] ** 2 > moments[0] * moments[2] else 2]
        heights = arms @ axis
        radii = np.linalg.norm(arms - heights[..., None] * axis, axis=2)
        within = radii.max(axis=1) <= 1.2 * _quantile(radii, weights, 0.9)
        within &= np.abs(heights).max(axis=1) <= 2.0 * _quantile(np.abs(heights), weights, 0.9)
        if within.all() or not areas[within].any():
            break
        corners, areas = corners[within], areas[within]
    centre, axis = _turning_axis(corners, centre, axis)
    heights = (corners - centre) @ axis
    radii = np.linalg.norm(corners - centre - heights[..., None] * axis, axis=2)
    radius = float(radii.max())
    tread = heights[radii > 0.8 * radius]
    middle = centre + axis * 0.5 * (tread.min() + tread.max())
    return WheelShape(name, middle, _cleaned(axis), radius, max(np.ptp(tread), 0.1 * radius))


def _turning_axis(
    corners: np.ndarray, centre: np.ndarray, axis: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Near to the one given: the line about which turning moves the faces least off themselves.

    Unlike the centroid, it does not mind a face that is missing.
    """
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.sqrt(np.linalg.norm(normals, axis=1, keepdims=True)) + 1e-300
    moments = np.cross(corners.mean(axis=1) - centre, normals)
    shifts = np.linalg.lstsq(normals, -moments, rcond=1e-3)[0]
    left = moments + normals @ shifts
    candidates = np.linalg.eigh(left.T @ left)[1]
    best = candidates[:, np.abs(axis @ candidates).argmax()]
    return centre + np.cross(best, shifts @ best), best


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """Of the values at the corners of triangles, by the triangles' weights."""
    order = np.argsort(values.ravel())
    passed = np.cumsum(np.repeat(weights / 3.0, 3)[order])
    return float(values.ravel()[order[np.searchsorted(passed, share)]])
