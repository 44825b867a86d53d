"""A terrain's triangles in a tree of boxes, laid out in one array that routines can search.

The array holds a header, room for what searches remember, the boxes and then the triangles. Box 1
is the root, the children of box n are 2n and 2n + 1, and each leaf holds `LEAF` triangles.
"""

from functools import lru_cache
from math import comb

import numpy as np

from ..compiler.inputs import Blob
from ..compiler.routines import Floats
from ..spatial.values import Mesh

FIRST_LEAF, TRIANGLES, BOTTOM = range(3)  # the header: a box's number, an address and a height
SPLINE = 3  # a copy of BASIS, since a search can reach no array but its data
NOTEBOOKS, NOTEBOOK_COUNT, NOTEBOOK_SIZE = SPLINE + 36, 24, 1400
BOXES = NOTEBOOKS + NOTEBOOK_COUNT * NOTEBOOK_SIZE  # each is its lowest and its highest corner
LEAF = 4
FAR = 1e30


def _spline_term(power: int, node: int) -> float:
    terms = ((-1) ** j * comb(6, j) * (5 - node - j) ** (5 - power) for j in range(6 - node))
    return float(comb(5, power) * sum(terms) / 120)


# A quintic B-spline: by power, the weights of the six nodes around a cell.
BASIS = np.array([[_spline_term(power, node) for node in range(6)] for power in range(6)])


@lru_cache(maxsize=3)
def index_of(mesh: Mesh) -> Blob:
    corners = np.asarray(mesh.vertices, dtype=float)[mesh.triangles]
    corners = corners[_halved(corners[:, 0] + corners[:, 1] + corners[:, 2])]
    corners = np.concatenate([corners, np.repeat(corners[-1:], -len(corners) % LEAF, axis=0)])
    points = corners.reshape(-1, 3 * LEAF, 3).swapaxes(0, 1)
    first_leaf = 1 << (points.shape[1] - 1).bit_length()
    boxes = np.tile([FAR] * 3 + [-FAR] * 3, (2 * first_leaf, 1))
    leaves = boxes[first_leaf : first_leaf + points.shape[1]]
    for each in points:
        np.minimum(leaves[:, :3], each, out=leaves[:, :3])
        np.maximum(leaves[:, 3:], each, out=leaves[:, 3:])
    count = first_leaf
    while count := count // 2:
        left, right = boxes[2 * count : 4 * count : 2], boxes[2 * count + 1 : 4 * count : 2]
        boxes[count : 2 * count, :3] = np.minimum(left[:, :3], right[:, :3])
        boxes[count : 2 * count, 3:] = np.maximum(left[:, 3:], right[:, 3:])
    start = np.zeros(BOXES)
    start[:NOTEBOOKS] = first_leaf, BOXES + boxes.size, boxes[1, 2], *BASIS.ravel()
    return Blob(np.concatenate([start, boxes.ravel(), corners.ravel()]))


def _halved(points: np.ndarray) -> np.ndarray:
    """An order in which each box's points are parted across their longer side, seen from above."""
    size = LEAF << ((len(points) - 1) // LEAF).bit_length()
    order = np.arange(size)
    places = np.full((2, size), np.nan, dtype=np.float32)  # the padding always goes last
    places[:, : len(points)] = (points[:, :2] - points[0, :2]).T
    while size > LEAF:
        boxes = places.reshape(2, -1, size)
        width, depth = np.fmax.reduce(boxes, axis=2) - np.fmin.reduce(boxes, axis=2)
        parted = np.argpartition(np.where((width >= depth)[:, None], *boxes), size // 2, axis=1)
        moves = (parted + np.arange(0, len(order), size)[:, None]).ravel()
        order, places, size = order[moves], places.take(moves, axis=1), size // 2
    return order[order < len(points)]


def box_after(box: int) -> int:
    """The next box that is not inside this one, or 0 once the tree has been walked."""
    while box % 2 == 1:
        box = box // 2
    return box + 1 if box > 0 else 0


def first_triangle(data: Floats, leaf: int) -> int:
    return int(data[TRIANGLES]) + 9 * LEAF * (leaf - int(data[FIRST_LEAF]))


def gap(data: Floats, at: int, x: float) -> float:
    """From a box along one axis. `at` is the address of its lower bound on that axis."""
    below, above = data[at] - x, x - data[at + 3]
    return 0.5 * ((below + abs(below)) + (above + abs(above)))  # quicker in wasm than `max`
