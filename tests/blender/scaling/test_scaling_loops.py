"""Scaling of baked linkages, with Keep Joints Closed."""

import bpy
import numpy as np
import pytest

from support.scaling_scenes import FRAMES, cube, heading, hinged, key, poses
from trunnion import TrunnionError, api
from trunnion.examples.kit.bench import Bench
from trunnion.examples.suspension import suspension_corner
from trunnion.scene.host.parts import Part
from trunnion.scene.scaling.explain import explain


@pytest.fixture(autouse=True)
def short_shot(scene):
    scene.frame_end = FRAMES[-1]


def four_bar():
    """The rocker is short, so the crank reaches only so far."""
    crank, pin = hinged("Crank", None, (0, 0.5, 0), (0, 0, 0))
    rod, _ = hinged("Rod", crank, (1, 0.8, 0), (0, 1, 0))
    rocker, _ = hinged("Rocker", None, (2, 0.3, 0), (2, 0, 0))
    api.add_joint("revolute", rod, rocker, point=(2, 0.6, 0), name="Wrist")
    times = np.linspace(0, 1, 25)
    api.set_drive(pin, position=list(zip(times, 0.01 * np.sin(2 * np.pi * times), strict=True)))
    return crank, rod, rocker


def gap(a, b, point, frames=FRAMES):
    carried = [
        poses(each, frames) @ np.linalg.inv(poses(each, [1])) @ (*point, 1) for each in (a, b)
    ]
    return np.linalg.norm(carried[0] - carried[1], axis=1).max()


def test_factors_of_one_equal_the_plain_bake():
    links = four_bar()
    api.bake()
    plain = [poses(each) for each in links]
    for each in links:
        api.add_scaling(each)

    api.apply_scaling()

    assert np.array_equal([poses(each) for each in links], plain)


def test_a_smoothed_baseline_in_a_loop_enlarges_only_the_ripple(scene):
    scene.frame_end = 72
    crank, _, _ = four_bar()
    times = np.linspace(0, 3, 289)

    def angle(time, ripple):
        return 0.1 * time + ripple * np.sin(8 * np.pi * time)

    api.set_drive(scene.objects["Crank Pin"], position=np.c_[times, angle(times, 0.002)])
    api.bake()

    api.add_scaling(crank, rotation=10).baseline = "SMOOTHED"

    frames = np.arange(20, 52)
    assert heading(crank, frames) == pytest.approx(angle((frames - 1) / 24, 0.02), abs=2e-4)


def test_deleting_a_baked_body_leaves_the_others_scaled():
    crank, rod, rocker = four_bar()
    entry = api.add_scaling(crank, rotation=10)
    api.bake()
    expected = poses(rocker)
    entry.rotation[2] = 5

    bpy.data.objects.remove(rod)
    entry.rotation[2] = 10

    assert np.abs(poses(rocker) - expected).max() < 1e-6


def test_a_loop_stays_closed_or_opens_at_its_cut_joint(scene, backend):
    scene.trunnion.backend = backend.upper()
    crank, rod, rocker = four_bar()
    api.bake()
    true = heading(crank)
    for each in (crank, rod, rocker):
        api.add_scaling(each)

    crank.trunnion_scaling.rotation[2] = 10

    assert heading(crank) == pytest.approx(10 * true, abs=1e-6)
    assert gap(rod, rocker, (2, 0.6, 0)) < 2e-6
    scene.trunnion_scaling.keep_joints_closed = False
    assert gap(rod, rocker, (2, 0.6, 0)) > 0.05
    assert gap(crank, rod, (0, 1, 0)) < 2e-6


def test_beyond_its_reach_a_linkage_eases_to_the_limit_on_its_branch():
    crank, rod, rocker = four_bar()
    api.add_scaling(crank, rotation=1000)

    notes = api.bake()

    assert "'Crank' would pass the reach of its linkage at frames" in notes[0]
    assert not any("cannot meet" in note for note in notes)
    frames = np.linspace(1, 24, 231)
    X_rod, X_rocker = (poses(each, frames) for each in (rod, rocker))
    elbow = np.cross(X_rod[:, :3, :3] @ (2, -0.4, 0), X_rocker[:, :3, :3] @ (0, 0.6, 0))[:, 2]
    assert (elbow > 0).all()
    assert gap(rod, rocker, (2, 0.6, 0)) < 2e-6
    # Stretched out, the rod and the rocker span the crank pin's distance from the far pivot.
    limit = np.arccos((1 + 4 - (np.hypot(2, 0.4) + 0.6) ** 2) / 4) - np.pi / 2
    held = heading(crank, np.linspace(4, 10, 25))
    assert 0.9 * limit < held.min() and held.max() < limit and np.ptp(held) < 1e-3


