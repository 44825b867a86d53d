"""Puts back what recorders lose: whole turns of an angle, and rows where tracking was lost."""

import math

import numpy as np

from ...solver.errors import TrunnionError
from ...solver.spatial.frames import without_flips

SLACK = 1e-3  # radians, for rounding in the file
FEWEST_SAMPLES = 20  # rows; fewer may be key poses, which can be any way apart
LONGEST_SAMPLE = 0.5  # seconds


def unwrapped(angles: np.ndarray, times: np.ndarray, lines: np.ndarray, heading: str) -> np.ndarray:
    """A step of over half a turn is a wrap or a true turn. Refuses if the rows do not tell."""
    if np.ptp(angles) > math.tau + SLACK:
        return angles  # it counts its turns
    steps = np.diff(angles)
    is_jump = np.abs(steps) > math.pi + SLACK
    turns = np.sign(steps) * is_jump
    short = steps - math.tau * turns
    plain = np.pad(np.where(is_jump, 0.0, steps), 1)
    is_whole = np.abs(short) < SLACK
    goes_on = ~is_whole & ((plain[:-2] * short > 0) | (plain[2:] * short > 0))
    is_long = len(angles) >= FEWEST_SAMPLES
    is_sampled = is_long & (~is_whole | (np.diff(times) <= LONGEST_SAMPLE))
    wraps = is_jump & (goes_on | is_sampled)
    for row in np.flatnonzero(is_jump & ~wraps & (~is_whole | is_long)):
        raise TrunnionError(
            f"line {lines[row + 1]}, under {heading!r}: the angle may have turned by"
            f" {math.degrees(steps[row]):.4g}° or by {math.degrees(short[row]):.4g}°."
            " Add rows between, less than half a turn apart"
        )
    return angles - math.tau * np.append(0, np.cumsum(turns * wraps))


def bridged(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Gaps are crossed in a straight line, where a spline would swing wide. The ends hold."""
    known = ~np.isnan(values)
    return np.interp(times, times[known], values[known])


def bridged_quaternions(quaternions: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The short way round, whichever sign the tracker comes back with."""
    known = ~np.isnan(quaternions).any(axis=1)
    aligned = np.full_like(quaternions, np.nan)
    aligned[known] = without_flips(quaternions[known])
    return np.column_stack([bridged(each, times) for each in aligned.T])
