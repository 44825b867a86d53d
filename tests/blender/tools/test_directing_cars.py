"""Directing a car from the sidebar and from Python."""

import bpy
import numpy as np
import pytest

from support.car_models import path_through, saloon
from support.driving_checks import track
from support.scenes import go_to, key, linked, world
from trunnion import TrunnionError, api
from trunnion.scene.overlay import plans
from trunnion.scene.rig.reading import read_rig
from trunnion.scene.session import status


def car_on(points, speed):
    body, wheels = saloon()
    path = path_through(points)
    return api.make_car(body, wheels, path=path, speed=speed), path


def test_a_new_car_slows_for_a_bend_as_its_path_shows_unless_its_speed_is_exact(scene):
    scene.frame_end = 121
    car, _ = car_on(track(45, (12, 180), 60)[::2], 25)
    status.refresh(scene)
    (shown,) = plans.shown(scene)
    slowest = shown.speeds.argmin()
    assert np.argsort(plans.colors(shown)[[slowest, 0], 0]).tolist() == [1, 0]  # redder

    assert not api.bake()

    moved = np.linalg.norm((world(car, 100) - world(car, 99))[:3, 3]) * 24
    assert moved == pytest.approx(shown.speeds[slowest], rel=0.05)
    assert not status.refresh(scene).previews
    api.drive(car, exact=True)
    assert api.is_outdated() and api.planned_speeds(car).speeds == pytest.approx(25)


def test_a_mark_is_met_follows_its_empty_and_goes_through_a_file(scene, tmp_path):
    scene.frame_end = 73
    car, _ = car_on([(-2, 0, 0), (90, 0, 0)], 10)
    scene.cursor.location = (20, 3, 0)
    go_to(61)
    bpy.ops.trunnion.add_mark()
    mark = bpy.context.object
    assert not api.bake()
    assert world(car, 61)[:2, 3] == pytest.approx([20, 0], abs=0.1)

    mark.location.x = 80
    api.drive(car, speed=0, pace=0.25, handbrake=[(2.8, 0), (3, 1)])
    assert api.is_outdated()
    short = api.planned_speeds(car).late[mark.name]
    assert any(mark.name in note and "m short" in note for note in api.bake())
    assert world(car, 61)[0, 3] == pytest.approx(80 - short, abs=0.5)

    api.export_mechanism(tmp_path / "car.json")
    (before,) = read_rig(scene).mechanism.drivers
    bpy.data.batch_remove(list(bpy.data.objects))
    api.import_mechanism(tmp_path / "car.json")
    (after,) = read_rig(scene).mechanism.drivers
    assert (after.pace, after.reverses, after.marks) == (0.25, True, before.marks)


def test_bad_directions_change_nothing_and_a_deleted_mark_is_gone(scene):
    car, _ = car_on([(-2, 0, 0), (90, 0, 0)], 10)
    with pytest.raises(TrunnionError, match=r"drift is 30, but .* radians"):
        api.drive(car, speed=3, drift=30)
    assert car.trunnion_driver.speed == 10
    first, second = api.add_mark(car, (9, 0, 0), 20), api.add_mark(car, linked("Cone"), 30)
    with pytest.raises(TrunnionError, match="already due at 'Cone'"):
        api.add_mark(car, (5, 0, 0), 30)
    api.remove_mark(car, first)
    scene.collection.objects.unlink(second)
    assert not read_rig(scene).mechanism.drivers[0].marks


@pytest.mark.parametrize("is_deformed", [False, True])
def test_a_path_with_keyed_points_is_read_as_on_the_start_frame(scene, is_deformed):
    _, path = car_on([(-2, 0, 0), (90, 0, 0)], 10)
    key(path.data, "splines[0].points[1].co", {1: 4, 20: 30}, index=1)
    if is_deformed:
        path.modifiers.new("Smooth", "SMOOTH").factor = 0
    go_to(15)
    for quick in (False, True):
        assert read_rig(scene, quick).mechanism.drivers[0].route[-1] == pytest.approx((90, 4, 0))
