"""Bake, with progress and Esc, and what goes with it."""

from typing import Any

import bpy
from bpy.props import BoolProperty

from ..scene.host.parts import selected_parts
from ..scene.host.slices import Job
from ..scene.session.status import Surveying
from ..scene.storage import store
from ..solver.errors import TrunnionError
from .base import Operator

SLICE_SECONDS = 0.1
# Any other event could edit the scene, or undo, under the running bake.
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


def _only_selected() -> Any:
    description = "Only the mechanisms that the selection belongs to"
    return BoolProperty(name="Only Selected", description=description, options={"SKIP_SAVE"})


def _chosen(operator: Any, context: bpy.types.Context) -> Any:
    return selected_parts(context) if operator.only_selected else None


class TRUNNION_OT_bake(Operator):
    bl_idname = "trunnion.bake"
    bl_label = "Bake"
    bl_description = "Simulate the frame range and write keyframes. Your own animation is kept"

    only_selected: _only_selected()
    until_failure: BoolProperty(
        name="Until Failure",
        description="If the simulation fails midway, keep the motion up to there",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if Surveying.of(context.scene).progress is None else "A bake is running"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        self.warn(api.bake(_chosen(self, context), until_failure=self.until_failure))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Any:
        from ..api.baking import bake_in_slices

        self._job = Job(bake_in_slices(_chosen(self, context), until_failure=self.until_failure))
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set("Baking. Press Esc to cancel")
        self._surveying = Surveying.of(context.scene)
        self._surveying.note_progress(0.0)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Any:
        if event.type != "TIMER" and event.type != "ESC":
            return {
                "PASS_THROUGH" if event.type in NAVIGATION and not event.ctrl else "RUNNING_MODAL"
            }
        outcome = "CANCELLED"
        try:
            outcome = "CANCELLED" if event.type == "ESC" else self._work()
        except TrunnionError as error:
            self.report({"ERROR"}, str(error))
        finally:
            if outcome != "RUNNING_MODAL":
                self.cancel(context)
        return {"PASS_THROUGH" if outcome == "RUNNING_MODAL" else outcome}  # others have timers too

    def cancel(self, context: bpy.types.Context) -> None:
        del self._job
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        self._surveying.note_progress(None)

    def _work(self) -> str:
        if self._job.advance(SLICE_SECONDS):
            self.warn(self._job.result)
            return "FINISHED"
        self._surveying.note_progress(self._job.share)
        return "RUNNING_MODAL"


class TRUNNION_OT_clear_bake(Operator):
    bl_idname = "trunnion.clear_bake"
    bl_label = "Clear Bake"
    bl_description = "Remove the baked keys, and restore the rest pose and your own animation"

    only_selected: _only_selected()

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.clear_bake(_chosen(self, context))


class TRUNNION_OT_start_from_frame(Operator):
    bl_idname = "trunnion.start_from_frame"
    bl_label = "Start from This Frame"
    bl_description = "Make the baked positions and speeds on this frame the start of the next bake"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if store.stored(context.scene) else "Bake first"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.start_from(context.scene.frame_current)


class TRUNNION_OT_reset_start(Operator):
    bl_idname = "trunnion.reset_start"
    bl_label = "Reset Start"
    bl_description = "Start every body and joint from the rest pose again, with no given speeds"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.reset_start()


CLASSES = (
    TRUNNION_OT_bake,
    TRUNNION_OT_clear_bake,
    TRUNNION_OT_start_from_frame,
    TRUNNION_OT_reset_start,
)
