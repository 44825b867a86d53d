"""Joints at the 3D cursor and at selected geometry, and Mate."""

from typing import Any

from bpy import props

from ..scene.host import units
from ..scene.host.parts import Part, select_only, selected_parts
from ..scene.properties.joint import JOINT_TYPES, ONE_POINT_TYPES
from ..solver.errors import TrunnionError
from .base import Operator

FROM_SHAPE: Any = (
    ("AUTO", "From Shape", "A hinge for what is round, a ball for a sphere, a slider for an edge"),
    *ONE_POINT_TYPES,
)
AXES = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1)}
AXIS_ITEMS: Any = (
    ("CURSOR", "Cursor", "The 3D cursor's Z axis"),
    *((name, name, f"The world's {name} axis") for name in AXES),
)


class JointOperator(Operator):
    """The active part moves. The other selected one holds it, or else the ground does."""

    swap: props.BoolProperty(
        name="Swap Parts",
        description="Let the active part hold the joint, and the other one move",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if not 1 <= len(selected_parts(context)) <= 2:
            return "Select the part that holds the joint, then the part that moves in it"
        return None

    def run(self, context: Any) -> None:
        from .. import api

        *others, b = (part.owner for part in selected_parts(context))
        a = others[0] if others else None
        joint = self.join(api, context, *((b, a) if a and self.swap else (a, b)))
        select_only(context, [Part(joint)])  # out of Edit Mode, whose undo ignores new objects

    def join(self, api: Any, context: Any, a: Any, b: Any) -> Any:
        raise NotImplementedError


class TRUNNION_OT_add_joint(JointOperator):
    bl_idname = "trunnion.add_joint"
    bl_label = "Joint at Cursor"
    bl_description = (
        "Add a joint at the 3D cursor. The active part moves in it, "
        "held by the other selected part or else by the ground"
    )

    type: props.EnumProperty(name="Type", description="What the joint allows", items=JOINT_TYPES)
    axis: props.EnumProperty(
        name="Axis", description="What it turns about or slides along", items=AXIS_ITEMS
    )

    def join(self, api: Any, context: Any, a: Any, b: Any) -> Any:
        return api.add_joint_at_cursor(self.type.lower(), a, b, axis=AXES.get(self.axis))


class GeometryOperator(JointOperator):
    needs = "In Edit Mode, select a circle, hole, cylinder, sphere or edge"

    type: props.EnumProperty(
        name="Type", description="What the joint allows", items=FROM_SHAPE, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        # It ends in Object Mode, where Adjust Last Operation must still be able to repeat it.
        if context.mode != "EDIT_MESH" and not isinstance(context.active_operator, cls):
            return cls.needs
        return super().obstacle(context)

    def chosen_type(self) -> str | None:
        return None if self.type == "AUTO" else self.type.lower()


class TRUNNION_OT_add_joint_at_selection(GeometryOperator):
    bl_idname = "trunnion.add_joint_at_selection"
    bl_label = "Joint at Selection"
    bl_description = (
        "Add a joint at the selected circle, hole, cylinder, sphere or edge. "
        "The active part moves in it, held by the other selected part or else by the ground"
    )

    def join(self, api: Any, context: Any, a: Any, b: Any) -> Any:
        return api.add_joint_at_selection(a, b, type=self.chosen_type())


class TRUNNION_OT_mate(GeometryOperator):
    bl_idname = "trunnion.mate"
    bl_label = "Mate"
    bl_description = (
        "Snap the selected feature of the active part onto that of the other part, and joint them"
    )
    needs = "With two parts in Edit Mode, select a feature on each"

    flip: props.BoolProperty(name="Flip", description="Turn the part over", options={"SKIP_SAVE"})
    offset: props.FloatProperty(
        name="Offset", description="Along the axis", unit="LENGTH", options={"SKIP_SAVE"}
    )

    def join(self, api: Any, context: Any, a: Any, b: Any) -> Any:
        if a is None:
            raise TrunnionError(self.needs)
        offset = self.offset * units.metres_per_unit(context.scene)
        return api.mate(a, b, type=self.chosen_type(), flip=self.flip, offset=offset)


class TRUNNION_OT_straighten(Operator):
    bl_idname = "trunnion.straighten"
    bl_label = "Straighten"
    bl_description = (
        "Line up the joints of a linkage that is nearly planar, spherical or a parallelogram. "
        "It takes the selected mechanisms, or all if nothing is selected"
    )

    def run(self, context: Any) -> None:
        from .. import api

        count = len(api.straighten([part.owner for part in selected_parts(context)] or None))
        said = f"Straightened {count} joint{'s' * (count > 1)}"
        self.report({"INFO"}, said if count else "There is nothing to straighten")


CLASSES = (
    TRUNNION_OT_add_joint,
    TRUNNION_OT_add_joint_at_selection,
    TRUNNION_OT_mate,
    TRUNNION_OT_straighten,
)
