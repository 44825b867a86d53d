"""Mechanism files, and Blender's exporters set up for a bake."""

import re
from pathlib import Path
from typing import Any

import bpy

from ..scene.properties import fields
from ..solver.errors import TrunnionError
from .base import ReadFile, WriteFile, file_filter

NOT_IN_FILE_NAMES = r'[\\/:*?"<>|]'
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


class TRUNNION_OT_export_clip(WriteFile):
    bl_idname = "trunnion.export_clip"
    bl_label = "Export Clip"
    bl_description = "Write the scene with its bake as one clip, in which fast parts turn rightly"

    format: fields.choice("Format", "The kind of file", CLIP_FORMATS)
    every_take: fields.switch("Every Take", "Write a file for each take", options={"SKIP_SAVE"})
    only_selected: fields.switch("Only Selected", "Leave out the objects that are not selected")
    filter_glob: file_filter("*.glb;*.fbx")

    @property
    def filename_ext(self) -> str:
        return ".fbx" if self.format == "FBX" else ".glb"

    def run(self, context: Any) -> None:
        from .. import api

        if not self.filepath:
            raise TrunnionError("Choose a file to export to")
        path = Path(bpy.path.ensure_ext(self.filepath, self.filename_ext))
        for take in context.scene.trunnion_takes.entries.keys() if self.every_take else [None]:
            name = f"{path.stem} {re.sub(NOT_IN_FILE_NAMES, '_', take)}" if take else path.stem
            api.export_clip(path.with_stem(name), take=take, use_selection=self.only_selected)


CLASSES = (TRUNNION_OT_import_mechanism, TRUNNION_OT_export_mechanism, TRUNNION_OT_export_clip)
