"""Cameras that film a vehicle, and are steady against its enlarged motion."""

from typing import Any

import bpy

from ..scene.bake.edits import catch_up
from ..scene.host.parts import Owner, Part, with_role
from ..scene.properties.cameras import KINDS
from ..scene.storage import store
from ..scene.tools.vehicles import cameras
from ..scene.tools.vehicles.active import car_for
from ..solver.errors import TrunnionError
from . import arguments
from .baking import bake

__all__ = ["add_camera"]

DISTANCES = (0.2, 20.0)


def add_camera(
    car: Owner,
    kind: str = "chase",
    *,
    side: str = "left",
    rear: bool = False,
    distance: float = 1.0,
    frame: float | None = None,
) -> Any:
    """Add a chase, wheel_arch or trackside camera, make it the scene's, and return it.

    A car with no bake is baked first. `rear` puts a wheel-arch camera by a rear wheel. A trackside
    one stands beside where the car is on `frame`, or else halfway through the shot.
    """
    scene, part = bpy.context.scene, arguments.editable(car)
    kinds = (each[0].lower() for each in KINDS)
    kind = arguments.choice(str(kind).replace("-", "_"), "camera called", kinds)
    is_right = arguments.choice(side, "side called", ("left", "right")) == "right"
    distance = arguments.number(distance, "The camera's distance")
    if not DISTANCES[0] <= distance <= DISTANCES[1]:
        span = f"from {DISTANCES[0]:g} to {DISTANCES[1]:g} times the usual one"
        raise TrunnionError(f"A camera's distance is {span}, not {distance:g}")
    first, last = scene.frame_start, scene.frame_end
    frame = arguments.number((first + last) / 2 if frame is None else frame, "The camera's frame")
    if not first <= frame <= last:
        raise TrunnionError(f"Frame {frame:g} is not in the shot, from {first} to {last}")
    body = Part(driver).body if (driver := car_for(part)) else part.body
    tyres = (each.owner.trunnion_tyre for each in with_role(scene, "TYRE"))
    if not (body and any((own := Part.referred(t.chassis)) and own.body == body for t in tyres)):
        raise TrunnionError(
            f"{part.name!r} is not a car or its body: use Make Car first", [part.name]
        )
    catch_up(scene)
    if not store.is_baked(body):
        bake(body.owner)
    settings = {"is_right": is_right, "is_rear": bool(rear), "distance": distance}
    return cameras.add_camera(scene, body, kind, frame, **settings)
