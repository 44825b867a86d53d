"""Importing and exporting motion files."""

from typing import Any

import bpy

from ..scene.host.parts import active_part, selected_parts
from ..scene.properties import fields
from ..scene.properties.measures import AXES, FORWARD
from .base import ReadFile, WriteFile, file_filter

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
    *(
        (f"EULER_{order}", f"{order} Euler", f"As in Blender: about the fixed {order[0]} first")
        for order in ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
    ),
)
IMPORT_AXES = (
    *AXES,
    ("Y_UP", "Y Up", "Right-handed with Y up, as in glTF and most optical trackers"),
    ("Y_UP_LEFT", "Y Up, Left-Handed", "X right, Y up and Z forward, as in Unity"),
    ("Z_UP_LEFT", "Z Up, Left-Handed", "X forward, Y right and Z up, as in Unreal"),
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


class TRUNNION_OT_import_motion(MotionFile, ReadFile):  # type: ignore[misc]
    bl_idname = "trunnion.import_motion"
    bl_label = "Import Motion"
    bl_description = "Make keys of a CSV file of time, with body poses or joint coordinates"

    axes: fields.choice("Axes", "The axes of the file's world and bodies", IMPORT_AXES)
    forward: fields.choice("Forward", "For SAE axes: the direction that is forward", FORWARD)
    use_active: fields.switch(
        "Onto Active", "Put columns with no name on the active object or bone, not on a new Empty"
    )
    rate: fields.number(
        "Rate",
        "Frames a second, if the file has frames and no time. Zero is the scene's rate",
        min=0.0,
    )

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        part: Any = active_part(context) if self.use_active else None
        notes = api.import_motion(self.filepath, target=part, rate=self.rate or None, **self.form())
        self.warn_in_popup(context, notes)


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


CLASSES = (TRUNNION_OT_import_motion, TRUNNION_OT_export_motion)
