"""Whole numbers in few bits: each column of a table takes only as many as its largest needs.

With the columns sorted by that width, those that have a given bit are the first so many. So each
bit of all numbers is packed in one quick pass, which is far quicker than deflating them.
"""

import numpy as np


def to_planes(numbers: np.ndarray) -> tuple[bytes, bytes]:
    """Each column's width, and the bits. The numbers have a sign, and are used up."""
    signs = numbers >> (8 * numbers.itemsize - 1)
    numbers <<= 1
    numbers ^= signs  # so that small numbers of either sign have only low bits
    widths = np.frexp(numbers.max(axis=0))[1].astype(np.uint8)
    order, counts = _sorted(widths)
    numbers, planes = numbers.take(order, axis=1), [np.zeros(0, np.uint8)]
    for place, (*partly, full) in enumerate(counts):
        byte = numbers.view(np.uint8)[:, place :: numbers.itemsize]
        planes.append(byte[:, :full].ravel())
        rest = byte[:, full : partly[0]].T.ravel()
        for bit, count in enumerate(partly):
            planes.append(np.packbits(rest[: (count - full) * len(byte)] & (1 << bit)))
    return widths.tobytes(), np.concatenate(planes).tobytes()


def from_planes(widths: bytes, data: memoryview, rows: int) -> tuple[np.ndarray, memoryview]:
    """The numbers, and the data that follows them. `rows` is a multiple of 8."""
    order, counts = _sorted(np.frombuffer(widths, np.uint8))
    numbers = np.zeros((rows, len(widths)), np.int64 if max(widths, default=0) > 31 else np.int32)
    for place, (*partly, full) in enumerate(counts):
        byte = numbers.view(np.uint8)[:, place :: numbers.itemsize]
        byte[:, :full] = np.frombuffer(data, np.uint8, rows * full).reshape(rows, full)
        rest, data = np.zeros((partly[0] - full) * rows, np.uint8), data[rows * full :]
        for bit, count in enumerate(partly):
            plane = np.frombuffer(data, np.uint8, (count - full) * rows // 8)
            rest[: 8 * len(plane)] |= np.unpackbits(plane) * np.uint8(1 << bit)
            data = data[len(plane) :]
        byte[:, full : partly[0]] = rest.reshape(-1, rows).T
    places = np.full(len(widths), len(widths) - 1)  # which is zeros if any column has no bits
    places[order] = np.arange(len(order))
    return ((numbers >> 1) ^ -(numbers & 1)).take(places, axis=1), data


def _sorted(widths: np.ndarray) -> tuple[np.ndarray, list[list[int]]]:
    """The columns that have any bits, widest first, and how many have each bit of each byte."""
    counts = len(widths) - np.bincount(widths, minlength=65).cumsum()[:64].reshape(8, 8)
    return np.argsort(~widths, kind="stable")[: counts[0, 0]], counts[counts[:, 0] > 0].tolist()
