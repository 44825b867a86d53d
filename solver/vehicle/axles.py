"""Finds a car's axles and its own axes from its wheels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import TrunnionError, listed
from ..frames import axes_along, frame, unit


@dataclass(frozen=True, eq=False)
class WheelShape:
    """As modelled, in metres. The axis may point either way."""

    name: str
    centre: np.ndarray
    axis: np.ndarray
    radius: float
    width: float


@dataclass(frozen=True, eq=False)
class Stance:
    """`X_WC` has X forward, Y left and Z up, on the road in the middle of the wheels."""

    X_WC: np.ndarray
    axles: tuple[tuple[WheelShape, WheelShape], ...]  # from the front, left and then right

    def local(self, point: np.ndarray) -> np.ndarray:
        return np.asarray((point - self.X_WC[:3, 3]) @ self.X_WC[:3, :3])

    @cached_property
    def stations(self) -> np.ndarray:
        """How far forward each axle is."""
        return np.array([self.local(0.5 * (a.centre + b.centre))[0] for a, b in self.axles])

    @cached_property
    def track(self) -> float:
        return float(np.mean([np.linalg.norm(a.centre - b.centre) for a, b in self.axles]))


def sideways(wheels: Sequence[WheelShape]) -> np.ndarray:
    """To the car's left or its right. Camber and toe cancel between the sides."""
    axes = np.array([unit(each.axis) for each in wheels])
    return np.asarray(np.linalg.eigh(axes.T @ axes)[1][:, -1])


def stance_of(wheels: Sequence[WheelShape], forward: np.ndarray) -> Stance:
    """`forward` need only be nearer to the front than to the back."""
    names = [each.name for each in wheels]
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
    left = unit(sum(a.centre - b.centre for a, b in axles))  # type: ignore[arg-type]
    centres = np.array([each.centre for each in wheels])
    up = np.array([0.0, 0.0, 1.0])
    for _ in range(4):  # the plane that the wheels stand on, whatever their radii
        feet = centres - np.outer([each.radius for each in wheels], up)
        up = np.linalg.svd(feet - feet.mean(axis=0))[2][2]
        up = _cleaned(up * np.sign(up[2]))
    return Stance(frame(axes_along(up, _cleaned(np.cross(left, up))), feet.mean(axis=0)), axles)


def _cleaned(direction: np.ndarray) -> np.ndarray:
    """Without the noise of float32 meshes, since aligned axes compile to less."""
    return unit(np.where(np.abs(direction) < 1e-5, 0.0, direction))


def _paired(
    wheels: Sequence[WheelShape], along: np.ndarray, left: np.ndarray
) -> tuple[tuple[WheelShape, WheelShape], ...]:
    rows: list[list[WheelShape]] = []
    for wheel in sorted(wheels, key=lambda each: -float(each.centre @ along)):
        if rows and (rows[-1][0].centre - wheel.centre) @ along < wheel.radius:
            rows[-1].append(wheel)
        else:
            rows.append([wheel])
    for row in rows:
        names = [each.name for each in row]
        row.sort(key=lambda each: -float(each.centre @ left))
        if len(row) > 2:
            raise TrunnionError(
                f"{listed(names)} are on one axle: join those of each side into one wheel",
                names,
            )
        if (row[0].centre - row[-1].centre) @ left < row[0].width:
            raise TrunnionError(
                f"{listed(names)} has no wheel across from it: a wheel is missing. Select it too",
                names,
            )
    return tuple((row[0], row[1]) for row in rows)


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
