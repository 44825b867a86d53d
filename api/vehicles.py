"""Terrain, tyres, air and drivers, for any mechanism. Each function returns the element's Empty."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..scene.host.parts import Owner, Part, with_role
from ..scene.rig.builder import building
from ..scene.rig.elements import driver, tyre
from ..scene.rig.elements import terrain as terrains
from ..scene.rig.reader import Reader, body_name
from ..scene.shapes.mass.shapes import has_shape
from ..scene.tools.vehicles.survey import measure_wheels
from ..solver.elements.driver.element import Driver, Steering, Wheel
from ..solver.elements.terrain.element import Terrain
from ..solver.elements.tyre.element import Tyre
from ..solver.errors import TrunnionError
from ..solver.mechanism.description import Mechanism
from ..solver.mechanism.validation import validate
from ..solver.multibody.bodies import Body
from ..solver.spatial.frames import as_vector
from ..solver.spatial.values import GROUND, ZERO
from . import arguments
from .arguments import Triple, Value, number, position, vector

__all__ = ["add_driver", "add_terrain", "add_tyre"]


@arguments.naming
def add_terrain(
    meshes: Any = None,
    *,
    height: float = 0.0,
    roughness: str | None = None,
    seed: int = 0,
    grip: float = 1.0,
    name: str | None = None,
) -> Any:
    """Of an object, several or a collection. Without any it is flat, at `height`."""
    objects = terrain_objects(meshes)
    numbers = number(height, "height"), str(roughness or "").upper(), int(number(seed, "seed"))
    made = Terrain(str(name or "Terrain"), None, *numbers, number(grip, "grip"))
    _check({}, terrains=(made,))
    with building(bpy.context.scene, {}) as builder:
        return terrains.write(made, builder, objects)


@arguments.naming
def add_tyre(
    wheel: Owner,
    *,
    point: Triple | None = None,
    axis: Triple | None = None,
    radius: float | None = None,
    terrain: bpy.types.Object | None = None,
    chassis: Owner | None = None,
    name: str | None = None,
    **coefficients: float,
) -> Any:
    """`axis` points to the left. What is not given of the first three comes from the wheel's shape.

    `terrain` is a terrain's Empty, and `coefficients` are keys of the file format.
    """
    part, scene = arguments.part_in_scene(wheel), bpy.context.scene
    values: dict[str, Any] = {}
    if point is None or axis is None or radius is None:
        (shape,) = measure_wheels(Reader(scene), [part], set(with_role(scene, "BODY")))
        left = shape.axis * (np.sign(shape.axis @ (1.0, 0.5, 0.0)) or 1.0)
        values = {"point": as_vector(shape.centre), "axis": as_vector(left)}
        values |= {"radius": shape.radius, "width": float(shape.width)}
    for key, value, read in (("point", point, position), ("axis", axis, vector)):
        values |= {} if value is None else {key: read(value, key)}
    for key, given in (coefficients | ({} if radius is None else {"radius": radius})).items():
        setting = arguments.choice(key, "tyre setting", tyre.NUMBERS + tyre.LENGTHS)
        values[setting] = number(given, key)
    parts = {body_name(each): each for each in (part, Part.optional(chassis)) if each}
    carrier = GROUND if chassis is None else body_name(Part.of(chassis))
    made = Tyre(str(name or "Tyre"), body_name(part), chassis=carrier, **values)
    _check(parts, tyres=(made,))
    if terrain is not None:
        parts[terrains.key("Terrain")] = _element(terrain, "TERRAIN")
        made = replace(made, terrain="Terrain")
    with building(scene, parts) as builder:
        return tyre.write(made, builder)


@arguments.naming
def add_driver(
    body: Owner,
    *,
    point: Triple,
    forward: Triple,
    wheelbase: float,
    tyres: Iterable[bpy.types.Object] = (),
    steering: Iterable[Owner] = (),
    path: bpy.types.Object | None = None,
    speed: Value | None = 0.0,
    name: str | None = None,
) -> Any:
    """It drives and brakes `tyres` equally, and turns the `steering` joints, which need springs.

    `point` is on the road, between the wheels that do not steer. With no speed, key the pedals.
    """
    part = arguments.part_in_scene(body)
    place = position(point, "point"), vector(forward, "forward"), number(wheelbase, "wheelbase")
    wanted = None if speed is None else arguments.signal(speed, "speed")
    made = Driver(str(name or "Driver"), body_name(part), *place, speed=wanted)
    _check({made.body: part}, drivers=(made,))
    if path is not None and arguments.part_in_scene(path).object.type != "CURVE":
        raise TrunnionError(f"The path {path.name!r} is not a curve", [path.name])
    wheels = [_element(each, "TYRE") for each in arguments.parts(tyres) or ()]
    joints = [arguments.joint(each) for each in arguments.parts(steering) or ()]
    made = replace(
        made,
        wheels=tuple(Wheel(each.name, 1.0, 1.0) for each in wheels),
        steering=tuple(Steering(each.name) for each in joints),
    )
    parts = {made.body: part} | {tyre.key(each.name): each for each in wheels}
    with building(bpy.context.scene, parts) as builder:
        builder.joints = {each.name: each for each in joints}
        empty = driver.write(made, builder)
    empty.trunnion_driver.path = path
    empty.trunnion_driver.use_limit = empty.trunnion_driver.reverses = True
    return empty


def terrain_objects(given: Any) -> list[Any]:
    """Of None, an object, several, or a collection."""
    if isinstance(given, bpy.types.Collection):
        if found := list(filter(has_shape, given.all_objects)):
            return found
        raise TrunnionError(f"The collection {given.name!r} has no meshes to drive on")
    objects = [arguments.part_in_scene(each).object for each in arguments.parts(given) or ()]
    for each in objects:
        if not has_shape(each):
            raise TrunnionError(
                f"{each.name!r} has no surface to drive on: choose a mesh", [each.name]
            )
    return objects


def _element(owner: Any, role: str) -> Part:
    part = arguments.part_in_scene(owner)
    if part.role != role:
        raise TrunnionError(f"{part.name!r} is not the Empty of a {role.lower()}", [part.name])
    return part


def _check(parts: dict[str, Part], **items: Any) -> None:
    validate(Mechanism(bodies=tuple(Body(name, 1.0, ZERO) for name in parts or "-"), **items))
