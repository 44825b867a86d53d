"""Rearranges a model so that all of it rides on one body, and each wheel on a body of its own."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...solver.errors import TrunnionError
from ...solver.vehicle.axles import WheelShape, corner_names
from ...solver.vehicle.finding.sorting import Role
from .. import transforms
from ..mass.shapes import skeleton
from ..parts import Part
from ..reader import body_name
from ..sampling import Poses
from ..timing import frame_grid
from . import loans
from .dividing import divide, realise, targets_of
from .members import Job, new_empty
from .model import Model
from .recognising import Found
from .selection import ancestors
from .skins import bones_of, wheel_bones
from .sources import Source, box_of

# A label is a Role, with the number of the wheel above it.
PER_WHEEL = 8


def gather(scene: bpy.types.Scene, car: Any, found: Found) -> tuple[Model, list[Any]]:
    """Returns the road's objects too. The scene must be on its start frame, without its bake."""
    for each in found.objects(Role.BODY, Role.WHEEL, Role.STEERED):
        _check_editable(each)
    bones = wheel_bones(found)
    labels = found.roles + PER_WHEEL * np.maximum(found.hubs, 0)
    labels[(found.roles == Role.WHEEL) & np.isin(found.hubs, list(bones))] = Role.BODY
    largest = np.linalg.norm(found.shells.boxes.sides, axis=1) * (found.roles == Role.BODY)
    main_bones = bones_of(found, int(largest.argmax()))
    sorted_objects, main = _divided(car, found, labels, int(largest.argmax()))
    rest = loans.rest_poses(scene)
    sorted_objects |= _riders_without_faces(found, sorted_objects, rest)
    chassis = _chassis(car, main, sorted_objects, rest)
    _stop_demonstrations(car, chassis, [*filter(None, main_bones), *Part(main).lineage()], rest)

    rest, wheels, callipers = loans.rest_poses(scene), {}, []
    for number, shape in enumerate(found.stance.wheels):
        part = bones.get(number) or new_wheel(car, chassis, shape, rest)
        wheels[part] = replace(shape, name=body_name(part))
    carriers = dict.fromkeys([Role.SCENERY, Role.ROAD]) | {Role.BODY: chassis}
    for number, part in enumerate(wheels):
        carriers |= {role + PER_WHEEL * number: part for role in (Role.WHEEL, Role.STEERED)}
    _attach(car, chassis, {each: carriers[label] for each, label in sorted_objects.items()}, found)
    for each, label in sorted_objects.items():
        if label % PER_WHEEL == Role.STEERED:
            callipers.append(Part(each))
    roads = [each for each, label in sorted_objects.items() if label == Role.ROAD]
    return Model(chassis, wheels, callipers), roads


def new_wheel(car: Any, chassis: Part, shape: WheelShape, rest: loans.Rest) -> Part:
    """An Empty at the hub, so that the keys are simple wherever the meshes' origins are."""
    part = new_empty(car, f"{chassis.object.name} Wheel", Job.WHEEL, 0.3 * shape.radius)
    loans.hang(part.object, chassis, np.eye(4), rest)
    part.object.location = shape.centre
    return part


def _check_editable(each: Any) -> None:
    if not Part(each).is_editable or each.override_library:
        problem = (
            "is linked from another file: make it local, or link its collection as an instance"
        )
    elif each.mode == "EDIT":
        problem = "is in Edit Mode: leave that first"
    else:
        return
    raise TrunnionError(f"{each.name!r} {problem}", [each.name])


