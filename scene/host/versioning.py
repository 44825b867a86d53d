"""The format of what Trunnion stores in a .blend file, and the way from each older one.

Format 2 differs from 1 in the mark on its trails, and in its bakes. `formats.motion_format_1` reads
their motion, and `scene.bake.changes` gives them new fingerprints.
"""

import re
from typing import Any

import bpy

from ...solver.errors import TrunnionError

VERSION = 2


def check(version: int, what: str) -> None:
    if version > VERSION:
        raise TrunnionError(f"{what} was saved by a newer Trunnion: update the add-on to use it")


def require_registration() -> None:
    if not hasattr(bpy.types.Scene, "trunnion"):
        raise TrunnionError("Trunnion is not enabled: call trunnion.register() first")


def stamp(scene: Any) -> None:
    """Call before storing anything in a scene."""
    require_registration()
    scene.update_tag()  # Blender does not report settings that Python changes
    check(scene.trunnion.version, f"Scene {scene.name!r}")
    if scene.trunnion.version != VERSION:
        scene.trunnion.version = VERSION


def stamp_part(owner: Any, _context: Any = None) -> None:
    """A part has a version of its own, since it can be appended to any scene."""
    if owner.trunnion_version < VERSION:
        owner.trunnion_version = VERSION


def migrate(scene: Any) -> None:
    """After loading a file, and before trusting a bake that may have been appended."""
    objects = [each for each in scene.objects if not (each.library or each.override_library)]
    for owner in [*objects, *(bone for each in objects if each.pose for bone in each.pose.bones)]:
        _drop_doubles(owner)
        if owner.trunnion_role or owner.is_property_set("trunnion_scaling"):
            stamp_part(owner)
    is_older = scene.is_property_set("trunnion") and scene.trunnion.version < 2
    for each in filter(_is_unmarked_trail, objects if is_older else ()):
        each["trunnion_extra"] = "TRAIL"
    if not scene.library and scene.is_property_set("trunnion"):
        _drop_doubles(scene)
        scene.trunnion.version = max(scene.trunnion.version, VERSION)


def _is_unmarked_trail(each: Any) -> bool:
    """Format 1 left no mark on a trail, so it is known by how it was made."""
    if each.type != "CURVE" or each.trunnion_role or "trunnion_extra" in each:
        return False
    data = each.data
    is_named = re.search(r" Trail(\.\d+)?$", data.name)
    is_line = [spline.type for spline in data.splines] == ["POLY"]
    return bool(is_named and is_line and data.use_fill_caps)


def _drop_doubles(owner: Any) -> None:
    """Blender 5 keeps an older file's settings as custom properties too, with all they point to."""
    for key in list(owner.keys()) if bpy.app.version >= (5, 0) else ():
        if key.startswith("trunnion") and key in owner.bl_rna.properties:
            del owner[key]
