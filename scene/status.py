"""What the sidebar and the overlays show about the rig, kept fresh without solving in a handler.

An edit only marks the status stale. Once something draws it and the edits pause, a timer redoes it.
"""

import time
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..solver.errors import TrunnionError
from . import memory, versioning

QUIET_SECONDS = 0.3

Problem = tuple[str, list[str]]  # a message, and the names of the parts at fault


@dataclass
class Status:
    bodies: int = 0
    mechanisms: int = 0
    freedoms: int = 0
    loops: int = 0
    redundant: int = 0
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    checked: bool = True  # False if a mechanism is too large to diagnose unasked
    backend: str = ""  # a sentence on what runs the simulation
    baked: bool = False
    outdated: bool = False
    masses: dict[str, float] = field(default_factory=dict)
    centres: dict[str, tuple[float, ...]] = field(default_factory=dict)  # in own coordinates

    @property
    def faulty(self) -> set[str]:
        return {names[0] for _, names in self.problems if names}


@dataclass
class _State:
    status: Status | None = None
    scene: int = 0
    stale: bool = True
    surveying: bool = False
    edited_at: float = 0.0
    cost: float = 0.0  # seconds that the last survey took
    failure: tuple[Problem, float] | None = None
    progress: float | None = None


_state = _State()


def current(scene: bpy.types.Scene) -> Status | None:
    """The latest status, which may be a moment old. Safe to call while drawing."""
    is_this_scene = _state.scene == scene.session_uid
    if (_state.stale or not is_this_scene) and not bpy.app.timers.is_registered(
        _refresh_when_quiet
    ):
        bpy.app.timers.register(_refresh_when_quiet)
    return _state.status if is_this_scene else None


def refresh(scene: bpy.types.Scene, thorough: bool = False) -> Status:
    from .survey import survey

    started = time.monotonic()
    bpy.context.view_layer.update()
    _state.surveying = True
    try:
        _state.status = survey(scene, thorough)
    finally:
        _state.surveying, _state.stale, _state.scene = False, False, scene.session_uid
        _state.cost = time.monotonic() - started
    return _state.status


def note_failure(error: TrunnionError | None, frame: float = 0.0) -> None:
    _state.failure = ((str(error), list(error.items)), frame) if error else None


def failure() -> tuple[Problem, float] | None:
    """Why the latest bake stopped midway, and on which frame."""
    return _state.failure


def note_progress(share: float | None) -> None:
    _state.progress = share
    redraw()


def progress() -> float | None:
    """The share done of a bake that is running."""
    return _state.progress


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _refresh_when_quiet() -> float | None:
    wait = _state.edited_at + QUIET_SECONDS + min(_state.cost, 1.0) - time.monotonic()
    if wait > 0 or _state.progress is not None or bpy.app.is_job_running("RENDER"):
        return max(wait, QUIET_SECONDS)
    refresh(bpy.context.scene)
    redraw()
    return None


@persistent
def _after_edit(scene: bpy.types.Scene, depsgraph: Any) -> None:
    if _state.surveying:
        return
    _state.stale, _state.edited_at = True, time.monotonic()
    for update in depsgraph.updates if memory.shapes else ():
        if update.is_updated_geometry:
            memory.shapes.pop(update.id.original.session_uid, None)


@persistent
def _after_undo(*_: Any) -> None:
    _state.stale, _state.failure = True, None
    memory.forget()


@persistent
def _after_load(*_: Any) -> None:
    _after_undo()
    _state.status = _state.progress = None
    for scene in bpy.data.scenes:
        versioning.migrate(scene)


def _handlers() -> list[tuple[Any, Any]]:
    on = bpy.app.handlers
    return [
        (on.depsgraph_update_post, _after_edit),
        (on.undo_post, _after_undo),
        (on.redo_post, _after_undo),
        (on.load_post, _after_load),
    ]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    if bpy.app.timers.is_registered(_refresh_when_quiet):
        bpy.app.timers.unregister(_refresh_when_quiet)
    for handlers, handler in _handlers():
        handlers.remove(handler)
    _after_undo()
