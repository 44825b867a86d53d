"""Bones as bodies."""

import bpy
import numpy as np
import pytest

from support.scenes import ARM, armature, box, key, path_of, select, snapshot, swinging_tip, world
from trunnion import TrunnionError, api

FRAMES = (1, 5.5, 12, 25)
TAIL = (0, 1, 0)


@pytest.fixture(autouse=True)
def short(scene):
    scene.frame_end = 25


def chain(size=1.0, **second):
    """A post that does not deform, and a level bone on top of it."""
    post = ((0, 0, -size), (0, 0, 0), "", {"use_deform": False, "roll": 0.4})
    return armature("Rig", {"post": post, "arm": ((0, 0, 0), (size, 0, 0), "post", second)})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"roll": 1.1, "use_connect": True},
        {"use_inherit_rotation": False},
        {"inherit_scale": "NONE", "use_local_location": False},
    ],
    ids=str,
)
@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_bone_swings_as_a_rod(scene, options, scale):
    rig = chain(1 / scale, **options)
    rig.scale = [scale] * 3
    select(rig)
    assert bpy.ops.trunnion.mechanism_from_armature() == {"FINISHED"}
    before = snapshot()

    api.bake()

    tips = path_of(rig.pose.bones["arm"], FRAMES, (0, 1 / scale, 0))
    assert tips == pytest.approx(swinging_tip(FRAMES, gyration_squared=1 / 12 + 1 / 1600), abs=2e-4)
    assert not rig.pose.bones["post"].trunnion_role and not rig.trunnion_stash
    api.clear_bake()
    scene.frame_set(1)
    assert snapshot() == before


@pytest.mark.parametrize("mover", ["armature", "bone"])
def test_what_moves_a_bones_parent_carries_it_with_inertial_forces(mover):
    rig = chain()
    mesh = box("Mesh", (ARM[1], ARM[0], ARM[2]), (0, -0.5, 0))
    mesh.parent, mesh.parent_type, mesh.parent_bone = rig, "BONE", "arm"
    rig.data.bones["post"].use_local_location = False
    path = "location" if mover == "armature" else 'pose.bones["post"].location'
    key(rig, path, {1: 0, 25: 2}, "QUAD", index=0)  # 4 m/s² for a second
    api.mechanism_from_armature(rig)

    api.bake()

    arm = rig.pose.bones["arm"]
    heads = path_of(arm, FRAMES)
    assert heads[:, 0] == pytest.approx(2 * ((np.array(FRAMES) - 1) / 24) ** 2, abs=1e-4)
    assert path_of(arm, FRAMES, TAIL) - heads == pytest.approx(
        swinging_tip(FRAMES, push=4), abs=5e-4
    )


def test_selected_bones_are_taken_and_the_rest_keep_their_animation():
    rig = armature("Rig", {"a": ((0, 0, 0), (1, 0, 0), ""), "b": ((0, 2, 0), (1, 2, 0), "")})
    key(rig, 'pose.bones["b"].location', {1: (0, 0, 0), 25: (0, 3, 0)})
    bpy.ops.trunnion.select_parts(names='["Rig/a"]')
    bpy.ops.trunnion.mechanism_from_armature()
    bpy.ops.trunnion.bake()
    assert path_of(rig.pose.bones["a"], [12], TAIL)[0, 2] < -0.9
    assert world(rig.pose.bones["b"], 25)[:3, 3] == pytest.approx((3, 2, 0), abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "kind", "axis"),
    [
        ({}, "SPHERICAL", "Y"),
        ({"lock_rotation": (False, True, True)}, "REVOLUTE", "X"),
        ({"lock_ik_x": True, "lock_ik_y": True}, "REVOLUTE", "Z"),
        ({"lock_ik_y": True}, "UNIVERSAL", "Z"),
        ({"lock_rotation": (True,) * 3}, "FIXED", "Y"),
        ({"lock_rotation": (True,) * 3, "lock_location": (True, False, True)}, "PRISMATIC", "Y"),
        (
            {"lock_rotation": (True, False, True), "lock_location": (True, False, True)},
            "CYLINDRICAL",
            "Y",
        ),
        (
            {"lock_rotation": (True, True, False), "lock_location": (False, False, True)},
            "PLANAR",
            "Z",
        ),
    ],
)
def test_locks_choose_the_joint(settings, kind, axis):
    rig = chain()
    for name, value in settings.items():
        setattr(rig.pose.bones["arm"], name, value)
    (bone,) = api.mechanism_from_armature(rig)
    assert (bone.trunnion_joint.type, bone.trunnion_joint.bone_axis) == (kind, axis)


