"""File > Import and Export, and Blender's exporters set up for a bake."""

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..scene.properties import fields
from ..solver.errors import TrunnionError
from .base import Operator

MENU_TEXT = "Trunnion Mechanism (.json)"
CLIP_FORMATS = (("GLTF", "glTF", "glTF 2.0"), ("FBX", "FBX", "Autodesk FBX"))


class TRUNNION_OT_import_mechanism(Operator, ImportHelper):  # type: ignore[misc]
    bl_idname = "trunnion.import_mechanism"
    bl_label = "Import Mechanism"
    bl_description = "Build the bodies and joints of a mechanism file"

    filename_ext = ".json"
    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.import_mechanism(self.filepath)


class TRUNNION_OT_export_mechanism(Operator, ExportHelper):  # type: ignore[misc]
    bl_idname = "trunnion.export_mechanism"
    bl_label = "Export Mechanism"
    bl_description = "Write the rig as a mechanism file, which can be simulated without Blender"
    bl_options = {"REGISTER"}

    filename_ext = ".json"
    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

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


def _import_entry(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator(TRUNNION_OT_import_mechanism.bl_idname, text=MENU_TEXT)


def _export_entry(menu: Any, context: bpy.types.Context) -> None:
    menu.layout.operator(TRUNNION_OT_export_mechanism.bl_idname, text=MENU_TEXT)


CLASSES = (TRUNNION_OT_import_mechanism, TRUNNION_OT_export_mechanism, TRUNNION_OT_export_clip)


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_import_entry)
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_entry)
    bpy.types.TOPBAR_MT_file_import.remove(_import_entry)
