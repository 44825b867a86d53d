"""Mechanism files, and Blender's exporters set up for a bake."""

import bpy

from ..scene.properties import fields
from ..solver.errors import TrunnionError
from .base import Operator, ReadFile, WriteFile, file_filter

CLIP_FORMATS = (("GLTF", "glTF", "glTF 2.0"), ("FBX", "FBX", "Autodesk FBX"))


class TRUNNION_OT_import_mechanism(ReadFile):
    bl_idname = "trunnion.import_mechanism"
    bl_label = "Import Mechanism"
    bl_description = "Build the bodies and joints of a mechanism file"

    filename_ext = ".json"
    filter_glob: file_filter("*.json")

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.import_mechanism(self.filepath)


class TRUNNION_OT_export_mechanism(WriteFile):
    bl_idname = "trunnion.export_mechanism"
    bl_label = "Export Mechanism"
    bl_description = "Write the rig as a mechanism file, which can be simulated without Blender"

    filename_ext = ".json"
    filter_glob: file_filter("*.json")

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.export_mechanism(self.filepath)


class TRUNNION_OT_export_clip(Operator):
    bl_idname = "trunnion.export_clip"
    bl_label = "Export Clip"
    bl_description = "Open Blender's exporter, set up to write the bake as one clip"
    bl_options = {"INTERNAL"}

    format: fields.choice("Format", "The kind of file", CLIP_FORMATS)

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        name = self.format.lower()
        if bpy.app.background:
            raise TrunnionError("There is no window for the exporter: use api.export_options")
        if name not in dir(bpy.ops.export_scene):
            raise TrunnionError(f"Enable Blender's {self.format} add-on in the Preferences first")
        getattr(bpy.ops.export_scene, name)("INVOKE_DEFAULT", **api.export_options(name))


CLASSES = (TRUNNION_OT_import_mechanism, TRUNNION_OT_export_mechanism, TRUNNION_OT_export_clip)
