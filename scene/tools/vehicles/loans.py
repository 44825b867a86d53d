"""Changes to the user's own objects, each noted so that removing the car can take it back."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...animation import stash, transforms
from ...animation.placing import place
from ...animation.sampling import Animation, Poses, has_indirect_parent
from ...host import curves
from ...host.parts import Part
from ...shapes.sources import box_of
from .edits import is_edited, seal
from .members import enlist, is_member

Rest = Callable[[Part], np.ndarray]
PARENTING = {"CHILD_OF", "ARMATURE", "FOLLOW_PATH", "COPY_TRANSFORMS"}  # constraints that carry
INSTANCING = {"instance_type", "hide_render", "hide_viewport"}  # what realising instances changes


def rest_poses(scene: bpy.types.Scene) -> Poses:
    """As the scene is now. Make another after a change."""
    return Poses(Animation(scene), scene.frame_start)


def middle(rest: Poses, part: Part) -> np.ndarray:
    """Of an object's box, or a bone's head."""
    return rest(part)[0, :3, 3] if part.bone else box_of(rest, part.object).mean(axis=0)


def _note(car: Any, part: Part, kind: str, values: dict[str, Any]) -> None:
    """What was noted first stays."""
    record = enlist(car, part)
    loan = json.loads(record.loan or "{}")
    record.loan = json.dumps(loan | {kind: values | loan.get(kind, {})})


def _noted(part: Part, kind: str) -> dict[str, Any]:
    return (
        json.loads(part.owner.trunnion_member.loan or "{}").get(kind, {}) if is_member(part) else {}
    )


def borrow(car: Any, part: Part, keys: Iterable[str]) -> None:
    """Before changing these settings. The keys are those of `animation.stash`."""
    _note(car, part, "settings", stash.present(part, keys))


def override(car: Any, part: Part, values: stash.Values) -> None:
    if values:
        borrow(car, part, values)
        stash.apply(part, values)


def attach(car: Any, each: Any, carrier: Part | None, rest: Rest) -> None:
    """Give an object another parent, and leave it where it is with its channels as they are."""
    part = Part(each)
    X, space = rest(part)[0], transforms.parent_space(part, rest)
    carrying = {
        key: False
        for key, constraint in zip(stash.rivals(part, ()), each.constraints, strict=False)
        if constraint.type in PARENTING and constraint.enabled
    }
    if carrying or has_indirect_parent(each):
        space = X @ np.linalg.pinv(np.array(each.matrix_basis))
    if not _noted(part, "parent"):
        enlist(car, part).parent = each.parent
        inverse = [row[:] for row in each.matrix_parent_inverse]
        _note(
            car,
            part,
            "parent",
            {"type": each.parent_type, "bone": each.parent_bone, "inverse": inverse},
        )
    override(car, part, carrying)
    hang(each, carrier, np.eye(4) if space is None else space.reshape(4, 4), rest)
    if carrier is None:  # without a parent there is no inverse to make up the difference
        borrow(car, part, stash.TRANSFORMS)
        _note(car, part, "parent", {"was_freed": True})
        is_intact = each.trunnion_member.seal and not is_edited(each)
        each.matrix_basis = Matrix(X.tolist())
        if is_intact:
            seal(each)


def hang(each: Any, carrier: Part | None, space: np.ndarray, rest: Rest) -> None:
    """Parent it so that its channels count from this matrix in the rest pose."""
    each.parent = carrier and carrier.object
    each.parent_type = "BONE" if carrier and carrier.bone else "OBJECT"
    each.parent_bone = carrier.bone if carrier else ""
    each.matrix_parent_inverse = Matrix.Identity(4)
    if (own := transforms.parent_space(Part(each), rest)) is not None:
        each.matrix_parent_inverse = Matrix((np.linalg.pinv(own[0]) @ space).tolist())


def hold_still(car: Any, part: Part, rest: Rest) -> None:
    """Switch off its own keys, constraints and drivers, and leave it where it is."""
    each, animation = part.object, Animation(bpy.context.scene)
    if animation.is_still(part) and not animation.is_indirect(part):
        return
    X = rest(part)[0]
    stop_playing(car, each)
    for holder, silent in animation.rivals(part, stash.TRANSFORMS).items():
        override(car, holder, silent)
    if part.bone or not each.parent:
        move(car, {part: X})
    else:
        attach(car, each, part.parent, rest)
        hang(each, part.parent, X @ np.linalg.pinv(np.array(each.matrix_basis)), rest)


def stop_playing(car: Any, each: Any) -> None:
    if not (data := each.animation_data):
        return
    if data.action and not enlist(car, Part(each)).action:
        each.trunnion_member.action, slot = data.action, getattr(data, "action_slot", None)
        _note(car, Part(each), "action", {"slot": slot.identifier if slot else ""})
        data.action = None
    override(car, Part(each), {"animation_data.use_nla": False})


def leave_physics(car: Any, each: Any) -> None:
    """Blender's rigid bodies cannot be parented to one another."""
    world = bpy.context.scene.rigidbody_world
    if each.rigid_body and world and world.collection in each.users_collection:
        _note(car, Part(each), "physics", {"was_in_world": True})
        override(car, Part(each), {"rigid_body.kinematic": True})
        world.collection.objects.unlink(each)


