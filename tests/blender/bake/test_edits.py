"""Edits to a baked scene mean what they look like, and the user's keys stay theirs."""

import random

import bpy
import numpy as np
import pytest
from format_1.observing import open_blend
from mathutils import Matrix

from support.scenes import armature, box, key, linked, select, world
from support.windows import run_timer
from trunnion import TrunnionError, api
from trunnion.scene.host import curves

FRAMES = (1, 5, 9, 13)
ops = bpy.ops.object


def named(name):
    return bpy.data.objects[name]


def press(operator, *names, **options):
    select(*map(named, names))
    bpy.context.view_layer.objects.active = named(names[-1])
    operator(**options)
    bpy.context.view_layer.update()


def seen(name, frames=FRAMES):
    """The vertices in the world."""
    scene, each = bpy.context.scene, named(name)
    now, points = scene.frame_current, np.array([(*v.co, 1) for v in each.data.vertices])
    found = np.array([points @ world(each, frame).T for frame in frames])[..., :3]
    scene.frame_set(now)
    return found


def both(frames=FRAMES):
    return np.array([seen(name, frames) for name in ("Upper", "Lower")])


def double_pendulum():
    """Turned, scaled and away from the origin, with an Empty above it and one to spare."""
    bpy.context.scene.frame_end = FRAMES[-1]
    holder, spare = linked("Holder", None), linked("Spare", None)
    holder.location, spare.location, spare.rotation_euler = (0, 1, 2), (3, 1, 0), (0.3, 0.2, 1)
    upper, lower = box("Upper", (0.2, 2, 0.2), (2, -1, -1)), box("Lower", (1, 0.1, 0.1), (3, 0, 1))
    upper.parent, upper.rotation_euler.z, upper.scale = holder, np.pi / 2, (0.5, 0.5, 0.5)
    bpy.context.view_layer.update()
    api.add_body(upper, mass=2, com=(2.2, 0, 1), inertia=np.diag([0.1, 0.2, 0.3]))
    api.add_body(lower, mass=1)
    api.add_joint("revolute", None, upper, point=(1.5, 0, 1), axis=(0, 1, 0), name="Hip")
    api.add_joint("revolute", upper, lower, point=(2.5, 0, 1), axis=(0, 1, 0), name="Knee")


def set_origin(name):
    bpy.context.scene.cursor.location = (1.5, 0.3, 1)
    press(ops.origin_set, name, type="ORIGIN_CURSOR")


def set_mode(name, mode):
    if not named(name).trunnion_motion:  # else Blender would turn it, from one order to another
        named(name).rotation_mode = "QUATERNION"
    named(name).rotation_mode = mode


HARMLESS = {
    "apply all": lambda name: press(ops.transform_apply, name),
    "apply to all": lambda _: press(ops.transform_apply, *bpy.context.scene.objects.keys()),
    "apply rotation": lambda name: press(ops.transform_apply, name, location=False, scale=False),
    "apply to the parent": lambda _: press(ops.transform_apply, "Holder"),
    "set origin": set_origin,
    "clear parent": lambda name: press(ops.parent_clear, name, type="CLEAR_KEEP_TRANSFORM"),
    "set parent": lambda name: press(ops.parent_set, name, "Spare", keep_transform=True),
    "to deltas": lambda name: press(ops.transforms_to_deltas, name, mode="ALL"),
    "quaternion": lambda name: set_mode(name, "QUATERNION"),
    "euler": lambda name: set_mode(name, "ZXY"),
}


@pytest.mark.parametrize("frame", [1, 8])
@pytest.mark.parametrize("edit", [*HARMLESS, "parent to a body"])
def test_an_edit_that_moves_nothing_changes_nothing(scene, edit, frame):
    double_pendulum()
    api.bake()
    motion = both()
    scene.frame_set(frame)
    if edit in HARMLESS:
        HARMLESS[edit]("Upper")
    else:
        press(ops.parent_set, "Lower", "Upper", keep_transform=True)
    assert both() == pytest.approx(motion, abs=1e-4) and not api.is_outdated()
    api.bake()
    assert both() == pytest.approx(motion, abs=1e-3)
    api.clear_bake()
    assert both([1]) == pytest.approx(motion[:, :1], abs=1e-4)


