"""The road as a wheel feels it: the *seat*, the height at which its centre rests on the terrain.

A ball of the wheel's radius is lowered onto the mesh at the nodes of a square lattice, and a
quintic B-spline joins them. That is exact on a plane, has four derivatives across any edge, and
does not depend on how finely the mesh is cut. What lies above the wheel is passed under.
"""

from typing import Any

import numpy as np

from ...compiler.background import pause
from ...compiler.routines import Floats
from ...geometry.trees import FAR
from .index import (
    BASIS,
    BOTTOM,
    BOXES,
    FIRST_LEAF,
    LEAF,
    NOTEBOOK_SIZE,
    NOTEBOOKS,
    SHARED,
    SHARED_SIDE,
    SPLINE,
    boxes_and_leaves,
    first_triangle,
    gap,
)

SPACING = 0.3  # of the lattice, in radii
WALL = 0.25  # a facet whose normal points up less than this carries nothing
DOUBT = 1e-9  # of the radius

# A wheel's notebook: the cell that it is in, that cell's nodes, their weights, the leaf that
# last carried the ball, and recent nodes.
KEY, PATCH, WEIGHTS, LAST_LEAF, RECENT, RECENT_SIDE = 0, 4, 40, 64, 65, 16


def seat(
    data: Floats, notebook: float, x: float, y: float, z: float, radius: float
) -> tuple[float, float, float]:
    """A routine: the seat under a wheel whose centre is at this point, and its two slopes."""
    step = SPACING * radius
    if not abs(x) + abs(y) + abs(z) < 1e9 * step:  # a trial step that has gone wild
        return data[BOTTOM] - radius, 0.0, 0.0
    book = NOTEBOOKS + NOTEBOOK_SIZE * int(notebook)
    i, j, ceiling = np.floor(x / step), np.floor(y / step), _ceiling(data, z, radius)
    if not _is_noted(data, book + KEY, i, j, ceiling, radius):
        _gather(data, book, i - 2.0, j - 2.0, ceiling, radius)
    weights = data[book + WEIGHTS : book + WEIGHTS + 24]
    _weigh(data[SPLINE:NOTEBOOKS], weights[:12], x / step - i)
    _weigh(data[SPLINE:NOTEBOOKS], weights[12:], y / step - j)
    height, along_x, along_y = 0.0, 0.0, 0.0
    for line in range(6):
        nodes = data[book + PATCH + 6 * line :]
        middle = float(nodes[:6] @ weights[12:18])
        height += weights[line] * middle
        along_x += weights[6 + line] * middle
        along_y += weights[line] * float(nodes[:6] @ weights[18:24])
    return height, along_x / step, along_y / step


def _gather(data: Floats, book: int, i: float, j: float, ceiling: float, radius: float) -> None:
    """The patch of nodes from this one on."""
    step, recent = SPACING * radius, book + RECENT
    first_row, first_column = _wrapped(i, RECENT_SIDE), _wrapped(j, RECENT_SIDE)
    for down in range(6):
        row, line = i + down, recent + 5 * RECENT_SIDE * ((first_row + down) % RECENT_SIDE)
        for along in range(6):
            column, at = j + along, line + 5 * ((first_column + along) % RECENT_SIDE)
            if not _is_noted(data, at, row, column, ceiling, radius):
                place = SHARED_SIDE * _wrapped(row, SHARED_SIDE) + _wrapped(column, SHARED_SIDE)
                shared = SHARED + 5 * place
                if not _is_noted(data, shared, row, column, ceiling, radius):
                    data[shared + 4] = _lowered(
                        data, book, row * step, column * step, ceiling, radius
                    )
                data[at + 4] = data[shared + 4]
            data[book + PATCH + 6 * down + along] = data[at + 4]


