"""Euler angles as Blender means them: "XYZ" turns about X first, so X is innermost.

Angles are stored as (x, y, z), whatever the order. The measures `zxz`, `zyx` and `projected` are
the exception. They have no guide to follow, and pass smoothly through gimbal lock.
"""

from functools import cache

import numpy as np

from .frames import matrix_quaternion, without_flips
from .poses import Array, Mask, stack

ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
TURN = 2.0 * np.pi
# Below this cosine of the middle angle, only the sum of the other two is known.
GIMBAL_LOCK = 1e-6
# An arrow shorter than this has no direction of its own: float32 poses are that noisy.
SHORTEST = 2e-6
# Sets of angles that each differ by less than this are nearer than any equivalent ones.
NEAR = np.pi / 3
# Auto avoids orders whose middle angle passes this.
CLEAR_OF_LOCK = np.radians(75.0)


@cache
def _axes(order: str) -> tuple[int, int, int, float]:
    """The inner, middle and outer axis, and whether they are right-handed (1) or not (-1)."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    return i, j, k, 1.0 if (j - i) % 3 == 1 else -1.0


def wrapped(angles: Array) -> Array:
    """The same angles in (-pi, pi]."""
    return angles - TURN * np.ceil(angles / TURN - 0.5)


def rotation(angles: Array, order: str, out: Array | None = None) -> Array:
    i, j, k, hand = _axes(order)
    (ci, si), (cj, sj), (ck, sk) = (_cos_sin(angles[:, axis], hand) for axis in (i, j, k))
    R = stack(len(angles), 3) if out is None else out
    sisj, cisj = si * sj, ci * sj
    R[:, i, i], R[:, i, j], R[:, i, k] = cj * ck, sisj * ck - ci * sk, cisj * ck + si * sk
    R[:, j, i], R[:, j, j], R[:, j, k] = cj * sk, sisj * sk + ci * ck, cisj * sk - si * ck
    R[:, k, i], R[:, k, j], R[:, k, k] = -sj, si * cj, ci * cj
    return R


def _cos_sin(angles: Array, hand: float) -> tuple[Array | float, Array]:
    if np.abs(angles).max(initial=0.0) < 1e-8:  # exact in float64, for two of a hinge's three
        return 1.0, hand * angles
    return np.cos(angles), hand * np.sin(angles)


def principal(R: Array, order: str) -> Array:
    """Angles with the middle one within 90 degrees. In gimbal lock the inner one is zero."""
    i, j, k, hand = _axes(order)
    s, c = R[:, k, j], R[:, k, k]  # of the inner angle, times the cosine of the middle one
    cos_middle = np.sqrt(s * s + c * c)
    if (locked := cos_middle < GIMBAL_LOCK).any():
        s, c = np.where(locked, 0.0, s), np.where(locked, 1.0, c)
    angles = np.empty((3, len(R))).T  # each angle's values adjacent, which halves the time
    np.arctan2(s, c, out=angles[:, i])
    np.arctan2(-R[:, k, i], cos_middle, out=angles[:, j])
    # The outer angle is what the inner one leaves, so the three are right together near lock.
    np.arctan2(s * R[:, i, k] - c * R[:, i, j], c * R[:, j, j] - s * R[:, j, k], out=angles[:, k])
    return angles if hand > 0 else -angles


def _twin(angles: Array, order: str) -> Array:
    """The other three angles that give the same rotation."""
    twin = angles + np.pi
    middle = _axes(order)[1]
    twin[:, middle] = np.pi - angles[:, middle]
    return twin


def _distance(angles: Array, others: Array) -> Array:
    return np.abs(wrapped(angles - others)).sum(axis=1)


def _is_locked(angles: Array, order: str) -> Mask:
    return np.abs(np.abs(angles[:, _axes(order)[1]]) - np.pi / 2) < GIMBAL_LOCK


def _with_inner(angles: Array, order: str, locked: Mask, inner: Array) -> Array:
    """The same rotations, with the given inner angle wherever they are in gimbal lock."""
    i, j, k, hand = _axes(order)
    angles, shift = angles.copy(order="K"), np.where(locked, inner - angles[:, i], 0.0)
    angles[:, i] += shift
    angles[:, k] += hand * np.sign(angles[:, j]) * shift
    return angles


def nearest(angles: Array, order: str, guide: Array) -> Array:
    """Of all the angles that turn as these principal ones do, those nearest to `guide`."""
    if (locked := _is_locked(angles, order)).any():
        angles = _with_inner(angles, order, locked, guide[:, _axes(order)[0]])
    apart = guide - angles
    if np.abs(apart).max(initial=0.0) < NEAR:
        return angles
    turns = TURN * np.rint(apart / TURN)
    distance = np.abs(apart - turns).sum(axis=1)
    if distance.max() > np.pi:  # the two sets are at least a turn apart
        twin = _twin(angles, order)
        angles = np.where((_distance(twin, guide) < distance)[:, None], twin, angles)
        turns = TURN * np.rint((guide - angles) / TURN)
    return angles + turns


def angles_near(R: Array, order: str, guide: Array) -> Array:
    """Of all the angles that give `R`, those nearest to `guide`."""
    return nearest(principal(R, order), order, guide)


def unwound(angles: Array, order: str, counts: np.ndarray, guides: Array) -> Array:
    """Sequences of principal angles, laid end to end, each made to run on from its guide."""
    firsts = np.cumsum(counts) - counts
    starts, locked = nearest(angles[firsts], order, guides), _is_locked(angles, order)
    angles = angles.copy(order="K")
    angles[firsts], locked[firsts] = starts, False
    if locked.any():
        last_free = np.maximum.accumulate(np.where(locked, 0, np.arange(len(angles))))
        angles = _with_inner(angles, order, locked, angles[last_free, _axes(order)[0]])

    is_break = np.append(True, np.abs(angles.T[:, 1:] - angles.T[:, :-1]).max(axis=0) >= NEAR)
    is_break[firsts] = True
    if len(breaks := np.flatnonzero(is_break)) == len(firsts):
        return angles
    # From one break to the next, all angles are changed in the same way.
    beginnings = breaks.searchsorted(firsts)

    def so_far(changes: Array | Mask) -> Array:
        total = np.cumsum(changes, axis=0)
        return np.asarray(total - total[beginnings].repeat(np.diff([*beginnings, len(total)]), 0))

    before, after = angles[breaks - 1], angles[breaks]
    swaps = _distance(_twin(after, order), before) < _distance(after, before)
    is_twin = (so_far(swaps) % 2 == 1)[:, None]
    before = np.where(np.roll(is_twin, 1), _twin(before, order), before)
    after = np.where(is_twin, _twin(after, order), after)
    shifts = np.pi * is_twin - TURN * so_far(np.rint((after - before) / TURN))
    lengths = np.diff(breaks, append=len(angles))
    angles[:, _axes(order)[1]] *= np.where(is_twin[:, 0], -1.0, 1.0).repeat(lengths)
    angles += shifts.T.repeat(lengths, axis=1).T
    return angles


def offsets(angles: Array, order: str, beside: Array, unwound: Array, guess: Array | None) -> Array:
    """`nearest(angles, order, unwound + guess) - unwound`, where `beside` is what was unwound.

    Most principal angles are near to those beside them, so that only a few need the search.
    """
    middle, apart = _axes(order)[1], angles - beside
    steepest = np.maximum(np.abs(angles[:, middle]), np.abs(beside[:, middle]))
    is_odd = (np.abs(apart.T).max(axis=0) >= NEAR) | (steepest > np.pi / 2 - GIMBAL_LOCK)
    half_turns = np.rint(unwound[:, middle] / np.pi).astype(np.int32)
    apart[:, middle] *= 1 - 2 * (half_turns & 1)
    if len(odd := np.flatnonzero(is_odd)):
        guide = unwound[odd] if guess is None else unwound[odd] + guess[odd]
        apart[odd] = nearest(angles[odd], order, guide) - unwound[odd]
    return apart


def accumulated(R: Array, order: str, anchor: int = 0) -> Array:
    """Angles of a sequence of rotations, each nearest to its neighbour's, and least at `anchor`."""
    least, middle = principal(R, order), _axes(order)[1]
    angles = unwound(least, order, np.array([len(R)]), least[:1])
    if abs(wrapped(angles[anchor, middle] - least[anchor, middle])) > 1e-9:
        angles = _twin(angles, order)
    return angles - TURN * np.round(angles[anchor] / TURN)