def test_the_double_wishbone_at_a_thousand_times_eases_without_flipping(scene):
    scene.frame_end = 48
    arm = suspension_corner(Bench("Corner")).lower_arm
    links = [scene.objects[name] for name in ("Upper Arm", "Upright", "Tie Rod")]
    api.bake()
    frames = np.arange(1, 49)

    def on_chassis(link):
        return np.linalg.inv(poses(scene.objects["Chassis"], frames)) @ poses(link, frames)

    def lift():
        X = on_chassis(arm)
        return np.arcsin((X[:, :3, :3] @ X[0, :3, :3].T)[:, 2, 0])

    true = lift()
    api.add_scaling(arm, rotation=1000)

    assert "'Lower Arm' would pass the reach" in api.apply_scaling()[0]

    # On one branch, the further the true arm has turned, the further the scaled one has,
    # and every other link's pose is a smooth function of that.
    in_order = np.argsort(true)
    steps = np.diff(lift()[in_order])
    assert steps.min() > -1e-3 and steps.sum() > 1.0
    for link in links:
        moves = np.abs(np.diff(on_chassis(link)[in_order], axis=0)).max(axis=(1, 2))
        assert (moves < 10 * np.abs(steps) + 1e-3).all()


def test_a_second_drive_in_the_loop_stays_true():
    crank, pin = hinged("Crank", None, (0, 0.5, 0), (0, 0, 0))
    left, _ = hinged("Left", crank, (0.5, 1.5, 0), (0, 1, 0))
    steering, column = hinged("Steering", None, (2, 0.5, 0), (2, 0, 0))
    right, _ = hinged("Right", steering, (1.5, 1.5, 0), (2, 1, 0))
    api.add_joint("revolute", left, right, point=(1, 2, 0))
    api.set_drive(pin, speed=0.03)
    api.set_drive(column, speed=0.2)
    api.add_scaling(crank, rotation=10)

    api.bake()

    assert heading(crank) == pytest.approx(0.3 * (FRAMES - 1) / 24, abs=1e-6)
    assert heading(steering) == pytest.approx(0.2 * (FRAMES - 1) / 24, abs=1e-6)
    assert gap(left, right, (1, 2, 0)) < 2e-6


def test_factors_that_conflict_are_named_and_the_loop_holds():
    crank, rod, rocker = four_bar()
    api.add_scaling(crank, rotation=10)
    api.add_scaling(rocker, rotation=3)

    (note,) = api.bake()

    assert "cannot meet the factors of 'Crank' and 'Rocker'" in note
    assert gap(rod, rocker, (2, 0.6, 0)) < 2e-6


def test_absolute_scaling_in_a_loop_keeps_it_closed():
    crank, rod, rocker = four_bar()
    api.bake()
    true = heading(rocker)
    api.add_scaling(rocker, type="ABSOLUTE", rotation=10)

    assert api.apply_scaling() == []

    assert heading(rocker) == pytest.approx(10 * true, abs=1e-5)
    assert max(gap(rod, rocker, (2, 0.6, 0)), gap(crank, rod, (0, 1, 0))) < 2e-6


def test_an_animated_body_in_a_loop_moves_the_linkage():
    pad = key(cube("Pad", (2, 0, 0)), "location", lambda f: (2, 0.01 * np.sin((f - 1) / 4), 0))
    api.add_body(pad, animated=True)
    arm, _ = hinged("Arm", None, (1, 1, 0), (0, 1, 0))
    strut, _ = hinged("Strut", arm, (2, 0.5, 0), (2, 1, 0))
    foot = cube("Foot", (2, 0, 0))
    api.add_body(foot, mass=1.0)
    api.add_joint("revolute", strut, foot, point=(2, 0, 0))
    api.add_joint("fixed", pad, foot, point=(2, 0, 0))
    api.add_scaling(pad, translation=20)

    api.bake()

    assert poses(pad)[:, 1, 3] == pytest.approx(0.2 * np.sin((FRAMES - 1) / 4), abs=1e-5)
    assert max(gap(arm, strut, (2, 1, 0)), gap(strut, pad, (2, 0, 0))) < 1e-5


