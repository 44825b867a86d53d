"""Eases a body that is aimed in the world, as an Absolute one is, towards its linkage's reach.

It has no one coordinate to bound. So its largest component is eased, and the others keep step.
"""

from collections.abc import Callable

import numpy as np

from ..spatial.poses import Array, ValueFunction
from .entries import Entry
from .grid import survey_frames
from .reach import eased

RUNGS = 40
STALLED = 0.2  # of how well the body followed at first
IMMOBILE = 1e-3  # a body that makes less of its first step cannot go that way at all
NO_STEP = 1e-7  # a smaller one is lost in the poser's own error
SHORT_WAY = 0.8 * np.pi  # a body that is aimed further round may turn the other way

Trial = Callable[[Array, Array], Array]  # frames, a row of factors each -> the body's corrections


def eased_factors(entry: Entry, size: float, trial: Trial) -> tuple[ValueFunction, Array]:
    """Factors that keep the body within reach, and the frames at which its own would not."""
    grid = survey_frames(entry.departure.whole_frames)
    true, factors = entry.departure.components(grid), entry.factors(grid)
    added = np.abs(true * (factors - 1.0))
    main = int((added.max(axis=0) / np.repeat([size, 1.0], 3)).argmax())
    wanted = (true * factors)[:, main]

    def limit(side: float) -> float:
        row = (side * wanted).argmax()
        away = wanted[row] - true[row, main]
        if side * away <= 0:
            return side * np.inf
        most = SHORT_WAY / max(added[row, 3:].sum(), SHORT_WAY)
        share = _stalling_share(entry, size, trial, grid[row], factors[row], most)
        return true[row, main] + away * share

    low, high = limit(-1.0), limit(1.0)
    beyond = grid[(wanted < low) | (wanted > high)]

    def lowered(frames: Array) -> Array:
        own = entry.factors(frames)
        far = own[:, main] * entry.departure.components(frames)[:, main]
        share = np.divide(eased(far, 0.0, low, high), far, out=np.ones(len(far)), where=far != 0)
        return np.where(entry.changed, own * share[:, None], own)

    return lowered if len(beyond) else entry.factors, beyond


def _stalling_share(
    entry: Entry, size: float, trial: Trial, frame: float, factors: Array, most: float
) -> float:
    """How far from the true pose to the wanted one the body follows. Infinite if all the way."""

    def followed(shares: Array) -> Array:
        """How much of each step from one share to the next the body makes."""
        frames, rows = np.full(len(shares), frame), 1.0 + shares[:, None] * (factors - 1.0)
        X_Wc = entry.departure.X_Wc(frames)
        wanted, made = (
            np.diff((change @ X_Wc)[:, :3] / (1.0, 1.0, 1.0, size), axis=0)
            for change in (entry.departure.change(frames, rows), trial(frames, rows))
        )
        lengths = np.square(wanted).sum(axis=(1, 2))
        shares_made = (wanted * made).sum(axis=(1, 2)) / np.maximum(lengths, NO_STEP**2)
        return np.where(lengths > NO_STEP**2, shares_made, np.nan)

    least = min(most / 8, 0.5 / np.abs(factors - 1.0).max())
    shares = np.append(0.0, np.geomspace(least, most, RUNGS))
    coarse = followed(shares)
    stalls = np.flatnonzero(coarse < STALLED * coarse[0])
    if not (len(stalls) and coarse[0] > IMMOBILE):
        return np.inf
    shares = np.linspace(shares[stalls[0] - 1], shares[stalls[0] + 1], RUNGS)
    return float(shares[np.argmax(followed(shares) < STALLED * coarse[0])])


def stages(entry: Entry, factors: ValueFunction) -> int:
    """In how many steps to turn a body, so that a gear that it drives loses no turn."""
    grid = survey_frames(entry.departure.whole_frames)
    added = entry.departure.components(grid) * (factors(grid) - 1.0)
    return 1 + int(np.abs(added[:, 3:]).sum(axis=1).max() / SHORT_WAY)


def part_way(factors: ValueFunction, share: float) -> ValueFunction:
    return lambda frames: 1.0 + share * (factors(frames) - 1.0)
