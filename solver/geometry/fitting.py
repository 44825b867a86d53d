"""Least-squares circles, spheres and cylinders."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..spatial.frames import cross
from .mesh import dots, unit

ROUNDNESS = 0.01  # points may miss a fitted shape by this share of its radius (RMS)
EXACT = 1e-9
FEWEST_CORNERS = 5  # any box has its corners on a cylinder
_AXES = np.eye(3)

FeatureKind = Literal["point", "edge", "face", "circle", "cylinder", "hole", "sphere"]


@dataclass(frozen=True, eq=False)
class Feature:
    """A shape by its centre and unit axis. `length` is its extent along the axis."""

    kind: FeatureKind
    point: np.ndarray
    axis: np.ndarray
    radius: float = 0.0
    length: float = 0.0
    is_whole: bool = True  # it goes most of the way round


def principal_axes(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The RMS extent of the vectors along three axes, least first, and those axes as rows."""
    squares, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return np.sqrt(np.maximum(squares, 0.0)), axes.T


def across(axis: np.ndarray) -> np.ndarray:
    """(2, 3): unit vectors that complete the axis to a right-handed frame."""
    first = cross(_AXES[np.abs(axis).argmin()], axis)
    first /= np.sqrt(first @ first) or 1.0
    return np.array([first, cross(axis, first)])


def fit_round(points: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Centre, radius and relative RMS miss of the best circle (in 2D) or sphere (in 3D)."""
    count = len(points)
    middle = points.sum(axis=0) / count
    offsets = points - middle
    centre = np.linalg.lstsq(offsets, 0.5 * dots(offsets, offsets), rcond=None)[0]
    offsets -= centre
    distances = np.sqrt(dots(offsets, offsets))
    radius = float(distances.sum()) / count
    misses = distances - radius
    return (
        middle + centre,
        radius,
        float(misses @ misses / count) ** 0.5 / radius if radius else np.inf,
    )


def fit_cylinder(points: np.ndarray, axis: np.ndarray) -> Feature | None:
    """The cylinder through the points whose axis is near `axis`, if there is one."""
    middle = points.mean(axis=0)
    offsets = points - middle
    last = np.inf
    for _ in range(8):  # Gauss-Newton on the axis's tilt
        plane = across(axis)
        flat, heights = offsets @ plane.T, offsets @ axis
        centre, radius, miss = fit_round(flat)
        if miss > 20 * ROUNDNESS or (miss > ROUNDNESS and miss > 0.9 * last):
            return None
        outwards = unit(flat - centre)
        if miss < EXACT or miss > 0.99 * last:
            break
        last = miss
        slopes = np.column_stack([outwards * heights[:, None], outwards, np.ones(len(flat))])
        misses = np.linalg.norm(flat - centre, axis=1) - radius
        tilt = np.linalg.lstsq(slopes / radius, misses / radius, rcond=1e-9)[0][:2]
        axis = unit(axis + tilt @ plane)
    corners = set((np.round(outwards * 50) @ (1.0, 1000.0)).tolist())
    if miss > ROUNDNESS or len(corners) < FEWEST_CORNERS:
        return None
    axis = cross(*plane)
    point = middle + centre @ plane + axis * (heights.min() + heights.max()) / 2
    return Feature("cylinder", point, upright(axis), radius, float(np.ptp(heights)))


def upright(axis: np.ndarray) -> np.ndarray:
    """Of the axis's two directions, the one nearest +X, +Y or +Z, so that all hinges agree."""
    return axis * np.sign(axis[np.argmax(np.abs(axis) * (1.0, 1.001, 1.002))])
