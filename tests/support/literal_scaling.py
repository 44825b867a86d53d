"""The scaling formulas, written out one frame at a time. It shares no code with the add-on."""

import numpy as np
from scipy.spatial.transform import Rotation


def pose(rotation_vector=(0, 0, 0), position=(0, 0, 0)):
    X = np.eye(4)
    X[:3, :3] = Rotation.from_rotvec(rotation_vector).as_matrix()
    X[:3, 3] = position
    return X


def angles(Q, order):
    """Blender's "XYZ" turns about the fixed X, then Y, then Z."""
    in_order = Rotation.from_matrix(Q).as_euler(order.lower())
    return np.array([in_order[order.index(axis)] for axis in "XYZ"])


def rotation(theta, order):
    in_order = [theta["XYZ".index(axis)] for axis in order]
    return Rotation.from_euler(order.lower(), in_order).as_matrix()


def scale(c, r, k, s_t, s_r, order, accumulate=True, baseline=0, reference_axes=False):
    """The scaled frame c', from the poses of c, r and the carrier k at each frame."""

    def relative(n):
        R_r, R_c = r[n][:3, :3], c[n][:3, :3]
        return R_r.T @ R_c, R_r.T @ (c[n][:3, 3] - r[n][:3, 3])

    Q0, d0 = relative(baseline)
    result = np.tile(np.eye(4), (len(c), 1, 1))
    for away_from_baseline in (range(baseline, len(c)), range(baseline, -1, -1)):
        previous = np.zeros(3)
        for n in away_from_baseline:
            Q, d = relative(n)
            theta = angles(Q @ Q0.T if reference_axes else Q0.T @ Q, order)
            if accumulate:
                theta = previous = theta + 2 * np.pi * np.round((previous - theta) / (2 * np.pi))
            turn = rotation(np.multiply(s_r, theta), order)
            R_k, p_k = k[n][:3, :3], k[n][:3, 3]
            result[n, :3, :3] = R_k @ (turn @ Q0 if reference_axes else Q0 @ turn)
            result[n, :3, 3] = p_k + R_k @ (d0 + np.multiply(s_t, d - d0))
    return result


def moved_with(body, c, c_scaled):
    """The poses of a body that moves rigidly with c'."""
    return c_scaled @ np.linalg.inv(c) @ body
