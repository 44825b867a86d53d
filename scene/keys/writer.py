"""Turns a Shot into F-curves, and takes them away again. Nothing is changed until all is known."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...solver.errors import TrunnionError
from ..animation import actions, repeating, stash, written
from ..animation.bezier import set_points
from ..animation.sampling import Animation, has_indirect_parent
from ..host import curves, memory
from ..host.parts import Part
from ..properties.simulation import settings_of
from .aims import TOLERANCE
from .keeping import Ready, keys_of, stamp_of
from .shot import Shot
from .spaces import Space, token
from .untouched import layout_of, weak_settings
from .warnings import warnings


def write_shot(scene: bpy.types.Scene, shot: Shot) -> list[str]:
    """Key the Shot's parts and restore all others. Returns warnings.

    It never pauses, as a render or an export could then see old keys beside new ones.
    """
    animation = Animation(scene)
    stamps = {part: stamp_of(scene, shot, part) for part in shot.tracks}
    by_object: dict[Any, list[Part]] = {}
    for part in shot.tracks:
        by_object.setdefault(part.object, []).append(part)
    stale = {each: parts for each, parts in by_object.items() if _is_stale(each, parts, stamps)}
    changed = [part for parts in stale.values() for part in parts]
    for part in changed:
        check_can_be_keyed(part)
    ready = keys_of(animation, shot, changed)
    planned = {each: {part: ready[part] for part in parts} for each, parts in stale.items()}
    shared, is_loop = actions.shared_action(by_object), settings_of(scene).loop
    set_up = {each for each, parts in planned.items() if _is_set_up(each, parts, is_loop, shared)}
    for each, parts in planned.items():
        _check_connections(parts)
        if each not in set_up:
            _check_blending(each, parts)
    for part in (part for part in shot.spared if part.object in planned):
        raise _refuse(part, "the Text that held its motion has been deleted, so bake it again")

    letting_go = [
        each for each, parts in planned.items() if each not in set_up and _lets_go(each, parts)
    ]
    keyed = {*by_object, *(part.object for part in shot.spared)}
    released = [*(e for e in scene.objects if e not in keyed and actions.is_taken(e)), *letting_go]
    notes = restore(released)
    # A part's space is relative to the nearest keyed part above it.
    has_new_anchors = released or not all(map(stash.is_keyed, changed))
    shared = actions.shared_action(by_object) if released else shared
    for each, parts in planned.items():
        if each in set_up:
            _write_again(each, parts)
        else:
            notes += _write_object(animation, each, parts, shared)
        shared = shared or each.animation_data.action
    for part in changed:
        if has_new_anchors or part.object not in set_up:
            Space.now(animation, part).keep(part)
        memory.keyed_modes[part] = ready[part].mode
        memory.written[part.key] = stamps[part], ready[part].quality

    qualities = {part: memory.written[part.key][1] for part in shot.tracks}
    fastest = max((each.fastest_turn for each in qualities.values()), default=0.0)
    settings_of(scene).fastest_turn = fastest
    return [*notes, *warnings(qualities)]


def _is_stale(each: Any, parts: list[Part], stamps: dict[Part, Any]) -> bool:
    if any(not stamps[p] or stamps[p] != memory.written.get(p.key, [None])[0] for p in parts):
        return True
    return not actions.plays_bake(each) or set(stash.keyed_parts(each)) != {*parts}


def _is_set_up(each: Any, parts: dict[Part, Ready], is_loop: bool, shared: Any) -> bool:
    """Whether only the numbers on its curves will change, as they do while a factor is dragged."""
    is_alike = memory.untouched.get(each.session_uid) == layout_of(parts, is_loop)
    return is_alike and actions.plays_bake(each) and actions.is_alone(each, shared)


def _compared(each: Any, new: written.Written) -> tuple[bool, bool]:
    """Whether the curves can stay, since we would write the same, and if not whether edited."""
    if (ours := written.of(each)) is None:
        return False, False
    is_of_same = ours.token == new.token
    if is_of_same and ours.checksums == new.checksums:
        return True, False
    is_edited = each.session_uid not in memory.untouched and written.is_edited(each)
    return is_edited and is_of_same and ours.is_like(new), is_edited


def _points(parts: dict[Part, Ready]) -> dict[written.Address, np.ndarray]:
    return {
        (part.path(name), index): points
        for part, ready in parts.items()
        for name, components in ready.points.items()
        for index, points in enumerate(components)
    }


def restore(objects: Iterable[Any]) -> list[str]:
    """Give these objects and their bones their own animation back. Returns notes."""
    taken = [each for each in objects if actions.is_taken(each) and Part(each).is_editable]
    for each in taken:
        _check_not_tweaking(each)
    notes = [written.keep_edited(each) for each in taken if written.is_edited(each)]
    shared = actions.shared_action(taken)
    for each in taken:
        actions.give_back(each, shared)
        for part in stash.holders(each):
            stash.release(part)
    return notes


def _lets_go(each: Any, parts: dict[Part, Ready]) -> bool:
    """Whether a part of this object is no longer keyed, or no longer keyed in scale."""
    keyed = stash.keyed_parts(each)
    return any(
        part not in parts or ("scale" in stash.held(part) and "scale" not in parts[part].points)
        for part in keyed
    )


def _write_object(
    animation: Animation, each: Any, parts: dict[Part, Ready], shared: Any
) -> list[str]:
    new = written.Written.from_points(token(each), _points(parts))
    is_same, is_edited = _compared(each, new)
    notes = [written.keep_edited(each)] if is_edited and not is_same else []
    bag = _take_over(animation, each, parts, shared)
    if not (is_same and written.of(each)):  # it may have been given a new action
        _write_curves(bag, parts, is_loop := settings_of(animation.scene).loop)
        written.record(each, replace(new, token=token(each)))  # its stash may have grown
        memory.untouched[each.session_uid] = layout_of(parts, is_loop)
    _tag(each)
    return notes


def _take_over(animation: Animation, each: Any, parts: dict[Part, Ready], shared: Any) -> Any:
    """Sets the user's own animation aside. Returns the bag for the baked curves."""
    overrides: dict[Part, stash.Values] = {}
    for part, ready in parts.items():
        taken = [*stash.POSE, *ready.points]
        stash.hold(part, taken)
        overrides.setdefault(part, {})["rotation_mode"] = ready.mode
        for holder, silent in animation.rivals(part, [*taken, *stash.DELTAS]).items():
            stash.hold(holder, silent)
            overrides.setdefault(holder, {}).update(silent)
    if weak := weak_settings(each):
        stash.hold(Part(each), weak)
        overrides.setdefault(Part(each), {}).update(weak)

    displaced = (path for p in stash.holders(each) for path in stash.paths(p, stash.held(p)))
    bag = actions.take(each, displaced, shared)
    for part, values in overrides.items():
        stash.apply(part, values)
    return bag


