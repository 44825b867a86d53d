"""Making a car of a body and its wheels, and exaggerating its suspension."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..scene import store, units
from ..scene.builder import building
from ..scene.elements import terrain as terrains
from ..scene.parts import Owner, Part, with_role
from ..scene.reader import Reader, body_name
from ..scene.scaling import live
from ..scene.stepping import true_scene
from ..scene.vehicles import making, survey
from ..scene.vehicles.paths import points_of
from ..solver.errors import TrunnionError
from ..solver.mechanism import Body
from ..solver.validation import validate
from ..solver.vehicle.axles import stance_of
from ..solver.vehicle.cars import lay_out_car
from ..solver.vehicle.description import Terrain
from ..solver.vehicle.presets import DRIVES, PRESETS, SUSPENSIONS, Tune
from ..solver.vehicle.starting import on_the_road
from . import arguments
from .arguments import Value
from .bodies import add_body
from .contact import add_contact
from .scaling import add_scaling
from .vehicles import terrain_objects

__all__ = ["exaggerate_suspension", "make_car"]

SMOOTHING_SECONDS = 1.0


@arguments.naming
def make_car(
    body: Owner,
    wheels: Iterable[Owner],
    *,
    terrain: Any = None,
    path: bpy.types.Object | None = None,
    speed: Value = 0.0,
    preset: str = "saloon",
    suspension: str | Sequence[str] = "simple",
    drive: str | None = None,
    mass: float | None = None,
    ride_frequency: float | None = None,
    damping_ratio: float | None = None,
    travel: float | None = None,
    grip: float | None = None,
    roughness: str | None = None,
    flip: bool = False,
    collide: bool = False,
    callipers: Iterable[Owner] | None = None,
) -> Any:
    """Rig objects or bones as a car. Returns its driver's Empty, which stands for the car.

    `terrain` is an object, several, a collection or a terrain's Empty; without it the ground is
    flat under the wheels. `suspension` is one kind, or the front's and the rear's. A body that is
    already animated keeps its motion, unless it is given a `path`.
    """
    scene, chassis = bpy.context.scene, arguments.editable(body)
    rims = [arguments.editable(each) for each in arguments.parts(wheels) or ()]
    _check_parts(scene, chassis, rims)
    given = {"mass": mass, "ride_frequency": ride_frequency, "damping_ratio": damping_ratio}
    tune = _tune(preset, suspension, drive, given | {"travel": travel, "grip": grip})
    wanted = arguments.signal(speed, "The car's speed")
    shared = Part(terrain) if getattr(terrain, "trunnion_role", "") == "TERRAIN" else None
    roads = [] if shared else terrain_objects(terrain)

    with true_scene(scene):
        scene.frame_set(scene.frame_start)
        reader = Reader(scene)
        brakes = arguments.parts(callipers) or survey.named_callipers(reader)
        others = {chassis, *rims, *brakes, *map(Part, roads)}
        shapes = survey.measure_wheels(reader, rims, others)
        route, closed = (
            points_of(reader, arguments.part_in_scene(path).object) if path else (None, False)
        )
        course = None if path else _keyed_course(reader, chassis)
        ahead = survey.find_forward(shapes, survey.surface(reader, chassis, others), course, route)
        stance = stance_of(shapes, -ahead if flip else ahead)
        surfaces = {each: survey.surface(reader, each, others).vertices for each in brakes}
        if shared:
            ground = terrains.read(shared, reader)
        else:
            mesh = terrains.mesh_of(reader, roads) if roads else None
            height = 0.0 if roads else float(stance.X_WC[2, 3])
            ground = Terrain(f"{chassis.name} Terrain", mesh, height, str(roughness or "").upper())

    gravity = float(np.linalg.norm(units.gravity(scene))) or 9.81
    car = lay_out_car(body_name(chassis), stance, tune, ground, gravity)
    centres = {part: each.mean(axis=0) for part, each in surfaces.items() if len(each)}
    car = making.with_callipers(car, shapes, centres)
    driver = replace(car.mechanism.drivers[0], speed=wanted)
    car = replace(car, mechanism=replace(car.mechanism, drivers=(driver,)))
    validate(car.mechanism)
    stations: Any = () if route is None else tuple(map(tuple, route.tolist()))
    on_the_road(car.mechanism, replace(driver, route=stations, closed=closed))

    own = {body_name(each): each for each in (chassis, *rims, *brakes)}
    with building(scene, own | ({terrains.key(ground.name): shared} if shared else {})) as builder:
        builder.collection = bpy.data.collections.new(f"{chassis.name} Rig")
        builder.created.append(builder.collection)
        scene.collection.children.link(builder.collection)
        made = making.build_links(builder, car, shapes[0].radius, roads)
        for each in car.mechanism.bodies:
            if each.name in own:
                _make_body(own[each.name], each, reader.scale)
    settings = made.trunnion_driver
    settings.path, settings.start_on_road = path, True
    settings.guide.point_to(None if course is None else chassis)
    with live.paused():
        chassis.owner.trunnion_scaling.travel = tune.travel / reader.scale
    if collide:
        road = settings.wheels[0].tyre.trunnion_tyre.terrain
        add_contact(chassis.owner, road, bounce=0.1, name=f"{chassis.name} Contact")
    return made


def exaggerate_suspension(
    car: Owner,
    factor: float,
    *,
    heave: float | None = None,
    pitch: float | None = None,
    roll: float | None = None,
    keep_wheels_on_ground: bool = True,
) -> Any:
    """Enlarge how a car's body moves above the road. Returns its entry in Animation Scaling.

    `car` is what `make_car` returned, or any vehicle's body. A baked car is keyed again at once.
    """
    scene, part = bpy.context.scene, arguments.editable(car)
    chassis = part.body
    tyres = (each.owner.trunnion_tyre for each in with_role(scene, "TYRE"))
    bodies = {found.body for each in tyres if (found := Part.referred(each.chassis))}
    if chassis is None or chassis not in bodies:
        raise TrunnionError(
            f"{part.name!r} is not a car or its body: use Make Car first", [part.name]
        )
    factors = {
        name: arguments.number(factor if value is None else value, f"The {name} factor")
        for name, value in (("heave", heave), ("pitch", pitch), ("roll", roll))
    }
    is_new = chassis.owner.trunnion_scaling.type != "SUSPENSION"
    entry = add_scaling(chassis.owner, type="SUSPENSION")
    with live.paused():
        for name, value in factors.items():
            setattr(entry, name, value)
        entry.keep_wheels = bool(keep_wheels_on_ground)
        if is_new:
            entry.smoothing = SMOOTHING_SECONDS * scene.render.fps / scene.render.fps_base
    if store.is_baked(chassis):
        live.refresh(scene)
    return entry


def _check_parts(scene: Any, chassis: Part, wheels: list[Part]) -> None:
    if not wheels:
        raise TrunnionError(f"{chassis.name!r} has no wheels: select them too", [chassis.name])
    tyres = [each.owner.trunnion_tyre for each in with_role(scene, "TYRE")]
    taken = {Part.referred(each) for tyre in tyres for each in (tyre.body, tyre.chassis)}
    for part in (chassis, *wheels):
        problem = ""
        if [chassis, *wheels].count(part) > 1:
            problem = "is given twice: a car needs one body and each wheel once"
        elif part in taken:
            problem = "is part of a car already: edit that, or delete its Rig collection first"
        elif part.role not in {"", "BODY"}:
            problem = f"is a {part.role.lower()}, and cannot be a car's body or wheel"
        if problem:
            raise TrunnionError(f"{part.name!r} {problem}", [part.name])


def _tune(preset: str, suspension: Any, drive: str | None, numbers: dict[str, Any]) -> Tune:
    tune = PRESETS[arguments.choice(str(preset).replace("-", "_"), "preset", PRESETS)]
    kinds = suspension if isinstance(suspension, tuple | list) else [suspension] * 2
    if len(kinds) != 2:
        raise TrunnionError(
            f"Give one kind of suspension, or the front's and the rear's, not {kinds}"
        )
    front, rear = (arguments.choice(each, "suspension", SUSPENSIONS) for each in kinds)
    changes: dict[str, Any] = {
        name: arguments.number(value, name) for name, value in numbers.items() if value is not None
    }
    drive = arguments.choice(drive or tune.drive, "drive", DRIVES)
    return replace(tune, front=front, rear=rear, drive=drive, **changes)


def _keyed_course(reader: Reader, chassis: Part) -> np.ndarray | None:
    """The way that an animated body mostly moves, as seen in its rest pose."""
    X = reader.poses(1)(chassis)
    steps = np.diff(X[:, :3, 3], axis=0)
    if not steps.any():
        return None
    own = np.linalg.solve(X[:-1, :3, :3], steps[..., None]).sum(axis=0)
    return np.asarray((X[0, :3, :3] @ own)[:, 0])


def _make_body(part: Part, body: Body, scale: float) -> None:
    centre = np.divide(body.com, scale).tolist()
    add_body(part.owner, mass=body.mass, com=centre, inertia=body.inertia)
    if part.bone:
        part.owner.trunnion_joint.to_parent = False
