"""A track's polynomials in few bytes: rounded to far below the solver's own error, and deflated."""

import zlib

import numpy as np

from ..solver.results.motion import Trajectory

QUANTUM = 1e-4  # of the accuracy: a tenth of the error that one step is allowed
SMALL = 1e-3  # of a unit: a column that moves less is rounded more finely, down to
FINEST = 1e-4  # times as finely, so that enlarging it shows nothing
SHORT_STEP = 2e-3  # s: a shorter one is rounded more finely too, since its slope counts
SPEEDS = 16.0  # times as coarsely: they place nothing
COARSER = np.array([0, 0, 1, 2, 3, 4, 5, 6])  # bits by term, as its greatest weight is smaller
STEPS_AT_ONCE = 256


def packed(track: Trajectory) -> tuple[bytes, list[int]]:
    """Also the power of two that each column is a multiple of."""
    builder, terms = track.builder, np.nan_to_num(track.terms)
    unit, largest = min(builder.size, 1.0), np.abs(terms).max(axis=(0, 1), initial=0.0)
    motion = np.ptp(terms[:, 0], axis=0) + np.abs(terms[:, 1:]).max(axis=(0, 1), initial=0.0)
    quanta = (
        QUANTUM * builder.mechanism.accuracy * unit * np.clip(motion / (SMALL * unit), FINEST, 1.0)
    )
    quanta[builder.model.state.speeds :] *= SPEEDS
    powers = np.floor(np.log2(np.maximum(quanta, largest * 2.0**-50))).astype(int)
    deflater = zlib.compressobj(1, strategy=zlib.Z_RLE)
    pieces = [deflater.compress(_planes(np.stack([track.starts, track.lengths]).view(np.uint64)))]
    for rows in _blocks(len(terms)):
        finer = _finer(track.lengths[rows], terms.shape[1])
        counts = np.rint(terms[rows] * 2.0**-powers * 2.0**finer).astype(np.int64)
        # A step starts where the last one ended, but for the closing of loops.
        counts[1:, 0] -= (counts[:, 0] + (counts[:, 1] >> finer[:, 1]))[:-1]
        folded = ((counts << 1) ^ (counts >> 63)).view(np.uint64)
        pieces += [deflater.compress(_planes(folded[:, term].T)) for term in range(terms.shape[1])]
    return b"".join([*pieces, deflater.flush()]), powers.tolist()


def unpacked(data: bytes, steps: int, order: int, powers: list[int]) -> tuple[np.ndarray, ...]:
    """The starts, the lengths and the terms."""
    stream, width = memoryview(zlib.decompress(data)), len(powers)
    times, stream = _numbers(stream, (2, steps))
    starts, lengths = times.view(np.float64)
    terms = np.empty((steps, order, width))
    for rows in _blocks(steps):
        finer = _finer(lengths[rows], order)
        counts = np.empty((len(finer), order, width), dtype=np.int64)
        for term in range(order):
            folded, stream = _numbers(stream, (width, len(finer)))
            counts[:, term] = ((folded >> np.uint64(1)) ^ -(folded & np.uint64(1))).view(np.int64).T
        counts[1:, 0] += (counts[:, 1] >> finer[:, 1])[:-1]
        counts[:, 0] = counts[:, 0].cumsum(axis=0)
        terms[rows] = counts * 2.0 ** np.array(powers) * 2.0**-finer
    return starts, lengths, terms


def _blocks(steps: int) -> list[slice]:
    return [slice(start, start + STEPS_AT_ONCE) for start in range(0, steps, STEPS_AT_ONCE)]


def _finer(lengths: np.ndarray, order: int) -> np.ndarray:
    """(steps, terms, 1): the further bits that each term is given."""
    bits = np.clip(np.frexp(SHORT_STEP)[1] - np.frexp(lengths)[1], 0, 10).astype(np.int64)
    return np.asarray((np.outer(bits, np.arange(order) > 0) - COARSER)[..., None])


def _planes(numbers: np.ndarray) -> bytes:
    """The count of bytes that the largest needs, then all the lowest bytes, and so on."""
    count = (int(numbers.max(initial=0)).bit_length() + 7) // 8
    each = np.ascontiguousarray(numbers, "<u8").view(np.uint8).reshape(-1, 8)
    return bytes([count]) + each[:, :count].T.tobytes()


def _numbers(stream: memoryview, shape: tuple[int, int]) -> tuple[np.ndarray, memoryview]:
    size, count = shape[0] * shape[1], stream[0]
    each = np.zeros((size, 8), dtype=np.uint8)
    each[:, :count] = np.frombuffer(stream[1:], np.uint8, size * count).reshape(count, size).T
    return each.view("<u8").reshape(shape), stream[1 + size * count :]
