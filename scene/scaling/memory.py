"""Keeps what is known about the true motion from one change of a factor to the next."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from .. import stepping
from ..memory import written

if TYPE_CHECKING:
    from .study import Study

_kept: "dict[Hashable, Study]" = {}


def recall(key: Hashable, make: "Callable[[], Study]") -> "Study":
    """The study kept under `key`, or else a new one in its place."""
    if key not in _kept:
        forget()
        _kept[key] = make()
    return _kept[key]


def forget() -> None:
    stepping.forget()
    _kept.clear()


def forget_sampled() -> None:
    """The scene has been edited. Simulated motion is still what it was."""
    stepping.forget()
    written.clear()
    if any(study.has_read_scene for study in _kept.values()):
        forget()
