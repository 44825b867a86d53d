"""The terrain that a made car drives on."""

from typing import Any

import bpy
import numpy as np

from ....solver.geometry.mesh import SurfaceMesh
from ....solver.geometry.sections import heights_at
from ....solver.vehicle.axles import Stance
from ...host.parts import Part, with_role
from ...rig.elements.terrain import mesh_of
from ...rig.reader import Reader
from ...rig.sizes import sizes_in
from .listing import objects_of
from .loans import rest_poses
from .members import Job, car_of, enlist, members, new_empty
from .removing import delete

Road = list[Any] | Part  # objects, or the Empty of a terrain that is there already
FLOOR = 3000  # tracks from the car to each edge: farther than it goes in a long shot


def shared_scale(scene: bpy.types.Scene, road: Road | None) -> float | None:
    """That of the vehicles which are on this terrain already."""
    tyres = (each.owner.trunnion_tyre for each in with_role(scene, "TYRE"))
    if not (isinstance(road, Part) and any(each.terrain == road.object for each in tyres)):
        return None
    size = sizes_in(scene, rest_poses(scene)).get(road)
    return size.places if size else 1.0


def terrain_for(car: Any, name: str, road: Road | None, stance: Stance, roughness: str) -> Part:
    """With no road, it is flat under the wheels."""
    if isinstance(road, Part):
        return road
    made = new_empty(car, name, Job.NONE, 0.2 * stance.track)
    made.object.trunnion_role, made.object.location = "TERRAIN", stance.X_WC[:3, 3]
    made.object.trunnion_terrain.roughness = roughness or "NONE"
    set_objects(made, road or [])
    return made


def swap_terrain(scene: bpy.types.Scene, car: Any, old: Part | None, new: Part) -> Part:
    """The car's own terrain keeps its grip and its roughness, and takes the new one's meshes."""
    is_ours = [each and car_of(each) == car for each in (old, new)]
    if all(is_ours):
        floors = [
            each
            for each in map(Part, objects_of(old))
            if car_of(each) == car and each.object.hide_render
        ]
        set_objects(old, objects_of(new))
        old.object.location = new.object.location
        delete([new, *(each for each in floors if each.owner.trunnion_member.is_made)])
        return old
    for each in members(scene, car, Job.RIG):
        if each.role == "TYRE":
            each.owner.trunnion_tyre.terrain = new.object
        elif each.role == "CONTACT":
            each.owner.trunnion_contact.other_part.point_to(new)
    return new


def set_objects(terrain: Part, objects: list[Any]) -> None:
    settings = terrain.owner.trunnion_terrain
    settings.sources.clear()
    settings.collection = None
    for each in dict.fromkeys(objects):
        settings.sources.add().object = each


def add_floor_if_needed(
    reader: Reader, car: Any, terrain: Part, stance: Stance, start: np.ndarray, has_path: bool
) -> None:
    """Level ground that does not render.

    It lies under ramps and bumps that were selected alone. For a car with no path, it also goes on
    from a road that is level with it, such as the plane that a model is shown on.
    """
    road, (x, y, z) = mesh_of(reader, objects_of(terrain)), start
    radius, reach = stance.wheels[0].radius, FLOOR * stance.track
    mesh = SurfaceMesh(road.vertices / reader.scale, road.triangles)
    spots = [(x + dx, y + dy) for dx, dy in radius * np.array([(0.3, 0.1), (-0.2, -0.4)])]
    under = np.concatenate([heights_at(mesh, *spot) for spot in spots])
    height = float(mesh.vertices[mesh.triangles, 2].min())
    if len(under):
        if has_path or (below := under[np.abs(under - z).argmin()]) - height > 3.0 * radius:
            return
        # A slab has a thickness, but a dip that faces up is to be driven into.
        if mesh.centres[mesh.normals[:, 2] > 0.5, 2].min(initial=below) > below - 0.05 * radius:
            height = below
    elif not has_path and abs(height - z) > 2.0 * radius:  # a model may be imported a little sunk
        height = z
    data = bpy.data.meshes.new(f"{terrain.name} Floor")
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * reach
    data.from_pydata(corners.tolist(), [], [(0, 1, 2, 3)])
    floor = bpy.data.objects.new(data.name, data)
    floor.location, floor.hide_render, floor.display_type = (x, y, height), True, "WIRE"
    enlist(car, Part(floor), is_made=True)
    car.trunnion_car.collection.objects.link(floor)
    floor.hide_set(True)
    set_objects(terrain, [*objects_of(terrain), floor])
