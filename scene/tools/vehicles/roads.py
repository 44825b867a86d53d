"""The terrain that a made car drives on."""

from typing import Any

import bpy

from ....solver.vehicle.axles import Stance
from ...host.parts import Part, with_role
from ...rig.sizes import size_of, sizes_in
from .listing import objects_of
from .loans import rest_poses
from .members import Duty, car_of, members, new_empty
from .removing import delete

ALIKE = 1.4
Road = list[Any] | Part  # objects, or the Empty of a terrain that is there already


def shared_scale(scene: bpy.types.Scene, road: Road | None) -> float | None:
    """That of the vehicles which are on this terrain already."""
    tyres = (each.owner.trunnion_tyre for each in with_role(scene, "TYRE"))
    if not (isinstance(road, Part) and any(each.terrain == road.object for each in tyres)):
        return None
    size = sizes_in(scene, rest_poses(scene)).get(road)
    return size.places if size else 1.0


def fellow_scale(scene: bpy.types.Scene, car: Any, likely: float) -> float:
    """Models of one set get one scale, so that they can hit each other. A true size stays true."""
    drivers = (each for each in with_role(scene, "DRIVER") if each.object != car)
    scales = [size_of(each, rest_poses(scene)).places for each in drivers]
    alike = (each for each in scales if 1 / ALIKE < each / likely < ALIKE)
    return likely if abs(likely - 1.0) < 1e-9 else next(alike, likely)


def terrain_for(car: Any, name: str, road: Road | None, stance: Stance, roughness: str) -> Part:
    """With no road, it is flat under the wheels."""
    if isinstance(road, Part):
        return road
    made = new_empty(car, name, Duty.NONE, 0.2 * stance.track)
    made.object.trunnion_role, made.object.location = "TERRAIN", stance.X_WC[:3, 3]
    made.object.trunnion_terrain.roughness = roughness or "NONE"
    made.object.trunnion_terrain.use_floor = True
    set_objects(made, road or [])
    return made


def swap_terrain(scene: bpy.types.Scene, car: Any, old: Part | None, new: Part) -> Part:
    """The car's own terrain keeps its grip and its roughness, and takes the new one's meshes."""
    is_ours = [each and car_of(each) == car for each in (old, new)]
    if all(is_ours):
        set_objects(old, objects_of(new))
        old.object.location, old.object.trunnion_terrain.use_floor = new.object.location, True
        delete([new])
        return old
    for each in members(scene, car, Duty.RIG):
        if each.role == "TYRE":
            each.owner.trunnion_tyre.terrain = new.object
    return new


def set_objects(terrain: Part, objects: list[Any]) -> None:
    settings = terrain.owner.trunnion_terrain
    settings.sources.clear()
    settings.collection = None
    for each in dict.fromkeys(objects):
        settings.sources.add().object = each
