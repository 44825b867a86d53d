"""The listed measures' latest results, for drawing. They are taken again after an edit."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..host import idle
from ..host.slices import Job
from . import status
from .timer import Task

if TYPE_CHECKING:
    from ..measures.results import Result, Results


class Measuring(Task):
    results: "Results | None" = None
    _job: "Job[Results] | None" = None
    # The rig's status is replaced whenever edits pause, so it tells when to measure again.
    _status: Any = None
    _is_stale = True

    def is_old(self, scene: Any) -> bool:
        return status.current(scene) is not self._status or self._is_stale

    def outdate(self) -> None:
        self._is_stale = True
        idle.redraw()

    def drop(self) -> None:
        self.results = self._job = None

    def step(self, scene: Any, seconds: float | None = None) -> float | None:
        from ..measures.results import take_listed

        if status.Surveying.of(scene).progress is not None or idle.is_rendering():
            return idle.QUIET_SECONDS
        job, self._job = self._job, None
        if not job or self.is_old(scene):
            self._is_stale, self._status = False, status.current(scene)
            job = Job(take_listed(scene))
        with suppress(ReferenceError):  # a deleted part starts it again
            if job.advance(seconds or idle.SLICE_SECONDS):
                self.results = job.result
                idle.redraw()
                return None
            self._job = job
        return 0.0 if self._job else idle.QUIET_SECONDS


def current(scene: Any) -> "Results | None":
    """They may be a moment old. Safe to call while drawing."""
    if not (count := len(scene.trunnion_measures.entries)):
        return None
    task = Measuring.of(scene)
    fits = task.results and len(task.results.entries) == count
    if task.is_old(scene) or not fits:
        task.wake(0.05)
    return task.results if fits else None


def result_of(entry: Any) -> "Result | None":
    results = current(entry.id_data)
    entries = list(entry.id_data.trunnion_measures.entries)
    return results.entries[entries.index(entry)] if results else None


def refresh(scene: Any) -> "Results | None":
    (task := Measuring.of(scene)).outdate()
    task.step(scene, math.inf)
    return task.results
