"""A bone for each link: a body, jointed to its parent at its head."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....formats.urdf.description import UrdfLink
from ....formats.urdf.robot import Robot
from ....solver.multibody.bodies import Body
from ....solver.multibody.joints import Joint
from ....solver.spatial.frames import axes_along, cross, frame
from ...host.modes import set_mode
from ...host.parts import Part, select_only
from ...rig.builder import Builder, building
from ...rig.elements import body, coordinate, coupler
from .visuals import Visuals

SHORTEST_BONE = 0.04  # as a share of the robot's size
# Along and about the joint's X, Y and Z: what each type leaves free.
_FREE = {
    "revolute": ("", "Z"),
    "prismatic": ("Z", ""),
    "planar": ("XY", "Z"),
    "spherical": ("", "XYZ"),
    "free": ("XYZ", "XYZ"),
    "fixed": ("", ""),
}


def build(scene: bpy.types.Scene, robot: Robot) -> tuple[Any, list[str]]:
    """Returns the armature, which is left selected, and notes on its meshes."""
    context, mechanism = bpy.context, robot.mechanism
    selected, active = list(context.selected_objects), context.view_layer.objects.active
    mode = active.mode if active else "OBJECT"
    try:
        set_mode("OBJECT")
        with building(scene, {}) as builder:
            builder.collection = bpy.data.collections.new(mechanism.name)
            builder.created.append(builder.collection)
            scene.collection.children.link(builder.collection)
            armature = builder.new_object(mechanism.name, bpy.data.armatures.new(mechanism.name))
            armature.data.display_type, armature.show_in_front = "STICK", True
            bones = _add_bones(armature, robot, builder.scale)
            joints = {joint.b: joint for joint in mechanism.joints}
            visuals = Visuals(builder, robot.size)
            for link, each in zip(robot.links, mechanism.bodies, strict=True):
                _write_body(each, bones[link.name], builder)
                if each.name in joints:
                    _write_joint(joints[each.name], link, bones[link.name], builder)
                visuals.add(link, robot.frames[link.name], bones[link.name])
            for mimic in mechanism.couplers:
                empty = coupler.write(mimic, builder)
                empty.parent = armature
    except BaseException:
        for chosen in selected:
            chosen.select_set(True)
        context.view_layer.objects.active = active
        set_mode(mode)
        raise
    select_only(context, [Part(armature)])
    return armature, visuals.notes()


def _add_bones(armature: Any, robot: Robot, scale: float) -> dict[str, Part]:
    bpy.context.view_layer.update()
    select_only(bpy.context, [Part(armature)])
    bpy.context.view_layer.objects.active = armature
    set_mode("EDIT")
    try:
        made: dict[str, Any] = {}
        for link in robot.links:
            X, reach = robot.frames[link.name], 2 * robot.middles[link.name]
            axes = _bone_axes(link, reach)
            bone = made[link.name] = armature.data.edit_bones.new(link.name)
            bone.tail = (0.0, max(reach @ axes[:, 1], SHORTEST_BONE * robot.size) / scale, 0.0)
            bone.matrix = Matrix(frame(X[:3, :3] @ axes, X[:3, 3] / scale).tolist())
            bone.parent = made[link.joint.parent] if link.joint else None
        names = {link: bone.name for link, bone in made.items()}  # Blender cuts long ones short
    finally:
        set_mode("OBJECT")
    return {link: Part(armature, name) for link, name in names.items()}


def _bone_axes(link: UrdfLink, reach: np.ndarray) -> np.ndarray:
    """In the link's frame. Z is the joint's axis, and Y the side on which the link lies."""
    x, y, z = axes_along(link.joint.axis if link.joint else (0.0, 0.0, 1.0)).T
    along = max((y, x, -y, -x), key=lambda side: side @ reach)
    return np.column_stack([cross(along, z), along, z])


def _write_body(each: Body, bone: Part, builder: Builder) -> None:
    X = np.array(bone.owner.bone.matrix_local)
    R = X[:3, :3]
    own: Any = tuple(map(tuple, R.T @ np.array(each.inertia) @ R))
    body.write(replace(each, inertia=own), bone, builder)
    bone.owner.trunnion_body.centre = R.T @ (np.divide(each.com, builder.scale) - X[:3, 3])


def _write_joint(joint: Joint, link: UrdfLink, bone: Part, builder: Builder) -> None:
    owner, settings = bone.owner, bone.owner.trunnion_joint
    settings.to_parent, settings.type = True, joint.type.upper()
    settings.bone_axis, settings.bone_axis2 = "Z", "X"
    for each in joint.coordinates:
        coordinate.write(bone, each, builder)
    builder.joints[joint.name] = bone
    if link.joint:
        owner.trunnion_joint_name = joint.name
        if link.joint.effort:  # ready for the user's servo
            getattr(settings, settings.coordinates[0]).max_effort = link.joint.effort
    slides, turns = _FREE[joint.type]
    owner.rotation_mode = "QUATERNION" if len(turns) == 3 else "XYZ"
    owner.lock_location = [axis not in slides for axis in "XYZ"]
    owner.lock_rotation = [axis not in turns for axis in "XYZ"]
    owner.lock_ik_x, owner.lock_ik_y, owner.lock_ik_z = owner.lock_rotation
