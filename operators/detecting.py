"""Detect Joints, with its list to confirm, and Split Loose Parts."""

from typing import Any

import bpy
from bpy import props
from mathutils import Vector

from ..scene.host import idle, memory
from ..scene.host.parts import Part, select_only
from ..scene.properties.joint import ONE_POINT_TYPES
from ..solver.errors import TrunnionError, listed
from .base import Operator


class ProposedJoint(bpy.types.PropertyGroup):
    use: props.BoolProperty(name="Use", description="Add this joint", default=True)
    type: props.EnumProperty(
        name="Type", description="What the joint allows", items=ONE_POINT_TYPES
    )
    a: props.StringProperty(name="Part A", description="The part that holds the joint")
    b: props.StringProperty(name="Part B", description="The part that moves in it")
    point: props.FloatVectorProperty(name="Point", description="Where the joint is")
    axis: props.FloatVectorProperty(name="Axis", description="The joint's axis")


class TRUNNION_UL_proposals(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
    ) -> None:
        row = layout.split(factor=0.65)
        left = row.row()
        left.prop(item, "use", text="")
        left.label(text=item.name)
        row.prop(item, "type", text="")


class MeshesOperator(Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if context.mode != "OBJECT" or not context.selected_objects:
            return "In Object Mode, select the machine's meshes"
        return None


class TRUNNION_OT_split_loose_parts(MeshesOperator):
    bl_idname = "trunnion.split_loose_parts"
    bl_label = "Split Loose Parts"
    bl_description = "Make each loose part of the selected meshes an object of its own"

    then_detect: props.BoolProperty(
        name="Then Detect", description="Go on to Detect Joints", options={"HIDDEN", "SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        if not self.then_detect:
            return self.execute(context)
        name = context.selected_objects[0].name
        message = f"{name!r} is one mesh. Split it into its loose parts, and look for joints?"
        return context.window_manager.invoke_confirm(
            self, event, message=message, confirm_text="Split", icon="QUESTION"
        )

    def run(self, context: Any) -> None:
        from .. import api
        from ..scene.tools.rigging.splitting import check_can_split

        meshes = [each for each in context.selected_objects if each.type == "MESH"]
        for each in meshes or context.selected_objects:
            check_can_split(each)
        pieces = [piece for each in meshes for piece in api.split_loose_parts(each)]
        select_only(context, [Part(piece) for piece in pieces])
        self.report({"INFO"}, f"{len(pieces)} parts")
        if self.then_detect:
            bpy.ops.trunnion.detect_joints("INVOKE_DEFAULT")  # type: ignore[attr-defined]


class TRUNNION_OT_detect_joints(MeshesOperator):
    bl_idname = "trunnion.detect_joints"
    bl_label = "Detect Joints"
    bl_description = "Propose a joint wherever the selected parts share a pin and a hole"

    proposals: props.CollectionProperty(
        name="Joints", description="The joints found", type=ProposedJoint, options={"SKIP_SAVE"}
    )
    shown: props.IntProperty(name="Joint", description="The row in focus", options={"SKIP_SAVE"})
    ground: props.StringProperty(
        name="Ground",
        description="The part that stays still. The others become bodies",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, event: Any) -> Any:
        from ..scene.tools.rigging.splitting import count_parts

        first, *others = context.selected_objects
        if not others and count_parts(first) > 1:
            bpy.ops.trunnion.split_loose_parts("INVOKE_DEFAULT", then_detect=True)  # type: ignore[attr-defined]
            return {"CANCELLED"}
        try:
            self.detect(context)
        except TrunnionError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.check(context)
        return context.window_manager.invoke_props_dialog(
            self, width=380, confirm_text="Add Joints"
        )

    def detect(self, context: Any) -> None:
        from .. import api
        from ..scene.tools.rigging.detecting import from_ground, likely_ground

        found = api.detect_joints(context.selected_objects)
        if not found:
            names = listed(each.name for each in context.selected_objects)
            raise TrunnionError(
                f"No new pin in a hole was found among {names}. "
                "Select all the parts, or use Joint at Selection"
            )
        ground = likely_ground(found)
        if not self.properties.is_property_set("ground"):
            self.ground = ground.name if ground else ""
        for each in from_ground(found, ground):
            item = self.proposals.add()
            item.type, item.a, item.b = each.type.upper(), each.a.name, each.b.name
            item.name, item.point, item.axis = f"{item.a} – {item.b}", each.point, each.axis

    def check(self, context: Any) -> bool:
        """Blender calls this after each change in the dialog."""
        chosen = (each for each in self.proposals if each.use)
        memory.proposed[:] = [(each.type, Vector(each.point), Vector(each.axis)) for each in chosen]
        idle.redraw()
        return True

    def cancel(self, context: Any) -> None:
        memory.proposed.clear()
        idle.redraw()

    def draw(self, context: Any) -> None:
        self.layout.prop_search(self, "ground", context.scene, "objects")
        rows = min(len(self.proposals), 12)
        self.layout.template_list(
            "TRUNNION_UL_proposals", "", self, "proposals", self, "shown", rows=rows
        )

    def run(self, context: Any) -> None:
        from .. import api
        from ..scene.tools.rigging.detecting import Proposal

        self.cancel(context)
        if not self.proposals:
            self.detect(context)
        objects = context.scene.objects
        if self.ground and self.ground not in objects:
            raise TrunnionError(f"There is no object {self.ground!r} to be the ground")
        confirmed = [
            Proposal(
                each.type.lower(), objects[each.a], objects[each.b], each.point[:], each.axis[:]
            )
            for each in self.proposals
            if each.use
        ]
        joints = api.add_detected_joints(confirmed, ground=objects.get(self.ground))
        select_only(context, [Part(joint) for joint in joints[:1]])
        self.report({"INFO"}, f"Joints added: {len(joints)}")


CLASSES = (
    ProposedJoint,
    TRUNNION_UL_proposals,
    TRUNNION_OT_split_loose_parts,
    TRUNNION_OT_detect_joints,
)
