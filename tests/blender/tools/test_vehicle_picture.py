import bpy
import numpy as np
import pytest

from support.scenes import box, linked, mesh_object, world
from trunnion import TrunnionError, api
from trunnion.scene.keys.shot import true_shot
from trunnion.solver.elements.terrain.roughness import waves_of

R = 0.33


@pytest.fixture
def model(scene):
    """It faces along X."""
    scene.frame_end = 25
    body, wheels = box("Body", (4.0, 1.6, 0.8), (0, 0, 0.75)), []
    for name, x in (("Front", 1.3), ("Rear", -1.3)):
        for y in (-0.75, 0.75):
            bpy.ops.mesh.primitive_torus_add(
                major_radius=R - 0.09,
                minor_radius=0.09,
                major_segments=96,
                location=(x, y, R),
                rotation=(np.pi / 2, 0, 0),
            )
            wheels.append(bpy.context.object)
            wheels[-1].name = name
    return body, wheels


def road(slope=0.0):
    corners = [(x, y, slope * x) for x, y in ((-6, -4), (24, -4), (24, 4), (-6, 4))]
    return mesh_object("Road", corners, [(0, 1, 2, 3)])


def shown(each, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    evaluated = each.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points, X = np.empty(3 * len(evaluated.data.vertices), "f"), np.array(evaluated.matrix_world)
    evaluated.data.vertices.foreach_get("co", points)
    return points.reshape(-1, 3) @ X[:3, :3].T + X[:3, 3]


def counts():
    return [len(getattr(bpy.data, k)) for k in ("objects", "meshes", "node_groups", "collections")]


def marks(scene):
    return [each for each in scene.objects if each.name.endswith("Marks")]


def test_a_tyre_is_pressed_in_by_its_deflection_times_the_factor(scene, model):
    body, wheels = model
    car = api.make_car(body, wheels, terrain=road(0.1), speed=6)
    api.bake()
    before, motion = counts(), true_shot(scene).baked[0].motion
    tyre = min(motion.mechanism.tyres, key=lambda each: (-each.point[0], each.point[1]))
    normal = np.array([-0.1, 0.0, 1.0]) / np.hypot(0.1, 1.0)
    deflection = motion.at(np.array([12.5 / 24])).report(tyre.name, "deflection")[0]

    for factor in (1, 3):
        api.flatten_tyres(car, factor)
        points, depth = shown(wheels[0], 13.5), factor * deflection
        hub = np.array(wheels[0].matrix_world.translation)
        assert hub @ normal == pytest.approx(tyre.radius - depth, abs=5e-4)
        assert (points @ normal).min() == pytest.approx(0.0, abs=5e-4)
        chord = 2 * np.sqrt(tyre.radius**2 - (tyre.radius - depth) ** 2)
        assert np.ptp(points[points @ normal < 6e-4, 0]) == pytest.approx(chord, abs=0.035)
    assert not api.is_outdated()

    api.flatten_tyres(car, None)
    assert not wheels[0].modifiers
    assert counts() == before


def test_marks_are_left_by_the_wheels_that_slide_and_only_behind_them(scene, model):
    body, wheels = model
    car = api.make_car(body, wheels, terrain=road(), speed=12)
    api.show_tyre_marks(car)
    api.bake()
    assert not marks(scene)

    for frame, pulled in ((8, 0.0), (9, 1.0)):
        car.trunnion_driver.handbrake = pulled
        car.keyframe_insert("trunnion_driver.handbrake", frame=frame)
    api.bake()
    api.bake()  # which replaces them
    assert len(marks(scene)) == 2
    start = world(wheels[2], 8)[0, 3]
    for each in marks(scene):
        assert not len(shown(each, 7))
        points = shown(each, 20)
        assert start < points[:, 0].min() < start + 1.0
        assert points[:, 0].max() == pytest.approx(world(wheels[2], 20)[0, 3], abs=0.02)
        assert abs(points[:, 1].mean()) == pytest.approx(0.75, abs=0.01)
        assert points[:, 2] == pytest.approx(0.004, abs=1e-3)
    assert not api.is_outdated()

    api.remove_car(car)
    assert not marks(scene)
    assert not bpy.data.node_groups


def test_the_road_shows_the_bumps_that_are_felt_and_they_are_not_felt_twice(scene, model):
    body, wheels = model
    ground = road()
    ground.data.uv_layers.new().data.foreach_set("uv", shown(ground, 1)[:, :2].ravel())
    ground.data.update()
    car = api.make_car(body, wheels, terrain=ground, speed=10, roughness="D")
    api.bake()
    before, pose = counts(), world(body, 25)
    terrain = next(each for each in scene.objects if each.trunnion_role == "TERRAIN")

    terrain.trunnion_terrain.show_roughness = True
    points = shown(ground, 1)
    x, y, z = points[(np.abs(points[:, 1]) < 1.0) & (np.abs(points[:, 0] - 5) < 5)].T
    felt = sum(a * np.sin(kx * x + ky * y + start) for a, kx, ky, start in waves_of("D", 0))
    assert len(z) > 1000
    assert z == pytest.approx(felt, abs=2e-4)
    mesh = ground.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    for loop in list(mesh.loops)[::997]:
        uv = mesh.uv_layers[0].data[loop.index].uv
        assert uv[:] == pytest.approx(points[loop.vertex_index, :2], abs=1e-4)
    assert len(mesh.vertices) - len(mesh.edges) + len(mesh.polygons) == 1  # so it has no cracks
    assert len(ground.data.vertices) == 4
    assert not api.is_outdated()

    api.flatten_tyres(car)
    api.bake()
    assert world(body, 25) == pytest.approx(pose, abs=1e-6)
    assert [each.name for each in ground.modifiers] == ["Road Roughness"]
    api.clear_bake()
    assert counts() == before
    assert not any(each.modifiers for each in scene.objects)


def test_what_is_no_vehicle_is_refused_by_name(scene):
    thing = linked("Thing", None)
    for function in (api.flatten_tyres, api.show_tyre_marks, api.show_roughness):
        with pytest.raises(TrunnionError, match="Thing"):
            function(thing)
