"""Euler angles as Blender means them: "XYZ" turns about X first, so X is innermost.

Angles are always stored as (x, y, z), whatever the order.
"""

from functools import cache

import numpy as np

from .poses import Array

ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
TURN = 2.0 * np.pi
# Below this cosine of the middle angle, only the sum of the other two is known.
GIMBAL_LOCK = 1e-6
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


def rotation(angles: Array, order: str) -> Array:
    i, j, k, hand = _axes(order)
    ci, cj, ck = np.cos(angles).T[[i, j, k]]
    si, sj, sk = hand * np.sin(angles).T[[i, j, k]]
    R = np.empty((len(angles), 3, 3))
    R[:, i, i], R[:, i, j], R[:, i, k] = cj * ck, si * sj * ck - ci * sk, ci * sj * ck + si * sk
    R[:, j, i], R[:, j, j], R[:, j, k] = cj * sk, si * sj * sk + ci * ck, ci * sj * sk - si * ck
    R[:, k, i], R[:, k, j], R[:, k, k] = -sj, si * cj, ci * cj
    return R


def _principal(R: Array, order: str, locked_inner: Array | float = 0.0) -> Array:
    """Angles with the middle one within 90 degrees. In gimbal lock the inner one is as given."""
    i, j, k, hand = _axes(order)
    cos_middle = np.sqrt(R[:, k, j] ** 2 + R[:, k, k] ** 2)
    inner = np.arctan2(R[:, k, j], R[:, k, k])
    inner = np.where(cos_middle < GIMBAL_LOCK, hand * locked_inner, inner)
    # The outer angle is what the inner one leaves, so the three are right together near lock.
    s, c = np.sin(inner), np.cos(inner)
    angles = np.empty((3, len(R))).T  # each angle's values adjacent, which halves the time
    angles[:, i] = inner
    angles[:, j] = np.arctan2(-R[:, k, i], cos_middle)
    angles[:, k] = np.arctan2(s * R[:, i, k] - c * R[:, i, j], c * R[:, j, j] - s * R[:, j, k])
    return hand * angles


def _twin(angles: Array, order: str) -> Array:
    """The other three angles that give the same rotation."""
    twin = angles + np.pi
    middle = _axes(order)[1]
    twin[:, middle] = np.pi - angles[:, middle]
    return twin


def _distance(angles: Array, others: Array) -> Array:
    return np.abs(wrapped(angles - others)).sum(axis=1)


def angles_near(R: Array, order: str, guide: Array) -> Array:
    """Of all the angles that give `R`, those nearest to `guide`."""
    angles = _principal(R, order, guide[:, _axes(order)[0]])
    distance = _distance(angles, guide)
    if distance.max(initial=0.0) > np.pi:  # the two sets are at least a turn apart
        twin = _twin(angles, order)
        angles = np.where((_distance(twin, guide) < distance)[:, None], twin, angles)
    return angles + TURN * np.round((guide - angles) / TURN)


def accumulated(R: Array, order: str, anchor: int = 0) -> Array:
    """Angles of a sequence of rotations, each nearest to its neighbour's, and least at `anchor`."""
    _, j, k, _ = _axes(order)
    angles = _principal(R, order)
    locked = R[:, k, j] ** 2 + R[:, k, k] ** 2 < GIMBAL_LOCK**2
    if locked.any():
        last_free = np.maximum.accumulate(np.where(locked, 0, np.arange(len(R))))
        angles = _principal(R, order, angles[last_free, _axes(order)[0]])
    distance = _distance(angles[1:], angles[:-1])
    if distance.max(initial=0.0) > np.pi:
        twin = _twin(angles, order)
        swapped = np.concatenate([[0], np.cumsum(_distance(twin[1:], angles[:-1]) < distance)])
        angles = np.where(((swapped - swapped[anchor]) % 2 == 1)[:, None], twin, angles)
    turns = np.cumsum(np.round(np.diff(angles, axis=0, prepend=angles[:1]) / TURN), axis=0)
    angles = angles - TURN * turns
    return angles - TURN * np.round(angles[anchor] / TURN)


def best_order(R: Array, anchor: int = 0) -> str:
    """The order in which the two lesser angles vary least, with the middle one clear of 90°."""

    def merit(order: str) -> tuple[bool, float]:
        angles = accumulated(R, order, anchor)
        near_lock = np.abs(angles[:, _axes(order)[1]]).max() > CLEAR_OF_LOCK
        lesser = np.sort(np.ptp(angles, axis=0))[:2].sum()
        # Rounded, so that noise does not choose between orders that are equally good.
        return bool(near_lock), round(float(lesser), 6)

    return min(ORDERS, key=merit)
