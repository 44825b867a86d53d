"""The one timer. It does each window's scene's pending work, a slice at a time."""

import math
import time
from collections.abc import Iterator
from typing import Any, Self

import bpy

from ..host import memory


class Task:
    """One kind of work for one scene. It waits for as long as no window shows that scene."""

    due = math.inf

    @classmethod
    def of(cls, scene: Any) -> Self:
        key = cls, scene.session_uid
        return memory.tasks.get(key) or memory.tasks.setdefault(key, cls())

    @classmethod
    def every(cls) -> list[Self]:
        return [each for each in memory.tasks.values() if isinstance(each, cls)]

    def step(self, scene: Any) -> float | None:
        """One slice. Returns the seconds until it is next due, or None when it is done."""
        raise NotImplementedError

    def drop(self) -> None:
        """Lets go of Blender's data, which Undo or loading is about to replace."""
        raise NotImplementedError

    def wake(self, seconds: float = 0.0) -> None:
        """Unless it is due sooner."""
        left = self.due - time.monotonic()
        if seconds < left or not bpy.app.timers.is_registered(tick):
            self.postpone(min(seconds, left))

    def postpone(self, seconds: float) -> None:
        self.due = time.monotonic() + seconds
        if not memory.activity.is_ticking:  # else `tick` returns when it is next due
            stop()
            bpy.app.timers.register(tick, first_interval=_wait() or 0.0)


def tick() -> float | None:
    """Returns the seconds until it is next due."""
    memory.activity.is_ticking = True
    try:
        for window, task in list(_shown()):
            if task.due <= time.monotonic():
                task.due = math.inf
                # A timer's own context holds the first window's scene, whichever was edited.
                with bpy.context.temp_override(window=window):
                    seconds = task.step(window.scene)
                if seconds is not None:
                    task.wake(seconds)
    finally:
        memory.activity.is_ticking = False
    return _wait()


def stop() -> None:
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


def _wait() -> float | None:
    due = min((task.due for _, task in _shown()), default=math.inf)
    return max(due - time.monotonic(), 0.0) if due < math.inf else None


def _shown() -> Iterator[tuple[Any, Task]]:
    windows: Any = bpy.context.window_manager.windows
    first = {w.scene.session_uid: w for w in reversed(windows) if not w.screen.is_temporary}
    return ((first[uid], task) for (_, uid), task in memory.tasks.items() if uid in first)
