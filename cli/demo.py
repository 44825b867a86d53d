"""Rig, bake and render a car on a bumpy road, true and exaggerated side by side."""

import argparse
import sys
from pathlib import Path
from typing import Any

from .blender import quietly, save_blend, start_blender
from .video import has_opengl, render_video, set_up_video


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("trunnion-demo"),
        metavar="DIR",
        help="folder for demo.blend and demo.mp4 (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> int:
    start_blender()
    import bpy

    from .. import api
    from ..examples.demo import build_demo

    blend, video = arguments.out / "demo.blend", arguments.out / "demo.mp4"
    arguments.out.mkdir(parents=True, exist_ok=True)
    print("Rigging and baking the cars", file=sys.stderr)
    with quietly("start a new file"):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    build_demo(scene)
    api.bake()

    opengl = has_opengl()
    if not opengl:
        print("There is no OpenGL, so Cycles renders on the CPU", file=sys.stderr)
    set_up_video(scene, f"//{video.name}", opengl=opengl)
    look_through_camera()
    save_blend(blend)
    render_video(scene)
    print(blend, video, sep="\n")
    return 0


def look_through_camera() -> None:
    import bpy

    for screen in bpy.data.screens:
        for area in screen.areas:
            space: Any = area.spaces.active
            if area.type == "VIEW_3D":
                space.region_3d.view_perspective = "CAMERA"
                space.region_3d.view_camera_zoom = 20
