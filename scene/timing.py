"""The one map between frames and simulated time."""

import bpy
import numpy as np
from numpy.typing import ArrayLike


def time_at(scene: bpy.types.Scene, frames: ArrayLike) -> np.ndarray:
    """Seconds since the start frame. Frames may be fractional."""
    elapsed = np.asarray(frames, dtype=float) - scene.frame_start
    return elapsed * scene.render.fps_base / scene.render.fps


def frame_at(scene: bpy.types.Scene, times: ArrayLike) -> np.ndarray:
    """The inverse of `time_at`. Outside the frame range, time runs at its normal rate."""
    times = np.asarray(times, dtype=float)
    frames = frame_grid(scene, 4)
    known = time_at(scene, frames)
    outside = times - np.clip(times, known[0], known[-1])
    return np.interp(times, known, frames) + outside * scene.render.fps / scene.render.fps_base


def frame_grid(scene: bpy.types.Scene, per_frame: int = 1) -> np.ndarray:
    """Evenly spaced frames from the start frame to the end frame inclusive."""
    count = (scene.frame_end - scene.frame_start) * per_frame + 1
    return scene.frame_start + np.arange(count) / per_frame
