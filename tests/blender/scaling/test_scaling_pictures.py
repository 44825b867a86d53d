"""Deformation of meshes, the ghost and the caption."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import trunnion
from support import literal_scaling as literal
from support.scaling_scenes import FRAMES, armature, cube, key, poses, shake, vertices
from trunnion import TrunnionError, api


@pytest.fixture(autouse=True)
def short_shot(scene):
    scene.frame_end = FRAMES[-1]


def sheet():
    """From x = 0 to 2, with the group Root along x = 0 and the group Base up to x = 1."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4, location=(1, 0, 0))
    bpy.ops.object.transform_apply()
    made = bpy.context.object
    for name, edge in (("Root", 0.01), ("Base", 1.01)):
        inside = [each.index for each in made.data.vertices if each.co.x < edge]
        made.vertex_groups.new(name=name).add(inside, 1.0, "REPLACE")
    return made


def skinned():
    rig, skin = armature(2), sheet()
    skin.vertex_groups["Base"].name = "Bone00"
    outer = [each.index for each in skin.data.vertices if each.co.x > 1.01]
    skin.vertex_groups.new(name="Bone01").add(outer, 1.0, "REPLACE")
    skin.modifiers.new("Skin", "ARMATURE").object = rig
    for bone, swing in zip(rig.pose.bones, (0.8, 0.01), strict=True):
        bone.rotation_mode = "XYZ"
        key(bone, "rotation_euler", lambda f, swing=swing: (swing * np.sin((f - 1) / 4), 0, 0))
    return rig, skin


def with_shape_key():
    made = sheet()
    made.shape_key_add(name="Basis")
    bulge = made.shape_key_add(name="Bulge")
    for point in bulge.data:
        point.co.z = 0.1 * point.co.x**2
    key(bulge, "value", lambda f: 0.2 + 0.1 * np.sin((f - 1) / 4))
    return made


def in_frame(X, points):
    return (points - X[:, None, :3, 3]) @ X[:, :3, :3]


def test_an_armature_s_bending_grows_about_the_reference_node_and_its_swing_does_not():
    rig, skin = skinned()
    X_root = poses(rig.pose.bones[0])
    d = in_frame(X_root, vertices(skin))
    api.add_scaling(skin, deformation=20).reference_node = "Bone00"

    assert np.abs(in_frame(X_root, vertices(skin)) - (d[0] + 20 * (d - d[0]))).max() < 2e-5


def test_cloth_is_scaled_about_its_pins_and_plays_without_the_add_on(scene, tmp_path):
    flag = sheet()
    flag.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "Base"
    scene.gravity = (0, 0, -0.2)
    true = vertices(flag)
    assert np.ptp(true[..., 2]) > 1e-3
    api.add_scaling(flag, deformation=5)
    api.apply_scaling()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "flag.blend"))

    trunnion.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "flag.blend"))
        shown = vertices(bpy.data.objects["Grid"], [20, 3.5])
    finally:
        trunnion.register()

    expected = true[0] + 5 * (np.array([true[19], true[2:4].mean(axis=0)]) - true[0])
    assert np.abs(shown - expected).max() < 1e-5


def soft_body(tmp_path):
    jelly = sheet()
    settings = jelly.modifiers.new("Soft", "SOFT_BODY").settings
    settings.vertex_group_goal, settings.goal_default = "Base", 1.0
    bpy.context.scene.gravity = (0, 0, -0.2)
    return jelly


def from_alembic(tmp_path):
    source, path = with_shape_key(), str(tmp_path / "sheet.abc")
    for point in source.data.shape_keys.key_blocks[1].data:
        point.co.z *= point.co.x > 1.01
    bpy.ops.wm.alembic_export(filepath=path, as_background_job=False)
    bpy.data.objects.remove(source)
    bpy.ops.wm.alembic_import(filepath=path, as_background_job=False)
    (cached,) = bpy.context.scene.objects
    inside = [each.index for each in cached.data.vertices if each.co.x < 1.01]
    cached.vertex_groups.new(name="Base").add(inside, 1.0, "REPLACE")
    cached.trunnion_scaling.reference_node = "Base"
    return cached


@pytest.mark.parametrize("make", [soft_body, from_alembic])
def test_other_deformers_are_scaled_even_while_hidden(make, tmp_path):
    part = make(tmp_path)
    true = vertices(part)
    assert np.ptp(true - true[0]) > 0.01
    part.hide_viewport = True
    api.add_scaling(part, deformation=3)

    api.apply_scaling()

    part.hide_viewport = False
    assert np.abs(vertices(part) - (true[0] + 3 * (true - true[0]))).max() < 1e-5


