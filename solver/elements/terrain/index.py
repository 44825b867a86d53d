"""A terrain's triangles in a `box_tree`, laid out in one array that routines can search.

The array holds a header, room for what searches remember, the boxes and then the triangles.
"""

from math import comb

import numpy as np

from ...compiler.inputs import Blob
from ...compiler.routines import Floats
from ...geometry.remembering import by_mesh
from ...geometry.trees import box_tree
from ...spatial.values import Mesh

FIRST_LEAF, TRIANGLES, BOTTOM = range(3)  # the header: a box's number, an address and a height
SPLINE = 3  # a copy of BASIS, since a search can reach no array but its data
NOTEBOOKS, NOTEBOOK_COUNT, NOTEBOOK_SIZE = SPLINE + 36, 24, 1400
# Notes for all wheels, since one often runs where another has.
SHARED, SHARED_SIDE = NOTEBOOKS + NOTEBOOK_COUNT * NOTEBOOK_SIZE, 64
BOXES = SHARED + 5 * SHARED_SIDE**2  # each is its lowest and its highest corner
LEAF = 4


def _spline_term(power: int, node: int) -> float:
    terms = ((-1) ** j * comb(6, j) * (5 - node - j) ** (5 - power) for j in range(6 - node))
    return float(comb(5, power) * sum(terms) / 120)


# A quintic B-spline: by power, the weights of the six nodes around a cell.
BASIS = np.array([[_spline_term(power, node) for node in range(6)] for power in range(6)])


@by_mesh
def index_of(mesh: Mesh) -> Blob:
    corners = mesh.vertices[mesh.triangles].reshape(-1, 9)
    corners, boxes = box_tree(corners, LEAF, axes=2)  # it is searched from above
    start = np.zeros(BOXES)
    start[:NOTEBOOKS] = len(boxes) // 2, BOXES + boxes.size, boxes[1, 2], *BASIS.ravel()
    return Blob(np.concatenate([start, boxes.ravel(), corners.ravel()]))


def boxes_and_leaves(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    triangles = int(data[TRIANGLES])
    return data[BOXES:triangles].reshape(-1, 6), data[triangles:].reshape(-1, LEAF, 9)


def box_after(box: int) -> int:
    """The next box that is not inside this one, or 0 once the tree has been walked."""
    while box % 2 == 1:
        box = box // 2
    return box + 1 if box > 0 else 0


def first_triangle(data: Floats, leaf: int) -> int:
    return int(data[TRIANGLES]) + 9 * LEAF * (leaf - int(data[FIRST_LEAF]))


def gap(data: Floats, at: int, x: float) -> float:
    """From a box along one axis. `at` is the address of its lower bound on that axis."""
    return max(data[at] - x, x - data[at + 3], 0.0)
