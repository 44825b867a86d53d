"""Finds the loops that are pulled straight, for `runtime.tautness` to hold."""

from math import sqrt

import numpy as np

from ..runtime import find_taut_rows
from ..runtime.work import WALKS
from ..spatial.values import STANDARD_GRAVITY
from .linkage import SEED, Linkage

STIFFNESS = 1e7  # weights for a stretch of the whole size: its weight stretches a loop by 1e-5
LAG = 0.04  # of the time that gravity takes over the size: it damps a sag about critically
USUAL_CLEARANCE = 1e-3


def hold_taut_loops(linkage: Linkage) -> int:
    """Once rows are chosen. Returns how many rows the taut loops add to the rank as they sag."""
    work, builder = linkage.work, linkage.builder
    work.taut[:], work.has_taut_loops = 0.0, False
    if work.rank >= min(work.closures, len(work.units)) or work.bridges or not work.on_loop.any():
        return 0
    work.noise[:] = np.random.default_rng(SEED).normal(size=(WALKS, len(work.units)))
    added = int(work.call(find_taut_rows))
    if not work.has_taut_loops:
        return 0
    mechanism = builder.mechanism
    gravity = max(mechanism.strongest_gravity, STANDARD_GRAVITY)
    mass = sum(body.mass for body in mechanism.bodies if body.free_from is not None)
    tightness = max(USUAL_CLEARANCE / work.clearance, 1.0)
    # Any of a joint's rows may come to be the one that is left out.
    joints = work.owners[: work.closures]
    work.taut[np.isin(joints, joints[work.taut > 0.0])] = (
        STIFFNESS * tightness**1.5 * (mass or builder.typical_mass) * gravity * builder.size
    )
    work.taut_lag = LAG * sqrt(builder.size / gravity) / tightness**0.25
    return added
