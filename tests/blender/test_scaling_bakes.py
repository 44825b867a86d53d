"""Scaling of baked mechanisms."""

import bpy
import numpy as np
import pytest

from support import literal_scaling as literal
from support.scaling_scenes import FRAMES, armature, cube, key, poses, vertices
from trunnion import TrunnionError, api
from trunnion.examples.kit.bench import Bench
from trunnion.examples.suspension import suspension_corner
from trunnion.scene.parts import Part
from trunnion.scene.scaling.explain import explain
from trunnion.solver import simulation


@pytest.fixture(autouse=True)
def short_shot(scene):
    scene.frame_end = FRAMES[-1]


def forbid_simulating(monkeypatch):
    monkeypatch.setattr(simulation, "Simulation", None)


def heading(owner, frames=FRAMES):
    X = poses(owner, frames)
    return np.unwrap(np.arctan2(X[:, 1, 0], X[:, 0, 0]))


def hinged(name, parent, location, point):
    body = cube(name, location)
    api.add_body(body, mass=1.0)
    return body, api.add_joint("revolute", parent, body, point=point, name=f"{name} Pin")


def on_spring(x=0.0, sag=0.01):
    """Released at once, so it swings between 0 and twice its sag, 2 times a second."""
    body = cube("Mass", (x, 0, 0))
    api.add_body(body, mass=1.0)
    joint = api.add_joint("prismatic", None, body, point=(x, 0, 0), axis=(1, 0, 0))
    api.set_joint_spring(joint, stiffness=(4 * np.pi) ** 2, rest=sag)
    return body, sag * (1 - np.cos(4 * np.pi * (FRAMES - 1) / 24))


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

    assert api.apply_scaling() == ("Bake, to see 'Mass' scaled",)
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

    assert api.apply_scaling() == ()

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


def sagging_beam(segments, connect=True):
    """A steel strip, 1 m long, that is released under its weight. Returns its bones and its sag."""
    bones = armature(segments, 1 / segments, connect=connect).pose.bones
    api.make_flexible(bones[0], width=0.05, height=0.02).damping = 1.0
    return bones, 7850 * 9.81 * 12 / (8 * 210e9 * 0.02**2)


def tip_height(bone):
    return (poses(bone, FRAMES[-1:])[0] @ (0, bone.length, 0, 1))[2]


def test_a_cantilever_sags_as_theory_says_and_deformation_enlarges_it():
    bones, sag = sagging_beam(20)
    api.bake()
    assert tip_height(bones[-1]) == pytest.approx(-sag, rel=0.01)

    api.add_scaling(bones[7]).deformation = 20

    assert tip_height(bones[-1]) == pytest.approx(-20 * sag, rel=0.01)


def test_nodal_bending_is_about_the_clamp_or_the_chosen_segment(scene):
    bones, _ = sagging_beam(4, connect=False)
    api.bake()
    true = np.array([poses(bone, FRAMES[-1:])[0] for bone in bones])
    scene.trunnion_scaling.keep_joints_closed = False

    entry = api.add_scaling(bones[0])
    entry.deformation = 50

    heights = [poses(bone, FRAMES[-1:])[0, 2, 3] for bone in bones]
    assert heights == pytest.approx(50 * true[:, 2, 3], abs=1e-5)
    entry.reference_node = bones[2].name
    assert np.abs(poses(bones[2], FRAMES[-1:])[0] - true[2]).max() < 1e-6
    assert poses(bones[0], FRAMES[-1:])[0, 2, 3] < -0.01


def test_the_ghost_of_a_mesh_on_simulated_bones_bends_truly(scene):
    bones, _ = sagging_beam(2)
    skin = cube("Skin", (1, 0, 0))
    skin.vertex_groups.new(name=bones[1].name).add(range(8), 1.0, "REPLACE")
    skin.modifiers.new("Skin", "ARMATURE").object = bones[0].id_data
    rest = vertices(skin)
    api.bake()
    true = vertices(skin)
    api.add_scaling(bones[0], deformation=100)

    scene.trunnion_scaling.ghost = True

    assert np.abs(vertices(scene.objects["Skin Ghost"]) - true).max() < 1e-5
    assert np.abs(vertices(skin) - true).max() > 0.1
    api.clear_bake()
    assert np.array_equal(vertices(skin), rest)


def test_make_flexible_names_what_is_not_a_chain():
    bones = armature(3).pose.bones
    with pytest.raises(TrunnionError, match="'Rig/Bone02' to 'Rig/Bone00' must be one chain"):
        api.make_flexible(bones[2], bones[0])
    with pytest.raises(TrunnionError, match="width of 'Rig/Bone00'"):
        api.make_flexible(bones[0], width=-1)
    assert not bones[0].trunnion_role
