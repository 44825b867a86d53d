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
    scale = 1.0 if untouched else metres_per_unit(scene)
    x, y, z = (float(f"{each:.7g}") * scale for each in scene.gravity[:])
    return x, y, z


def set_gravity(scene: bpy.types.Scene, acceleration: Vector) -> None:
    is_earths = math.isclose(math.hypot(*acceleration), EARTH_GRAVITY, rel_tol=1e-6)
    scale = 1.0 if is_earths else metres_per_unit(scene)
    scene.gravity = [each / scale for each in acceleration]
    scene.use_gravity = True
