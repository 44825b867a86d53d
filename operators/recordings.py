"""Importing and exporting motion files."""

import textwrap
from typing import Any

import bpy

from ..scene.host.parts import active_part, selected_parts
from ..scene.properties import fields
from ..scene.properties.columns import MappedColumn
from ..scene.properties.measures import AXES, FORWARD
from ..solver.errors import TrunnionError
from . import column_mapping
from .base import Operator, ReadFile, WriteFile, file_filter

LENGTH_UNITS = (
    ("m", "Metres", "m"),
    ("cm", "Centimetres", "cm"),
    ("mm", "Millimetres", "mm"),
    ("in", "Inches", "in"),
    ("ft", "Feet", "ft"),
)
ANGLE_UNITS = (("rad", "Radians", "rad"), ("deg", "Degrees", "deg"))
TIME_UNITS = (
    ("s", "Seconds", "s"),
    ("ms", "Milliseconds", "ms"),
    ("us", "Microseconds", "µs"),
    ("ns", "Nanoseconds", "ns"),
)
CONVENTIONS = (
    ("YAW_PITCH_ROLL", "Yaw, Pitch, Roll", "About Z, then the new Y, then the new X"),
    ("ZXZ", "ZXZ Angles", "Psi, theta and phi: about Z, then the new X, then the new Z"),
    ("QUATERNION", "Quaternion", "The columns qw, qx, qy and qz"),
    ("AXIS_ANGLE", "Axis and Angle", "Three numbers: the axis of the turn times its angle"),
    *(
        (f"EULER_{order}", f"{order} Euler", f"As in Blender: about the fixed {order[0]} first")
        for order in ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
    ),
)
IMPORT_AXES = (
    ("AUTO", "Auto", "Y up for a file from Motive, and else as in the scene"),
    *AXES,
    ("Y_UP", "Y Up", "Right-handed with Y up, as in glTF and most optical trackers"),
    ("Y_UP_LEFT", "Y Up, Left-Handed", "X right, Y up and Z forward, as in Unity"),
    ("Z_UP_LEFT", "Z Up, Left-Handed", "X forward, Y right and Z up, as in Unreal"),
)
OPTIONS = (
    *("length_unit", "angle_unit", "time_unit", "rate"),
    *("convention", "axes", "forward", "use_active"),
)
CONTENTS = (
    ("POSES", "Body Poses", "Each body's position and rotation in the world"),
    ("JOINTS", "Joint Coordinates", "Each joint's angles and travels from the rest pose"),
)


class MotionFile:
    filename_ext = ".csv"
    filter_glob: file_filter("*.csv;*.tsv;*.txt")
    length_unit: fields.choice("Lengths", "Their unit, where no heading states one", LENGTH_UNITS)
    angle_unit: fields.choice("Angles", "Their unit, where no heading states one", ANGLE_UNITS)
    time_unit: fields.choice("Time", "Its unit, where no heading states one", TIME_UNITS)
    convention: fields.choice("Rotation", "How a body's rotation is written", CONVENTIONS)

    def form(self) -> dict[str, Any]:
        names = ("length_unit", "angle_unit", "time_unit", "convention", "axes", "forward")
        return {name: getattr(self, name) for name in names}


class MotionImport(MotionFile):
    axes: fields.choice("Axes", "The axes of the file's world and bodies", IMPORT_AXES)
    forward: fields.choice("Forward", "For SAE axes: the direction that is forward", FORWARD)
    use_active: fields.switch(
        "Onto Active", "Put columns with no name on the active object or bone, not on a new Empty"
    )
    rate: fields.number(
        "Rate",
        "Frames a second, if the file has frames and no time. Zero is the file's or the scene's",
        min=0.0,
    )

    def load(self, context: bpy.types.Context, columns: Any = None) -> None:
        from .. import api

        operator: Any = self
        part: Any = active_part(context) if self.use_active else None
        notes = api.import_motion(
            operator.filepath, target=part, rate=self.rate or None, columns=columns, **self.form()
        )
        operator.warn_in_popup(context, notes)