def _divided(car: Any, found: Found, labels: np.ndarray, main: int) -> tuple[dict[Any, int], Any]:
    """Each object's one label, and the object that holds the shell `main`."""
    shells, by_owner = found.shells, defaultdict(list)
    by_triangle = np.repeat(labels, np.diff(shells.triangle_starts))
    ends = np.cumsum([0, *(len(each.mesh.triangles) for each in found.sources)])
    for source, start, end in zip(found.sources, ends, ends[1:], strict=False):
        own = np.empty(end - start, dtype=int)
        own[shells.origins[start:end]] = by_triangle[start:end]
        by_owner[source.object].append((source, own))
    in_car = set(found.objects(Role.BODY, Role.WHEEL, Role.STEERED))
    objects: dict[Source, Any] = {}
    for owner, held in by_owner.items():
        kinds = {label for _, own in held for label in np.unique(own).tolist()}
        originals = owner.instance_collection.all_objects if owner.instance_collection else ()
        is_mixed = len(kinds) > 1 or not in_car.isdisjoint(originals)
        is_placed = any(source.instance is not None for source, _ in held)
        made = realise(car, owner) if is_mixed and is_placed and owner in in_car else {}
        objects |= {source: made.get(source.instance, owner) for source, _ in held}
    bpy.context.view_layer.update()
    result, names = {}, corner_names(found.stance)
    for source, own in (each for held in by_owner.values() for each in held):
        each, kinds = objects[source], np.unique(own).tolist()
        kept = Role.BODY if Role.BODY in kinds else kinds[0]
        is_tied = kept > Role.BODY and bool(targets_of(each))
        if (len(kinds) > 1 or is_tied) and each.type == "MESH" and source.object in in_car:
            for label, piece in divide(car, each, source.mesh, own, kept).items():
                result[piece] = label
                if piece != each:
                    piece.name = piece.data.name = f"{each.name} {_piece_name(label, len(names))}"
        result.setdefault(each, kept)
    bpy.context.view_layer.update()
    return result, objects[found.sources[shells.sources[main]]]


def _piece_name(label: int, wheels: int) -> str:
    role = Role(label % PER_WHEEL)
    return {Role.WHEEL: "Wheel", Role.STEERED: "Calliper"}.get(role, role.name.title())


def _riders_without_faces(found: Found, labels: dict[Any, int], rest: Poses) -> dict[Any, int]:
    """Empties, lamps and armatures that are in the car, or that hold or shape only parts of it."""
    riding = [each for each, label in labels.items() if label >= Role.BODY]
    outside = {
        above for each, label in labels.items() if label < Role.BODY for above in ancestors(each)
    }
    outside |= set(ancestors(found.path)) if found.path else set()
    holding = {above for each in riding for above in ancestors(each)}
    shaping = {target for each in riding for target in targets_of(each)} - labels.keys()
    low, high = (
        found.shells.seen_from(found.stance.X_WC)
        .boxes[found.roles >= Role.BODY]
        .around(0.5 * found.stance.wheels[0].radius)
    )
    riders = dict.fromkeys(shaping, int(Role.BODY))
    others = [*found.others, *(holding - labels.keys() - set(found.others))]
    for each in (each for each in others if each not in outside and Part(each).is_editable):
        box = found.stance.local(box_of(rest, each))
        is_inside = bool(((box >= low) & (box <= high)).all()) and each.type != "CAMERA"
        is_alone = is_inside and not each.parent and _is_still(each, rest) and not _aims(each, rest)
        if each in holding or is_alone:
            riders[each] = Role.BODY
    return riders


def _aims(each: Any, rest: Poses) -> bool:
    """Whether a camera or a light is aimed at it, which is then no part of the model."""
    watchers = (
        other for other in rest.animation.scene.objects if other.type in {"CAMERA", "LIGHT"}
    )
    return any(getattr(c, "target", None) == each for other in watchers for c in other.constraints)


def _is_still(each: Any, rest: Poses) -> bool:
    return rest.animation.is_still(Part(each)) and not rest.animation.is_indirect(Part(each))