@pytest.mark.parametrize("constrained", [False, True])
def test_a_skin_with_a_deformation_factor_follows_its_enlarged_bones(constrained):
    rig, skin = skinned()
    root, true = rig.pose.bones[0], vertices(skin)
    if constrained:
        limit = root.constraints.new("LIMIT_ROTATION")
        limit.use_limit_x, limit.min_x, limit.max_x, limit.owner_space = True, -0.5, 0.5, "LOCAL"
        true = vertices(skin)
    d = in_frame(poses(root), true)
    api.add_scaling(skin, deformation=20).reference_node = "Bone00"
    entry = api.add_scaling(root, rotation=1.2)

    for entry.rotation in ((1.5, 1.5, 1.5), (2, 2, 2)):
        assert np.abs(in_frame(poses(root), vertices(skin)) - (d[0] + 20 * (d - d[0]))).max() < 1e-4

    api.clear_bake()
    assert np.array_equal(vertices(skin), true)


def test_a_duplicate_gets_its_own_cache(scene):
    part = with_shape_key()
    true = vertices(part)
    api.add_scaling(part, deformation=3)
    api.apply_scaling()
    bpy.ops.object.duplicate()
    twin = bpy.context.object

    twin.trunnion_scaling.deformation = 5

    for each, factor in ((part, 3), (twin, 5)):
        assert np.abs(vertices(each) - (true[0] + factor * (true - true[0]))).max() < 1e-5
    assert len(scene.trunnion_scaling.rows) == 2


def test_shape_keys_grow_past_their_sliders_and_combine_with_rigid_scaling():
    part = shake(with_shape_key(), seed=1)
    X, true = poses(part), vertices(part)
    entry = api.add_scaling(part, translation=3, rotation=2, order="XYZ", deformation=200)

    api.apply_scaling()

    still = np.tile(np.eye(4), (len(X), 1, 1))
    d, X_scaled = in_frame(X, true), literal.scale(X, still, still, 3, 2, "XYZ")
    assert np.abs(in_frame(X_scaled, vertices(part)) - (d[0] + 200 * (d - d[0]))).max() < 2e-4
    entry.use = False
    assert np.array_equal(vertices(part), true)
    assert not (part.modifiers or bpy.data.node_groups) and len(bpy.data.objects) == 1


def test_subdivision_stays_after_the_cache_so_a_render_may_be_finer():
    part, expected = with_shape_key(), with_shape_key()
    key(expected.data.shape_keys.key_blocks[1], "value", lambda f: 0.2 + 0.2 * np.sin((f - 1) / 4))
    smoothing = [each.modifiers.new("Smooth", "SUBSURF") for each in (part, expected)]
    api.add_scaling(part, deformation=2)
    api.apply_scaling()

    for modifier in smoothing:
        modifier.levels = 2

    assert np.abs(vertices(part) - vertices(expected)).max() < 1e-5


def test_time_scale_slows_a_listed_mesh(scene):
    part = with_shape_key()
    halfway = vertices(part, 1 + (FRAMES - 1) / 2)
    api.add_scaling(part)

    scene.trunnion_scaling.time_scale = 0.5

    assert np.abs(vertices(part) - halfway).max() < 1e-6


def test_a_changing_vertex_count_is_named_and_nothing_is_lost():
    part = shake(sheet(), seed=2)
    part.modifiers.new("Build", "BUILD").frame_start = -50
    true = poses(part)
    api.add_scaling(part, translation=2, deformation=2)

    with pytest.raises(
        TrunnionError, match=r"vertex count of 'Grid' changes from \d+ to \d+ at fr"
    ):
        api.apply_scaling()

    assert np.array_equal(poses(part), true)
    assert [(each.name, each.show_viewport) for each in part.modifiers] == [("Build", True)]


def test_the_ghost_shows_the_true_motion_and_goes_without_trace(scene):
    parent, child = shake(cube("Parent"), seed=3), cube("Child", (1, 0, 0))
    child.parent, child.scale = parent, (1, -2, 0.5)
    rig, skin = skinned()
    cube("Bystander")
    true = {each.name: vertices(each) for each in (parent, child, skin)}
    before = [len(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.actions)]
    api.add_scaling(parent, translation=4)
    api.add_scaling(rig.pose.bones[1], rotation=30)

    scene.trunnion_scaling.ghost = True

    ghosts = {each.name: each for each in scene.objects if each.name.endswith("Ghost")}
    assert set(ghosts) == {f"{name} Ghost" for name in true}
    for name, points in true.items():
        assert np.abs(vertices(ghosts[f"{name} Ghost"]) - points).max() < 1e-5
        assert np.abs(vertices(scene.objects[name]) - points).max() > 0.1
    api.clear_bake()
    assert [len(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.actions)] == before


@pytest.mark.parametrize("lens", ["PERSP", "ORTHO"])
def test_the_caption_states_the_factor_inside_the_picture(scene, lens):
    entry = api.add_scaling(shake(cube("Part"), seed=4), translation=10)
    scene.trunnion_scaling.caption = True
    assert "needs a camera" in api.apply_scaling()[0]
    bpy.ops.object.camera_add(location=(3, 4, 5), rotation=(1, 0, 2))
    scene.camera = bpy.context.object
    scene.camera.data.type = lens

    api.apply_scaling()

    caption = scene.objects["Caption"]
    assert caption.data.body == "Motion ×10"
    bpy.context.view_layer.update()
    for corner in caption.bound_box:
        x, y, depth = world_to_camera_view(
            scene, scene.camera, caption.matrix_world @ Vector(corner)
        )
        assert 0 < x < 0.5 and 0 < y < 0.2 and depth > scene.camera.data.clip_start
    entry.rotation[0], scene.trunnion_scaling.time_scale = 20, 0.25
    assert scene.objects["Caption"].data.body == "Motion up to ×20, speed ×0.25"
    scene.trunnion_scaling.use = False
    assert "Caption" not in scene.objects


