"""Makes a mechanism of a Rigid Body World, and takes its bodies out of that simulation."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ....solver.errors import TrunnionError, listed
from ....solver.mechanism.validation import validate_item
from ....solver.multibody.joints import Joint
from ....solver.spatial.values import GROUND
from ...host.parts import Part, is_in_scene
from ...keys.writer import check_can_be_keyed
from ...rig.builder import building
from ...rig.elements.joint import write as write_joint
from ...rig.reader import Reader, body_name
from .collisions import FEW_PAIRS, MOST_PAIRS, Pair, bounds, colliding, set_shapes, write_contacts
from .constraints import as_joint, with_motor
from .omissions import keyed_settings, left_out


def convert(scene: bpy.types.Scene) -> list[str]:
    """All or nothing. Returns what is left out."""
    world = scene.rigidbody_world
    if world is None:
        raise TrunnionError("The scene has no Rigid Body World to convert")
    members = [each for each in _members(scene, world.collection) if each.rigid_body]
    constraints = [
        each for each in _members(scene, world.constraints) if each.rigid_body_constraint
    ]
    idle = [each for each in constraints if not _acts(each.rigid_body_constraint, members)]
    constraints = [each for each in constraints if each not in idle]
    held = {each for constraint in constraints for each in _ends(constraint)}
    active = [each for each in members if _is_simulated(each)]
    floors = [bounds(each) for each in members if each.rigid_body.type == "PASSIVE"]
    debris = [each for each in active if each not in held and _would_land(bounds(each), floors)]
    # Few enough are taken along. The first test spares listing the pairs of a heap.
    if len(debris) <= FEW_PAIRS and len(colliding(active, members, constraints)) <= FEW_PAIRS:
        debris = []
    bodies = [each for each in active if each not in debris]
    if not bodies:
        raise TrunnionError(
            "There is nothing to convert: "
            + (
                "so many loose bodies are better left to Blender"
                if debris
                else "Blender simulates no rigid body"
            )
        )
    for each in bodies:
        check_can_be_keyed(Part(each))

    notes = list(left_out(scene, bodies, constraints))
    pairs = colliding(bodies, [each for each in members if each not in debris], constraints)
    if dropped := dict.fromkeys(each.name for each, _ in pairs[MOST_PAIRS:]):
        notes.append(f"Left out: collisions past the first {MOST_PAIRS}, for {listed(dropped, 8)}")
    if idle:
        names = listed((each.name for each in idle), 8)
        notes.append(f"Left out: constraints that are disabled or lack a rigid body, {names}")
    if debris:
        names = listed((each.name for each in debris), 8)
        notes.append(f"Left to Blender's simulation: bodies that only collisions hold, {names}")
    with ExitStack() as undo:
        for each in bodies:
            _change(undo, each.rigid_body, "kinematic", True)
            for curve in keyed_settings(each, "rigid_body.kinematic"):
                _change(undo, curve, "mute", True)
        _change(undo, world, "enabled", world.enabled and bool(debris))
        _build(scene, bodies, constraints, pairs[:MOST_PAIRS])
        undo.pop_all()
    # After Undo and Redo, Blender 5.3 crashes on closing the file unless the constraints have
    # changed with their bodies. Blender 4.2 crashes if they have.
    for each in constraints if bpy.app.version >= (5, 3) else ():
        each.rigid_body_constraint.enabled = False
    return notes


def _change(undo: ExitStack, holder: Any, name: str, value: Any) -> None:
    undo.callback(setattr, holder, name, getattr(holder, name))
    setattr(holder, name, value)


def _members(scene: bpy.types.Scene, collection: Any) -> list[Any]:
    """An object that has been deleted from the scene can linger in the world's collection."""
    found = collection.all_objects if collection else ()
    return sorted((each for each in found if is_in_scene(each, scene)), key=lambda each: each.name)


def _ends(constraint: Any) -> tuple[Any, Any]:
    return constraint.rigid_body_constraint.object1, constraint.rigid_body_constraint.object2


def _acts(settings: Any, members: list[Any]) -> bool:
    ends = {settings.object1, settings.object2}
    return settings.enabled and len(ends) == 2 and ends.issubset(members)


def _is_simulated(each: Any) -> bool:
    """On some frame, at least. The parts of a compound shape only ride on their parent."""
    settings, above = each.rigid_body, each.parent and each.parent.rigid_body
    if settings.type != "ACTIVE" or (above and above.collision_shape == "COMPOUND"):
        return False
    is_free = not settings.kinematic or keyed_settings(each, "rigid_body.kinematic")
    return bool(is_free and (settings.enabled or keyed_settings(each, "rigid_body.enabled")))


def _would_land(box: np.ndarray, floors: list[np.ndarray]) -> bool:
    low, high = box
    return any((floor[0] <= high).all() and (floor[1, :2] >= low[:2]).all() for floor in floors)


def _build(
    scene: bpy.types.Scene, bodies: list[Any], constraints: list[Any], pairs: list[Pair]
) -> None:
    reader, new = Reader(scene), {Part(each) for each in bodies}

    def carrier(each: Any) -> str:
        body = next((part for part in Part(each).lineage() if part in new), None)
        return body_name(body) if body else reader.carrier(Part(each))

    joints: list[Joint] = []
    for each in sorted(constraints, key=lambda each: each.rigid_body_constraint.type == "MOTOR"):
        a, b = map(carrier, _ends(each))
        if a == b or not any(not new.isdisjoint(Part(end).lineage()) for end in _ends(each)):
            continue
        if each.rigid_body_constraint.type == "MOTOR":
            joints = with_motor(joints, Part(each), a, b, reader)
        else:
            joints.append(as_joint(Part(each), a, b, reader))

    ends = [Part(end) for each in constraints for end in _ends(each)]
    parts = {body_name(each): each for end in ends for each in end.lineage()}
    with building(scene, parts) as builder:
        for joint in joints:
            validate_item(joint, {GROUND, *parts}, {})
            write_joint(joint, builder)
        write_contacts(pairs, carrier, builder)
    set_shapes(pairs)
    for each in bodies:
        if each.trunnion_role != "BODY":
            each.trunnion_role = "BODY"
            settings = each.trunnion_body
            settings.animated, settings.mass_from = False, "MASS"
            settings.mass = each.rigid_body.mass
            settings.use_centre, settings.centre = True, (0.0, 0.0, 0.0)  # as Bullet has it
