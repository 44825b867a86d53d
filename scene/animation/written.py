"""What was written into an object's baked curves, so that the user's edits to them can be told.

It is kept in the action, and so goes wherever Undo, a copy or a duplicate takes the curves.
"""

import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ..host import curves, keyframes, memory
from .actions import GROUP_SUFFIX, is_baked_curve, plays_bake, written_key
from .repeating import has_own_modifiers

Address = tuple[str, int]  # a curve's data path and index


@dataclass(frozen=True)
class Written:
    token: str  # what the keys were made from
    listed: list[Any]  # each curve's data path, index, number of keys and checksum
    numbers: bytes  # the frame and value of each key, curve after curve

    @classmethod
    def from_points(cls, token: str, points: dict[Address, np.ndarray]) -> "Written":
        """`points` are as `bezier.bezier_points` gives them."""
        listed = [[*at, own.shape[1], checksum(own)] for at, own in points.items()]
        return cls(token, listed, b"".join(own[1].tobytes() for own in points.values()))

    @property
    def checksums(self) -> list[int]:
        return [each[-1] for each in self.listed]

    @cached_property
    def keys(self) -> dict[Address, np.ndarray]:
        """Rows of frame and value."""
        rows, found = np.frombuffer(self.numbers, np.float32).reshape(-1, 2), {}
        for path, index, count, _ in self.listed:
            found[path, index], rows = rows[:count], rows[count:]
        return found

    def is_like(self, other: "Written") -> bool:
        return self.keys.keys() == other.keys.keys() and all(
            own.shape == other.keys[at].shape and np.allclose(own, other.keys[at], 1e-6, 1e-6)
            for at, own in self.keys.items()
        )


def checksum(points: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(points).data)


def baked_curves(each: Any) -> dict[Address, Any]:
    found = filter(is_baked_curve, curves.active_curves(each))
    return {(curve.data_path, curve.array_index): curve for curve in found}


def record(each: Any, ours: Written) -> None:
    action, key = each.animation_data.action, written_key(each)
    if key in action:
        del action[key]  # Blender cuts bytes at their first zero when it overwrites others
    action[key] = b"\n".join([json.dumps([ours.token, ours.listed]).encode(), ours.numbers])


def accept(each: Any, token: str) -> None:
    """Takes the curves as they are now for ours."""
    points = {at: keyframes.points(curve) for at, curve in baked_curves(each).items()}
    record(each, Written.from_points(token, points))


def of(each: Any) -> Written | None:
    data = each.animation_data.action.get(written_key(each)) if plays_bake(each) else None
    if not data:
        return None
    header, _, numbers = bytes(data).partition(b"\n")
    token, listed = json.loads(header)
    return Written(token, listed, numbers)


def is_edited(each: Any) -> bool:
    if not (ours := of(each)):
        return False
    found = baked_curves(each).values()
    # Not by address, since a bone may have been renamed.
    checksums = sorted(checksum(keyframes.points(curve)) for curve in found)
    return checksums != sorted(ours.checksums) or not all(map(_is_plain, found))


def set_by_user(curve: Any, ours: np.ndarray, frame: float) -> np.ndarray:
    """The keys that the user has set on a curve, as rows of frame and value.

    Setting a key to the value that it has only selects it, so a selected key counts if it is on
    the current `frame` or the curve has other new keys, unless most of the curve is selected.
    """
    _, keys, _ = keyframes.points(curve)
    is_new = np.zeros(len(keys), dtype=bool)
    if keys.tobytes() != ours.tobytes():  # as one number, a frame and its value are sought together
        is_new = ~np.isin(keys.view(np.int64), ours.copy().view(np.int64))[:, 0]
    elif math.isnan(frame):
        return keys[:0]
    selected = keyframes.settings(curve, "select_control_point")
    if selected.any():
        selected &= keyframes.settings(curve, "select_left_handle")
    if (selected.all() and len(keys) > 2) or selected.sum() > max(2, len(keys) / 2):
        return keys[is_new]
    return keys[is_new | selected & (is_new.any() or keys[:, 0] == frame)]


def has_only_new_keys(each: Any, ours: Written) -> bool:
    """Whether `set_by_user` tells of all edits."""
    found = baked_curves(each)
    return found.keys() == ours.keys.keys() and all(
        _is_plain(curve) and len(curve.keyframe_points) >= len(ours.keys[at])
        for at, curve in found.items()
    )


def keep_edited(each: Any) -> str:
    """Copies the object's curves to an action of the user's own. Returns a note."""
    action, bag = _copy(each)
    action.use_fake_user = True
    for group in bag.groups:
        group.name = group.name.removesuffix(GROUP_SUFFIX)
    return f"Your edits to the baked keys of {each.name!r} are kept in the action {action.name!r}"


@contextmanager
def edits_set_aside(each: Any) -> Iterator[None]:
    """While other keys are written, and then the same again."""
    action = set_edits_aside(each)
    try:
        yield
    finally:
        put_edits_back(each, action)


def set_edits_aside(each: Any) -> Any:
    """Returns an action that holds them."""
    action, _ = _copy(each)
    accept(each, "")
    return action


def put_edits_back(each: Any, action: Any) -> None:
    for curve in baked_curves(each).values():
        curves.remove_curve(curves.active_bag(each), curve)
    slot = next(iter(getattr(action, "slots", ())), None)
    for curve in filter(is_baked_curve, curves.curves_in(curves.ensure_bag(action, slot))):
        curves.copy_curve(curve, curves.active_bag(each))
    bpy.data.actions.remove(action)
    memory.untouched.pop(each.session_uid, None)
    each.update_tag(refresh={"TIME"})


def _copy(each: Any) -> tuple[Any, Any]:
    action = bpy.data.actions.new(f"{each.name} Edited")
    bag = curves.ensure_bag(action, curves.new_slot(action, each))
    for curve in curves.active_curves(each):
        curves.copy_curve(curve, bag)
    return action, bag


def _is_plain(curve: Any) -> bool:
    kinds = keyframes.settings(curve, "interpolation")
    return not (has_own_modifiers(curve) or curve.mute) and bool((kinds == keyframes.BEZIER).all())
