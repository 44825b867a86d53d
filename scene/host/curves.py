"""F-curves, on both the legacy action API (to Blender 4.3) and the slotted one."""

import hashlib
from array import array
from typing import Any

import bpy

SLOTTED = "slots" in bpy.types.Action.bl_rna.properties

# Everything a keyframe holds: name, type code and length. Types go first, as they move handles.
_POINT_DATA = (
    *((name, "i", 1) for name in ("interpolation", "easing", "type")),
    *((name, "i", 1) for name in ("handle_left_type", "handle_right_type")),
    *((name, "f", 1) for name in ("back", "amplitude", "period")),
    *((name, "f", 2) for name in ("co", "handle_left", "handle_right")),
)
_CURVE_SETTINGS = ("extrapolation", "auto_smoothing", "mute", "lock")
_MODIFIER_DISPLAY = {"active", "show_expanded"}


def bag_of(action: Any, slot: Any) -> Any:
    """What holds one user's `fcurves` and `groups` in an action, or None."""
    if action is None or not SLOTTED:
        return action
    for layer in action.layers if slot else ():
        for strip in layer.strips:
            return strip.channelbag(slot)
    return None


def active_bag(owner: bpy.types.ID) -> Any:
    data = getattr(owner, "animation_data", None)
    return bag_of(data.action, getattr(data, "action_slot", None)) if data else None


def ensure_bag(action: Any, slot: Any) -> Any:
    if not SLOTTED:
        return action
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def new_slot(action: Any, owner: bpy.types.ID) -> Any:
    return action.slots.new(owner.id_type, owner.name) if SLOTTED else None


def assign(owner: Any, action: Any, slot: Any) -> None:
    data = owner.animation_data or owner.animation_data_create()
    data.action = action
    if SLOTTED and action:
        data.action_slot = slot
    owner.update_tag(refresh={"TIME"})


def ensure_active_bag(owner: Any) -> Any:
    data = owner.animation_data or owner.animation_data_create()
    action = data.action or bpy.data.actions.new(f"{owner.name}Action")
    slot = getattr(data, "action_slot", None) or new_slot(action, owner)
    assign(owner, action, slot)
    return ensure_bag(action, slot)


def curves_in(bag: Any) -> list[Any]:
    return list(bag.fcurves) if bag else []


def active_curves(owner: bpy.types.ID) -> list[Any]:
    return curves_in(active_bag(owner))


def find_curve(owner: bpy.types.ID, path: str, index: int = 0) -> Any:
    bag = active_bag(owner)
    return bag.fcurves.find(path, index=index) if bag else None


def plays(curve: Any) -> bool:
    return not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))


def new_curve(bag: Any, path: str, index: int, group: str = "") -> Any:
    curve = bag.fcurves.new(path, index=index)
    if group:
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    return curve


def remove_curve(bag: Any, curve: Any) -> None:
    group = curve.group.name if curve.group else ""
    bag.fcurves.remove(curve)
    if group in bag.groups and not bag.groups[group].channels:
        bag.groups.remove(bag.groups[group])


def copy_curve(curve: Any, bag: Any) -> None:
    """Put a copy of `curve` in `bag`, in place of any that animates the same value."""
    if old := bag.fcurves.find(curve.data_path, index=curve.array_index):
        remove_curve(bag, old)
    copy = new_curve(bag, curve.data_path, curve.array_index, curve.group and curve.group.name)
    if curve.group:
        copy.group.mute = curve.group.mute
    for name in _CURVE_SETTINGS:
        setattr(copy, name, getattr(curve, name))
    for modifier in curve.modifiers:
        twin = copy.modifiers.new(modifier.type)
        # Twice, since some values are clamped by others that come later.
        for name, value in _modifier_settings(modifier) * 2:
            setattr(twin, name, value)
        for point in _envelope(modifier):
            added = twin.control_points.add(point.frame)
            added.min, added.max = point.min, point.max
    _copy_points(curve, copy)  # last, as adding a modifier moves handles


def digest(curve: Any) -> str:
    """Changes when the curve is edited."""
    modifiers = [
        (each.type, _modifier_settings(each), [(p.frame, p.min, p.max) for p in _envelope(each)])
        for each in curve.modifiers
    ]
    settings = [getattr(curve, name) for name in _CURVE_SETTINGS]
    found = hashlib.sha1(repr((settings, modifiers, plays(curve))).encode())
    for values in _point_data(curve):
        found.update(values.tobytes())
    return found.hexdigest()[:16]


def _envelope(modifier: Any) -> Any:
    return getattr(modifier, "control_points", ())


def _samples(curve: Any) -> list[tuple[float, ...]]:
    """Of a curve made by Keys to Samples. `len` cannot tell: it counts either kind of point."""
    return [tuple(each.co) for each in curve.sampled_points]


def _copy_points(curve: Any, copy: Any) -> None:
    points = copy.keyframe_points
    if samples := _samples(curve):
        points.add(len(samples))
        for key, sample in zip(points, samples, strict=True):
            key.co, key.interpolation = sample, "LINEAR"
        copy.convert_to_samples(int(samples[0][0]), int(samples[-1][0]) + 1)
        return
    points.add(len(curve.keyframe_points))
    for (name, _, _), values in zip(_POINT_DATA, _point_data(curve), strict=True):
        points.foreach_set(name, values)


def _point_data(curve: Any) -> list[array]:
    if samples := _samples(curve):
        return [array("f", sample) for sample in samples]
    points = curve.keyframe_points
    data = [array(code, bytes(4 * size * len(points))) for _, code, size in _POINT_DATA]
    for (name, _, _), values in zip(_POINT_DATA, data, strict=True):
        points.foreach_get(name, values)
    return data


def _modifier_settings(modifier: Any) -> list[tuple[str, Any]]:
    names = [each.identifier for each in modifier.bl_rna.properties if not each.is_readonly]
    values = [(name, getattr(modifier, name)) for name in names if name not in _MODIFIER_DISPLAY]
    return [(name, tuple(each) if name == "coefficients" else each) for name, each in values]
