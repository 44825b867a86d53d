"""Fitted keys are kept between rewrites, which must never show."""

import gc

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import cars
from support.scenes import (
    armature,
    box,
    key,
    mesh_object,
    path_of,
    pendulum,
    seconds,
    select,
    swing,
    world,
)
from trunnion import api
from trunnion.formats import motion_file
from trunnion.scene.host import curves
from trunnion.scene.keys import fitting
from trunnion.solver.geometry import remembering
from trunnion.solver.spatial.values import Mesh

FRAMES = np.arange(1, 25, 2.3)


def tips(factor):
    angles = factor * swing(seconds(FRAMES))
    return pytest.approx(np.column_stack([np.cos(angles), 0 * angles, -np.sin(angles)]), abs=1e-3)


def halved():
    arm, _ = pendulum()
    api.add_scaling(arm, rotation=0.5)
    api.bake()
    return arm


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
    shift = {"factor": 0, "delta": (0, 0, 3), "parent": (0, 2, 0)}[edit]
    assert path_of(arm, FRAMES, (0.5, 0, 0)) - shift == tips(0.25 if edit == "factor" else 0.5)


@pytest.mark.parametrize("edit", ["keys", "roll"])
def test_a_bones_keys_follow_an_edit_to_what_it_hangs_on(scene, edit):
    scene.frame_end = 25
    rig = armature("Rig", {"a": ((0, 0, 0), (0, 1, 0), ""), "b": ((0, 1, 0), (0, 2, 0), "a")})
    key(rig, 'pose.bones["a"].location', {1: (0, 0, 0), 25: (1, 0, 0)})
    api.add_body(rig.pose.bones["b"])
    api.bake()
    fallen = world(rig.pose.bones["b"], 25)
    if edit == "keys":
        key(rig, 'pose.bones["a"].location', {25: (3, 0, 0)})
    else:
        select(rig)
        bpy.ops.object.mode_set(mode="EDIT")
        rig.data.edit_bones["b"].roll = 1.0
        fallen = fallen @ Matrix.Rotation(1.0, 4, "Y")
        bpy.ops.object.mode_set(mode="OBJECT")
    api.apply_scaling()
    assert world(rig.pose.bones["b"], 25) == pytest.approx(fallen, abs=1e-4)


def test_a_large_motion_that_was_put_away_is_scaled_from_its_bytes(scene, monkeypatch):
    read, reads = motion_file.motion_from_bytes, []
    monkeypatch.setattr(motion_file, "LARGE", 0)
    monkeypatch.setattr(
        motion_file, "motion_from_bytes", lambda data: reads.append(1) or read(data)
    )
    arm = halved()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == tips(0.5) and not reads
    scene.frame_end -= 1  # so that no sample of the bake serves
    for factor in (0.25, 0.75):
        arm.trunnion_scaling.rotation = (factor,) * 3
        assert path_of(arm, FRAMES, (0.5, 0, 0)) == tips(factor) and reads == [1]


@pytest.mark.parametrize("factor", [1, 0.5])
def test_keys_whose_samples_are_taken_in_turns_are_the_same(scene, monkeypatch, factor):
    scene.gravity.z *= 200
    arms = [pendulum(f"Arm {number}", y=number)[0] for number in range(2)]
    api.add_scaling(arms[0], rotation=factor)
    api.bake()
    at_once = np.array([path_of(each, FRAMES, (0.5, 0, 0)) for each in arms])
    assert max(len(curve.keyframe_points) for curve in curves.active_curves(arms[0])) > 50

    monkeypatch.setattr(fitting, "SAMPLES_AT_ONCE", 7)
    api.clear_bake()
    api.bake()

    in_turns = np.array([path_of(each, FRAMES, (0.5, 0, 0)) for each in arms])
    assert in_turns == pytest.approx(at_once, abs=1e-6)


@pytest.mark.parametrize("scales", [(2, 2), (-2, -2), (1, 3)])
def test_a_body_keeps_its_size_under_a_parent_of_any_even_scale(scene, scales):
    (arm, _), parent = pendulum(), box("Parent")
    parent.scale = (scales[0],) * 3
    if scales[0] != scales[1]:  # and back, so that the first and last poses do not show it
        key(parent, "scale", {1: (1, 1, 1), 9: (scales[1],) * 3, 25: (1, 1, 1)})
    arm.parent, arm.matrix_parent_inverse = parent, Matrix.Scale(1 / scales[0], 4)
    api.bake()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == tips(1)


