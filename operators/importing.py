"""File > Import for robots, rigid bodies and motion, and File > Export for motion."""

import textwrap
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..scene.parts import active_part, selected_parts
from ..scene.properties import fields
from ..scene.properties.measures import AXES, FORWARD
from .base import Operator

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
CONTENTS = (
    ("POSES", "Body Poses", "Each body's position and rotation in the world"),
    ("JOINTS", "Joint Coordinates", "Each joint's angles and travels from the rest pose"),
)


class Importer(Operator):
    def tell(self, context: bpy.types.Context, notes: list[str]) -> None:
        """The status bar would show only the last of them."""

        def draw(popup: Any, _: bpy.types.Context) -> None:
            for note in notes:
                for index, line in enumerate(textwrap.wrap(note, 100)):
                    popup.layout.label(text=line, icon="BLANK1" if index else "DOT")

        self.warn(notes)
        if notes and not bpy.app.background:
            context.window_manager.popup_menu(draw, title=self.bl_label, icon="INFO")


class MotionFile:
    filename_ext = ".csv"
    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.csv;*.tsv;*.txt", options={"HIDDEN"})
    length_unit: fields.choice("Lengths", "Their unit, where no heading states one", LENGTH_UNITS)
    angle_unit: fields.choice("Angles", "Their unit, where no heading states one", ANGLE_UNITS)
    time_unit: fields.choice("Time", "Its unit, where no heading states one", TIME_UNITS)
    convention: fields.choice("Rotation", "How a body's rotation is written", CONVENTIONS)
    axes: fields.choice("Axes", "The axes of the file's world and bodies", AXES)
    forward: fields.choice("Forward", "For SAE axes: the direction that is forward", FORWARD)

    def form(self) -> dict[str, Any]:
        names = ("length_unit", "angle_unit", "time_unit", "convention", "axes", "forward")
        return {name: getattr(self, name) for name in names}


class TRUNNION_OT_import_urdf(Importer, ImportHelper):  # type: ignore[misc]
    bl_idname = "trunnion.import_urdf"
    bl_label = "Import URDF"
    bl_description = "Build a robot as an armature, with its masses, joints and meshes"

    filename_ext = ".urdf"
    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.urdf;*.xacro;*.xml", options={"HIDDEN"})
    fixed_root: fields.switch("Fixed Root", "Bolt the first link to the ground", default=True)
    packages: fields.text("Packages", "A folder of ROS packages, if meshes are not found without")

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        robot = api.import_urdf(self.filepath, fixed_root=self.fixed_root, packages=self.packages)
        self.tell(context, robot.notes)


class TRUNNION_OT_convert_rigid_body_world(Importer):
    bl_idname = "trunnion.convert_rigid_body_world"
    bl_label = "Convert Rigid Body World"
    bl_description = "Make a mechanism of this scene's rigid bodies and their constraints"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.rigidbody_world else "The scene has no Rigid Body World"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        self.tell(context, api.convert_rigid_body_world())


class TRUNNION_OT_import_motion(MotionFile, Importer, ImportHelper):  # type: ignore[misc]
    bl_idname = "trunnion.import_motion"
    bl_label = "Import Motion"
    bl_description = "Make keys of a CSV file of time, with body poses or joint coordinates"

    use_active: fields.switch(
        "Onto Active", "Put columns with no name on the active object or bone, not on a new Empty"
    )

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        part: Any = active_part(context) if self.use_active else None
        self.tell(context, api.import_motion(self.filepath, target=part, **self.form()))


class TRUNNION_OT_export_motion(MotionFile, Operator, ExportHelper):  # type: ignore[misc]
    bl_idname = "trunnion.export_motion"
    bl_label = "Export Motion"
    bl_description = "Write the true motion of bodies or joints as a CSV file"
    bl_options = {"REGISTER"}

    content: fields.choice("Content", "What the columns hold", CONTENTS)
    use_selection: fields.switch("Selected Only", "Write the selected objects or bones")
    rate: fields.number("Rate", "Rows a second. Zero is one a frame", min=0.0, precision=0)

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        parts: Any = selected_parts(context) if self.use_selection else None
        joints, rate = self.content == "JOINTS", self.rate or None
        api.export_motion(self.filepath, parts, joints=joints, rate=rate, **self.form())


def _import_entries(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator(TRUNNION_OT_import_urdf.bl_idname, text="Trunnion Robot (.urdf)")
    menu.layout.operator(TRUNNION_OT_import_motion.bl_idname, text="Trunnion Motion (.csv)")
    menu.layout.operator(
        TRUNNION_OT_convert_rigid_body_world.bl_idname, text="Trunnion from Rigid Body World"
    )


def _export_entry(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator(TRUNNION_OT_export_motion.bl_idname, text="Trunnion Motion (.csv)")


CLASSES = (
    TRUNNION_OT_import_urdf,
    TRUNNION_OT_convert_rigid_body_world,
    TRUNNION_OT_import_motion,
    TRUNNION_OT_export_motion,
)


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_import_entries)
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_entry)
    bpy.types.TOPBAR_MT_file_import.remove(_import_entries)
