"""A train of spur gears with a compound stage, turned by its smallest."""

import numpy as np

from .. import api
from ..scene.shapes.modelling.paints import BLUE, BRASS, IRON, RED, STEEL, Paint
from ..scene.shapes.modelling.solids import Solid, box, whole_turn
from .kit.bench import Bench
from .kit.plates import Depth, around, at, circle, involute_teeth, pin, plate, polar

MODULE = 0.025
BACK, FRONT = (0.0, 0.08), (-0.1, -0.02)
# Teeth on the driving and the driven gear, the direction from one to the other, their plane, and
# the driven gear's paint.
STAGES = ((14, 42, 25.0, BACK, BRASS), (16, 36, -20.0, FRONT, BLUE), (36, 20, 50.0, FRONT, STEEL))


def gear_train(bench: Bench) -> None:
    centres, phase = [np.array([-0.9, 0.55])], 0.0
    shafts = [gear(centres[0], STAGES[0][0], phase, BACK, RED)]
    last = STAGES[0][0]
    for driving, driven, degrees, depth, paint in STAGES:
        if driving != last:
            shafts[-1] += gear(centres[-1], driving, phase, depth, RED)
        direction = np.radians(degrees)
        centres.append(centres[-1] + polar(MODULE * (driving + driven) / 2, direction))
        # Where the driving gear has a tooth on the line of centres, the driven one has a gap.
        phase = direction + np.pi + (np.pi - driving * (phase - direction)) / driven
        shafts.append(gear(centres[-1], driven, phase, depth, paint))
        last = driven

    frame = box((-1.2, -0.25, 0.0), (1.25, 0.35, 0.08), IRON)
    hinges = []
    for number, (centre, solid) in enumerate(zip(centres, shafts, strict=True), start=1):
        frame += plate(around((centre, 0.07), ((centre[0], 0.12), 0.11)), (0.14, 0.2), IRON)
        shaft = pin(centre, 0.035, (-0.14, 0.22), STEEL)
        body = bench.body(f"Gear {number}", solid + shaft, at(centre), density=7850.0)
        hinges.append(bench.joint(f"Shaft {number}", "revolute", None, body, at(centre)))
    bench.part("Frame", frame)
    for index, stage in enumerate(STAGES):
        pair = hinges[index : index + 2]
        api.add_coupler("gear", pair, sizes=stage[:2], name=f"Mesh {index + 1}")
    api.set_drive(hinges[0], speed=2.5)


def gear(centre: np.ndarray, teeth: int, phase: float, depth: Depth, paint: Paint) -> Solid:
    radius = MODULE * teeth / 2
    windows = [(centre + polar(0.58 * radius, angle), 0.19 * radius) for angle in whole_turn(6)]
    outline = involute_teeth(centre, teeth, MODULE, phase)
    hub = plate(circle(centre, 0.07), (depth[0] - 0.015, depth[1] + 0.015), paint)
    return plate(outline, depth, paint, windows if teeth >= 20 else []) + hub