def test_keys_outlast_the_text_that_held_their_motion():
    arm, (other, _) = halved(), pendulum("Other", y=1)
    api.bake()
    bpy.data.texts.remove(arm.trunnion_motion)

    (note,) = api.apply_scaling()
    api.bake(other)
    api.clear_bake(other)

    assert "'Arm' has been deleted" in note and api.is_outdated()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == tips(0.5)
    api.add_scaling(arm, rotation=0.25)
    assert api.bake() == [] and not api.is_outdated()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == tips(0.25)


@pytest.mark.parametrize("only_it", [False, True])
def test_keys_without_their_text_can_be_cleared(only_it):
    arm, _ = pendulum()
    api.bake()
    bpy.data.texts.remove(arm.trunnion_motion)
    api.clear_bake(arm if only_it else None)
    assert not arm.animation_data and not api.is_outdated()


def test_bake_reads_again_the_animation_that_it_only_scales(scene):
    scene.frame_end, slider = 25, box()
    key(slider, "location", {1: (0, 0, 0), 25: (1, 0, 0)})
    api.add_scaling(slider, translation=2)
    api.bake()
    own = slider.trunnion_own_action
    bag = curves.bag_of(own, own.slots[0] if curves.SLOTTED else None)
    bag.fcurves[0].keyframe_points[1].co.y = 3
    api.bake()
    assert world(slider, 25)[0, 3] == pytest.approx(6, abs=1e-4)


def test_a_long_curve_that_is_edited_is_sampled_again(scene):
    scene.frame_end, weight, carrier = 600, box("Weight"), box("Carrier")
    api.add_body(weight)
    api.add_joint("fixed", carrier, weight, point=(0, 0, 0))
    for travel in (1, 2):
        key(carrier, "location", {1: (0, 0, 0), 600: (travel, 0, 0)})
        api.bake()
        assert world(weight, 600)[0, 3] == pytest.approx(travel, abs=1e-4)


def wheel_on_road(scene):
    scene.frame_end = 49
    corners = [(-5, -5, 0), (5, -5, 0), (5, 5, 0), (-5, 5, 0)]
    road, wheel = mesh_object("Road", corners, [(0, 1, 2, 3)]), box("Wheel", location=(0, 0, 0.3))
    api.add_body(wheel, mass=100)
    api.add_joint("prismatic", None, wheel, point=(0, 0, 0.3))
    terrain = api.add_terrain([road])
    tyre = api.add_tyre(wheel, point=(0, 0, 0.3), axis=(0, 1, 0), radius=0.3, terrain=terrain)
    tyre.trunnion_tyre.stiffness, tyre.trunnion_tyre.damping = 50_000, 2000
    return wheel, road


def test_earlier_states_of_a_large_road_do_not_stay_in_memory(scene, monkeypatch):
    monkeypatch.setattr(remembering, "MOST_TRIANGLES", 1)
    wheel, road = wheel_on_road(scene)
    heights = -np.arange(1, 11) / 1024
    for height in heights:
        for vertex in road.data.vertices:
            vertex.co.z = height
        api.bake()
    assert world(wheel, 49)[2, 3] == pytest.approx(heights[-1] + 0.3 - 981 / 50_000, abs=1e-4)
    gc.collect()
    meshes = (each for each in gc.get_objects() if type(each) is Mesh and len(each.vertices) == 4)
    assert len({each.vertices[0, 2] for each in meshes} & {*heights}) <= remembering.FEWEST


def test_nor_do_they_stay_for_a_drivers_plans(monkeypatch):
    monkeypatch.setattr(remembering, "MOST_TRIANGLES", 1)
    heights = np.arange(1, 11) / 512
    for height in heights:
        road = cars.ground(lambda x, y, z=height: z, [-30, 0, 90])
        driven = cars.driven(cars.car(terrain=road), 1.0, route=((0, 0, 0), (30, 0, 0), (60, 3, 0)))
        assert driven.drivers[0].route_plan(driven)
    gc.collect()
    meshes = (each for each in gc.get_objects() if type(each) is Mesh and len(each.vertices) == 6)
    assert len({each.vertices[0, 2] for each in meshes} & {*heights}) <= remembering.FEWEST


def test_a_terrain_that_a_script_edits_is_read_again(scene):
    wheel, road = wheel_on_road(scene)
    for height in (0.0, -0.01):
        for vertex in road.data.vertices:
            vertex.co.z = height
        api.bake()
        assert world(wheel, 49)[2, 3] == pytest.approx(height + 0.3 - 981 / 50_000, abs=1e-4)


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
