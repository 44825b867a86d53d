"""Chase, wheel-arch and trackside cameras."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector

from support import vehicle_models as models
from support.car_models import move_all, points_of, saloon
from support.scenes import go_to, mesh_object
from trunnion import TrunnionError, api
from trunnion.scene.bake.changes import is_outdated

KINDS = ("chase", "wheel_arch", "trackside")
FRAMES = (1, 7, 13, 19, 25)


def poses(objects, frames=FRAMES):
    found = []
    for frame in frames:
        go_to(frame)
        found.append([np.array(each.matrix_world) for each in objects])
    return np.array(found)


def span_in_picture(scene, camera, objects, frame):
    """The share of the picture that they fill. They must all be in it."""
    go_to(frame)
    lens = camera.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.vstack([points_of(each) for each in objects])[::3]
    seen = np.array([world_to_camera_view(scene, lens, Vector(each)) for each in points])
    assert seen[:, :2].min() > 0 and seen[:, :2].max() < 1
    assert camera.data.clip_start < seen[:, 2].min() < seen[:, 2].max() < camera.data.clip_end
    return np.ptp(seen[:, :2], axis=0).max()


def test_cameras_ignore_the_factors_and_follow_the_bake(scene):
    scene.frame_end = 25
    body, wheels = saloon()
    car = api.make_car(body, wheels, speed=10, roughness="D")
    cameras = [api.add_camera(car, kind) for kind in KINDS[:2]]
    go_to(13)
    assert bpy.ops.trunnion.add_camera(kind="TRACKSIDE") == {"FINISHED"}
    cameras.append(scene.camera)
    assert not is_outdated(scene)
    true, before = poses([body]), poses(cameras)
    # On so rough a road the body shakes, and the cameras hardly do.
    shakes = np.diff(poses([body, *cameras], range(1, 26))[:, :, 2, 3], 2, axis=0).std(axis=0)
    assert (shakes[1:] < 0.1 * shakes[0]).all()
    assert np.abs(before[:, 0, 2, 0]).max() < 1e-5  # the horizon is level

    api.exaggerate_suspension(car, 5)
    assert np.abs(poses([body]) - true).max() > 0.02
    assert poses(cameras) == pytest.approx(before, abs=1e-6)

    api.drive(car, speed=20)
    api.bake()
    further = (poses([body]) - true)[:, 0, 0, 3]
    assert further[-1] > 9
    assert (poses(cameras) - before)[:, 1, 0, 3] == pytest.approx(further, abs=0.2)
    for frame in FRAMES[::2]:
        for camera, filmed in zip(cameras, ([body], wheels[:1], [body]), strict=True):
            assert span_in_picture(scene, camera, filmed, frame) > 0.2

    whole = poses(cameras, [13])
    scene.trunnion_scaling.time_scale = 0.5
    api.apply_scaling()
    assert poses(cameras, [25]) == pytest.approx(whole, abs=1e-3)
    api.remove_car(car)
    assert np.ptp(poses(cameras), axis=0).max() == 0


@pytest.mark.parametrize(("model", "scale"), [(models.caravan, 100.0), (models.motorcycle, 0.05)])
def test_cameras_suit_the_vehicle(scene, model, scale):
    scene.frame_end = 7
    model()
    move_all(Matrix.Rotation(0.7, 4, "Z") @ Matrix.Scale(scale, 4))
    meshes = list(scene.objects)
    car = api.make_car(meshes, speed=8)
    shadow = mesh_object("Shadow", 30 * scale * np.array([(-1, -1, 0), (1, 0, 0), (0, 1, 0)]), [])
    shadow.parent = car
    for kind in ("chase", "trackside"):
        assert span_in_picture(scene, api.add_camera(car, kind), meshes, 7) > 0.3


def test_cameras_stay_above_the_banks_of_a_cutting(scene):
    scene.frame_end = 7
    ys, zs = (-30, -5, -1.3, 1.3, 5, 30), (4, 4, 0, 0, 4, 4)
    corners = [(x, y, z) for y, z in zip(ys, zs, strict=True) for x in (-30, 30)]
    road = mesh_object("Cutting", corners, [(i, i + 1, i + 3, i + 2) for i in range(0, 10, 2)])
    car = api.make_car(*saloon(), terrain=road, speed=10)
    cameras = [api.add_camera(car, kind, side="right", distance=2) for kind in KINDS]
    _, y, z = poses(cameras, (1, 4, 7))[..., :3, 3].T
    assert y.max() < -2 and (z > np.interp(y, ys, zs) + 0.1).all()


def test_a_wrong_order_adds_nothing(scene):
    body, wheels = saloon()
    with pytest.raises(TrunnionError, match="'Body' is not a car"):
        api.add_camera(body)
    car, count = api.make_car(body, wheels), len(scene.objects)
    for wrong in ({"kind": "drone"}, {"side": "up"}, {"distance": 0}, {"frame": -5}):
        with pytest.raises(TrunnionError, match=str(*wrong.values())):
            api.add_camera(car, **wrong)
    assert len(scene.objects) == count
