"""What the sidebar and the overlays show about the rig, kept fresh without solving in a handler.

An edit only marks the status stale. Once something draws it and the edits pause, it is redone.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import bpy

from ...solver.errors import TrunnionError
from ..host import idle
from ..host.memory import activity
from ..host.slices import Job, finished
from .timer import Task

if TYPE_CHECKING:
    from ..bake.pipeline import BakeError
    from ..bake.survey import Status


class Surveying(Task):
    status: "Status | None" = None
    failure: "BakeError | None" = None  # why the latest bake stopped midway
    progress: float | None = None  # the share done of a bake that the user waits for
    is_stale = True
    _job: "Job[Status] | None" = None
    _edited_at = 0.0
    _cost = 0.0  # seconds that the last survey took

    def outdate(self) -> None:
        self.is_stale, self._job, self._edited_at = True, None, time.monotonic()

    def drop(self) -> None:
        self.outdate()
        self.failure = None

    def note_failure(self, error: TrunnionError | None) -> None:
        from ..bake.pipeline import BakeError

        self.failure = error if isinstance(error, BakeError) else None

    def note_progress(self, share: float | None) -> None:
        self.progress = share
        idle.redraw()

    def step(self, scene: Any) -> float | None:
        from ..bake.survey import survey

        if self.progress is not None or idle.is_rendering():
            return idle.QUIET_SECONDS
        bpy.context.view_layer.update()  # a script's edits have not been reported until then
        wait = self._edited_at + idle.QUIET_SECONDS + min(self._cost, 1.0) - time.monotonic()
        if wait > 0:
            return max(wait, idle.QUIET_SECONDS)
        job, self._job = self._job or Job(survey(scene)), None
        with suppress(ReferenceError), self.surveying():  # a deleted part starts it again
            if job.advance(idle.SLICE_SECONDS):
                self.status, self._cost = job.result, job.seconds
                idle.redraw()
                return None
            self._job = job
        self.is_stale = True
        return 0.0 if self._job else idle.QUIET_SECONDS

    @contextmanager
    def surveying(self) -> Iterator[None]:
        activity.is_surveying = True
        try:
            yield
        finally:
            activity.is_surveying = self.is_stale = False


def current(scene: Any) -> "Status | None":
    """The latest status, which may be a moment old. Safe to call while drawing."""
    if (task := Surveying.of(scene)).is_stale:
        task.wake(idle.SLICE_SECONDS)
    return task.status


def refresh(scene: Any, thorough: bool = False) -> "Status":
    from ..bake.survey import survey

    bpy.context.view_layer.update()
    (task := Surveying.of(scene)).outdate()
    with task.surveying():
        task.status = finished(survey(scene, thorough))
    return task.status
