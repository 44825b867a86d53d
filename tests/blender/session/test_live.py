"""Live. Blender as a module runs no timers, so these tests call the timer as its loop would."""

import math

import bpy
import numpy as np
import pytest

from support.scenes import (
    G,
    armature,
    box,
    key,
    path_of,
    pendulum,
    seconds,
    snapshot,
    swinging_tip,
    world,
)
from support.sidebar import in_the_sidebar
from support.windows import run_timer
from trunnion import TrunnionError, api
from trunnion.scene.animation import stepping
from trunnion.scene.bake.pipeline import bake_in_slices
from trunnion.scene.host import curves, memory
from trunnion.scene.host import idle as idle_time
from trunnion.scene.host.slices import Job
from trunnion.scene.scaling import apply
from trunnion.scene.scaling.plan import plan
from trunnion.scene.session import status
from trunnion.scene.session.live import Live
from trunnion.solver.analysis import simulation

FRAMES = np.arange(1, 25, 3.5)


def live():
    return Live.of(bpy.context.scene)


def tick():
    return live().step(bpy.context.scene)


def idle():
    """Runs the timer if anything has started it, until it has no more to do."""
    bpy.context.view_layer.update()
    while live().due < math.inf and tick() == 0.0:
        pass


@pytest.fixture
def slow(monkeypatch):
    """Slices so short that any mechanism needs many."""
    monkeypatch.setattr(simulation, "SLICE", 1e-7)
    monkeypatch.setattr(idle_time, "SLICE_SECONDS", 0.0)


def hanging(name="Weight", x=0.0):
    """2 kg on a rail, hung from a slack spring of 50 N/m."""
    bpy.context.scene.frame_end = 25
    weight = box(name, (0.2, 0.2, 0.2), (x, 0, 0))
    api.add_body(weight, mass=2)
    api.add_joint("prismatic", None, weight, point=(x, 0, 0))
    ends = {"point_a": (x, 0, 2), "point_b": (x, 0, 0)}
    return weight, api.add_spring(None, weight, **ends, stiffness=50, name=f"{name} Spring")


def bounces(name="Weight", mass=2.0, stiffness=50.0):
    expected = mass * G / stiffness * (np.cos(np.sqrt(stiffness / mass) * seconds(FRAMES)) - 1)
    return np.allclose(path_of(bpy.data.objects[name], FRAMES)[:, 2], expected, atol=1e-4)


def started():
    found = hanging()
    api.set_live()
    idle()
    return found


def midway(spring, stiffness):
    spring.trunnion_spring.stiffness = stiffness
    while not live().progress:
        assert tick() == 0.0
    assert live().progress < 0.99


def test_a_mass_or_a_spring_changes_the_keys(scene, backend):
    scene.trunnion.backend = backend.upper()
    weight, spring = started()
    assert bounces()
    spring.trunnion_spring.stiffness = 80
    idle()
    assert bounces(stiffness=80)
    weight.trunnion_body.mass = 3
    idle()
    assert bounces(mass=3, stiffness=80) and not api.is_outdated()
    assert len(bpy.data.texts) == len(bpy.data.actions) == 1


@pytest.mark.parametrize("is_first", [True, False])
def test_whatever_starts_between_two_slices_sees_all_the_old_keys_or_all_the_new(
    scene, monkeypatch, is_first
):
    """Blender tells no add-on of an export, and tells of a render only in the render's thread."""
    monkeypatch.setattr(idle_time, "SLICE_SECONDS", 0.0)
    weights, springs = zip(*(hanging(name, x) for x, name in enumerate("ABC")), strict=True)
    scene.frame_end = 18_000  # a great many keys
    scene.frame_set(13)
    if not is_first:
        api.bake()
    for spring in springs:
        spring.trunnion_spring.stiffness = 80
    api.set_live()

    while tick() == 0.0:
        assert np.ptp([world(each)[2, 3] for each in weights]) < 1e-6

    assert all(bounces(name, stiffness=80) for name in "ABC")


def bend_a_key(weight):
    curves.find_curve(weight, "location", 2).keyframe_points[3].co.y += 1


def pin(weight):
    weight.constraints.new("LIMIT_LOCATION").use_min_z = True


@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize("edit", [bend_a_key, pin])
def test_an_edit_before_or_after_the_curves_are_checked_is_seen(slow, edit, is_late):
    weight, spring = started()
    midway(spring, 80)
    while is_late and not memory.untouched:
        assert tick() == 0.0
    assert api.is_outdated()

    edit(weight)
    idle()

    assert bounces(stiffness=80)
    assert ("Weight Edited" in bpy.data.actions) == (edit is bend_a_key)