def move_all(X):
    select(*(each for each in bpy.context.scene.objects if not each.parent))
    for each in bpy.context.selected_objects:
        each.matrix_world = X @ each.matrix_world
    bpy.context.view_layer.update()


@pytest.mark.parametrize("frame", [1, 8])
def test_a_mechanism_that_is_moved_plays_and_rests_there(scene, frame):
    double_pendulum()
    api.bake()
    X = Matrix.Translation((3, -1, 2)) @ Matrix.Rotation(0.7, 4, "Z")
    expected = both() @ np.array(X)[:3, :3].T + X.translation
    scene.frame_set(frame)
    move_all(X)
    assert both() == pytest.approx(expected, abs=1e-4)
    api.apply_scaling()
    assert both() == pytest.approx(expected, abs=1e-4)
    api.bake()
    assert both() == pytest.approx(expected, abs=1e-3)


def test_a_refused_bake_keeps_a_move(scene):
    double_pendulum()
    api.bake()
    move_all(Matrix.Translation((0, 2, 0)))
    moved = both()
    key(named("Lower"), "color", {1: (1, 0, 0, 1)})
    named("Lower").animation_data.action_influence = 0.5
    with pytest.raises(TrunnionError, match="blended"):  # only found once the motion is stored
        api.bake()
    named("Lower").animation_data.action_influence = 1
    api.apply_scaling()
    assert seen("Lower") == pytest.approx(moved[1], abs=1e-4)


def test_a_duplicate_plays_where_it_is_put_and_leaves_its_original(scene):
    double_pendulum()
    api.bake()
    motion = both()
    everything = [each.name for each in scene.objects]
    press(ops.duplicate_move, *everything, TRANSFORM_OT_translate={"value": (0, 3, 0)})
    for _ in range(2):
        assert seen("Lower.001") == pytest.approx(motion[1] + (0, 3, 0), abs=1e-3)
        assert both() == pytest.approx(motion, abs=1e-3)
        api.bake()


def test_clearing_a_joints_location_is_a_move():
    double_pendulum()
    press(ops.location_clear, "Hip")
    assert named("Hip").matrix_world.translation.length == 0


def test_a_scripts_copy_from_another_frame_is_no_move(scene):
    double_pendulum()
    api.bake()
    motion, copy = seen("Lower"), named("Lower").copy()
    scene.frame_set(9)
    scene.collection.objects.link(copy)
    bpy.context.view_layer.update()
    assert seen(copy.name) == pytest.approx(motion, abs=1e-5)


def test_scaling_through_zero_and_back_changes_nothing(scene):
    double_pendulum()
    api.bake()
    motion = both()
    for size in (0.5, 0, -0.5, 1):
        named("Lower").scale = [size] * 3
        bpy.context.view_layer.update()
    assert both() == pytest.approx(motion, abs=1e-4)


def test_selecting_a_key_sets_none(scene):
    part, _ = scaled()
    scene.frame_set(5)
    curves.find_curve(part, "location", 2).keyframe_points[4].select_control_point = True
    api.apply_scaling()
    api.remove_scaling(part)
    assert len(curves.find_curve(part, "location", 2).keyframe_points) == 2


def test_the_first_edit_to_an_old_file_is_told_too():
    open_blend("machines")
    bpy.context.scene.frame_set(7)
    motion = seen("Crate")
    set_origin("Crate")
    assert seen("Crate") == pytest.approx(motion, abs=1e-4)


