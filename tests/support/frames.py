"""Three frames that fly and spin by formula, and the measures between them from their poses."""

from dataclasses import dataclass

import numpy as np

from trunnion.solver.measures.frame_motion import FrameMotion


def turn(axis, angles):
    i, j = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    R = np.tile(np.eye(3), (len(angles), 1, 1))
    R[:, i, i] = R[:, j, j] = np.cos(angles)
    R[:, j, i], R[:, i, j] = np.sin(angles), -np.sin(angles)
    return R


@dataclass
class Flier:
    """Its position, and its angle about one axis, are quadratics in time."""

    start: tuple
    velocity: tuple
    acceleration: tuple
    axis: str
    angle: tuple  # at the start, its speed and its acceleration

    def p(self, t):
        return self.start + np.outer(t, self.velocity) + np.outer(t**2 / 2, self.acceleration)

    def R(self, t):
        return turn(self.axis, self.angle[0] + self.angle[1] * t + self.angle[2] * t**2 / 2)

    def w(self, t):
        return np.outer(self.angle[1] + self.angle[2] * t, np.eye(3)["xyz".index(self.axis)])

    def motion(self, t):
        v = self.velocity + np.outer(t, self.acceleration)
        a = np.tile(self.acceleration, (len(t), 1))
        return FrameMotion(self.R(t), self.p(t), v, a, self.w(t), self.w(t + 1) - self.w(t))


ACTION = Flier((1, 0.2, 0.5), (0.3, -0.4, 0.6), (0.5, 0.2, -0.8), "x", (0.4, 0.2, 0.1))
BASE = Flier((-0.5, 0, 0.1), (0.2, 0.5, 0), (-0.3, 0.1, 0.4), "z", (0.1, 0.5, -0.2))
REFERENCE = Flier((0, 1, 0), (0.1, 0, 0.2), (0, -0.2, 0), "y", (0.1, 0.3, -0.15))


def rate(function, h=2e-3):
    return lambda t: (
        (8 * (function(t + h) - function(t - h)) - function(t + 2 * h) + function(t - 2 * h))
        / (12 * h)
    )


def expected(quantity, t, moving_frame=False):
    """By the definitions, with rates from differences of the formulas."""

    def in_reference(vector):
        return lambda t: np.einsum("nji,nj->ni", REFERENCE.R(t), vector(t))

    def offset(t):
        return ACTION.p(t) - BASE.p(t)

    def spin(t):
        return ACTION.w(t) - BASE.w(t)

    vectors = {
        "POSITION": (offset, lambda f: f),
        "VELOCITY": (offset, rate),
        "ACCELERATION": (offset, lambda f: rate(rate(f))),
        "ANGULAR_VELOCITY": (spin, lambda f: f),
        "ANGULAR_ACCELERATION": (spin, rate),
    }
    if quantity in vectors:
        vector, derive = vectors[quantity]
        found = (derive(in_reference(vector)) if moving_frame else in_reference(derive(vector)))(t)
        return np.column_stack([found, np.linalg.norm(found, axis=1)])
    if quantity == "RADIAL_VELOCITY":
        return rate(lambda t: np.linalg.norm(offset(t), axis=1, keepdims=True))(t)
    C = REFERENCE.R(t).swapaxes(1, 2) @ BASE.R(t)
    Q = C @ BASE.R(t).swapaxes(1, 2) @ ACTION.R(t) @ C.swapaxes(1, 2)
    (q11, _, q13), (q21, _, q23), (q31, q32, q33) = np.moveaxis(Q, 0, -1)
    columns = {
        "ORIENTATION": Q.reshape(-1, 9).T,
        "ZXZ": [np.arctan2(q13, -q23), np.arccos(q33), np.arctan2(q31, q32)],
        "ZYX": [np.arctan2(q21, q11), -np.arcsin(q31), np.arctan2(q32, q33)],
        "PROJECTED_ANGLES": [np.arctan2(-q23, q33), np.arctan2(q13, q33), np.arctan2(q21, q11)],
    }
    return np.column_stack(columns[quantity])
