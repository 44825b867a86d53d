"""Deformation of a mesh: its vertices are nodes without orientation."""

from dataclasses import dataclass

import numpy as np

from ..spatial.poses import Array, nearest_rotation
from .baselines import AtFrame, Smoothed, smoothed

# Reference vertices this close to a line, as a share of their spread, do not fix a turn about it.
IN_LINE = 1e-3


@dataclass(frozen=True)
class Deformation:
    """Vertices (frames, vertices, 3), and how far each is from where its baseline would be."""

    points: Array
    departure: Array

    def scaled(self, factors: Array) -> Array:
        """The vertices with one factor a frame."""
        return self.points + (factors - 1.0)[:, None, None] * self.departure


def modal(points: Array, whole_frames: Array, baseline: AtFrame | Smoothed) -> Deformation:
    """A shape is linear in its modal coordinates, so scaling them scales its departure."""
    return Deformation(points, points - _baseline_of(points, whole_frames, baseline))


def nodal(
    points: Array, weights: Array, whole_frames: Array, baseline: AtFrame | Smoothed
) -> Deformation:
    """Deformation about the Reference Node: the best rigid fit to the weighted vertices."""
    shape = points[_row(whole_frames, baseline) if isinstance(baseline, AtFrame) else 0]
    R, centres = rigid_fit(shape, points, weights)
    d = (points - centres[:, None]) @ R
    return Deformation(points, (d - _baseline_of(d, whole_frames, baseline)) @ R.swapaxes(1, 2))


def rigid_fit(shape: Array, points: Array, weights: Array) -> tuple[Array, Array]:
    """For each frame, the rotation that best takes `shape` to `points`, and their centre."""
    used = np.flatnonzero(weights)
    shares = weights[used] / weights.sum()
    arms = shape[used] - shares @ shape[used]
    centres = shares @ points[:, used]
    covariance = (points[:, used] - centres[:, None]).swapaxes(1, 2) @ (shares[:, None] * arms)
    spread = np.linalg.eigvalsh(arms.T @ (shares[:, None] * arms))
    if spread[1] <= IN_LINE**2 * spread[2]:
        # A flag's pinned edge, or one pin: of the turns that fit equally well, take the least.
        covariance = covariance + (IN_LINE * spread[2] or 1.0) * np.eye(3)
    return nearest_rotation(covariance), centres


def _row(whole_frames: Array, baseline: AtFrame) -> int:
    return int(np.abs(whole_frames - baseline.frame).argmin())


def _baseline_of(points: Array, whole_frames: Array, baseline: AtFrame | Smoothed) -> Array:
    if isinstance(baseline, AtFrame):
        return points[_row(whole_frames, baseline)]
    rows = points.reshape(len(points), -1)
    slow = smoothed(lambda _: rows, whole_frames[0], whole_frames[-1], Smoothed(baseline.period, 1))
    return slow(whole_frames).reshape(points.shape)
