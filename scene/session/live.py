"""Keeps the keys up to date as the scene is edited: simulated again if Live is on, and scaled.

Handlers and settings only note that something has changed. One timer does the work, a slice at a
time, so it never runs inside a depsgraph update, and the scene is untouched until the last slice.
It first looks for what has changed, and a bake that is running waits meanwhile.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import bpy

from ...solver.errors import TrunnionError
from ..host import idle
from ..host.slices import Job
from ..storage import store
from . import scaling, status

if TYPE_CHECKING:
    from ..bake.changes import Changes

LONGEST_SLICE = 2.5  # times the usual one
LOOKING_SHARE = 0.05  # of playback's time, the most that goes to looking for unreported edits


@dataclass
class _State:
    scene: int = 0
    edited: bool = False
    undone: bool = False
    look: "Job[Changes] | None" = None
    is_asked: bool = False  # the look follows an edit
    next_look: float = 0.0
    next_drawing: float = 0.0
    paused_at: float = 0.0
    wanted: Hashable = None  # the rig that the job is for, or that it failed on
    job: Job[Any] | None = None
    error: TrunnionError | None = None
    fails_again: bool = False  # the same rig would give the same error


_state = _State()


def progress() -> float | None:
    """The share done of an update that is running."""
    return _state.job.share if _state.job else None


def error() -> TrunnionError | None:
    """Why the latest change could not be simulated."""
    return _state.error


def note_edit(_settings: Any = None, context: Any = None) -> None:
    """The `update` of every setting, since Blender reports few of them to handlers."""
    scene = (context or bpy.context).scene
    if not scaling.is_paused() and _is_on(scene):
        _state.edited = True
        idle.restart(tick)


def note_update(scene: Any, may_rescale: bool) -> None:
    """Blender has evaluated an edit."""
    if _is_on(scene):
        _state.edited = True
        idle.start(tick)
    elif may_rescale:
        idle.restart(tick, idle.QUIET_SECONDS)


def note_replaced(by_undo: bool) -> None:
    _state.undone = by_undo and _is_on(bpy.context.scene)
    note_edit()


def switched(_settings: Any, context: Any) -> None:
    drop()
    note_edit(context=context)


def drop() -> None:
    """Cancels the update that is running, and forgets a failed one."""
    _state.look = _state.job = _state.wanted = _state.error = None
    _state.fails_again = False


def finish(scene: Any) -> None:
    """Does now all that the timer would."""
    _state.edited, _state.undone = True, False
    while _work(scene):
        pass


def tick() -> float | None:
    """The timer. Returns the seconds until it is next due."""
    scene: Any = bpy.context.scene
    if scene and idle.is_busy():
        return idle.QUIET_SECONDS
    if scene and _work(scene):
        return 0.0
    return idle.QUIET_SECONDS if _is_on(scene) else None


def _work(scene: Any) -> bool:
    """One slice. Returns whether there is more to do."""
    if _state.scene != scene.session_uid or not _is_on(scene):
        drop()
        _state.scene, _state.edited = scene.session_uid, True
        _state.undone &= _is_on(scene)
    undone = _state.undone
    with _undoable():
        if _is_on(scene):
            _simulate(scene)
        has_more = bool(_state.look or _state.job)
        if not (has_more or undone):
            scaling.catch_up(scene)
    return has_more


def _simulate(scene: Any) -> None:
    from ..bake.changes import changes

    bpy.context.view_layer.update()  # a script's edits have not been reported until then
    # Playback can take in an edit before any handler hears of it.
    is_due = not _state.look and idle.is_playing() and time.monotonic() > _state.next_look
    if _state.edited or is_due:
        _state.look, _state.is_asked, _state.edited = Job(changes(scene)), _state.edited, False
    if not (_state.look or _state.job):
        return
    with scaling.paused():
        try:
            _advance(scene)
        except TrunnionError as failure:
            _state.error, _state.undone = failure, False
            _state.fails_again = hasattr(failure, "motion")  # a run that failed midway
        except ReferenceError:  # a part has been deleted since the last look
            drop()
            _state.edited = True
    if _state.job:
        status.outdate()  # so that no survey takes time from the job
    scaling.update_own()
    _show_progress()
    _state.paused_at = time.monotonic()


def _advance(scene: Any) -> None:
    # Where Blender is slow to draw, short slices would get next to none of the time.
    away = time.monotonic() - _state.paused_at
    seconds = min(max(away, idle.SLICE_SECONDS), LONGEST_SLICE * idle.SLICE_SECONDS)
    look, job = _state.look, _state.job
    _state.look = _state.job = None  # so that no fault leaves spent work behind
    if look:
        is_done = look.advance(seconds)
        _state.look, _state.job = None if is_done else look, job
        if is_done:
            _state.next_look = time.monotonic() + look.seconds / LOOKING_SHARE
            _follow(scene, look.result)
    elif job and job.advance(seconds):
        _state.wanted = None
    else:
        _state.job = job


def _follow(scene: Any, found: "Changes") -> None:
    """Starts the job that these changes call for, unless it is running or has failed already."""
    from ..bake.pipeline import bake_in_slices, write_in_slices

    undone, _state.undone = _state.undone, False
    is_retry = _state.is_asked and _state.error and not _state.fails_again
    if found.identity == _state.wanted and not is_retry:
        return
    drop()
    status.note_failure(None)
    _state.wanted = found.identity
    if undone and not found.in_place:  # the bake would add a step that Undo could never pass
        _state.error = TrunnionError("After Undo, Live waits: press Bake, or change the rig")
    elif found.identity:
        _state.job = Job(bake_in_slices(scene, found.bodies if found.in_place else None))
    elif undone and store.stored(scene):  # Undo may bring back older keys beside a newer motion
        _state.job = Job(write_in_slices(scene))


def _show_progress() -> None:
    """Seldom and only in the sidebar, as drawing can take longer than a slice."""
    if not (_state.look or _state.job) or time.monotonic() > _state.next_drawing:
        _state.next_drawing = time.monotonic() + idle.QUIET_SECONDS
        idle.redraw(only_sidebar=True)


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
