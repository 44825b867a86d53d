"""The Outdated mark."""

import bpy
import pytest

from support.scenes import (
    box,
    key,
    linked,
    path_of,
    pendulum,
    swinging_tip,
)
from trunnion import api
from trunnion.scene.host import curves, memory
from trunnion.scene.host.parts import Part
from trunnion.scene.session import status

MOVED_RANGE = (("frame_end", 35), ("frame_start", 11))
EDITS = {
    "mass": lambda arm, hinge: setattr(arm.trunnion_body, "density", 5),
    "mesh": lambda arm, hinge: (setattr(arm.data.vertices[0].co, "x", -0.7), arm.data.update()),
    "joint": lambda arm, hinge: setattr(hinge.location, "x", 0.1),
    "drive": lambda arm, hinge: api.set_drive(hinge, speed=[(0, 0), (1, 1)]),
    "deleted joint": lambda arm, hinge: bpy.data.objects.remove(hinge),
    "new element": lambda arm, hinge: api.add_force(arm, point=(1, 0, 0), force=(0, 0, 1)),
    "gravity": lambda arm, hinge: setattr(bpy.context.scene, "use_gravity", False),
    "range": lambda arm, hinge: setattr(bpy.context.scene, "frame_end", 30),
    "frame rate": lambda arm, hinge: (
        setattr(bpy.context.scene.render, "fps", 48),
        setattr(bpy.context.scene, "frame_end", 49),
    ),
    "range moved": lambda arm, hinge: [setattr(bpy.context.scene, *each) for each in MOVED_RANGE],
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_marks_the_bake_outdated_until_the_next(scene, edit):
    parts = pendulum()
    api.bake()
    scene.frame_set(9)
    assert not status.refresh(scene).outdated
    edit(*parts)
    assert status.refresh(scene).outdated
    api.bake()
    assert not status.refresh(scene).outdated


def leader():
    made = linked("Leader")
    key(made, "location", {1: 0.0, 25: 0.2}, index=0)
    return made


def constrained(cart):
    constraint = cart.constraints.new("COPY_LOCATION")
    constraint.target = leader()
    key(cart, constraint.path_from_id("influence"), {1: 0.5, 25: 1.0})
    return lambda: setattr(constraint, "invert_x", True)


def on_a_path(cart):
    path = linked("Path", bpy.data.curves.new("Path", "CURVE"))
    points = path.data.splines.new("POLY").points
    points.add(1)
    points[1].co = (1, 0, 0, 1)
    key(path.data, "eval_time", {1: 0.0, 25: 20.0})
    cart.constraints.new("FOLLOW_PATH").target = path
    return lambda: setattr(points[1].co, "y", 0.5)


def driven(cart, kind, block):
    driver = cart.driver_add("location", 0).driver
    driver.expression = "var * frame / 25"
    variable = driver.variables.new()
    variable.type, variable.targets[0].id = kind, block
    return variable.targets[0]


def driven_by_a_property(cart):
    dial = linked("Dial")
    dial["gain"] = 0.1
    driven(cart, "SINGLE_PROP", dial).data_path = '["gain"]'
    return lambda: dial.__setitem__("gain", 0.2)


def driven_by_a_keyed_property(cart):
    dial = linked("Dial")
    key(dial, "color", {1: 0.0, 25: 0.2}, index=0)
    driven(cart, "SINGLE_PROP", dial).data_path = "color[0]"
    return lambda: key(dial, "color", {25: 0.3}, index=0)


def driven_by_a_channel(cart):
    moving = leader()
    driven(cart, "SINGLE_PROP", moving).data_path = "location.x"
    return lambda: key(moving, "location", {25: 0.3}, index=0)


def driven_by_a_transform(cart):
    target = driven(cart, "TRANSFORMS", leader())
    return lambda: setattr(target, "transform_type", "LOC_Y")


def in_a_strip(cart):
    key(cart, "location", {1: 0.0, 25: 0.2}, index=0)
    data, (curve,) = cart.animation_data, curves.active_curves(cart)
    data.nla_tracks.new().strips.new("Move", 1, data.action).blend_in = 12
    data.action = None
    return lambda: setattr(curve.keyframe_points[1].co, "y", 0.3)


def in_a_reversed_strip(cart):
    in_a_strip(cart)
    return lambda: setattr(cart.animation_data.nla_tracks[0].strips[0], "use_reverse", True)


DRIVEN = [
    driven_by_a_property,
    driven_by_a_keyed_property,
    driven_by_a_channel,
    driven_by_a_transform,
]


def on_a_hooked_path(cart):
    on_a_path(cart)
    hook = cart.constraints[0].target.modifiers.new("Hook", "HOOK")
    hook.object, hook.use_apply_on_spline = linked("Handle"), True
    hook.vertex_indices_set([1])
    return lambda: setattr(hook.object.location, "y", 0.5)


def on_a_surface(reshape):
    def move(cart):
        keyed(cart)
        surface = cart.constraints.new("SHRINKWRAP").target = box("Surface", (4, 4, 1), (0, 0, -1))
        return reshape(surface)

    return move


def shape_keyed(each):
    each.shape_key_add()
    each.shape_key_add(name="Dent").data[1].co.z += 0.05
    key(each.data.shape_keys, 'key_blocks["Dent"].value', {1: 0.2, 25: 1.0})
    return lambda: key(each.data.shape_keys, 'key_blocks["Dent"].value', {1: 0.6})


def shape_key_sculpted(each):
    shape_keyed(each)
    return lambda: setattr(each.data.shape_keys.key_blocks[1].data[1].co, "z", 0.9)


def modifier_keyed(each):
    each.modifiers.new("Swell", "DISPLACE")
    key(each, 'modifiers["Swell"].strength', {1: 0.02, 25: 0.1})
    return lambda: key(each, 'modifiers["Swell"].strength', {1: 0.04})


def with_nodes(each, clocked=False):
    """Nodes that lift it by an input, plus a constant or the time."""
    tree = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    name = tree.interface.new_socket("Lift", socket_type="NodeSocketFloat").identifier
    kinds = "NodeGroupInput ShaderNodeMath GeometryNodeSetPosition NodeGroupOutput"
    start, plus, place, end = map(tree.nodes.new, kinds.split())
    tree.links.new(start.outputs[0], place.inputs[0])
    tree.links.new(start.outputs[1], plus.inputs[0])
    tree.links.new(plus.outputs[0], place.inputs["Offset"])
    tree.links.new(place.outputs[0], end.inputs[0])
    plus.inputs[1].default_value = 0.0
    if clocked:
        tree.links.new(tree.nodes.new("GeometryNodeInputSceneTime").outputs[0], plus.inputs[1])
    modifier = each.modifiers.new("Nodes", "NODES")
    modifier.node_group = tree

    def edit():
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, name).value = 0.03
        else:
            modifier[name] = 0.03
        each.update_tag()

    return edit


