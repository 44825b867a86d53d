"""Angles of a sequence of rotations. They accumulate, and pass smoothly through gimbal poses."""

import numpy as np

from ..spatial.frames import matrix_quaternion, without_flips

# An arrow shorter than this has no direction of its own: float32 poses are that noisy.
SHORTEST = 2e-6


def zxz(Q: np.ndarray) -> np.ndarray:
    """psi, theta and phi."""
    w, x, y, z = _quaternions(Q)
    total, difference, middle = _euler(w + 1j * z, x + 1j * y)
    return _from_first_turn(total + difference, middle, total - difference)


def zyx(Q: np.ndarray) -> np.ndarray:
    """Yaw, pitch and roll."""
    w, x, y, z = _quaternions(Q)
    total, difference, middle = _euler(w - y + 1j * (z + x), w + y + 1j * (z - x))
    return _from_first_turn(total + difference, middle - np.pi / 2, total - difference)


def projected(Q: np.ndarray) -> np.ndarray:
    """AX, AY and AZ."""
    arrows = (
        Q[:, 2, 2] - 1j * Q[:, 1, 2],
        Q[:, 2, 2] + 1j * Q[:, 0, 2],
        Q[:, 0, 0] + 1j * Q[:, 1, 0],
    )
    return np.column_stack([_accumulated(each) for each in arrows])


def _quaternions(Q: np.ndarray) -> np.ndarray:
    return without_flips(matrix_quaternion(Q)).T


def _euler(by_sum: np.ndarray, by_difference: np.ndarray) -> tuple[np.ndarray, ...]:
    """Half the sum and half the difference of the outer angles, and the middle angle.

    The arrows point along those halves, and their lengths are the cosine and the sine of half the
    middle angle. In a gimbal pose one shrinks through zero, and its line stays where it was.
    """
    total, difference = _line(by_sum), _line(by_difference)
    if total is None:
        total = difference
    assert total is not None
    if difference is None:
        difference = total  # the first angle takes all of the turn
    cosine = (by_sum * np.exp(-1j * total)).real
    sine = (by_difference * np.exp(-1j * difference)).real
    return total, difference, 2.0 * np.unwrap(np.arctan2(sine, cosine))


def _line(arrows: np.ndarray) -> np.ndarray | None:
    known = np.flatnonzero(np.abs(arrows) > SHORTEST)
    if not len(known):
        return None
    directions = np.unwrap(np.angle(arrows[known]), period=np.pi)
    return np.asarray(np.interp(np.arange(len(arrows)), known, directions))


def _from_first_turn(*angles: np.ndarray) -> np.ndarray:
    values = np.column_stack(angles)
    return np.asarray(values - 2.0 * np.pi * np.ceil(values[0] / (2.0 * np.pi) - 0.5 - 1e-9))


def _accumulated(arrows: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(np.abs(arrows) > SHORTEST)
    if not len(known):
        return np.zeros(len(arrows))
    directions = np.angle(arrows[known])
    steps = np.angle(arrows[known[1:]] / arrows[known[:-1]])
    # An arrow that shrinks through zero flips. Flipping to and fro adds up to no turn.
    flips = np.flatnonzero(np.abs(steps) > np.pi - 1e-3)
    steps[flips] = steps[flips] % (2.0 * np.pi) - 2.0 * np.pi * (np.arange(len(flips)) % 2)
    angles = directions[0] + np.concatenate([[0.0], np.cumsum(steps)])
    return np.asarray(
        angles[np.maximum(np.searchsorted(known, range(len(arrows)), "right") - 1, 0)]
    )
