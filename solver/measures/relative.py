"""Measures of an action frame from a base frame, in the axes of a reference frame."""

import numpy as np

from ..spatial import angles
from ..spatial.poses import transposed
from .frame_motion import FrameMotion
from .quantities import TURNS
from .series import with_magnitude

ANGLES = {"ZXZ": angles.zxz, "ZYX": angles.zyx, "PROJECTED_ANGLES": angles.projected}


def between(
    quantity: str,
    action: FrameMotion,
    base: FrameMotion,
    reference: FrameMotion,
    moving_frame: bool = False,
) -> np.ndarray:
    """With `moving_frame`, rates are those that an observer riding on the reference sees."""
    if quantity == "RADIAL_VELOCITY":
        return _radial_velocity(action.p - base.p, action.v - base.v)[:, None]
    if quantity in TURNS:
        # This is R_base' R_action where the reference is the base.
        Q = transposed(reference.R) @ action.R @ transposed(base.R) @ reference.R
        return Q.reshape(-1, 9) if quantity == "ORIENTATION" else ANGLES[quantity](Q)
    p, v, a = action.p - base.p, action.v - base.v, action.a - base.a
    w, alpha = action.w - base.w, action.alpha - base.alpha
    if moving_frame:
        swept = np.cross(reference.w, p)
        v = v - swept
        a = a - np.cross(reference.alpha, p) - np.cross(reference.w, swept + 2.0 * v)
        alpha = alpha - np.cross(reference.w, w)
    vectors = {
        "POSITION": p,
        "VELOCITY": v,
        "ACCELERATION": a,
        "ANGULAR_VELOCITY": w,
        "ANGULAR_ACCELERATION": alpha,
    }
    return with_magnitude(reference.from_world(vectors[quantity]))


def turns_between_samples(action: FrameMotion, base: FrameMotion, times: np.ndarray) -> np.ndarray:
    """How far (rad) the action turns from the base. Poses alone would hide whole turns."""
    speeds = np.linalg.norm(action.w - base.w, axis=1)
    return np.asarray(0.5 * (speeds[1:] + speeds[:-1]) * np.diff(times))


def _radial_velocity(p: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Markers that coincide can only move apart."""
    distance = np.linalg.norm(p, axis=1)
    along = np.sum(p * v, axis=1) / np.maximum(distance, 1e-300)
    return np.where(distance > 1e-12, along, np.linalg.norm(v, axis=1))
