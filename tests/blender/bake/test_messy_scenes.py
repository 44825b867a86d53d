"""The same pendulum swings the same way, however its scene is set up."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support.scenes import (
    ARM,
    armature,
    box,
    key,
    linked,
    path_of,
    pendulum,
    select,
    snapshot,
    swinging_tip,
    world,
)
from trunnion import TrunnionError, api


def keep_in_place(arm, change):
    """Changes how the arm is placed, and moves its mesh so that it looks the same."""
    before = world(arm)
    change()
    arm.data.transform(Matrix((np.linalg.inv(world(arm)) @ before).tolist()))


def rotation_mode(mode):
    def change(arm, scene):
        arm.rotation_euler = (0.3, 1.2, -2.0)
        arm.rotation_mode = mode

    return change


def uneven_scale(arm, scene):
    arm.scale, arm.rotation_euler = (3, 0.5, 2), (0.3, 0.2, 0.1)


def negative_scale(arm, scene):
    arm.scale, arm.rotation_euler = (-1, 2, 1), (1, 0, 0.5)


def deltas(arm, scene):
    arm.delta_location, arm.delta_rotation_euler = (1, 2, 3), (0.4, 0.5, 0.6)
    arm.delta_scale = (2, -1, 0.5)


def far_origin(arm, scene):
    arm.location = (30, -20, 10)


def parent_inverse(arm, scene):
    arm.parent = linked("Parent", None, (1, 2, 3))
    arm.parent.scale, arm.parent.rotation_euler = (1, 2, 3), (0.5, 0.1, 0.9)
    arm.matrix_parent_inverse = Matrix(world(arm.parent).tolist()).inverted()


def mirrored_parent(arm, scene):
    arm.parent = linked("Parent")
    arm.parent.scale = (-2, 2, 2)
    arm.matrix_parent_inverse = Euler((1, 2, 3)).to_matrix().to_4x4()


def moving_parent(arm, scene):
    arm.parent = linked("Parent")
    key(arm.parent, "rotation_euler", {1: (0, 0, 0), 25: (1, 2, 3)})
    scene.frame_set(1)


def bone_parent(arm, scene):
    arm.parent = armature("Rig", {"a": ((1, 0, 0), (2, 1, 1), "")})
    arm.parent_type, arm.parent_bone = "BONE", "a"
    arm.parent.pose.bones[0].rotation_quaternion = (1, 0.2, 0.3, 0.4)


def own_keys(arm, scene):
    key(arm, "location", {1: (1, 1, 1), 10: (5, 5, 5)})
    scene.frame_set(1)


def constraint(arm, scene):
    arm.constraints.new("COPY_LOCATION").target = linked("Target", None, (2, 0, 1))


def driver(arm, scene):
    arm.driver_add("location", 2).driver.expression = "frame / 2"


def nla_strip(arm, scene):
    own_keys(arm, scene)
    data = arm.animation_data
    data.nla_tracks.new().strips.new("Move", 1, data.action)
    data.action, data.action_influence = None, 0.5


def rigid_body(arm, scene):
    select(arm)
    bpy.ops.rigidbody.object_add()


def ntsc(arm, scene):
    scene.render.fps, scene.render.fps_base = 30, 1.001


def negative_start(arm, scene):
    bpy.context.preferences.edit.use_negative_frames = True
    scene.frame_start = -10


def late_start(arm, scene):
    scene.frame_end, scene.frame_start = 1025, 1001


PLACEMENTS = {mode: rotation_mode(mode) for mode in ("XZY", "ZYX", "QUATERNION", "AXIS_ANGLE")} | {
    change.__name__: change
    for change in (
        *(uneven_scale, negative_scale, deltas, far_origin),
        *(parent_inverse, mirrored_parent, moving_parent, bone_parent),
        *(own_keys, constraint, driver, nla_strip, rigid_body, ntsc, negative_start, late_start),
    )
}


def rig_and_bake(arm, scene, unit=1.0):
    tip = (np.linalg.inv(world(arm, scene.frame_start)) @ (unit, 0, 0, 1))[:3]
    scene.frame_set(scene.frame_start + 7)
    api.add_body(arm)
    api.add_joint("revolute", None, arm, point=(0, 0, 0), axis=(0, 1, 0))
    before = snapshot()
    api.bake()
    return tip, before


def assert_swings(arm, tip, unit=1.0):
    frames = bpy.context.scene.frame_start + np.array([0, 3, 8.5, 15.25, 24])
    assert np.abs(path_of(arm, frames, tip) / unit - swinging_tip(frames)).max() < 3e-4


@pytest.mark.parametrize("change", PLACEMENTS.values(), ids=PLACEMENTS)
def test_the_pendulum_swings_the_same_and_clear_bake_restores_all(scene, change):
    scene.frame_end = 25
    arm = box("Arm", ARM, (0.5, 0, 0))
    keep_in_place(arm, lambda: change(arm, scene))
    tip, before = rig_and_bake(arm, scene)
    assert scene.frame_current == scene.frame_start + 7
    assert not api.is_outdated()

    assert_swings(arm, tip)
    assert not api.is_outdated()
    api.bake()
    assert_swings(arm, tip)

    api.clear_bake()
    scene.frame_set(scene.frame_start + 7)
    assert snapshot() == before


@pytest.mark.parametrize("gravity", [-9.81, -9810], ids=["untouched", "typed"])
def test_a_millimetre_scene(scene, gravity):
    scene.frame_end, scene.unit_settings.scale_length, scene.gravity.z = 25, 0.001, gravity
    arm = box("Arm", np.multiply(ARM, 1000), (500, 0, 0))
    assert_swings(arm, rig_and_bake(arm, scene, 1000)[0], 1000)


@pytest.mark.parametrize("constrained", [False, True])
def test_hidden_objects(scene, constrained):
    arm, hinge = pendulum()
    if constrained:
        arm.location = (9, 9, 9)
        arm.constraints.new("COPY_LOCATION").target = linked("Target", None, (0.5, 0, 0))
    arm.hide_viewport = hinge.hide_viewport = True
    api.bake()
    assert arm.hide_viewport
    arm.hide_viewport = False
    assert_swings(arm, (0.5, 0, 0))


@pytest.mark.parametrize("mode", ["EDIT", "SCULPT"])
def test_any_mode(mode):
    arm, _ = pendulum()
    select(arm)
    bpy.ops.object.mode_set(mode=mode)
    assert bpy.ops.trunnion.bake() == {"FINISHED"}
    assert arm.mode == mode
    assert_swings(arm, (0.5, 0, 0))


def test_a_body_named_ground_is_not_the_ground():
    arm, _ = pendulum("ground")
    api.bake()
    assert_swings(arm, (0.5, 0, 0))


def test_what_fights_the_keys_is_named(scene):
    arm, _ = pendulum()
    rigid_body(arm, scene)
    arm.constraints.new("DAMPED_TRACK")
    assert (
        "'Arm' is baked, its constraints and rigid body physics are switched off" in api.bake()[0]
    )


def solo(arm, scene):
    nla_strip(arm, scene)
    arm.animation_data.nla_tracks[0].is_solo = True


def blended(arm, scene):
    key(arm, "color", {1: (0, 0, 0, 1), 9: (1, 1, 1, 1)})
    arm.animation_data.action_blend_type = "ADD"


def squashed_parent(arm, scene):
    arm.parent = linked("Parent")
    arm.parent.scale = (1, 1, 2)


def vertex_parent(arm, scene):
    arm.parent, arm.parent_type = box("Parent"), "VERTEX"


def flattened(arm, scene):
    arm.scale.y = 0


def not_a_number(arm, scene):
    arm.rotation_euler.x = float("nan")


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (solo, "solo"),
        (blended, "push it down"),
        (squashed_parent, "uneven scale of 'Parent'"),
        (vertex_parent, "unparent"),
        (flattened, "scale is zero"),
        (not_a_number, "not a number"),
    ],
)
def test_what_keys_cannot_express_is_named_and_nothing_changes(scene, change, advice):
    pendulum("Fine", y=2)
    arm, _ = pendulum()
    change(arm, scene)
    before = snapshot()
    with pytest.raises(TrunnionError, match=advice) as refusal:
        api.bake()
    assert "Arm" in refusal.value.items
    assert repr(snapshot()) == repr(before)  # NaN differs from itself
    assert not any(each.trunnion_motion for each in scene.objects)


@pytest.mark.parametrize("as_parent", [False, True])
def test_a_carrier_that_is_constrained_to_a_simulated_body_is_named(as_parent):
    (arm, _), (other, hinge) = pendulum(), pendulum("Other", 1.0)
    copier = linked("Copier")
    copier.constraints.new("COPY_ROTATION").target = arm
    if as_parent:
        other.parent = copier
    else:
        hinge.trunnion_joint.a.object = copier
    assert any("'Copier' follows 'Arm' by a constraint" in note for note in api.bake())


def test_a_rod_ends_at_its_bodys_origin_by_default(scene):
    scene.frame_end = 25
    bob = box("Bob", (0.1, 0.1, 0.1), (1, 0, 0))
    api.add_body(bob)
    api.add_joint("distance", None, bob, point=(0, 0, 0))
    api.bake()
    expected = swinging_tip([5, 13], pivot_to_centre=1.0, gyration_squared=0.0)
    assert path_of(bob, [5, 13]) == pytest.approx(expected, abs=1e-4)
