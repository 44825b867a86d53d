"""Changes a made car in place: its settings, its road, and what each object is to it."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....solver.errors import TrunnionError, listed
from ....solver.vehicle.axles import Stance, WheelShape, stance_of
from ....solver.vehicle.finding.rounds import with_twins_merged
from ...animation.stepping import at_rest
from ...bake import pipeline as baking
from ...bake.pipeline import rescale
from ...host import memory
from ...host.parts import Part
from ...rig.reader import Reader, body_name
from ...scaling.listing import is_listed, update_rows
from ...shapes.mass.shapes import skeleton
from ...shapes.sources import sources_of
from ...storage import store
from . import loans, roads, struts, survey
from .building import build
from .dividing import divide, targets_of
from .dressing import dress
from .gathering import new_wheel
from .layout import Layout, Orders, lay_out, ordered, record, recorded
from .listing import objects_of, terrain_of
from .members import Duty, car_of, enlist, job_of, members
from .model import Model, flipped, measure_arches, nearest_wheel
from .removing import delete, dismantle
from .selection import Family


def change(
    scene: bpy.types.Scene, car: Any, orders: Orders, flip: bool, road: roads.Road | None, path: Any
) -> None:
    """The links are made anew only if they depend on what has changed."""
    before, driver = recorded(car), car.trunnion_driver
    wanted, (model, stance) = ordered(orders, before), present(scene, car)
    stance, old = flipped(stance) if flip else stance, terrain_of(car)
    for each in objects_of(road):
        if (body := Part(each).body) and car_of(body) == car:
            raise TrunnionError(
                f"{each.name!r} is part of the car, and cannot be its road", [each.name]
            )
    terrain = old
    if road is not None or old is None:
        terrain = roads.terrain_for(car, f"{model.chassis.name} Terrain", road, stance, "")
    try:
        layout = lay_out(scene, path, model, stance, _length(scene, car), wanted, terrain)
    except BaseException:
        delete([terrain] if terrain not in (old, road) else [])
        raise
    if path != driver.path:
        driver.path = path
        if path and driver.guide.object == model.chassis.object:
            driver.guide.point_to(None)
    if terrain != old:
        layout = replace(layout, terrain=roads.swap_terrain(scene, car, old, terrain))
    if flip or replace(wanted, show_links=before.show_links) != before:
        _rebuild(
            scene, car, lay_out(scene, path, model, stance, layout.length, wanted, layout.terrain)
        )
    elif wanted != before:
        record(car, wanted)
        dress(scene, car)


def remove(scene: bpy.types.Scene, car: Any) -> list[str]:
    """Returns notes."""
    _clear_bake(scene, car)
    for chassis in members(scene, car, Duty.CHASSIS):
        was_listed = is_listed(chassis)
        if not was_listed or chassis.owner.trunnion_scaling.type == "SUSPENSION":
            chassis.owner.property_unset("trunnion_scaling")
        if was_listed:
            update_rows(scene)
            rescale(scene)
    with at_rest(scene):
        split = dismantle(scene, car)
    return [f"{name!r} stays in pieces, since they have been edited" for name in split]


def present(scene: bpy.types.Scene, car: Any) -> tuple[Model, Stance]:
    """The car's model as it now stands in the rest pose."""
    reader, wheels = Reader(scene), {}
    chassis = next(iter(members(scene, car, Duty.CHASSIS)), None)
    tyres = {each.body: each for each in members(scene, car, Duty.RIG) if each.role == "TYRE"}
    for part in members(scene, car, Duty.WHEEL):
        if tyre := tyres.get(part):
            member, scale = part.owner.trunnion_member, np.linalg.norm(reader.rest(part)[0, :3, 0])
            place = reader.rest(tyre)[0, :3, 3], reader.axes(tyre)[:, 2]
            wheels[part] = WheelShape(
                body_name(part), *place, member.radius * scale, member.width * scale
            )
    if chassis is None or len(wheels) < 3:
        problem = "has lost its body, a wheel or a tyre: remove the car, and make it again"
        raise TrunnionError(f"{car.name!r} {problem}", [car.name])
    model = Model(chassis, wheels, members(scene, car, Duty.CALLIPER))
    return model, _stance(reader, car, model)


def _stance(reader: Reader, car: Any, model: Model) -> Stance:
    forward, left, _ = reader.axes(Part(car)).T
    return stance_of(list(model.wheels.values()), forward, left)


def _length(scene: bpy.types.Scene, car: Any) -> float:
    return float(
        car.trunnion_car.length * np.linalg.norm(loans.rest_poses(scene)(Part(car))[0, :3, 0])
    )


def _rebuild(scene: bpy.types.Scene, car: Any, layout: Layout) -> None:
    _clear_bake(scene, car)
    with at_rest(scene):
        build(scene, car, layout)


def _clear_bake(scene: bpy.types.Scene, car: Any) -> None:
    if baked := [each for each in members(scene, car) if store.is_stamped(each)]:
        baking.clear(scene, baked)