def test_gears_stay_in_mesh_through_many_turns():
    gear, pin = hinged("Gear", None, (0, 0, 0), (0, 0, 0))
    pinion, axle = hinged("Pinion", None, (3, 0, 0), (3, 0, 0))
    api.add_coupler("gear", [pin, axle], sizes=(20, 10))
    api.set_drive(pin, speed=15.0)
    api.add_scaling(gear, rotation=2)

    api.bake()

    assert heading(pinion) == pytest.approx(-60 * (FRAMES - 1) / 24, abs=1e-4)


def test_the_inboard_joint_can_be_chosen_and_the_path_says_so(scene):
    _, rod, rocker = four_bar()
    api.bake()
    true = heading(rod) - heading(rocker)
    entry = api.add_scaling(rod, rotation=4)
    path = [label for _, label in explain(scene, Part(rod)).path]
    assert path == ["Rod", "Wrist (cut, to Rocker)", "Rod Pin", "Crank", "Crank Pin", "Ground"]

    entry.inboard_joint.object = scene.objects["Wrist"]
    api.apply_scaling()

    assert heading(rod) - heading(rocker) == pytest.approx(4 * true, abs=1e-6)
    found = explain(scene, Part(rod))
    assert ("JOINT", "Wrist") in found.path and found.rotation == (False, False, True)
    entry.inboard_joint.object = scene.objects["Crank Pin"]
    with pytest.raises(TrunnionError, match="'Crank Pin' cannot be the inboard joint of 'Rod'"):
        api.apply_scaling()


def test_an_absolute_entry_eases_to_the_reach_as_a_relative_one_does():
    crank, rod, rocker = four_bar()
    api.add_scaling(crank, rotation=1000)
    api.bake()
    frames = np.linspace(1, 24, 93)
    relative = heading(crank, frames)

    api.add_scaling(crank, type="ABSOLUTE", rotation=1000)
    notes = api.apply_scaling()

    assert "'Crank' would pass the reach of its linkage at frames" in notes[0]
    assert not any("cannot meet" in note for note in notes)
    assert heading(crank, frames) == pytest.approx(relative, abs=0.03)
    assert gap(rod, rocker, (2, 0.6, 0)) < 2e-6


def test_an_absolute_entry_within_reach_is_exact():
    crank, _, _ = four_bar()
    api.bake()
    true = heading(crank)
    api.add_scaling(crank, type="ABSOLUTE", rotation=10)
    assert not api.apply_scaling()
    assert heading(crank) == pytest.approx(10 * true, abs=1e-6)


def test_a_steady_turn_through_flat_poses_is_not_said_to_strobe():
    crank, pin = hinged("Crank", None, (0, 0.5, 0), (0, 0, 0))
    rod, _ = hinged("Rod", crank, (1, 1, 0), (0, 1, 0))
    twin, _ = hinged("Twin", None, (2, 0.5, 0), (2, 0, 0))
    api.add_joint("revolute", rod, twin, point=(2, 1, 0))
    api.set_drive(pin, speed=9)
    api.add_scaling(crank, rotation=1.5)
    assert not api.bake()
    assert heading(twin) == pytest.approx(13.5 * (FRAMES - 1) / 24, abs=2e-3)


def test_a_part_constrained_to_a_simulated_body_is_scaled_from_its_true_motion():
    arm, pin = hinged("Arm", None, (0.5, 0, 0), (0, 0, 0))
    api.set_drive(pin, speed=0.1)
    needle = cube("Needle", (0, 3, 0))
    needle.constraints.new("COPY_ROTATION").target = arm
    api.add_scaling(arm, rotation=2)
    api.add_scaling(needle, rotation=10)
    api.bake()
    assert heading(needle) == pytest.approx((FRAMES - 1) / 24, abs=1e-5)
    assert heading(arm) == pytest.approx(0.2 * (FRAMES - 1) / 24, abs=1e-5)


def test_a_gear_loses_no_turn_to_an_absolute_entry():
    pinion, pin = hinged("Pinion", None, (0, 0, 0), (0, 0, 0))
    wheel, axle = hinged("Wheel", None, (3, 0, 0), (3, 0, 0))
    api.add_coupler("gear", [pin, axle], sizes=(10, 30))
    api.set_drive(pin, speed=1)
    api.add_scaling(pinion, type="ABSOLUTE", rotation=12)
    assert not api.bake()
    assert heading(wheel) == pytest.approx(-4 * (FRAMES - 1) / 24, abs=1e-5)
