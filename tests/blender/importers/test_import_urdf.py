import math

import bpy
import numpy as np
import pytest

from support.robots import TRIANGLE, joint, link, triangle_file, urdf, visual, written
from support.scenes import G, box, seconds, select, swinging_tip, world
from trunnion import TrunnionError, api
from trunnion.scene.importers.urdf import armature as building

BASE = link("base", 1)
RED = '<material name="red"><color rgba="1 0 0 1"/></material>'


def moved(bone, frame):
    return world(bone, frame) @ np.linalg.inv(np.array(bone.bone.matrix_local))


def baked(path, frames=13, **options):
    bpy.context.scene.frame_end = frames
    bones = api.import_urdf(path, **options).armature.pose.bones
    api.bake()
    return bones


def meshes():
    return [each for each in bpy.context.scene.objects if each.type == "MESH"]


def corners(each):
    X = world(each)
    return np.array([vertex.co for vertex in each.data.vertices]) @ X[:3, :3].T + X[:3, 3]


def blocks():
    kinds = ("objects", "meshes", "materials", "armatures", "collections", "images", "actions")
    return {kind: getattr(bpy.data, kind).keys() for kind in kinds}


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_a_pendulum_in_turned_frames_swings_with_its_mesh(scene, tmp_path, backend, unit):
    scene.trunnion.backend, scene.unit_settings.scale_length = backend.upper(), unit
    bob = visual('<sphere radius="0.1"/>', '<origin xyz="0 -1 0"/>')
    # The link's -Y is the world's X, and its X, which is the inertial frame's Z, the world's Y.
    arm = link("arm", 2, "0 -0.5 0", (0.3, 0.2, 0.1), f"0 {math.pi / 2} 0", bob)
    hinge = joint("j", "continuous", "base", "arm", rpy=f"0 0 {math.pi / 2}", axis="-1 0 0")
    baked(urdf(tmp_path, BASE, arm, hinge))
    frames = [1, 7, 13]
    found = [world(meshes()[0], frame)[:3, 3] * unit for frame in frames]
    np.testing.assert_allclose(found, swinging_tip(frames, gyration_squared=0.05), atol=1e-4)


def test_each_joint_type_lets_its_link_fall_as_it_should(tmp_path):
    falls = {"fixed": 0, "floating": 1, "planar": 1, "prismatic": 1}
    elements = [link(kind, 1) for kind in falls]
    axes = {"planar": "0 1 1", "prismatic": "1 0 -1"}
    elements += [joint(kind, kind, "base", kind, axis=axes.get(kind)) for kind in falls]
    bones = baked(urdf(tmp_path, BASE, *elements))
    drop = G * seconds(13) ** 2 / 2
    ways = {"planar": (0, 0.5, -0.5), "prismatic": (0.5, 0, -0.5), "floating": (0, 0, -1)}
    for kind in falls:
        expected = drop * np.array(ways.get(kind, (0, 0, 0)))
        np.testing.assert_allclose(moved(bones[kind], 13)[:3, 3], expected, atol=1e-4)


def test_a_free_root_falls(tmp_path):
    bones = baked(urdf(tmp_path, BASE), fixed_root=False)
    assert moved(bones["base"], 13)[2, 3] == pytest.approx(-G * seconds(13) ** 2 / 2, rel=1e-4)


def test_damping_friction_and_limits_act(tmp_path):
    inner = '<dynamics damping="4" friction="3"/><limit lower="-0.5" upper="1" effort="7"/>'
    slide = joint("j", "prismatic", "base", "car", axis="0 0 1", inner=inner)
    car = baked(urdf(tmp_path, BASE, link("car", 1), slide), 37)["car"]
    t = seconds(7)
    fallen = (G - 3) / 4 * (t - (1 - math.exp(-4 * t)) / 4)
    assert moved(car, 7)[2, 3] == pytest.approx(-fallen, rel=5e-3)
    assert moved(car, 37)[2, 3] == pytest.approx(-0.5, abs=1e-3)
    assert car.trunnion_joint.travel.max_effort == 7


def test_mimic_joints_follow_with_their_multipliers_and_offsets(tmp_path):
    second = '<mimic joint="a" multiplier="-2" offset="0.1"/>'
    third = '<mimic joint="b" multiplier="0.5" offset="0.3"/>'
    path = urdf(
        tmp_path,
        BASE,
        *(link(name, 1) for name in "ABC"),
        joint("a", "prismatic", "base", "A", axis="0 0 1"),
        joint("b", "prismatic", "base", "B", inner=second),
        joint("c", "prismatic", "base", "C", axis="0 1 0", inner=third),
    )
    bones = baked(path)
    a, b, c = (world(bones[name], 13)[axis, 3] for name, axis in zip("ABC", (2, 0, 1), strict=True))
    assert a == pytest.approx(-G / 6 * seconds(13) ** 2 / 2, rel=1e-4)
    assert (b, c) == pytest.approx((-2 * a + 0.1, 0.5 * b + 0.3), abs=1e-5)


