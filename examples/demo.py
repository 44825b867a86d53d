"""The demo's shot: two copies of the suspension corner, one with its motion enlarged."""

from math import radians
from typing import Any

from mathutils import Euler, Vector

from .kit import stage
from .kit.bench import Bench
from .suspension import SECONDS, Corner, suspension_corner

FACTOR = 10
VIEW = Euler((radians(79), 0.0, radians(-27)))
WIDTH = 2.9  # of the picture, in metres


def build_demo(scene: Any) -> tuple[Corner, Corner]:
    """The true and the enlarged corner, rigged and ready to bake."""
    scene.render.fps, scene.frame_start, scene.frame_end = 24, 1, round(24 * SECONDS)
    scene.render.resolution_x, scene.render.resolution_y = 1920, 960
    aside = VIEW.to_matrix() @ Vector((0.24 * WIDTH, 0.0, 0.0))
    true = suspension_corner(Bench("True", (-aside)[:]))
    enlarged = suspension_corner(Bench("Enlarged", aside[:]))
    enlarged.enlarge(FACTOR)

    stage.add_camera(scene, Vector((0.16, 0.0, 0.56)), VIEW, WIDTH)
    stage.add_caption(scene, "True motion", -0.24, 0.2, 0.032)
    stage.add_caption(scene, f"Motion ×{FACTOR}", 0.24, 0.2, 0.032)
    stage.light(scene)
    return true, enlarged