def test_a_grabbed_bone_rests_where_it_is_put(scene):
    scene.frame_end = 13
    bone = armature("Rig", {"a": ((0, 0, 0), (0, 1, 0), "")}).pose.bones["a"]
    api.add_body(bone, mass=1)
    api.bake()
    scene.frame_set(7)
    bone.location.x += 2
    api.clear_bake()
    assert world(bone)[:3, 3] == pytest.approx((2, 0, 0), abs=1e-5)


def scaled():
    bpy.context.scene.frame_end = 25
    part = box("Part")
    for frame, part.location.z in ((1, 0), (25, 0.1)):
        part.keyframe_insert("location", index=2, frame=frame)
    entry = api.add_scaling(part, translation=(1, 1, 5))
    api.apply_scaling()
    return part, entry


def test_a_scaled_part_is_grabbed_and_keyed_as_it_would_be_unscaled(scene):
    part, entry = scaled()
    for frame, x in ((1, 0), (25, 4)):
        scene.frame_set(frame)
        part.location.x = x
        bpy.context.view_layer.update()
        part.keyframe_insert("location")
        bpy.context.view_layer.update()
    part.location.y = 3  # it has keys by now
    entry.translation = (1, 1, 6)
    assert world(part, 25)[:3, 3] == pytest.approx((4, 0, 0.6), abs=1e-5)
    api.remove_scaling(part)
    assert world(part, 1)[:3, 3] == pytest.approx((0, 0, 0), abs=1e-5)
    assert world(part, 25)[:3, 3] == pytest.approx((4, 0, 0.1), abs=1e-5)
    assert len(bpy.data.actions) == 1


def test_a_scaled_part_keeps_a_move_along_a_channel_without_keys():
    part, _ = scaled()
    press(bpy.ops.transform.translate, "Part", value=(2, 0, 0))
    assert world(part, 25)[:3, 3] == pytest.approx((2, 0, 0.5), abs=1e-5)


def test_a_scaled_part_follows_what_its_constraint_follows():
    bpy.context.scene.frame_end = 25
    part, leader = box("Part"), box("Leader")
    key(leader, "location", {1: (0, 0, 0), 25: (0, 0, 0.1)})
    part.constraints.new("COPY_LOCATION").target = leader
    api.add_scaling(part, translation=5)
    api.apply_scaling()
    for height in (0.2, 0.3):
        key(leader, "location", {25: (0, 0, height)})
        bpy.context.view_layer.update()
        run_timer()
        assert world(part, 25)[2, 3] == pytest.approx(5 * height, abs=1e-5)


def test_keys_set_on_a_baked_body_play_once_it_is_animated():
    double_pendulum()
    api.bake()
    bpy.data.objects.remove(named("Knee"))
    key(named("Lower"), "location", {1: (3, 0, 1), 13: (3, 4, 1)})
    api.bake()
    named("Lower").trunnion_body.animated = True
    for frame, y in ((1, 0), (7, 2), (13, 4)):
        assert world(named("Lower"), frame)[:3, 3] == pytest.approx((3, y, 1), abs=1e-5)


def raise_by_hand(name):
    for point in curves.find_curve(named(name), "location", 2).keyframe_points:
        for each in (point.handle_left, point.co, point.handle_right):
            each.y += 1
    return curves.digest(curves.find_curve(named(name), "location", 2))


def digests():
    bags = [curves.bag_of(a, s) for a in bpy.data.actions for s in getattr(a, "slots", [None])]
    return {curves.digest(curve) for bag in bags for curve in curves.curves_in(bag)}


@pytest.mark.parametrize("then", [api.bake, api.clear_bake])
def test_edited_keys_outlast_another_parts_factor_and_are_kept_when_replaced(then):
    double_pendulum()
    api.bake()
    motion, edited = seen("Lower"), raise_by_hand("Lower")
    scaled()
    bpy.context.scene.frame_end = FRAMES[-1]
    assert edited in digests()
    then()
    assert seen("Lower", [1]) == pytest.approx(motion[:1], abs=1e-4)
    assert edited in digests() and bpy.data.actions["Lower Edited"].use_fake_user


