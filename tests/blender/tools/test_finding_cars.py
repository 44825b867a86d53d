"""Select all, Make Car, Bake: on models with the troubles that downloaded ones have."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.car_models import (
    HUBS,
    OUTLINE,
    WIDTH,
    R,
    assert_drives,
    circle,
    disc,
    door,
    farthest_from,
    ground,
    join,
    move_all,
    parent,
    path_through,
    points_of,
    press_make_car,
    prism,
    rendered,
    saloon,
    state,
    tyre_count,
)
from support.scenes import armature, box, key, linked, mesh_object, select, world
from trunnion import TrunnionError, api
from trunnion.scene.tools.vehicles.listing import groups_of


def plain():
    saloon()
    door()


def one_mesh():
    body, wheels = saloon()
    join(wheels[2], body, *wheels[:2], wheels[3], door())


def one_mesh_of_loose_triangles():
    one_mesh()
    bpy.context.object.modifiers.new("Split", "EDGE_SPLIT").split_angle = 0
    bpy.ops.object.convert(target="MESH")


def four_wheels_in_one_object():
    join(*saloon()[1])


def wheels_of_many_objects():
    for wheel in saloon()[1]:
        hub = np.array(wheel.location)
        disc("Rim", hub, 0.2, 0.24)
        disc("Disc", hub, 0.15, 0.02)
        for x, z in circle(0.07, 5):
            box("Nut", (0.02,) * 3, hub + (x, 0.12 * np.sign(hub[1]), z))


def tyres_of_loose_blocks():
    body, wheels = saloon()
    for wheel in wheels:
        wheel.data.transform(Matrix.Diagonal((0.7, 1, 0.7, 1)))
        for at in np.arange(12) * np.pi / 6:
            outline = [*circle(R, 3, at, at + 0.4), *circle(0.25, 2, at, at + 0.4)[::-1]]
            join(wheel, prism("Block", outline, -0.1, 0.1, wheel.location))
    join(body, *wheels)


def linked_duplicates_with_negative_scales():
    wheels = saloon()[1]
    for wheel in wheels[1::2]:
        wheel.data, wheel.scale = wheels[0].data, (-1, -1, -1)


def mirrored_wheels():
    body, wheels = saloon()
    for wheel, other in zip(wheels[::2], wheels[1::2], strict=True):
        bpy.data.objects.remove(other)
        mirror = wheel.modifiers.new("Mirror", "MIRROR")
        mirror.use_axis, mirror.mirror_object = (False, True, False), body
        wheel.modifiers.new("Bevel", "BEVEL").width = 0.02


def half_a_car_mirrored_about_its_root():
    root, body = linked("Root"), prism("Body", OUTLINE, 0, 0.6)
    half = parent(root, join(body, *(disc("Wheel", hub) for hub in HUBS[::2]))).children[0]
    mirror = half.modifiers.new("Mirror", "MIRROR")
    mirror.use_axis, mirror.mirror_object = (False, True, False), root


def instance(name, objects, location=(0, 0, 0)):
    made = linked(name, None, location)
    made.instance_type, made.instance_collection = "COLLECTION", bpy.data.collections.new(name)
    for each in objects:
        made.instance_collection.objects.link(each)
        bpy.context.scene.collection.objects.unlink(each)
    return made


def wheels_that_are_instances():
    prism("Body", OUTLINE, -0.6, 0.6)
    first = instance("Wheel", [disc("Tyre", (0, 0, 0)), disc("Rim", (0, 0, 0), 0.2, 0.24)], HUBS[0])
    for hub in HUBS[1:]:
        bpy.context.scene.collection.objects.link(other := first.copy())
        other.location = hub


def the_whole_car_an_instance():
    body, wheels = saloon()
    instance("Car", [join(body, wheels[0]), *wheels[1:]])


def skinned():
    body, wheels = saloon()
    bones = {f"b{n}": (hub, np.add(hub, (0, 0.2, 0)), "root") for n, hub in enumerate(HUBS)}
    rig = armature("Rig", {"root": ((0, 0, 0.5), (0, 1, 0.5), None)} | bones)
    for each, name in zip([body, *wheels], ["root", *bones], strict=True):
        each.vertex_groups.new(name=name).add(range(len(each.data.vertices)), 1, "REPLACE")
    join(body, *wheels).modifiers.new("Skin", "ARMATURE").object = rig
    return rig, body


def a_skinned_instance():
    instance("Car", skinned())


def skinned_all_to_one_bone():
    rig, body = skinned()
    body.vertex_groups.clear()
    body.vertex_groups.new(name="root").add(range(len(body.data.vertices)), 1, "REPLACE")
    parent(rig, body)


def an_importers_hierarchy():
    body, wheels = saloon()
    root, inner = linked("Root"), linked("Inner")
    root.scale, root.rotation_euler = (0.01,) * 3, (np.pi / 2, 0, 0)
    parent(root, inner, door())
    parent(inner, body, *(parent(linked("Pivot", None, each.location), each) for each in wheels))


def unevenly_scaled_parents():
    body, wheels = saloon()
    holder = linked("Holder")
    holder.scale = (1, 2, 0.5)
    parent(holder, body, *wheels)
    parent(holder, ground(xs=(-300, -200)))
    return [bpy.data.objects["Road"]]


def the_body_a_child_of_a_wheel():
    body, wheels = saloon()
    parent(wheels[0], body)


def wheels_that_spin_already():
    for wheel in saloon()[1]:
        key(wheel, "rotation_euler", {1: 0.0, 25: 3.0}, index=1)


def held_by_constraints():
    body, wheels = saloon()
    for each in (*wheels, door()):
        each.constraints.new("CHILD_OF").target = body


def the_body_held_by_an_empty():
    body, wheels = saloon()
    parent(body, *wheels).constraints.new("CHILD_OF").target = linked("Root")


def the_body_held_by_a_small_part():
    body, _ = saloon()
    body.constraints.new("CHILD_OF").target = door()


def rigid_bodies():
    body, wheels = saloon()
    select(body, *wheels, door())
    bpy.ops.rigidbody.objects_add()


def spares_lamps_and_a_steering_wheel():
    saloon()
    disc("Wheel", (-2.42, 0, 0.7)).rotation_euler.z = np.pi / 2
    for side in (1, -1):
        disc("Wheel", (0.3, 0.72 * side, 0.8))
        disc("Lamp", (2.0, 0.4 * side, 0.5), 0.1, 0.1).rotation_euler.z = np.pi / 2
    disc("Steering", (0.4, 0.3, 0.9), 0.18, 0.03).rotation_euler = (0.4, 0, np.pi / 2)


def wheels_fused_to_their_axles():
    prism("Body", OUTLINE, -0.6, 0.6)
    for x in (1.3, -1.4):
        rings = [(0.86, R), (0.64, R), (0.64, 0.04), (-0.64, 0.04), (-0.64, R), (-0.86, R)]
        vertices = [(a, y, b) for y, radius in rings for a, b in circle(radius, 12)]
        faces = [
            (i, i - i % 12 + (i + 1) % 12, i - i % 12 + (i + 1) % 12 + 12, i + 12)
            for i in range(60)
        ]
        data = bpy.data.meshes.new("Axle")
        data.from_pydata(vertices, [], [*faces, range(12), range(60, 72)])
        linked("Axle", data, (x, 0, R))


MODELS = [
    plain,
    one_mesh,
    one_mesh_of_loose_triangles,
    four_wheels_in_one_object,
    wheels_of_many_objects,
    tyres_of_loose_blocks,
    linked_duplicates_with_negative_scales,
    mirrored_wheels,
    half_a_car_mirrored_about_its_root,
    wheels_that_are_instances,
    the_whole_car_an_instance,
    skinned,
    a_skinned_instance,
    skinned_all_to_one_bone,
    an_importers_hierarchy,
    unevenly_scaled_parents,
    the_body_a_child_of_a_wheel,
    wheels_that_spin_already,
    held_by_constraints,
    the_body_held_by_an_empty,
    the_body_held_by_a_small_part,
    rigid_bodies,
    spares_lamps_and_a_steering_wheel,
]


@pytest.mark.parametrize("model", MODELS)
def test_a_model_drives_whole_and_is_given_back(model):
    scenery = model()
    scenery = scenery if isinstance(scenery, list) else ()
    before, look = state(), rendered(1)

    car = press_make_car()

    assert tyre_count() == 4
    assert farthest_from(rendered(1), look) < 1e-4
    assert_drives(but=scenery)
    assert not api.is_outdated()
    api.remove_car(car)
    assert state() == before


@pytest.mark.parametrize("model", [one_mesh, mirrored_wheels, skinned, an_importers_hierarchy])
def test_names_heading_and_size_have_no_say(scene, model):
    model()
    for each in scene.objects:
        each.name = "Object"
    placed = (
        Matrix.Translation((300, -200, 50)) @ Matrix.Rotation(2.2, 4, "Z") @ Matrix.Scale(100, 4)
    )
    move_all(placed)
    car = press_make_car()
    assert car.trunnion_car.size == pytest.approx(4.3, rel=1e-3)
    assert_drives(placed=placed)


@pytest.mark.parametrize("turn", [("Y", 1), ("Y", -1), ("X", 1)])
def test_a_model_that_was_imported_on_its_end_or_its_side_is_stood_up(turn):
    plain()
    move_all(Matrix.Rotation(turn[1] * np.pi / 2, 4, turn[0]))
    before = state()
    car = press_make_car()
    shift = rendered(1).min(axis=0) - (-2.3, -0.86, 0.0)
    assert shift[2] == pytest.approx(0, abs=1e-4)
    assert_drives(placed=Matrix.Translation(shift))
    api.remove_car(car)
    assert state() == before


def test_wheels_that_are_fused_to_an_axle_are_cut_from_it():
    wheels_fused_to_their_axles()
    car = press_make_car()
    api.bake()
    assert tyre_count() == 4
    assert world(car, 25)[0, 3] - world(car, 1)[0, 3] == pytest.approx(10, abs=0.05)


def test_a_wheel_on_a_bone_of_its_own_is_turned_by_it(scene):
    rig, body = skinned()
    data = body.data
    press_make_car()
    assert_drives()
    assert body.data == data
    assert world(rig.pose.bones["b0"], 25)[:3, 3] == pytest.approx((11.3, 0.75, R), abs=0.03)


def test_a_split_keeps_materials_uvs_and_normals(scene):
    body, wheels = saloon()
    for index, each in enumerate([body, *wheels]):
        each.data.materials.append(bpy.data.materials.new(f"Paint {index}"))
        each.data.uv_layers.new()
    whole, random = join(body, *wheels).data, np.random.default_rng(1)
    whole.uv_layers[0].data.foreach_set("uv", random.random(2 * len(whole.loops)))
    whole.shade_smooth()
    normals = np.array([each.vector for each in whole.corner_normals])
    whole.normals_split_custom_set(normals + 0.2 * random.random(normals.shape))

    def corners():
        found = {}
        for each in (
            each for each in scene.objects if each.type == "MESH" and not each.hide_render
        ):
            data = each.data
            for face in data.polygons:
                for at in face.loop_indices:
                    point = each.matrix_world @ data.vertices[data.loops[at].vertex_index].co
                    paint = each.material_slots[face.material_index].name
                    found[paint, data.uv_layers[0].data[at].uv[:]] = [
                        *point,
                        *data.corner_normals[at].vector,
                    ]
        return found

    before = corners()
    press_make_car()
    after = corners()
    assert after.keys() == before.keys()
    assert np.array([after[each] for each in before]) == pytest.approx(
        np.array([*before.values()]), abs=2e-3
    )


@pytest.mark.parametrize("what", ["root", "collection", "active collection", "body", "wheels"])
def test_any_way_of_choosing_the_model_finds_all_of_it(scene, what):
    body, wheels = saloon()
    root = parent(linked("Root"), body, *wheels)
    door()
    group = bpy.data.collections.new("Car")
    scene.collection.children.link(group)
    for each in (root, body, *wheels):
        group.objects.link(each)
    if what == "active collection":
        select()
        layer = bpy.context.view_layer
        layer.active_layer_collection = layer.layer_collection.children["Car"]
        bpy.ops.trunnion.make_car()
    else:
        api.make_car(
            {"root": root, "collection": group, "body": body, "wheels": wheels}[what], speed=10
        )
    assert_drives()


def test_the_default_cube_camera_and_light_stay_where_they_are(scene):
    plain()
    cube = box("Cube", (2, 2, 2))
    camera = linked("Camera", bpy.data.cameras.new("Camera"), (7, -7, 5))
    lamp = linked("Lamp", bpy.data.lights.new("Lamp", "SPOT"), (1.9, 0.4, 0.5))
    press_make_car()
    assert_drives(but=[cube])
    assert [world(each, 25)[0, 3] for each in (cube, camera, lamp)] == pytest.approx(
        [0, 7, 11.9], abs=0.05
    )


@pytest.mark.parametrize("as_one_mesh", [False, True])
def test_callipers_and_mudguards_steer_with_their_wheel_but_do_not_spin(scene, as_one_mesh):
    body, wheels = saloon()
    block = box("Block", (0.08, 0.05, 0.14), np.add(HUBS[0], (-0.15, -0.08, 0)))
    arc = [*circle(0.4, 8, 0.3, 2.8), *circle(0.38, 8, 0.3, 2.8)[::-1]]
    guard = prism("Arc", arc, -0.11, 0.11, HUBS[0])
    wing = prism("Arc", arc, -0.1, 0.17, HUBS[1])  # it reaches the body
    bpy.context.view_layer.update()
    marks = [points_of(each)[0] for each in (block, guard, wing)]
    if as_one_mesh:
        join(body, *wheels, block, guard, wing)
    scene.frame_end = 25
    car = press_make_car(speed=2)
    car.trunnion_driver.steer = 0.3
    rest, X_rest = rendered(1), world(car)
    api.bake()

    seen = np.c_[rendered(25), np.ones(len(rest))] @ (X_rest @ np.linalg.inv(world(car))).T
    for mark, hub, steers in zip(
        marks, (HUBS[0], HUBS[0], HUBS[1]), (True, True, False), strict=True
    ):
        before, after = mark - hub, seen[np.linalg.norm(rest - mark, axis=1).argmin(), :3] - hub
        turn = np.angle(complex(*after[:2]) / complex(*before[:2]))
        assert turn == pytest.approx(0.32 * steers, abs=0.02)
        assert after[2] == pytest.approx(before[2], abs=0.01)


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("suspension", ["simple", "double_wishbone"])
def test_wheels_modelled_steered_and_out_of_line_run_straight(scene, given, suspension):
    body, wheels = saloon()
    random = np.random.default_rng(3)
    for wheel, steer in zip(wheels, (0.2, 0.17, 0.0, 0.005), strict=True):
        wheel.rotation_euler.z = steer
        wheel.location = np.add(wheel.location, random.uniform(-0.015, 0.015, 3) * (1, 1, 0.2))
    before = state()
    scene.frame_end = 49
    car = api.make_car(
        *((body, wheels) if given else [[body, *wheels]]), speed=10, suspension=suspension
    )
    api.bake()
    assert world(body, 49)[:2, 3] == pytest.approx((20, 0), abs=0.05)
    assert np.ptp(points_of(wheels[0], 40.3)[:, 1]) == pytest.approx(WIDTH, abs=0.005)
    api.remove_car(car)
    assert state() == before


@pytest.mark.parametrize("given", [False, True])
def test_twin_wheels_turn_as_one(scene, given):
    body, wheels = saloon()
    twins = [disc("Twin", np.add(hub, (0, 0.25 * np.sign(hub[1]), 0))) for hub in HUBS[2:]]
    car = api.make_car(*((body, wheels + twins) if given else [scene.objects]), speed=10)
    assert tyre_count() == 4
    assert car.trunnion_car.preset == ("SALOON" if given else "TRUCK")
    assert_drives([*HUBS, *(tuple(each.location) for each in twins)])


@pytest.mark.parametrize("hubs", [[(1.3, 0, R), *HUBS[2:]], [*HUBS[:2], (-1.4, 0, R)]])
def test_a_three_wheeler_drives_and_turns(scene, hubs):
    body, _ = saloon(hubs)
    car = press_make_car(front="DOUBLE_WISHBONE", rear="DOUBLE_WISHBONE", speed=6)
    assert_drives(hubs, speed=6)
    api.change_car(
        car, path=path_through([(-3, 0, 0), (3, 0, 0), (8, 1, 0), (12, 4, 0), (20, 14, 0)])
    )
    scene.frame_end = 60
    assert not api.bake()
    assert world(body, 60)[1, 3] > 4 and world(body, 60)[2, 2] > 0.99


def found(car):
    return {each.label: set(each.objects) for each in groups_of(bpy.context.scene, car)}


def test_tiles_and_a_bump_are_the_road_and_the_car_is_not(scene):
    body, wheels = saloon()
    floor = box("Floor Pan", (3, 1.1, 0.01), (0, 0, 0.2))
    tiles = {box("Tile", (2, 2, 0.1), (x, y, -0.05)) for x in range(-6, 28, 2) for y in (-2, 0, 2)}
    bump = prism("Bump", [(-1.5, 0), (1.5, 0), (0.5, 0.1), (-0.5, 0.1)], -1.5, 1.5, (3.6, 0, 0))
    tree = box("Tree", (0.5, 0.5, 4), (10, 8, 2))
    scene.frame_end = 25
    car = press_make_car(speed=5)
    api.bake()

    assert found(car)["Body"] == {body, floor}
    assert found(car)["Road"] == {*tiles, bump}
    assert world(wheels[0], 12)[2, 3] == pytest.approx(R + 0.1, abs=0.02)
    assert world(tree, 25)[0, 3] == 10


def test_a_model_sunk_in_a_road_of_instances_is_lifted_onto_it(scene):
    saloon()
    tile = instance("Tile", [box("Slab", (12, 12, 0.1), (0, 0, 0.3))])
    scene.collection.objects.link(second := tile.copy())
    second.location.x = 12
    car = press_make_car()
    assert found(car)["Road"] == {tile, second}
    assert_drives(placed=Matrix.Translation((0, 0, 0.35)), but=[bpy.data.objects["Slab"]])


@pytest.mark.parametrize("has_path", [False, True])
@pytest.mark.parametrize("size", [5, 16])
def test_the_plane_that_a_model_is_shown_on_does_not_end_its_drive(scene, size, has_path):
    plain()
    if has_path:
        path_through([(-2, 0, 0), (60, 0, 0)])
    plane = box("Plane", (size, size, 0))
    press_make_car()
    assert_drives(but=[plane])


def test_a_ramp_alone_lies_on_level_ground(scene):
    _, wheels = saloon()
    prism("Ramp", [(6, 0), (20, 0), (20, 1.4)], -3, 3)
    scene.frame_end = 25
    press_make_car()
    api.bake()
    x, _, z = world(wheels[0], 25)[:3, 3]
    assert z == pytest.approx(R + 0.1 * (x - 6), abs=0.02)


def test_the_car_goes_to_its_path_and_a_curved_pipe_goes_with_it(scene):
    body, _ = saloon()
    pipe = path_through([(0, 0.3, 0.22), (-2.4, 0.3, 0.22)])
    pipe.data.bevel_depth = 0.03
    road, path = (
        ground(lambda x, y: 2.0, (20, 40), (0, 60)),
        path_through([(30, 2, 2), (30, 50, 2)]),
    )
    scene.frame_end = 25
    car = press_make_car()
    api.bake()
    assert (car.trunnion_driver.path, found(car)["Road"]) == (path, {road})
    assert world(pipe, 25) == pytest.approx(world(body, 25), abs=1e-5)
    assert world(body, 25)[[0, 2], 3] == pytest.approx((30, 2), abs=0.02)


@pytest.mark.parametrize("keyed", ["control", "body", "each part"])
def test_a_keyed_model_keeps_its_keys(scene, keyed):
    body, wheels = saloon()
    parts = [*wheels, door()]
    movers = {"control": [linked("Control")], "body": [body], "each part": [body, *parts]}[keyed]
    if keyed != "each part":
        parent(movers[0], *(each for each in (body, *parts) if each != movers[0]))
    for each in movers:
        key(each, "location", {1: each.location.x, 25: each.location.x + 7}, "LINEAR", index=0)
    before = state()
    car = press_make_car()
    assert_drives(speed=7)
    api.remove_car(car)
    assert state() == before


def test_two_cars_are_made_one_after_the_other(scene):
    body, _ = saloon()
    move_all(Matrix.Translation((0, 4, 0)))
    other, _ = saloon()
    with pytest.raises(TrunnionError, match=r"more than one vehicle.*select one at a time"):
        api.make_car(scene.objects)
    api.make_car([each for each in scene.objects if each.location.y > 2], speed=5)
    scene.frame_end = 25
    press_make_car()
    api.bake()
    assert [world(each, 25)[0, 3] for each in (body, other)] == pytest.approx([5, 10], abs=0.05)


def queue():
    saloon()
    move_all(Matrix.Translation((6, 0, 0)))
    saloon()


def off_its_terrain():
    one_mesh()
    ground(lambda x, y: 3.0, (20, 90), (20, 30))


def two_paths():
    one_mesh()
    path_through([(0, 1, 0), (40, 1, 0)]), path_through([(0, -1, 0), (40, -9, 0)])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (queue, "more than one vehicle"),
        (lambda: saloon(HUBS[:3]), "cannot stand on the 3 wheels in 'Wheel 0'"),
        (lambda: saloon(HUBS[::2]), "one behind the other, but no frame is between them"),
        (lambda: saloon([]), "no upright, round wheels in 'Body'"),
        (lambda: [disc("Wheel", hub) for hub in HUBS], "no body above the wheels"),
        (lambda: linked("Empty"), "no mesh in 'Empty'"),
        (two_paths, "could follow 'Path' and 'Path.001': select only one"),
        (off_its_terrain, "does not start over the terrain 'Road'. Move the car"),
    ],
)
def test_what_cannot_be_decided_is_refused_and_changes_nothing(scene, model, message):
    model()
    before = state()
    with pytest.raises(TrunnionError, match=message):
        api.make_car(scene.objects)
    assert state() == before


@pytest.mark.parametrize("has_plane", [False, True])
@pytest.mark.parametrize("sunk", [0.0, R])
def test_a_hump_that_was_imported_where_the_car_is_becomes_road(scene, has_plane, sunk):
    body, wheels = saloon()
    move_all(Matrix.Translation((0, 0, -sunk)))
    steps = np.linspace(-2.5, 2.5, 11)
    hump = ground(lambda x, y: np.maximum(0, 0.6 - 0.24 * np.hypot(x, y)), steps, steps, "Hump")
    road, scene.frame_end = {hump, ground()} if has_plane else {hump}, 49
    car = press_make_car(speed=5)
    api.bake()
    assert (found(car)["Body"], found(car)["Road"]) == ({body}, road)
    assert world(wheels[0], 1)[2, 3] == pytest.approx(R + 0.25, abs=0.04)
    assert world(wheels[0], 49)[2, 3] == pytest.approx(R, abs=0.02)
    assert world(body, 49)[0, 3] > 9 and world(hump, 49) == pytest.approx(np.eye(4))


@pytest.mark.parametrize("clicked", ["Body", "Wheel 3", "Door"])
def test_one_mesh_of_a_model_with_no_root_finds_that_car_and_no_other(scene, clicked):
    plain()
    own = set(scene.objects)
    move_all(Matrix.Translation((0, -3, 0)))
    other, _ = saloon()
    move_all(Matrix.Translation((0, 3, 0)))
    ground(lambda x, y: 9.0 * (x > 20), (-20, 20, 25), (-20, 20))
    api.make_car(scene.objects[clicked], speed=10)
    assert_drives(but=set(scene.objects) - own)
    assert world(other, 25)[:3, 3] == pytest.approx((0, 3, 0))


def test_the_buttons_speed_is_ten_metres_a_second_in_any_unit(scene):
    plain()
    scene.unit_settings.scale_length = 0.01
    move_all(placed := Matrix.Scale(100, 4))
    press_make_car()
    assert_drives(placed=placed)


@pytest.mark.parametrize("is_instance", [False, True])
def test_modifiers_are_built_into_a_split_mesh_as_they_render(scene, is_instance):
    mirrored_wheels()
    for wheel in (each for each in scene.objects if each.modifiers):
        wheel.modifiers.remove(wheel.modifiers["Bevel"])
        smooth = wheel.modifiers.new("Smooth", "SUBSURF")
        smooth.levels, smooth.render_levels, smooth.subdivision_type = 0, 2, "SIMPLE"
        wheel.modifiers.move(1, 0)
    if is_instance:
        instance("Car", list(scene.objects))
    before, car = state(), press_make_car()
    wheels = [each for label, own in found(car).items() if label[-2] == " " for each in own]
    assert [len(each.data.polygons) for each in wheels] == [4 * 6 * 24] * 4
    assert_drives()
    api.remove_car(car)
    assert state() == before and smooth.levels == 0


@pytest.mark.parametrize(("speed", "front"), [(-2, 0), (2, 0), (-12, 3)])
def test_slow_keys_may_be_those_of_a_car_that_reverses(scene, speed, front):
    body, wheels = saloon()
    key(parent(linked("Root"), body, *wheels), "location", {1: 0.0, 25: speed}, "LINEAR", index=0)
    assert found(press_make_car())["Front L"] == {wheels[front]}
    assert_drives(speed=speed)


@pytest.mark.parametrize(("has_wheel_bones", "steer"), [(True, 0), (True, 0.1), (False, 0)])
def test_a_model_whose_root_bone_is_keyed_keeps_those_keys(scene, has_wheel_bones, steer):
    (skinned if has_wheel_bones else skinned_all_to_one_bone)()
    rig = scene.objects["Rig"]
    parent(rig, door())
    key(rig, 'pose.bones["root"].location', {1: 0.0, 25: 7.0}, "LINEAR", index=0)
    for name in ("b0", "b1"):
        key(rig, f'pose.bones["{name}"].rotation_quaternion', {1: steer, 25: 0.0}, index=3)
    before, car = state(), press_make_car()
    assert scene.objects["Body"] in found(car)["Body"]
    assert_drives(speed=7)
    api.assign_to_car(car, scene.objects["Body"], "body")
    api.change_car(car, preset="sports")
    api.exaggerate_suspension(car, 2)
    assert_drives(speed=7)
    api.remove_car(car)
    assert state() == before


@pytest.mark.parametrize("heading", [0, np.pi])
def test_a_car_with_a_trailer_is_still_a_car_and_goes_first(heading):
    saloon()
    box("Trailer", (2, 1.2, 0.6), (-4.3, 0, 0.7)), box("Bar", (1.2, 0.1, 0.1), (-2.8, 0, 0.45))
    hubs = [(-4.3, side, R) for side in (0.75, -0.75)]
    for hub in hubs:
        disc("Wheel", hub)
    move_all(placed := Matrix.Rotation(heading, 4, "Z"))
    assert press_make_car().trunnion_car.preset == "SALOON"
    assert_drives([*HUBS, *hubs], placed)


@pytest.mark.parametrize("places", [[(0, -3)], [(1.3, -3)], [(6, 0)], [(0, -3), (-3, 2.5)]])
def test_tyres_that_stand_about_stay_where_they_are(places):
    _, wheels = saloon()
    loose = [disc("Tyre", (*place, R)) for place in places]
    car = press_make_car()
    assert tyre_count() == 4 and found(car)["Front L"] == {wheels[0]}
    assert_drives(but=loose)
    assert np.array([world(each, 25)[:2, 3] for each in loose]) == pytest.approx(np.array(places))


def on_crossed_axles():
    wheels = saloon()[1]
    wheels[0].location.z += 0.12
    wheels[3].location.z += 0.08
    ground()
    return wheels, [R] * 4


def with_a_wheel_hidden():
    wheels = saloon()[1]
    bpy.context.view_layer.update()
    wheels[0].hide_set(True)
    return wheels, [R] * 4


def a_dragster():
    saloon([])
    hubs = [(x, y, radius) for x, radius in ((1.7, 0.18), (-1.4, 0.7)) for y in (0.8, -0.8)]
    return [disc("Wheel", hub, hub[2]) for hub in hubs], [hub[2] for hub in hubs]


def on_balls():
    body, _ = saloon([])
    for hub in HUBS:
        bpy.ops.mesh.primitive_uv_sphere_add(radius=R, location=hub)
    return [each for each in bpy.context.scene.objects if each != body], [R] * 4


@pytest.mark.parametrize("model", [on_crossed_axles, with_a_wheel_hidden, a_dragster, on_balls])
def test_odd_wheels_carry_the_car_too(scene, model):
    wheels, radii = model()
    scene.frame_end = 25
    press_make_car()
    api.bake()
    assert tyre_count() == 4
    for wheel, radius in zip(wheels, radii, strict=True):
        start, end = world(wheel, 1)[:3, 3], world(wheel, 25)[:3, 3]
        assert end - start == pytest.approx((10, 0, 0), abs=0.1)
        assert end[2] == pytest.approx(radius, abs=0.015)


@pytest.mark.parametrize("is_ribbon", [False, True])
def test_a_path_that_shows_is_road_only_if_it_is_wide_enough(is_ribbon):
    saloon()
    road, path = ground(), path_through([(-4, 0, 0), (40, 0, 0)])
    path.data.bevel_depth, path.data.extrude = (0, 2) if is_ribbon else (0.03, 0)
    for point in path.data.splines[0].points:
        point.tilt = np.pi / 2
    assert found(press_make_car())["Road"] == ({road, path} if is_ribbon else {road})


def test_wheels_that_are_instanced_on_vertices_roll(scene):
    saloon([])
    points, pattern = mesh_object("Hubs", HUBS, []), disc("Pattern", (0, 0, 0))
    points.instance_type, pattern.parent = "VERTS", points
    before, car = state(), press_make_car()
    assert tyre_count() == 4
    assert_drives(but=[points])
    api.remove_car(car)
    assert state() == before and not (pattern.hide_render or pattern.hide_viewport)