def with_clocked_nodes(each):
    return with_nodes(each, clocked=True)


def node_edited(each):
    with_nodes(each)
    return lambda: setattr(each.modifiers[0].node_group.nodes[1].inputs[1], "default_value", 0.03)


def cut(each):
    cutter = each.modifiers.new("Cut", "BOOLEAN").object = box("Cutter", (0.3, 9, 9))
    cutter.parent = each
    return lambda: setattr(cutter.location, "x", 0.1)


RESHAPED = [
    shape_keyed,
    shape_key_sculpted,
    modifier_keyed,
    with_nodes,
    with_clocked_nodes,
    node_edited,
    cut,
]


@pytest.mark.parametrize("reshape", RESHAPED)
@pytest.mark.parametrize("touched", [False, True])
def test_an_edit_to_what_makes_a_shape_counts_but_frames_and_names_do_not(scene, reshape, touched):
    shaped, _ = pendulum()
    scene.frame_end = 3
    if touched:
        arm, shaped = shaped, box("Block", location=(0, 0, -4))
        api.add_contact(arm, shaped)
    edit = reshape(shaped)
    api.bake()
    scene.frame_set(9)
    memory.forget()  # as in a file that has just been opened
    for each in list(scene.objects):
        each.name += " renamed"
    assert not api.is_outdated()
    edit()
    scene.frame_set(2)  # so Blender does not report it
    assert api.is_outdated()


FOLLOWING = [on_a_path, on_a_hooked_path, *map(on_a_surface, RESHAPED)]


