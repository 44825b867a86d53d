"""How a frame moves: the one value that measures between markers are taken from."""

from dataclasses import dataclass, replace

import numpy as np

from ..compiler.inputs import Lookup
from ..results.sampling import Sample
from ..spatial.frames import quaternion_matrix
from ..spatial.splines import derivative, values_at
from ..spatial.values import ZERO


@dataclass(frozen=True, eq=False)
class FrameMotion:
    """A row for each time, in the world's axes and SI units."""

    R: np.ndarray  # the frame's axes, as columns
    p: np.ndarray
    v: np.ndarray
    a: np.ndarray
    w: np.ndarray
    alpha: np.ndarray

    @classmethod
    def still(cls, X: np.ndarray, count: int) -> "FrameMotion":
        poses, zero = np.broadcast_to(X, (count, 4, 4)), np.zeros((count, 3))
        return cls(poses[:, :3, :3], poses[:, :3, 3], zero, zero, zero, zero)

    @classmethod
    def of_body(cls, sample: Sample, body: str) -> "FrameMotion":
        """The frame of a simulated body that coincides with the world in the rest pose."""
        D = sample.displacement(body)
        return cls(
            D[:, :3, :3],
            D[:, :3, 3],
            sample.velocity(body, ZERO),
            sample.acceleration(body, ZERO),
            sample.angular_velocity(body),
            sample.angular_acceleration(body),
        )

    @classmethod
    def along(cls, path: Lookup, times: np.ndarray) -> "FrameMotion":
        """On the pieces of `splines.path_pieces`: the curve that an animated body follows."""
        # The last instant belongs to the piece that leads up to it.
        times = np.minimum(times, np.nextafter(path.breaks[-1], -np.inf))
        slope = derivative(path)
        curves = [values_at(each, times) for each in (path, slope, derivative(slope))]
        p, v, a = (each[:, :3] for each in curves)
        q, rate, second_rate = (each[:, 3:] for each in curves)
        square = np.sum(q * q, axis=1, keepdims=True)
        w = 2.0 * _over(rate, q) / square
        alpha = 2.0 * (_over(second_rate, q) - w * np.sum(q * rate, axis=1, keepdims=True)) / square
        return cls(np.moveaxis(quaternion_matrix(q.T), -1, 0), p, v, a, w, alpha)

    def carrying(self, inner: "FrameMotion") -> "FrameMotion":
        """The motion in the world of a frame that moves so within this one."""
        arm, v, a, w, alpha = map(self.to_world, (inner.p, inner.v, inner.a, inner.w, inner.alpha))
        swept = np.cross(self.w, arm)
        return FrameMotion(
            self.R @ inner.R,
            self.p + arm,
            self.v + swept + v,
            self.a + np.cross(self.alpha, arm) + np.cross(self.w, swept + 2.0 * v) + a,
            self.w + w,
            self.alpha + np.cross(self.w, w) + alpha,
        )

    def relabelled(self, axes: np.ndarray) -> "FrameMotion":
        """With other axes, given as columns in its own."""
        return replace(self, R=self.R @ axes)

    def scaled(self, factor: float) -> "FrameMotion":
        return replace(self, p=self.p * factor, v=self.v * factor, a=self.a * factor)

    def to_world(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("nij,nj->ni", self.R, vectors))

    def from_world(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("nji,nj->ni", self.R, vectors))


def _over(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The vector part of the quaternion a times the conjugate of b."""
    return np.asarray(b[:, :1] * a[:, 1:] - a[:, :1] * b[:, 1:] - np.cross(a[:, 1:], b[:, 1:]))
