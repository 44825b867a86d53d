"""Eases a body that is aimed in the world, as an Absolute one is, towards its linkage's reach.

It has no one coordinate to bound. So its largest component is eased, and the others keep step.
"""

from collections.abc import Callable

import numpy as np

from .entries import Entry
from .grid import survey_frames
from .poses import Array, Values
from .reach import eased

RUNGS = 40
STALLED = 0.05  # of the rate at which the body followed at first
NO_STEP = 1e-7  # what is left of the poser's own error

Trial = Callable[[Array, Array], Array]  # frames, a row of factors each -> the body's displacements


def eased_factors(entry: Entry, size: float, trial: Trial) -> tuple[Values, Array]:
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
        # Past half a turn, a pose is the same as a nearer one.
        most = np.pi / max(added[row, 3:].max(), np.pi)
        return true[row, main] + away * _stalling_share(trial, grid[row], factors[row], most)

    low, high = limit(-1.0), limit(1.0)
    beyond = grid[(wanted < low) | (wanted > high)]

    def lowered(frames: Array) -> Array:
        own = entry.factors(frames)
        far = own[:, main] * entry.departure.components(frames)[:, main]
        share = np.divide(eased(far, 0.0, low, high), far, out=np.ones(len(far)), where=far != 0)
        return np.where(entry.changed, own * share[:, None], own)

    return lowered if len(beyond) else entry.factors, beyond


def _stalling_share(trial: Trial, frame: float, factors: Array, most: float) -> float:
    """How far from the true pose to the wanted one the body follows. Infinite if all the way."""

    def rates(shares: Array) -> Array:
        poses = trial(np.full(len(shares), frame), 1.0 + shares[:, None] * (factors - 1.0))
        return np.linalg.norm(np.diff(poses, axis=0), axis=(1, 2)) / np.diff(shares)

    least = min(most / 8, 0.5 / np.abs(factors - 1.0).max())
    shares = np.append(0.0, np.geomspace(least, most, RUNGS))
    coarse = rates(shares)
    stalls = np.flatnonzero(coarse < STALLED * coarse[0])
    if not len(stalls) or coarse[0] * (shares[2] - shares[1]) < NO_STEP:
        return np.inf
    shares = np.linspace(shares[stalls[0] - 1], shares[stalls[0] + 1], RUNGS)
    # The rung before the stall was still within reach, as far as one can tell.
    return float(shares[max(int(np.argmax(rates(shares) < STALLED * coarse[0])) - 1, 0)])
