"""Make Car on trailers, lorries with several steered axles, and two-wheelers."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import vehicle_models as models
from support.car_models import join, move_all, points_of, press_make_car, prism, saloon, state
from support.scenes import box, go_to
from trunnion import TrunnionError, api
from trunnion.scene.tools.vehicles.listing import groups_of


def found(car):
    return {each.label: set(each.objects) for each in groups_of(bpy.context.scene, car)}


def pose(each, frame):
    go_to(frame)
    return np.array(each.matrix_world)


def turn(each, frame):
    """Since the first frame."""
    return pose(each, frame)[:3, :3] @ np.linalg.inv(pose(each, 1)[:3, :3])


def heading(each, frame):
    R = turn(each, frame)
    return np.arctan2(R[1, 0], R[0, 0])


def circling(scene, car, steer, frames=73):
    car.trunnion_driver.steer, scene.frame_end = steer, frames
    assert api.bake() == []


@pytest.mark.parametrize(
    ("model", "yaw", "joints"),
    [
        (models.caravan, 0.0, ["SPHERICAL"]),
        (models.semi, 2.0, ["UNIVERSAL"]),
        (models.full_trailer, np.pi, ["SPHERICAL", "UNIVERSAL"]),
    ],
)
def test_a_trailer_is_found_from_either_end_and_removed(scene, model, yaw, joints):
    towed = model()
    move_all(Matrix.Rotation(yaw, 4, "Z"))
    before, car = state(), press_make_car()
    assert found(car)["Trailer"] == set(towed)
    assert pose(car, 1)[:2, 0] == pytest.approx([np.cos(yaw), np.sin(yaw)], abs=1e-4)
    api.change_car(car, trailer_mass=900)
    hitches = (each for each in scene.objects if each.name.endswith("Hitch"))
    assert sorted(each.trunnion_joint.type for each in hitches) == joints
    assert towed[0].parent.trunnion_body.solid
    assert 700 < towed[0].parent.trunnion_body.mass < 900
    api.remove_car(car)
    assert state() == before


def test_a_trailer_swings_and_is_exaggerated_on_its_hitch(scene):
    trailer, _ = models.caravan()
    body, car = scene.objects["Body"], press_make_car()
    circling(scene, car, 0.1)
    assert 0.05 < heading(body, 73) - heading(trailer, 73) < 0.2
    ball = pose(scene.objects["Body Trailer Hitch"], 1)[:, 3]
    wheels = [each for each in scene.objects if each.name.startswith("Wheel")]
    lows, roll = [points_of(each, 73)[:, 2].min() for each in wheels], turn(trailer, 73)[2, 1]
    api.exaggerate_suspension(car, 3)
    ends = [pose(each, 73) @ np.linalg.inv(pose(each, 1)) @ ball for each in (body, trailer)]
    assert ends[0] == pytest.approx(ends[1], abs=1e-3)
    assert turn(trailer, 73)[2, 1] > 1.8 * roll > 0.01
    assert [points_of(each, 73)[:, 2].min() for each in wheels] == pytest.approx(lows, abs=3e-3)


def test_a_car_and_a_trailer_that_are_one_surface_are_cut_at_the_ball(scene):
    models.caravan()
    bpy.data.batch_remove([scene.objects[name] for name in ("Body", "Trailer", "Bar")])
    half = [(2, 0.6), (-2.3, 0.6), (-2.3, 0.05), (-3.5, 0.05), (-3.5, 0.6), (-6.5, 0.6)]
    both = prism("Both", half + [(x, -y) for x, y in half[::-1]], 0.4, 1.2)
    both.data.transform(Matrix.Rotation(np.pi / 2, 4, "X"))
    both.data.update()
    (trailer,) = found(press_make_car())["Trailer"]
    assert points_of(trailer)[:, 0].min() == pytest.approx(-6.5)


def test_a_trailer_can_be_made_rigid_and_hitched_again(scene):
    towed = models.semi()
    before, car = state(), press_make_car()
    api.assign_to_car(car, towed, "body")
    assert not [each for each in scene.objects if "Hitch" in each.name]
    api.assign_to_car(car, towed, "trailer")
    assert pose(scene.objects["Frame Trailer Hitch"], 1)[:3, 3] == pytest.approx(
        [0, 0, 1.2], abs=1e-4
    )
    assert found(car)["Trailer"] == set(towed)
    api.remove_car(car)
    assert state() == before


def test_an_eight_wheeler_is_rigid_and_steers_the_axles_that_it_is_told_to(scene):
    wheels = models.eight_wheeler()[::2]
    car = press_make_car(speed=2)
    assert "Trailer" not in found(car)

    def angles():
        circling(scene, car, 0.3, 5)
        axes = [np.linalg.inv(pose(car, 5)[:3, :3]) @ pose(each, 5)[:3, 1] for each in wheels]
        return [-x / y for x, y, _ in axes]

    inner = 5.5 / np.tan(0.3) - 1.0
    assert angles() == pytest.approx([5.5 / inner, 3.6 / inner, 0, 0], abs=0.015)
    bpy.ops.trunnion.change_car(steered_axles=[n in (0, 1, 3) for n in range(12)])
    api.change_car(car, preset="truck")
    inner = 4.8 / np.tan(0.3) - 1.0
    assert angles() == pytest.approx([4.8 / inner, 2.9 / inner, 0, -1.4 / inner], abs=0.015)


def test_a_motorcycle_leans_steers_by_its_fork_and_is_exaggerated(scene):
    front, guard, slider, leg, *_, bar = models.motorcycle()
    tank, before, car = scene.objects["Tank"], state(), press_make_car()
    assert car.trunnion_car.preset == "MOTORCYCLE" and {bar, leg} < found(car)["Fork"]
    assert {guard, slider, scene.objects["Arm"]} < found(car)["Callipers"]
    api.change_car(car, mass=250)
    circling(scene, car, 0.06)
    lean, axis = turn(tank, 73)[2, 1], [-np.sin(models.RAKE), 0, np.cos(models.RAKE)]
    steering = turn(tank, 73).T @ turn(bar, 73)
    assert -0.55 < lean < -0.35 and 0.03 < steering[1, 0] < 0.08
    assert steering @ axis == pytest.approx(axis, abs=2e-3)

    def slide():
        start, end = (np.linalg.solve(pose(leg, f), pose(slider, f))[:3, 3] for f in (1, 73))
        assert np.cross(end - start, axis) == pytest.approx(np.zeros(3), abs=5e-4)
        return (end - start) @ axis

    true, height = slide(), pose(front, 73)[2, 3]
    api.exaggerate_suspension(car, 3)
    assert 2.0 * true < slide() < 4.5 * true
    assert pose(front, 73)[2, 3] == pytest.approx(height, abs=1e-3)
    assert turn(tank, 73)[2, 1] == pytest.approx(lean, abs=5e-3)
    api.remove_car(car)
    assert state() == before


def test_a_parked_motorcycle_of_one_mesh_is_stood_up_and_straightened(scene):
    steered = models.motorcycle()
    box("Stand", (0.03, 0.2, 0.3), (-0.1, 0.25, 0.2))
    meshes = list(scene.objects)
    bpy.context.view_layer.update()
    straight = np.vstack([points_of(each) for each in meshes])
    about = Matrix.Rotation(0.5, 4, (-np.sin(models.RAKE), 0, np.cos(models.RAKE)))
    for each in steered:
        X = Matrix.Translation(models.HUB)
        each.matrix_world = X @ about @ X.inverted() @ each.matrix_world
    move_all(Matrix.Rotation(np.pi, 4, "Z") @ Matrix.Rotation(-0.15, 4, "X"))
    join(*meshes)
    before, car = state(), press_make_car()
    shown = np.vstack([points_of(e) for e in scene.objects if e.data and not e.hide_render])
    gaps = np.linalg.norm(shown[:, None] * (-1, -1, 1) - straight, axis=2).min(axis=1)
    assert gaps.max() < 0.01
    api.remove_car(car)
    assert state() == before


def test_a_keyed_motorcycle_leans_into_its_bend(scene):
    models.motorcycle()
    whole, scene.frame_end = join(*scene.objects), 49
    whole.data.transform(whole.matrix_world)
    for frame in range(1, 50):
        angle = 10.0 * (frame - 1) / 24 / 30.0
        whole.location = 30.0 * np.sin(angle), 30.0 * (1.0 - np.cos(angle)), 0.0
        whole.rotation_euler.z = angle
        whole.keyframe_insert("location", frame=frame)
        whole.keyframe_insert("rotation_euler", frame=frame)
    go_to(1)
    press_make_car()
    api.bake()
    assert np.degrees(-np.arcsin(pose(whole, 37)[2, 1])) == pytest.approx(20.5, abs=2.0)


def test_what_does_not_suit_the_vehicle_is_refused(scene):
    models.motorcycle()
    car = press_make_car()
    before = state()
    for change, problem in (
        ({"preset": "saloon"}, "has 2 wheels, so its preset cannot be 'saloon'"),
        ({"flip": True}, "fork at the front"),
        ({"steered_axles": "front"}, "numbers from 1"),
        ({"trailer_mass": -1}, "cannot be negative"),
    ):
        with pytest.raises(TrunnionError, match=problem):
            api.change_car(car, **change)
    with pytest.raises(TrunnionError, match="'Seat' cannot be a trailer"):
        api.assign_to_car(car, [scene.objects["Seat"]], "trailer")
    assert state() == before


def test_one_side_of_a_car_is_no_two_wheeler(scene):
    body, wheels = saloon()
    with pytest.raises(TrunnionError, match="'Body' is not between its 2 wheels"):
        api.make_car(body, wheels[::2])
    assert len(api.make_car(wheels[::2]).trunnion_driver.wheels) == 4
