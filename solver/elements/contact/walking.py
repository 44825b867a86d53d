"""Walks down trees of boxes to the triangles that are near enough to matter. These are routines.

`index` is the terrain's, where B is one.
"""

import numpy as np

from ...compiler.routines import Floats
from ..terrain.nearest import clearance, nearest_point
from . import pad as at
from .pad import BOX_WORDS, BOXES, FIRST_LEAF, HALVES, TRIANGLE_WORDS, get, placed
from .pressing import is_clear, press
from .rounds import feeler, feeler_count, feeler_weight, round_against_round
from .triangles import (
    core_corner,
    round_against_triangle,
    triangle_against_triangle,
)

LONGEST_MITRE = 3.0
CLOSE_GAP = 0.6  # of the give


def walk(pad: Floats, index: Floats) -> None:
    if pad[at.KIND] == at.ROUND:
        round_against_round(pad)
    elif pad[at.KIND] == at.MESH and pad[at.TREE_A] > 0.0:
        _mesh_against_mesh(pad, 1, 1)
    elif pad[at.KIND] == at.MESH:
        _round_against_mesh(pad, 1)
    elif pad[at.TREE_A] > 0.0:
        _mesh_against_ground(pad, index, 1)
    else:
        x, y, z = get(pad, at.ROUND_A)
        _, nx, ny, nz = _height(pad, index, x, y, z, 2.0 * pad[at.SIZE])
        count = feeler_count(pad, at.ROUND_A, nx, ny, nz)
        for number in range(count):
            x, y, z = feeler(pad, at.ROUND_A, number, nx, ny, nz)
            _point_against_ground(pad, index, x, y, z, feeler_weight(count))


def visit(pad: Floats, index: Floats, own: int, other: int) -> None:
    """A triangle of A, or all of a round A, against a triangle of B; or a corner on the ground."""
    if pad[at.KIND] != at.MESH:
        x, y, z = core_corner(pad, own, other)
        _point_against_ground(pad, index, x, y, z, 1.0)
    elif own == 0:
        round_against_triangle(pad, other)
    else:
        triangle_against_triangle(pad, own, other)


def _visit_and_note(pad: Floats, index: Floats, own: int, other: int) -> None:
    deepest, pad[at.DEEPEST] = pad[at.DEEPEST], -pad[at.MARGIN]
    visit(pad, index, own, other)
    count = int(pad[at.CLOSE_COUNT])
    if pad[at.DEEPEST] > -CLOSE_GAP * pad[at.GIVE]:
        pad[at.CLOSE_COUNT] += 1.0
        if count < at.MOST_CLOSE:
            pad[at.CLOSE + 2 * count], pad[at.CLOSE + 2 * count + 1] = own, other
    pad[at.DEEPEST] = max(pad[at.DEEPEST], deepest)


def _box(pad: Floats, tree: int, number: int) -> int:
    return int(pad[tree]) + BOXES + BOX_WORDS * number


def _is_leaf(pad: Floats, tree: int, number: int) -> bool:
    return number >= pad[int(pad[tree]) + FIRST_LEAF]


def _record(pad: Floats, tree: int, leaf: int) -> int:
    start = int(pad[tree])
    number = leaf - int(pad[start + FIRST_LEAF])
    return start + int(pad[start + at.TRIANGLES]) + TRIANGLE_WORDS * number


def _extent(pad: Floats, box: int, row: int) -> float:
    """Half the width of one of A's boxes, along one of B's axes."""
    x, y, z = get(pad, at.ROTATION + 3 * row)
    return (
        abs(x) * pad[box + HALVES] + abs(y) * pad[box + HALVES + 1] + abs(z) * pad[box + HALVES + 2]
    )


def _apart(
    pad: Floats, box: int, x: float, y: float, z: float, hx: float, hy: float, hz: float
) -> float:
    x = max(abs(x - pad[box]) - hx - pad[box + HALVES], 0.0)
    y = max(abs(y - pad[box + 1]) - hy - pad[box + HALVES + 1], 0.0)
    z = max(abs(z - pad[box + 2]) - hz - pad[box + HALVES + 2], 0.0)
    return np.sqrt(x * x + y * y + z * z)


