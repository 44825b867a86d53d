"""The joints that animated bodies seem to have, to judge by their keys."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ...multibody.bodies import Body
from ...multibody.joints import Joint
from ...spatial.frames import as_vector, quaternion_matrix, unit
from ...spatial.values import GROUND
from ..description import Mechanism

FEW = 6  # animated bodies: among more, only those that share a joint are compared
MOST_POSES = 64
EXACT = 1e-4  # of the motion: keys that stray further are not those of a joint


def keyed_joints(mechanism: Mechanism) -> Iterator[Joint]:
    """Between animated bodies and the ground, and among them."""
    keyed = {body.name: body for body in mechanism.bodies if body.path}
    jointed = {frozenset((joint.a, joint.b)) for joint in mechanism.joints}
    ends = frozenset().union(*jointed)
    names = sorted(keyed.keys() & ends)
    pairs = [(GROUND, name) for name in names if GROUND in ends]
    if len(names) <= FEW:
        pairs += combinations(names, 2)
    else:
        pairs += sorted((min(each), max(each)) for each in jointed if each <= keyed.keys())
    for a, b in pairs:
        if joint := _joint_between(keyed.get(a), keyed[b]):
            yield joint


def _joint_between(a: Body | None, b: Body) -> Joint | None:
    assert b.path
    times = np.intersect1d(b.path.times, a.path.times if a and a.path else b.path.times)
    if len(times) < 2:
        return None
    # Uneven, so that steady turning is not always caught at the same angle.
    times = times[np.unique(np.geomspace(1, len(times), MOST_POSES).astype(int)) - 1]
    D = _displacements(b, times)
    D = np.linalg.inv(_displacements(a, times)) @ D if a else D
    changes = D[:, :3, :3] - np.eye(3)
    shifts = changes @ b.com + D[:, :3, 3]
    names = (f"{b.name} (keys from {a.name if a else GROUND})", a.name if a else GROUND, b.name)
    noise = 10.0 * max(each.path.position_noise for each in (a, b) if each and each.path)
    _, turning, axes = np.linalg.svd(changes.reshape(-1, 3), full_matrices=False)
    if turning[0] < EXACT:
        _, spread, along = np.linalg.svd(shifts, full_matrices=False)
        if spread[0] <= noise or spread[1] > EXACT * spread[0] + noise:
            return None
        return Joint(names[0], "prismatic", *names[1:], b.com, _cleaned(along[0]))
    allowed = EXACT * np.abs(shifts).max() + noise + 1e-12
    if turning[2] > EXACT * turning[0] or np.abs(shifts @ axes[2]).max() > allowed:
        return None
    arm = np.linalg.lstsq(changes.reshape(-1, 3), -shifts.ravel(), rcond=0.1)[0]
    is_hinge = np.abs(changes @ arm + shifts).max() <= allowed
    point, axis = as_vector(b.com + arm), _cleaned(axes[2])
    return Joint(names[0], "revolute" if is_hinge else "planar", *names[1:], point, axis)


def _displacements(body: Body, times: np.ndarray) -> np.ndarray:
    assert body.path
    rows = np.searchsorted(body.path.times, times).tolist()
    turns = np.array([body.path.rotations[row] for row in rows], dtype=float)
    D = np.tile(np.eye(4), (len(rows), 1, 1))
    D[:, :3, :3] = np.moveaxis(quaternion_matrix(turns.T), -1, 0)
    D[:, :3, 3] = [body.path.positions[row] for row in rows] - D[:, :3, :3] @ body.com
    return D


def _cleaned(axis: np.ndarray) -> tuple[float, float, float]:
    return as_vector(unit(np.where(np.abs(axis) < 1e-7, 0.0, axis)))
