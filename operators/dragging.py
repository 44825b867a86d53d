"""The Drag Linkage tool."""

from typing import Any

import bpy
from bpy import props
from mathutils import Vector

from ..scene.host.parts import Part, active_part
from ..solver.errors import TrunnionError
from .base import Operator


class TRUNNION_OT_drag(Operator):
    bl_idname = "trunnion.drag"
    bl_label = "Drag Linkage"
    bl_description = "Pull a part, and the linkage follows with its joints closed"
    bl_options = {"UNDO"}

    point: props.FloatVectorProperty(
        name="Point", description="The point of the active part to pull", subtype="XYZ"
    )
    to: props.FloatVectorProperty(name="To", description="Where to pull it", subtype="XYZ")

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.mode in {"OBJECT", "POSE"} else "Go to Object Mode or Pose Mode"

    def run(self, context: Any) -> None:
        from .. import api

        if (part := active_part(context)) is None:
            raise TrunnionError("Select the part to drag")
        api.drag(part.owner, point=self.point, to=self.to)

    def invoke(self, context: Any, event: Any) -> Any:
        from ..scene.tools.rigging.dragging import Drag

        if context.region_data is None:
            return self.execute(context)
        pressed = Vector(
            (
                event.mouse_prev_press_x - context.region.x,
                event.mouse_prev_press_y - context.region.y,
            )
        )
        picked = pick(context, pressed)
        if picked is None:
            return {"PASS_THROUGH"}
        try:
            self.drag = Drag(context.scene, *picked)
        except TrunnionError as error:
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set("Release to keep the pose. Esc or right click cancels")
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        from bpy_extras.view3d_utils import region_2d_to_location_3d

        if event.type in {"ESC", "RIGHTMOUSE"}:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            context.workspace.status_text_set(None)
            self.drag.finish()
            return {"FINISHED"}
        if event.type == "MOUSEMOVE":
            mouse = event.mouse_region_x, event.mouse_region_y
            depth = Vector(self.drag.point.tolist())
            self.drag.move(
                region_2d_to_location_3d(context.region, context.region_data, mouse, depth)
            )
            self.drag.show()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.workspace.status_text_set(None)
        self.drag.cancel()


class TRUNNION_OT_toggle_drag(Operator):
    bl_idname = "trunnion.toggle_drag"
    bl_label = TRUNNION_OT_drag.bl_label
    bl_description = "Take up the tool that pulls a linkage by any of its parts, or put it away"
    bl_options = {"INTERNAL"}

    put_away: props.BoolProperty(description="Go back to selecting", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if not (context.area and context.area.type == "VIEW_3D"):
            return "This needs a 3D View"
        return TRUNNION_OT_drag.obstacle(context)

    def run(self, context: Any) -> None:
        bpy.ops.wm.tool_set_by_id(
            name="builtin.select_box" if self.put_away else DragTool.bl_idname
        )


def pick(context: Any, mouse: Vector) -> tuple[Part, Vector] | None:
    """The part under the mouse, and the point on it."""
    from bpy_extras import view3d_utils

    from ..scene.tools.rigging.picking import part_along

    view = context.region, context.region_data
    origin = view3d_utils.region_2d_to_origin_3d(
        *view, mouse, clamp=context.space_data.clip_end / 2
    )
    return part_along(context, origin, view3d_utils.region_2d_to_vector_3d(*view, mouse))


class DragTool(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = "trunnion.drag_linkage"
    bl_label = TRUNNION_OT_drag.bl_label
    bl_description = TRUNNION_OT_drag.bl_description
    bl_icon = "ops.pose.relax"
    bl_cursor = "HAND"
    bl_keymap = (
        ("trunnion.drag", {"type": "LEFTMOUSE", "value": "CLICK_DRAG"}, None),
        ("view3d.select", {"type": "LEFTMOUSE", "value": "CLICK"}, None),
    )


class DragBonesTool(DragTool):
    bl_context_mode = "POSE"


CLASSES = (TRUNNION_OT_drag, TRUNNION_OT_toggle_drag)
TOOLS = (DragTool, DragBonesTool)


def register() -> None:
    for tool in TOOLS:
        bpy.utils.register_tool(tool, separator=True)


def unregister() -> None:
    for tool in TOOLS:
        bpy.utils.unregister_tool(tool)
