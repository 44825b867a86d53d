"""The buttons of the Measures panel."""

from typing import Any

import bpy
from bpy.props import IntVectorProperty

from ..scene.host.parts import Part, active_part
from ..scene.properties import fields
from ..scene.properties.measures import AXES, FORWARD, QUANTITY_ITEMS
from ..scene.properties.signals import spelled
from .base import Operator, WriteFile, file_filter


class _OfMeasures(Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.scene.trunnion_measures.active_entry else "Add a measure first"


class TRUNNION_OT_add_measure(Operator):
    bl_idname = "trunnion.add_measure"
    bl_label = "Add Measure"
    bl_description = "Measure the active object, bone or joint"

    quantity: fields.choice("Quantity", "What to measure", QUANTITY_ITEMS)

    def run(self, context: Any) -> None:
        from .. import api

        part: Any = active_part(context)
        if self.quantity == "EXPRESSION":
            start = f"DZ({spelled(part.name)})" if part else "time"
            api.add_measure(self.quantity, expression=start)
            return
        is_of_all = self.quantity in ("ENERGY", "GAP") and not (part and part.role)
        api.add_measure(self.quantity, None if is_of_all else part)


class TRUNNION_OT_remove_measure(_OfMeasures):
    bl_idname = "trunnion.remove_measure"
    bl_label = "Remove Measure"
    bl_description = "Take the chosen measure off the list"

    def run(self, context: Any) -> None:
        from .. import api

        api.remove_measure(context.scene.trunnion_measures.active_entry)


class TRUNNION_OT_make_trail(_OfMeasures):
    bl_idname = "trunnion.make_trail"
    bl_label = "Trail to Curve"
    bl_description = "Make the action's path into a curve that renders"

    def run(self, context: Any) -> None:
        from .. import api

        entry = context.scene.trunnion_measures.active_entry
        action, base, reference = map(Part.referred, (entry.action, entry.base, entry.reference))
        made = api.make_trail(action, reference or base)  # type: ignore[arg-type]
        self.report({"INFO"}, f"Made {made.name!r}")


class TRUNNION_OT_bake_measure(_OfMeasures):
    bl_idname = "trunnion.bake_measure"
    bl_label = "Bake to Property"
    bl_description = "Key the measure on a custom property of the scene, for drivers and shaders"

    def run(self, context: Any) -> None:
        from .. import api

        path = api.bake_measure(context.scene.trunnion_measures.active_entry)
        self.report({"INFO"}, f"Keyed the scene's property {path}")


class TRUNNION_OT_export_measures(WriteFile, _OfMeasures):  # type: ignore[misc]
    bl_idname = "trunnion.export_measures"
    bl_label = "Export CSV"
    bl_description = "Write every listed measure to a file for a spreadsheet, in SI units"

    filename_ext = ".csv"
    filter_glob: file_filter("*.csv")
    rate: fields.number("Sample Rate", "Rows a second. Zero is a row a frame", min=0.0, precision=0)
    axes: fields.choice("Axes", "The axes of vectors and angles", AXES)
    forward: fields.choice("Forward", "For SAE axes: the direction that is forward", FORWARD)

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        rate, axes, forward = self.rate or None, self.axes, self.forward
        self.warn(api.export_measures(self.filepath, rate=rate, axes=axes, forward=forward))


class TRUNNION_OT_save_plot(WriteFile, _OfMeasures):  # type: ignore[misc]
    bl_idname = "trunnion.save_plot"
    bl_label = "Save Plot"
    bl_description = "Save the plot as an image"

    filename_ext = ".png"
    filter_glob: file_filter("*.png")
    size: IntVectorProperty(
        name="Size", description="Width and height", size=2, default=(1600, 900), subtype="XYZ"
    )

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.save_plot(self.filepath, size=self.size)


CLASSES = (
    TRUNNION_OT_add_measure,
    TRUNNION_OT_remove_measure,
    TRUNNION_OT_make_trail,
    TRUNNION_OT_bake_measure,
    TRUNNION_OT_export_measures,
    TRUNNION_OT_save_plot,
)
