"""Keeps the keys up to date as the scene is edited: simulated again if Live is on, and scaled.

Handlers and settings only note that something has changed. One timer does the work, a slice at a
time, so it never runs inside a depsgraph update, and the scene is untouched until the last slice.
"""

import time
from collections.abc import Generator, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..solver.errors import TrunnionError
from . import status
from .scaling import live as scaling
from .scaling import memory

QUIET_SECONDS = 0.2
SLICE_SECONDS = 0.02
LONGEST_SLICE = 5  # times that
LOOKING_SHARE = 0.05  # of playback's time, the most that goes to looking for unreported edits
# While these run, the scene is halfway through a change or is being rendered.
BUSY_OPERATORS = ("TRANSFORM_OT", "TRUNNION_OT", "RENDER_OT_opengl")


@dataclass
class _State:
    scene: int = 0
    edited: bool = False
    undone: bool = False
    next_look: float = 0.0
    next_drawing: float = 0.0
    paused_at: float = 0.0
    wanted: Hashable = None  # the rig that the job is for, or that it failed on
    job: Generator[float, None, Any] | None = None
    progress: float = 0.0
    error: TrunnionError | None = None
    fails_again: bool = False  # the same rig would give the same error


_state = _State()


def progress() -> float | None:
    """The share done of an update that is running."""
    return _state.progress if _state.job else None


def error() -> TrunnionError | None:
    """Why the latest change could not be simulated."""
    return _state.error


def note_edit(_settings: Any = None, context: Any = None) -> None:
    """The `update` of every setting, since Blender reports few of them to handlers."""
    scene = (context or bpy.context).scene
    if not scaling.is_paused() and _is_on(scene):
        _state.edited = True
        _wake(0.0)


def switched(_settings: Any, context: Any) -> None:
    drop()
    note_edit(context=context)


def drop(*_: Any) -> None:
    """Cancels the update that is running, and forgets a failed one."""
    _state.job = _state.wanted = _state.error = None
    _state.fails_again = False


def finish(scene: Any) -> None:
    """Does now all that the timer would."""
    _state.edited, _state.undone = True, False
    while _work(scene):
        pass


def tick() -> float | None:
    """The timer. Returns the seconds until it is next due."""
    scene: Any = bpy.context.scene
    if scene and _must_wait():
        return QUIET_SECONDS
    if scene and _work(scene):
        return 0.0
    return QUIET_SECONDS if _is_on(scene) else None


def _work(scene: Any) -> bool:
    """One slice. Returns whether there is more to do."""
    if _state.scene != scene.session_uid or not _is_on(scene):
        drop()
        _state.scene, _state.edited = scene.session_uid, True
    undone, _state.undone = _state.undone, False
    with _undoable():
        if _is_on(scene):
            _simulate(scene, undone)
        if not (_state.job or undone):
            scaling.catch_up(scene)
    return _state.job is not None


def _simulate(scene: Any, undone: bool) -> None:
    bpy.context.view_layer.update()  # a script's edits have not been reported until then
    edited, _state.edited = _state.edited, False
    # Playback can take in an edit before any handler hears of it.
    looks = edited or undone or (_is_playing() and time.monotonic() > _state.next_look)
    if not (looks or _state.job):
        return
    with scaling.paused():
        try:
            if looks:
                _look(scene, edited, undone)
            _advance()
        except TrunnionError as failure:
            _state.job, _state.error = None, failure
            _state.fails_again = hasattr(failure, "motion")  # a run that failed midway
        except ReferenceError:  # a script has deleted a part since the last look
            drop()
            _state.edited = True
    scaling.update_own()
    _show_progress()


