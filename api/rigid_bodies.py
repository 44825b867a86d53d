"""Blender's own rigid bodies."""

import bpy

from ..scene.importers.bullet.converting import convert

__all__ = ["convert_rigid_body_world"]


def convert_rigid_body_world() -> list[str]:
    """Make a mechanism of the scene's rigid bodies and constraints. Returns what is left out.

    Blender no longer simulates those bodies, but their settings stay.
    """
    bpy.context.view_layer.update()
    notes = convert(bpy.context.scene)
    bpy.context.view_layer.update()
    return notes
