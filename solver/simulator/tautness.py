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
    work = linkage.work
    work.taut[:], work.has_taut_loops = 0.0, False
    has_spare_rows = work.chosen_count < min(work.drives_end, len(work.units))
    has_weak_drive = work.drives_end > work.closures and work.drive_pivot < sqrt(work.clearance)
    if not (has_spare_rows or has_weak_drive) or work.bridges or not work.tied.any():
        return 0
    work.noise[:] = np.random.default_rng(SEED).normal(size=(WALKS, len(work.units)))
    added = int(work.call(find_taut_rows))
    if work.has_taut_loops:
        _stiffen(linkage)
    if has_weak_drive:
        linkage.enforce()
    return added


def _stiffen(linkage: Linkage) -> None:
    work, builder = linkage.work, linkage.builder
    mechanism = builder.mechanism
    gravity = max(mechanism.strongest_gravity, STANDARD_GRAVITY)
    mass = sum(body.mass for body in mechanism.bodies if body.free_from is not None)
    tightness = max(USUAL_CLEARANCE / work.clearance, 1.0)
    # Any of a joint's rows may come to be the one that is left out.
    joints = work.owners[: work.drives_end]
    work.taut[np.isin(joints, joints[work.taut > 0.0])] = (
        STIFFNESS * tightness**1.5 * (mass or builder.typical_mass) * gravity * builder.size
    )
    work.taut_lag = LAG * sqrt(builder.size / gravity) / tightness**0.25
