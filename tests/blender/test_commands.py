"""The commands that need Blender, and how any command refuses."""

import sys

import bpy
import numpy as np
import pytest

from support.installing import trunnion
from support.modelling import bar, carried
from trunnion import api
from trunnion.cli import COMMANDS, run, video
from trunnion.examples.demo import build_demo


def test_bake_saves_a_copy_that_moves(scene, tmp_path):
    arm = bar("Arm", (0, 0), (1, 0))
    api.set_drive(api.add_joint_at_cursor("revolute", None, arm), speed=np.pi)
    source, result = tmp_path / "rig.blend", tmp_path / "new" / "baked.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(source))
    before = source.read_bytes()

    assert trunnion("bake", source, "--out", result).stdout.strip() == str(result)

    assert source.read_bytes() == before
    bpy.ops.wm.open_mainfile(filepath=str(result))
    bpy.context.scene.frame_set(13)
    tip = carried(bpy.data.objects["Arm"], np.eye(4), (1, 0, 0))
    assert tip == pytest.approx([0, 1, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing.blend", "missing.blend"),
        ("text.blend", "text.blend is not a .blend file"),
        ("empty.blend", "Add Body"),
    ],
)
def test_bake_refuses_in_one_line_and_writes_nothing(tmp_path, capfd, name, message):
    (tmp_path / "text.blend").write_text("not a Blender file")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "empty.blend"))
    capfd.readouterr()

    assert run(["bake", str(tmp_path / name), "--out", str(tmp_path / "out.blend")]) == 1

    (line,) = capfd.readouterr().err.splitlines()
    assert message in line and not (tmp_path / "out.blend").exists()


def test_bake_never_takes_the_place_of_a_folder(tmp_path, capfd):
    api.add_body(bar("Arm", (0, 0), (1, 0)))
    source = tmp_path / "shots" / "rig.blend"
    source.parent.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(source))

    assert run(["bake", str(source), "--out", str(source.parent)]) == 1

    assert "shots: it is a folder" in capfd.readouterr().err
    assert set(tmp_path.rglob("*")) == {source.parent, source}


def test_file_from_a_newer_blender_is_refused(tmp_path, capfd):
    path = tmp_path / "future.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    major, minor, _ = bpy.app.version_file
    path.write_bytes(path.read_bytes().replace(b"%d%02d" % (major, minor), b"%d09" % major, 1))

    assert run(["bake", str(path), "--out", str(tmp_path / "out.blend")]) == 1

    assert f"saved by Blender {major}.9" in capfd.readouterr().err


def test_folder_that_cannot_be_made_is_named(tmp_path, capfd):
    (tmp_path / "file").touch()
    assert run(["build", "--out", str(tmp_path / "file" / "zips")]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "zips" in line


@pytest.mark.parametrize("words", [[], ["bak"], ["bake"], ["build", "--out", "x", "--only", "y"]])
def test_wrong_usage_is_one_line(capsys, words):
    with pytest.raises(SystemExit, match="2"):
        run(words)
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_help_lists_every_command(capsys):
    with pytest.raises(SystemExit, match="0"):
        run(["--help"])
    assert set(COMMANDS) <= set(capsys.readouterr().out.split())


@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers from Linux's loaders")
def test_without_opengl_the_video_comes_from_cycles(scene, tmp_path, monkeypatch, capfd):
    for drivers in ("__EGL_VENDOR_LIBRARY_FILENAMES", "VK_ICD_FILENAMES"):  # Blender 5 tries both
        monkeypatch.setenv(drivers, str(tmp_path / "none.json"))
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    build_demo(scene)
    scene.render.resolution_x, scene.render.resolution_y, scene.frame_end = 200, 120, 2

    video.set_up_video(scene, str(tmp_path / "video.mp4"), opengl=video.has_opengl())
    video.render_video(scene)

    assert scene.render.engine == "CYCLES"
    assert capfd.readouterr().err.strip() == "Rendered 2 of 2 frames"
    clip = bpy.data.movieclips.load(str(tmp_path / "video.mp4"))
    assert (clip.frame_duration, *clip.size) == (2, 70, 42)
