"""Lets work that cannot be cut into slices, such as compiling, go on without holding up its caller.

The work must not touch Blender's data.
"""

from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, wait
from contextvars import ContextVar
from threading import Event, Lock, Thread, main_thread
from typing import TypeVar

Result = TypeVar("Result")
PATIENCE = 0.04  # seconds

_turn = Lock()  # work that was dropped must end before more begins, or it would pile up
_dropped: ContextVar[Event | None] = ContextVar("dropped", default=None)


def in_background(work: Callable[[], Result]) -> Generator[None, None, Result]:
    """Yields now and then until the work is done, and returns or raises as it does."""
    outcome: Future[Result] = Future()
    dropped = Event()

    def run() -> None:
        _dropped.set(dropped)
        with _turn:
            try:
                stop_if_dropped()
                outcome.set_result(work())
            except CancelledError:
                pass
            except BaseException as error:  # noqa: BLE001 - the caller gets it
                outcome.set_exception(error)

    Thread(target=run, name="Trunnion").start()
    try:
        while not wait([outcome], PATIENCE).done:
            yield
    finally:
        dropped.set()
    return outcome.result()


def stop_if_dropped() -> None:
    """Long work calls this often. In the background it ends there, once nobody waits for it."""
    if (dropped := _dropped.get()) and (dropped.is_set() or not main_thread().is_alive()):
        raise CancelledError
