"""Buttons whose work shows its progress, and that Esc cancels."""

from typing import Any

from ..scene.host.slices import Job, Slices, finished
from ..solver.errors import TrunnionError
from .base import Operator

SLICE_SECONDS = 0.1
# Any other event could edit the scene, or undo, under the running work.
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class SlicedOperator(Operator):
    """Subclasses define `doing`, `slices` and `finish`."""

    doing = ""

    def slices(self, context: Any) -> Slices[Any]:
        raise NotImplementedError

    def finish(self, context: Any, result: Any) -> None:
        raise NotImplementedError

    def show_progress(self, context: Any, share: float | None) -> None:
        """None once it is over."""
        if context.workspace:
            text = None if share is None else f"{self.doing}: {share:.0%}. Press Esc to cancel"
            context.workspace.status_text_set(text)

    def run(self, context: Any) -> None:
        self.finish(context, finished(self.slices(context)))

    def invoke(self, context: Any, event: Any) -> Any:
        self._job = Job(self.slices(context))
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        self.show_progress(context, 0.0)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type != "TIMER" and event.type != "ESC":
            return {
                "PASS_THROUGH" if event.type in NAVIGATION and not event.ctrl else "RUNNING_MODAL"
            }
        outcome = "CANCELLED"
        try:
            outcome = "CANCELLED" if event.type == "ESC" else self._work(context)
        except TrunnionError as error:
            self.report({"ERROR"}, str(error))
        finally:
            if outcome != "RUNNING_MODAL":
                self.cancel(context)
        return {"PASS_THROUGH" if outcome == "RUNNING_MODAL" else outcome}  # others have timers too

    def cancel(self, context: Any) -> None:
        del self._job
        context.window_manager.event_timer_remove(self._timer)
        self.show_progress(context, None)

    def _work(self, context: Any) -> str:
        if self._job.advance(SLICE_SECONDS):
            self.finish(context, self._job.result)
            return "FINISHED"
        self.show_progress(context, self._job.share)
        return "RUNNING_MODAL"
