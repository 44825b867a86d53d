"""The keys of an F-curve, read and written in bulk.

`foreach_set` makes a call for every key and property. The keys lie in one array in Blender's
memory, and numpy is twenty times as quick on that. No view of it outlasts a call here.
"""

from types import SimpleNamespace
from typing import Any

import bpy
import numpy as np

from .arrays import column

# Blender's struct `BezTriple`. Another version may lay it out otherwise, and so gets `foreach_set`.
IS_LAYOUT_KNOWN = bpy.app.version < (5, 4)
KEY_BYTES = 72
POINTS = {"handle_left": 0, "co": 12, "handle_right": 24}  # each at so many bytes into a key
CHOICES = {"interpolation": 48, "handle_left_type": 49, "handle_right_type": 50}
SELECTIONS = {"select_left_handle": 51, "select_control_point": 52, "select_right_handle": 53}
BEZIER, FREE_HANDLE = 2, 0

# A frame and its value are copied as one number.
_POINT = np.dtype(
    {
        "names": [*POINTS],
        "formats": [np.uint64] * len(POINTS),
        "offsets": [*POINTS.values()],
        "itemsize": KEY_BYTES,
    }
)


def points(curve: Any, names: tuple[str, ...] = (*POINTS,)) -> np.ndarray:
    """For each of these `POINTS`, rows of frame and value in float32."""
    if (memory := _memory(curve)) is None:
        return np.array([column(curve.keyframe_points, name, np.float32, 2) for name in names])
    keys = memory.view(_POINT)
    return np.array([keys[name] for name in names]).view(np.float32)


def set_points(curve: Any, rows: np.ndarray) -> None:
    """As `points` gives them, for as many keys as the curve has."""
    rows = np.ascontiguousarray(rows, np.float32)
    if (memory := _memory(curve)) is None:
        for name, values in zip(POINTS, rows, strict=True):
            curve.keyframe_points.foreach_set(name, values.ravel())
        return
    keys = memory.view(_POINT)
    for name, values in zip(POINTS, rows.view(np.uint64), strict=True):
        keys[name] = values


def settings(curve: Any, name: str) -> np.ndarray:
    """One of the `CHOICES` or `SELECTIONS` of every key."""
    if (memory := _memory(curve)) is None:
        return column(curve.keyframe_points, name, np.int32 if name in CHOICES else bool)[:, 0]
    if name in CHOICES:
        return memory[:, CHOICES[name]].copy()
    return (memory[:, SELECTIONS[name]] & 1).view(bool)


def set_all(curve: Any, values: dict[str, int]) -> None:
    """Gives every key the same `CHOICES` or `SELECTIONS`."""
    keys, memory = curve.keyframe_points, _memory(curve)
    for name, value in values.items():
        if memory is None:
            keys.foreach_set(name, np.full(len(keys), value, np.int32 if name in CHOICES else bool))
        else:
            memory[:, CHOICES.get(name) or SELECTIONS[name]] = value


def _memory(curve: Any) -> np.ndarray | None:
    """A row of bytes for each key."""
    keys = curve.keyframe_points
    if not (IS_LAYOUT_KNOWN and (count := len(keys))):
        return None
    place = {"data": (keys[0].as_pointer(), False), "shape": (count, KEY_BYTES), "typestr": "|u1"}
    return np.asarray(SimpleNamespace(__array_interface__=place))