def _write_again(each: Any, parts: dict[Part, Ready]) -> None:
    """On an object that `_is_set_up`."""
    new, old = written.Written.from_points(token(each), points := _points(parts)), written.of(each)
    found, stay = curves.active_bag(each).fcurves, set(map(tuple, old.listed if old else ()))
    for row, ((path, index), own) in zip(new.listed, points.items(), strict=True):
        if tuple(row) not in stay:
            set_points(found.find(path, index=index), own, is_untouched=True)
    written.record(each, new)
    _tag(each)


def _tag(each: Any) -> None:
    each.animation_data.action.update_tag()
    each.update_tag(refresh={"OBJECT", "TIME"})


def _write_curves(bag: Any, parts: dict[Part, Ready], is_loop: bool) -> None:
    old = {(c.data_path, c.array_index): c for c in bag.fcurves if actions.is_baked_curve(c)}
    for part, ready in parts.items():
        group = (part.bone or "Transform") + actions.GROUP_SUFFIX
        group = group.encode()[-63:].decode(errors="ignore")  # Blender would cut the suffix off
        for name, components in ready.points.items():
            path, mode = part.path(name), repeating.mode_of(name, components) if is_loop else None
            for index, points in enumerate(components):
                curve = old.pop((path, index), None) or curves.new_curve(bag, path, index, group)
                repeating.set_repeat(curve, mode)
                set_points(curve, points)
    for curve in old.values():
        curves.remove_curve(bag, curve)


def _refuse(part: Part, problem: str) -> TrunnionError:
    return TrunnionError(f"{part.name!r} cannot be keyed: {problem}", [part.name])


def check_can_be_keyed(part: Part) -> None:
    each, data = part.object, part.object.animation_data
    _check_not_tweaking(each)
    if not part.is_editable:
        raise _refuse(part, "it is linked from another file, so make an editable override of it")
    if data and data.use_nla and any(track.is_solo for track in data.nla_tracks):
        raise _refuse(part, "one of its NLA tracks is solo, so switch that off")
    if part.bone and each.data.pose_position == "REST":
        raise _refuse(part, "its armature is in Rest Position, so switch to Pose Position")
    if not part.bone and has_indirect_parent(each):
        raise _refuse(part, f"it follows a path or vertices of {each.parent.name!r}: unparent it")


def _check_not_tweaking(each: Any) -> None:
    if each.animation_data and each.animation_data.use_tweak_mode:
        raise _refuse(Part(each), "an NLA strip is being tweaked, so leave Tweak Mode")


def _check_connections(parts: dict[Part, Ready]) -> None:
    for part, ready in parts.items():
        if part.bone and part.owner.bone.use_connect and ready.shift > 10 * TOLERANCE:
            raise _refuse(part, "its head moves away from its parent, so switch off Connected")


def _check_blending(each: Any, parts: dict[Part, Ready]) -> None:
    """The user's other curves share an action with ours, which must play at full strength."""
    weak = weak_settings(each)
    weak.pop("animation_data.action_extrapolation", None)
    taken = (p.path(name) for p, ready in parts.items() for name in (*stash.POSE, *ready.points))
    if weak and not set(taken).issuperset(actions.own_curves(each)):
        raise _refuse(Part(each), "its action is blended, so push it down to an NLA track")
