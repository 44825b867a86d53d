"""Triangles in a tree of boxes. Box 1 is the root, and the children of box n are 2n and 2n + 1."""

import numpy as np

from ..compiler.routines import Floats

FAR = 1e30


def box_tree(records: np.ndarray, leaf: int, axes: int) -> tuple[np.ndarray, np.ndarray]:
    """The records, which begin with a triangle's corners, in order; and each box's two corners.

    The second half of the boxes are the leaves. Each holds the next `leaf` triangles, and those
    that are left over are inside out. Boxes are split across one of the first `axes` axes.
    """
    order = _halved(records[:, :axes] + records[:, 3 : 3 + axes] + records[:, 6 : 6 + axes], leaf)
    records = records[np.append(order, np.repeat(order[-1], -len(order) % leaf))]
    points = records[:, :9].reshape(-1, 3 * leaf, 3).swapaxes(0, 1)
    count = 1 << (points.shape[1] - 1).bit_length()
    boxes = np.tile([FAR] * 3 + [-FAR] * 3, (2 * count, 1))
    leaves = boxes[count : count + points.shape[1]]
    for each in points:
        np.minimum(leaves[:, :3], each, out=leaves[:, :3])
        np.maximum(leaves[:, 3:], each, out=leaves[:, 3:])
    while count := count // 2:
        left, right = boxes[2 * count : 4 * count : 2], boxes[2 * count + 1 : 4 * count : 2]
        boxes[count : 2 * count, :3] = np.minimum(left[:, :3], right[:, :3])
        boxes[count : 2 * count, 3:] = np.maximum(left[:, 3:], right[:, 3:])
    return records, boxes


def _halved(points: np.ndarray, leaf: int) -> np.ndarray:
    """An order in which each box's points are parted across their longest side."""
    size = leaf << ((len(points) - 1) // leaf).bit_length()
    order = np.arange(size)
    places = np.full((points.shape[1], size), np.nan, dtype=np.float32)  # the padding goes last
    places[:, : len(points)] = (points - points[0]).T
    while size > leaf:
        boxes = places.reshape(len(places), -1, size)
        longest = np.argmax(np.fmax.reduce(boxes, axis=2) - np.fmin.reduce(boxes, axis=2), axis=0)
        parted = np.argpartition(boxes[longest, np.arange(len(longest))], size // 2, axis=1)
        moves = (parted + np.arange(0, len(order), size)[:, None]).ravel()
        order, places, size = order[moves], places.take(moves, axis=1), size // 2
    return order[order < len(points)]


def normal_of(data: Floats, at: int) -> tuple[float, float, float]:
    """A routine, for the triangle whose corners are at this address."""
    ux, uy, uz = data[at + 3] - data[at], data[at + 4] - data[at + 1], data[at + 5] - data[at + 2]
    vx, vy, vz = data[at + 6] - data[at], data[at + 7] - data[at + 1], data[at + 8] - data[at + 2]
    nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    scale = 1.0 / (np.sqrt(nx * nx + ny * ny + nz * nz) + 1e-300)
    return nx * scale, ny * scale, nz * scale