def _look(scene: Any, edited: bool, undone: bool) -> None:
    from .rebaking import changes, rewrite_keys

    started = time.monotonic()
    found = changes(scene)
    _state.next_look = started + (time.monotonic() - started) / LOOKING_SHARE
    is_retry = edited and _state.error and not _state.fails_again
    if found.identity == _state.wanted and not is_retry:
        return
    drop()
    status.note_failure(None)
    _state.wanted = found.identity
    if undone and not found.in_place:  # the bake would add a step that Undo could never pass
        _state.error = TrunnionError("After Undo, Live waits: press Bake, or change the rig")
    elif found.identity:
        _state.job, _state.progress = found.bake(scene), 0.0
    elif undone:
        _state.job = rewrite_keys(scene)


def _advance() -> None:
    # Where Blender is slow to draw, short slices would get next to none of the time.
    away = time.monotonic() - _state.paused_at
    until = time.monotonic() + min(max(away, SLICE_SECONDS), LONGEST_SLICE * SLICE_SECONDS)
    job, _state.job = _state.job, None  # so that no fault leaves a spent job behind
    for _state.progress in job or ():
        if time.monotonic() > until:
            _state.job, _state.paused_at = job, time.monotonic()
            return
    if job:
        _state.wanted = None


def _show_progress() -> None:
    """Seldom and only in the sidebar, as drawing can take longer than a slice."""
    if _state.job and time.monotonic() < _state.next_drawing:
        return
    _state.next_drawing = time.monotonic() + QUIET_SECONDS
    areas = (area for each in bpy.context.window_manager.windows for area in each.screen.areas)
    for region in (region for area in areas if area.type == "VIEW_3D" for region in area.regions):
        if region.type == "UI":
            region.tag_redraw()


@contextmanager
def _undoable() -> Iterator[None]:
    """Undo keeps the data that its steps show as unchanged, so it must hear of any new data."""
    kinds = bpy.data.texts, bpy.data.actions
    before = [each.session_uid for kind in kinds for each in kind]
    yield
    if before != [each.session_uid for kind in kinds for each in kind]:
        bpy.ops.ed.undo_push(message="Live Bake")


def _is_on(scene: Any) -> bool:
    return bool(scene) and scene.is_property_set("trunnion") and scene.trunnion.live


def _is_playing() -> bool:
    return any(each.screen.is_animation_playing for each in bpy.context.window_manager.windows)


def _must_wait() -> bool:
    manager: Any = bpy.context.window_manager
    running = (each.bl_idname for window in manager.windows for each in window.modal_operators)
    return (
        bpy.app.is_job_running("RENDER")
        or manager.is_interface_locked
        or bpy.context.mode.startswith("EDIT")
        or any(name.startswith(BUSY_OPERATORS) for name in running)
    )


def _wake(seconds: float) -> None:
    _stop_timer()
    bpy.app.timers.register(tick, first_interval=seconds)


def _stop_timer() -> None:
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


@persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    if scaling.is_paused() or depsgraph.mode == "RENDER":
        return
    if scaling.after_update(scene, depsgraph) and not _is_on(scene):
        _wake(QUIET_SECONDS)
    elif _is_on(scene):
        _state.edited = True
        if not bpy.app.timers.is_registered(tick):
            _wake(0.0)


@persistent
def _before_replacing(*_: Any) -> None:
    """A job holds objects, which Undo and loading replace."""
    drop()
    memory.forget()


@persistent
def _after_undo(*_: Any) -> None:
    _state.undone = _is_on(bpy.context.scene)
    note_edit()


@persistent
def _after_load(*_: Any) -> None:
    _state.undone = False
    note_edit()


def _handlers() -> list[tuple[Any, Any]]:
    on = bpy.app.handlers
    return [
        (on.depsgraph_update_post, _after_update),
        *((at, _before_replacing) for at in (on.undo_pre, on.redo_pre, on.load_pre)),
        *((at, _after_undo) for at in (on.undo_post, on.redo_post)),
        (on.load_post, _after_load),
    ]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    _stop_timer()
    _before_replacing()
    for handlers, handler in _handlers():
        handlers.remove(handler)