@pytest.mark.parametrize("suffix", ["stl", "obj", "gltf", "dae"])
def test_meshes_are_placed_scaled_and_coloured(tmp_path, suffix):
    written(tmp_path / "pkg" / "meshes" / f"a.{suffix}", triangle_file(suffix))
    mesh = f'<mesh filename="package://pkg/meshes/a.{suffix}" scale="2 -1 0.5"/>'
    origin = f'<origin xyz="0 0 1" rpy="0 0 {math.pi / 2}"/>'
    arm = link("arm", 1, inner=visual(mesh, origin + RED) * 2)
    path = urdf(tmp_path / "pkg" / "urdf", BASE, arm, joint("j", "fixed", "base", "arm", "1 0 0"))
    assert api.import_urdf(path).notes == []
    first, second = meshes()
    expected = TRIANGLE[:, [1, 0, 2]] * [1, 2, 0.5] + [1, 0, 1]
    assert sorted(corners(first).round(5).tolist()) == sorted(expected.tolist())
    assert first.data == second.data and len(bpy.data.meshes) == 1 and len(bpy.data.objects) == 3
    colour = (0, 0.5, 1, 1) if suffix == "dae" else (1, 0, 0, 1)  # its own wins
    assert first.material_slots[0].material.diffuse_color[:] == colour


def test_shapes_have_their_sizes(tmp_path):
    shapes = ['<box size="1 2 3"/>', '<cylinder radius="1" length="5"/>', '<sphere radius="2"/>']
    api.import_urdf(urdf(tmp_path, link("base", 1, inner="".join(map(visual, shapes)))))
    found = [corners(each).max(axis=0) for each in meshes()]
    np.testing.assert_allclose(found, [(0.5, 1, 1.5), (1, 1, 2.5), (2, 2, 2)], atol=1e-5)


@pytest.mark.parametrize("name", ["gone.stl", "a.stl", "a.obj", "a.glb", "a.dae", "a.step"])
def test_a_missing_or_damaged_mesh_is_a_warning_and_a_box(tmp_path, name):
    written(tmp_path / name.replace("gone", "other"), "nonsense")
    path = urdf(tmp_path, link("base", 1, inner=visual(f'<mesh filename="{name}"/>')))
    (note,) = api.import_urdf(path).notes
    assert name in note and [len(each.data.vertices) for each in meshes()] == [8]


def test_the_menu_imports_from_edit_mode_and_keeps_long_names_apart(tmp_path):
    names = ["x" * 70 + end for end in "ab"]
    joints = [joint(name, "continuous", "base", name) for name in names]
    select(box())
    bpy.ops.object.mode_set(mode="EDIT")
    path = urdf(tmp_path, BASE, *(link(name, 1) for name in names), *joints)
    assert bpy.ops.trunnion.import_urdf(filepath=str(path)) == {"FINISHED"}
    assert bpy.context.selected_objects == [bpy.data.objects["Bot"]]
    assert api.diagnose().freedoms == 2


def test_an_import_that_fails_midway_leaves_the_scene_as_it_was(tmp_path, monkeypatch):
    def refuse(*_):
        raise TrunnionError("no")

    written(tmp_path / "a.stl", triangle_file("stl"))
    base = link("base", 1, inner=visual('<mesh filename="a.stl"/>', RED))
    path = urdf(tmp_path, base, link("arm", 1), joint("j", "fixed", "base", "arm"))
    cube = box()
    select(cube)
    bpy.ops.object.mode_set(mode="EDIT")
    before, add = blocks(), building.Visuals.add
    monkeypatch.setattr(building.Visuals, "add", lambda *given: refuse(add(*given)))
    with pytest.raises(TrunnionError):
        api.import_urdf(path)
    assert blocks() == before and bpy.context.selected_objects == [cube] and cube.mode == "EDIT"


def test_a_robot_that_cannot_move_still_bakes(tmp_path):
    bones = baked(urdf(tmp_path, BASE, link("mast", 1), joint("j", "fixed", "base", "mast")))
    np.testing.assert_allclose(moved(bones["mast"], 13), np.eye(4), atol=1e-6)