def seats(
    data: np.ndarray, notebook: object, x: np.ndarray, y: np.ndarray, z: np.ndarray, radius: object
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`seat` for many places at once, of wheels of one radius."""
    r = float(np.ravel(radius)[0])  # type: ignore[call-overload]
    step, around = SPACING * r, np.arange(-2.0, 4.0)
    i, j = np.floor(x / step), np.floor(y / step)
    rows, columns = i[:, None, None] + around[:, None], j[:, None, None] + around
    ceilings = np.asarray(_ceiling(data, z, r))[:, None, None]  # type: ignore[arg-type]
    nodes = np.stack(np.broadcast_arrays(rows, columns, ceilings)).reshape(3, -1)
    order = np.lexsort(nodes)
    is_new = np.concatenate([[True], np.diff(nodes[:, order]).any(axis=0)])
    distinct = nodes[:, order[is_new]] * [[step], [step], [1.0]]
    groups = np.array_split(distinct, distinct.shape[1] // 4096 + 1, axis=1)
    found = np.concatenate([_all_lowered(data, each, r) for each in groups])
    patches = np.empty(nodes.shape[1])
    patches[order] = found[np.cumsum(is_new) - 1]
    (u, du), (v, dv) = _all_weights(x / step - i), _all_weights(y / step - j)
    height, along_x, along_y = (
        np.einsum("na,nab,nb->n", a, patches.reshape(-1, 6, 6), b)
        for a, b in ((u, v), (du, v), (u, dv))
    )
    return height, along_x / step, along_y / step


seat.for_arrays = seats  # type: ignore[attr-defined]


def _ceiling(data: Floats, z: float, radius: float) -> float:
    """The highest seat that counts. It changes in steps, so that what is noted stays of use."""
    above_all = data[BOXES + 6 + 5] + 1.01 * radius
    return np.minimum((np.floor(2.0 * z / radius) + 3.0) * 0.5 * radius, above_all)


def _wrapped(index: float, side: float) -> int:
    """Notes are kept in a square that repeats across the lattice."""
    return int(index - side * np.floor(index / side))


def _is_noted(data: Floats, at: int, i: float, j: float, ceiling: float, radius: float) -> bool:
    """Whether these numbers are noted here. Afterwards they are."""
    if data[at] == i and data[at + 1] == j and data[at + 2] == ceiling and data[at + 3] == radius:
        return True
    data[at], data[at + 1], data[at + 2], data[at + 3] = i, j, ceiling, radius
    return False


def _weigh(basis: Floats, weights: Floats, t: float) -> None:
    """Six weights, then their slopes."""
    a, b, c, d, e, f = basis, basis[6:], basis[12:], basis[18:], basis[24:], basis[30:]
    weights[:6] = a[:6] + t * (b[:6] + t * (c[:6] + t * (d[:6] + t * (e[:6] + t * f[:6]))))
    weights[6:12] = b[:6] + 2.0 * t * (
        c[:6] + 1.5 * t * (d[:6] + t / 3.0 * (4.0 * e[:6] + 5.0 * t * f[:6]))
    )


def _all_weights(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    powers = t[:, None] ** np.arange(6)
    return powers @ BASIS, (powers[:, :5] * np.arange(1, 6)) @ BASIS[1:]


def _lowered(data: Floats, book: int, x: float, y: float, ceiling: float, radius: float) -> float:
    """Where there is nothing to rest on, the seat is below the whole terrain.

    The search spreads from the last leaf, since a good height rules out most boxes.
    """
    box = int(max(data[book + LAST_LEAF], data[FIRST_LEAF]))
    best = _under(data, book, box, x, y, ceiling, radius, data[BOTTOM] - radius)
    while box > 1:
        sibling = box + 1 - 2 * (box % 2)
        if _may_lift(data, BOXES + 6 * sibling, x, y, radius, best):
            best = _under(data, book, sibling, x, y, ceiling, radius, best)
        box //= 2
    return best


def _may_lift(data: Floats, at: int, x: float, y: float, radius: float, best: float) -> bool:
    """Whether something in the box at this address could hold a ball above `best`."""
    return _reaches(gap(data, at, x), gap(data, at + 1, y), best - data[at + 5], radius)


def _reaches(dx: float, dy: float, rise: float, radius: float) -> bool:
    """Rounding gets the benefit of the doubt, so that the order of a search cannot matter."""
    above = max(rise - DOUBT * radius, 0.0)
    return dx * dx + dy * dy + above * above <= radius * radius


def _under(
    data: Floats,
    book: int,
    box: int,
    x: float,
    y: float,
    ceiling: float,
    radius: float,
    best: float,
) -> float:
    if data[BOXES + 6 * box + 2] > ceiling:
        return best
    if box < data[FIRST_LEAF]:
        for child in range(2 * box, 2 * box + 2):
            if _may_lift(data, BOXES + 6 * child, x, y, radius, best):
                best = _under(data, book, child, x, y, ceiling, radius, best)
        return best
    for number in range(LEAF):
        corners = data[first_triangle(data, box) + 9 * number :]
        top = max(corners[2], corners[5], corners[8])
        if _reaches(_beside(corners, 0, x), _beside(corners, 1, y), best - top, radius):
            height = _on_triangle(corners, x, y, radius, best - DOUBT * radius)
            if best < height <= ceiling:
                best, data[book + LAST_LEAF] = height, box
    return best


def _beside(corners: Floats, axis: int, x: float) -> float:
    """The gap to a triangle along one axis."""
    a, b, c = corners[axis] - x, corners[axis + 3] - x, corners[axis + 6] - x
    return max(min(a, b, c), -max(a, b, c), 0.0)


def _on_triangle(corners: Floats, x: float, y: float, radius: float, to_beat: float) -> float:
    """The height of a ball that rests on it, unless that is plainly too low."""
    height, a, b = _on_plane(corners, x, y, radius)
    if height <= to_beat or (a >= 0.0 and b >= 0.0 and a + b <= 1.0):
        return height
    # It rests on an edge that parts the triangle from where it would touch the plane.
    height = -FAR
    if a < 0.0:
        height = _on_edge(corners, 3, 6, x, y, radius)
    if b < 0.0:
        height = max(height, _on_edge(corners, 6, 0, x, y, radius))
    if a + b > 1.0:
        height = max(height, _on_edge(corners, 0, 3, x, y, radius))
    return height


def _all_lowered(data: np.ndarray, nodes: np.ndarray, radius: float) -> np.ndarray:
    """`_lowered` for rows of x, y and ceiling, going down the tree a level at a time."""
    pause()
    first_leaf, (boxes, leaves) = int(data[FIRST_LEAF]), boxes_and_leaves(data)
    owner, box = np.arange(nodes.shape[1]), np.ones(nodes.shape[1], dtype=int)
    for level in range(first_leaf.bit_length()):
        if level:
            owner, box = np.tile(owner, 2), np.concatenate([2 * box, 2 * box + 1])
        x, y, ceiling = nodes.take(owner, axis=1)
        low_x, low_y, bottom, high_x, high_y, _ = boxes.take(box, axis=0).T
        dx, dy = x - np.clip(x, low_x, high_x), y - np.clip(y, low_y, high_y)
        room = radius * radius - dx * dx - dy * dy
        near = np.flatnonzero((room >= 0.0) & (bottom <= ceiling))
        owner, box, room = owner[near], box[near], room[near]
    best = np.full(nodes.shape[1], data[BOTTOM] - radius)
    # The leaves right under a node come first, and rule out most others.
    is_under = room == radius * radius
    for is_due in (is_under, ~is_under):
        due = np.flatnonzero(is_due & (boxes[box, 5] + np.sqrt(room) > best[owner]))
        owners = np.repeat(owner[due], LEAF)
        corners = np.ascontiguousarray(leaves[box[due] - first_leaf].reshape(-1, 9).T)
        _raise(best, owners, corners, nodes[:, owners], radius)
    return best


def _raise(
    best: np.ndarray, owners: np.ndarray, corners: np.ndarray, nodes: Any, radius: float
) -> None:
    """Each owner's best height, by one triangle for each time that it is listed."""
    x, y, ceiling = nodes
    plane, a, b = _on_plane(corners, x, y, radius)
    is_inside = np.asarray((a >= 0.0) & (b >= 0.0) & (a + b <= 1.0))
    np.maximum.at(best, owners, np.where(is_inside & (plane <= ceiling), plane, -FAR))
    due = np.flatnonzero(~is_inside & (plane > best[owners]))
    corners, x, y = corners[:, due], x[due], y[due]
    edges = [_on_edge(corners, start, (start + 3) % 9, x, y, radius) for start in (0, 3, 6)]
    heights = np.max(edges, axis=0)
    np.maximum.at(best, owners[due], np.where(heights <= ceiling[due], heights, -FAR))


def _on_plane(corners: Floats, x: float, y: float, radius: float) -> tuple[float, float, float]:
    """The height of a ball on a triangle's plane, and the first two corners' shares in the touch.

    With no branches, it serves for arrays too.
    """
    ax, ay, az = corners[0] - x, corners[1] - y, corners[2]
    bx, by, bz = corners[3] - x, corners[4] - y, corners[5]
    cx, cy, cz = corners[6] - x, corners[7] - y, corners[8]
    nx = (by - ay) * (cz - az) - (bz - az) * (cy - ay)
    ny = (bz - az) * (cx - ax) - (bx - ax) * (cz - az)
    nz = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    length = np.sqrt(nx * nx + ny * ny + nz * nz)
    is_wall = abs(nz) <= WALL * length
    per_nz = 1.0 / (nz + is_wall * (1.0 + 2.0 * length))
    shift = radius * nz * abs(per_nz) / (length + 1e-300)
    px, py = -shift * nx, -shift * ny
    a = ((bx - px) * (cy - py) - (by - py) * (cx - px)) * per_nz
    b = ((cx - px) * (ay - py) - (cy - py) * (ax - px)) * per_nz
    return az + (nx * ax + ny * ay) * per_nz + radius * length * abs(per_nz) - FAR * is_wall, a, b


def _on_edge(corners: Floats, start: int, end: int, x: float, y: float, radius: float) -> float:
    """Likewise its height on the edge between the corners at these two places."""
    ax, ay, az = corners[start] - x, corners[start + 1] - y, corners[start + 2]
    dx, dy, dz = corners[end] - x - ax, corners[end + 1] - y - ay, corners[end + 2] - az
    run = np.sqrt(dx * dx + dy * dy) + 1e-100
    per_run = 1.0 / run
    along, across = -(ax * dx + ay * dy) * per_run, (ax * dy - ay * dx) * per_run
    section = radius * radius - across * across
    touch = along + dz * np.sqrt(abs(section) / (run * run + dz * dz))
    touch = np.minimum(np.maximum(touch, 0.0), run)
    room = section - (touch - along) * (touch - along)
    return az + dz * touch * per_run + np.sqrt(abs(room)) - FAR * (room < 0.0)
