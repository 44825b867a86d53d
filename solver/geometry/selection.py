"""The shape that a few selected vertices and faces stand for."""

from dataclasses import replace

import numpy as np

from .cylinders import find_cylinders
from .fitting import ROUNDNESS, Feature, across, fit_cylinder, fit_round, principal_axes, upright
from .mesh import SurfaceMesh, unit

THIN = 2e-3  # points within this share of their extent are on a line, or in a plane
UP = np.array([0.0, 0.0, 1.0])


def recognise(selected: SurfaceMesh) -> Feature | None:
    """The feature that all the vertices belong to. Triangles help, but there need be none."""
    points = np.unique(selected.vertices, axis=0)
    if len(points) < 2:
        return Feature("point", points[0], UP) if len(points) else None
    middle = points.mean(axis=0)
    extents, axes = principal_axes(points - middle)
    if extents[1] < THIN * extents[2]:
        along = (points - middle) @ axes[2]
        centre = middle + axes[2] * (along.min() + along.max()) / 2
        return Feature("edge", centre, upright(axes[2]), length=float(np.ptp(along)))
    if extents[0] < THIN * extents[1]:
        return flat_feature(selected, points, axes[0])
    if len(selected.triangles):
        axes = np.vstack([principal_axes(selected.area_vectors)[1][0], axes])
    # Two circles on one axis also lie on a sphere, so the sphere comes after them.
    return (
        next(filter(None, (fit_cylinder(points, axis) for axis in axes)), None)
        or next(filter(None, (two_circles(points, axis) for axis in axes)), None)
        or sphere(points)
        or max(
            find_cylinders(selected.cleaned()),
            key=lambda each: each.radius * each.length,
            default=None,
        )
    )


def flat_feature(selected: SurfaceMesh, points: np.ndarray, normal: np.ndarray) -> Feature:
    middle, plane = points.mean(axis=0), across(normal)
    centre, radius, miss = fit_round((points - middle) @ plane.T)
    if miss < ROUNDNESS:
        return Feature("circle", middle + centre @ plane, upright(normal), radius)
    if selected.areas.sum() > 0:
        middle = np.average(selected.centres, axis=0, weights=selected.areas)
    return Feature("face", middle, upright(normal), radius)


def two_circles(points: np.ndarray, axis: np.ndarray) -> Feature | None:
    """A taper or a chamfer, which turns like a cylinder."""
    heights = points @ axis
    upper = heights > (heights.min() + heights.max()) / 2
    rings = points[upper], points[~upper]
    if any(len(ring) < 6 or np.ptp(ring @ axis) > THIN * np.ptp(heights) for ring in rings):
        return None
    top, bottom = (recognise(SurfaceMesh(ring, np.zeros((0, 3), dtype=int))) for ring in rings)
    if not (top and bottom and top.kind == bottom.kind == "circle"):
        return None
    span = top.point - bottom.point
    if np.linalg.norm(np.cross(span, top.axis)) > ROUNDNESS * top.radius:
        return None
    cone = replace(top, kind="cylinder", point=bottom.point + span / 2, axis=upright(unit(span)))
    return replace(cone, length=float(np.linalg.norm(span)))


def sphere(points: np.ndarray) -> Feature | None:
    centre, radius, miss = fit_round(points)
    # The eight corners of any box lie on a sphere.
    return Feature("sphere", centre, UP, radius) if miss < ROUNDNESS and len(points) > 8 else None
