"""Walks down trees of boxes to the triangles that are near enough to matter. These are routines.

`index` is the terrain's, where B is one.
"""

import numpy as np

from ...compiler.routines import Floats
from ..terrain.nearest import clearance
from . import pad as at
from .ground import height_of, point_against_ground
from .notes import is_far, note, plan_from_notes
from .pad import BOX_WORDS, BOXES, FIRST_LEAF, HALVES, TRIANGLE_WORDS, get, placed
from .rounds import feeler, feeler_count, feeler_weight, round_against_round

LONGEST_MITRE = 3.0


def walk(pad: Floats, index: Floats) -> None:
    """Presses all that touches, and notes the pieces of meshes that are within `WIDTH`."""
    pad[at.UNNOTED] = 1e20
    if pad[at.KIND] == at.ROUND:
        round_against_round(pad)
    elif pad[at.KIND] == at.MESH or pad[at.TREE_A] > 0.0:
        _walk_trees(pad, index)
    else:
        _round_against_ground(pad, index)


def _walk_trees(pad: Floats, index: Floats) -> None:
    pad[at.NOTED_END], pad[at.IS_NOTED] = pad[at.NOTES], 1.0 - pad[at.IS_STARTING]
    if pad[at.KIND] != at.MESH:
        _mesh_against_ground(pad, index, 1)
    elif pad[at.TREE_A] > 0.0:
        _mesh_against_mesh(pad, 1, 1)
    else:
        _round_against_mesh(pad, 1)
    plan_from_notes(pad, index, 0.0)


def _round_against_ground(pad: Floats, index: Floats) -> None:
    x, y, z = get(pad, at.ROUND_A)
    _, nx, ny, nz = height_of(pad, index, x, y, z, pad[at.SIZE])
    count = feeler_count(pad, at.ROUND_A, nx, ny, nz)
    for number in range(count):
        x, y, z = feeler(pad, at.ROUND_A, number, nx, ny, nz)
        point_against_ground(pad, index, x, y, z, feeler_weight(count))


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
    a = _box(pad, at.TREE_A, own)
    x, y, z = placed(pad, pad[a], pad[a + 1], pad[a + 2])
    hx, hy, hz = _extent(pad, a, 0), _extent(pad, a, 1), _extent(pad, a, 2)
    _box_against_mesh(pad, own, other, x, y, z, hx, hy, hz)


def _box_against_mesh(
    pad: Floats, own: int, other: int, x: float, y: float, z: float, hx: float, hy: float, hz: float
) -> None:
    """Given the centre and the half widths of A's box, in B's frame."""
    if pad[at.CROSSED] > 0.0:  # all that a search at the start needs to know
        return
    b = _box(pad, at.TREE_B, other)
    if is_far(pad, _apart(pad, b, x, y, z, hx, hy, hz) - LONGEST_MITRE * pad[at.INSET]):
        return
    own_is_leaf, other_is_leaf = _is_leaf(pad, at.TREE_A, own), _is_leaf(pad, at.TREE_B, other)
    is_larger = hx + hy + hz > pad[b + HALVES] + pad[b + HALVES + 1] + pad[b + HALVES + 2]
    if own_is_leaf and other_is_leaf:
        note(pad, pad, _record(pad, at.TREE_A, own), _record(pad, at.TREE_B, other))
    elif other_is_leaf or (is_larger and not own_is_leaf):
        _mesh_against_mesh(pad, 2 * own, other)
        _mesh_against_mesh(pad, 2 * own + 1, other)
    else:
        _box_against_mesh(pad, own, 2 * other, x, y, z, hx, hy, hz)
        _box_against_mesh(pad, own, 2 * other + 1, x, y, z, hx, hy, hz)


def _round_extent(pad: Floats, row: int) -> float:
    along = pad[at.ROUND_A + at.AXIS + row]
    across = np.sqrt(max(1.0 - along * along, 0.0))
    return abs(along) * pad[at.ROUND_A + at.HALF_LENGTH] + across * pad[at.ROUND_A + at.CORE_RADIUS]


def _round_against_mesh(pad: Floats, number: int) -> None:
    box = _box(pad, at.TREE_B, number)
    x, y, z = get(pad, at.ROUND_A)
    hx, hy, hz = _round_extent(pad, 0), _round_extent(pad, 1), _round_extent(pad, 2)
    if is_far(pad, _apart(pad, box, x, y, z, hx, hy, hz)):
        return
    if _is_leaf(pad, at.TREE_B, number):
        note(pad, pad, 0, _record(pad, at.TREE_B, number))
    else:
        _round_against_mesh(pad, 2 * number)
        _round_against_mesh(pad, 2 * number + 1)


def _mesh_against_ground(pad: Floats, index: Floats, number: int) -> None:
    box = _box(pad, at.TREE_A, number)
    x, y, z = placed(pad, pad[box], pad[box + 1], pad[box + 2])
    extent = _extent(pad, box, 2)
    if pad[at.KIND] == at.TERRAIN:
        hx, hy, least = _extent(pad, box, 0), _extent(pad, box, 1), pad[at.REACH] + pad[at.WIDTH]
        above = clearance(index, x, y, z - extent, hx, hy, max(least, 0.0))
        if above > 0.0 and is_far(pad, above):
            return
        hx, hy, hz = get(pad, box + HALVES)
        extent = np.sqrt(hx * hx + hy * hy + hz * hz)
    height, x, y, z = height_of(pad, index, x, y, z, extent + pad[at.WIDTH])
    if is_far(pad, height - extent):
        return
    if not _is_leaf(pad, at.TREE_A, number):
        _mesh_against_ground(pad, index, 2 * number)
        _mesh_against_ground(pad, index, 2 * number + 1)
        return
    record = _record(pad, at.TREE_A, number)
    for corner in range(3):
        if pad[record + at.TIPS + corner] > 0.0:
            note(pad, index, record, corner)
