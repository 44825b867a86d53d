"""Rewrites the keys as scaling settings change.

A slider calls `setting_changed` while it is dragged, so the keys are in the drag's undo step. What
Blender does not report to a setting (a keyed factor, a marker, a deleted part) is noticed after
the depsgraph's update, and applied from the timer of `scene.live`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

from ...solver.errors import TrunnionError
from ..host import idle, memory
from ..scaling.digest import settings_digest


@dataclass
class _State:
    paused: bool = False
    expects_own_update: bool = False
    was_updated: bool = False


_state = _State()


def is_paused() -> bool:
    return _state.paused


@contextmanager
def paused() -> Iterator[None]:
    """Settings may be changed, and the scene stepped, without a rewrite."""
    was_paused, _state.paused = _state.paused, True
    try:
        yield
    finally:
        _state.paused = was_paused


@contextmanager
def writing() -> Iterator[None]:
    """The depsgraph update that follows is ours, and not an edit to the true motion."""
    with paused():
        yield
    _state.expects_own_update = True


def update_own() -> None:
    """Evaluates now what was changed while paused, so that it does not count as an edit."""
    with paused():
        bpy.context.view_layer.update()
    _state.expects_own_update = False


def setting_changed(settings: Any, context: Any) -> None:
    owner = settings.id_data
    if isinstance(owner, bpy.types.Scene):
        refresh(owner)
    elif settings.listed:
        scenes = owner.users_scene
        for scene in [context.scene] if context.scene in scenes else scenes[:1]:
            refresh(scene)


def refresh(scene: Any) -> None:
    """Applies the settings if Live is on. A problem goes to the panel, and the keys stay."""
    options = scene.trunnion_scaling
    if _state.paused or not options.live or idle.is_rendering():
        return
    from ..bake.pipeline import write_motion

    try:
        write_motion(scene)
    except TrunnionError as error:
        options.problem, options.applied = str(error), settings_digest(scene)


def catch_up(scene: Any) -> None:
    """Applies whatever has changed unreported."""
    was_updated, _state.was_updated = _state.was_updated, False
    if was_updated and settings_digest(scene) != scene.trunnion_scaling.applied:
        refresh(scene)


def after_update(scene: Any, depsgraph: Any) -> bool:
    """Forgets what an edit may have outdated. Returns whether there is need to catch up."""
    if not scene.is_property_set("trunnion_scaling"):
        return False
    own, _state.expects_own_update = _state.expects_own_update, False
    if not own and any(map(_may_move_things, depsgraph.updates)):
        memory.forget_sampled()
    _state.was_updated = bool(scene.trunnion_scaling.applied)
    return _state.was_updated


def _may_move_things(update: Any) -> bool:
    moved = update.is_updated_transform or update.is_updated_geometry
    return moved or isinstance(update.id, bpy.types.Action)
