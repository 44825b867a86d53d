"""Flexible parts, and the scaling of their bending."""

import numpy as np
import pytest

from support.scaling_scenes import FRAMES, armature, cube, poses, vertices
from trunnion import TrunnionError, api


@pytest.fixture(autouse=True)
def short_shot(scene):
    scene.frame_end = FRAMES[-1]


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
