"""Bakes through Blender's exporters and back."""

import bpy
import numpy as np
import pytest

from support.scenes import (
    box,
    path_of,
    pendulum,
    snapshot,
)
from trunnion import api


@pytest.mark.parametrize(
    ("format", "turns"), [("gltf", 0.3), ("gltf", 1.2), ("fbx", 0.3), ("fbx", 1.2)]
)
def test_exports_come_back_as_one_clip_with_the_same_motion(scene, tmp_path, format, turns):
    arm, _ = pendulum()
    scene.frame_end = 12
    wheel = box("Wheel", location=(0, 3, 0))
    api.add_body(wheel)
    axle = api.add_joint("revolute", None, wheel, point=(0, 3, 0), axis=(0, 1, 0))
    api.set_drive(axle, speed=turns * 2 * np.pi * 24)
    api.bake()
    frames = (1, 4, 4.5, 9.5, 12)
    wanted = {each.name: path_of(each, frames, (0.5, 0, 0)) for each in (arm, wheel)}
    path = tmp_path / f"clip.{format.replace('gltf', 'glb')}"

    before = snapshot(), scene.frame_start, scene.frame_end, scene.render.fps
    api.export_clip(path)
    assert before == (snapshot(), scene.frame_start, scene.frame_end, scene.render.fps)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    options = {"anim_offset": 0} if format == "fbx" else {}
    getattr(bpy.ops.import_scene, format)(filepath=str(path), **options)

    marker = b"\x00\x01AnimStack" if format == "fbx" else b'"channels"'
    assert path.read_bytes().count(marker) == 1
    for name, points in wanted.items():
        assert path_of(bpy.data.objects[name], frames, (0.5, 0, 0)) == pytest.approx(
            points, abs=0.02
        )
