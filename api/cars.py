"""Making a car of a model, changing and removing it, and exaggerating its suspension."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import bpy

from ..scene.bake.pipeline import rescale
from ..scene.host import events, units, versioning
from ..scene.host.parts import Owner, Part, with_role
from ..scene.properties.cars import MOST_AXLES
from ..scene.rig.builder import Builder
from ..scene.rig.paths import points_of
from ..scene.rig.reader import Reader
from ..scene.storage import store
from ..scene.tools.vehicles import assigning, changing, making, roads
from ..scene.tools.vehicles.active import car_for
from ..scene.tools.vehicles.layout import Orders
from ..scene.tools.vehicles.listing import ROLES
from ..scene.tools.vehicles.members import Duty, car_of, is_car, job_of
from ..solver.elements.terrain.roughness import ROUGHNESS_CLASSES
from ..solver.errors import TrunnionError
from ..solver.vehicle.presets import DRIVES, PRESETS, SUSPENSIONS
from . import arguments
from .arguments import Value
from .scaling import add_scaling
from .vehicles import terrain_objects

__all__ = ["assign_to_car", "change_car", "exaggerate_suspension", "make_car", "remove_car"]

SMOOTHING_SECONDS = 1.0
SIZES = (0.01, 200.0)  # m

Objects = Owner | bpy.types.Collection | Iterable[Owner]


@arguments.naming
def make_car(
    body: Objects,
    wheels: Iterable[Owner] | None = None,
    *,
    terrain: Any = None,
    path: bpy.types.Object | None = None,
    speed: Value = 0.0,
    preset: str | None = None,
    size: float | None = None,
    suspension: str | Sequence[str] = "simple",
    drive: str | None = None,
    mass: float | None = None,
    ride_frequency: float | None = None,
    damping_ratio: float | None = None,
    travel: float | None = None,
    grip: float | None = None,
    steered_axles: Iterable[int] | None = None,
    trailer_mass: float | None = None,
    roughness: str | None = None,
    flip: bool = False,
    collide: bool = True,
    show_links: bool = False,
    callipers: Iterable[Owner] | None = None,
) -> Any:
    """Rig a model as a car, a lorry with any trailers, or a two-wheeler.

    Returns its driver's Empty, which stands for the car.

    Without `wheels`, `body` is the whole model: objects, a root or a collection. Its wheels, and
    any road and path, are found by their shapes. With `wheels`, it is the one object or bone that
    is the body. `size` is the real vehicle's length in metres. A body that is already animated
    keeps its motion, unless it is given a `path`.
    """
    scene = bpy.context.scene
    numbers = {"mass": mass, "ride_frequency": ride_frequency, "damping_ratio": damping_ratio}
    numbers |= {"travel": travel, "grip": grip, "trailer_mass": trailer_mass}
    orders = _orders(preset, size, suspension, drive, numbers, steered_axles, collide, show_links)
    wanted = arguments.signal(speed, "The car's speed")
    if roughness:
        roughness = arguments.choice(roughness, "roughness", map(str.lower, ROUGHNESS_CLASSES))
    road = None if terrain is None else _road(terrain)
    trip = making.Trip(road, _path(path), (roughness or "").upper(), bool(flip))
    versioning.stamp(scene)
    if wheels is None:
        brakes = [each.object for each in _editable(callipers)]
        car = making.make_of_model(scene, _objects(body), brakes, orders, trip)
    else:
        chassis, rims = arguments.editable(body), _editable(wheels)  # type: ignore[arg-type]
        _check_parts(scene, chassis, rims)
        car = making.make_of_parts(scene, chassis, rims, _editable(callipers), orders, trip)
    per_metre = 1.0 / units.metres_per_unit(scene)
    Builder(scene, {}).set_signal(Part(car), "trunnion_driver.speed", wanted, per_metre)
    return car


@arguments.naming
def change_car(
    car: Owner,
    *,
    terrain: Any = ...,
    path: Any = ...,
    preset: str | None = None,
    size: float | None = None,
    suspension: str | Sequence[str] | None = None,
    drive: str | None = None,
    mass: float | None = None,
    ride_frequency: float | None = None,
    damping_ratio: float | None = None,
    travel: float | None = None,
    grip: float | None = None,
    steered_axles: Iterable[int] | None = None,
    trailer_mass: float | None = None,
    flip: bool = False,
    collide: bool | None = None,
    show_links: bool | None = None,
) -> None:
    """Change a made car in place. What is not given stays, but a preset brings its own numbers.

    A `terrain` of None is flat ground, and a `path` of None is none.
    """
    scene, driver = bpy.context.scene, _made_car(car)
    numbers = {"mass": mass, "ride_frequency": ride_frequency, "damping_ratio": damping_ratio}
    numbers |= {"travel": travel, "grip": grip, "trailer_mass": trailer_mass}
    orders = _orders(preset, size, suspension, drive, numbers, steered_axles, collide, show_links)
    road = None if terrain is ... else _road(terrain)
    curve = driver.trunnion_driver.path if path is ... else _path(path)
    versioning.stamp(scene)
    changing.change(scene, driver, orders, bool(flip), road, curve)


def assign_to_car(car: Owner, objects: Objects, role: str, *, link: Owner | None = None) -> None:
    """Say what objects are to a car: body, wheel, calliper, strut, fork, trailer, road or none.

    A strut is stretched between the body and the nearest wheel, or rides on the body `link`.
    """
    scene, driver = bpy.context.scene, _made_car(car)
    role = arguments.choice(role, "role in a car called", (each[0].lower() for each in ROLES))
    chosen = [arguments.editable(each).object for each in _objects(objects)]
    carrier = arguments.optional_part(link)
    if carrier and (role != "strut" or car_of(carrier) != driver or job_of(carrier) != Duty.RIG):
        problem = (
            f"is not a link of {driver.name!r}" if role == "strut" else "can only carry a strut"
        )
        raise TrunnionError(f"{carrier.name!r} {problem}", [carrier.name])
    versioning.stamp(scene)
    assigning.assign(
        scene, driver, chosen, role, carrier if carrier and carrier.role == "BODY" else None
    )


def remove_car(car: Owner) -> list[str]:
    """Delete all that Make Car made, and give the model back as it was. Returns notes.

    A mesh that was split stays so if one of its pieces has been edited.
    """
    return changing.remove(bpy.context.scene, _made_car(car))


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
    with events.muted():
        for name, value in factors.items():
            setattr(entry, name, value)
        entry.keep_wheels = bool(keep_wheels_on_ground)
        if is_new:
            entry.smoothing = SMOOTHING_SECONDS * scene.render.fps / scene.render.fps_base
    if store.is_baked(chassis):
        rescale(scene)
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
            problem = "is part of a car already: change that, or remove it first"
        elif part.role not in {"", "BODY"}:
            problem = f"is a {part.role.lower()}, and cannot be a car's body or wheel"
        if problem:
            raise TrunnionError(f"{part.name!r} {problem}", [part.name])


def _made_car(owner: Owner) -> Any:
    part = arguments.editable(owner)
    if not ((car := car_for(part)) and is_car(car)):
        raise TrunnionError(f"{part.name!r} is not part of a car that Make Car made", [part.name])
    return car


def _objects(given: Any) -> list[Any]:
    found: list[Any] = []
    for each in arguments.several(given):
        if isinstance(each, bpy.types.Collection):
            found += each.all_objects
        else:
            found.append(arguments.part_in_scene(each).object)
    return list(dict.fromkeys(found))


def _editable(owners: Any) -> list[Part]:
    return [arguments.editable(each) for each in arguments.parts(owners) or ()]


def _road(terrain: Any) -> roads.Road:
    is_shared = getattr(terrain, "trunnion_role", "") == "TERRAIN"
    return Part(terrain) if is_shared else terrain_objects(terrain)


def _path(path: Any) -> Any:
    if path is not None:
        points_of(Reader(bpy.context.scene), arguments.part_in_scene(path).object)
    return path


def _orders(
    preset: Any,
    size: Any,
    suspension: Any,
    drive: Any,
    numbers: dict[str, Any],
    steered: Any,
    *switches: Any,
) -> Orders:
    kinds = suspension if isinstance(suspension, tuple | list) else [suspension] * 2
    if len(kinds) != 2:
        raise TrunnionError(
            f"Give one kind of suspension, or the front's and the rear's, not {kinds}"
        )
    pair: Any = suspension and tuple(arguments.choice(k, "suspension", SUSPENSIONS) for k in kinds)
    size = arguments.optional_number(size, "size")
    if size is not None and not SIZES[0] <= size <= SIZES[1]:
        raise TrunnionError(f"A car's size is from {SIZES[0]:g} to {SIZES[1]:g} m, not {size:g}")
    return Orders(
        None
        if preset is None
        else arguments.choice(str(preset).replace("-", "_"), "preset", PRESETS),
        size,
        {name: arguments.number(each, name) for name, each in numbers.items() if each is not None},
        arguments.choice(drive, "drive", DRIVES) if drive else None,
        pair,
        None if steered is None else _axles(steered),
        *switches,
    )


def _axles(given: Any) -> tuple[int, ...]:
    numbers = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(each, Integral) and 1 <= int(each) <= MOST_AXLES for each in numbers):
        problem = f"are numbers from 1, at the front, to {MOST_AXLES}, not {given!r}"
        raise TrunnionError(f"A car's steered axles {problem}")
    return tuple(sorted(set(map(int, numbers))))
