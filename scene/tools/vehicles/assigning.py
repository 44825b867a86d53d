"""Changes what objects are to a made car."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....solver.errors import TrunnionError, listed
from ....solver.vehicle.axles import Stance, WheelShape
from ....solver.vehicle.finding.rounds import with_twins_merged
from ....solver.vehicle.finding.towing import hitch_for
from ...animation.sampling import Poses
from ...animation.stepping import at_rest
from ...bake.pipeline import rescale
from ...host import memory
from ...host.parts import Part
from ...rig.reader import Reader, body_name
from ...scaling.listing import is_listed
from ...shapes.mass.shapes import skeleton
from ...shapes.sources import sources_of
from ...storage import store
from . import loans, roads, struts, survey
from .building import build
from .changing import clear_bake, length_now, present, rebuild, stance_now
from .dividing import divide, targets_of
from .gathering import new_wheel
from .layout import Layout, lay_out, recorded
from .listing import objects_of, terrain_of
from .members import Duty, car_of, enlist, job_of, members
from .model import Model, measure_arches, nearest_wheel
from .removing import delete
from .selection import Family
from .trailers import new_trailer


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
    if role == "trailer" and not model.trailers:
        model, stance = _hitch_up(scene, car, objects, model, stance)
    if added or gone:
        wheels = {part: shape for part, shape in model.wheels.items() if part not in gone}
        # Any part stands in for an Empty that is not made until all is known to fit.
        trial = replace(model, wheels=wheels | {Part(car, each.name): each for each in added})
        stance = stance_now(reader, car, trial)
        _laid_out(scene, car, trial, stance)
        clear_bake(scene, car)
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
            model = replace(model, callipers=members(scene, car, Duty.CALLIPER, Duty.FORK))
            stance = stance_now(Reader(scene), car, model)
            build(scene, car, _laid_out(scene, car, model, stance))
            delete([each for each in gone if each.owner.trunnion_member.is_made])
        else:
            measure_arches(scene, model, stance)
    if model.trailers and not any(e.data and Part(e).body in model.trailers for e in scene.objects):
        _unhitch(scene, car)
    if is_listed(model.chassis) and store.is_baked(model.chassis):  # for the ghost and the arches
        memory.forget()
        rescale(scene)


def _laid_out(scene: bpy.types.Scene, car: Any, model: Model, stance: Stance) -> Layout:
    path, length = car.trunnion_driver.path, length_now(scene, car)
    return lay_out(scene, path, model, stance, length, recorded(car), terrain_of(car))


def _hitch_up(
    scene: bpy.types.Scene, car: Any, objects: list[Any], model: Model, stance: Stance
) -> tuple[Model, Stance]:
    """With a trailer that suits these objects, which do not ride on it yet."""
    with at_rest(scene):
        shown = sources_of(loans.rest_poses(scene), Family(scene).below(objects))
    hitch = hitch_for(stance.local(np.concatenate([each.mesh.vertices for each in shown])), stance)
    if hitch is None:
        names = [each.name for each in objects]
        problem = "cannot be a trailer, which needs an axle of its own behind two of the vehicle's"
        raise TrunnionError(f"{listed(names)} {problem}", names)
    _laid_out(scene, car, model, replace(stance, hitches=(replace(hitch, trailer=car.name),)))
    clear_bake(scene, car)
    with at_rest(scene):
        trailer = new_trailer(car, model.chassis, hitch, 0, 0.3 * stance.track)
        model = replace(model, trailers=[trailer])
        stance = replace(stance, hitches=(replace(hitch, trailer=body_name(trailer)),))
        build(scene, car, _laid_out(scene, car, model, stance))
    return model, stance


def _unhitch(scene: bpy.types.Scene, car: Any) -> None:
    """Its trailers' wheels become its own."""
    model, stance = present(scene, car)
    rigid = replace(model, trailers=[]), replace(stance, hitches=())
    rebuild(scene, car, _laid_out(scene, car, *rigid))
    with at_rest(scene):
        for each in [e for e in scene.objects if e.parent and Part(e.parent) in model.trailers]:
            loans.attach(car, each, model.chassis, loans.rest_poses(scene))
    delete(model.trailers)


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
    if role == "fork" and not (len(model.wheels) == 2 and car.trunnion_driver.steering):
        raise TrunnionError(f"{car.name!r} has no fork: use Calliper instead", [car.name])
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
    if job_of(Part(each)) in {Duty.STRUT, Duty.CALLIPER, Duty.FORK}:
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
    elif role == "trailer":
        loans.attach(car, each, _trailer_at(rest, part, model, car), rest)
    elif role == "strut" and link is None:
        struts.span(scene, car, each, model)
    else:
        wheel = nearest_wheel(rest, part, model)
        if targets_of(each) and each.type == "MESH":  # it would lose its shape as it moved
            mesh = sources_of(rest, [each])[0].mesh
            divide(car, each, mesh, np.zeros(len(mesh.triangles), dtype=int), 0)
        loans.hold_still(car, part, rest)
        if role == "fork":
            link = Part.referred(car.trunnion_driver.steering[0].joint.object.trunnion_joint.b)
        loans.attach(
            car,
            each,
            link or (wheel if role == "wheel" else struts.knuckle_of(scene, car, wheel)),
            rest,
        )
        enlist(car, part, {"calliper": Duty.CALLIPER, "fork": Duty.FORK}.get(role, Duty.NONE))


def _trailer_at(rest: Poses, part: Part, model: Model, car: Any) -> Part:
    """The last whose hitch is ahead of it, or the first."""
    forward, point = rest(Part(car))[0, :3, 0], loans.middle(rest, part)
    ahead = [each for each in model.trailers if (rest(each)[0, :3, 3] - point) @ forward > 0]
    return ahead[-1] if ahead else model.trailers[0]
