"""Keys with given slopes, written in bulk."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..host import keyframes

CONSTANT = 1e-12  # a channel that changes less is still
FREE_HANDLES = dict.fromkeys(("handle_left_type", "handle_right_type"), keyframes.FREE_HANDLE)
# Setting a key selects it, by which `written` can tell one that has kept its value.
UNSELECTED = dict.fromkeys(keyframes.SELECTIONS, 0)


@dataclass(frozen=True)
class Channel:
    values: np.ndarray  # (length, K)
    slopes: np.ndarray  # per frame


def bezier_points(frames: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The left handles, keys and right handles, as (3, K, 2) in float32, for each row of values."""
    thirds = (frames[1:] - frames[:-1]) / 3
    times = np.array([frames, frames, frames], dtype=float)
    times[0, 0], times[2, -1] = frames[0] - thirds[0], frames[-1] + thirds[-1]
    times[0, 1:] -= thirds
    times[2, :-1] += thirds
    rounded = times.astype(np.float32)
    points = np.empty((*values.shape[:-1], *times.shape, 2), dtype=np.float32)
    points[..., 0] = rounded
    points[..., 1] = values[..., None, :] + slopes[..., None, :] * (rounded - frames)
    return points


def channel_points(frames: np.ndarray, channels: dict[str, Channel]) -> dict[str, list[np.ndarray]]:
    """`bezier_points` for each curve. One that never changes gets two keys."""
    values = np.concatenate([each.values for each in channels.values()])
    slopes = np.concatenate([each.slopes for each in channels.values()])
    changes = values.max(axis=1) - values.min(axis=1) + np.abs(slopes).max(axis=1) > CONSTANT
    if changes.all():
        found = iter(bezier_points(frames, values, slopes))
    else:
        ends = slice(None, None, len(frames) - 1)
        still = iter(bezier_points(frames[ends], values[~changes, ends], np.zeros(2)))
        moving = iter(bezier_points(frames, values[changes], slopes[changes]))
        found = (next(moving if each else still) for each in changes.tolist())
    return {name: list(islice(found, len(each.values))) for name, each in channels.items()}


def set_points(curve: Any, points: np.ndarray, is_untouched: bool = False) -> None:
    """`is_untouched` says that the curve is as this function left it."""
    keys, count = curve.keyframe_points, points.shape[1]
    if len(keys) != count or not (is_untouched or _is_free(keys[0])):
        keys.clear()
        keys.add(count)  # these are Bézier keys with automatic handles
        keyframes.set_points(curve, points, FREE_HANDLES | UNSELECTED)
    else:
        keyframes.set_points(curve, points, {} if is_untouched else UNSELECTED)


def is_as_set(curve: Any) -> bool:
    """Whether its keys are as free and unselected as `set_points` leaves them."""
    wanted = (FREE_HANDLES | UNSELECTED).items()
    return all((keyframes.settings(curve, name) == value).all() for name, value in wanted)


def _is_free(key: Any) -> bool:
    return key.interpolation == "BEZIER" and key.handle_right_type == "FREE"
