"""Scaling of baked mechanisms."""

import numpy as np
import pytest

from support import literal_scaling as literal
from support.scaling_scenes import FRAMES, cube, heading, hinged, key, poses
from support.scenes import path_of
from trunnion import api
from trunnion.scene.host.curves import active_curves
from trunnion.solver.analysis import simulation


@pytest.fixture(autouse=True)
def short_shot(scene):
    scene.frame_end = FRAMES[-1]


def forbid_simulating(monkeypatch):
    monkeypatch.setattr(simulation, "Simulation", None)


def on_spring(x=0.0, sag=0.01):
    """Released at once, so it swings between 0 and twice its sag, 2 times a second."""
    body = cube("Mass", (x, 0, 0))
    api.add_body(body, mass=1.0)
    joint = api.add_joint("prismatic", None, body, point=(x, 0, 0), axis=(1, 0, 0))
    api.set_joint_spring(joint, stiffness=(4 * np.pi) ** 2, rest=sag)
    return body, sag * (1 - np.cos(4 * np.pi * (FRAMES - 1) / 24))


def test_twenty_turns_become_thirty_without_a_jump(scene, monkeypatch):
    scene.frame_end = 25
    wheel, pin = hinged("Wheel", None, (0, 0, 0), (0, 0, 0))
    api.set_drive(pin, speed=40 * np.pi)
    api.bake()
    forbid_simulating(monkeypatch)

    api.add_scaling(wheel).rotation[2] = 1.5

    frames = np.linspace(1, 25, 24 * 7 + 1)
    assert heading(wheel, frames) == pytest.approx(60 * np.pi * (frames - 1) / 24, abs=1e-3)


def test_a_simulated_wheel_at_2000_rpm_leans_steadily_and_spins_as_it_did():
    hub, wheel, spin = cube("Hub"), cube("Wheel"), 2000 / 60 * 2 * np.pi
    for each in (hub, wheel):
        api.add_body(each, mass=1.0)
    api.set_drive(api.add_joint("revolute", None, hub, point=(0, 0, 0), axis=(1, 0, 0)), speed=0.02)
    api.set_drive(
        api.add_joint("revolute", hub, wheel, point=(0, 0, 0), axis=(0, 1, 0)), speed=spin
    )
    api.add_scaling(wheel, type="ABSOLUTE", rotation=(10, 1, 1))

    api.bake()

    frames = np.linspace(1, 24, 93)
    expected = [literal.rotation((0.2 * t, spin * t, 0), "YXZ") for t in (frames - 1) / 24]
    assert np.abs(poses(wheel, frames)[:, :3, :3] - expected).max() < 5e-4


def test_a_screw_stays_on_its_thread_by_either_factor():
    nut = cube("Nut")
    api.add_body(nut, mass=1.0)
    api.set_drive(api.add_joint("screw", None, nut, point=(0, 0, 0), pitch=0.1), speed=1.0)
    api.bake()

    for factors in ({"rotation": 5}, {"translation": 5}):
        api.add_scaling(nut, **factors)
        api.apply_scaling()

        turned = 5 * (FRAMES - 1) / 24
        assert heading(nut) == pytest.approx(turned, abs=1e-5)
        assert poses(nut)[:, 2, 3] == pytest.approx(0.1 * turned / (2 * np.pi), abs=1e-6)


def test_a_tiny_vibration_far_from_the_origin_is_smooth():
    body, travel = on_spring(x=100.0, sag=0.5e-4)
    api.add_scaling(body, translation=200)

    assert not api.bake()

    # Scaled from float32 keys, its steps would be 200 times the 7.6e-6 of the keys themselves.
    assert poses(body)[:, 0, 3] - 100 == pytest.approx(200 * travel, abs=4e-5)