class TRUNNION_OT_import_motion(MotionImport, ReadFile):  # type: ignore[misc]
    bl_idname = "trunnion.import_motion"
    bl_label = "Import Motion"
    bl_description = "Make keys of a CSV file of time, with body poses or joint coordinates"

    always_map: fields.switch(
        "Map Columns", "Show the columns before importing, even if the file leaves nothing unclear"
    )

    def execute(self, context: bpy.types.Context) -> Any:
        """A script is never asked."""
        if self.options.is_invoke and not self.options.is_repeat and self._needs_mapping():
            settings = {name: getattr(self, name) for name in (*OPTIONS, "filepath")}
            bpy.ops.trunnion.map_motion("INVOKE_DEFAULT", **settings)  # type: ignore[attr-defined]
            return {"CANCELLED"}  # the dialog makes the undo step
        return super().execute(context)

    def _needs_mapping(self) -> bool:
        from .. import api

        try:
            columns = api.preview_motion(self.filepath)
        except TrunnionError:  # the import reports it
            return False
        return not bpy.app.background and (self.always_map or any(each.doubt for each in columns))

    def run(self, context: bpy.types.Context) -> None:
        self.load(context)


class TRUNNION_OT_map_motion(MotionImport, Operator):
    bl_idname = "trunnion.map_motion"
    bl_label = "Import Motion"
    bl_description = "Say what each column of a motion file holds, and import it"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: fields.text("File Path", "The file", subtype="FILE_PATH")
    columns: bpy.props.CollectionProperty(
        name="Columns", description="What each holds", type=MappedColumn
    )
    active: bpy.props.IntProperty(name="Active Column", description="The chosen row", default=-1)
    problem: fields.text("Problem", "Why the last try failed", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> Any:
        from .. import api

        try:
            if not self.problem:
                column_mapping.fill(self.columns, api.preview_motion(self.filepath))
        except TrunnionError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return context.window_manager.invoke_props_dialog(self, width=780, confirm_text="Import")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for index, line in enumerate(textwrap.wrap(self.problem, 120)):
            layout.label(text=line, icon="BLANK1" if index else "ERROR")
        column_mapping.draw(layout, self)
        layout.separator()
        grid = layout.grid_flow(columns=2, even_columns=True)
        grid.use_property_split = True
        for name in OPTIONS:
            grid.prop(self, name)

    def execute(self, context: bpy.types.Context) -> Any:
        try:
            self.load(context, column_mapping.mapping(self.columns))
        except TrunnionError as error:
            if self.options.is_invoke and not bpy.app.background:
                self._ask_again(str(error))
            else:
                self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def _ask_again(self, problem: str) -> None:
        """With all that the user has chosen."""
        settings = {name: getattr(self, name) for name in (*OPTIONS, "filepath")}
        operators: Any = bpy.ops
        rows = column_mapping.copied(self.columns)
        operators.trunnion.map_motion("INVOKE_DEFAULT", columns=rows, problem=problem, **settings)


class TRUNNION_OT_export_motion(MotionFile, WriteFile):  # type: ignore[misc]
    bl_idname = "trunnion.export_motion"
    bl_label = "Export Motion"
    bl_description = "Write the true motion of bodies or joints as a CSV file"

    axes: fields.choice("Axes", "The axes of the file's world and bodies", AXES)
    forward: fields.choice("Forward", "For SAE axes: the direction that is forward", FORWARD)
    content: fields.choice("Content", "What the columns hold", CONTENTS)
    use_selection: fields.switch("Selected Only", "Write the selected objects or bones")
    rate: fields.number("Rate", "Rows a second. Zero is one a frame", min=0.0, precision=0)

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        parts: Any = selected_parts(context) if self.use_selection else None
        joints, rate = self.content == "JOINTS", self.rate or None
        api.export_motion(self.filepath, parts, joints=joints, rate=rate, **self.form())


CLASSES = (TRUNNION_OT_import_motion, TRUNNION_OT_map_motion, TRUNNION_OT_export_motion)
