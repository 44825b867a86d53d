"""Takes: a weight on a spring, kept at two stiffnesses."""

import bpy
import numpy as np
import pytest

from support.scenes import G, box, path_of, seconds, select, snapshot
from support.sidebar import draw_sidebar
from trunnion import TrunnionError, api
from trunnion.scene.host import curves
from trunnion.scene.measures.results import plot_of
from trunnion.scene.session import measures

FRAMES = np.arange(1, 25, 3.0)


def bounce(stiffness, factor=1, frames=FRAMES):
    heights = 2 * G / stiffness * (np.cos(np.sqrt(stiffness / 2) * seconds(frames)) - 1)
    return pytest.approx(factor * heights, abs=2e-4)


def heights(name="Weight", point=(0, 0, 0)):
    return path_of(bpy.data.objects[name], FRAMES, point)[:, 2]


@pytest.fixture
def spring(scene):
    scene.frame_end = 25
    weight = box("Weight", (0.2, 0.2, 0.2))
    api.add_body(weight, mass=2)
    api.add_joint("prismatic", None, weight, point=(0, 0, 0), name="Rail")
    made = api.add_spring(None, weight, point_a=(0, 0, 2), point_b=(0, 0, 0), stiffness=50)
    for name, made.trunnion_spring.stiffness in (("Soft", 50), ("Hard", 200)):
        api.bake()
        api.keep_take(name)
    return made.trunnion_spring


def test_takes_are_switched_scaled_and_outlast_clearing_and_reopening(spring, tmp_path):
    assert api.show_take("Soft") == [] and heights() == bounce(50)
    assert api.is_outdated() and spring.stiffness == 200
    api.add_scaling(bpy.data.objects["Weight"], translation=3)
    api.clear_bake()
    bpy.data.objects["Weight"].name = "Renamed"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "takes.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "takes.blend"))
    bpy.ops.trunnion.show_take(name="Hard")
    assert heights("Renamed") == bounce(200, 3) and not api.is_outdated()
    assert "Bring Back Settings" in draw_sidebar()["TRUNNION_PT_takes"]


def test_a_bake_that_was_not_kept_is_not_lost_and_live_leaves_a_take_alone(scene, spring):
    spring.stiffness = 80
    api.set_live()
    api.finish_live()
    (note,) = api.show_take("Soft")
    assert "Unkept 1" in note and heights() == bounce(50) and not scene.trunnion.live
    api.show_take("Unkept 1")
    assert heights() == bounce(80)


def test_settings_keys_and_places_come_back(scene, spring):
    rail, weight = bpy.data.objects["Rail"], bpy.data.objects["Weight"]
    api.set_effort(rail, [(0, 0), (1, 5)])
    api.bake()
    pushed = heights()
    api.keep_take("Pushed")
    api.set_effort(rail, 9)
    api.set_limit(rail, lower=-0.01)
    spring.curve.points.add().y = 3
    spring.id_data.location.z, weight.location.x, scene.frame_end = 5, 1, 30
    bpy.context.view_layer.update()
    for name, expected in (("Pushed", pytest.approx(pushed, abs=1e-5)), ("Soft", bounce(50))):
        (note,) = api.show_take(name, settings=True)
        assert "Unkept" in note and not api.is_outdated()
        api.bake()
        assert heights() == expected and scene.frame_end == 25
        api.remove_take(name)
        api.clear_bake()
    api.show_take("Unkept 1", settings=True)
    assert rail.trunnion_joint.travel.effort == 9 and scene.frame_end == 30


def test_a_take_of_an_outdated_bake_does_not_claim_the_new_settings(spring):
    spring.stiffness = 80
    api.keep_take("Late")
    with pytest.raises(TrunnionError, match="'Late' has no settings"):
        api.show_take("Late", settings=True)
    assert api.show_take("Late") == [] and heights() == bounce(200)


