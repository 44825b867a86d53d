"""What the sidebar and the overlays show about the rig, kept fresh without solving in a handler.

An edit only marks the status stale. Once something draws it and the edits pause, a timer redoes it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import bpy

from ...solver.errors import TrunnionError
from ..host import idle
from ..host.slices import Job, finished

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
    job: Job[Status] | None = None
    surveying: bool = False
    edited_at: float = 0.0
    cost: float = 0.0  # seconds that the last survey took
    failure: tuple[Problem, float] | None = None
    progress: float | None = None


_state = _State()


def current(scene: bpy.types.Scene) -> Status | None:
    """The latest status, which may be a moment old. Safe to call while drawing."""
    is_this_scene = _state.scene == scene.session_uid
    if _state.stale or not is_this_scene:
        idle.start(tick)
    return _state.status if is_this_scene else None


def refresh(scene: bpy.types.Scene, thorough: bool = False) -> Status:
    from ..bake.survey import survey

    bpy.context.view_layer.update()
    _state.job = None
    with _surveying(scene):
        _state.status = finished(survey(scene, thorough))
    return _state.status


def outdate() -> None:
    _state.stale, _state.job, _state.edited_at = True, None, time.monotonic()


def forget() -> None:
    _state.status = _state.progress = None


def is_surveying() -> bool:
    """What a survey changes in the scene, it changes back, so that is no edit."""
    return _state.surveying


def note_failure(error: TrunnionError | None, frame: float = 0.0) -> None:
    _state.failure = ((str(error), list(error.items)), frame) if error else None


def failure() -> tuple[Problem, float] | None:
    """Why the latest bake stopped midway, and on which frame."""
    return _state.failure


def note_progress(share: float | None) -> None:
    _state.progress = share
    idle.redraw()


def progress() -> float | None:
    """The share done of a bake that is running."""
    return _state.progress


def tick() -> float | None:
    """The timer. Returns the seconds until it is next due."""
    from ..bake.survey import survey

    if _state.progress is not None or idle.is_rendering():
        return idle.QUIET_SECONDS
    scene = bpy.context.scene
    bpy.context.view_layer.update()  # a script's edits have not been reported until then
    wait = _state.edited_at + idle.QUIET_SECONDS + min(_state.cost, 1.0) - time.monotonic()
    if wait > 0:
        return max(wait, idle.QUIET_SECONDS)
    job = (_state.scene == scene.session_uid and _state.job) or Job(survey(scene))
    _state.job = None
    with suppress(ReferenceError), _surveying(scene):  # a deleted part starts it again
        if job.advance(idle.SLICE_SECONDS):
            _state.status, _state.cost = job.result, job.seconds
            idle.redraw()
            return None
        _state.job = job
    _state.stale = True
    return 0.0 if _state.job else idle.QUIET_SECONDS


@contextmanager
def _surveying(scene: bpy.types.Scene) -> Iterator[None]:
    if _state.scene != scene.session_uid:
        _state.status, _state.scene = None, scene.session_uid
    _state.surveying = True
    try:
        yield
    finally:
        _state.surveying = _state.stale = False