def turn_by(angles: Array, order: str, apart: Array) -> Array:
    """The angle through which rotations turn when their angles change by a little."""
    i, j, k, hand = _axes(order)
    squares = np.einsum("ni,ni->n", apart, apart)
    if (both := apart[:, i] * apart[:, k]).any():  # the inner and outer axes are not square
        squares = np.maximum(squares - 2.0 * hand * np.sin(angles[:, j]) * both, 0.0)
    return np.sqrt(squares)


def best_order(R: Array, anchor: int = 0) -> str:
    """The order in which the two lesser angles vary least, with the middle one clear of 90°."""

    def merit(order: str) -> tuple[bool, float]:
        angles = accumulated(R, order, anchor)
        near_lock = np.abs(angles[:, _axes(order)[1]]).max() > CLEAR_OF_LOCK
        lesser = np.sort(np.ptp(angles, axis=0))[:2].sum()
        # Rounded, so that noise does not choose between orders that are equally good.
        return bool(near_lock), round(float(lesser), 6)

    return min(ORDERS, key=merit)


def zxz(Q: Array) -> Array:
    """psi, theta and phi."""
    w, x, y, z = _quaternions(Q)
    total, difference, middle = _euler(w + 1j * z, x + 1j * y)
    return _from_first_turn(total + difference, middle, total - difference)


