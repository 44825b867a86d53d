"""Make Car and Exaggerate Suspension, judged by evaluated world poses."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from support.cars import bend, grid_mesh
from support.scenes import armature, box, key, linked, mesh_object, path_of, seconds, select, world
from trunnion import TrunnionError, api
from trunnion.examples.demo import FACTOR, build_demo
from trunnion.scene.rig.paths import points_of
from trunnion.scene.rig.reader import Reader
from trunnion.scene.rig.reading import read_rig
from trunnion.scene.session import status

R = 0.33
PLACES = [(x, y, R) for x in (1.4, -1.4) for y in (0.75, -0.75)]


def wheel(name, place, camber=0.0):
    bpy.ops.mesh.primitive_cylinder_add(radius=R, depth=0.22, location=place)
    made = bpy.context.object
    made.name = name
    made.data.transform(Matrix.Rotation(np.pi / 2 + camber * np.sign(place[1]), 4, "X"))
    return made


def model(camber=0.0):
    wheels = [wheel(f"Wheel {index}", place, camber) for index, place in enumerate(PLACES)]
    return box("Body", (4, 1.3, 0.7), (0, 0, 0.7)), wheels


def curve(points, kind="POLY"):
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    spline.points.add(len(points) - 1)
    for point, each in zip(spline.points, points, strict=True):
        point.co = (*each, 1)
    return linked("Path", data)


def road(height=lambda x, y: 0.0, xs=(-60, 60), ys=(-60, 60)):
    mesh = grid_mesh(height, xs, ys)
    return mesh_object("Road", mesh.vertices, mesh.triangles.tolist())


def tilt(body, frame):
    """Pitch and roll, for a body that is drawn facing +X."""
    X = world(body, frame)
    return np.array([np.arcsin(X[2, 0]), np.arctan2(X[2, 1], X[2, 2])])


def test_a_messy_model_drives_off_at_its_ride_height(scene):
    scene.frame_end = 25
    body, wheels = model(camber=0.06)
    wheels[0].data.transform(Matrix.Translation((0.2, 0.1, -0.3)))
    wheels[0].location.xyz = np.subtract(PLACES[0], (0.2, 0.1, -0.3))
    wheels[1].data.vertices.add(1)
    wheels[1].data.vertices[-1].co = (3, 2, 1)
    wheels[2].data.vertices[0].co *= 3
    box("Cabin", (1.5, 1.2, 0.5), (0.6, 0, 0.6)).parent = body  # towards +X, so that is the rear

    api.make_car(body, wheels, speed=10)
    assert not api.bake()

    for tyre in read_rig(scene).mechanism.tyres:
        assert tyre.point == pytest.approx(PLACES[int(tyre.body[-1])], abs=3e-3)
    track = path_of(body, [1, 13, 25])
    assert track == pytest.approx(np.array([(x, 0, 0.7) for x in (0, -5, -10)]), abs=0.04)
    assert track[0] == pytest.approx((0, 0, 0.7), abs=1e-3)
    turned = world(wheels[3], 1.5)[:3, :3] @ world(wheels[3], 1)[:3, :3].T
    assert np.arccos(turned[0, 0]) == pytest.approx(10 / 48 / R, rel=0.02)
    found = status.refresh(scene, thorough=True)
    assert (found.freedoms, found.outdated, found.problems) == (18, False, [])
    camber = api.measure("REPORT", scene.objects["Body Front L Tyre"], report="camber")
    assert np.ravel(camber)[0] == pytest.approx(-0.06, abs=5e-3)


@pytest.mark.parametrize("way", [1, -1])
def test_the_button_sorts_out_a_selection_and_a_symmetric_car_faces_its_path(scene, way):
    scene.frame_end = 13
    body, wheels = model()
    calliper = box("Caliper.L", (0.1, 0.05, 0.1), (1.2 * way, 0.75, R))
    select(body, road(), curve([(0, 0, 0), (5 * way, 0, 0), (40 * way, 12, 0)]), calliper, *wheels)
    assert bpy.ops.trunnion.make_car(preset="SPORTS", speed=8) == {"FINISHED"}
    assert bpy.ops.trunnion.exaggerate_suspension(factor=2) == {"FINISHED"}
    api.bake()

    assert sum(each.mass for each in read_rig(scene).mechanism.bodies) == pytest.approx(1300, abs=1)
    assert world(body, 1)[:3, :3] == pytest.approx(np.eye(3), abs=1e-3)
    assert world(body, 13)[0, 3] == pytest.approx(4 * way, abs=0.05)
    steered = np.linalg.inv(world(body)) @ world(calliper)
    assert steered[2, 2] == pytest.approx(1, abs=1e-6) and steered[1, 0] * way > 0.02


def test_bones_with_a_skinned_mesh_make_a_car(scene):
    scene.frame_end = 13
    names = ["wheel.FL", "wheel.FR", "wheel.BL", "wheel.BR"]
    bones = {n: (p, np.add(p, (0, 0.2, 0)), "root") for n, p in zip(names, PLACES, strict=True)}
    rig = armature("Rig", {"root": ((0, 0, 0.5), (0, 1, 0.5), None)} | bones)
    body, wheels = model()
    for each, name in zip([body, *wheels], ["root", *names], strict=True):
        each.vertex_groups.new(name=name).add(range(len(each.data.vertices)), 1, "REPLACE")
        each.modifiers.new("Skin", "ARMATURE").object = rig

    api.make_car(rig.pose.bones["root"], [rig.pose.bones[name] for name in names], speed=6)
    api.bake()

    assert world(rig.pose.bones["wheel.FR"], 13)[:3, 3] == pytest.approx((4.4, -0.75, R), abs=0.02)


def test_a_keyed_car_keeps_its_path_and_gains_the_rest(scene):
    scene.frame_end, radius, speed = 49, 25.0, 10.0
    body, wheels = model()
    pivot = linked("Pivot", None, (-1.4, radius, 0))
    body.parent, body.location = pivot, (1.4, -radius, 0.7)
    key(pivot, "rotation_euler", {1: 0.0, 49: 2 * speed / radius}, "LINEAR", index=2)
    frames = range(1, 50, 6)
    keyed = path_of(body, frames, (0, 0, -0.7))

    api.make_car(body, wheels)
    api.bake()

    assert path_of(body, frames, (0, 0, -0.7))[:, :2] == pytest.approx(keyed[:, :2], abs=0.01)
    assert 0.01 < tilt(body, 49)[1] < 0.06
    axle = (np.linalg.inv(world(body)) @ world(wheels[0]))[:3, 1]
    assert -axle[0] == pytest.approx(2.8 / (radius - 0.75), rel=0.05)
    api.clear_bake()
    assert path_of(body, frames, (0, 0, -0.7)) == pytest.approx(keyed, abs=1e-6)


@pytest.mark.parametrize("kind", ["simple", "double_wishbone", ("macpherson", "solid_axle")])
def test_at_five_times_tyres_keep_their_height_and_links_hold(scene, kind):
    scene.frame_end = 60
    bumps = road(
        lambda x, y: 0.012 * np.sin(1.1 * x) * np.cos(0.9 * y),
        np.arange(-4, 36, 0.4),
        np.arange(-3, 14, 0.4),
    )
    body, wheels = model()
    car = api.make_car(
        body, wheels, terrain=bumps, path=curve(bend(35, 5)), speed=11, suspension=kind, travel=0.16
    )
    mechanism, rest = read_rig(scene).mechanism, {each.name: world(each) for each in scene.objects}
    surface = BVHTree.FromObject(bumps, bpy.context.evaluated_depsgraph_get())

    def carried(name, point):
        return (world(scene.objects[name]) @ np.linalg.inv(rest[name]) @ [*point, 1])[:3]

    def observe():
        heights, gaps, tilts, spokes = [], [], [], []
        for frame in np.arange(1, 60, 1.37):
            tilts.append(tilt(body, frame))
            for X in map(world, wheels):
                _, normal, _, distance = surface.find_nearest(X[:3, 3])
                # To the lowest point of a tyre with a round tread.
                heights.append(distance - (R - 0.11) * np.sqrt(1 - (X[:3, 1] @ normal) ** 2))
                spokes.append(X[:3, 0])
            for joint in mechanism.joints:
                end = joint.point2 or joint.point
                apart = carried(joint.b, end) - carried(joint.a, joint.point)
                if joint.type != "prismatic":
                    gaps.append(
                        np.linalg.norm(apart) - np.linalg.norm(np.subtract(end, joint.point))
                    )
        return map(np.array, (heights, gaps, tilts, spokes))

    api.bake()
    true_heights, _, true_tilts, true_spokes = observe()
    api.exaggerate_suspension(car, 5)
    heights, gaps, tilts, spokes = observe()

    assert np.abs(heights - true_heights).max() < 1e-3
    assert np.abs(gaps).max() < 5e-4
    assert tilts[-15:, 1].mean() > 2.5 * true_tilts[-15:, 1].mean() > 0.02
    assert np.abs(spokes - true_spokes).max() < 0.3


def test_steady_roll_grows_by_its_own_factor_and_eases_at_the_stops(scene):
    scene.frame_end = 96
    body, wheels = model()
    car = api.make_car(body, wheels, speed=10)
    car.trunnion_driver.steer = 0.03
    api.bake()
    true, place = tilt(body, 96), world(wheels[0], 96)[:3, 3]

    entry = api.exaggerate_suspension(car, 1, roll=4)
    assert tilt(body, 96) == pytest.approx(true * [1, 4], rel=0.01, abs=1e-4)
    assert world(wheels[0], 96)[:3, 3] == pytest.approx(place, abs=1e-3)

    with pytest.raises(TrunnionError, match="no Auto Factor"):
        api.auto_factor(body)
    entry.roll = 100
    assert "runs out of travel" in scene.trunnion_scaling.cautions
    assert 0.08 < 0.75 * np.tan(tilt(body, 96)[1]) < 0.105
    entry.roll, entry.keep_wheels = 10, False
    assert abs(world(wheels[0], 96)[2, 3] - place[2]) == pytest.approx(
        0.75 * 9 * abs(true[1]), rel=0.03
    )
    scene.trunnion_scaling.strength = 0
    assert tilt(body, 96) == pytest.approx(true, abs=1e-6)


def test_a_car_goes_through_a_file(scene, tmp_path):
    scene.frame_end = 13
    body, wheels = model()
    slope = road(lambda x, y: 0.1 * x - 2)
    path = curve([(10, 5, 0), (10, 20, 0), (0, 40, 0)])
    api.make_car(body, wheels, terrain=slope, path=path, speed=[(0, 5), (1, 7)], roughness="B")
    api.bake()
    hubs = [world(each, 13)[:3, 3] for each in wheels]
    assert [z - 0.1 * x + 2 for x, _, z in hubs] == pytest.approx([R] * 4, abs=0.02)
    api.export_mechanism(tmp_path / "car.json")

    bpy.ops.wm.read_homefile(use_empty=True)
    api.import_mechanism(tmp_path / "car.json")
    api.bake()

    again = [world(bpy.data.objects[f"Wheel {index}"], 13)[:3, 3] for index in range(4)]
    assert np.array(again) == pytest.approx(np.array(hubs), abs=1e-4)


def test_a_car_on_follow_path_in_centimetres_survives_renaming_and_reopening(scene, tmp_path):
    scene.frame_end, scene.unit_settings.scale_length, scene.gravity = 25, 0.01, (0, 0, -981)
    body, wheels = model()
    root = linked("Root")
    root.scale = (100,) * 3
    for each in (body, *wheels):
        each.parent = root
    follow = root.constraints.new("FOLLOW_PATH")
    follow.target = curve([(0, 0, 0), (800, 0, 0)])
    follow.use_fixed_location = True
    key(root, f'constraints["{follow.name}"].offset_factor', {1: 0.0, 25: 1.0}, "LINEAR")

    api.exaggerate_suspension(api.make_car(body, wheels), 3)
    api.bake()
    for name in ("Body Terrain", "Body Front L Tyre", "Body Front L Steer"):
        scene.objects[name].name = f"My {name}"
    assert not status.refresh(scene).outdated
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "car.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "car.blend"))
    api.exaggerate_suspension(bpy.data.objects["Body"], 2)
    api.bake()

    assert world(bpy.data.objects["Wheel 0"], 13)[:3, 3] == pytest.approx((540, 75, 33), abs=0.5)


def test_a_trailer_is_towed_and_its_tyres_stay_down_too(scene):
    scene.frame_end = 48
    body, wheels = model()
    car = api.make_car(body, wheels, speed=8)
    car.trunnion_driver.steer = 0.08
    trailer = box("Trailer", (2, 1.2, 0.4), (-3.8, 0, 0.5))
    api.add_body(trailer, mass=300)
    api.add_joint("spherical", body, trailer, point=(-2.2, 0, 0.5))
    for side in (0.75, -0.75):
        api.add_body(rim := wheel("Trailer Wheel", (-4, side, R)), mass=15)
        api.add_joint("revolute", trailer, rim, point=rim.location, axis=(0, 1, 0))
        api.add_tyre(rim, chassis=trailer, rated_load=1400)
    api.bake()
    true = world(rim, 48)[:3, 3]
    assert true[1] > 1 and true[2] == pytest.approx(R, abs=0.01)
    api.exaggerate_suspension(car, 4)
    assert world(rim, 48)[2, 3] == pytest.approx(true[2], abs=1e-3)


def test_the_ghost_of_a_car_is_its_true_motion_without_the_struts(scene):
    scene.frame_end = 12
    body, wheels = model()
    car = api.make_car(body, wheels, speed=10)
    car.trunnion_driver.steer = 0.05
    api.bake()
    true = world(body, 12)
    scene.trunnion_scaling.ghost = True
    api.exaggerate_suspension(car, 4)
    assert np.abs(world(body, 12) - true).max() > 0.02
    assert world(scene.objects["Body Ghost"], 12) == pytest.approx(true, abs=1e-5)
    assert not [each for each in scene.objects if "Coil Ghost" in each.name]


def test_the_anti_roll_bars_ride_along(scene):
    scene.frame_end = 12
    body, wheels = model()
    api.make_car(body, wheels, speed=10)
    api.bake()
    bars = [each for each in scene.objects if each.trunnion_role == "COUPLER"]
    assert len(bars) == 2
    for bar in bars:
        first, last = (np.linalg.solve(world(body, f), world(bar, f)) for f in (1, 12))
        assert last == pytest.approx(first, abs=1e-4)


def test_a_body_that_collides_rests_on_its_belly(scene):
    scene.frame_end = 5
    body, wheels = model()
    api.make_car(body, wheels, terrain=road(), travel=0.5, collide=True)
    body.trunnion_body.mass *= 5
    api.bake()
    corners = [world(body, 5) @ [*vertex.co, 1] for vertex in body.data.vertices]
    assert np.min(corners, axis=0)[2] == pytest.approx(0, abs=2e-3)


def test_a_tyre_on_any_mechanism_rolls_down_a_slope(scene):
    scene.frame_end = 25
    loose = wheel("Wheel", (0, 0, R * np.sqrt(1.01) - 0.001))
    api.add_body(loose, mass=20)
    api.add_tyre(loose, terrain=api.add_terrain(road(lambda x, y: -0.1 * x)), rolling_resistance=0)
    api.add_aero(loose, point=(0, 0, R), forward=(1, 0, 0), area=0)
    api.bake()
    # A solid cylinder takes two thirds of the acceleration of sliding.
    expected = 0.5 * (2 / 3) * 9.81 * 0.1 / 1.01 * seconds(25) ** 2
    assert world(loose, 25)[0, 3] == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("cyclic", [False, True])
def test_curves_are_read_as_blender_draws_them(scene, cyclic):
    nurbs = curve([(0, 0, 0), (5, 1, 0), (7, 6, 1), (2, 9, 0), (-3, 4, 0)], "NURBS")
    nurbs.data.splines[0].order_u, nurbs.data.splines[0].use_endpoint_u = 4, True
    bpy.ops.curve.primitive_bezier_curve_add(radius=5)
    for each in (nurbs, bpy.context.object):
        each.data.splines[0].use_cyclic_u = cyclic
        drawn = np.array([vertex.co for vertex in each.to_mesh().vertices])
        points, closed = points_of(Reader(scene, None), each)
        assert closed == cyclic
        assert np.linalg.norm(drawn[:, None] - points, axis=2).min(axis=1).max() < 0.15


def test_a_moved_hardpoint_is_where_the_links_meet(scene):
    scene.frame_end = 7
    body, wheels = model()
    api.make_car(body, wheels, suspension="double_wishbone")
    joints = [each for each in scene.objects if each.trunnion_role == "JOINT"]
    ball = next(each for each in joints if each.trunnion_joint.type == "SPHERICAL")
    ball.matrix_world = Matrix.Translation((0, 0, 0.04)) @ ball.matrix_world
    bpy.context.view_layer.update()
    point = [*ball.matrix_world.translation, 1]
    ends = [each.object for each in (ball.trunnion_joint.a, ball.trunnion_joint.b)]
    on_ends = [np.linalg.solve(np.array(each.matrix_world), point) for each in ends]
    api.add_force(body, point=(0, 0, 0.7), force=(0, 0, -6e3), torque=(0, 0, 0))
    bpy.context.scene.trunnion.settle = False

    api.bake()

    a, b = (world(each, 7) @ local for each, local in zip(ends, on_ends, strict=True))
    assert a == pytest.approx(b, abs=1e-5)
    assert world(body, 7)[2, 3] < 0.68


def test_mistakes_are_named_and_change_nothing(scene):
    body, wheels = model()
    dot, far = curve([(1, 1, 0), (1, 1, 0)]), road(xs=(50, 60))
    before = set(bpy.data.objects)
    for call, message in (
        (lambda: api.make_car(body, wheels[:3]), "'Wheel 2' has no wheel across from it"),
        (lambda: api.make_car(body, wheels[:2]), "needs two axles"),
        (lambda: api.make_car(body, [*wheels, body]), "'Body' is given twice"),
        (lambda: api.make_car(body, wheels, path=dot), "'Path' has no length"),
        (lambda: api.make_car(body, wheels, path=far), "'Road' is not a curve"),
        (lambda: api.make_car(body, wheels, terrain=far), "does not start over the terrain"),
        (lambda: api.make_car(body, wheels, preset="salon"), "Did you mean 'saloon'"),
        (lambda: api.make_car(body, wheels, mass=-1), "mass is -1"),
        (lambda: api.exaggerate_suspension(body, 3), "'Body' is not a car"),
    ):
        with pytest.raises(TrunnionError, match=message):
            call()
    assert set(bpy.data.objects) == before and not body.trunnion_role
    api.make_car(body, wheels)
    with pytest.raises(TrunnionError, match="part of a car already"):
        api.make_car(body, wheels)
    bpy.data.objects.remove(wheels[0])
    with pytest.raises(TrunnionError, match="'Wheel 0' is no longer in the scene"):
        api.bake()


@pytest.mark.slow
def test_the_demo_shows_one_motion_at_two_scales(scene):
    cars = build_demo(scene)
    assert not api.bake()
    true, shown = (np.array([tilt(car.parent, f) for f in range(1, 145)]) for car in cars)
    assert np.ptp(shown[:, 1]) == pytest.approx(FACTOR * np.ptp(true[:, 1]), rel=0.3)
