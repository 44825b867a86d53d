"""Eases a coordinate towards the limits of a linkage's reach, so that it never hits them."""

from dataclasses import replace

import numpy as np

from .aims import Aim
from .poses import Array

# As shares of the way from the baseline to the limit. At the limit itself the other links whip.
KNEE, CEILING = 0.6, 0.97


def eased(wanted: Array, baseline: Array, limits: tuple[float, float]) -> Array:
    """`wanted` unchanged as far as the knee, and then ever nearer to the ceiling."""
    away = wanted - baseline
    room = np.abs(np.where(away < 0, limits[0], limits[1]) - baseline)
    bounded = np.isfinite(room)
    room = np.maximum(np.where(bounded, room, 1.0), 1e-12)
    beyond = np.maximum(np.abs(away) - KNEE * room, 0.0)
    bend = (CEILING - KNEE) * room
    return wanted - bounded * np.sign(away) * (beyond - bend * np.tanh(beyond / bend))


def limited(aim: Aim, limits: tuple[float, float]) -> Aim:
    baseline = aim.baseline or aim.true
    return replace(aim, wanted=lambda frames: eased(aim.wanted(frames), baseline(frames), limits))
