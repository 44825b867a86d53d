"""Keeps the keys up to date as the scene is edited: simulated again if Live is on, and scaled.

Handlers and settings only note that something has changed. The timer does the work, a slice at a
time, so it never runs inside a depsgraph update, and the scene is untouched until the last slice.
It first looks for what has changed, and a bake that is running waits meanwhile.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import bpy

from ...solver.errors import TrunnionError
from ..animation.actions import MARK, is_taken
from ..host import collector, events, idle, memory
from ..host.slices import Job
from ..storage import store
from .status import Surveying
from .timer import Task

if TYPE_CHECKING:
    from ..bake.changes import Changes

LONGEST_SLICE = 1.5  # times the usual one
LOOKING_SHARE = 0.05  # of playback's time, the most that goes to looking for unreported edits


class Live(Task):
    error: TrunnionError | None = None  # why the latest change could not be simulated
    _edited = True
    _undone = False
    _may_rescale = False
    _has_missed = False  # an edit to a keyed part came while the scene had to be left alone
    _sources = ""  # a digest of the animation that was last scaled
    _look: "Job[Changes] | None" = None
    _is_asked = False  # the look follows an edit
    _next_look = _next_drawing = _paused_at = 0.0
    _wanted: Hashable = None  # the rig that the job is for, or that it failed on
    _job: Job[Any] | None = None

    @property
    def progress(self) -> float | None:
        """The share done of an update that is running."""
        return self._job.share if self._job else None

    def note_edit(self, scene: Any, by_undo: bool = False) -> None:
        if is_on(scene):
            self._edited = True
            self._undone |= by_undo
            self.wake()

    def note_update(self, scene: Any, updated: set[Any]) -> None:
        """Blender has evaluated an edit, which may be to a keyed factor, a marker or a part."""
        has_keys = any(isinstance(each, bpy.types.Action) and each.get(MARK) for each in updated)
        objects = [each for each in updated if isinstance(each, bpy.types.Object)]
        if has_keys or any(map(is_taken, objects)):
            if idle.is_busy():
                self._has_missed = True
                self.wake()
            else:  # at once, since a change of frame would wipe it out
                from ..bake.edits import take_in

                keyed_on = scene.frame_current_final if has_keys else None
                take_in(scene, scene.objects if has_keys else objects, keyed_on)
        is_scaled = scene.is_property_set("trunnion_scaling")
        self._may_rescale = is_scaled and bool(scene.trunnion_scaling.applied)
        self.note_edit(scene)
        if self._may_rescale and not (is_on(scene) or self._has_missed):
            self.postpone(idle.QUIET_SECONDS)

    def drop(self) -> None:
        """Cancels the update that is running, and forgets a failed one."""
        self._look = self._job = self._wanted = self.error = None

    def finish(self, scene: Any) -> None:
        """Does now all that the timer would."""
        self._edited, self._undone = True, False
        while self._work(scene):
            pass

    def step(self, scene: Any) -> float | None:
        if idle.is_busy():
            return idle.QUIET_SECONDS
        if self._has_missed:
            from ..bake.edits import catch_up

            self._has_missed = False
            catch_up(scene)
        if self._work(scene):
            return 0.0
        return idle.QUIET_SECONDS if is_on(scene) else None

    def _work(self, scene: Any) -> bool:
        """One slice. Returns whether there is more to do."""
        from ..bake.pipeline import rescale
        from ..scaling.digest import settings_digest, sources_digest

        if not is_on(scene):
            self.drop()
            self._undone = False
        undone = self._undone
        with _undoable():
            if is_on(scene):
                self._simulate(scene)
            has_more = bool(self._look or self._job)
            if self._may_rescale and not (has_more or undone):
                self._may_rescale = False
                before, self._sources = self._sources, sources_digest(scene)
                is_applied = settings_digest(scene) == scene.trunnion_scaling.applied
                if before != self._sources or not is_applied:
                    memory.forget_sampled()
                    rescale(scene)
        return has_more

    def _simulate(self, scene: Any) -> None:
        from ..bake.changes import changes

        collector.freeze()
        bpy.context.view_layer.update()  # a script's edits have not been reported until then
        # Playback can take in an edit before any handler hears of it.
        is_due = not self._look and idle.is_playing() and time.monotonic() > self._next_look
        if self._edited or is_due:
            self._look, self._is_asked, self._edited = Job(changes(scene)), self._edited, False
        if not (self._look or self._job):
            return
        with events.muted():
            try:
                self._advance(scene)
            except TrunnionError as failure:
                self.error, self._undone = failure, False
                Surveying.of(scene).note_failure(failure)
            except ReferenceError:  # a part has been deleted since the last look
                self.drop()
                self._edited = True
        if self._job:
            Surveying.of(scene).outdate()  # so that no survey takes time from the job
        events.update_own()
        self._show_progress()
        self._paused_at = time.monotonic()

    def _advance(self, scene: Any) -> None:
        # Where Blender is slow to draw, short slices would get next to none of the time.
        away = time.monotonic() - self._paused_at
        seconds = min(max(away, idle.SLICE_SECONDS), LONGEST_SLICE * idle.SLICE_SECONDS)
        look, job = self._look, self._job
        self._look = self._job = None  # so that no fault leaves spent work behind
        if look:
            is_done = look.advance(seconds)
            self._look, self._job = None if is_done else look, job
            if is_done:
                self._next_look = time.monotonic() + look.seconds / LOOKING_SHARE
                self._follow(scene, look.result)
        elif job and job.advance(seconds):
            self._wanted = None
        else:
            self._job = job

    def _follow(self, scene: Any, found: "Changes") -> None:
        """Starts the job that these changes call for, unless it is running or has failed."""
        from ..bake.pipeline import bake_in_slices, write_in_slices

        undone, self._undone = self._undone, False
        # A run that failed midway would fail again.
        is_retry = self._is_asked and self.error and not Surveying.of(scene).failure
        if found.identity == self._wanted and not is_retry:
            return
        self.drop()
        Surveying.of(scene).note_failure(None)
        self._wanted = found.identity
        if undone and not found.in_place:  # the bake would add a step that Undo could never pass
            self.error = TrunnionError("After Undo, Live waits: press Bake, or change the rig")
        elif found.identity:
            parts = found.bodies if found.in_place else None
            self._job = Job(bake_in_slices(scene, parts, is_live=True))
        elif undone and store.stored(scene):  # Undo may bring back older keys beside a newer motion
            self._job = Job(write_in_slices(scene))

    def _show_progress(self) -> None:
        """Seldom and only in the sidebar, as drawing can take longer than a slice."""
        if not (self._look or self._job) or time.monotonic() > self._next_drawing:
            self._next_drawing = time.monotonic() + idle.QUIET_SECONDS
            idle.redraw(only_sidebar=True)


def is_on(scene: Any) -> bool:
    return bool(scene) and scene.is_property_set("trunnion") and scene.trunnion.live


@contextmanager
def _undoable() -> Iterator[None]:
    """Undo keeps the data that its steps show as unchanged, so it must hear of any new data."""
    kinds = bpy.data.texts, bpy.data.actions
    before = [each.session_uid for kind in kinds for each in kind]
    yield
    if before != [each.session_uid for kind in kinds for each in kind]:
        bpy.ops.ed.undo_push(message="Live Bake")
