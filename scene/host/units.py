"""Blender units and SI."""

import math

import bpy

from ...solver.spatial.values import ZERO, Vector
from . import curves

EARTH_GRAVITY = 9.81


def metres_per_unit(scene: bpy.types.Scene) -> float:
    settings = scene.unit_settings
    return 1.0 if settings.system == "NONE" else float(f"{settings.scale_length:.7g}")


def gravity(scene: bpy.types.Scene) -> Vector:
    """The scene's gravity on its start frame, in m/s².

    Blender leaves its 9.81 alone when the unit scale changes, so that value always means Earth's.
    """
    if not _at_start(scene, "use_gravity", 0, scene.use_gravity):
        return ZERO
    given = [_at_start(scene, "gravity", *each) for each in enumerate(scene.gravity[:])]
    untouched = math.isclose(math.hypot(*given), EARTH_GRAVITY, rel_tol=1e-6)
    scale = 1.0 if untouched else metres_per_unit(scene)
    x, y, z = (float(f"{each:.7g}") * scale for each in given)
    return x, y, z


def _at_start(scene: bpy.types.Scene, path: str, index: int, present: float) -> float:
    curve = curves.find_curve(scene, path, index)
    return curve.evaluate(scene.frame_start) if curve and curves.plays(curve) else present


def set_gravity(scene: bpy.types.Scene, acceleration: Vector) -> None:
    is_earths = math.isclose(math.hypot(*acceleration), EARTH_GRAVITY, rel_tol=1e-6)
    scale = 1.0 if is_earths else metres_per_unit(scene)
    scene.gravity = [each / scale for each in acceleration]
    scene.use_gravity = True


def ui_scale() -> float:
    """Pixels for each point of the interface. Without a window, Blender gives zero."""
    return bpy.context.preferences.system.ui_scale or 1.0
