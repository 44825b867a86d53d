"""Piecewise polynomials through samples, laid out for look-up in compiled code."""

import numpy as np

from ..compiler.inputs import Lookup
from .frames import without_flips
from .values import Guide, Table

POWERS = 5  # a cubic, and room for its integral


def table_pieces(table: Table) -> Lookup:
    """Each row is a piece's origin and then its coefficients, lowest power first."""
    x, y = np.array(table.x, dtype=float), np.array(table.y, dtype=float)[:, None]
    if table.interpolation == "linear":
        pieces = np.zeros((len(x) - 1, 1, POWERS))
        pieces[..., 0], pieces[..., 1] = y[:-1], np.diff(y, axis=0) / np.diff(x)[:, None]
    else:
        x, y, pieces = _fit(x, y, np.array([table.noise]))
    return _with_ends(x, y, pieces, table.outside == "extrapolate")


def time_pieces(table: Table) -> Lookup:
    """Of a table in time, which holds its first value during a run-up."""
    pieces = table_pieces(table)
    if table.x[0] > 0.0:
        return pieces
    rows = pieces.rows.copy()
    rows[0, 2:] = 0.0
    return Lookup(pieces.breaks, rows)


def path_pieces(path: Guide) -> Lookup:
    """Seven channels: the position, and the rotation's quaternion."""
    rotations = np.array(path.rotations, dtype=float)
    rotations = without_flips(rotations / np.linalg.norm(rotations, axis=1, keepdims=True))
    noise = np.array([path.position_noise] * 3 + [0.5 * path.rotation_noise] * 4)
    x, y, pieces = _fit(
        np.array(path.times, dtype=float), np.hstack([path.positions, rotations]), noise
    )
    return _with_ends(x, y, pieces, extrapolate=False)


def spline_pieces(x: np.ndarray, y: np.ndarray) -> Lookup:
    """Through all rows of y, and straight on beyond the ends."""
    return _with_ends(x, y, _cubics(x, y), extrapolate=True)


def derivative(lookup: Lookup) -> Lookup:
    coefficients = lookup.rows[:, 1:].reshape(len(lookup.rows), -1, POWERS)
    lowered = np.roll(coefficients * np.arange(POWERS), -1, axis=2).reshape(len(lookup.rows), -1)
    return Lookup(lookup.breaks, np.column_stack([lookup.rows[:, 0], lowered]))


def with_slopes(lookup: Lookup) -> Lookup:
    """With as many channels again, which are the first ones' derivatives."""
    return Lookup(lookup.breaks, np.hstack([lookup.rows, derivative(lookup).rows[:, 1:]]))


def integral(lookup: Lookup) -> Lookup:
    """Of a table of one channel, from x = 0."""
    rows = lookup.rows.copy()
    rows[:, 2:] = rows[:, 1:-1] / np.arange(1, POWERS)
    rows[:, 1] = 0.0
    ends = _values(rows[:-1, 1:], lookup.breaks - rows[:-1, 0])
    rows[1:, 1] = np.cumsum(ends)
    rows[:, 1] -= values_at(Lookup(lookup.breaks, rows), np.zeros(1))[0, 0]
    return Lookup(lookup.breaks, rows)


def values_at(lookup: Lookup, x: np.ndarray) -> np.ndarray:
    """A row for each x, and a column for each channel."""
    rows = lookup.rows[np.searchsorted(lookup.breaks, x, side="right")]
    return _values(rows[:, 1:].reshape(len(x), -1, POWERS), (x - rows[:, 0])[:, None])


def _values(coefficients: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return np.sum(coefficients * offsets[..., None] ** np.arange(POWERS), axis=-1)


def _with_ends(x: np.ndarray, y: np.ndarray, pieces: np.ndarray, extrapolate: bool) -> Lookup:
    ends = np.zeros((2, y.shape[1], POWERS))
    ends[..., 0] = y[[0, -1]]
    if extrapolate and len(pieces):
        powers = np.arange(1, POWERS)
        ends[0, :, 1] = pieces[0, :, 1]
        ends[1, :, 1] = pieces[-1, :, 1:] @ (powers * (x[-1] - x[-2]) ** (powers - 1))
    coefficients = np.concatenate([ends[:1], pieces, ends[1:]]).reshape(len(x) + 1, -1)
    return Lookup(x, np.column_stack([np.concatenate([x[:1], x]), coefficients]))


def _fit(x: np.ndarray, y: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, ...]:
    """A spline through as few of the samples as will pass the rest within their noise.

    Through all of them, it would turn the noise into accelerations.
    """
    kept = np.arange(len(x)) if not noise.any() else np.unique([0, len(x) - 1])
    allowed = 2.0 * np.maximum(noise, 1e-12 * np.abs(y).max(axis=0) + 1e-300)
    while True:
        pieces = _cubics(x[kept], y[kept])
        if len(kept) == len(x):
            return x, y, pieces
        piece = np.minimum(np.searchsorted(kept, np.arange(len(x)), side="right"), len(pieces)) - 1
        misses = np.abs(_values(pieces[piece], (x - x[kept][piece])[:, None]) - y) > allowed
        failing = np.unique(piece[misses.any(axis=1)])
        halved = np.union1d(kept, (kept[failing] + kept[failing + 1]) // 2)
        if len(halved) == len(kept):
            return x[kept], y[kept], pieces
        kept = halved


def _cubics(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The twice differentiable cubic spline, as (pieces, channels, powers)."""
    pieces = np.zeros((len(x) - 1, y.shape[1], POWERS))
    if len(x) > 1:
        widths = np.diff(x)[:, None]
        chords = np.diff(y, axis=0) / widths
        slopes = _slopes(widths[:, 0], chords)
        excess = (slopes[:-1] + slopes[1:] - 2.0 * chords) / widths
        pieces[..., 0], pieces[..., 1] = y[:-1], slopes[:-1]
        pieces[..., 2], pieces[..., 3] = (chords - slopes[:-1]) / widths - excess, excess / widths
    return pieces


def _slopes(h: np.ndarray, chords: np.ndarray) -> np.ndarray:
    """With not-a-knot ends, so that any cubic comes back exactly."""
    if len(h) == 1:
        return np.vstack([chords, chords])
    if len(h) == 2:
        bend = (chords[1] - chords[0]) / (h[0] + h[1])
        return np.array([chords[0] - bend * h[0], chords[0] + bend * h[0], chords[1] + bend * h[1]])

    def end(near: int, far: int) -> np.ndarray:
        span = h[near] + h[far]
        return ((h[near] + 2.0 * span) * h[far] * chords[near] + h[near] ** 2 * chords[far]) / span

    below = [0.0, *h[1:], h[-1] + h[-2]]
    diagonal = [h[1], *(2.0 * (h[:-1] + h[1:])), h[-2]]
    above = [h[0] + h[1], *h[:-1]]
    inner = 3.0 * (h[1:, None] * chords[:-1] + h[:-1, None] * chords[1:])
    slopes = np.vstack([end(0, 1), inner, end(-1, -2)])
    for row in range(1, len(slopes)):
        factor = below[row] / diagonal[row - 1]
        diagonal[row] -= factor * above[row - 1]
        slopes[row] -= factor * slopes[row - 1]
    slopes[-1] /= diagonal[-1]
    for row in range(len(slopes) - 2, -1, -1):
        slopes[row] = (slopes[row] - above[row] * slopes[row + 1]) / diagonal[row]
    return slopes
