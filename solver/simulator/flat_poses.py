"""Tells when a linkage that is nearly a parallelogram comes to where that matters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..mechanism.straightening.straight import Parallelogram
from ..results.motion import Motion
from ..spatial.frames import unit
from .running import Run

CHECKS = np.linspace(0.0, 1.0, 8, endpoint=False)  # in each step


def flattened(
    parallelograms: Sequence[Parallelogram], run: Run, since: float
) -> list[Parallelogram]:
    """Those whose links have come near to lining up since that time."""
    if not parallelograms:
        return []
    track = run.track(since)
    times = np.append((track.starts[:, None] + track.lengths[:, None] * CHECKS).ravel(), track.end)
    mechanism = track.builder.mechanism
    sample = Motion(replace(mechanism, duration=run.end), (track,)).at(times)
    found = []
    for each in parallelograms:
        normal = sample.displacement(each.hinge.a)[:, :3, :3] @ unit(each.hinge.axis)
        corners = np.array([sample.position(*corner) for corner in each.corners])
        if each.is_flat_in(corners, normal):
            found.append(each)
    return found