def captioned(scene):
    api.add_scaling(shake(cube("Part"), seed=4), translation=10)
    bpy.ops.object.camera_add(location=(3, 4, 5), rotation=(1, 0, 2))
    scene.camera = bpy.context.object
    scene.camera.scale = (2, 2, 2)
    scene.trunnion_scaling.caption = True
    return scene.camera


def caption_in_picture(scene, frame, name="Caption"):
    """Where its origin and its unit corner are, as x, y and depth."""
    scene.frame_set(frame)
    X = scene.objects[name].matrix_world
    corners = (X @ Vector(each) for each in ((0, 0, 0), (1, 1, 0)))
    return np.array([world_to_camera_view(scene, scene.camera, each) for each in corners])


def test_the_caption_keeps_its_place_through_a_zoom_that_is_keyed_later(scene):
    lens = captioned(scene).data
    first = caption_in_picture(scene, 1)
    key(lens, "lens", lambda f: 20 + 5 * f)
    key(lens, "shift_x", lambda f: 0.01 * f)
    assert caption_in_picture(scene, 20) == pytest.approx(first, abs=1e-4)
    drivers = scene.objects["Caption"].animation_data.drivers
    assert all(each.driver.is_simple_expression for each in drivers)


def test_the_caption_follows_the_markers_that_switch_cameras(scene):
    first = captioned(scene)
    wanted = caption_in_picture(scene, 1)
    bpy.ops.object.camera_add(location=(-9, 0, 1), rotation=(2, 0, 1))
    for frame, camera in ((3, first), (8, bpy.context.object), (15, first)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    api.apply_scaling()
    captions = [each for each in scene.objects if each.type == "FONT"]
    for frame in (1, 7, 8, 14, 15, 20):
        scene.frame_set(frame)
        (shown,) = (each for each in captions if any(each.matrix_world.to_scale()))
        assert caption_in_picture(scene, frame, shown.name) == pytest.approx(wanted, abs=1e-4)
        assert (scene.camera == first) == (not 8 <= frame < 15)
    assert all(e.driver.is_simple_expression for e in shown.animation_data.drivers)


@pytest.mark.parametrize("on_object", [False, True])
def test_the_caption_stays_sharp_through_a_pull_of_focus(scene, on_object):
    camera = captioned(scene)
    dof = camera.data.dof
    dof.use_dof, dof.aperture_fstop = True, 1.0
    key(dof, "focus_distance", lambda f: 1 + f / 4)
    if on_object:
        dof.focus_object = cube("Subject")
        dof.focus_object.parent = camera
        key(dof.focus_object, "location", lambda f: np.divide((0.5, 0, -1 - f / 4), camera.scale))
        api.apply_scaling()
    for frame in (1, 20):
        (_, low, depth), (_, high, _) = caption_in_picture(scene, frame)
        blur = 0.05 * abs(1 / depth - 1 / (1 + frame / 4))  # radians, for 50 mm at f/1
        assert 0 < low < high < 1 and blur < 0.05 * (high - low) * 20.25 / 50


@pytest.mark.parametrize("format", ["gltf", "fbx"])
def test_an_exported_clip_has_the_caption_before_its_camera(scene, tmp_path, format):
    key(captioned(scene), "location", lambda f: (3, 4, 5 + f / 4))
    wanted = caption_in_picture(scene, 20)
    path = str(tmp_path / f"clip.{format.replace('gltf', 'glb')}")
    getattr(bpy.ops.export_scene, format)(filepath=path, **api.export_options(format))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    getattr(bpy.ops.import_scene, format)(
        filepath=path, **{"anim_offset": 0} if format == "fbx" else {}
    )
    scene = bpy.context.scene
    scene.camera = scene.objects["Camera"]
    assert scene.objects["Caption"].data.polygons
    assert caption_in_picture(scene, 20)[0] == pytest.approx(wanted[0], abs=2e-3)


def test_a_coil_spring_has_a_ghost_of_its_true_length(scene):
    load = cube("Load", (0, 0, -2))
    api.add_body(load, mass=1)
    api.add_joint("prismatic", None, load, point=(0, 0, -2))
    spring = api.add_spring(None, load, point_a=(0, 0, 0), point_b=(0, 0, -2), stiffness=100)
    coil = api.add_coil_mesh(spring)
    api.bake()
    true = vertices(coil)

    api.add_scaling(load, translation=5)
    scene.trunnion_scaling.ghost = True

    assert np.abs(vertices(scene.objects[f"{coil.name} Ghost"]) - true).max() < 1e-4
    assert np.abs(vertices(coil) - true).max() > 0.5
