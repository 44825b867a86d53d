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
KEY_BYTES, POINT_BYTES = 72, 12
POINTS = ("handle_left", "co", "handle_right")  # which a key begins with
# Each of these is one byte, so far into a key.
CHOICES = {"interpolation": 48, "handle_left_type": 49, "handle_right_type": 50}
SELECTIONS = {"select_left_handle": 51, "select_control_point": 52, "select_right_handle": 53}
BEZIER, FREE_HANDLE = 2, 0


def points(curve: Any) -> np.ndarray:
    """For each of the `POINTS`, rows of frame and value in float32."""
    if (memory := _memory(curve)) is None:
        return np.array([column(curve.keyframe_points, name, np.float32, 2) for name in POINTS])
    return _as_points(memory).copy()[..., None].view(np.float32)


def set_points(curve: Any, rows: np.ndarray, alike: dict[str, int]) -> None:
    """As `points` gives them, for all of a curve's keys, with these `CHOICES` and `SELECTIONS`."""
    keys, rows = curve.keyframe_points, np.ascontiguousarray(rows, np.float32)
    if (memory := _memory(curve)) is None:
        for name, value in alike.items():
            keys.foreach_set(name, np.full(len(keys), value, np.int32 if name in CHOICES else bool))
        for name, values in zip(POINTS, rows, strict=True):
            keys.foreach_set(name, values.ravel())
        return
    for name, value in alike.items():
        memory[:, CHOICES.get(name) or SELECTIONS[name]] = value
    _as_points(memory)[:] = rows.view(np.uint64)[..., 0]


def settings(curve: Any, name: str) -> np.ndarray:
    """One of the `CHOICES` or `SELECTIONS` of every key."""
    if (memory := _memory(curve)) is None:
        return column(curve.keyframe_points, name, np.int32 if name in CHOICES else bool)[:, 0]
    if name in CHOICES:
        return memory[:, CHOICES[name]].copy()
    return (memory[:, SELECTIONS[name]] & 1).view(bool)


def _as_points(memory: np.ndarray) -> np.ndarray:
    """A row for each of the `POINTS`. A frame and its value are copied as one number."""
    return np.ndarray((len(POINTS), len(memory)), np.uint64, memory, 0, (POINT_BYTES, KEY_BYTES))


def _memory(curve: Any) -> np.ndarray | None:
    """A row of bytes for each key."""
    keys = curve.keyframe_points
    if not (IS_LAYOUT_KNOWN and (count := len(keys))):
        return None
    place = {"data": (keys[0].as_pointer(), False), "shape": (count, KEY_BYTES), "typestr": "|u1"}
    return np.asarray(SimpleNamespace(__array_interface__=place))