def _chassis(car: Any, main: Any, labels: dict[Any, int], rest: Poses) -> Part:
    """The topmost of the main mesh's parents that is all car. A keyed one is left to the user."""
    needed = {
        target
        for each, label in labels.items()
        if label == Role.BODY
        for target in targets_of(each)
    }
    top = (
        skeleton(main)
        if skeleton(main) in labels and skeleton(main) not in ancestors(main)
        else main
    )
    for above in ancestors(top):
        is_own = above.type != "EMPTY" or above in needed or bool(above.instance_collection)
        is_wanted = is_own or (_is_still(above, rest) and _is_still(top, rest))
        if labels.get(above) != Role.BODY or above.type == "CURVE" or not is_wanted:
            break
        top = above
    for above in ancestors(top):
        if labels.get(above) == Role.BODY and above.type == "EMPTY" and above not in needed:
            del labels[above]
    space = transforms.parent_space(Part(top), rest)
    is_free = all(labels.get(each, Role.SCENERY) < Role.BODY for each in ancestors(top))
    if is_free and top.type != "CURVE" and (space is None or _is_even(space[0])):
        return Part(top)
    made = new_empty(car, f"{main.name} Body", Job.CHASSIS, 0.1 * max(main.dimensions))
    outside = [top, *ancestors(top)]
    outside = outside[
        max(n for n, each in enumerate(outside) if labels.get(each, 0) >= Role.BODY) + 1 :
    ]
    loans.hang(made.object, Part(outside[0]) if outside else None, np.eye(4), rest)
    made.object.location = box_of(rest, main).mean(axis=0)
    return made


def _is_even(X: np.ndarray) -> bool:
    sizes = np.linalg.svd(X[:3, :3], compute_uv=False)
    return bool(np.ptp(sizes) < 1e-4 * sizes[0])


def _stop_demonstrations(car: Any, chassis: Part, carriers: list[Part], rest: Poses) -> None:
    """A model's own animation may move its main mesh within it, which would add to the car's."""
    scene = rest.animation.scene
    poses = Poses(rest.animation, np.linspace(scene.frame_start, scene.frame_end, 7))
    for part in (each for each in carriers if chassis in list(each.lineage())[1:]):
        within = np.linalg.pinv(poses(chassis)) @ poses(part)
        if np.ptp(within, axis=0).max() > 1e-4 * np.abs(within).max():
            for each in part.lineage():
                if each == chassis:
                    break
                loans.stop_playing(car, each.object)
            return


def _attach(car: Any, chassis: Part, wanted: dict[Any, Part | None], found: Found) -> None:
    """From the top down, and only where an object does not ride on the right part already."""
    scene = bpy.context.scene
    rest = loans.rest_poses(scene)
    strays = [each for each in [found.path] if each and chassis.object in ancestors(each)]
    wanted = {chassis.object: chassis} | wanted | dict.fromkeys(strays)
    rest.prepare([*map(Part, wanted), *filter(None, wanted.values())])
    moving = Poses(
        rest.animation, frame_grid(scene)[:: 1 + (scene.frame_end - scene.frame_start) // 8]
    )
    keyed = [each for each in wanted if each != chassis.object and not _is_still(each, rest)]
    moving.prepare([chassis, *map(Part, keyed)] if keyed else [])
    for each in sorted(wanted, key=lambda each: len(list(ancestors(each)))):
        if each == chassis.object:
            continue
        above = next((a for a in ancestors(each) if a in wanted), None)
        carrier, now = wanted[each], wanted.get(above)
        if (
            carrier
            and each in keyed
            and (carrier != chassis or (now is None and _keeps_pace(each, chassis, moving)))
        ):
            loans.hold_still(car, Part(each), rest)
        # What is below a wheel's mesh may move by itself, so each is hung on the wheel directly.
        if carrier != now or carrier not in (None, chassis):
            loans.attach(car, each, carrier, rest)


def _keeps_pace(each: Any, chassis: Part, poses: Poses) -> bool:
    """Whether its own animation only does what the body's does."""
    within = np.linalg.pinv(poses(chassis)) @ poses(Part(each))
    return bool(np.ptp(within, axis=0).max() < 1e-3 * np.abs(within).max())
