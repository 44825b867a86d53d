"""A small engine at 1,800 rpm on rubber mounts, with its shake enlarged and slowed down."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .. import api
from ..scene.shapes.modelling.paints import IRON, STEEL
from ..scene.shapes.modelling.solids import Solid, box, rod, transformed
from . import engine
from .kit.bench import Bench
from .kit.plates import at

SIZE = 0.25  # of the cutaway engine's
LIFT = np.array([0.0, 0.0, 0.085])
RPM, FACTOR, SLOWING = 1800.0, 50.0, 1 / 40
MOUNTS = [(x, y, 0.055) for x in (-0.15, 0.15) for y in (-0.06, 0.14)]
RUBBER = {"stiffness": (2e4, 2e4, 3.5e4), "damping": (150.0, 150.0, 200.0)}


def engine_on_mounts(bench: Bench) -> None:
    scene: Any = bpy.context.scene
    is_alone = not any(each.trunnion_role for each in scene.objects)

    def place(point: Any, y: float = 0.0) -> np.ndarray:
        return SIZE * at(point, y) + LIFT

    def small(solid: Solid) -> Solid:
        return transformed(solid, Matrix.Translation(LIFT.tolist()) @ Matrix.Scale(SIZE, 4))

    bench.part("Bed", box((-0.24, -0.14, 0.0), (0.24, 0.22, 0.025), STEEL))
    rails = [box((-0.19, y - 0.02, 0.085), (0.19, y + 0.02, 0.098), IRON) for y in (-0.06, 0.14)]
    bolts = [rod((x, y, 0.098), (x, y, 0.108), 0.009, STEEL, 6) for x, y, _ in MOUNTS]
    casting = sum((*rails, *bolts), small(engine.block()))
    block = bench.body("Block", casting, place(engine.SHAFT), mass=65.0)
    crank = bench.body("Crank", small(engine.crank()), place(engine.SHAFT), density=7850.0)
    link = bench.body("Rod", small(engine.connecting_rod()), place(engine.BIG_END), mass=0.15)
    piston = bench.body("Piston", small(engine.piston()), place(engine.SMALL_END), mass=0.22)
    main = bench.joint("Main Bearing", "revolute", block, crank, place(engine.SHAFT, 0.2))
    bench.joint("Big End", "revolute", crank, link, place(engine.BIG_END))
    bench.joint("Small End", "revolute", link, piston, place(engine.SMALL_END))
    bench.joint("Bore", "prismatic", block, piston, place(engine.SMALL_END), engine.UP)
    api.set_drive(main, speed=RPM * np.pi / 30)
    for point in MOUNTS:
        mount = api.add_bushing(None, block, point=bench.world(point), name="Mount", **RUBBER)
        api.add_rubber_mesh(mount, radius=0.03, height=0.06)
    api.add_scaling(block, translation=FACTOR, rotation=FACTOR)
    if is_alone:  # these hold for the whole scene
        scene.trunnion.settle = scene.trunnion.until_steady = True
        scene.trunnion_scaling.time_scale = SLOWING
