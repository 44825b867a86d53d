"""Mechanism files."""

import os
from typing import Any

import bpy

from ..formats.mechanism_file import read_mechanism, write_mechanism
from ..scene.host.versioning import require_registration
from ..scene.importers.mechanisms import build
from ..scene.rig.reading import read_rig
from ..solver.mechanism.validation import validate
from . import arguments

__all__ = ["export_mechanism", "import_mechanism"]


def import_mechanism(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Build a file's mechanism, and set the scene's gravity and end frame. Returns the bodies."""
    require_registration()
    bodies = build(bpy.context.scene, read_mechanism(arguments.file_path(path)))
    bpy.context.view_layer.update()
    return {name: part.object for name, part in bodies.items()}


def export_mechanism(path: str | os.PathLike[str]) -> None:
    """Write the scene's rig, in its rest pose, for `trunnion simulate`."""
    require_registration()
    mechanism = read_rig(bpy.context.scene).mechanism
    validate(mechanism)
    write_mechanism(mechanism, arguments.file_path(path))
