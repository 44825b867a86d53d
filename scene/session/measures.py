"""The listed measures' latest results, for drawing. A timer takes them again after an edit."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import bpy

from ..host import idle
from ..host.slices import Job
from . import status

if TYPE_CHECKING:
    from ..measures.results import Result, Results


@dataclass
class _State:
    results: "Results | None" = None
    job: "Job[Results] | None" = None
    scene: int = 0
    # The rig's status is replaced whenever edits pause, so it tells when to measure again.
    status: Any = None
    stale: bool = True


_state = _State()


def current(scene: Any) -> "Results | None":
    """They may be a moment old. Safe to call while drawing."""
    count = len(scene.trunnion_measures.entries)
    if not count:
        return None
    fits = _state.scene == scene.session_uid and len(_state.results.entries) == count
    is_old = status.current(scene) is not _state.status or _state.stale or not fits
    if is_old:
        idle.start(_refresh_when_idle, 0.05)
    return _state.results if fits else None


def result_of(entry: Any) -> "Result | None":
    results = current(entry.id_data)
    entries = list(entry.id_data.trunnion_measures.entries)
    return results.entries[entries.index(entry)] if results else None


def refresh(scene: Any) -> "Results":
    job = _begin(scene)
    job.advance(math.inf)
    _state.results, _state.scene, _state.job = job.result, scene.session_uid, None
    return job.result


def _begin(scene: Any) -> "Job[Results]":
    from ..measures.results import take_listed

    _state.stale, _state.status = False, status.current(scene)
    return Job(take_listed(scene))


def outdate() -> None:
    _state.stale = True
    idle.redraw()


def forget() -> None:
    _state.results, _state.job, _state.scene = None, None, 0


def _refresh_when_idle() -> float | None:
    if status.progress() is not None or idle.is_rendering():
        return idle.QUIET_SECONDS
    scene, job, _state.job = bpy.context.scene, _state.job, None
    if not job or _state.stale or status.current(scene) is not _state.status:
        job = _begin(scene)
    with suppress(ReferenceError):  # a deleted part starts it again
        if job.advance(idle.SLICE_SECONDS):
            _state.results, _state.scene = job.result, scene.session_uid
            idle.redraw()
            return None
        _state.job = job
    return 0.0 if _state.job else idle.QUIET_SECONDS
