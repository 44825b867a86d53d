"""The Stanford arm as an armature. A controller in each joint takes it to a target pose."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .. import api
from ..scene.shapes.modelling.paints import BLUE, BRASS, IRON, RED, STEEL, YELLOW
from ..scene.shapes.modelling.solids import Solid, box, lathe, rod, transformed
from .kit.bench import Bench, Xyz

LIFT = np.array([0.0, 0.0, 0.7])  # the textbook's origin, above the floor
SHOULDER, WRIST = np.array([(0.1, 0.0, 0.1), (0.1, -0.6, 0.1)])
X, Y, Z = np.eye(3)
SIXTY = np.pi / 3


class Link(NamedTuple):
    """The bone runs along the joint's axis, from its head on the joint."""

    head: np.ndarray
    span: np.ndarray
    mass: float
    centre: np.ndarray
    moments: Xyz
    controller: Xyz  # stiffness, damping and target


LINKS = {
    "Waist": Link(0 * Z, 0.2 * Z, 9.0, 0 * Z, (0.01, 0.01, 0.02), (3.0, 5.0, SIXTY)),
    "Lift": Link(SHOULDER, 0.12 * X, 6.0, SHOULDER, (0.06, 0.01, 0.05), (1.0, 3.0, -SIXTY / 2)),
    "Reach": Link(SHOULDER, -0.45 * Y, 4.0, SHOULDER, (0.4, 0.01, 0.4), (30.0, 41.0, 0.1)),
    "Roll": Link(
        WRIST + 0.12 * Y, -0.12 * Y, 1.0, WRIST - 0.1 * Y, (5e-4, 1e-3, 1e-3), (0.3, 0.6, SIXTY)
    ),
    "Pitch": Link(WRIST, 0.08 * X, 0.6, WRIST - 0.06 * Y, (5e-4, 2e-4, 5e-4), (0.3, 0.6, SIXTY)),
    "Twist": Link(WRIST, -0.2 * Y, 0.5, WRIST - 0.2 * Y, (1e-3, 2e-3, 3e-3), (0.25, 0.25, SIXTY)),
}


def stanford_arm(bench: Bench) -> None:
    column = [(0.2, 0.0), (0.2, 0.03), (0.09, 0.06), (0.055, 0.14), (0.05, 0.66)]
    bench.part("Pedestal", lathe(column, 0 * Z, Z, IRON, 48))
    armature = skeleton(bench)
    for name, solid in zip(LINKS, shapes(), strict=True):
        bone = armature.pose.bones[name]
        mesh = bench.part(f"{name} Link", transformed(solid, Matrix.Translation(LIFT.tolist())))
        mesh.parent, mesh.parent_type, mesh.parent_bone = armature, "BONE", name
        tail = (
            armature.matrix_basis @ bone.bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
        )
        mesh.matrix_parent_inverse = tail.inverted()
        # Mechanism from Armature reads each joint's type and axis from the bone's locks.
        free, locked = (True, False, True), (True, True, True)
        bone.rotation_mode = "XYZ"
        bone.lock_location, bone.lock_rotation = (
            (free, locked) if name == "Reach" else (locked, free)
        )
    api.mechanism_from_armature(armature)

    scene: Any = bpy.context.scene
    lightness = -scene.gravity * scene.use_gravity
    for name, link in LINKS.items():
        bone, centre = armature.pose.bones[name], bench.world(link.centre + LIFT)
        api.add_body(bone, mass=link.mass, com=centre, inertia=np.diag(link.moments).tolist())
        stiffness, damping, target = link.controller
        api.set_joint_spring(bone, stiffness=stiffness, damping=damping, rest=target)
        # The controllers also carry the arm's weight.
        api.add_force(bone, point=centre, force=(link.mass * lightness)[:], name=f"{name} Support")


def skeleton(bench: Bench) -> Any:
    armature: Any = bpy.data.objects.new("Stanford Arm", bpy.data.armatures.new("Stanford Arm"))
    armature.location = bench.world(LIFT)
    armature.show_in_front, armature.data.display_type = True, "STICK"
    bench.collection.objects.link(armature)
    layer: Any = bpy.context.view_layer
    layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for name, link in LINKS.items():
        bone = armature.data.edit_bones.new(name)
        bone.head = Vector(link.head * bench.scale)
        bone.tail = Vector((link.head + link.span) * bench.scale)
        bone.parent, parent = parent, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def shapes() -> list[Solid]:
    def block(centre: np.ndarray, half: Xyz, paint: Any) -> Solid:
        return box(centre - half, centre + half, paint)

    waist = rod(-0.05 * Z, 0.03 * Z, 0.07, BLUE) + block(0.09 * Z, (0.045, 0.055, 0.07), BLUE)
    waist += rod(0.1 * Z - 0.15 * X, 0.1 * Z + 0.056 * X, 0.048, IRON)
    lift = block(SHOULDER, (0.043, 0.12, 0.045), RED)
    lift += rod(SHOULDER + 0.04 * Z, SHOULDER + 0.12 * Z, 0.03, IRON)
    reach = block(SHOULDER - 0.08 * Y, (0.025, 0.4, 0.025), STEEL)
    roll = rod(WRIST + 0.12 * Y, WRIST + 0.045 * Y, 0.042, BLUE)
    pitch = rod(WRIST - 0.05 * X, WRIST + 0.05 * X, 0.014, BRASS)
    pitch += block(WRIST - 0.035 * Y, (0.024, 0.06, 0.024), RED)
    hand = rod(WRIST - 0.095 * Y, WRIST - 0.15 * Y, 0.026, IRON)
    hand += block(WRIST - 0.16 * Y, (0.055, 0.012, 0.02), YELLOW)
    for side in (-1, 1):
        roll += block(WRIST + 0.033 * side * X + 0.02 * Y, (0.007, 0.05, 0.025), BLUE)
        hand += block(WRIST + 0.04 * side * X - 0.21 * Y, (0.007, 0.04, 0.013), YELLOW)
    return [waist, lift, reach, roll, pitch, hand]
