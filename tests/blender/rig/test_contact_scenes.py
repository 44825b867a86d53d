"""Contact, curves to run on and letting go, from the sidebar and from Python."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.scenes import G, armature, box, key, linked, path_of, pendulum, seconds, select, world
from trunnion import TrunnionError, api
from trunnion.examples import add_example, touching, walker
from trunnion.scene.bake.changes import is_outdated
from trunnion.scene.rig.reading import read_rig


def body(made, **settings):
    api.add_body(made, **settings)
    return made


def sphere(name="Ball", location=(0, 0, 1.1), radius=0.1):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, location=location)
    bpy.context.object.name = name
    return bpy.context.object


def shape_types(scene):
    return {each.name: each.type for each in read_rig(scene).mechanism.shapes}


def empty_the(scene):
    bpy.data.batch_remove(list(scene.objects))


@pytest.mark.parametrize("metres", [1.0, 0.01])
def test_the_button_makes_a_ball_bounce_on_the_floor(scene, metres):
    scene.unit_settings.scale_length, scene.frame_end = metres, 30
    gravity = np.linalg.norm(read_rig(scene).mechanism.gravity)
    ball = body(sphere(location=(0, 0, 1.1 / metres), radius=0.1 / metres))
    select(ball)
    bpy.ops.trunnion.add_contact()
    bpy.context.object.trunnion_contact.bounce = 0.7
    assert not api.bake()
    top = 1 + 24 * 1.7 * np.sqrt(2 / gravity)
    assert world(ball, top)[2, 3] * metres - 0.1 == pytest.approx(0.49, rel=0.01)


def test_blenders_primitives_are_known_and_the_rest_stay_meshes(scene):
    add, wanted = bpy.ops.mesh, {"The Floor": "plane"}
    for make, kind in (
        (add.primitive_ico_sphere_add, "sphere"),
        (add.primitive_cylinder_add, "cylinder"),
        (add.primitive_cube_add, "box"),
        (add.primitive_cone_add, "mesh"),
        (add.primitive_torus_add, "mesh"),
        (add.primitive_monkey_add, "mesh"),
    ):
        make(location=(0, 0, 3), rotation=(0.3, 0.5, 0.7))
        wanted[body(bpy.context.object).name] = kind
    api.add_contact(list(scene.objects))
    assert shape_types(scene) == wanted

    scene.objects["Icosphere"].scale = (1, 1, -2)
    scene.objects["Cube"].modifiers.new("Round", "BEVEL")
    api.set_contact_shape(scene.objects["Cone"], "cylinder")
    api.set_contact_shape(scene.objects["Torus"], "none")
    del wanted["Torus"]
    assert shape_types(scene) == wanted | {"Icosphere": "mesh", "Cube": "mesh", "Cone": "cylinder"}


def test_a_ball_comes_to_rest_in_the_hole_of_a_torus(scene):
    scene.frame_end = 8
    bpy.ops.mesh.primitive_torus_add(major_radius=0.3, minor_radius=0.1, minor_segments=32)
    torus, ball = bpy.context.object, body(sphere(location=(0, 0, 0.42), radius=0.4))
    select(ball, torus)
    bpy.ops.trunnion.add_contact()
    api.bake()
    assert world(ball, 8)[:3, 3] == pytest.approx([0, 0, 0.4], abs=3e-3)


@pytest.mark.slow
def test_a_collection_stacks_and_survives_export_and_import(scene, tmp_path):
    scene.frame_end = 5
    crates = [body(box(f"Crate {n}", (0.2, 0.2, 0.2), (0, 0, 1.101 + 0.201 * n))) for n in range(3)]
    select(*crates)
    bpy.ops.trunnion.add_contact()
    api.add_contact(bpy.context.object.trunnion_contact.collection, floor=1.0, static_friction=0.9)
    api.export_mechanism(tmp_path / "stack.json")
    for _ in range(2):
        api.bake()
        heights = [world(scene.objects[f"Crate {n}"], 5)[2, 3] for n in range(3)]
        assert heights == pytest.approx([1.1, 1.3, 1.5], abs=1e-4)
        empty_the(scene)
        api.import_mechanism(tmp_path / "stack.json")


def test_a_contact_survives_export_and_import(scene, tmp_path):
    scene.frame_end = 12
    balls = [body(sphere(f"Ball {n}", (n / 4, 0, 0.7))) for n in range(2)]
    api.add_contact(balls, box("Table"), bounce=0.0)
    api.export_mechanism(tmp_path / "table.json")
    empty_the(scene)
    api.import_mechanism(tmp_path / "table.json")
    api.bake()
    assert world(scene.objects["Ball 1"], 12)[:3, 3] == pytest.approx([0.25, 0, 0.6], abs=1e-4)


def test_a_keyed_object_pushes_a_body_and_children_touch_too(scene):
    scene.frame_end, scene.use_gravity = 25, False
    pusher, puck = box("Pusher", (0.2, 1, 1)), body(box("Puck", (0.2, 0.2, 0.2), (1, 0, 0)))
    box("Nose", (0.4, 0.1, 0.1), (-0.3, 0, 0)).parent = puck
    key(pusher, "location", {1: 0.0, 25: 1.0}, "LINEAR", 0)
    api.add_contact(pusher, puck, bounce=0.5)
    api.bake()
    assert world(puck, 25)[0, 3] == pytest.approx(1 + 0.6 * 1.5, rel=0.01)


def test_a_bare_bone_falls_on_the_floor_as_a_capsule(scene):
    scene.frame_end = 24
    rig = armature("Rig", {"Bone": ((0, 0, 0.2), (0, 1, 0.2), None)})
    api.add_contact(body(rig.pose.bones["Bone"]))
    api.bake()
    assert world(rig.pose.bones["Bone"], 24)[2, 3] == pytest.approx(0.05, abs=1e-4)


@pytest.mark.slow
def test_a_car_that_is_rolled_over_lands_on_its_body(scene):
    scene.frame_end = 72
    hull, wheels = box("Body", (4, 1.6, 1), (0, 0, 0.9)), []
    for place in ((x, y, 0.33) for x in (-1.3, 1.3) for y in (-0.9, 0.9)):
        bpy.ops.mesh.primitive_cylinder_add(
            radius=0.33, depth=0.2, location=place, rotation=(np.pi / 2, 0, 0)
        )
        wheels.append(bpy.context.object)
    bpy.ops.mesh.primitive_grid_add(size=60)
    api.make_car(hull, wheels, terrain=bpy.context.object, collide=True)
    shove = [(0, 0), (0.2, 25e3), (0.5, 25e3), (0.6, 0)]
    api.add_force(hull, point=hull.location, torque=(shove, 0, 0))
    api.bake()
    poses = np.array([world(hull, frame) for frame in range(1, 73)])
    assert poses[:, 2, 2].min() < -0.9
    lowest = poses[:, 2, 3] - np.abs(poses[:, 2, :3]) @ (2, 0.8, 0.5)
    assert -0.012 < lowest.min() < 0


def test_a_contact_measures_the_weight_that_it_carries(scene):
    scene.frame_end = 5
    contact = api.add_contact(body(sphere(location=(0, 0, 0.1)), mass=3.0), bounce=0.0)
    api.bake()
    assert api.measure("REPORT", contact, report="force")[-1] == pytest.approx(
        [0, 0, 3 * G, 3 * G], abs=0.03
    )


def test_a_bake_is_outdated_by_a_moved_obstacle_but_not_by_a_new_name(scene):
    scene.frame_end = 5
    ball, table = body(sphere()), box("Table")
    api.add_contact(ball, table)
    api.bake()
    table.name = "Desk"
    assert not is_outdated(scene)
    table.location.z = 0.1
    assert is_outdated(scene)


def test_faulty_contacts_name_what_is_wrong(scene):
    ball, table = sphere(), box("Table")
    for arguments, settings, message in (
        ((ball, ball), {}, "'Ball' cannot touch itself"),
        ((ball,), {"bounce": 2}, "bounce is 2"),
        (([ball, table], "floor"), {}, "Expected an object"),
    ):
        with pytest.raises(TrunnionError, match=message):
            api.add_contact(*arguments, **settings)
    assert len(scene.objects) == 2
    assert not bpy.data.collections
    contact = api.add_contact(ball, table)
    with pytest.raises(TrunnionError, match="make 'Ball' a body"):
        api.bake()
    api.add_body(ball)
    contact.trunnion_contact.other_part.object = linked("Nothing")
    with pytest.raises(TrunnionError, match="'Nothing' has no faces"):
        api.bake()


@pytest.mark.parametrize("kind", ["bezier", "nurbs"])
def test_a_bead_runs_round_a_bevelled_circle_and_the_file_keeps_it(scene, kind, tmp_path):
    scene.frame_end, scene.use_gravity = 49, False
    getattr(bpy.ops.curve, f"primitive_{kind}_circle_add")(location=(0, 0, 2))
    hoop = bpy.context.object
    hoop.data.resolution_u = 64
    radius = np.linalg.norm([each.co for each in hoop.to_mesh().vertices], axis=1)
    hoop.data.bevel_depth, hoop.data.resolution_u = 0.1, 2
    select(hoop, body(box("Bead", (0.1, 0.1, 0.1), (radius.mean(), 0, 2))))
    bpy.ops.trunnion.add_curve_joint()
    api.set_drive(bpy.context.object, speed=np.pi * radius.mean())
    api.export_mechanism(tmp_path / "hoop.json")
    for _ in range(2):
        api.bake()
        places = path_of(scene.objects["Bead"], range(1, 50, 4)) - (0, 0, 2)
        slack = float(np.ptp(radius)) + 1e-3
        assert np.linalg.norm(places, axis=1) == pytest.approx(radius.mean(), abs=slack)
        assert places[6] == pytest.approx(-places[0], abs=0.02)
        assert places[-1] == pytest.approx(places[0], abs=0.02)
        empty_the(scene)
        api.import_mechanism(tmp_path / "hoop.json")


def test_a_bead_keeps_to_the_straights_of_a_poly_curve_and_stops_at_its_end(scene):
    scene.frame_end = 48
    wire = linked("Wire", bpy.data.curves.new("Wire", "CURVE"))
    wire.data.dimensions = "3D"
    points = wire.data.splines.new("POLY").points
    points.add(2)
    points.foreach_set("co", [-3, 0, 4, 1, 0, 0, 0, 1, 1, 0, -0.5, 1])
    bead = body(box("Bead", (0.1, 0.1, 0.1), (-1.5, 0, 2)))
    api.add_joint("curve", wire, bead, point=bead.location)
    api.bake()
    assert world(bead, 13)[:3, 3] == pytest.approx(
        (-1.5, 0, 2) + G / 50 * np.array([3, 0, -4]), abs=1e-3
    )
    assert world(bead, 48)[:3, 3] == pytest.approx([1, 0, -0.5], abs=1e-3)
    with pytest.raises(TrunnionError, match="'Bead' is not a curve"):
        api.add_joint("curve", bead, None, point=(0, 0, 0))


def test_a_joint_lets_go_on_its_frame_and_the_file_keeps_it(scene, tmp_path):
    _, hinge = pendulum()
    hinge.trunnion_joint.type = "FIXED"
    api.set_release(hinge, frame=13)
    api.export_mechanism(tmp_path / "drop.json")
    for _ in range(2):
        api.bake()
        assert path_of(scene.objects["Arm"], [13, 25])[:, 2] == pytest.approx([0, -G / 8], abs=1e-3)
        empty_the(scene)
        api.import_mechanism(tmp_path / "drop.json")


@pytest.mark.parametrize("load", ["force", "torque"])
@pytest.mark.parametrize(("share", "drop"), [(1.01, 0.0), (0.99, G / 2)])
def test_a_bracket_breaks_only_above_its_load(load, share, drop):
    arm, hinge = pendulum()
    hinge.trunnion_joint.type = "FIXED"
    api.set_release(hinge, **{load: share * 20 * G * (1.0 if load == "force" else 0.5)})
    api.bake()
    assert world(arm, 25)[2, 3] == pytest.approx(-drop, abs=1e-3)


def test_a_keyed_ball_is_thrown_lands_and_gets_its_keys_back(scene):
    scene.frame_end = 60
    ball = body(sphere(), animated=True)
    key(ball, "location", {1: (0, 0, -0.5), 25: (2, 0, 2.5)}, "LINEAR")
    api.set_release(ball, frame=13)
    api.add_contact(ball, friction=0.0, bounce=0.0)
    api.bake()
    thrown = [[0.5, 0, 0.25], [2, 0, 2.5 - G / 8], [2 * seconds(60), 0, 0.1]]
    assert path_of(ball, [7, 25, 60]) == pytest.approx(np.array(thrown), abs=2e-3)
    api.clear_bake()
    assert world(ball, 60)[:3, 3] == pytest.approx([2, 0, 2.5])
    with pytest.raises(TrunnionError, match="only a joint can break"):
        api.set_release(ball, force=1.0)


def test_the_cam_example_lifts_its_follower_as_drawn(scene):
    scene.frame_end = 16
    add_example("cam_and_follower")
    api.bake()
    frames = np.arange(1, 17, 3)
    heights = path_of(scene.objects["Follower"], frames)[:, 2]
    assert heights - heights[0] == pytest.approx(
        touching.lift_at(np.pi * seconds(frames)), abs=5e-4
    )


def test_a_ball_comes_to_rest_on_default_settings(scene):
    scene.frame_end = 150
    ball = body(sphere(location=(0, 0, 0.1)), velocity=(0.3, 0, 0))
    contact = api.add_contact(ball).trunnion_contact
    api.bake()
    # It skids until it rolls at 5/7 of its speed.
    distance = (0.3 * 5 / 7) ** 2 * 1.4 / (2 * 0.01 * G) + 12 * 0.3**2 / (49 * 0.5 * G)
    assert world(ball, 120)[0, 3] == pytest.approx(distance, rel=0.03)
    assert world(ball, 150) == pytest.approx(world(ball, 120), abs=1e-6)
    contact.rolling = 0.0
    assert is_outdated(scene)


def test_a_cradle_placed_by_eye_sends_out_its_last_ball(scene):
    scene.frame_end = 26
    places = (-0.05, 0.2, 0.4003, 0.6001, 0.8001)
    balls = [body(sphere(f"Ball {n}", (x, 0, 0)), mass=1.0) for n, x in enumerate(places)]
    for ball, x in zip(balls, (-0.001, *places[1:]), strict=True):
        api.add_joint("revolute", None, ball, point=(x, 0, 1), axis=(0, 1, 0))
    api.add_contact(balls, balls, bounce=1.0, friction=0.0)
    api.bake()
    moves = [world(ball, 26)[0, 3] - x for ball, x in zip(balls, (0.0, *places[1:]), strict=True)]
    assert moves[-1] == pytest.approx(0.049, rel=0.01)
    assert moves[:-1] == pytest.approx([0.0] * 4, abs=1.5e-3)


def test_the_geneva_example_indexes_and_locks_against_a_torque(scene):
    scene.frame_end = 40
    add_example("geneva_drive")
    wheel = scene.objects["Star Wheel"]
    api.add_force(wheel, point=wheel.location, torque=(0, 20, 0))
    assert not api.bake()
    turns = [world(wheel, frame) for frame in (8, 16, 34, 40)]
    angles = [np.arctan2(X[2, 0], X[0, 0]) for X in turns]
    assert angles == pytest.approx(np.array([0, 0, 2, 2]) * np.pi / touching.SLOTS, abs=0.01)


@pytest.mark.slow
def test_the_walker_example_walks_upright(scene):
    scene.frame_end = round(1 + 24 * 2 * np.pi / walker.SPEED)
    add_example("jansen_walker")
    start = world(scene.objects["Frame"], 1)
    api.bake()
    end = world(scene.objects["Frame"], scene.frame_end)
    assert abs(end[0, 3] - start[0, 3]) > 1.0
    assert end[1:3, 3] == pytest.approx(start[1:3, 3], abs=0.03)
    assert end[2, 2] > 0.99


def lift(kind):
    """A solid that stands on z = 0 with its origin there, and is 1 m high."""
    add = {"box": "cube", "mesh": "cone", "cylinder": "cylinder"}.get(kind, "uv_sphere")
    getattr(bpy.ops.mesh, f"primitive_{add}_add")(
        **{"radius2": 0.9, "vertices": 5} if kind == "mesh" else {}
    )
    made = bpy.context.object
    made.data.transform(Matrix.Translation((0, 0, 0.5)) @ Matrix.Scale(0.5, 4))
    return made


@pytest.mark.parametrize(
    ("kind", "grown", "is_child"),
    [
        ("box", (1, 1, 2), False),
        ("box", (1, 1, 2), True),
        ("mesh", (1.5, 1, 2), False),
        ("cylinder", (1, 1, 0.5), False),
        ("sphere", (2, 2, 2), False),
        ("egg", (1, 1, 2), False),
    ],
)
def test_a_shape_whose_scale_is_keyed_lifts_what_rests_on_it(scene, kind, grown, is_child):
    scene.frame_end, below = 25, lift(kind)
    below.rotation_euler.z = 0.3
    api.add_body(plate := box("Plate", (0.4, 0.4, 0.2), (0, 0, 1.1)), mass=1)
    api.add_joint("prismatic", None, plate, point=(0, 0, 1.1), axis=(0, 0, 1))
    if is_child:
        below.parent = box("Base", location=(0, 0, 0), size=(3, 3, 0.1))
    key(below, "scale", {1: (1, 1, 1), 25: grown})
    api.add_contact(plate, below.parent or below, bounce=0)
    api.bake()
    frames = [5, 13, 19.5, 25]
    tops = path_of(below, frames, (0, 0, 1))[:, 2]
    assert path_of(plate, frames)[:, 2] == pytest.approx(tops + 0.1, abs=1e-3)
    assert not api.is_outdated()


def test_a_growing_shape_throws_a_ball_at_its_own_speed_also_from_a_file(scene, tmp_path, backend):
    scene.frame_end, scene.use_gravity = 13, False
    ram, ball = lift("box"), lift("sphere")
    ball.name, ball.location.z = "Ball", 1.25
    api.add_body(ball, mass=1)
    key(ram, "scale", {1: 1.0, 25: 3.0}, "LINEAR", index=2)
    api.add_contact(ball, ram, bounce=0.5, friction=0)
    api.export_mechanism(tmp_path / "ram.json")
    for is_imported in (False, True):
        if is_imported:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            api.import_mechanism(tmp_path / "ram.json")
        bpy.context.scene.trunnion.backend = backend.upper()
        api.bake()
        heights = path_of(bpy.data.objects["Ball"], [7, 13])[:, 2]
        assert np.diff(heights) / 0.25 == pytest.approx(2 * 1.5, rel=0.01)


def skinned_bones(scene):
    """Two loose bones 0.4 m up, in blocks of one skin that are 0.4 and 0.6 m thick."""
    scene.frame_end = 30
    spans = {"Thin": ((0, 0, 0.4), (0, 1, 0.4), None), "Thick": ((2, 0, 0.4), (2, 1, 0.4), None)}
    rig = armature("Rig", spans)
    skin, other = box("Skin", (1, 1, 0.4), (0, 0.5, 0.4)), box("Other", (1, 1, 0.6), (2, 0.5, 0.4))
    select(skin, other)
    bpy.context.view_layer.objects.active = skin
    bpy.ops.object.join()
    for index, name in enumerate(spans):
        skin.vertex_groups.new(name=name).add(range(8 * index, 8 * index + 8), 1.0, "REPLACE")
        body(rig.pose.bones[name])
    skin.modifiers.new("Armature", "ARMATURE").object = skin.parent = rig
    return rig, skin


@pytest.mark.parametrize("chosen", ["bones", "armature", "skin"])
def test_a_bone_lands_on_the_skin_that_is_weighted_to_it(scene, chosen):
    rig, skin = skinned_bones(scene)
    for each in {"bones": rig.pose.bones, "armature": [rig], "skin": [skin]}[chosen]:
        api.add_contact(each, bounce=0)
    api.bake()
    assert [world(each, 30)[2, 3] for each in rig.pose.bones] == pytest.approx([0.2, 0.3], abs=1e-4)
    assert not is_outdated(scene)
    skin.data.vertices[0].co.z -= 0.1
    assert is_outdated(scene)


def test_a_shape_that_is_chosen_for_a_bone_stands_in_for_its_skin(scene):
    rig, _ = skinned_bones(scene)
    proxy = box("Proxy", (1, 1, 0.2), (0, -0.5, 0))
    proxy.parent, proxy.parent_type, proxy.parent_bone = rig, "BONE", "Thin"
    proxy.trunnion_shape = "BOX"
    api.add_contact(rig, bounce=0)
    api.bake()
    assert [world(each, 30)[2, 3] for each in rig.pose.bones] == pytest.approx([0.1, 0.3], abs=1e-4)
