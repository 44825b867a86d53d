"""Blender units and SI."""

import math
from collections.abc import Iterable

import bpy

from ...solver.spatial.values import ZERO, Vector
from . import curves

EARTH_GRAVITY = 9.81
GRAVITY_PATHS = ("gravity", "use_gravity")


def metres_per_unit(scene: bpy.types.Scene) -> float:
    settings = scene.unit_settings
    return 1.0 if settings.system == "NONE" else float(f"{settings.scale_length:.7g}")


def gravity(scene: bpy.types.Scene) -> Vector:
    """The scene's gravity on its start frame, in m/s²."""
    if not _at_start(scene, "use_gravity", 0, scene.use_gravity):
        return ZERO
    given = [_at_start(scene, "gravity", *each) for each in enumerate(scene.gravity[:])]
    scale = gravity_scale(scene, [math.hypot(*given)])
    x, y, z = (float(f"{each:.7g}") * scale for each in given)
    return x, y, z


def is_gravity_animated(scene: bpy.types.Scene) -> bool:
    """By keys, a driver or an NLA strip."""
    if not (data := scene.animation_data):
        return False
    strips = (strip for track in data.nla_tracks if not track.mute for strip in track.strips)
    bags = (curves.bag_of(each.action, getattr(each, "action_slot", None)) for each in strips)
    keyed = [*curves.active_curves(scene), *(c for bag in bags for c in curves.curves_in(bag))]
    found = [*filter(curves.plays, keyed), *(each for each in data.drivers if not each.mute)]
    return any(each.data_path in GRAVITY_PATHS for each in found)


def gravity_scale(scene: bpy.types.Scene, strengths: Iterable[float]) -> float:
    """From Blender's gravity to m/s², given the strength that it starts with and its greatest.

    Blender leaves its 9.81 alone when the unit scale changes, so that value always means Earth's.
    """
    is_earths = any(math.isclose(each, EARTH_GRAVITY, rel_tol=1e-6) for each in strengths)
    return 1.0 if is_earths else metres_per_unit(scene)


def _at_start(scene: bpy.types.Scene, path: str, index: int, present: float) -> float:
    curve = curves.find_curve(scene, path, index)
    return curve.evaluate(scene.frame_start) if curve and curves.plays(curve) else present


def ui_scale() -> float:
    """Pixels for each point of the interface. Without a window, Blender gives zero."""
    return bpy.context.preferences.system.ui_scale or 1.0
