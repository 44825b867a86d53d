"""The key writer and the sampler, on motions given by formulas."""

import bpy
import numpy as np
import pytest
from mathutils import Euler

from support.scenes import armature, box, key, linked, snapshot, world
from trunnion import TrunnionError
from trunnion.scene.animation.placing import place
from trunnion.scene.animation.sampling import Animation, true_matrices
from trunnion.scene.host import curves
from trunnion.scene.host.parts import Part
from trunnion.scene.keys import fitting
from trunnion.scene.keys.shot import Shot
from trunnion.scene.keys.writer import restore, write_shot
from trunnion.solver.spatial.angles import ORDERS, rotation
from trunnion.solver.spatial.poses import compose

FRAMES = (1, 1.3, 4.5, 7.77, 11.01, 12)


@pytest.fixture(autouse=True)
def short(scene):
    scene.frame_end = 12


def tumbling(rest, rates=(0.2, 0.31, -0.13), travel=(0.1, 0.0, 0.05)):
    def track(frames):
        elapsed = (frames - 1)[:, None]
        return compose(rotation(elapsed * rates, "ZXY"), np.sin(elapsed) * travel) @ rest

    return track


def worst_miss(owner, track, frames=FRAMES):
    wanted = track(np.array(frames, dtype=float))
    return max(np.abs(world(owner, f) - X).max() for f, X in zip(frames, wanted, strict=True))


def write(scene, tracks):
    return write_shot(scene, Shot({Part.of(owner): track for owner, track in tracks.items()}))


def scramble(owner, random):
    owner.rotation_mode = random.choice([*ORDERS, "QUATERNION", "AXIS_ANGLE"])
    owner.location, owner.rotation_euler = random.normal(size=(2, 3))
    owner.rotation_quaternion, owner.rotation_axis_angle = random.normal(size=(2, 4))
    if isinstance(owner, bpy.types.Object):
        owner.delta_location, owner.delta_rotation_euler = random.normal(size=(2, 3))
        owner.delta_rotation_quaternion = random.normal(size=4)


def messy_family(random):
    """An armature with odd inheritance, and objects on its bones. Returns all, parents first."""
    options = [
        {"roll": random.normal(), "use_inherit_rotation": bool(random.integers(2))},
        {"inherit_scale": random.choice(["FULL", "NONE", "AVERAGE", "ALIGNED"])},
        {"use_local_location": bool(random.integers(2)), "use_relative_parent": True},
    ]
    heads = random.normal(size=(3, 2, 3))
    rig = armature(
        "Rig", {n: (*heads[i], " ab"[i].strip(), options[i]) for i, n in enumerate("abc")}
    )
    family = [rig, *rig.pose.bones]
    for bone in "bc":
        child = box(f"On {bone}")
        child.parent, child.parent_type, child.parent_bone = rig, "BONE", bone
        child.matrix_parent_inverse = Euler(random.normal(size=3)).to_matrix().to_4x4()
        child.scale = random.uniform(0.5, 2, 3) * random.choice([-1, 1], 3)
        child.delta_scale = random.uniform(0.5, 2, 3)
        family.append(child)
    for owner in family:
        scramble(owner, random)
    rig.scale = [random.choice([-0.5, 1.5])] * 3
    return family


@pytest.mark.parametrize("seed", range(6))
def test_sampling_agrees_with_blender(scene, seed):
    random = np.random.default_rng(seed)
    family = messy_family(random)
    key(family[0], "location", {1: (0, 0, 0), 12: (1, 2, 3)})
    key(family[0], 'pose.bones["a"].scale', {1: (1, 1, 1), 12: (1, 2, 0.5)})
    key(family[-1], "delta_location", {1: (0, 0, 0), 12: (1, 0, 0)})

    sampled = true_matrices(scene, map(Part.of, family), FRAMES)

    for owner in family:
        assert worst_miss(owner, lambda _, owner=owner: sampled[Part.of(owner)]) < 1e-4


