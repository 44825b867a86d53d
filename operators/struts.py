"""Meshes for springs, rams and bushings."""

from typing import Any

from bpy import props

from ..scene.host import units
from ..scene.host.parts import active_part
from .base import Operator


class StrutOperator(Operator):
    radius: props.FloatProperty(
        name="Radius",
        description="Zero picks one to suit the element",
        unit="LENGTH",
        min=0.0,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        part = active_part(context)
        if part and part.role == "JOINT" and part.owner.trunnion_joint.type == "DISTANCE":
            return None
        return None if part and part.role == "SPRING" else "Select a spring or a Rod joint"

    def metres(self, context: Any) -> float | None:
        return self.radius * units.metres_per_unit(context.scene) or None


class TRUNNION_OT_add_coil_mesh(StrutOperator):
    bl_idname = "trunnion.add_coil_mesh"
    bl_label = "Coil Mesh"
    bl_description = "Add a coil that stays attached to both ends of the active spring"

    turns: props.FloatProperty(
        name="Turns", description="How many turns the wire makes", default=8, min=1, soft_max=40
    )

    def run(self, context: Any) -> None:
        from .. import api

        api.add_coil_mesh(context.active_object, radius=self.metres(context), turns=self.turns)


class TRUNNION_OT_add_ram_mesh(StrutOperator):
    bl_idname = "trunnion.add_ram_mesh"
    bl_label = "Ram Mesh"
    bl_description = (
        "Add a ram or damper that stays attached to both ends of the active Rod or spring"
    )

    barrel: props.FloatProperty(
        name="Barrel",
        description="The barrel's share of the length at rest",
        default=0.6,
        min=0.05,
        max=1.0,
        subtype="FACTOR",
    )

    def run(self, context: Any) -> None:
        from .. import api

        api.add_ram_mesh(context.active_object, radius=self.metres(context), barrel=self.barrel)


class TRUNNION_OT_add_rubber_mesh(StrutOperator):
    bl_idname = "trunnion.add_rubber_mesh"
    bl_label = "Rubber Mesh"
    bl_description = "Add rubber that deforms with the motion shown across the active bushing"

    height: props.FloatProperty(
        name="Height",
        description="Along the bushing's Z. Zero picks one to suit the radius",
        unit="LENGTH",
        min=0.0,
        options={"SKIP_SAVE"},
    )
    shape: props.EnumProperty(
        name="Shape",
        description="How the rubber is held",
        items=(
            ("MOUNT", "Mount", "A block between two plates, as under an engine"),
            ("SLEEVE", "Sleeve", "A ring between a tube and a pin, as in a suspension arm"),
        ),
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        part = active_part(context)
        return None if part and part.role == "BUSHING" else "Select a bushing"

    def run(self, context: Any) -> None:
        from .. import api

        height = self.height * units.metres_per_unit(context.scene) or None
        api.add_rubber_mesh(
            context.active_object, shape=self.shape, radius=self.metres(context), height=height
        )


CLASSES = (TRUNNION_OT_add_coil_mesh, TRUNNION_OT_add_ram_mesh, TRUNNION_OT_add_rubber_mesh)