def zyx(Q: Array) -> Array:
    """Yaw, pitch and roll."""
    w, x, y, z = _quaternions(Q)
    total, difference, middle = _euler(w - y + 1j * (z + x), w + y + 1j * (z - x))
    return _from_first_turn(total + difference, middle - np.pi / 2, total - difference)


def projected(Q: Array) -> Array:
    """AX, AY and AZ."""
    arrows = (
        Q[:, 2, 2] - 1j * Q[:, 1, 2],
        Q[:, 2, 2] + 1j * Q[:, 0, 2],
        Q[:, 0, 0] + 1j * Q[:, 1, 0],
    )
    return np.column_stack([_bearing(each) for each in arrows])


def _quaternions(Q: Array) -> Array:
    return without_flips(matrix_quaternion(Q)).T


def _euler(by_sum: Array, by_difference: Array) -> tuple[Array, ...]:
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


def _line(arrows: Array) -> Array | None:
    known = np.flatnonzero(np.abs(arrows) > SHORTEST)
    if not len(known):
        return None
    directions = np.unwrap(np.angle(arrows[known]), period=np.pi)
    return np.asarray(np.interp(np.arange(len(arrows)), known, directions))


def _from_first_turn(*angles: Array) -> Array:
    values = np.column_stack(angles)
    return np.asarray(values - TURN * np.ceil(values[0] / TURN - 0.5 - 1e-9))


def _bearing(arrows: Array) -> Array:
    known = np.flatnonzero(np.abs(arrows) > SHORTEST)
    if not len(known):
        return np.zeros(len(arrows))
    directions = np.angle(arrows[known])
    steps = np.angle(arrows[known[1:]] / arrows[known[:-1]])
    # An arrow that shrinks through zero flips. Flipping to and fro adds up to no turn.
    flips = np.flatnonzero(np.abs(steps) > np.pi - 1e-3)
    steps[flips] = steps[flips] % TURN - TURN * (np.arange(len(flips)) % 2)
    angles = directions[0] + np.concatenate([[0.0], np.cumsum(steps)])
    return np.asarray(
        angles[np.maximum(np.searchsorted(known, range(len(arrows)), "right") - 1, 0)]
    )
