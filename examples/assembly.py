"""A geared piston pump as CAD exports it: in millimetres, with every bolt, and with no rig."""

from typing import Any

import bpy
import numpy as np

from ..scene.shapes.modelling.paints import BLUE, BRASS, IRON, RED, STEEL
from ..scene.shapes.modelling.solids import (
    Solid,
    ball,
    box,
    lathe,
    ring,
    whole_turn,
)
from .kit.bench import Bench
from .kit.plates import Y, around, at, circle, involute_teeth, link, pin, plate, polar

THROW, ROD, BORE, MODULE = 22.0, 85.0, 20.0, 2.5
TEETH = (16, 40)
CRANK = np.array([0.0, 70.0])
INPUT = CRANK - (MODULE * sum(TEETH) / 2, 0.0)
BIG_END = CRANK + polar(THROW, np.radians(20))
SMALL_END = np.array([0.0, BIG_END[1] + np.sqrt(ROD**2 - BIG_END[0] ** 2)])
BOLTS = [np.array([x, z]) for x in (-32.0, 32.0) for z in (165.0, 200.0)]
UP = (0, 0, 1)


def cad_assembly(bench: Bench) -> None:
    root = bpy.data.objects.new("Pump", None)
    root.location = bench.world((0.0, 0.0, 0.0))
    bench.collection.objects.link(root)

    def add(name: str, solid: Solid) -> None:
        made = bench.part(name, solid)
        made.parent, made.location = root, (0.0, 0.0, 0.0)

    holes = [(CRANK, 20.0), (INPUT, 9.0), *((each, 3.2) for each in BOLTS)]
    wall = plate(
        around(((-95, 12), 12), ((45, 12), 12), ((0, 185), 50), (INPUT, 26)), (25, 40), IRON, holes
    )
    add("Frame", wall + box((-115, -35, -8), (65, 75, 0), IRON))
    flange = plate(
        around(*((each, 9.0) for each in BOLTS)), (21, 25), BLUE, [(each, 3.2) for each in BOLTS]
    )
    add("Cylinder", flange + _tube(BORE, BORE + 3, (0, 0, 150), UP, 0, 68, BLUE))
    for bolt in BOLTS:
        add(
            "Bolt",
            pin(bolt, 3.0, (21, 48), STEEL) + lathe([(5.5, 17), (5.5, 21)], at(bolt), Y, STEEL, 6),
        )
        add("Washer", _tube(3.2, 6.5, at(bolt), Y, 40, 41, BRASS))
        add("Nut", plate(polar(5.5, whole_turn(6)) + bolt, (41, 46), STEEL, [(bolt, 3.0)]))

    add("Outer Race", _tube(17, 20, at(CRANK), Y, 26, 39, STEEL))
    add("Inner Race", _tube(8, 11, at(CRANK), Y, 26, 39, STEEL))
    for angle in whole_turn(9):
        add("Ball", ball(at(CRANK + polar(14.0, angle), 32.5), 3.0, STEEL))
    web = plate(around((BIG_END, 11), (CRANK - 0.4 * (BIG_END - CRANK), 20)), (8, 18), RED)
    add("Crank", web + pin(CRANK, 8.0, (18, 66), STEEL) + pin(BIG_END, 6.0, (-7, 8), STEEL))
    add("Rod", link((BIG_END, 11), (SMALL_END, 11), (-6, 6), BRASS, bore=0.55))
    crown = lathe([(BORE - 0.1, 14), (BORE - 0.1, 32)], at(SMALL_END), UP, STEEL, 48)
    lugs = (
        plate(around((SMALL_END, 10), (SMALL_END + (0, 12), 10)), y, STEEL, [(SMALL_END, 6.0)])
        for y in ((-14, -7), (7, 14))
    )
    add("Piston", sum(lugs, crown))
    add("Gudgeon Pin", pin(SMALL_END, 6.0, (-14, 14), IRON))

    add(
        "Wheel",
        plate(
            involute_teeth(CRANK, TEETH[1], MODULE, np.pi / TEETH[1]),
            (52, 62),
            BRASS,
            [(CRANK, 8.0)],
        ),
    )
    add(
        "Pinion", plate(involute_teeth(INPUT, TEETH[0], MODULE, 0.0), (52, 62), RED, [(INPUT, 6.0)])
    )
    add("Input Shaft", pin(INPUT, 6.0, (0, 64), STEEL))
    add("Bush", _tube(6.1, 9, at(INPUT), Y, 23, 42, BRASS))
    spokes = [(INPUT + polar(20.0, angle), 7.0) for angle in whole_turn(5)]
    add("Pulley", plate(circle(INPUT, 34), (4, 16), BLUE, [(INPUT, 6.0), *spokes]))


def _tube(
    inner: float, outer: float, start: Any, axis: Any, low: float, high: float, paint: Any
) -> Solid:
    return ring([(inner, low), (outer, low), (outer, high), (inner, high)], start, axis, paint, 40)