@pytest.mark.parametrize("source", ["ik", "constraint"])
@pytest.mark.parametrize(("axis", "roll"), [("x", 0), ("z", -np.pi / 2)])
@pytest.mark.parametrize("is_hinge", [True, False])
def test_limits_stop_the_bone_at_its_own_angle(source, axis, roll, is_hinge):
    rig = chain(roll=roll)
    bone, index = rig.pose.bones["arm"], "xyz".index(axis)
    bone.rotation_mode = "XYZ"
    bone.rotation_euler[index] = 0.1
    bone.lock_rotation = [is_hinge and each != index for each in range(3)]
    limit = bone if source == "ik" else bone.constraints.new("LIMIT_ROTATION")
    prefix = "ik_" * (source == "ik")
    for name, value in (
        (f"use_{prefix}limit", True),
        (f"{prefix}min", -0.4),
        (f"{prefix}max", 0.7),
    ):
        setattr(limit, f"{name}_{axis}", value)
    if source == "constraint":
        limit.owner_space = "LOCAL"
    api.mechanism_from_armature(rig)

    api.bake()

    drop = 0.4 if axis == "x" else 0.7
    assert path_of(bone, [25], TAIL)[0] == pytest.approx((np.cos(drop), 0, -np.sin(drop)), abs=5e-3)


def test_a_loop_closes_across_two_armatures_and_an_object():
    """A parallelogram, whose coupler must stay level."""
    cranks = [armature(f"Rig{x}", {"a": ((0, 0, 0), (0.6, 0, -0.8), "")}) for x in (0, 2)]
    cranks[1].location.x = 2
    coupler = box("Coupler", (2, 0.1, 0.1), (1.6, 0, -0.8))
    api.add_body(coupler)
    for rig in cranks:
        (bone,) = api.mechanism_from_armature(rig, ["a"])
        api.add_joint(
            "revolute", bone, coupler, point=(rig.location.x + 0.6, 0, -0.8), axis=(0, 1, 0)
        )

    api.bake()

    for rig, x in zip(cranks, (-1, 1), strict=True):
        tails = path_of(rig.pose.bones["a"], FRAMES, TAIL)
        assert tails == pytest.approx(path_of(coupler, FRAMES, (x, 0, 0)), abs=1e-4)
    assert np.ptp(tails[:, 0]) > 1 and world(coupler)[:3, :3] == pytest.approx(np.eye(3), abs=1e-4)


def test_an_ik_chain_gives_the_rest_pose_and_is_off_while_baked(scene):
    rig = armature("Rig", {"a": ((0, 0, 0), (1, 0, 0.2), ""), "b": ((1, 0, 0.2), (2, 0, 0), "a")})
    a, b = rig.pose.bones
    b.constraints.new("IK").target = box("Target", location=(1.5, 0, 1))
    posed, before = world(a, 1), snapshot()
    api.mechanism_from_armature(rig, [a])

    api.bake()
    api.bake()

    assert world(a, 1) == pytest.approx(posed, abs=1e-5)
    assert path_of(a, range(1, 26), TAIL)[:, 2].min() < -0.95
    api.clear_bake()
    scene.frame_set(1)
    assert snapshot() == before


def test_a_keyed_drive_on_a_bone_can_be_edited_while_baked(scene):
    rig = chain()
    rig.pose.bones["arm"].lock_rotation = (True, True, False)
    (bone,) = api.mechanism_from_armature(rig)
    api.set_drive(bone, position=[(0, 0), (1, 1)])
    api.bake()
    scene.frame_set(25)
    bone.trunnion_joint.angle.position = 2
    bpy.ops.trunnion.key_value(object="Rig", path='pose.bones["arm"].trunnion_joint.angle.position')
    assert api.is_outdated()
    api.bake()
    assert path_of(bone, [25], TAIL)[0] == pytest.approx((np.cos(2), np.sin(2), 0), abs=1e-4)


def test_a_connected_bone_that_would_have_to_leave_its_parent_is_named():
    rig = chain(use_connect=True)
    api.add_body(rig.pose.bones["arm"])
    with pytest.raises(TrunnionError, match=r"'Rig/arm' cannot be keyed.*Connected"):
        api.bake()


def test_a_bake_from_edit_mode_takes_the_edits():
    rig = chain(size=3)
    api.mechanism_from_armature(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["arm"].tail = (1, 0, 0)
    api.bake()
    bpy.ops.object.mode_set(mode="OBJECT")
    wanted = swinging_tip(FRAMES, gyration_squared=1 / 12 + 1 / 1600)
    assert path_of(rig.pose.bones["arm"], FRAMES, TAIL) == pytest.approx(wanted, abs=2e-4)