def move(car: Any, matrices: dict[Part, np.ndarray]) -> None:
    for part in matrices:
        borrow(car, part, stash.POSE)
    place(bpy.context.scene, matrices)


def swap_mesh(car: Any, each: Any, mesh: Any, applied: int) -> None:
    """For one that has so many of its modifiers built in."""
    record, old = enlist(car, Part(each)), each.data
    record.mesh = record.mesh or old
    each.data = mesh
    if old != record.mesh and not old.users:
        bpy.data.meshes.remove(old)
    for modifier in each.modifiers[:applied]:
        shown = modifier.show_viewport, modifier.show_render
        _note(car, Part(each), "modifiers", {modifier.name: shown})
        modifier.show_viewport = modifier.show_render = False


def stay_split(part: Part) -> None:
    """A piece becomes the user's own object, and a split object keeps what it has left."""
    record = part.owner.trunnion_member
    loan = json.loads(record.loan or "{}")
    settings = {k: v for k, v in _noted(part, "settings").items() if k not in INSTANCING}
    record.loan = json.dumps(loan | {"modifiers": {}, "settings": settings})
    record.is_made, record.mesh = False, None


def put_back(part: Part) -> None:
    """Where it was before `move`. Channels that counted from a lost parent wait for that."""
    if not _noted(part, "parent").get("was_freed"):
        stash.apply(part, {k: v for k, v in _noted(part, "settings").items() if k in stash.POSE})


def give_back(scene: bpy.types.Scene, parts: list[Part]) -> None:
    """Undo all that was done to these parts. If the car has been moved, they stay with it."""
    objects = [part for part in parts if _noted(part, "parent")]
    worlds = rest_poses(scene).of(objects)
    for part in objects:  # first, so that no old parent is below its child
        part.object.parent = None
    for part in parts:
        _restore(part)
    bpy.context.view_layer.update()
    rest = rest_poses(scene)
    for part in sorted(objects, key=lambda each: len(list(each.lineage()))):
        X, now = worlds[part][0], rest(part)[0]
        is_own_doing = rest.animation.is_indirect(part) or not rest.animation.is_still(part)
        if not (is_own_doing or np.allclose(X, now, 0, 1e-5 * np.abs(X).max())):
            if part.parent:
                hang(
                    part.object,
                    part.parent,
                    X @ np.linalg.pinv(np.array(part.owner.matrix_basis)),
                    rest,
                )
            else:
                part.object.matrix_basis = Matrix(X.tolist())
            rest = rest_poses(scene)
    for part in parts:
        part.owner.property_unset("trunnion_member")


def _restore(part: Part) -> None:
    each, record = part.object, part.owner.trunnion_member
    if parent := _noted(part, "parent"):
        each.parent = record.parent if record.parent and record.parent.users_collection else None
        each.parent_type = parent["type"] if each.parent else "OBJECT"
        each.parent_bone = parent["bone"]
        each.matrix_parent_inverse = Matrix(parent["inverse"])
    stash.apply(part, _noted(part, "settings"))
    for name, shown in _noted(part, "modifiers").items():
        if modifier := each.modifiers.get(name):
            modifier.show_viewport, modifier.show_render = shown
    world = bpy.context.scene.rigidbody_world
    if _noted(part, "physics") and world and world.collection not in (None, *each.users_collection):
        world.collection.objects.link(each)
    if record.mesh:
        remainder, each.data = each.data, record.mesh
        if not remainder.users:
            bpy.data.meshes.remove(remainder)
    if record.action and not (each.animation_data and each.animation_data.action):
        slots = getattr(record.action, "slots", {})
        curves.assign(each, record.action, slots.get(_noted(part, "action")["slot"]))
    # Unsetting the record would not let go of these.
    record.car = record.parent = record.mesh = record.action = record.whole = None