def test_a_drive_changes_the_keys_and_the_frame_stays(scene):
    arm, hinge = pendulum()
    api.set_drive(hinge, speed=1.0)
    api.set_live()
    api.finish_live()
    scene.frame_set(13)
    api.set_drive(hinge, speed=2.0)
    idle()
    assert scene.frame_current == 13
    assert world(arm)[:3, 3] == pytest.approx([0.5 * np.cos(1), 0, -0.5 * np.sin(1)], abs=1e-5)


def test_edits_to_blenders_own_settings_count(scene):
    started()
    scene.gravity = (0, 0, -G / 2)
    idle()
    assert path_of(bpy.data.objects["Weight"], [13])[0, 2] == pytest.approx(
        G / 50 * (np.cos(2.5) - 1), abs=1e-4
    )


def test_off_it_leaves_the_keys_and_clear_bake_switches_it_off(scene):
    weight, spring = started()
    api.set_live(False)
    spring.trunnion_spring.stiffness = 80
    idle()
    assert bounces() and api.is_outdated()
    with pytest.raises(TrunnionError, match="Live Bake is off"):
        api.finish_live()
    api.set_live()
    api.clear_bake()
    idle()
    assert not scene.trunnion.live and not weight.animation_data


def test_only_the_mechanism_that_changed_is_simulated():
    other, _ = hanging("Other", x=1)
    _, spring = started()
    record = other.trunnion_motion["trunnion_record"]
    spring.trunnion_spring.stiffness = 80
    idle()
    assert bounces(stiffness=80) and bounces("Other")
    assert other.trunnion_motion["trunnion_record"] == record


def test_parts_that_come_and_go_are_followed():
    weight, _ = started()
    ends = {"point_a": (0, 0, 3), "point_b": (0, 0, 0)}
    second = api.add_spring(None, weight, **ends, stiffness=30)
    hanging("Other", x=1)
    idle()
    assert bounces(stiffness=80) and bounces("Other")
    bpy.data.objects.remove(second)
    idle()
    assert bounces() and bounces("Other")


def test_the_new_motion_is_scaled():
    weight, spring = started()
    api.add_scaling(weight, translation=2)
    spring.trunnion_spring.stiffness = 80
    idle()
    expected = 2 * 2 * G / 80 * (np.cos(np.sqrt(40) * seconds(FRAMES)) - 1)
    assert path_of(weight, FRAMES)[:, 2] == pytest.approx(expected, abs=2e-4)


def test_a_newer_change_cancels_the_older_one(slow):
    _, spring = started()
    midway(spring, 80)
    spring.trunnion_spring.stiffness = 120
    while tick() == 0.0:
        assert bounces()  # the old keys play to the last
    assert bounces(stiffness=120)


def test_an_edit_that_changes_nothing_does_not_start_it_again(slow):
    _, spring = started()
    midway(spring, 80)
    done = live().progress
    box("Scenery")
    while live().progress == done:
        tick()
    assert live().progress > done


def test_an_edit_while_keys_are_fitted_is_not_missed(slow):
    hanging("Other", x=1)
    weight, spring = started()
    midway(spring, 80)
    while live().progress < 0.99:
        tick()
    weight.name = "Renamed"
    bpy.data.objects["Other"].trunnion_body.mass = 3
    idle()
    assert bounces("Renamed", stiffness=80) and bounces("Other", mass=3)


def test_a_tyre_changes_the_keys(scene):
    scene.frame_end = 49
    wheel = box("Wheel", (0.6, 0.2, 0.6), (0, 0, 0.3))
    api.add_body(wheel, mass=100)
    api.add_joint("prismatic", None, wheel, point=(0, 0, 0.3))
    tyre = api.add_tyre(wheel, point=(0, 0, 0.3), axis=(0, 1, 0), radius=0.3).trunnion_tyre
    tyre.damping = 2000
    api.set_live()
    for stiffness in (50_000, 100_000):
        tyre.stiffness = stiffness
        idle()
        assert world(wheel, 49)[2, 3] == pytest.approx(0.3 - 100 * G / stiffness, abs=1e-4)


def test_a_part_deleted_midway_is_not_keyed(slow):
    hanging("Other", x=1)
    weight, spring = started()
    midway(spring, 80)
    for each in [e for e in bpy.data.objects if e == weight or abs(e.matrix_world[0][3]) < 0.5]:
        bpy.data.objects.remove(each)
    idle()
    assert bounces("Other") and live().error is None


def test_a_bad_value_keeps_the_keys_until_it_is_mended():
    weight, _ = started()
    before = snapshot()
    weight.trunnion_body.mass = 0
    with pytest.raises(TrunnionError, match="Weight"):
        api.finish_live()
    assert snapshot() == before and bounces()
    weight.trunnion_body.mass = 3
    idle()
    assert live().error is None and bounces(mass=3)


