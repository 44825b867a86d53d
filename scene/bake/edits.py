"""Takes in what the user has done to keyed parts: moved them, or set keys on their baked curves."""

import json
import math
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ..animation import actions, stash, transforms, written
from ..animation.sampling import Animation
from ..host import curves, events, memory
from ..host.parts import Family, Part, scene_parts
from ..host.versioning import require_registration
from ..keys import spaces
from ..keys.spaces import Space
from ..properties.release import is_released
from ..rig.elements.body import is_always_simulated, reframe
from ..scaling.extras import kind_of
from ..storage import moves, store
from .moving import Moving, change_mode, new_origin
from .pipeline import rewrite

GROUP = "Object Transforms"
MOST_REMEMBERED = 10_000


def catch_up(scene: Any) -> None:
    """Before a script's operation: its edits may not have been reported."""
    require_registration()
    bpy.context.view_layer.update()
    note_old_bakes(scene)
    take_in(scene, scene.objects, keyed_on=math.nan)


def take_in(scene: Any, objects: Iterable[Any], keyed_on: float | None = None) -> None:
    """Blender must have evaluated the edits. Keys are looked at only with `keyed_on`.

    That is the frame on which the user may just have set some, or else NaN.
    """
    objects = list(filter(_is_ours, objects))
    parts = [part for each in objects for part in stash.keyed_parts(each)]
    if not parts:
        return
    with events.muted():
        moving = Moving(Animation(scene))
        # A scale of zero tells nothing of where a part is, so wait for the next edit.
        parts = [part for part in parts if not moving.keyed(part).is_flat]
        edited = {part for part in parts if moving.keyed(part).is_edited}
        keyed = (p for p in scene_parts(scene) if stash.is_keyed(p) and _is_ours(p.object))
        carried = (
            [part for part in keyed if not edited.isdisjoint(part.lineage())] if edited else []
        )
        states = [_state(part, moving.keyed(part).space) for part in edited]
        moving.adopt(sorted(carried, key=lambda part: len(list(part.lineage()))))
        store.doubt(carried)
        for part in (*parts, *carried):
            moving.keyed(part).space.keep(part)
        _remember(states, carried)
        gained = [] if keyed_on is None else [_take_keys(scene, each, keyed_on) for each in objects]
        if edited or any(gained):
            unkeyed = {
                part: _awaiting_keys(scene, part, moving.keyed(part).values) for part in edited
            }
            rewrite(scene)
            for part, values in unkeyed.items():
                stash.apply(part, values)
            events.update_own()


def note_old_bakes(scene: Any) -> None:
    """Format 1 does not hold what is needed to tell an edit, so note that before there is one."""
    animation = Animation(scene)
    for each in filter(_is_ours, scene.objects):
        for part in stash.keyed_parts(each):
            if not part.owner.trunnion_space:
                Space.now(animation, part).keep(part)
        if actions.written_key(each) not in each.animation_data.action:
            written.accept(each, spaces.token(each))


def follow_origin(each: Any) -> None:
    """Of a body without baked keys, whose settings in its own axes must stay where they are."""
    part, kept = Part(each), json.loads(each.trunnion_origin or "[]")
    now = [np.array(each.matrix_world), spaces.landmarks_of(Family(), part)]
    if (
        kept
        and (origin := new_origin(np.array(kept[0]), np.array(kept[1]), now[0], now[1])) is not None
    ):
        with events.muted():
            moves.add_to_takes(part, origin)
            reframe(part, np.array(kept[0]), now[0])
    if kept != (plain := [rows.tolist() for rows in now]):
        each.trunnion_origin = json.dumps(plain)


def take_in_mode(scene: Any, part: Part, keyed_mode: str) -> None:
    """Alone, where the channels' values are not those of the current frame."""
    with events.muted():
        change_mode(part, keyed_mode)
        rewrite(scene)


