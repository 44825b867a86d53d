import bpy
import numpy as np
import pytest

from support.scenes import G, box, key, linked, mesh_object, path_of, world
from trunnion import TrunnionError, api
from trunnion.scene.keys.shot import true_shot
from trunnion.solver.results import readings

R = 0.33
SIZE = (4.0, 1.6, 0.8)


def model(at=(0, 0, 0), turn=0.0):
    """It faces along X."""
    root = linked("Root", None, at)
    root.rotation_euler.z = turn
    body, wheels = box("Body", SIZE, (0, 0, 0.75)), []
    for name, x in (("Front", 1.3), ("Rear", -1.3)):
        for y in (-0.75, 0.75):
            bpy.ops.mesh.primitive_cylinder_add(
                radius=R, depth=0.2, location=(x, y, R), rotation=(np.pi / 2, 0, 0)
            )
            wheels.append(bpy.context.object)
            wheels[-1].name = name
    for each in (body, *wheels):
        each.parent = root
    bpy.context.view_layer.update()
    return body, wheels


def sheet(name="Road", x=(-10, 90), y=(-20, 20), z=(0, 0)):
    corners = [(x[0], y[0], z[0]), (x[1], y[0], z[1]), (x[1], y[1], z[1]), (x[0], y[1], z[0])]
    return mesh_object(name, corners, [(0, 1, 2, 3)])


def corners_of(body, frames):
    return np.array(
        [[(world(body, f) @ [*v.co, 1])[:3] for v in body.data.vertices] for f in frames]
    )


def touching(scene):
    return [
        each.touching for baked in true_shot(scene).baked for each in baked.motion.mechanism.hulls
    ]


def test_a_car_rolls_over_and_comes_to_rest_on_the_road(scene):
    scene.frame_end = 145
    body, wheels = model()
    ramp = sheet("Ramp", (8, 14), (0.3, 2), (0, 1.5))
    car = api.make_car(body, wheels, terrain=[sheet(), ramp], speed=15)
    api.exaggerate_suspension(car, 4)

    api.bake()

    assert min(world(body, frame)[2, 2] for frame in range(1, 146)) < -0.9
    assert corners_of(body, np.arange(30, 145, 0.5))[..., 2].min() > -0.02
    assert world(body, 145) == pytest.approx(world(body, 140), abs=2e-3)


@pytest.mark.parametrize("kind", ["box", "plane", "pole"])
def test_a_selected_wall_stops_the_car(scene, kind):
    scene.frame_end = 49
    body, _ = model()
    sheet()
    if kind == "plane":
        mesh_object("Wall", [(10, -3, 0), (10, 3, 0), (10, 3, 5), (10, -3, 5)], [(0, 1, 2, 3)])
    else:
        box("Wall", (0.2, 0.2 if kind == "pole" else 20, 3), (10.1, 0, 1.5))
    api.make_car(list(scene.objects), speed=10)

    api.bake()

    assert corners_of(body, range(1, 50))[..., 0].max() == pytest.approx(10, abs=0.03)


def test_a_shot_in_which_nothing_touches_is_that_of_a_car_that_is_not_solid(scene):
    scene.frame_end = 25
    body, wheels = model()
    car = api.make_car(
        body, wheels, terrain=[sheet(), box("Wall", (40, 1, 2), (0, 1.5, 1))], speed=10
    )
    api.bake()
    solid, met = world(body, 25), touching(scene)

    api.change_car(car, collide=False)
    api.bake()

    assert met == [()]
    assert world(body, 25) == pytest.approx(solid, abs=1e-5)


def test_two_cars_that_meet_keep_their_momentum(scene):
    scene.frame_end = 25
    bodies = []
    for x, speed in ((0, 10), (8, 0)):
        body, wheels = model((x, 0, 0))
        driver = api.make_car(body, wheels, speed=speed).trunnion_driver
        driver.braking = driver.traction = driver.power = 1e-3
        bodies.append(body)

    api.bake()

    speeds = [24 * np.diff(path_of(each, [24, 25])[:, 0])[0] for each in bodies]
    assert sum(speeds) == pytest.approx(10, rel=0.04)
    assert 0 <= speeds[1] - speeds[0] < 2
    sample = true_shot(scene).baked[0].motion.at(np.array([0.4, 0.9]))
    for (name, quantity), (part, index) in sample.reported.items():  # tyres' are read apart
        every = sample.states(part).read(readings.reports)
        assert sample.report(name, quantity) == pytest.approx(every[:, index], abs=1e-6)
    assert np.diff([path_of(each, range(1, 26))[:, 0] for each in bodies], axis=0).min() > 3.97
    assert not api.is_outdated()


