"""URDF robots."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..formats.urdf.robot import read_robot
from ..scene.importers.urdf.armature import build
from ..solver.errors import TrunnionError
from . import arguments

__all__ = ["import_urdf"]


class ImportedRobot(NamedTuple):
    armature: Any
    notes: list[str]


def import_urdf(
    path: str | os.PathLike[str],
    *,
    fixed_root: bool = True,
    packages: str | os.PathLike[str] | None = None,
) -> ImportedRobot:
    """Build a robot as an armature with a bone for each link. Returns it, and notes for the user.

    `packages` is one more folder in which to look for `package://` paths.
    """
    folder = Path(arguments.file_path(packages)) if packages else None
    if folder and not folder.is_dir():
        raise TrunnionError(f"Packages must be a folder, and {str(folder)!r} is not one")
    robot = read_robot(arguments.file_path(path), bool(fixed_root), folder)
    armature, notes = build(bpy.context.scene, robot)
    bpy.context.view_layer.update()
    return ImportedRobot(armature, [*robot.notes, *notes])
