"""The scenes of the scaling pictures. Each sets its options, and yields a panel after each change.

They are seen from the side: X is to the right, and Z is up.
"""

from dataclasses import dataclass
from itertools import pairwise

import bpy
import numpy as np
from mathutils import Vector

from trunnion import api
from trunnion.scene.shapes.modelling import paints, solids

LAST_FRAME = 49
TRAIL = paints.Paint("Trail", (0.8, 0.08, 0.03))
BLUE = paints.Paint("Part", (0.15, 0.4, 0.85))
GREY = paints.Paint("Other", (0.45, 0.47, 0.5))
FIGURES = {}


@dataclass
class Panel:
    label: str
    trail: tuple = ()  # the arguments of `trail`
    frames: tuple = (LAST_FRAME,)
    repeated: tuple = ()  # objects that are drawn at each of `frames`, not only the last


def figure(function):
    FIGURES[function.__name__] = function
    return function


def trail(owner, point=(0, 0, 0), per_frame=4):
    curve = bpy.data.curves.new("Trail", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", 0.014
    curve.materials.append(TRAIL.material())
    points = []
    for frame in np.arange(1, LAST_FRAME + 1e-6, 1 / per_frame):
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        x, _, z = owner.matrix_world @ Vector(point)
        points.append((x, -3, z, 1))
    for start, end in pairwise(points):  # one line would thin out at sharp corners
        line = curve.splines.new("POLY")
        line.points.add(1)
        line.points.foreach_set("co", (*start, *end))
    return curve


def part(solid, location=(0, 0, 0), parent=None):
    made = bpy.data.objects.new("Part", solids.new_mesh("Part", solid))
    bpy.context.scene.collection.objects.link(made)
    made.location, made.parent = location, parent
    return made


def block(width=0.5, height=0.3, paint=BLUE, **placing):
    corner = np.array([width, 0.2, height]) / 2
    return part(solids.box(-corner, corner, paint), **placing)


def keyed(owner, name, values, step=0.5):
    """`values` takes the share of the shot that has passed."""
    for frame in np.arange(1, LAST_FRAME + 1e-6, step):
        setattr(owner, name, values((frame - 1) / (LAST_FRAME - 1)))
        owner.keyframe_insert(name, frame=frame)
    return owner


def wave(share, cycles):
    return np.sin(2 * np.pi * cycles * share)


def travelling(height, **looks):
    return keyed(block(**looks), "location", lambda s: (3.6 * s - 1.9, 0, height(s)))


def options():
    return bpy.context.scene.trunnion_scaling


@figure
def relative():
    cart = travelling(lambda s: 0.8 * s - 0.9, width=0.9, paint=GREY)
    load = keyed(block(parent=cart), "location", lambda s: (0, 0, 0.7 + 0.03 * wave(s, 5)))
    yield Panel("True", (load,))
    api.add_scaling(load).translation[2] = 10
    yield Panel("Relative, Z ×10", (load,))


@figure
def absolute():
    bar = keyed(block(2.0, 0.14), "rotation_euler", lambda s: (0, 0.03 * wave(s, 1), 0))
    marker = part(solids.ball((0, 0, 0), 0.1, TRAIL), (-1, -1, 0), bar)
    strobe = {"frames": (13, 37, 49), "repeated": (bar,)}
    yield Panel("True", **strobe)
    entry = api.add_scaling(bar, type="ABSOLUTE")
    entry.rotation = 15, 15, 15
    yield Panel("Rotation ×15", **strobe)
    entry.coordinate.object = marker
    api.apply_scaling()
    yield Panel("With a Coordinate Marker", **strobe)


@figure
def follow_reference():
    deck = travelling(lambda s: 0.05 * wave(s, 1.25) - 0.5, width=0.9, paint=GREY)
    load = travelling(lambda s: 0.05 * wave(s, 1.25) + 0.01 * wave(s, 9) - 0.1)
    api.add_scaling(deck, translation=(1, 1, 12))
    entry = api.add_scaling(load, type="ABSOLUTE", translation=(1, 1, 10), reference=deck)
    api.apply_scaling()
    yield Panel("About the true reference", (load,))
    entry.follow_reference = True
    yield Panel("Follow Scaled Reference", (load,))


@figure
def reference_axes():
    bar = part(solids.box((-0.1, -1.5, -0.07), (0.1, 1.5, 0.07), BLUE))
    keyed(bar, "rotation_euler", lambda s: (0.03 * wave(s, 1), 0, np.pi / 2))
    strobe = {"frames": (13, 37, 49), "repeated": (bar,)}
    entry = api.add_scaling(bar, type="ABSOLUTE", rotation=(1, 15, 1))
    api.apply_scaling()
    yield Panel("×15 about its own Y", **strobe)
    entry.reference_axes = True
    yield Panel("×15 about the reference's Y", **strobe)


@figure
def accumulate():
    hand = part(solids.box((-0.06, -0.1, 0), (0.06, 0.1, 1), BLUE))
    keyed(hand, "rotation_euler", lambda s: (0, 1.3 * np.pi * s, 0))
    yield Panel("True", (hand, (0, 0, 1)))
    entry = api.add_scaling(hand, rotation=0.6)
    entry.accumulate = False
    yield Panel("×0.6, not accumulated", (hand, (0, 0, 1)))
    entry.accumulate = True
    yield Panel("×0.6, accumulated", (hand, (0, 0, 1)))


@figure
def order():
    wheel = part(solids.rod((-0.1, 0, 0), (0.1, 0, 0), 0.8, BLUE))
    keyed(wheel, "location", lambda s: (4.4 * s - 2.7, 0, 0))
    keyed(wheel, "rotation_euler", lambda s: (4.4 * np.pi * s, 0.03 * min(8 * s, 1), 0))
    strobe = {"frames": (13, 22, 31, 40, 49), "repeated": (wheel,)}
    yield Panel("True: spin X, camber Y", **strobe)
    entry = api.add_scaling(wheel, order="YZX")
    entry.rotation[1] = 10
    yield Panel("Y ×10, order YZX", **strobe)
    entry.order = "AUTO"
    yield Panel("Y ×10, order Auto", **strobe)


@figure
def keep_joints_closed():
    pins = np.array([(-1.2, 0, -1), (-1.2, 0, 0.6), (0.9, 0, 0.1), (1.2, 0, -1)])
    links = [
        part(solids.rod(a, b, 0.07, GREY if n else BLUE) + solids.ball(b, 0.11, GREY))
        for n, (a, b) in enumerate([pins[:2], pins[1:3], pins[:1:-1]])
    ]
    block(3, 0.12, GREY, location=(0, 0.5, -1.06))
    for link in links:
        api.add_body(link, mass=1)
    joints = [
        api.add_joint("revolute", a, b, point=pin, axis=(0, 1, 0))
        for a, b, pin in zip([None, *links], [*links, None], pins, strict=True)
    ]
    api.set_drive(joints[0], speed=0.02)
    api.bake()
    yield Panel("True", (links[0], pins[1]))
    options().keep_joints_closed = False
    api.add_scaling(links[0]).rotation[2] = 10
    yield Panel("×10, the plain formula", (links[0], pins[1]))
    options().keep_joints_closed = True
    yield Panel("×10, Keep Joints Closed", (links[0], pins[1]))


@figure
def fixed_baselines():
    cart = keyed(block(0.7, 0.1, GREY), "location", lambda s: (3.6 * s - 1.9, 0, 1.15))
    mass = block(location=(-1.9, 0, 0.2))
    api.add_body(cart, animated=True)
    api.add_body(mass, mass=1)
    slider = api.add_joint("prismatic", cart, mass, point=(-1.9, 0, 0.2))
    api.set_joint_spring(slider, stiffness=200, damping=2.5)
    api.bake()
    yield Panel("True", (mass,))
    entry = api.add_scaling(mass)
    entry.translation[2] = 12
    yield Panel("×12, First Frame", (mass,))
    entry.baseline = "STATIC"
    yield Panel("×12, Static Equilibrium", (mass,))


@figure
def moving_baselines():
    car = travelling(lambda s: 0.22 * wave(s, 0.5) + 0.02 * wave(s, 8) + 0.2)
    yield Panel("True", (car,))
    entry = api.add_scaling(car, translation=(1, 1, 6))
    entry.baseline, entry.baseline_frame = "FRAME", 25
    yield Panel("×6, Chosen Frame (the top)", (car,))
    entry.baseline, entry.smoothing = "SMOOTHED", 7
    yield Panel("×6, Smoothed", (car,))


@figure
def auto_factor():
    car = keyed(block(0.8, 0.6), "location", lambda s: (3.6 * s - 1.9, 0, 0.002 * wave(s, 5)))
    yield Panel("True", (car,))
    entry = api.add_scaling(car)
    api.auto_factor(car, share=0.3)
    api.apply_scaling()
    yield Panel(f"Auto Factor: Z ×{entry.translation[2]:.0f}", (car,))


@figure
def strength():
    car = travelling(lambda s: 0.03 * wave(s, 7))
    api.add_scaling(car).translation[2] = 20
    yield Panel("×20", (car,))
    keyed(options(), "strength", lambda s: s, step=LAST_FRAME - 1)
    api.apply_scaling()
    yield Panel("Strength keyed from 0 to 1", (car,))


@figure
def time_scale():
    cart = travelling(lambda s: 0)
    cart.hide_render = True
    buzzer = block()
    buzzer.driver_add("location", 2).driver.expression = "0.03 * sin(2.7 * (frame - 1))"
    api.add_scaling(buzzer).translation[2] = 20
    follower = block(0.01, 0.01, parent=cart)
    follower.constraints.new("COPY_LOCATION").target = buzzer
    follower.constraints[0].use_x = False
    buzzer.hide_render = True
    yield Panel("Height at each frame", (follower, (0, 0, 0), 1))
    options().time_scale = 0.15
    yield Panel("Time Scale 0.15", (follower, (0, 0, 0), 1))


def strip():
    """From x = -1.7 to 1.7, in 20 slices."""
    square = np.array([(0, -1, -1), (0, 1, -1), (0, 1, 1), (0, -1, 1)]) * 0.07
    rings = square + np.linspace((-1.7, 0, 0), (1.7, 0, 0), 21)[:, None]
    return part(solids.skin(rings, BLUE))


@figure
def nodal():
    blade = strip()
    blade.rotation_euler.x = np.pi / 2
    root = [each.index for each in blade.data.vertices if each.co.x < -1.5]
    blade.vertex_groups.new(name="Root").add(root, 1.0, "REPLACE")
    bend = blade.modifiers.new("Bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis = "BEND", "Z"
    keyed(bend, "angle", lambda s: 0.03 * wave(s, 1))
    strobe = {"frames": (13, 37, 49), "repeated": (blade,)}
    yield Panel("True", **strobe)
    entry = api.add_scaling(blade)
    entry.deformation = 20
    yield Panel("×20 about the whole mesh", **strobe)
    entry.reference_node = "Root"
    yield Panel("×20 about the left end", **strobe)


@figure
def modal():
    string = strip()
    string.shape_key_add()
    mode = string.shape_key_add()
    for point in mode.data:
        point.co.z += 0.04 * np.sin(np.pi * point.co.x / 1.7)
    keyed(mode, "value", lambda s: 0.5 + 0.5 * wave(s, 1))
    strobe = {"frames": (13, 37, 49), "repeated": (string,)}
    yield Panel("True", **strobe)
    api.add_scaling(string).deformation = 35
    yield Panel("Shape key ×35", **strobe)


@figure
def flexible():
    bpy.ops.object.armature_add(enter_editmode=True, location=(0, 0, 0.5))
    rig = bpy.context.object
    rig.data.edit_bones[0].head, rig.data.edit_bones[0].tail = (-1.7, 0, 0), (1.7, 0, 0)
    bpy.ops.armature.select_all(action="SELECT")
    bpy.ops.armature.subdivide(number_cuts=9)
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        piece = part(solids.rod((0, -bone.length, 0), (0, 0, 0), 0.06, BLUE), parent=rig)
        piece.parent_type, piece.parent_bone = "BONE", bone.name
    block(0.3, 1, GREY, location=(-1.85, 0, 0.5))
    api.make_flexible(rig.pose.bones[0], width=0.1).damping = 0.5
    api.bake()
    yield Panel("A steel bar under its weight")
    api.add_scaling(rig.pose.bones[0]).deformation = 130
    yield Panel("Deformation ×130")


@figure
def ghost_and_caption():
    bpy.context.scene.display.shading.show_object_outline = False
    bar = part(solids.box((0, -0.1, -0.12), (3, 0.1, 0.12), BLUE), (-1.5, 0, -0.2))
    keyed(bar, "rotation_euler", lambda s: (0, -0.035 * s, 0))
    api.add_scaling(bar).rotation[1] = 10
    yield Panel("×10")
    options().ghost = options().caption = True
    yield Panel("With Ghost and Caption")
