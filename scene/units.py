"""Blender units and SI."""

import math

import bpy

from ..solver.mechanism import ZERO, Vector

EARTH_GRAVITY = 9.81


def metres_per_unit(scene: bpy.types.Scene) -> float:
    settings = scene.unit_settings
    return 1.0 if settings.system == "NONE" else float(f"{settings.scale_length:.7g}")


def gravity(scene: bpy.types.Scene) -> Vector:
    """The scene's gravity in m/s².

    Blender leaves its 9.81 alone when the unit scale changes, so that value always means Earth's.
    """
    if not scene.use_gravity:
        return ZERO
    untouched = math.isclose(scene.gravity.length, EARTH_GRAVITY, rel_tol=1e-6)
    x, y, z = (each * (1.0 if untouched else metres_per_unit(scene)) for each in scene.gravity)
    return x, y, z
