"""Small scenes for tests, and ways to look at them."""

import math

import bpy
import numpy as np

from trunnion import api
from trunnion.scene.host import curves
from trunnion.scene.host.parts import Part

G = 9.81
ARM = (1.0, 0.1, 0.2)  # the pendulum's sides
CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def linked(name, data=None, location=(0, 0, 0)):
    made = bpy.data.objects.new(name, data)
    made.location = location
    bpy.context.scene.collection.objects.link(made)
    return made


def mesh_object(name, vertices, faces, location=(0, 0, 0)):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(vertices).tolist(), [], faces)
    return linked(name, mesh, location)


def box(name="Box", size=(1, 1, 1), location=(0, 0, 0)):
    return mesh_object(name, CORNERS * size, FACES, location)


def armature(name, bones):
    """`bones` maps a name to (head, tail, parent), and optionally a dict of edit bone settings."""
    made = linked(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = made
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (head, tail, parent, *more) in bones.items():
        bone = made.data.edit_bones.new(bone_name)
        bone.head, bone.tail = head, tail
        bone.parent = made.data.edit_bones[parent] if parent else None
        for setting, value in (more[0] if more else {}).items():
            setattr(bone, setting, value)
    bpy.ops.object.mode_set(mode="OBJECT")
    return made


def key(owner, path, values, interpolation="BEZIER", index=-1):
    """`values` maps frames to values. `path` starts at the owner's data-block."""
    inner, _, name = path.rpartition(".")
    holder = owner.path_resolve(inner) if inner else owner
    for frame, value in values.items():
        if index < 0:
            setattr(holder, name, value)
        else:
            getattr(holder, name)[index] = value
        owner.keyframe_insert(path, frame=frame, index=index)
    for curve in curves.active_curves(owner):
        if curve.data_path == path:
            for point in curve.keyframe_points:
                point.interpolation = interpolation


def go_to(frame):
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))


def world(owner, frame=None):
    """The evaluated world matrix of an object or a pose bone."""
    if frame is not None:
        go_to(frame)
    part = Part.of(owner)
    evaluated = part.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array(Part(evaluated, part.bone).matrix_world)


def path_of(owner, frames, point=(0, 0, 0)):
    """Where a point in the owner's own coordinates is on each frame."""
    return np.array([(world(owner, frame) @ [*point, 1])[:3] for frame in frames])


def seconds(frames):
    scene = bpy.context.scene
    return (np.asarray(frames) - scene.frame_start) * scene.render.fps_base / scene.render.fps


def select(*objects):
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def pendulum(name="Arm", y=0.0):
    """A level bar, hinged at one end about Y. Returns the bar and the hinge."""
    bpy.context.scene.frame_end = 25
    arm = box(name, ARM, (0.5, y, 0))
    api.add_body(arm)
    return arm, api.add_joint("revolute", None, arm, point=(0, y, 0), axis=(0, 1, 0))


def swing(times, pivot_to_centre=0.5, gyration_squared=(ARM[0] ** 2 + ARM[2] ** 2) / 12, push=0.0):
    """How far a pendulum released level has dropped (rad), by small Runge-Kutta steps.

    `push` is the pivot's acceleration along X.
    """
    rate = pivot_to_centre / (gyration_squared + pivot_to_centre**2)

    def slope(state):
        return np.array([state[1], rate * (G * math.cos(state[0]) + push * math.sin(state[0]))])

    state, now, angles = np.zeros(2), 0.0, []
    for time in times:
        steps = max(1, math.ceil((time - now) / 0.01))
        h = (time - now) / steps
        for _ in range(steps):
            k1 = slope(state)
            k2 = slope(state + h / 2 * k1)
            k3 = slope(state + h / 2 * k2)
            state = state + h / 6 * (k1 + 2 * k2 + 2 * k3 + slope(state + h * k3))
        now = time
        angles.append(state[0])
    return np.array(angles)


def swinging_tip(frames, **pendulum):
    """The point 1 m from the pivot of `swing`'s pendulum, which starts along X."""
    angles = swing(seconds(frames), **pendulum)
    return np.column_stack([np.cos(angles), np.zeros(len(angles)), -np.sin(angles)])


def snapshot():
    """All that a bake could disturb, as plain data."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current)
    found = {"actions": sorted(bpy.data.actions.keys()), "texts": sorted(bpy.data.texts.keys())}
    found["frame"] = scene.frame_current
    for each in scene.objects:
        data = each.animation_data
        found[each.name] = (
            each.hide_viewport,
            [collection.name for collection in each.users_collection],
            each.rigid_body and each.rigid_body.kinematic,
            [(c.data_path, c.array_index, curves.digest(c)) for c in curves.active_curves(each)],
            data and (data.action and data.action.name, data.action_blend_type),
            data and [(driver.data_path, driver.mute) for driver in data.drivers],
            data and [(t.name, t.mute, [s.action.name for s in t.strips]) for t in data.nla_tracks],
        )
        for owner in (each, *(each.pose.bones if each.pose else ())):
            channels = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")
            found[each.name, owner.name] = (
                owner.rotation_mode,
                [tuple(getattr(owner, name)) for name in (*channels, "scale")],
                [(constraint.name, constraint.enabled) for constraint in owner.constraints],
            )
    return found
