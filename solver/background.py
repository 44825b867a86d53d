"""Lets work that cannot be cut into slices, such as compiling, go on without holding up its caller.

The work must not touch Blender's data.
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from threading import Lock, Thread
from typing import TypeVar

Result = TypeVar("Result")
PATIENCE = 0.04  # seconds

_turn = Lock()  # work that was abandoned must end before more begins, or it would pile up


def in_background(work: Callable[[], Result]) -> Generator[None, None, Result]:
    """Yields now and then until the work is done, and returns or raises as it does."""
    outcome: Future[Result] = Future()

    def run() -> None:
        with _turn:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(work())
                except BaseException as error:  # noqa: BLE001 - the caller gets it
                    outcome.set_exception(error)

    Thread(target=run, name="Trunnion").start()
    try:
        while not wait([outcome], PATIENCE).done:
            yield
    finally:
        outcome.cancel()
    return outcome.result()
