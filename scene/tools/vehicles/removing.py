"""Remove Car: deletes what was made, and gives the model back as it was."""

from typing import Any

import bpy
import numpy as np

from ...animation import transforms
from ...host.parts import Part, scene_parts, with_role
from . import loans
from .edits import is_edited, whole_of
from .members import Duty, car_of, is_member, members


def dismantle(scene: bpy.types.Scene, car: Any) -> list[str]:
    """The scene must be without this car's bake. Returns the objects that stay split."""
    parts, collection = members(scene, car), car.trunnion_car.collection
    wheels, rest = members(scene, car, Duty.WHEEL), loans.rest_poses(scene)
    for calliper in (
        each for each in members(scene, car, Duty.CALLIPER) if not each.bone and wheels
    ):
        wheel = min(
            wheels,
            key=lambda each: np.linalg.norm(
                loans.middle(rest, calliper) - loans.middle(rest, each)
            ),
        )
        loans.attach(car, calliper.object, wheel, rest)
    for front in (each for each in wheels if each.owner.trunnion_member.key == "Front"):
        for part in members(scene, car, Duty.FORK):
            loans.attach(car, part.object, front, rest)
    for part in parts:
        loans.put_back(part)
    objects = [each.object for each in parts if not each.bone]
    edited = {whole_of(each) for each in objects if is_edited(each)}
    for each in (each for each in objects if whole_of(each) in edited):
        loans.stay_split(Part(each))
    others = (each for each in with_role(scene, "TYRE") if car_of(each) != car)
    in_use = {each.owner.trunnion_tyre.terrain for each in others}
    made = [
        each for each in parts if each.owner.trunnion_member.is_made and each.object not in in_use
    ]
    _free_children(scene, car, {each.object for each in made})
    loans.give_back(scene, [each for each in parts if each not in made])
    # Deleting in the viewport only unlinks objects that point to one another.
    unlinked = (Part(each) for each in bpy.data.objects if not each.users_collection)
    delete(
        [
            *made,
            *(
                each
                for each in unlinked
                if car_of(each) == car and each.owner.trunnion_member.is_made
            ),
        ]
    )
    if collection and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)
    return sorted(each.name for each in edited)


def give_back_orphans(scene: bpy.types.Scene) -> None:
    """Of the cars whose drivers have been deleted by hand."""
    for car in {car_of(part) for part in scene_parts(scene)} - {None}:
        if not car.users_scene:
            dismantle(scene, car)


def delete(parts: list[Part]) -> None:
    objects = [each.object for each in parts]
    spare = (each.owner.trunnion_member.mesh for each in parts if is_member(each))
    meshes = {*spare, *(each.data for each in objects)} - {None}
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([each for each in meshes if not each.users])


def _free_children(scene: bpy.types.Scene, car: Any, doomed: set[Any]) -> None:
    """What the user has parented to them stays where it is."""
    rest = loans.rest_poses(scene)
    children = [
        Part(each) for each in scene.objects if each.parent in doomed and each not in doomed
    ]
    rest.prepare(children)
    for child in (each for each in children if car_of(each) != car):
        above = next(
            (each for each in child.lineage() if each != child and each.object not in doomed), None
        )
        if above:
            loans.hang(child.object, above, transforms.parent_space(child, rest)[0], rest)
        else:
            child.object.parent, child.object.matrix_basis = None, rest(child)[0].T
