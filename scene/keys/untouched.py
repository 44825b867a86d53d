"""Finds the baked objects whose curves need only new numbers, which are quick to write."""

from typing import Any

from ..animation import actions, bezier, repeating, stash, written
from ..animation.sampling import Animation
from ..host import curves, idle, memory
from ..host.parts import Part
from ..host.slices import Slices
from .keeping import Ready, due
from .shot import Shot
from .spaces import Space

Layout = dict[written.Address, tuple[str, Any]]  # each curve's rotation mode and way of repeating
FULL_STRENGTH: stash.Values = {
    "animation_data.action_blend_type": "REPLACE",
    "animation_data.action_influence": 1.0,
    "animation_data.action_extrapolation": "HOLD",
}


def layout_of(parts: dict[Part, Ready], is_loop: bool) -> Layout:
    """All that is written beside the keys themselves."""
    layout: Layout = {}
    for part, ready in parts.items():
        for name, components in ready.points.items():
            path, repeat = part.path(name), is_loop and repeating.mode_of(name, components)
            for index in range(len(components)):
                layout[path, index] = ready.mode, repeat
    return layout


def weak_settings(each: Any) -> stash.Values:
    data = each.animation_data
    full = FULL_STRENGTH.items() if data else ()
    return {key: value for key, value in full if getattr(data, key.partition(".")[2]) != value}


def look_ahead(scene: Any, shot: Shot) -> Slices[None]:
    """Spares the writing, which cannot pause, these checks. An edit meanwhile undoes them."""
    if idle.is_playing():  # which can hide an edit from the handlers
        return
    animation = Animation(scene)
    for each in dict.fromkeys(part.object for part in due(scene, shot)):
        if each.session_uid not in memory.untouched and (found := _as_written(animation, each)):
            memory.untouched[each.session_uid] = found
        yield


def _as_written(animation: Animation, each: Any) -> Layout | None:
    """None if it has anything of the user's to see to, or is a loop."""
    if not (ours := written.of(each)) or each.trunnion_own_action or weak_settings(each):
        return None
    found, parts = written.baked_curves(each), stash.keyed_parts(each)
    if (
        list(found) != [(path, index) for path, index, *_ in ours.listed]
        or actions.others_in(curves.active_bag(each))
        or any(curve.modifiers or not bezier.is_as_set(curve) for curve in found.values())
        or written.is_edited(each)
        or not all(_is_as_kept(animation, part) for part in parts)
    ):
        return None
    modes = {p.path(name): p.owner.rotation_mode for p in parts for name in stash.held(p)}
    return {at: (modes.get(at[0], ""), False) for at in found}


def _is_as_kept(animation: Animation, part: Part) -> bool:
    has_rivals = any(animation.rivals(part, stash.TRANSFORMS).values())
    return not has_rivals and Space.now(animation, part).is_kept(part)
