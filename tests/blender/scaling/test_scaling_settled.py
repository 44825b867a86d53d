"""Parts that have settled under their load, the rubber between them, and idle factors."""

import bpy
import numpy as np
import pytest

import trunnion
from support.modelling import vertices
from support.scenes import armature, box, go_to, path_of, select, world
from trunnion import TrunnionError, api

SAG = 10 * 9.81 / 1e5


def mounted(scene, swapped=False):
    block = box("Block", (0.4, 0.4, 0.4), (0, 0, 0.25))
    api.add_body(block, mass=10)
    ends = (block, None) if swapped else (None, block)
    mount = api.add_bushing(
        *ends,
        point=(0, 0, 0),
        stiffness=(1e5,) * 3,
        damping=(500,) * 3,
        angular_stiffness=(1e4,) * 3,
    )
    scene.frame_end, scene.trunnion.settle = 6, True
    return block, mount


def test_a_settled_part_shows_its_sag_and_first_frame_says_that_it_cannot(scene):
    block, _ = mounted(scene)
    entry = api.add_scaling(block, translation=20)
    assert not api.bake()
    assert 0.25 - world(block, 4)[2, 3] == pytest.approx(20 * SAG, rel=1e-3)
    entry.baseline = "FIRST"
    assert 0.25 - world(block, 4)[2, 3] == pytest.approx(SAG, rel=1e-3)
    assert "'Block' do nothing" in api.apply_scaling()[0]
    entry.baseline, entry.translation = "REST", (20, 1, 1)
    assert "moves only in 'Translation Z'" in api.apply_scaling()[0]
    entry.translation, entry.deformation = (1, 1, 1), 5
    assert "Deformation of 'Block' does nothing" in api.apply_scaling()[0]
    entry.baseline = "AUTO"
    api.auto_factor(block)
    assert entry.translation[2] == pytest.approx(0.1 * 0.4 * 3**0.5 / SAG, rel=0.01)


def test_a_settled_part_that_shakes_shows_its_shake_about_its_true_sag(scene):
    block, _ = mounted(scene)
    api.add_force(block, point=(0, 0, 0.25), force=(0, 0, "sin(20 * time)"))
    api.bake()
    true = path_of(block, range(1, 7))[:, 2]
    api.add_scaling(block, translation=50)
    api.apply_scaling()
    shown = path_of(block, range(1, 7))[:, 2]
    assert shown == pytest.approx(true[0] + 50 * (true - true[0]), abs=3e-6)


def test_a_shake_that_has_run_up_is_enlarged_about_its_middle(scene):
    block, _ = mounted(scene)
    api.add_force(block, point=(0, 0, 0.25), force=(0, 0, "sin(20 * time)"))
    scene.trunnion.run_up = 0.4
    api.bake()
    true = path_of(block, range(1, 7))[:, 2] - (0.25 - SAG)
    api.add_scaling(block, translation=50)
    api.apply_scaling()
    assert path_of(block, range(1, 7))[:, 2] == pytest.approx(0.25 - SAG + 50 * true, abs=3e-6)


@pytest.mark.parametrize("closed", [True, False])
def test_a_settled_cantilever_shows_its_sag(scene, closed):
    bones = {
        f"b{i}": ((i / 10, 0, 0), ((i + 1) / 10, 0, 0), (i and f"b{i - 1}") or None)
        for i in range(3)
    }
    first, _, last = armature("Beam", bones).pose.bones
    api.make_flexible(first, material="STEEL", width=0.01, height=0.01)
    scene.frame_end, scene.trunnion.settle = 3, True
    scene.trunnion_scaling.keep_joints_closed = closed
    api.bake()
    true = last.tail.z
    api.add_scaling(first, deformation=100)
    assert not api.apply_scaling()
    go_to(2)
    assert last.tail.z == pytest.approx(100 * true, rel=0.01)


@pytest.mark.parametrize("swapped", [False, True])
def test_rubber_follows_the_shown_motion_without_the_add_on(scene, tmp_path, swapped):
    block, mount = mounted(scene, swapped)
    api.add_scaling(block, translation=20)
    api.bake()
    go_to(4)
    select(mount)
    bpy.ops.trunnion.add_rubber_mesh(radius=0.05, height=0.1)
    assert not api.is_outdated()
    scene.trunnion_scaling.ghost = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rubber.blend"))
    trunnion.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "rubber.blend"))
        shown, ghost = (
            vertices(bpy.data.objects[name])[:, 2]
            for name in ("Bushing Rubber", "Bushing Rubber Ghost")
        )
    finally:
        trunnion.register()
    end = 0.05 + 1.5 * 0.0075  # with the nut
    assert (shown.min(), shown.max()) == pytest.approx((-end, end - 20 * SAG), abs=3e-5)
    assert (ghost.min(), ghost.max()) == pytest.approx((-end, end - SAG), abs=3e-5)


def test_rubber_is_unbent_again_after_its_bushing_is_moved(scene):
    block, mount = mounted(scene)
    rubber = api.add_rubber_mesh(mount, shape="sleeve")
    bpy.context.view_layer.update()
    before = vertices(rubber)
    mount.location.x, block.location.y, scene.trunnion.settle = 0.1, 0.2, False
    api.bake()
    go_to(1)
    assert np.abs(vertices(rubber) - before - (0.1, 0, 0)).max() < 1e-6
    assert not api.is_outdated()
    with pytest.raises(TrunnionError, match="'Block' is not a bushing"):
        api.add_rubber_mesh(block)
