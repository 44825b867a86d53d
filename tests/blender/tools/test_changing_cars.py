"""A made car's size and look, and correcting, changing and removing it."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from support.car_models import (
    HUBS,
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
from support.cars import bend
from support.scenes import box, key, linked, path_of, pendulum, select, swinging_tip, world
from support.sidebar import draw_sidebar
from trunnion import TrunnionError, api
from trunnion.scene.overlay import cars as overlay
from trunnion.scene.rig.reading import read_rig


def bumps():
    def height(x, y):
        return 0.03 * np.sin(1.3 * x) * np.cos(0.9 * y) * (x > 3)

    return ground(height, np.arange(-6, 36, 0.4), np.arange(-4, 14, 0.4))


def total_mass():
    return sum(each.mass for each in read_rig(bpy.context.scene).mechanism.bodies)


def test_a_model_of_any_size_moves_as_the_vehicle_that_it_depicts():
    seen = {}
    for factor in (1, 100, 0.2):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.frame_end = 36
        body, _ = saloon()
        bumps(), path_through(bend(30, 4))
        move_all(Matrix.Scale(factor, 4))
        car = press_make_car(**({"size": 4.3} if factor < 1 else {}))
        api.exaggerate_suspension(car, 4)
        api.bake()
        load = api.measure("REPORT", car.trunnion_driver.wheels[0].tyre, report="load")
        speed = np.asarray(api.measure("VELOCITY", body))[:, 3]
        seen[factor] = path_of(body, range(1, 37, 5), (2, 0.6, 1)) / factor, np.ravel(load), speed
    assert np.ptp(seen[1][0][:, 2]) > 0.03
    for factor in (100, 0.2):
        assert seen[factor][0] == pytest.approx(seen[1][0], abs=2e-3)
        assert seen[factor][1] == pytest.approx(seen[1][1], rel=0.02)
        assert seen[factor][2] == pytest.approx(seen[1][2], abs=0.01)


def test_the_user_is_told_the_size_and_the_rest_of_the_scene_keeps_its_own(scene):
    body, _ = saloon()
    move_all(Matrix.Scale(0.2, 4))
    arm, _ = pendulum(y=5.0)
    car = press_make_car()
    api.bake()
    assert "0.86 m long, and drives as a saloon 4.38 m long" in " ".join(
        draw_sidebar()["TRUNNION_PT_car"].split()
    )
    tips = path_of(arm, [7, 25], (0.5, 0, 0))
    assert tips == pytest.approx(swinging_tip([7, 25]) + (0, 5, 0), abs=1e-4)
    api.change_car(car, size=8.6)
    api.bake()
    assert world(body, 25)[0, 3] == pytest.approx(1.0, abs=0.01)


def test_a_mass_that_suits_a_small_model_keeps_it_small(scene):
    body, wheels = saloon()
    move_all(Matrix.Scale(0.1, 4))
    car = api.make_car(body, wheels, mass=2, travel=0.01, ride_frequency=4)
    assert car.trunnion_car.size == pytest.approx(0.43)


def test_a_trailer_takes_the_size_of_the_car_that_tows_it(scene):
    body, _ = saloon()
    move_all(Matrix.Scale(100, 4))
    car = press_make_car()
    load = box("Load", (50, 50, 50), (0, 0, 200))
    api.add_body(load, density=1000)
    api.add_joint("fixed", body, load, point=(0, 0, 150))
    assert total_mass() == pytest.approx(1500 + 125, abs=0.1)
    api.bake()
    assert world(load, 25)[0, 3] == pytest.approx(world(car, 25)[0, 3] + 140, abs=2)


@pytest.mark.parametrize(
    ("stretch", "hubs", "preset"),
    [
        ((1, 1, 1), HUBS, "SALOON"),
        ((1, 1, 0.8), HUBS, "SPORTS"),
        ((0.85, 1, 1.3), [(x, y, 0.42) for x, y, _ in HUBS], "OFF_ROAD"),
        ((1.5, 1, 2), HUBS, "TRUCK"),
        ((1.3, 1.6, 2.3), [(x, y, 0.5) for x in (1.7, -1.9) for y in (1.1, -1.1)], "TRUCK"),
        ((1.5, 1.4, 1.8), [(x, y, 0.45) for x in (2, -1.8) for y in (1, -1)], "TRUCK"),
        ((1, 1, 1), [*HUBS, (-0.6, 0.75, R), (-0.6, -0.75, R)], "TRUCK"),
    ],
)
def test_the_preset_comes_from_the_proportions(stretch, hubs, preset):
    saloon([])[0].scale = stretch
    for hub in hubs:
        disc("Wheel", hub, hub[2])
    assert press_make_car().trunnion_car.preset == preset


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.parametrize("scale", [1.0, 3.0])
def test_a_car_that_is_moved_as_a_whole_drives_from_there_and_stays_whole(scene, baked, scale):
    body, wheels = saloon()
    door()
    look, car = rendered(1), press_make_car()
    if baked:
        scene.frame_end = 25
        api.bake()
        api.clear_bake()
    placed = Matrix.Translation((5, 2, 0)) @ Matrix.Rotation(1.0, 4, "Z") @ Matrix.Scale(scale, 4)
    body.matrix_world = placed
    assert_drives(placed=placed)
    api.change_car(car, preset="sports")
    assert_drives(placed=placed)
    api.remove_car(car)
    assert (
        farthest_from(
            rendered(1), np.array([placed @ Matrix.Translation(p).translation for p in look])
        )
        < 1e-4
    )
    assert not wheels[0].parent


def test_a_change_in_place_keeps_keys_measures_and_what_is_attached(scene, tmp_path):
    body, wheels = saloon()
    join(*wheels)
    before, scene.frame_end = state(), 25
    car = press_make_car()
    key(car, "trunnion_driver.speed", {1: 7.0, 25: 7.0})
    api.exaggerate_suspension(car, 2)
    api.add_measure("REPORT", car.trunnion_driver.wheels[0].tyre, report="load")
    api.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "car.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "car.blend"))
    scene, body, car = bpy.context.scene, bpy.data.objects["Body"], bpy.data.objects["Body Driver"]
    scene.frame_set(12)

    select(body)
    bpy.ops.trunnion.change_car(preset="OFF_ROAD", front="MACPHERSON", grip=0.5)

    assert total_mass() == pytest.approx(2200)
    assert {each.grip for each in read_rig(scene).mechanism.tyres} == {0.5}
    assert "Body Front L Strut" in scene.objects and "Body Front L Carrier" not in scene.objects
    assert not [each for each in scene.objects if each.name.endswith(".001") and each.trunnion_role]
    assert_drives(speed=7)
    entry = body.trunnion_scaling
    assert (entry.heave, entry.travel) == pytest.approx((2, 0.18))
    assert scene.trunnion_measures.entries[0].action.object == car.trunnion_driver.wheels[0].tyre
    api.change_car(car, suspension="solid_axle")
    assert total_mass() == pytest.approx(2200) and car.trunnion_car.grip == 0.5
    api.remove_measure(scene.trunnion_measures.entries[0])
    action = car.animation_data.action
    bpy.ops.trunnion.remove_car()
    bpy.data.actions.remove(action)
    assert state() == before


def test_the_road_and_the_path_change_without_touching_the_links(scene):
    body, _ = saloon()
    scene.frame_end = 25
    car = press_make_car()
    spring = scene.objects["Body Front L Spring"].trunnion_spring
    spring.damping = 1234
    api.change_car(
        car, terrain=ground(lambda x, y: 1.0), path=path_through([(0, 9, 0), (0, 50, 0)])
    )
    api.bake()
    assert world(body, 25)[[0, 2], 3] == pytest.approx((0, 1), abs=0.02)
    api.change_car(car, terrain=None, path=None)
    assert api.is_outdated() and spring.damping == 1234
    assert_drives(but=[scene.objects["Road"]])


def test_a_change_that_cannot_be_made_leaves_the_car_and_its_bake(scene):
    body, wheels = saloon()
    scene.frame_end = 5
    car = press_make_car()
    far = ground(lambda x, y: 3.0, (50, 60))
    api.bake()
    before = state()
    for call, message in (
        (lambda: api.change_car(car, preset="truck", terrain=far), "does not start over"),
        (lambda: api.change_car(car, mass=-1), "mass is -1"),
        (lambda: api.change_car(car, size=0), "size is from"),
        (lambda: api.change_car(car, terrain=body), "'Body' is part of the car"),
        (lambda: api.change_car(far), "'Road' is not part of a car"),
        (lambda: api.assign_to_car(car, wheels[0], "body"), "has no wheel across from it"),
        (lambda: api.assign_to_car(car, body, "road"), "'Body' carries the whole car"),
        (lambda: api.assign_to_car(car, far, "rode"), "Did you mean 'road'"),
    ):
        with pytest.raises(TrunnionError, match=message):
            call()
        assert state() == before
    assert not api.is_outdated()


def test_one_click_flips_it(scene):
    body, wheels = saloon()
    scene.frame_end = 25
    car = press_make_car()
    bpy.ops.trunnion.change_car(flip=True)
    car.trunnion_driver.steer = 0.02
    api.bake()
    assert world(body, 25)[0, 3] == pytest.approx(-10, abs=0.1)
    assert wheels[3].parent.name == "Body Front L Wheel"


def click(role, *objects):
    select(*objects)
    assert bpy.ops.trunnion.assign_to_car(role=role) == {"FINISHED"}


def test_one_click_mends_a_wrong_guess(scene):
    _, wheels = saloon()
    crate = door()
    car = press_make_car()
    flag, road = box("Flag", (0.1, 0.1, 0.1), (0, 0, 9)), ground(lambda x, y: -1.0)
    cap = disc("Cap", HUBS[0], 0.1, 0.25)
    for role, each in (("NONE", crate), ("BODY", flag), ("WHEEL", cap), ("ROAD", road)):
        click(role, each)
    assert_drives(placed=Matrix.Translation((0, 0, -1)), but=[crate, road])
    assert world(crate, 25)[:3, 3] == pytest.approx((0, 0.63, 0.6))
    click("CALLIPER", cap)
    api.bake()
    assert world(cap, 20.5)[:3, :3] == pytest.approx(np.eye(3), abs=0.01)

    hubs = [(-0.6, side, R) for side in (0.75, -0.75)]
    click("WHEEL", *(disc("Extra", hub) for hub in hubs), cap)
    assert tyre_count() == 6
    assert_drives([*HUBS, *hubs], Matrix.Translation((0, 0, -1)), but=[crate, road])
    click("BODY", *wheels[2:])
    api.bake()
    assert tyre_count() == 4
    assert world(wheels[2], 20.5)[:3, :3] == pytest.approx(np.eye(3), abs=0.02)
    api.remove_car(car)
    assert not any(each.parent for each in scene.objects)


def test_what_was_found_is_listed_and_coloured_until_the_bake(scene):
    body, wheels = saloon()
    road = ground()
    scene.frame_end = 3
    car = press_make_car()

    listed = draw_sidebar()["TRUNNION_PT_car_parts"]
    assert (
        "Body Body Front L Wheel 0 Front R Wheel 1 Rear L Wheel 2 Rear R Wheel 3 Road Road"
        in listed
    )
    colors = overlay.COLORS
    expected = {body: colors["BODY"], road: colors["ROAD"]} | dict.fromkeys(wheels, colors["WHEEL"])
    assert overlay.shown_cars(scene) == [car] and overlay.tints(scene, car) == expected
    tip = np.array(overlay.arrow_matrix(car)) @ (1, 0, 0, 1)
    assert tip[:2] == pytest.approx((4.25, 0), abs=1e-3)
    bpy.ops.trunnion.select_in_car(group="Rear L")
    assert bpy.context.selected_objects == [wheels[2]]
    api.bake()
    assert not overlay.shown_cars(scene)


def test_generated_links_render_only_when_asked_for(scene):
    saloon()
    look, car = rendered(1), press_make_car(front="DOUBLE_WISHBONE")
    assert len(rendered(1)) == len(look)
    api.change_car(car, show_links=True)
    assert len(rendered(1)) > 5 * len(look) and "Body Front L Spring Coil" in scene.objects
    api.change_car(car, show_links=False)
    assert len(rendered(1)) == len(look)


def test_the_models_own_arms_and_springs_stay_attached_at_both_ends(scene):
    body, _ = saloon()
    springs = join(*(box("Springs", (0.06, 0.06, 0.5), (1.3, y, 0.65)) for y in (0.52, -0.52)))
    arm, rod = (
        box("Arm", (0.3, 0.45, 0.02), (1.3, 0.39, 0.3)),
        box("Rod", (0.02, 0.3, 0.02), (1, 0.4, 0.3)),
    )
    before, scene.frame_end = state(), 25
    car = press_make_car(front="DOUBLE_WISHBONE")
    click("STRUT", springs, arm)
    click("STRUT", rod, scene.objects["Body Front L Lower Arm"])
    api.change_car(car, preset="sports")
    api.change_car(car, travel=0.15, ride_frequency=1.2)
    car.trunnion_driver.steer = 0.04
    rest = {
        each: (points_of(each, 1), world(each)) for each in scene.objects if each.type == "MESH"
    }
    api.exaggerate_suspension(car, 3)
    api.bake()

    def slip(part, chosen, carrier):
        """How far the middle of these vertices is from where the carrier would have them."""
        carried = (
            world(carrier, 25)
            @ np.linalg.inv(rest[carrier][1])
            @ [*rest[part][0][chosen].mean(axis=0), 1]
        )
        return np.linalg.norm(points_of(part)[chosen].mean(axis=0) - carried[:3])

    knuckle = scene.objects["Body Front L Knuckle"]
    for part, is_inner in (
        (springs, rest[springs][0][:, 2] > 0.6),
        (arm, rest[arm][0][:, 1] < 0.4),
    ):
        assert slip(part, is_inner, body) < 1e-3 and slip(part, ~is_inner, knuckle) < 1e-3
        assert slip(part, ~is_inner, body) > 0.02
    assert slip(rod, slice(None), scene.objects["Body Front L Lower Arm"]) < 1e-4
    api.remove_car(car)
    assert state() == before


@pytest.mark.parametrize("gap", [0.0, 0.04])
def test_at_four_times_no_wheel_comes_through_its_arch_and_tyres_stay_down(scene, gap):
    body, wheels = saloon()
    arch = [*circle(0.5, 40, 0.2, 2.94), *circle(R + gap, 40, 0.2, 2.94)[::-1]]
    join(body, *(prism("Wing", arch, -0.17, 0.17, hub) for hub in HUBS))
    road, _ = bumps(), path_through(bend(30, 4))
    scene.frame_end = 48
    car = press_make_car()
    api.bake()
    frames = np.arange(1, 48, 0.7)

    def observe():
        hubs = np.array([[world(each, frame)[:, 3] for each in wheels] for frame in frames])
        bodies = np.array([world(body, frame) for frame in frames])
        rises = np.einsum("nij,nwj->nwi", np.linalg.inv(bodies), hubs)[..., 2] - R
        surface = BVHTree.FromObject(road, bpy.context.evaluated_depsgraph_get())
        gaps = [
            min(
                p[2] - surface.ray_cast((*p[:2], 1), (0, 0, -1))[0].z
                for p in points_of(each, frame)
            )
            for frame in frames[::3]
            for each in wheels
        ]
        return np.array(gaps), rises, bodies[:, 2, 1]

    true_heights, true_rises, true_roll = observe()
    api.exaggerate_suspension(car, 4)
    heights, rises, roll = observe()

    assert 4 * true_rises.max() > gap + 0.05
    assert rises.max() < gap + 5e-4
    assert np.abs(heights - true_heights).max() < 3e-3
    assert np.ptp(roll) > 1.5 * np.ptp(true_roll)


def test_a_rig_that_was_deleted_by_hand_can_be_made_again(scene):
    body, wheels = saloon()
    join(body, *wheels)
    before = state()
    select(*press_make_car().trunnion_car.collection.objects)
    bpy.ops.object.delete()
    car = press_make_car()
    assert_drives()
    api.remove_car(car)
    assert state() == before


def test_what_the_user_has_parented_to_a_link_outlasts_it(scene):
    saloon()
    car = press_make_car()
    camera = linked("Camera", None, (0.1, 0.2, 0.3))
    camera.parent = scene.objects["Body Front L Carrier"]
    place = world(camera)
    api.change_car(car, suspension="double_wishbone")
    assert world(camera) == pytest.approx(place, abs=1e-5)
    api.remove_car(car)
    assert world(camera) == pytest.approx(place, abs=1e-5)


@pytest.mark.parametrize("slope", [0.0, 0.02, 0.2])
def test_the_car_follows_a_road_that_is_lowered_or_bent_down_afterwards(scene, slope):
    _, wheels = saloon()
    road, scene.frame_end = ground(xs=(-10, 3, 20), ys=(-6, 6)), 25
    press_make_car()
    road.location.z = -1
    for vertex in road.data.vertices:
        vertex.co.z = -slope * max(0, vertex.co.x - 3)
    road.data.update()
    api.bake()
    x, _, z = world(wheels[0], 25)[:3, 3]
    assert x > 11 and z == pytest.approx(R - 1 - slope * (x - 3), abs=0.03)


@pytest.mark.parametrize("how", ["button", "change", "plank"])
def test_a_bump_that_is_added_afterwards_lies_on_level_ground(scene, how):
    _, wheels = saloon()
    car, scene.frame_end = press_make_car(speed=3), 49
    outline = [(2.5, 0), (5.5, 0), (5, 0.1), (3, 0.1)]
    bump = (
        box("Plank", (2, 6, 0.1), (4, 0, 0.05)) if how == "plank" else prism("Bump", outline, -3, 3)
    )
    click("ROAD", bump) if how == "button" else api.change_car(car, terrain=bump)
    api.bake()
    assert path_of(wheels[0], [1, 23, 49])[:, 2] == pytest.approx([R, R + 0.1, R], abs=0.015)


def test_a_shared_terrain_outlasts_the_car_that_it_was_made_for(scene):
    road, (body, wheels) = ground(), saloon()
    first = api.make_car([body, *wheels, road])
    body.location.y = 4
    other, wheels = saloon()
    api.make_car([other, *wheels], terrain=scene.objects["Body Terrain"], speed=10)
    api.remove_car(first)
    scene.frame_end = 25
    api.bake()
    assert world(other, 25)[:3, 3] == pytest.approx((10, 0, 0), abs=0.05)


def test_links_that_do_not_render_are_not_exported(scene, tmp_path):
    saloon(), ground()
    own, scene.frame_end = {each.name for each in scene.objects}, 3
    press_make_car()
    assert not api.bake()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "car.glb"), **api.export_options("gltf"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "car.glb"))
    assert {each.name for each in bpy.data.objects if each.type == "MESH"} == own


def test_a_links_own_mesh_outlasts_switching_it_off(scene):
    saloon()
    car, shape = press_make_car(show_links=True), door().data
    (link := scene.objects["Body Front L Knuckle"]).data = shape
    api.change_car(car, show_links=False)
    api.change_car(car, show_links=True)
    assert link.data == shape


def paint(each):
    each.data.materials.append(bpy.data.materials.new("Paint"))


def dent(each):
    each.data.vertices[0].co.y += 0.05
    each.data.update()


def bevel(each):
    each.modifiers.new("Bevel", "BEVEL").width = 0.02


def shift(each):
    each.location.y += 0.05


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("Body", paint),
        ("Body", dent),
        *(("Body Wheel", each) for each in (paint, dent, bevel, shift)),
    ],
)
def test_work_on_a_piece_of_a_split_mesh_outlasts_the_car(scene, name, edit):
    body, wheels = saloon()
    join(body, *wheels)
    car = press_make_car()
    edit(scene.objects[name])
    look, materials = rendered(1), list(scene.objects[name].data.materials)

    assert api.remove_car(car) == ["'Body' stays in pieces, since they have been edited"]

    assert len(rendered(1)) == len(look) and farthest_from(rendered(1), look) < 1e-5
    assert list(scene.objects[name].data.materials) == materials
    assert [each.type for each in scene.objects] == ["MESH"] * 5
    assert not api.remove_car(press_make_car())


def test_looking_at_a_piece_in_edit_mode_is_no_edit(scene):
    body, wheels = saloon()
    join(body, *wheels).data.uv_layers.new()
    before, car = state(), press_make_car()
    select(body)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="INVERT")
    bpy.ops.object.mode_set(mode="OBJECT")
    api.remove_car(car)
    assert state() == before


def test_a_car_goes_on_from_a_stored_frame_until_that_is_reset(scene):
    body, _ = saloon()
    path_through(bend(30, 4))
    car, scene.frame_end = press_make_car(), 49
    api.bake()
    whole = path_of(body, [1, 25, 37, 49])
    api.start_from(25)
    assert not api.bake()
    assert path_of(body, [1, 13, 25]) == pytest.approx(whole[1:], abs=0.05)
    api.reset_start()
    api.bake()
    assert path_of(body, [1, 25, 37, 49]) == pytest.approx(whole, abs=1e-3)
    api.start_from(25)
    api.change_car(car, grip=0.99)
    api.bake()
    assert path_of(body, [1, 25, 37, 49]) == pytest.approx(whole, abs=0.05)


def test_a_model_of_a_cars_length_is_believed_though_it_is_wide():
    body = box("Body", (4, 2, 1), (0, 0, 1.2))
    for hub in ((x, y, 0.5) for x in (1.3, -1.3) for y in (1.25, -1.25)):
        disc("Wheel", hub, 0.5, 0.3)
    bpy.context.scene.frame_end = 25
    press_make_car()
    api.bake()
    assert world(body, 25)[0, 3] == pytest.approx(10, abs=0.05)


def test_the_ghost_loses_what_is_taken_off_the_car(scene):
    saloon()
    crate, scene.frame_end = door(), 5
    car = press_make_car()
    api.exaggerate_suspension(car, 4)
    api.bake()
    scene.trunnion_scaling.ghost = True
    assert "Door Ghost" in scene.objects
    click("NONE", crate)
    assert "Door Ghost" not in scene.objects and "Body Ghost" in scene.objects


def test_a_copy_of_a_cars_meshes_becomes_a_car_as_the_message_says(scene):
    body, wheels = saloon()
    car = press_make_car()
    select(*wheels, body)
    bpy.ops.object.duplicate()
    copies = list(bpy.context.selected_objects)
    with pytest.raises(TrunnionError, match="To copy a car, press Remove"):
        api.make_car(copies)
    api.remove_car(car)
    for each in copies:
        each.location.y += 5
    api.make_car(copies, speed=10)
    assert_drives(placed=Matrix.Translation((0, 5, 0)), but=[body, *wheels])


@pytest.mark.parametrize("is_one_mesh", [False, True])
def test_what_was_taken_off_a_placed_model_is_given_back_in_its_place(is_one_mesh):
    body, wheels = saloon()
    crate = door()
    (join if is_one_mesh else parent)(body, *wheels, ground())
    parent(body, crate)
    move_all(Matrix.Translation((3, 2, 0)) @ Matrix.Rotation(0.7, 4, "Z") @ Matrix.Scale(1.2, 4))
    before, car = state(), press_make_car()
    place = world(crate)
    click("NONE", crate)
    assert world(crate, 1) == pytest.approx(place, abs=1e-5)
    assert not api.remove_car(car)
    assert state() == before
