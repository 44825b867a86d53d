"""Keys with given slopes, written in bulk."""

from typing import Any

import numpy as np

FREE_HANDLE = 0


def bezier_points(frames: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The left handles, keys and right handles, as (3, K, 2) in float32."""
    thirds = (frames[1:] - frames[:-1]) / 3
    times = np.array([frames, frames, frames], dtype=float)
    times[0, 0], times[2, -1] = frames[0] - thirds[0], frames[-1] + thirds[-1]
    times[0, 1:] -= thirds
    times[2, :-1] += thirds
    points = np.empty((3, len(frames), 2), dtype=np.float32)
    points[:, :, 0] = times
    points[:, :, 1] = values + slopes * (points[:, :, 0] - frames)  # from the rounded times
    return points


def set_points(curve: Any, points: np.ndarray) -> None:
    keyframes, count = curve.keyframe_points, points.shape[1]
    if len(keyframes) != count or not _is_free(keyframes[0]):
        keyframes.clear()
        keyframes.add(count)  # these are Bézier keys with automatic handles
        for name in ("handle_left_type", "handle_right_type"):
            keyframes.foreach_set(name, np.full(count, FREE_HANDLE, dtype=np.int32))
    for name, values in zip(("handle_left", "co", "handle_right"), points, strict=True):
        keyframes.foreach_set(name, values.ravel())


def _is_free(key: Any) -> bool:
    return key.interpolation == "BEZIER" and key.handle_right_type == "FREE"
