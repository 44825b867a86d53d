"""The format of what Trunnion stores in a .blend file, and the one home of its migrations."""

from collections.abc import Callable
from typing import Any

import bpy

from ..solver.errors import TrunnionError

VERSION = 1
# MIGRATIONS[n] brings a scene from version n to n + 1.
MIGRATIONS: dict[int, Callable[[bpy.types.Scene], None]] = {}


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
        migrate(scene)
        scene.trunnion.version = VERSION


def migrate(scene: Any) -> None:
    if scene.library or not scene.is_property_set("trunnion"):
        return
    while scene.trunnion.version in MIGRATIONS:
        MIGRATIONS[scene.trunnion.version](scene)
        scene.trunnion.version += 1