def test_a_refusal_to_key_keeps_the_stored_motion():
    arm, _ = pendulum()
    arm.parent = parent = box("Parent")
    api.set_live()
    idle()
    stored = dict(arm.trunnion_motion.items())
    parent.scale = (2, 1, 1)
    with pytest.raises(TrunnionError, match="uneven scale"):
        api.finish_live()
    assert dict(arm.trunnion_motion.items()) == stored
    parent.scale = (1, 1, 1)
    api.finish_live()
    assert path_of(arm, FRAMES, (0.5, 0, 0)) == pytest.approx(swinging_tip(FRAMES), abs=1e-3)


def test_a_constrained_carrier_settles_down(scene):
    weight = box("Weight", (0.2, 0.2, 0.2))
    carrier, leader = box("Carrier"), box("Leader")
    scene.frame_end = 25
    key(leader, "location", {1: (0, 0, 0), 25: (1, 0, 0)})
    carrier.constraints.new("COPY_LOCATION").target = leader
    api.add_body(weight, mass=2)
    api.add_joint("fixed", carrier, weight, point=(0, 0, 0))
    api.set_live()
    idle()
    record = weight.trunnion_motion["trunnion_record"]
    scene.frame_set(9)
    api.finish_live()
    assert weight.trunnion_motion["trunnion_record"] == record
    assert world(weight, 25)[0, 3] == pytest.approx(1, abs=1e-4)


def test_a_curve_deleted_in_any_pause_is_not_read_again(scene, slow):
    """Playback can take in an edit without a word to any handler."""
    scene.frame_end = 25
    weight, carrier = box("Weight", (0.2, 0.2, 0.2)), box("Carrier")
    api.add_body(weight, mass=2)
    api.add_joint("fixed", carrier, weight, point=(0, 0, 0))
    for pause in range(1, 14):
        key(carrier, "location", {1: (0, 0, 0), 25: (1, 0, 0)})
        job = Job(bake_in_slices(scene))
        assert not any(job.advance(0.0) for _ in range(pause))
        bpy.data.actions.remove(carrier.animation_data.action)
        key(carrier, "location", {1: (0, 0, 0), 25: (2, 0, 0)})
        while not job.advance(1.0):
            pass
        travel = world(weight, 25)[0, 3]
        assert travel == pytest.approx(1 if api.is_outdated() else 2, abs=1e-4)


def test_a_bone_renamed_midway_is_followed(scene, slow):
    scene.frame_end = 25
    rig = armature("Rig", {"arm": ((0, 0, 0), (0, 1, 0), "")})
    api.add_body(rig.pose.bones["arm"], mass=1)
    api.set_live()
    while live().progress is None:
        tick()
    rig.data.bones["arm"].name = "leg"
    idle()
    assert live().error is None and not api.is_outdated()
    assert world(rig.pose.bones["leg"], 25)[2, 3] == pytest.approx(-G / 2, abs=1e-4)


@pytest.mark.parametrize("kind", ["stepped", "bones", "scaled"])
def test_all_but_writing_comes_before_the_last_slice(scene, slow, monkeypatch, kind):
    weight, spring = hanging()
    if kind == "scaled":
        api.add_scaling(weight, translation=2)
    else:
        rig = armature("Rig", {"a": ((0, 0, 0), (0, 1, 0), ""), "b": ((0, 1, 0), (0, 2, 0), "a")})
        key(rig, "location", {1: (0, 0, 0), 25: (0, 1, 0)})
        api.add_body(rig.pose.bones["b"])
    if kind == "stepped":
        monkeypatch.setattr(stepping, "SLICE_SECONDS", 0.0)
        monkeypatch.setattr(stepping, "STEPPING_TO_SETUP", 0.0)
        carrier = box("Carrier")
        carrier.constraints.new("COPY_LOCATION").target = rig
        api.add_joint("fixed", carrier, rig.pose.bones["b"], point=(0, 1, 0))
    api.bake()
    spring.trunnion_spring.stiffness = 80
    scene.frame_set(7)
    before, passes, job = snapshot(), memory.activity.passes, Job(bake_in_slices(scene))
    while True:
        done = memory.activity.passes, {key: id(each[1]) for key, each in memory.fitted.items()}
        if job.advance(0.0):
            break
        assert snapshot() == before and scene.frame_current == 7
    assert done == (
        memory.activity.passes,
        {key: id(each[1]) for key, each in memory.fitted.items()},
    )
    assert not api.is_outdated()
    if kind == "stepped":
        assert done[0] > passes + 2
        assert world(rig.pose.bones["b"], 25)[1, 3] == pytest.approx(2, abs=1e-4)