def test_two_cars_that_start_inside_each_other_drive_as_if_alone(scene):
    scene.frame_end, bodies = 13, []
    for x, speed in ((0, 10), (0.8, 4)):
        body, wheels = model((x, 0, 0))
        api.make_car(body, wheels, speed=speed)
        bodies.append(body)

    notes = api.bake()

    assert any("'Body' and 'Body.001' start inside each other" in each for each in notes)
    assert [world(each, 13)[0, 3] for each in bodies] == pytest.approx([5.0, 2.8], abs=0.05)


def test_a_car_that_is_made_again_and_a_deleted_wall_are_named(scene):
    model()
    sheet()
    wall = box("Barrier", (40, 1, 2), (0, 5, 1))
    api.make_car(list(scene.objects))
    with pytest.raises(TrunnionError, match="'Root' already: press Change"):
        api.make_car(list(scene.objects))
    wall.users_collection[0].objects.unlink(wall)
    with pytest.raises(TrunnionError, match="'Barrier' is no longer in the scene"):
        api.bake()


def test_what_is_added_to_the_body_after_a_bake_hits_too(scene):
    scene.frame_end = 37
    body, wheels = model()
    beam = box("Beam", (0.3, 10, 0.3), (6, 0, 1.8))
    api.make_car(body, wheels, terrain=[sheet(), beam], speed=6)
    api.bake()
    assert world(body, 37)[0, 3] > 8.5

    box("Luggage", (1, 1, 1), (0, 0, 0.9)).parent = body

    assert api.is_outdated()
    api.bake()
    assert world(body, 37)[0, 3] < 6


def test_wheels_roll_on_instances_and_on_modifiers_that_only_render(scene):
    scene.frame_end = 25
    body, wheels = model()
    slab, holder = box("Slab", (30, 10, 0.2), (19, 0, 0)), mesh_object("Points", [(0, 0, 0)], [])
    slab.parent, holder.instance_type = holder, "VERTS"
    road = sheet()
    lift = road.modifiers.new("Lift", "DISPLACE")
    lift.mid_level, lift.strength, lift.show_viewport = 0.0, 0.05, False
    api.make_car(body, wheels, terrain=[road, holder], speed=8)

    api.bake()

    assert path_of(wheels[0], [1, 25])[:, 2] == pytest.approx([R + 0.05, R + 0.1], abs=0.005)
    assert not lift.show_viewport


@pytest.mark.parametrize("rise", [1.0, -1.0])
def test_a_keyed_ferry_carries_a_parked_car(scene, rise):
    scene.frame_end = 97
    body, wheels = model()
    ferry = sheet("Ferry", (-5, 5), (-3, 3))
    key(ferry, "location", {1: (0, 0, 0), 73: (3, 0, rise)})
    key(ferry, "rotation_euler", {1: 0.0, 73: 0.5}, index=2)
    scene.frame_set(1)
    car = api.make_car([body, *wheels, ferry])
    api.exaggerate_suspension(car, 3)

    api.bake()

    on_deck = np.linalg.solve(world(ferry, 97), world(body, 97))
    assert on_deck[:3, 3] == pytest.approx([0, 0, 0.75], abs=0.03)
    assert on_deck[0, 0] == pytest.approx(1, abs=1e-3)


def test_a_car_drives_onto_a_sprung_platform_and_weighs_it_down(scene):
    scene.frame_end = 121
    body, wheels = model()
    platform = box("Platform", (8, 4, 0.2), (8, 0, -0.1))
    api.add_body(platform, mass=500)
    guide = api.add_joint("prismatic", None, platform, point=(8, 0, 0)).trunnion_joint.travel
    guide.stiffness, guide.damping, guide.rest = 4e5, 4e4, 500 * G / 4e5
    road = sheet(x=(-10, 4))
    api.make_car(body, wheels, terrain=[road, platform], speed=[(0, 4), (1, 4), (3, 0)], mass=1500)

    api.bake()

    assert world(body, 121)[0, 3] == pytest.approx(8, abs=0.3)
    assert world(platform, 121)[2, 3] + 0.1 == pytest.approx(-1500 * G / 4e5, rel=0.01)


