"""Least-squares circles, spheres and cylinders."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .mesh import dots, unit

ROUNDNESS = 0.01  # points may miss a fitted shape by this share of its radius (RMS)
FEWEST_CORNERS = 5  # any box has its corners on a cylinder

FeatureKind = Literal["point", "edge", "face", "circle", "cylinder", "hole", "sphere"]


@dataclass(frozen=True, eq=False)
class Feature:
    """A shape by its centre and unit axis. `length` is its extent along the axis."""

    kind: FeatureKind
    point: np.ndarray
    axis: np.ndarray
    radius: float = 0.0
    length: float = 0.0


def principal_axes(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The RMS extent of the vectors along three axes, least first, and those axes as rows."""
    squares, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return np.sqrt(np.maximum(squares, 0.0)), axes.T


def across(axis: np.ndarray) -> np.ndarray:
    """(2, 3): unit vectors that complete the axis to a right-handed frame."""
    first = unit(np.cross(np.eye(3)[np.argmin(np.abs(axis))], axis))
    return np.array([first, np.cross(axis, first)])


def fit_round(points: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Centre, radius and relative RMS miss of the best circle (in 2D) or sphere (in 3D)."""
    middle = points.mean(axis=0)
    offsets = points - middle
    squares = dots(offsets, offsets)
    centre = np.linalg.lstsq(2 * offsets, squares - squares.mean(), rcond=None)[0]
    distances = np.linalg.norm(offsets - centre, axis=1)
    radius = float(distances.mean())
    return middle + centre, radius, float(distances.std()) / radius if radius else np.inf


def fit_cylinder(points: np.ndarray, axis: np.ndarray) -> Feature | None:
    """The cylinder through the points whose axis is near `axis`, if there is one."""
    middle = points.mean(axis=0)
    offsets = points - middle
    for _ in range(8):  # Gauss-Newton on the axis's tilt
        plane = across(axis)
        flat, heights = offsets @ plane.T, offsets @ axis
        centre, radius, miss = fit_round(flat)
        if miss > 20 * ROUNDNESS:
            return None
        outwards = unit(flat - centre)
        slopes = np.column_stack([outwards * heights[:, None], outwards, np.ones(len(flat))])
        misses = np.linalg.norm(flat - centre, axis=1) - radius
        tilt = np.linalg.lstsq(slopes / radius, misses / radius, rcond=1e-9)[0][:2]
        if np.abs(tilt).max() < 1e-10:
            break
        axis = unit(axis + tilt @ plane)
    corners = np.unique(np.round(outwards * 50) + 0.0, axis=0)
    if miss > ROUNDNESS or len(corners) < FEWEST_CORNERS:
        return None
    axis = np.cross(*plane)
    point = middle + centre @ plane + axis * (heights.min() + heights.max()) / 2
    return Feature("cylinder", point, upright(axis), radius, float(np.ptp(heights)))


def upright(axis: np.ndarray) -> np.ndarray:
    """Of the axis's two directions, the one nearest +X, +Y or +Z, so that all hinges agree."""
    return axis * np.sign(axis[np.argmax(np.abs(axis) * (1.0, 1.001, 1.002))])
