"""Fits a spline, by length along it, to the points of a curve joint."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..compiler.inputs import Lookup
from ..dynamics.rails import Rail
from ..dynamics.signals import Piecewise
from ..multibody.joints import Coordinate, Joint, Limit, joint_frames
from ..spatial.splines import spline_pieces, values_at, with_slopes

OVERLAP = 24  # points of a closed curve that are repeated at each end, so that no seam is left
FINENESS = 4  # samples for each point, so that the parameter is the length between points too


@lru_cache(maxsize=32)
def rail_of(joint: Joint) -> Rail:
    X_a, X_b = joint_frames(joint)
    points = (np.array(joint.curve) - X_a[:3, 3]) @ X_a[:3, :3]
    steps = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)
    distinct = steps > 1e-6 * steps.max()
    distinct[0] |= not joint.closed
    points = points[distinct]
    ends = np.vstack([points, points[:1]]) if joint.closed else points
    chords = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(ends, axis=0), axis=1))])
    rough = _through(chords, ends, joint.closed)

    fine = np.interp(
        np.arange(FINENESS * (len(ends) - 1) + 1) / FINENESS, np.arange(len(ends)), chords
    )
    nodes, weights = np.polynomial.legendre.leggauss(4)
    inside = fine[:-1, None] + np.diff(fine)[:, None] * (0.5 + 0.5 * nodes)
    speeds = np.linalg.norm(values_at(rough, inside.ravel())[:, 3:], axis=1).reshape(inside.shape)
    lengths = np.concatenate([[0.0], np.cumsum(0.5 * np.diff(fine) * (speeds @ weights))])
    pieces = _through(lengths, values_at(rough, fine)[:, :3], joint.closed)

    point = (X_b[:3, 3] - X_a[:3, 3]) @ X_a[:3, :3]
    return Rail(
        Piecewise(pieces), _nearest(pieces, lengths, point), float(lengths[-1]), joint.closed
    )


def within_ends(setting: Coordinate, rail: Rail) -> Coordinate:
    limit = setting.limit or Limit()
    lower, upper = -rail.start, rail.length - rail.start
    lower = lower if limit.lower is None else max(lower, limit.lower)
    upper = upper if limit.upper is None else min(upper, limit.upper)
    return replace(setting, limit=Limit(lower, upper, limit.bounce))


def _through(x: np.ndarray, points: np.ndarray, closed: bool) -> Lookup:
    """If closed, the last point is the first again."""
    if closed:
        laps, index = np.divmod(np.arange(-OVERLAP, len(x) + OVERLAP), len(x) - 1)
        x, points = x[index] + laps * x[-1], points[index]
    return with_slopes(spline_pieces(x, points))


def _nearest(pieces: Lookup, lengths: np.ndarray, point: np.ndarray) -> float:
    along = lengths[[np.linalg.norm(values_at(pieces, lengths)[:, :3] - point, axis=1).argmin()]]
    reach = np.diff(lengths).max()
    for _ in range(30):
        here, tangent = values_at(pieces, along).reshape(2, 3)
        along = along + np.clip((point - here) @ tangent, -reach, reach)
        reach *= 0.7
    return float(np.clip(along[0], 0.0, lengths[-1]))
