"""Mass, centre and inertia against the formulas for simple solids."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from support.scenes import CORNERS, FACES, armature, box, key, linked, mesh_object, select, world
from trunnion import api
from trunnion.scene.rig.reading import read_rig

SIDES = np.array([1.0, 2.0, 3.0])


def measured(owner=None, **settings):
    if owner:
        api.add_body(owner, **(settings or {"density": 10}))
    rig = read_rig(bpy.context.scene)
    return rig.mechanism.bodies[0], " ".join(rig.notes)


def box_inertia(mass, sides):
    squares = np.square(sides)
    return np.diag(mass * (squares.sum() - squares) / 12)


def assert_is_the_box(body, centre=(0, 0, 0)):
    assert body.mass == pytest.approx(60, rel=1e-5)
    assert body.com == pytest.approx(centre, abs=1e-5)
    assert np.array(body.inertia) == pytest.approx(box_inertia(60, SIDES), abs=1e-3)


def test_a_turned_mirrored_unevenly_scaled_box_far_from_its_origin():
    part = mesh_object("Box", CORNERS + (50, 0, 0), FACES, (1, 2, 3))
    part.scale, part.rotation_euler = SIDES * (-1, 1, 1), (0.3, 0.5, 0.7)
    R = np.array(part.rotation_euler.to_matrix())

    body, notes = measured(part)

    assert body.mass == pytest.approx(60)
    assert body.com == pytest.approx((1, 2, 3) + R @ (-50, 0, 0), abs=1e-4)
    assert np.array(body.inertia) == pytest.approx(R @ box_inertia(60, SIDES) @ R.T, abs=1e-4)
    assert not notes


def test_a_given_mass_scales_the_inertia():
    body, _ = measured(box(size=SIDES), mass=2.5)
    assert body.mass == 2.5
    assert np.array(body.inertia) == pytest.approx(box_inertia(2.5, SIDES))


def test_a_given_centre_and_inertia_are_in_world_axes_and_turn_with_the_body():
    part = box()
    part.rotation_euler.z = 0.4
    inertia = [[2, 0.1, 0], [0.1, 3, 0.2], [0, 0.2, 4]]
    body, _ = measured(part, mass=2, com=(1, 0, 0), inertia=inertia)
    assert np.array(body.inertia) == pytest.approx(np.array(inertia), abs=1e-6)

    part.rotation_euler.z += np.pi / 2
    body, _ = measured()
    assert body.com == pytest.approx((0, 1, 0), abs=1e-6)
    assert np.diag(body.inertia) == pytest.approx((3, 2, 4))


@pytest.mark.parametrize(
    "faces",
    [
        [face[::-1] for face in FACES],
        [face[::-1] for face in FACES[:3]] + FACES[3:],
        FACES[1:],
        FACES[2:],
    ],
    ids=["inside out", "mixed normals", "no lid", "tube"],
)
def test_faulty_meshes_weigh_what_they_look_like(faces):
    body, notes = measured(mesh_object("Box", CORNERS * SIDES, faces))
    assert_is_the_box(body)
    assert not notes


def test_faces_that_share_no_vertices_still_make_a_solid():
    vertices = (CORNERS * SIDES)[np.ravel(FACES)]
    body, notes = measured(mesh_object("Box", vertices, np.arange(24).reshape(6, 4).tolist()))
    assert_is_the_box(body)
    assert not notes


@pytest.mark.parametrize(("shift", "volume"), [(0, 8 - 1), (5, 8 + 1)], ids=["cavity", "flipped"])
def test_an_inward_shell_is_a_cavity_only_inside_another(shift, volume):
    inward = [[8 + index for index in face[::-1]] for face in FACES]
    body, _ = measured(mesh_object("Tank", [*CORNERS * 2, *CORNERS + shift], FACES + inward))
    assert body.mass == pytest.approx(10 * volume)


def test_a_plane_is_a_thin_sheet():
    bpy.ops.mesh.primitive_plane_add(size=2)
    body, notes = measured(bpy.context.object, mass=3)
    assert np.diag(body.inertia) == pytest.approx((1, 1, 2))
    assert not notes


def test_a_sheet_keeps_its_mass_when_it_is_slightly_bent():
    bpy.ops.mesh.primitive_grid_add(size=2)
    flat, _ = measured(sheet := bpy.context.object)
    for vertex in sheet.data.vertices:
        vertex.co.z = 0.01 * vertex.co.x**2
    assert measured()[0].mass == pytest.approx(flat.mass, rel=1e-3)


def joined(*parts):
    select(*parts)
    bpy.ops.object.join()
    return parts[-1]


def parented(child, part):
    child.parent = part
    return part


@pytest.mark.parametrize("combine", [joined, parented])
@pytest.mark.parametrize(("length", "error"), [(1.0, 1e-7), (2.0, 1e-4), (3.0, 1e-4)])
def test_pieces_weigh_as_the_one_box_that_they_fill(combine, length, error):
    upper = box("Upper", (1, 2, length), (0, 0, 2 - length / 2))
    upper.scale.x = -1
    body, _ = measured(combine(upper, box("Lower", (1, 2, 2))))
    assert body.mass == pytest.approx(60, rel=error)
    assert body.com == pytest.approx((0, 0, 0.5), abs=3 * error)
    assert np.array(body.inertia) == pytest.approx(box_inertia(60, SIDES), abs=200 * error)


def test_a_rod_through_a_tank_adds_only_what_is_not_wall():
    inward = [[8 + index for index in face[::-1]] for face in FACES]
    tank = mesh_object("Tank", [*CORNERS * 2, *CORNERS], FACES + inward)
    body, _ = measured(parented(box("Rod", (0.5, 0.5, 4)), tank))
    assert body.mass == pytest.approx(10 * (7 + 0.25 * 3), rel=1e-4)


def off_in_renders(part, child):
    child.hide_render = True


def in_a_collection_that_is_off(part, child):
    bpy.context.scene.collection.children.link(holder := bpy.data.collections.new("Helpers"))
    bpy.context.scene.collection.objects.unlink(child)
    holder.objects.link(child)
    holder.hide_render = True


def as_a_cutter(part, child):
    part.modifiers.new("Cut", "BOOLEAN").object = child


@pytest.mark.parametrize("make_helper", [off_in_renders, in_a_collection_that_is_off, as_a_cutter])
def test_helpers_weigh_nothing(make_helper):
    child = box("Helper", location=(3, 0, 0))
    make_helper(part := parented(child, box(size=SIDES)), child)
    assert_is_the_box(measured(part)[0])


def test_a_body_that_is_all_off_in_renders_keeps_its_mass():
    child = box(size=SIDES)
    child.hide_render = True
    assert_is_the_box(measured(parented(child, linked("Holder")))[0])


def test_a_trail_weighs_nothing(scene):
    scene.frame_end, bird = 9, linked("Bird")
    key(bird, "location", {1: (5, 0, 0), 9: (5, 90, 0)})
    measured(part := box(size=SIDES))
    api.bake()
    assert api.make_trail(bird, reference=part).parent == part
    assert_is_the_box(measured()[0])
    assert not api.is_outdated()


def test_a_trail_from_format_1_weighs_nothing():
    saved = Path(__file__).parents[1] / "format_1" / "machines.blend"
    bpy.ops.wm.open_mainfile(filepath=str(saved))
    trail = bpy.data.objects["Link free Trail"]
    scene = bpy.context.window.scene = bpy.data.scenes.new("Weighing")
    scene.collection.objects.link(trail)
    trail.parent = part = box(size=SIDES)
    assert_is_the_box(measured(part)[0])


@pytest.mark.parametrize("hidden", ["", "eye", "disabled", "excluded"])
def test_modifiers_and_children_count_even_when_hidden(scene, hidden):
    part = box(size=(1, 2, 1), location=(0, 0, -1))
    part.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 0, 1)
    child, cutter = box("Child", (1, 2, 1), (0, 0, 2)), box("Cutter")
    child.parent = cutter.parent = part
    cutter.display_type = "WIRE"
    part.hide_viewport = hidden == "disabled"
    part.hide_set(hidden == "eye")
    if hidden == "excluded":
        collection = bpy.data.collections.new("Off")
        scene.collection.children.link(collection)
        collection.objects.link(part)
        scene.collection.objects.unlink(part)
        bpy.context.view_layer.layer_collection.children["Off"].exclude = True

    assert_is_the_box(measured(part)[0])
    assert part.hide_viewport == (hidden == "disabled") and len(part.users_collection) == 1


def test_edits_count_before_edit_mode_is_left():
    part = box()
    select(part)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.resize(value=SIDES)
    assert_is_the_box(measured(part)[0])


def test_shape_keys_count_as_on_the_start_frame(scene):
    part = box(size=SIDES)
    part.shape_key_add()
    for point in part.shape_key_add(name="Big").data:
        point.co *= 2
    key(part.data.shape_keys, 'key_blocks["Big"].value', {1: 0, 10: 1})
    scene.frame_set(10)
    assert_is_the_box(measured(part)[0])
    assert scene.frame_current == 10


def test_a_collection_instance_counts():
    source, instancer = box(size=SIDES / 2, location=(5, 0, 0)), linked("Instance", None, (0, 0, 7))
    collection = bpy.data.collections.new("Part")
    collection.objects.link(source)
    bpy.context.scene.collection.objects.unlink(source)
    collection.instance_offset = (5, 0, 0)
    instancer.instance_type, instancer.instance_collection = "COLLECTION", collection
    instancer.scale = (2, 2, 2)
    assert_is_the_box(measured(instancer)[0], (0, 0, 7))


def test_geometry_nodes_instances_count():
    source, part = box("Source", SIDES), mesh_object("Points", [(0, 0, 0), (4, 0, 0)], [])
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints")
    start, info, scatter, end = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
    info.inputs["Object"].default_value = source
    tree.links.new(start.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], end.inputs[0])
    part.modifiers.new("Nodes", "NODES").node_group = tree
    body, _ = measured(part)
    assert (body.mass, *body.com) == pytest.approx((120, 2, 0, 0), abs=1e-4)


def test_a_bevelled_curve_is_a_ring():
    bpy.ops.curve.primitive_bezier_circle_add(radius=1)
    curve = bpy.context.object.data
    curve.bevel_depth, curve.bevel_resolution = 0.1, 12
    body, _ = measured(bpy.context.object)
    assert body.mass == pytest.approx(10 * 2 * np.pi**2 * 0.01, rel=0.02)
    assert body.inertia[2][2] == pytest.approx(body.mass * (1 + 0.75 * 0.01), rel=0.01)


def test_extruded_text_weighs_its_area_times_its_depth():
    bpy.ops.object.text_add()
    text = bpy.context.object
    area = sum(face.area for face in text.to_mesh().polygons)
    text.data.extrude = 0.05
    assert measured(text)[0].mass == pytest.approx(10 * area * 0.1, rel=1e-4)


def test_a_bare_bone_is_a_slender_rod():
    rig = armature("Rig", {"a": ((0, 0, 0), (2, 0, 0), "")})
    body, _ = measured(rig.pose.bones[0], mass=3)
    assert body.com == pytest.approx((1, 0, 0), abs=1e-6)
    assert np.diag(body.inertia) == pytest.approx((0, 1, 1), abs=0.02)


def test_a_skin_is_shared_among_its_bones_in_the_start_pose(scene):
    rig = armature("Rig", {"a": ((0, 0, 0), (1, 0, 0), ""), "b": ((1, 0, 0), (3, 0, 0), "a")})
    rings = [(x, y, z) for x in (0, 1, 3) for y, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    walls = [
        (r + i, r + (i + 1) % 4, r + 4 + (i + 1) % 4, r + 4 + i) for r in (0, 4) for i in range(4)
    ]
    skin = mesh_object(
        "Skin", np.multiply(rings, (1, 0.5, 0.5)), [*walls, (3, 2, 1, 0), (8, 9, 10, 11)]
    )
    skin.vertex_groups.new(name="a").add(range(8), 1, "REPLACE")
    skin.vertex_groups.new(name="b").add(range(4, 12), 1, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    skin.modifiers.new("Triangulate", "TRIANGULATE")
    key(rig, 'pose.bones["b"].rotation_quaternion', {1: (1, 1, 0, 0), 9: (1, 0, 0, 0)})
    centre = (world(rig.pose.bones["b"], 1) @ (0, 1, 0, 1))[:3]
    scene.frame_set(6)
    api.mechanism_from_armature(rig)

    a, b = read_rig(scene).mechanism.bodies

    assert (a.mass, b.mass) == pytest.approx((1000, 2000), rel=1e-5)
    assert b.com == pytest.approx(centre, abs=1e-5)
    assert skin.modifiers["Armature"].show_viewport


def test_a_material_sets_the_density_and_a_millimetre_scene_scales_the_volume(scene):
    scene.unit_settings.scale_length = 0.001
    api.add_body(box(size=(100, 100, 100))).material = "STEEL"
    assert measured()[0].mass == pytest.approx(7.85)