@pytest.mark.parametrize("seed", range(6))
def test_keys_give_the_wanted_world_poses_and_restoring_undoes_them(scene, seed):
    random = np.random.default_rng(seed)
    family = messy_family(random)
    key(family[0], "location", {1: (0, 0, 0), 12: (1, 2, 3)})
    before = snapshot()
    moved = [family[1], *family[3:]]
    tracks = {each: tumbling(world(each, 1), random.normal(size=3) / 3) for each in moved}

    write(scene, tracks)

    assert max(worst_miss(each, track) for each, track in tracks.items()) < 2e-3
    restore(scene.objects)
    scene.frame_set(1)
    assert snapshot() == before


@pytest.mark.parametrize("seed", range(3))
def test_placing_sets_world_poses_without_keys(scene, seed):
    family = messy_family(np.random.default_rng(seed))
    wanted = {each: tumbling(world(each))(np.array([5.0]))[0] for each in family[1::2]}

    place(scene, {Part.of(each): matrix for each, matrix in wanted.items()})

    assert max(np.abs(world(each) - matrix).max() for each, matrix in wanted.items()) < 1e-4
    assert not bpy.data.actions


@pytest.mark.parametrize("turns", [0.5, 1, 2, 3000 / 60 / 24, 4])
@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_fast_spin_is_right_between_frames(scene, mode, turns):
    wheel = box()
    wheel.rotation_mode = mode
    track = tumbling(world(wheel), (0, 2 * np.pi * turns, 0), (0, 0, 0))

    write(scene, {wheel: track})

    assert worst_miss(wheel, track) < 3e-4
    assert wheel.rotation_mode == mode


def test_euler_keys_carry_on_from_the_users_angles(scene):
    wheel = box()
    wheel.rotation_euler = (0, 2.0 + 2 * np.pi, 0)
    write(scene, {wheel: tumbling(world(wheel), (0, 0.4, 0), (0, 0, 0))})
    scene.frame_set(12)
    assert tuple(wheel.rotation_euler) == pytest.approx((0, 2 + 2 * np.pi + 4.4, 0), abs=1e-5)


@pytest.mark.parametrize("tilt", [0, 1e-6, 1e-4, 3e-3, 3e-2])
@pytest.mark.parametrize("rates", [(1, 0, 0), (0, 2, 0), (0, 0, 1)])
def test_motion_at_and_near_gimbal_lock_is_right(scene, tilt, rates):
    shaft = box()
    shaft.rotation_euler = (0.7, np.pi / 2 - tilt, 0.4)
    track = tumbling(world(shaft), rates, (0, 0, 0))
    write(scene, {shaft: track})
    assert worst_miss(shaft, track, np.linspace(1, 4, 98)) < 5e-4


def test_parts_fitted_together_get_the_keys_that_each_gets_alone(scene, monkeypatch):
    monkeypatch.setattr(fitting, "KEYS_AT_ONCE", 60)
    random, tracks = np.random.default_rng(0), {}
    for number in range(24):
        each = box(f"Box {number}")
        scramble(each, random)
        each.rotation_mode = ["XYZ", "QUATERNION"][number % 2]
        rates = random.normal(size=3) * random.choice([0, 0.1, 2], size=3)
        tracks[Part(each)] = tumbling(world(each), rates)

    together = fitting.fit_keys(Animation(scene), tracks, tracks)

    for part, keys in together.items():
        alone = fitting.fit_keys(Animation(scene), tracks, [part])[part]
        assert alone.mode == keys.mode and np.array_equal(alone.frames, keys.frames)
        for name, channel in alone.channels.items():
            assert keys.channels[name].values == pytest.approx(channel.values, abs=1e-9)
            assert keys.channels[name].slopes == pytest.approx(channel.slopes, abs=1e-9)


def test_a_tiny_fast_vibration_is_not_thinned_away(scene):
    part = box()

    def track(frames):
        return compose(np.eye(3)[None].repeat(len(frames), 0), np.sin(9 * frames)[:, None] * 1e-5)

    write(scene, {part: track})

    assert worst_miss(part, track) < 6e-7