def assign(
    scene: bpy.types.Scene, car: Any, objects: list[Any], role: str, link: Part | None
) -> None:
    """Makes these objects that to the car. A wheel that is left with no mesh is taken off."""
    model, stance = present(scene, car)
    with at_rest(scene):
        reader = Reader(scene)
        _check(car, model, objects, role, Family(scene))
        added = _new_wheels(reader, objects, model) if role == "wheel" else []
        gone = [] if role == "wheel" else _emptied(scene, objects, model)
    if added or gone:
        wheels = {part: shape for part, shape in model.wheels.items() if part not in gone}
        # Any part stands in for an Empty that is not made until all is known to fit.
        trial = replace(model, wheels=wheels | {Part(car, each.name): each for each in added})
        stance = _stance(reader, car, trial)
        layout = lay_out(
            scene,
            car.trunnion_driver.path,
            trial,
            stance,
            _length(scene, car),
            recorded(car),
            terrain_of(car),
        )
        _clear_bake(scene, car)
    with at_rest(scene):
        if added or gone:
            for shape in added:
                part = new_wheel(car, model.chassis, shape, loans.rest_poses(scene))
                wheels[part] = replace(shape, name=body_name(part))
            model = replace(model, wheels=wheels)
        for each in objects:
            _release(scene, car, each, model)
        for each in objects:
            _give_role(scene, car, each, role, link, model)
        if added or gone:
            model = replace(model, callipers=members(scene, car, Duty.CALLIPER))
            stance = _stance(Reader(scene), car, model)
            layout = lay_out(
                scene,
                car.trunnion_driver.path,
                model,
                stance,
                layout.length,
                layout.build,
                layout.terrain,
            )
            build(scene, car, layout)
            delete([each for each in gone if each.owner.trunnion_member.is_made])
        else:
            measure_arches(scene, model, stance)
    if is_listed(model.chassis) and store.is_baked(model.chassis):  # for the ghost and the arches
        memory.forget()
        rescale(scene)


def _check(car: Any, model: Model, objects: list[Any], role: str, family: Family) -> None:
    for each in objects:
        part, problem = Part(each), ""
        if part == model.chassis or each == model.chassis.object:
            problem = (
                ""
                if role == "body"
                else "carries the whole car: remove the car to choose another body"
            )
        elif part.role or job_of(part) in {Duty.RIG, Duty.COIL, Duty.STRUT_TOP, Duty.STRUT_FOOT}:
            problem = "is a body or an element of a mechanism: choose a mesh of the model"
        elif part.body and car_of(part.body) != car:
            problem = f"rides on {part.body.name!r}, which is no part of this car"
        elif each in (above.object for above in model.chassis.lineage()):
            problem = "" if role in {"road", "none"} else "is a parent of the car's body"
        elif role not in {"body", "none"} and not sources_of(
            Reader(bpy.context.scene).rest, family.below([each])
        ):
            problem = f"has no faces, so it cannot be a {role}"
        if problem:
            raise TrunnionError(f"{each.name!r} {problem}", [each.name])
    if role == "road" and not terrain_of(car):
        raise TrunnionError(
            f"{car.name!r} has no terrain to add {listed(e.name for e in objects)} to", [car.name]
        )


def _new_wheels(reader: Reader, objects: list[Any], model: Model) -> list[WheelShape]:
    """For those that are in no wheel yet."""
    apart = []
    for part in map(Part, objects):
        shape = model.wheels[nearest_wheel(reader.rest, part, model)]
        if (
            np.linalg.norm(loans.middle(reader.rest, part) - shape.centre)
            > shape.radius + 0.5 * shape.width
        ):
            apart.append(part)
    shapes = [
        each.scaled(1 / reader.scale) for each in survey.measure_wheels(reader, apart, set(apart))
    ]
    return [
        each
        for each in with_twins_merged(shapes)
        if not any(
            other.radius > each.radius and np.linalg.norm(other.centre - each.centre) < other.radius
            for other in shapes
        )
    ]


def _emptied(scene: bpy.types.Scene, objects: list[Any], model: Model) -> list[Part]:
    """The wheels that have nothing else on them."""
    leaving = set(Family(scene).below(objects))
    riders = {
        wheel: [e for e in scene.objects if e.data and Part(e).body == wheel]
        for wheel in model.wheels
    }
    return [
        wheel for wheel, own in riders.items() if own and leaving.issuperset(own) and not wheel.bone
    ]


def _release(scene: bpy.types.Scene, car: Any, each: Any, model: Model) -> None:
    """From whatever it was to the car."""
    if (terrain := terrain_of(car)) and each in (road := objects_of(terrain)):
        roads.set_objects(terrain, [other for other in road if other != each])
    if job_of(Part(each)) == Duty.STRUT:
        struts.unspan(scene, car, each, model.chassis)
    if job_of(Part(each)) in {Duty.STRUT, Duty.CALLIPER}:
        enlist(car, Part(each), Duty.NONE)


def _give_role(
    scene: bpy.types.Scene, car: Any, each: Any, role: str, link: Part | None, model: Model
) -> None:
    part, rest = Part(each), loans.rest_poses(scene)
    if role in {"road", "none"}:
        if part.body:
            loans.attach(car, each, None, rest)
        if role == "road":
            terrain = terrain_of(car)
            roads.set_objects(terrain, [*objects_of(terrain), each])
    elif role == "body":
        is_skinned = model.chassis.bone and skeleton(each) == model.chassis.object
        if each != model.chassis.object and part.body != model.chassis and not is_skinned:
            loans.attach(car, each, model.chassis, rest)
    elif role == "strut" and link is None:
        struts.span(scene, car, each, model)
    else:
        wheel = nearest_wheel(rest, part, model)
        if targets_of(each) and each.type == "MESH":  # it would lose its shape as it moved
            mesh = sources_of(rest, [each])[0].mesh
            divide(car, each, mesh, np.zeros(len(mesh.triangles), dtype=int), 0)
        loans.hold_still(car, part, rest)
        loans.attach(
            car,
            each,
            link or (wheel if role == "wheel" else struts.knuckle_of(scene, car, wheel)),
            rest,
        )
        enlist(car, part, Duty.CALLIPER if role == "calliper" else Duty.NONE)