def test_a_copied_scene_has_takes_of_its_own(scene, spring):
    with bpy.context.temp_override(scene=scene.copy()):
        api.remove_take("Soft")
    assert api.show_take("Soft") == [] and heights() == bounce(50)


def test_exporting_a_take_leaves_edited_keys_playing(spring, tmp_path):
    curves.find_curve(bpy.data.objects["Weight"], "location", 2).keyframe_points[3].co.y += 1
    edited, actions = heights(), len(bpy.data.actions)
    api.export_clip(tmp_path / "soft.glb", take="Soft")
    assert np.array_equal(heights(), edited) and len(bpy.data.actions) == actions


@pytest.mark.parametrize("is_baked", [True, False])
def test_a_take_follows_a_new_origin(scene, spring, is_baked):
    if not is_baked:
        api.clear_bake()
    select(bpy.data.objects["Weight"])
    scene.cursor.location = (0, 0, 1)
    scene.frame_set(1)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    api.show_take("Soft", settings=True)
    assert not api.is_outdated() and heights(point=(0, 0, -1)) == bounce(50)


def test_a_ghost_plays_another_take_scaled_alike(scene, spring):
    box("Rider", (0.1, 0.1, 0.1), (0, 0, 0.5)).parent = bpy.data.objects["Weight"]
    objects = set(scene.objects)
    scene.trunnion_takes.entries["Soft"].ghost = True
    assert heights("Weight Soft") == bounce(50) and heights() == bounce(200)
    api.add_scaling(bpy.data.objects["Weight"]).translation = (2, 2, 2)
    assert heights("Rider Soft") - 0.5 == bounce(50, 2) and heights() == bounce(200, 2)
    api.remove_take("Soft")
    assert set(scene.objects) == objects and len(bpy.data.texts) == 1


def test_plots_lie_over_each_other(scene, spring):
    api.add_measure("POSITION", bpy.data.objects["Weight"])
    for take in scene.trunnion_takes.entries:
        take.plot = True
    z = plot_of(scene, measures.refresh(scene)).curves[2]
    ((name, (times, values)),) = z.takes.items()
    assert name == "Soft" and values == bounce(50, frames=1 + 24 * times)
    assert z.now[1] == bounce(200, frames=1 + 24 * z.now[0])


@pytest.mark.parametrize(("format", "suffix"), [("GLTF", "glb"), ("FBX", "fbx")])
def test_each_take_is_exported_as_its_own_clip(scene, spring, tmp_path, format, suffix):
    scene.trunnion_takes.entries["Soft"].ghost = True
    spring.stiffness = 80
    api.bake()
    bpy.ops.trunnion.export_clip(filepath=str(tmp_path / "shot"), format=format, every_take=True)
    assert heights() == bounce(80) and heights("Weight Soft") == bounce(50)
    for name, stiffness in (("Soft", 50), ("Hard", 200)):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        options = {"anim_offset": 0} if suffix == "fbx" else {}
        path = str(tmp_path / f"shot {name}.{suffix}")
        getattr(bpy.ops.import_scene, format.lower())(filepath=path, **options)
        assert heights() == bounce(stiffness) and "Weight Soft" not in bpy.data.objects


def test_refusals_name_the_cause_and_change_nothing(spring, tmp_path):
    before = snapshot()
    with pytest.raises(TrunnionError, match=r"no take 'Sofft'.*'Soft'"):
        api.show_take("Sofft")
    with pytest.raises(TrunnionError, match="kind of clip"):
        api.export_clip(tmp_path / "clip.obj")
    (tmp_path / "file").touch()
    with pytest.raises(TrunnionError, match=r"Cannot export .*clip\.fbx'"):
        api.export_clip(tmp_path / "file" / "clip.fbx", take="Soft")
    assert snapshot() == before and heights() == bounce(200)
    api.clear_bake()
    with pytest.raises(TrunnionError, match="no bake to keep"):
        api.keep_take("None")
