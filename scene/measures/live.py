"""The listed measures' latest results, for drawing. A timer takes them again after an edit."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import bpy

from .. import idle, status

if TYPE_CHECKING:
    from .results import Result, Results


@dataclass
class _State:
    results: "Results | None" = None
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
    from .results import take_listed

    _state.stale, _state.status = False, status.current(scene)
    _state.results, _state.scene = take_listed(scene), scene.session_uid
    return _state.results


def outdate() -> None:
    _state.stale = True
    idle.redraw()


def forget() -> None:
    _state.results, _state.scene = None, 0


def _refresh_when_idle() -> float | None:
    if status.progress() is not None or idle.is_rendering():
        return idle.QUIET_SECONDS
    refresh(bpy.context.scene)
    idle.redraw()
    return None