def test_slow_motion_gets_one_key_a_frame_and_still_channels_two_in_all(scene):
    part = box()
    write(scene, {part: tumbling(world(part), (0, 0, 0.1), (0, 0, 0))})
    counts = [len(curve.keyframe_points) for curve in curves.active_curves(part)]
    assert counts == [2, 2, 2, 2, 2, 12]


def test_keys_that_are_too_coarse_are_reported(scene):
    part = box(size=(0.01, 0.01, 0.01), location=(3000, 0, 0))
    notes = write(scene, {part: tumbling(world(part), (0, 0, 0), (0.001, 0, 0))})
    assert "too coarse" in notes[0] and "'Box'" in notes[0]


def test_a_constrained_parent_is_compensated(scene):
    leader, parent, child = linked("Leader"), linked("Parent"), box()
    key(leader, "location", {1: (0, 0, 0), 12: (3, 0, 1)})
    parent.constraints.new("COPY_LOCATION").target = leader
    child.parent = parent
    track = tumbling(world(child, 1))
    write(scene, {child: track})
    assert worst_miss(child, track) < 3e-4


def test_shear_is_refused_by_name_and_nothing_changes(scene):
    fine, parent, child = box("Fine"), linked("Squashed"), box()
    parent.scale, child.parent = (1, 3, 1), parent
    before = snapshot()
    with pytest.raises(TrunnionError, match="uneven scale of 'Squashed'"):
        write(scene, {each: tumbling(world(each)) for each in (fine, child)})
    assert snapshot() == before


def test_a_part_that_leaves_the_shot_is_restored_while_others_stay_keyed(scene):
    rig = armature("Rig", {"a": ((0, 0, 0), (0, 1, 0), ""), "b": ((1, 0, 0), (1, 1, 0), "")})
    a, b = rig.pose.bones
    rest = world(b)
    tracks = {each: tumbling(world(each)) for each in (a, b)}
    write(scene, tracks)
    scene.frame_set(7)

    write(scene, {a: tracks[a]})

    assert worst_miss(a, tracks[a]) < 3e-4
    assert np.array_equal(world(b, 5), rest)


def test_copied_curves_play_as_the_originals_do(scene):
    part = box()
    key(part, "color", {1: (0, 0, 0, 1), 4: (1, 0.5, 1, 1), 6: (0.2, 1, 0, 0)}, "BOUNCE")
    red, green, blue, alpha = curves.active_curves(part)
    red.modifiers.new("CYCLES").mode_after = "MIRROR"
    noise = green.modifiers.new("NOISE")
    noise.strength, noise.use_restricted_range, noise.frame_end, noise.frame_start = 0.3, True, 9, 3
    generator = blue.modifiers.new("GENERATOR")
    generator.poly_order = 2
    generator.coefficients = (0.1, 0.01, 0.002)
    alpha.convert_to_samples(1, 7)

    def colours():
        return [(scene.frame_set(frame), tuple(part.color)) for frame in range(1, 13)]

    before = colours()
    write(scene, {part: tumbling(world(part))})
    assert colours() == before


def test_only_parts_whose_version_or_parent_changed_are_written_again(scene):
    parent, child, other = box("Parent"), box("Child"), box("Other")
    child.parent = parent
    tracks = {Part(each): tumbling(np.eye(4)) for each in (parent, child, other)}
    write_shot(scene, Shot(tracks, versions=dict.fromkeys(tracks, 1)))
    changed = tracks | {Part(parent): tumbling(np.eye(4), (0, 0, 1)), Part(other): None}

    write_shot(scene, Shot(changed, versions=dict.fromkeys(tracks, 1) | {Part(parent): 2}))

    assert worst_miss(parent, changed[Part(parent)]) < 3e-4
    assert max(worst_miss(each, tracks[Part(each)]) for each in (child, other)) < 3e-4