def test_a_material_has_a_grip_of_its_own(scene, tmp_path):
    scene.frame_end = 25
    body, wheels = model()
    road = sheet()
    road.data.materials.append(ice := bpy.data.materials.new("Ice"))
    driver = api.make_car(body, wheels, terrain=road, speed=[(0, 15), (0.01, 0)])
    api.bake()
    dry = world(body, 25)[0, 3]

    ice.trunnion_grip = 0.1

    assert api.is_outdated()
    api.bake()
    icy = world(body, 25)[0, 3]
    (
        ice.trunnion_grip,
        driver.trunnion_driver.wheels[0].tyre.trunnion_tyre.terrain.trunnion_terrain.grip,
    ) = 1, 0.1
    api.bake()
    assert dry + 2 < icy == pytest.approx(world(body, 25)[0, 3], abs=1e-3)


def test_a_terrain_with_every_kind_of_part_goes_through_a_mechanism_file(scene, tmp_path):
    scene.frame_end = 25
    body, _ = model()
    road, lift = sheet(x=(3, 30)), sheet("Lift", (-3, 3))
    key(lift, "location", {1: 0.0, 25: 0.05}, index=2)
    road.data.materials.append(bpy.data.materials.new("Ice"))
    road.data.materials[0].trunnion_grip = 0.2
    box("Pole", (0.3, 0.3, 3), (7, 0, 1.5))
    scene.frame_set(1)
    api.make_car(list(scene.objects), speed=8)
    api.bake()
    moved = np.diff(path_of(body.parent, [1, 25], (0, 0, 0.7)), axis=0)
    api.export_mechanism(str(tmp_path / "car.json"))
    api.clear_bake()
    bpy.data.batch_remove(list(bpy.data.objects))

    api.import_mechanism(str(tmp_path / "car.json"))
    api.bake()

    assert moved[0, 0] < 5
    assert np.diff(path_of(bpy.data.objects["Root"], [1, 25]), axis=0) == pytest.approx(
        moved, abs=0.05
    )


@pytest.mark.parametrize(("speed", "holds"), [(24, True), (11, False)])
def test_a_car_goes_round_a_loop_if_it_is_fast_enough(scene, speed, holds):
    scene.frame_end, radius = 73, 8.0
    body, wheels = model()
    angles = np.linspace(0, 1.8 * np.pi, 120)
    ring = np.column_stack([6 + radius * np.sin(angles), 0 * angles, radius * (1 - np.cos(angles))])
    faces = [(n, n + 1, n + 121, n + 120) for n in range(119)]
    loop = mesh_object("Loop", np.vstack([ring - (0, 3, 0), ring + (0, 3, 0)]), faces)
    api.make_car(body, wheels, terrain=[sheet(x=(-10, 6)), loop], speed=speed, preset="sports")

    api.bake(until_failure=True)

    top = max(range(1, 74), key=lambda frame: world(body, frame)[2, 3])
    assert (world(body, top)[2, 3] == pytest.approx(2 * radius - 0.8, abs=0.2)) == holds
    assert (world(body, top)[2, 2] < -0.95) == holds


def test_a_road_that_is_part_of_its_own_vehicle_is_refused(scene):
    body, wheels = model()
    road = sheet()
    api.make_car(body, wheels, terrain=road)
    road.parent = body

    with pytest.raises(TrunnionError, match="includes 'Body', which is part of the vehicle"):
        api.bake()


def test_toys_of_one_set_hit_each_other(scene):
    scene.frame_end, bodies = 25, []
    for x, scale, speed in ((0, 0.2, 10), (1.6, 0.23, 0)):
        body, _ = model((x, 0, 0))
        body.parent.scale = (scale,) * 3
        api.make_car(body.parent, speed=speed)
        bodies.append(body)

    api.bake()

    assert np.diff([path_of(each, range(1, 26))[:, 0] for each in bodies], axis=0).min() > 0.85