def test_the_status_is_surveyed_in_slices_and_again_after_an_edit(scene, slow, monkeypatch):
    monkeypatch.setattr(idle_time, "QUIET_SECONDS", -1.0)
    weight, _ = hanging()
    assert [status.Surveying.of(scene).step(scene) for _ in range(12)] == [0.0] * 12
    weight.trunnion_body.mass = 3
    weight.update_tag()
    while status.Surveying.of(scene).step(scene) is not None:
        pass
    assert status.current(scene).masses == {"Weight": 3}


def test_each_scene_has_its_own_work_and_is_served_while_a_window_shows_it(scene):
    window, other = bpy.context.window_manager.windows[0], bpy.data.scenes.new("Other")
    _, spring = started()
    spring.trunnion_spring.stiffness = 80
    window.scene = other
    hanging("Other")
    api.set_live()
    assert status.current(other) is None
    run_timer(until=lambda: getattr(status.current(other), "baked", False))
    assert bounces("Other") and status.current(other).masses == {"Other": 2}

    window.scene = scene
    assert bounces()
    run_timer(until=lambda: status.current(scene) and not api.is_outdated())
    assert bounces(stiffness=80) and status.current(scene).masses == {"Weight": 2}


def test_a_bake_scales_once_unless_a_factor_changes_meanwhile(scene, monkeypatch):
    weight, _ = hanging()
    entry, plans = api.add_scaling(weight, translation=2), []
    monkeypatch.setattr(apply, "plan", lambda *given: plans.append(1) or plan(*given))
    api.bake()
    assert len(plans) == 1
    scene.trunnion_scaling.live = False
    job = Job(bake_in_slices(scene))
    while len(plans) == 1 or not memory.fitted:
        assert not job.advance(0.0)
    entry.translation = (3, 3, 3)
    while not job.advance(1.0):
        pass
    assert world(weight, 13)[2, 3] == pytest.approx(3 * G / 25 * (np.cos(2.5) - 1), abs=3e-4)


def test_loading_a_file_midway(slow, tmp_path):
    _, spring = started()
    path = str(tmp_path / "live.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    midway(spring, 80)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert live().progress is None
    idle()
    assert bounces()
    bpy.data.objects["Weight Spring"].trunnion_spring.stiffness = 120
    idle()
    assert bounces(stiffness=120)


@pytest.mark.parametrize("finished", [False, True])
def test_undo_and_redo_bring_the_motion_with_the_setting(slow, finished):
    _, spring = started()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    spring.trunnion_spring.stiffness = 80
    bpy.ops.ed.undo_push()  # a slider's step comes before the new keys
    idle() if finished else midway(spring, 80)
    bpy.ops.ed.undo()
    idle()
    assert bounces() and not api.is_outdated()
    bpy.ops.ed.redo()
    idle()
    assert bounces(stiffness=80)


@pytest.mark.parametrize("name", ["Anvil", "Yoke"])  # baked before and after the Weight
def test_a_terrain_does_not_make_live_bake_other_mechanisms_or_add_undo_steps(name):
    other, _ = hanging(name, x=3)
    api.add_terrain()
    _, spring = started()
    kept, texts = other.trunnion_motion["trunnion_record"], set(bpy.data.texts)
    spring.trunnion_spring.stiffness = 80
    idle()
    assert bounces(stiffness=80) and bounces(name)
    assert set(bpy.data.texts) == texts and other.trunnion_motion["trunnion_record"] == kept


def test_undo_can_go_back_past_a_live_bake():
    hanging()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    api.set_live()
    bpy.ops.ed.undo_push()
    idle()
    assert bounces()
    for is_live in (True, False):
        bpy.ops.ed.undo()
        idle()
        idle()
        assert bpy.context.scene.trunnion.live == is_live and not bpy.data.texts
        assert world(bpy.data.objects["Weight"], 13)[2, 3] == 0


def test_rendering_midway_shows_the_old_keys_throughout(scene, slow, tmp_path):
    weight, spring = started()
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    midway(spring, 80)
    before = world(weight, 13)
    bpy.ops.render.render()
    assert world(weight) == pytest.approx(before) and bounces()
    idle()
    assert bounces(stiffness=80)


def test_drawing_the_sidebar_is_no_edit(slow):
    _, spring = started()
    midway(spring, 80)
    for _ in range(5000):
        if tick() != 0.0:
            break
        with in_the_sidebar():
            layout = bpy.context.window_manager.popover_begin__internal().layout
            layout.operator("trunnion.export_clip").format = "FBX"
    assert bounces(stiffness=80)