@pytest.mark.parametrize("unit", [1.0, 0.001])
def test_the_static_baseline_enlarges_the_swing_about_the_sag(scene, unit):
    scene.unit_settings.scale_length = unit
    body, travel = on_spring()
    api.bake()

    api.add_scaling(body, translation=5).baseline = "STATIC"

    assert unit * poses(body)[:, 0, 3] == pytest.approx(0.01 + 5 * (travel - 0.01), abs=2e-5)


@pytest.mark.parametrize("is_driven", [False, True])
def test_time_scale_speeds_a_bake_up_with_its_keyed_inputs(scene, is_driven):
    scene.frame_end = 13
    api.add_body(block := cube("Block"))
    rail = api.add_joint("prismatic", None, block, point=(0, 0, 0), axis=(1, 0, 0))
    api.set_drive(rail, position=[(0, 0), (2, 2)])
    for point in active_curves(rail)[0].keyframe_points:
        point.interpolation = "LINEAR"
    api.bake()
    scene.trunnion_scaling.time_scale = 3
    if is_driven:
        scene.driver_add("trunnion_scaling.time_scale").driver.expression = "3 + 0 * frame"
    assert api.is_outdated()
    api.bake()
    assert not api.is_outdated()
    assert path_of(block, [5, 13])[:, 0] == pytest.approx([0.5, 1.5], abs=1e-4)
    assert np.asarray(api.measure("POSITION", block))[-1, 0] == pytest.approx(1.5, abs=1e-4)


def test_time_scale_slows_a_bake_without_simulating(scene, monkeypatch):
    body, _ = on_spring()
    api.bake()
    halfway = poses(body, 1 + (FRAMES - 1) / 2)
    forbid_simulating(monkeypatch)

    scene.trunnion_scaling.time_scale = 0.5

    assert np.abs(poses(body) - halfway).max() < 1e-4


def test_a_change_rewrites_what_rides_on_the_part_and_a_later_one_loses_nothing(scene):
    first, pin = hinged("First", None, (1, 0, 0), (0, 0, 0))
    second, elbow = hinged("Second", first, (3, 0, 0), (2, 0, 0))
    for joint in (pin, elbow):
        api.set_drive(joint, speed=0.1)
    entries = [api.add_scaling(each, rotation=2) for each in (first, second)]
    api.bake()
    true = 0.1 * (FRAMES - 1) / 24

    for index, factor, total in ((1, 3, 5), (0, 4, 7), (0, 1, 4), (1, 1, 2), (1, 6, 7)):
        entries[index].rotation[2] = factor
        assert heading(second) == pytest.approx(total * true, abs=1e-6)
    for use, total in ((False, 2), (True, 7)):
        scene.trunnion_scaling.use = use
        assert heading(second) == pytest.approx(total * true, abs=1e-6)


def test_an_unbaked_body_waits_for_its_bake():
    body, travel = on_spring()
    api.add_scaling(body, translation=3)

    assert api.apply_scaling() == ["Bake, to see 'Mass' scaled"]
    api.bake()
    assert poses(body)[:, 0, 3] == pytest.approx(3 * travel, abs=1e-5)


def test_a_marker_that_rides_on_a_simulated_body_is_a_moving_reference():
    body, travel = on_spring()
    marker, watcher = cube("Marker", (0, 2, 0)), cube("Watcher", (0, 5, 0))
    api.bake()
    marker.parent = body
    api.add_scaling(watcher, type="ABSOLUTE", translation=0, reference=marker)

    api.apply_scaling()

    assert poses(watcher)[:, 0, 3] == pytest.approx(travel, abs=1e-5)


def test_a_scaled_animated_body_carries_its_mechanism():
    base = key(cube("Base"), "location", lambda f: (0, 0, 0.01 * np.sin((f - 1) / 4)))
    api.add_body(base, animated=True)
    arm, _ = hinged("Arm", base, (2, 0, 0), (0, 0, 0))
    api.add_scaling(base, translation=10)

    api.bake()

    assert poses(arm)[:, 2, 3] == pytest.approx(0.1 * np.sin((FRAMES - 1) / 4), abs=1e-5)
