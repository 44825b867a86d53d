"""Shows a flexible solid's deformation by a shape key for each mode, with keyed values."""

from typing import Any

import bpy
import numpy as np

from ...solver.measures.deformation import Deformation
from ...solver.spatial.poses import Array, ValueFunction
from ..animation import actions
from ..animation.bezier import bezier_points, set_points
from ..animation.repeating import set_repeat
from ..host import curves
from ..host.arrays import column
from ..host.modifiers import MODES_MARK, has_mode_keys

MOST_PER_FRAME = 8
MISS = 0.01  # of the largest displacement, between keys
REACH = 2.0  # of a key's slider. Its values peak at 1, and the curve may overshoot


def show(
    each: Any, deformation: Deformation, to_local: Array, shown: ValueFunction, frames: Array
) -> None:
    """`to_local` takes a displacement of the solid to the object's own space."""
    frames, values, slopes = _sampled(shown, frames)
    if is_loop := deformation.mechanism.loop:
        slopes[[0, -1]] = slopes[[0, -1]].mean(axis=0)
    peaks = np.abs(values).max(axis=0) + 1e-30
    keys = _keys(each, len(peaks))
    basis = column(keys.key_blocks[0].points, "co", np.float32, 3)
    bag = _bag(each, keys)
    points = bezier_points(frames, (values / peaks).T, (slopes / peaks).T)
    for index, block in enumerate(keys.key_blocks[1 : 1 + len(peaks)]):
        moves = deformation.displacements[index] @ (to_local.T * peaks[index]).astype(np.float32)
        block.points.foreach_set("co", (basis + moves).ravel())
        path = block.path_from_id("value")
        curve = bag.fcurves.find(path) or curves.new_curve(
            bag, path, 0, f"Modes{actions.GROUP_SUFFIX}"
        )
        set_repeat(curve, "REPEAT" if is_loop else None)
        set_points(curve, points[index])
    keys.animation_data.action.update_tag()
    each.data.update_tag()


def users_keys(each: Any) -> list[Any]:
    """Those that the user has added since."""
    blocks = each.data.shape_keys.key_blocks[1:] if each.data.shape_keys else []
    return [block for block in blocks if not (has_mode_keys(each) and _is_mode(block))]


def remove(each: Any) -> None:
    if not has_mode_keys(each) or each.mode == "EDIT":
        return
    keys = each.data.shape_keys
    action = keys.animation_data and keys.animation_data.action
    if action and actions.MARK in action:
        slot = getattr(keys.animation_data, "action_slot", None)
        curves.assign(keys, None, None)
        if slot and not slot.users():
            action.slots.remove(slot)
        if not action.users:
            bpy.data.actions.remove(action)
    if users_keys(each):
        for block in list(filter(_is_mode, keys.key_blocks)):
            each.shape_key_remove(block)
        del keys[MODES_MARK]
    else:
        each.shape_key_clear()


def _is_mode(block: Any) -> bool:
    return block.name.startswith("Mode ") and block.name[5:].isdigit()


def _keys(each: Any, count: int) -> Any:
    if each.data.users - each.data.use_fake_user > 1:  # a linked duplicate bends in its own way
        each.data = each.data.copy()
    names = [f"Mode {index + 1}" for index in range(count)]
    if has_mode_keys(each) and each.data.shape_keys.key_blocks.keys()[1:] == names:
        return each.data.shape_keys
    remove(each)
    for name in ("Basis", *names):
        block = each.shape_key_add(name=name, from_mix=False)
        block.slider_min, block.slider_max, block.lock_shape = -REACH, REACH, name != "Basis"
    each.active_shape_key_index = 0  # edits to the basis carry over to the others
    each.data.shape_keys[MODES_MARK] = True
    return each.data.shape_keys


def _bag(each: Any, keys: Any) -> Any:
    """With slots, in the bake's own action, so that exporters see one clip."""
    data, shared = keys.animation_data, actions.shared_action([each])
    action, slot = data and data.action, getattr(data, "action_slot", None)
    is_own = action and (len(slot.users()) if slot else action.users) == 1
    if not (is_own and actions.MARK in action and shared in (None, action)):
        before, action = action, shared or bpy.data.actions.new(f"{each.name} Modes")
        action[actions.MARK] = True
        curves.assign(keys, action, curves.new_slot(action, keys))
        if before and actions.MARK in before and not before.users:
            bpy.data.actions.remove(before)
    return curves.ensure_bag(action, getattr(keys.animation_data, "action_slot", None))


def _sampled(shown: ValueFunction, whole_frames: Array) -> tuple[Array, Array, Array]:
    """As often in a frame as a cubic between the keys needs, up to a limit."""
    first, last = whole_frames[0], max(whole_frames[-1], whole_frames[0] + 1)
    finest = np.linspace(first, last, round(last - first) * 2 * MOST_PER_FRAME + 1)
    values, stride = shown(finest), 2 * MOST_PER_FRAME
    allowed = MISS * np.linalg.norm(values, axis=1).max()
    while True:
        frames, keyed = finest[::stride], values[::stride]
        slopes = np.gradient(keyed, frames, axis=0)
        middles = 0.5 * (keyed[1:] + keyed[:-1]) - np.diff(slopes, axis=0) * (frames[1] - first) / 8
        misses = np.linalg.norm(middles - values[stride // 2 :: stride], axis=1)
        if stride == 2 or np.quantile(misses, 0.95) <= allowed:
            return frames, keyed, slopes
        stride //= 2
