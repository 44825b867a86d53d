"""Rewrites the keys as scaling settings change.

A slider calls `setting_changed` while it is dragged, so the keys are in the drag's undo step. What
Blender does not report to a setting (a keyed factor, a marker, a deleted part) is noticed after
the depsgraph's update, and applied from a timer.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...solver.errors import TrunnionError
from . import memory
from .digest import settings_digest

QUIET_SECONDS = 0.2


@dataclass
class _State:
    paused: bool = False
    expects_own_update: bool = False


_state = _State()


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
    if _state.paused or not options.live or bpy.app.is_job_running("RENDER"):
        return
    from ..baking import write_motion

    try:
        write_motion(scene)
    except TrunnionError as error:
        options.problem, options.applied = str(error), settings_digest(scene)


def catch_up() -> None:
    """Applies whatever has changed unreported."""
    scene: Any = bpy.context.scene
    editing = bpy.context.mode.startswith("EDIT")
    if scene and not editing and settings_digest(scene) != scene.trunnion_scaling.applied:
        refresh(scene)


@persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    if _state.paused or not scene.is_property_set("trunnion_scaling"):
        return
    own, _state.expects_own_update = _state.expects_own_update, False
    if not own and any(map(_may_move_things, depsgraph.updates)):
        memory.forget_sampled()
    if scene.trunnion_scaling.applied:
        _stop_timer()
        bpy.app.timers.register(catch_up, first_interval=QUIET_SECONDS)


def _may_move_things(update: Any) -> bool:
    moved = update.is_updated_transform or update.is_updated_geometry
    return moved or isinstance(update.id, bpy.types.Action)


@persistent
def _forget(*_: Any) -> None:
    memory.forget()


def _stop_timer() -> None:
    if bpy.app.timers.is_registered(catch_up):
        bpy.app.timers.unregister(catch_up)


def _handlers() -> list[tuple[Any, Any]]:
    on = bpy.app.handlers
    replacing_data = (on.undo_pre, on.redo_pre, on.load_pre)
    return [(on.depsgraph_update_post, _after_update), *((at, _forget) for at in replacing_data)]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    _stop_timer()
    memory.forget()
    for handlers, handler in _handlers():
        handlers.remove(handler)
