"""Mechanisms from robots and from Blender's rigid bodies."""

import bpy

from ..scene.properties import fields
from .base import Operator, ReadFile, file_filter


class TRUNNION_OT_import_urdf(ReadFile):
    bl_idname = "trunnion.import_urdf"
    bl_label = "Import URDF"
    bl_description = "Build a robot as an armature, with its masses, joints and meshes"

    filename_ext = ".urdf"
    filter_glob: file_filter("*.urdf;*.xacro;*.xml")
    fixed_root: fields.switch("Fixed Root", "Bolt the first link to the ground", default=True)
    packages: fields.text("Packages", "A folder of ROS packages, if meshes are not found without")

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        robot = api.import_urdf(self.filepath, fixed_root=self.fixed_root, packages=self.packages)
        self.warn_in_popup(context, robot.notes)


class TRUNNION_OT_convert_rigid_body_world(Operator):
    bl_idname = "trunnion.convert_rigid_body_world"
    bl_label = "Convert Rigid Body World"
    bl_description = "Make a mechanism of this scene's rigid bodies and their constraints"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.rigidbody_world else "The scene has no Rigid Body World"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        self.warn_in_popup(context, api.convert_rigid_body_world())


CLASSES = (TRUNNION_OT_import_urdf, TRUNNION_OT_convert_rigid_body_world)
