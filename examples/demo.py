"""The demo's shot: two cars on two copies of a road, one with its suspension exaggerated."""

from math import radians
from typing import Any

import numpy as np
from mathutils import Euler, Vector

from .. import api
from ..scene.shapes.modelling.paints import BLUE, GREEN, IRON, Paint
from ..scene.shapes.modelling.solids import Solid, box, lathe
from .car import END, START, centre_line, rally_car
from .kit import stage
from .kit.bench import Bench

FACTOR = 4
SECONDS = 6
VIEW = Euler((radians(85.5), 0.0, radians(62)))
APART = 5.3  # metres between the cars, across the picture
GRASS = Paint("Grass", (0.25, 0.36, 0.16), roughness=1.0)


def build_demo(scene: Any) -> tuple[Any, Any]:
    """The true and the exaggerated car, rigged and ready to bake."""
    scene.render.fps, scene.frame_start, scene.frame_end = 24, 1, 24 * SECONDS
    scene.render.resolution_x, scene.render.resolution_y = 1600, 600
    aside = VIEW.to_matrix() @ Vector((APART, 0.0, 0.0))
    true = rally_car(Bench("True"), BLUE)
    exaggerated = rally_car(Bench("Exaggerated", aside[:]))
    api.exaggerate_suspension(exaggerated, FACTOR)
    Bench("Scenery").part("Scenery", _scenery())

    stage.add_camera(scene, 0.5 * aside + Vector((0.0, 0.0, 0.95)), VIEW, 1.9 * APART)
    stage.follow(scene, true.parent)
    stage.add_caption(scene, "True motion", -0.25, 0.15, 0.032)
    stage.add_caption(scene, f"Suspension ×{FACTOR}", 0.25, 0.15, 0.032)
    stage.light(scene)
    return true, exaggerated


def _scenery() -> Solid:
    """Grass, and trees beyond the far road that show how fast the cars go."""
    solid = box((START - 80, -40, -0.2), (END, 90, -0.03), GRASS)
    random = np.random.RandomState(1)
    for x in np.arange(START - 20, END - 40, 3.5):
        foot = (x, centre_line(x) + random.uniform(9.5, 15.0), -0.03)
        size = random.uniform(0.55, 0.85)
        tiers = [(0.75, 0.3), (0.3, 0.95), (0.55, 0.95), (0.01, 1.9)]
        solid += lathe([(r * size, z * size) for r, z in tiers], foot, (0, 0, 1), GREEN, 7)
        solid += lathe([(0.08, 0.0), (0.08, 0.3)], foot, (0, 0, 1), IRON, 5)
    return solid