def after_undo(scene: Any) -> None:
    """Blender takes an edit's undo step before any handler hears of the edit, so redo that."""
    objects, animation = list(filter(_is_ours, scene.objects)), Animation(scene)
    parts = {part.key: part for each in objects for part in stash.holders(each)}
    spaces_now = {part: Space.now(animation, part) for part in parts.values()}
    found = [memory.taken_in.get(_state(*each), {}) for each in spaces_now.items()]
    again = {parts[key]: noted for each in found for key, noted in each.items() if key in parts}
    with events.muted():
        for part, noted in again.items():
            part.owner.trunnion_stash, part.owner.trunnion_moved = noted
            spaces_now[part].keep(part)
        store.doubt(again)
        for each in objects:
            each.update_tag(refresh={"TIME"})  # its channels may be those of another frame
        if again or any((ours := written.of(e)) and ours.token != spaces.token(e) for e in objects):
            rewrite(scene)


def _is_ours(each: Any) -> bool:
    is_keyed = actions.plays_bake(each) and not kind_of(each)
    return is_keyed and Part(each).is_editable and each.mode != "EDIT"


def _state(part: Part, space: Space) -> tuple[Any, ...]:
    owner, values = part.owner, repr(stash.present(part, stash.TRANSFORMS))
    noted = owner.trunnion_stash, owner.trunnion_moved, owner.trunnion_space
    return part.key, *noted, values, space.matrix.tobytes(), space.anchor and space.anchor.key


def _remember(states: list[tuple[Any, ...]], parts: list[Part]) -> None:
    if len(memory.taken_in) > MOST_REMEMBERED:
        memory.taken_in.clear()
    outcome = {part.key: (part.owner.trunnion_stash, part.owner.trunnion_moved) for part in parts}
    memory.taken_in |= dict.fromkeys(states, outcome)


def _awaiting_keys(scene: Any, part: Part, values: stash.Values) -> stash.Values:
    """As in Blender, a channel with keys of the user's shows an edit until the frame changes."""
    animation = Animation(scene)
    keyed = (name for name in values if animation.curves_at(part.object, part.path(name)))
    return {name: values[name] for name in keyed}


def _take_keys(scene: Any, each: Any, keyed_on: float) -> bool:
    """Returns whether the true motion has gained keys."""
    if not (ours := written.of(each)):
        return False
    animation, found, gained = Animation(scene), written.baked_curves(each), False
    for part in stash.keyed_parts(each):
        waiting = json.loads(part.owner.trunnion_set_keys or "{}")
        was_waiting = bool(waiting)
        for name in stash.held(part).keys() & {*stash.TRANSFORMS[1:]}:
            for index in range(4):
                if (at := (part.path(name), index)) not in found or at not in ours.keys:
                    continue
                if not len(keys := written.set_by_user(found[at], ours.keys[at], keyed_on)):
                    continue
                frames, values = keys.T.astype(float)
                if part.role != "BODY":  # what scaling adds is not the user's
                    true = animation.channel(part, frames, name)[:, index]
                    values = values + true - np.interp(frames, *ours.keys[at].T)
                for frame, value in zip(frames.tolist(), values.tolist(), strict=True):
                    waiting.setdefault(f"{name} {index}", {})[repr(frame)] = value
        if waiting and not is_always_simulated(part):
            _give_keys(part, waiting)
            gained, waiting = True, {}
            if was_waiting or (part.role == "BODY" and not is_released(part)):
                store.drop([part])
        if (text := json.dumps(waiting) if waiting else "") != part.owner.trunnion_set_keys:
            part.owner.trunnion_set_keys = text
    if gained and written.has_only_new_keys(each, ours):
        written.accept(each, "")
    return gained


def _give_keys(part: Part, keys: dict[str, dict[str, float]]) -> None:
    """To the user's own action."""
    bag, mode = actions.own_bag(part.object), part.owner.rotation_mode
    for channel, values in keys.items():
        name, index = channel.split()
        if name in stash.ROTATIONS and name == transforms.rotation_channel(mode):
            stash.change(part, {"rotation_mode": mode})
        curve = bag.fcurves.find(part.path(name), index=int(index))
        curve = curve or curves.new_curve(bag, part.path(name), int(index), part.bone or GROUP)
        for frame, value in values.items():
            curve.keyframe_points.insert(float(frame), value)
        curve.update()
