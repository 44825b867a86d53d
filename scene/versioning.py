"""The format of what Trunnion stores in a .blend file, and the one home of its migrations."""

from collections.abc import Callable

import bpy

from ..solver.errors import TrunnionError
from .properties.simulation import settings_of

VERSION = 1
# MIGRATIONS[n] brings a scene from version n to n + 1.
MIGRATIONS: dict[int, Callable[[bpy.types.Scene], None]] = {}


def check(version: int, what: str) -> None:
    if version > VERSION:
        raise TrunnionError(f"{what} was saved by a newer Trunnion: update the add-on to use it")


def stamp(scene: bpy.types.Scene) -> None:
    """Call before storing anything in a scene."""
    scene.update_tag()  # Blender does not report settings that Python changes
    check(settings_of(scene).version, f"Scene {scene.name!r}")
    if settings_of(scene).version != VERSION:
        migrate(scene)
        settings_of(scene).version = VERSION


def migrate(scene: bpy.types.Scene) -> None:
    if scene.library or not scene.is_property_set("trunnion"):
        return
    while settings_of(scene).version in MIGRATIONS:
        MIGRATIONS[settings_of(scene).version](scene)
        settings_of(scene).version += 1
