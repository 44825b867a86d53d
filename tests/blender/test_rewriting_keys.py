"""Fitted keys are kept between rewrites, which must never show."""

import numpy as np
import pytest

from support.scenes import box, path_of, pendulum, seconds, swing, world
from trunnion import api
from trunnion.scene import curves

FRAMES = np.arange(1, 25, 2.3)


def tips(factor):
    angles = factor * swing(seconds(FRAMES))
    return pytest.approx(np.column_stack([np.cos(angles), 0 * angles, -np.sin(angles)]), abs=1e-3)


def halved():
    arm, _ = pendulum()
    api.add_scaling(arm, rotation=0.5)
    api.bake()
    return arm


def test_applying_again_mends_keys_that_were_edited():
    arm = halved()
    for curve in curves.active_curves(arm):
        curve.keyframe_points[1].co.y += 1
    api.apply_scaling()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == tips(0.5)


@pytest.mark.parametrize("edit", ["factor", "delta", "parent"])
def test_applying_again_follows_a_scripts_edit(edit):
    arm = halved()
    if edit == "factor":
        api.add_scaling(arm, rotation=0.25)
    elif edit == "delta":
        arm.delta_location.z = 3
    else:
        arm.parent = box("Parent", location=(0, 2, 0))
    api.apply_scaling()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == tips(0.25 if edit == "factor" else 0.5)


def test_a_leaning_wheel_that_spins_through_gimbal_lock_needs_few_keys(scene):
    scene.frame_end = 25
    wheel, axis = box("Wheel"), np.array([0.02, 1, 0.01]) / np.sqrt(1.0005)
    api.add_body(wheel)
    api.set_drive(api.add_joint("revolute", None, wheel, point=(0, 0, 0), axis=axis), speed=20)
    api.bake()
    assert max(len(curve.keyframe_points) for curve in curves.active_curves(wheel)) < 60
    for frame in FRAMES:
        R = world(wheel, frame)[:3, :3]
        assert R @ axis == pytest.approx(axis, abs=2e-4)
        assert np.trace(R) == pytest.approx(1 + 2 * np.cos(20 * seconds(frame)), abs=5e-4)
