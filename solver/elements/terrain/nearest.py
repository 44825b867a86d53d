"""The point of a terrain that is nearest to another. These are routines."""

import numpy as np

from ...compiler.routines import Floats
from ...geometry.trees import FAR, normal_of
from .index import BOXES, FIRST_LEAF, LEAF, box_after, first_triangle, gap


def nearest_point(
    data: Floats, x: float, y: float, z: float, reach: float
) -> tuple[float, float, float, float, float, float, float]:
    """The point, its facet's unit normal turned upwards, and the distance: `reach` if farther."""
    px, py, pz, found, least = x, y, z - reach, -1, reach * reach
    box = 1
    while box > 0:
        at = BOXES + 6 * box
        dx = gap(data, at, x)
        dy = gap(data, at + 1, y)
        dz = gap(data, at + 2, z)
        if dx * dx + dy * dy + dz * dz >= least:
            box = box_after(box)
        elif box < data[FIRST_LEAF]:
            box = 2 * box
        else:
            for number in range(LEAF):
                at = first_triangle(data, box) + 9 * number
                dx, dy, dz = _way_to_triangle(data, at, x, y, z)
                if dx * dx + dy * dy + dz * dz < least:
                    px, py, pz, found = x + dx, y + dy, z + dz, at
                    least = dx * dx + dy * dy + dz * dz
            box = box_after(box)
    if found < 0:
        return px, py, pz, 0.0, 0.0, 1.0, reach
    nx, ny, nz = normal_of(data, found)
    side = -1.0 if nz < 0.0 else 1.0
    return px, py, pz, side * nx, side * ny, side * nz, np.sqrt(least)


def nearest_points(
    data: np.ndarray, x: np.ndarray, y: np.ndarray, z: np.ndarray, reach: np.ndarray
) -> np.ndarray:
    """`nearest_point` for many, of which few are within reach of anything."""
    found = np.array([x, y, z - reach, 0.0 * x, 0.0 * x, 1.0 + 0.0 * x, reach])
    low, high = data[BOXES + 6 : BOXES + 12].reshape(2, 3, 1)
    gaps = np.maximum(np.maximum(low - [x, y, z], [x, y, z] - high), 0.0)
    for row in np.flatnonzero(np.linalg.norm(gaps, axis=0) < reach):
        found[:, row] = nearest_point(data, x[row], y[row], z[row], reach[row])
    return found


nearest_point.for_arrays = nearest_points  # type: ignore[attr-defined]


def clearance(
    data: Floats, x: float, y: float, bottom: float, half_x: float, half_y: float, least: float
) -> float:
    """How far, at least, an upright box is from all that is below or beside it.

    It is quick, and gives up with 0 where that may be under `least`.
    """
    found, box = FAR, 1
    while box > 0:
        at = BOXES + 6 * box
        dx = max(gap(data, at, x) - half_x, 0.0)
        dy = max(gap(data, at + 1, y) - half_y, 0.0)
        dz = max(bottom - data[at + 5], 0.0)
        distance = np.sqrt(dx * dx + dy * dy + dz * dz)
        is_leaf = box >= data[FIRST_LEAF]
        # A bound that only just passes would allow only short steps.
        if distance > (least if is_leaf else 3.0 * least):
            found, box = min(found, distance), box_after(box)
        elif is_leaf:
            return 0.0
        else:
            box = 2 * box
    return found


def _way_to_triangle(
    data: Floats, at: int, x: float, y: float, z: float
) -> tuple[float, float, float]:
    nx, ny, nz = normal_of(data, at)
    wx, wy, wz, least, edges_within = 0.0, 0.0, 0.0, 1e300, 0
    for corner in range(3):
        a, b = at + 3 * corner, at + 3 * ((corner + 1) % 3)
        ex, ey, ez = data[b] - data[a], data[b + 1] - data[a + 1], data[b + 2] - data[a + 2]
        ax, ay, az = data[a] - x, data[a + 1] - y, data[a + 2] - z
        if nx * (ay * ez - az * ey) + ny * (az * ex - ax * ez) + nz * (ax * ey - ay * ex) > 0.0:
            edges_within += 1
        share = -(ax * ex + ay * ey + az * ez) / (ex * ex + ey * ey + ez * ez + 1e-300)
        share = min(max(share, 0.0), 1.0)
        dx, dy, dz = ax + share * ex, ay + share * ey, az + share * ez
        if dx * dx + dy * dy + dz * dz < least:
            wx, wy, wz, least = dx, dy, dz, dx * dx + dy * dy + dz * dz
    if edges_within < 3:
        return wx, wy, wz
    drop = wx * nx + wy * ny + wz * nz
    return drop * nx, drop * ny, drop * nz
