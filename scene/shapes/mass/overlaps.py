"""The volume that solids share, which the sum of their moments counts more than once.

Parallel rays are cast through all of them, and each is followed exactly. So the result is exactly
nothing where solids only touch.
"""

from collections.abc import Sequence

import numpy as np

from ....solver.geometry.mesh import SurfaceMesh
from ....solver.spatial.frames import axes_along
from . import moments

CROSSINGS = 60_000  # of a ray with a face, and one more for each triangle
MOST_ROWS = 10  # of rays across triangles, for each crossing: slivers have many
TOUCHING = 2e-6  # of the size: a shorter overlap is rounding
# Askew to all that is commonly modelled, so that no ray runs along a wall.
RAY_AXES = axes_along((0.4713, 0.5923, 0.6535), (0.9281, -0.3119, 0.2033))


def counted_twice(hulls: Sequence[SurfaceMesh]) -> np.ndarray:
    """The moments to take off. The hulls are closed, and face outwards but for cavities."""
    corners = np.concatenate([(each.vertices @ RAY_AXES)[each.triangles] for each in hulls])
    middle, count = corners.mean(axis=(0, 1)), CROSSINGS + len(corners)
    corners -= middle
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    area = np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]).sum() / 2
    if not area:
        return np.zeros((4, 4))
    spacing = max(np.sqrt(area / count), np.ptp(corners[..., 1], axis=1).sum() / MOST_ROWS / count)
    points, entering = _crossings(corners / spacing)
    depth = entering.cumsum()[:-1]  # it is back at zero at the end of each ray
    extra, lengths = depth - depth.clip(0, 1), np.diff(points[:, 2])
    at = np.flatnonzero((extra != 0) & (lengths * spacing > TOUCHING * np.ptp(corners)))
    ends = (np.stack([points[at], points[at + 1]], axis=1) * spacing + middle) @ RAY_AXES.T
    return moments.simplices(ends, extra[at] * lengths[at] * spacing**3)


def _crossings(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the rays along Z at whole X and Y meet triangles, ray by ray. 1 goes in, and -1 out."""
    order = np.argsort(corners[..., 1], axis=1)
    low, mid, high = np.take_along_axis(corners, order[..., None], axis=1).swapaxes(0, 1)
    triangle, y = _whole_numbers(low[:, 1], high[:, 1])
    low, mid, high = low[triangle], mid[triangle], high[triangle]
    is_below = (y < mid[:, 1])[:, None]
    # Two triangles work their common edge out alike, so no ray slips between them.
    long = _at_height(low, high, y)
    short = _at_height(np.where(is_below, low, mid), np.where(is_below, mid, high), y)
    winding = np.where((order[:, 1] - order[:, 0]) % 3 == 1, 1, -1)[triangle]
    entering = winding * np.where(short[:, 0] < long[:, 0], 1, -1)
    row, x = _whole_numbers(*np.sort([long[:, 0], short[:, 0]], axis=0))
    start, across = long[row], (short - long)[row]
    z = start[:, 2] + across[:, 2] * (x - start[:, 0]) / across[:, 0]
    along = np.lexsort((z, y[row] * (np.ptp(corners[..., 0]) // 1 + 2) + x))
    return np.column_stack([x, y[row], z])[along], entering[row[along]]


def _whole_numbers(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All from each `low` up to but not at its `high`, with the place of the range of each."""
    first = np.ceil(low)
    counts = (np.ceil(high) - first).astype(int)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, (first - counts.cumsum() + counts)[owners] + np.arange(len(owners))


def _at_height(start: np.ndarray, end: np.ndarray, y: np.ndarray) -> np.ndarray:
    return start + (end - start) * ((y - start[:, 1]) / (end[:, 1] - start[:, 1]))[:, None]