def test_edited_keys_play_on_while_a_factor_of_another_part_changes():
    _, entry = scaled()
    double_pendulum()
    api.bake()
    raise_by_hand("Lower")
    edited = seen("Lower")
    entry.translation = (3, 3, 3)
    assert np.array_equal(seen("Lower"), edited)


@pytest.mark.parametrize("then", [api.bake, api.clear_bake])
def test_a_bake_that_is_kept_in_a_strip_stays_as_it_is(then):
    double_pendulum()
    api.bake()
    data = named("Lower").animation_data
    track, kept = data.nla_tracks.new(), set(map(curves.digest, curves.active_curves(data.id_data)))
    track.strips.new("Kept", 1, data.action)
    track.mute, named("Lower").trunnion_body.mass = True, 5
    then()
    assert kept <= digests()


def test_undo_to_just_after_an_edit_has_the_edit(scene):
    double_pendulum()
    api.bake()
    motion = both()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    named("Lower").location.y += 2
    bpy.ops.ed.undo_push()  # an operator's step comes before the depsgraph's update
    bpy.context.view_layer.update()
    box("Later")
    bpy.ops.ed.undo_push()
    for step, shift in ((bpy.ops.ed.undo, 2), (bpy.ops.ed.undo, 0), (bpy.ops.ed.redo, 2)):
        step()
        assert seen("Lower") == pytest.approx(motion[1] + (0, shift, 0), abs=1e-4)


def blender_would_move(each, edit):
    """It or its children, baked or not."""
    if edit == "to deltas":
        return each.rotation_mode == "ZXY"
    return any(each.delta_location) and edit.startswith(("apply", "quaternion", "euler"))


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_give_what_a_fresh_rig_of_the_same_place_gives(seed, tmp_path):
    """The edits only ever move the whole mechanism about Z, so its motion is known throughout."""
    rng, steps = random.Random(seed), []
    double_pendulum()
    api.bake()
    motion = both()
    key(named("Lower"), "color", {1: (1, 0, 0, 1), 13: (0, 1, 0, 1)})
    bpy.ops.ed.undo_push()
    history = [motion]
    for _ in range(14):
        steps.append(
            step := rng.choice(
                [*HARMLESS, *["move", "bake", "undo", "frame"] * 2, "clear", "reopen"]
            )
        )
        if step == "undo" and len(history) > 2:
            bpy.ops.ed.undo()
            history.pop()
            motion = history[-1]
            continue
        if step == "reopen":
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "edited.blend"))
            bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "edited.blend"))
            history = []
        elif step == "move":
            X = Matrix.Translation([rng.uniform(-2, 2) for _ in "xyz"])
            move_all(X := X @ Matrix.Rotation(rng.uniform(-3, 3), 4, "Z"))
            motion = motion @ np.array(X)[:3, :3].T + X.translation
        elif step == "frame":
            bpy.context.scene.frame_set(rng.randint(1, 13))
        elif step in ("bake", "clear"):
            api.bake() if step == "bake" else api.clear_bake()
        elif step in HARMLESS:
            name = rng.choice(["Upper", "Lower"])
            touched = ["Upper", "Lower"] if step == "apply to all" else [name]
            if not any(blender_would_move(named(each), step) for each in touched):
                HARMLESS[step](name)
        bpy.ops.ed.undo_push()
        history.append(motion)
        shown = FRAMES if named("Upper").trunnion_motion else FRAMES[:1]
        assert both(shown) == pytest.approx(motion[:, : len(shown)], abs=2e-3), " ".join(steps)
    api.bake()
    assert both() == pytest.approx(motion, abs=2e-3), " ".join(steps)
    api.clear_bake()
    bpy.context.scene.frame_set(13)
    assert named("Lower").color[:] == (0, 1, 0, 1), " ".join(steps)