def _mesh_against_mesh(pad: Floats, own: int, other: int) -> None:
    if pad[at.CROSSED] > 0.0:  # all that a search at the start needs to know
        return
    a, b = _box(pad, at.TREE_A, own), _box(pad, at.TREE_B, other)
    x, y, z = placed(pad, pad[a], pad[a + 1], pad[a + 2])
    hx, hy, hz = _extent(pad, a, 0), _extent(pad, a, 1), _extent(pad, a, 2)
    if is_clear(pad, _apart(pad, b, x, y, z, hx, hy, hz) - LONGEST_MITRE * pad[at.INSET]):
        return
    own_is_leaf, other_is_leaf = _is_leaf(pad, at.TREE_A, own), _is_leaf(pad, at.TREE_B, other)
    is_larger = hx + hy + hz > pad[b + HALVES] + pad[b + HALVES + 1] + pad[b + HALVES + 2]
    if own_is_leaf and other_is_leaf:
        _visit_and_note(pad, pad, _record(pad, at.TREE_A, own), _record(pad, at.TREE_B, other))
    elif other_is_leaf or (is_larger and not own_is_leaf):
        _mesh_against_mesh(pad, 2 * own, other)
        _mesh_against_mesh(pad, 2 * own + 1, other)
    else:
        _mesh_against_mesh(pad, own, 2 * other)
        _mesh_against_mesh(pad, own, 2 * other + 1)


def _round_extent(pad: Floats, row: int) -> float:
    along = pad[at.ROUND_A + at.AXIS + row]
    across = np.sqrt(max(1.0 - along * along, 0.0))
    return abs(along) * pad[at.ROUND_A + at.HALF_LENGTH] + across * pad[at.ROUND_A + at.CORE_RADIUS]


def _round_against_mesh(pad: Floats, number: int) -> None:
    box = _box(pad, at.TREE_B, number)
    x, y, z = get(pad, at.ROUND_A)
    hx, hy, hz = _round_extent(pad, 0), _round_extent(pad, 1), _round_extent(pad, 2)
    if is_clear(pad, _apart(pad, box, x, y, z, hx, hy, hz)):
        return
    if _is_leaf(pad, at.TREE_B, number):
        _visit_and_note(pad, pad, 0, _record(pad, at.TREE_B, number))
    else:
        _round_against_mesh(pad, 2 * number)
        _round_against_mesh(pad, 2 * number + 1)


def _height(
    pad: Floats, index: Floats, x: float, y: float, z: float, reach: float
) -> tuple[float, float, float, float]:
    """Above a plane or a terrain, and its gradient. A terrain is searched only so far."""
    if pad[at.KIND] == at.PLANE:
        return z, 0.0, 0.0, 1.0
    px, py, pz, nx, ny, nz, distance = nearest_point(index, x, y, z, reach)
    x, y, z = x - px, y - py, z - pz
    height = distance if x * nx + y * ny + z * nz > 0.0 else -distance
    if distance < pad[at.GIVE]:
        return height, nx, ny, nz
    return height, x / height, y / height, z / height


def _point_against_ground(
    pad: Floats, index: Floats, x: float, y: float, z: float, weight: float
) -> None:
    reach = abs(pad[at.REACH]) + 2.0 * (pad[at.MARGIN] + pad[at.IS_STARTING] * pad[at.SIZE])
    height, nx, ny, nz = _height(pad, index, x, y, z, reach)
    press(pad, x, y, z, nx, ny, nz, height, weight)


def _mesh_against_ground(pad: Floats, index: Floats, number: int) -> None:
    box = _box(pad, at.TREE_A, number)
    x, y, z = placed(pad, pad[box], pad[box + 1], pad[box + 2])
    extent = _extent(pad, box, 2)
    if pad[at.KIND] == at.TERRAIN:
        hx, hy, least = _extent(pad, box, 0), _extent(pad, box, 1), pad[at.REACH] + pad[at.MARGIN]
        above = clearance(index, x, y, z - extent, hx, hy, max(least, 0.0))
        if above > 0.0 and is_clear(pad, above):
            return
        hx, hy, hz = get(pad, box + HALVES)
        extent = np.sqrt(hx * hx + hy * hy + hz * hz)
    reach = (
        extent + abs(pad[at.REACH]) + 2.0 * (pad[at.MARGIN] + pad[at.IS_STARTING] * pad[at.SIZE])
    )
    height, x, y, z = _height(pad, index, x, y, z, reach)
    if is_clear(pad, height - extent):
        return
    if not _is_leaf(pad, at.TREE_A, number):
        _mesh_against_ground(pad, index, 2 * number)
        _mesh_against_ground(pad, index, 2 * number + 1)
        return
    record = _record(pad, at.TREE_A, number)
    for corner in range(3):
        if pad[record + at.TIPS + corner] > 0.0:
            _visit_and_note(pad, index, record, corner)
