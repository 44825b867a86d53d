"""A track's polynomials in few bytes, rounded to far below the solver's own error."""

import zlib
from functools import reduce

import numpy as np

from ..solver.compiler.background import pause, pausing
from ..solver.results.motion import Trajectory
from .bit_planes import from_planes, to_planes

QUANTUM = 1e-4  # of the accuracy: a tenth of the error that one step is allowed
SMALL = 1e-3  # of a unit: a column that moves less is rounded more finely, down to
FINEST = 1e-4  # times as finely, so that enlarging it shows nothing
SHORT_STEP = 2e-3  # s: a shorter one is rounded more finely too, since its slope counts
SPEEDS = 16.0  # times as coarsely: they place nothing
COARSER = np.array([0, 0, 1, 2, 3, 4, 5, 6])  # bits by term, as its greatest weight is smaller
ALIKE = 16  # steps in a row, over which a term is given one width
WORDS_AT_ONCE = 1 << 16


def packed(track: Trajectory) -> tuple[list[bytes], list[int]]:
    """The pieces of the bytes, and the power of two that each column is a multiple of."""
    (order, width), (powers, is_finite) = track.terms.shape[1:], _powers(track)
    finer, scales = _finer(track.lengths, order), 2.0**-powers
    widths, planes, reached = [], [], np.zeros((1, width), np.int64)
    for rows in _blocks(track.terms.shape):
        terms = track.terms[rows] if is_finite else np.nan_to_num(track.terms[rows])
        counts = np.empty((len(terms) + -len(terms) % ALIKE, order, width))
        counts[len(terms) :] = 0.0
        own = np.multiply(terms, scales, out=counts[: len(terms)])
        own *= 2.0 ** finer[rows]
        np.rint(own, out=own)
        # A step starts where the last one ended, but for the closing of loops.
        values = own[:, 0].astype(np.int64)
        ends = values + (own[:, 1].astype(np.int64) >> finer[rows, 1])
        own[:, 0], reached = values - np.concatenate([reached, ends[:-1]]), ends[-1:]
        kind = np.int32 if max(own.max(initial=0), -own.min(initial=0)) < 2**30 else np.int64
        table = counts.reshape(len(counts) // ALIKE, ALIKE, -1).swapaxes(0, 1).astype(kind, "C")
        own_widths, own_planes = to_planes(table.reshape(ALIKE, -1))
        widths.append(own_widths)
        planes.append(own_planes)
        pause()
    checksum = reduce(lambda so_far, each: zlib.crc32(each, so_far), pausing(planes, 50), 0)
    first = [checksum.to_bytes(4, "little"), track.starts.tobytes(), track.lengths.tobytes()]
    stream = zlib.compressobj(1, strategy=zlib.Z_RLE)
    head = b"".join([*map(stream.compress, pausing([*first, *widths], 20)), stream.flush()])
    return [len(head).to_bytes(4, "little"), head, *planes], powers.tolist()


def unpacked(data: memoryview, steps: int, order: int, powers: list[int]) -> tuple[np.ndarray, ...]:
    """The starts, the lengths and the terms."""
    size, width = int.from_bytes(data[:4], "little"), len(powers)
    head, data = zlib.decompress(data[4 : 4 + size]), data[4 + size :]
    if zlib.crc32(data) != int.from_bytes(head[:4], "little"):
        raise ValueError("The checksum is wrong")
    starts, lengths = np.frombuffer(head, "<f8", 2 * steps, 4).reshape(2, steps).copy()
    finer, quanta, place = _finer(lengths, order), 2.0 ** np.array(powers), 4 + 16 * steps
    terms, reached = np.empty((steps, order, width)), np.zeros(width, np.int64)
    for rows in _blocks(terms.shape):
        own = terms[rows]
        groups = -(-len(own) // ALIKE)
        widths = head[place : (place := place + groups * order * width)]
        table, data = from_planes(widths, data, ALIKE)
        counts = table.reshape(ALIKE, groups, -1).swapaxes(0, 1)
        own[:] = counts = counts.reshape(groups * ALIKE, order, width)[: len(own)]
        rises = counts[:, 1] >> finer[rows, 1]
        ends = reached + (counts[:, 0] + rises).cumsum(axis=0)
        own[:, 0], reached = ends - rises, ends[-1]
        own *= quanta
        own *= 2.0 ** -finer[rows]
    return starts, lengths, terms


def _powers(track: Trajectory) -> tuple[np.ndarray, bool]:
    """And whether all terms are finite."""
    builder, is_finite = track.builder, True
    low, high = np.full(track.terms.shape[1:], np.inf), np.full(track.terms.shape[1:], -np.inf)
    for rows in _blocks(track.terms.shape):
        terms = track.terms[rows]
        ends = terms.min(axis=0), terms.max(axis=0)
        if not np.isfinite(ends).all():
            terms, is_finite = np.nan_to_num(terms), False
            ends = terms.min(axis=0), terms.max(axis=0)
        low, high = np.minimum(low, ends[0]), np.maximum(high, ends[1])
        pause()
    sizes, unit = np.maximum(high, -low), min(builder.size, 1.0)
    motion = high[0] - low[0] + sizes[1:].max(axis=0)
    quanta = (
        QUANTUM * builder.mechanism.accuracy * unit * np.clip(motion / (SMALL * unit), FINEST, 1.0)
    )
    quanta[builder.model.state.speeds :] *= SPEEDS
    coarsest = np.maximum(quanta, sizes.max(axis=0) * 2.0**-50)
    return np.floor(np.log2(coarsest)).astype(int), is_finite


def _blocks(shape: tuple[int, ...]) -> list[slice]:
    steps, order, width = shape
    size = ALIKE * (1 + WORDS_AT_ONCE // (ALIKE * order * max(width, 1)))
    return [slice(start, start + size) for start in range(0, steps, size)]


def _finer(lengths: np.ndarray, order: int) -> np.ndarray:
    """(steps, terms, 1): the further bits that each term is given."""
    bits = np.clip(np.frexp(SHORT_STEP)[1] - np.frexp(lengths)[1], 0, 10).astype(np.int64)
    return np.asarray((np.outer(bits, np.arange(order) > 0) - COARSER)[..., None])