@pytest.mark.parametrize(
    "move", [constrained, *FOLLOWING, *DRIVEN, in_a_strip, in_a_reversed_strip]
)
def test_an_edit_to_what_moves_a_carrier_counts_but_frames_and_names_do_not(scene, move):
    _, hinge = pendulum()
    cart = linked("Cart")
    hinge.trunnion_joint.a.point_to(Part(cart))
    edit = move(cart)
    api.bake()
    scene.frame_set(9)
    for each in list(scene.objects):
        each.name += " renamed"
    assert not api.is_outdated()
    edit()
    assert api.is_outdated()


def test_a_body_that_changes_shape_stays_current_on_any_frame(scene):
    arm, _ = pendulum()
    arm.shape_key_add()
    arm.shape_key_add(name="Dent").data[0].co.z += 0.05
    key(arm.data.shape_keys, 'key_blocks["Dent"].value', {1: 0.2, 25: 1.0})
    arm.active_shape_key_index = 1
    api.bake()
    scene.frame_set(20)
    api.add_scaling(arm, deformation=3)
    api.apply_scaling()
    assert not api.is_outdated()
    assert (arm.active_shape_key_index, arm.show_only_shape_key) == (1, False)


def disabled(weight):
    weight.hide_viewport = True


def instanced(weight):
    holder = linked("Holder")
    holder.parent, weight.parent = weight.parent, None
    holder.instance_type = "COLLECTION"
    holder.instance_collection = bpy.data.collections.new("Weights")
    holder.instance_collection.objects.link(weight)
    bpy.context.scene.collection.objects.unlink(weight)


UNREPORTED = {
    "mesh": lambda each: (setattr(each.data.vertices[0].co, "x", -0.7), each.data.update()),
    "modifier": lambda each: setattr(each.modifiers[0], "count", 3),
    "location": lambda each: setattr(each.location, "x", 0.3),
}


@pytest.mark.parametrize("edit", UNREPORTED.values(), ids=UNREPORTED)
@pytest.mark.parametrize("hide", [disabled, instanced, None])
def test_an_edit_to_a_shape_counts_though_blender_does_not_report_it(scene, hide, edit):
    weight = box("Weight", (0.2, 0.2, 0.2))
    weight.parent = pendulum()[0]
    weight.modifiers.new("Array", "ARRAY")
    if hide:
        hide(weight)
    api.bake()
    assert not api.is_outdated()
    edit(weight)
    scene.frame_set(9)
    assert api.is_outdated()


def test_an_unreported_edit_to_a_terrain_counts(scene):
    scene.frame_end, road, wheel = 3, box("Road", (9, 9, 1)), box("Wheel", location=(0, 0, 0.8))
    api.add_body(wheel, mass=100)
    api.add_tyre(
        wheel, point=(0, 0, 0.8), axis=(0, 1, 0), radius=0.3, terrain=api.add_terrain([road])
    )
    api.bake()
    assert not api.is_outdated()
    UNREPORTED["mesh"](road)
    scene.frame_set(2)
    assert api.is_outdated()


def keyed(cart):
    key(cart, "location", {1: 0.0, 25: 0.2}, index=0)
    return lambda: key(cart, "location", {25: 0.5}, index=0)


@pytest.mark.parametrize("move", [keyed, constrained, driven_by_a_property, in_a_strip])
def test_live_keeps_a_body_on_its_hinge_when_its_parents_motion_is_edited(scene, move):
    arm, _ = pendulum()
    arm.parent = linked("Cart")
    edit = move(arm.parent)
    api.bake()
    scene.frame_set(9)
    assert not api.is_outdated()
    edit()
    assert api.is_outdated()
    api.set_live()
    api.finish_live()
    assert path_of(arm, [9, 20], (0.5, 0, 0)) == pytest.approx(swinging_tip([9, 20]), abs=1e-2)


def test_a_carrier_on_a_constrained_parent_stays_current_on_any_frame(scene):
    _, hinge = pendulum()
    cart = linked("Cart")
    cart.parent = linked("Dolly")
    constrained(cart.parent)
    hinge.trunnion_joint.a.point_to(Part(cart))
    api.bake()
    scene.frame_set(9)
    assert not api.is_outdated()
    cart.location.z = 0.1
    assert api.is_outdated()
