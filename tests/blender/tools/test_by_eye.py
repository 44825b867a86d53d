import bpy
import numpy as np
import pytest

from support import by_eye
from support.scenes import armature, box, key, linked, path_of, select, snapshot, world
from trunnion import TrunnionError, api

PARALLELOGRAM = [np.array(each) for each in [(0, 0, 0), (0.1, 0, 0.3), (1.1, 0, 0.3), (1, 0, 0)]]


@pytest.mark.parametrize("how", [{"bones": False}, {}, {"connected": True}])
def test_random_linkages_placed_by_eye_run_on_the_branch_of_the_exact_one(how):
    assert max(by_eye.miss(seed, **how) for seed in range(4)) < 0.04


@pytest.mark.parametrize("how", [{"bones": False}, {}, {"connected": True}])
def test_a_parallelogram_placed_by_eye_keeps_its_coupler_level(how):
    _, coupler, _ = by_eye.linkage(PARALLELOGRAM, 0.003, 1, **how)

    (note,) = api.bake()

    assert "nearly planar and a parallelogram" in note
    turns = np.array([world(coupler, frame)[:3, :3] for frame in by_eye.FRAMES])
    assert np.ptp(turns, axis=0).max() < 1e-3


@pytest.mark.parametrize("how", [{"bones": False}, {}, {"connected": True}, {"slides": True}])
def test_straighten_makes_the_rig_exact_and_leaves_the_meshes(how):
    pins = by_eye.random_pins(1) if "slides" in how else PARALLELOGRAM
    _, coupler, _ = by_eye.linkage(pins, 0.003, 2, **how)
    skin = box("Skin", (0.1, 0.1, 0.1), (0, -0.5, 0))
    skin.parent = coupler.id_data
    if hasattr(coupler, "bone"):
        skin.parent_type, skin.parent_bone = "BONE", coupler.name
    api.bake()
    before = path_of(skin, by_eye.FRAMES)
    select(coupler.id_data)

    assert bpy.ops.trunnion.straighten() == {"FINISHED"}

    assert world(skin, 1)[:3, 3] == pytest.approx(before[0], abs=1e-5)
    bpy.context.scene.trunnion.as_drawn = True
    assert api.bake() == []
    assert path_of(skin, by_eye.FRAMES) == pytest.approx(before, abs=0.01)
    assert api.straighten() == []


def test_straighten_refuses_hidden_bones_and_changes_nothing():
    crank, _, _ = by_eye.linkage(PARALLELOGRAM, 0.003, 2)
    crank.id_data.hide_set(True)
    before = snapshot()

    with pytest.raises(TrunnionError, match="'Rig' is hidden"):
        api.straighten()

    assert snapshot() == before


@pytest.mark.parametrize("carried", [False, True])
def test_a_keyed_gear_whose_hinge_is_a_little_off_drives_its_train(carried):
    scene = bpy.context.scene
    scene.frame_end = 25
    base = linked("Base") if carried else None
    sun, ring = box("Sun", (0.4, 0.4, 0.02)), box("Ring", (0.8, 0.8, 0.02), (0.6, 0, 0))
    if base:
        sun.parent = base
        key(base, "location", {1: 0.0, 25: 1.0}, index=1)
    key(sun, "rotation_euler", {1: 0.0, 25: 2.0}, index=2)
    scene.frame_set(1)
    api.add_body(sun, animated=True)
    api.add_body(ring)
    first = api.add_joint("revolute", base, sun, point=(0.001, 0, 0), axis=(0.01, 0, 1))
    second = api.add_joint("revolute", base, ring, point=(0.6, 0, 0))
    api.add_coupler("gear", [first, second], sizes=(1, 2))

    api.bake()

    assert world(ring, 25)[:2, 0] == pytest.approx([np.cos(1), -np.sin(1)], abs=1e-3)


def test_the_freedoms_leave_out_a_keyed_carrier():
    crank, _, _ = by_eye.linkage(by_eye.random_pins(0), 0.002, 0)
    crank.id_data.parent = carrier = linked("Carrier")
    key(carrier, "location", {1: 0.0, 25: 1.0}, index=0)
    bpy.context.scene.frame_set(1)

    found = api.diagnose()

    assert (found.freedoms, found.driven) == (1, 1)


def test_bones_with_gaps_between_them_make_one_beam():
    def sag(gap):
        bones = {
            f"b{n}": ((n / 20 + gap * bool(n), 0, 1), ((n + 1) / 20, 0, 1), n and f"b{n - 1}")
            for n in range(6)
        }
        rig = armature("Beam", bones)
        api.make_flexible(rig.pose.bones["b0"], width=0.03, height=0.002)
        bpy.context.scene.frame_end, bpy.context.scene.trunnion.settle = 2, True
        api.bake()
        return 1 - path_of(rig.pose.bones["b5"], [1])[0, 2]

    assert sag(2e-4) == pytest.approx(sag(0.0), rel=0.01)
    assert sag(0.0) > 5e-4


def test_a_run_up_outdates_the_bake_and_starts_the_shot_later():
    bpy.context.scene.frame_end = 3
    stone = box()
    api.add_body(stone)
    api.bake()

    bpy.context.scene.trunnion.run_up = 1.0

    assert api.is_outdated()
    api.bake()
    assert world(stone, 1)[2, 3] == pytest.approx(-9.81 / 2, abs=1e-4)
    assert not api.is_outdated()
