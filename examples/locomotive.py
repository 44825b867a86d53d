"""Six coupled driving wheels on rollers. Twice a turn, each side's rods pass a flat pose."""

from typing import Any

import numpy as np

from .. import api
from ..scene.shapes.modelling.paints import BRASS, GREEN, IRON, RED, RUBBER, STEEL
from ..scene.shapes.modelling.solids import Solid, box, lathe, ring, rod, whole_turn
from .kit.bench import Bench
from .kit.plates import Depth, Y, around, at, link, pin, plate, polar

WHEEL, THROW, MAIN_ROD, HEIGHT = 0.75, 0.3, 2.45, 1.05
AXLES = {"Rear": (-1.7, HEIGHT), "Middle": (0.0, HEIGHT), "Front": (1.7, HEIGHT)}
# Which way is outwards, and the crank's angle. The sides are a quarter turn apart.
SIDES = {"Right": (-1, np.radians(-50)), "Left": (1, np.radians(40))}


def locomotive_rods(bench: Bench) -> None:
    bench.part("Locomotive", boiler_and_frame() + rollers())
    wheelsets, hinges = {}, {}
    for name, axle in AXLES.items():
        solid = pin(axle, 0.09, (-0.86, 0.86), STEEL)
        for side, angle in SIDES.values():
            solid += wheel(np.array(axle), side, angle, 1.1 if name == "Middle" else 0.98)
        wheelsets[name] = bench.body(f"{name} Wheels", solid, at(axle), mass=1500.0)
        hinges[name] = bench.joint(f"{name} Axle", "revolute", None, wheelsets[name], at(axle))
    for name in SIDES:
        add_rods(bench, name, wheelsets)
    api.set_drive(hinges["Middle"], speed=np.pi)


def add_rods(bench: Bench, name: str, wheelsets: dict[str, Any]) -> None:
    side, angle = SIDES[name]
    pins = {axle: centre + polar(THROW, angle) for axle, centre in AXLES.items()}
    rear, middle, front = ((each, 0.11) for each in pins.values())
    inner, outer = out(side, 0.88, 0.96), out(side, 0.99, 1.07)
    solid = link(rear, middle, inner, STEEL) + link(middle, front, inner, STEEL)
    coupling = bench.body(f"{name} Coupling Rod", solid, at(middle[0], inner[0]), mass=120.0)
    for axle, centre in pins.items():
        point = at(centre, side * 0.92)
        bench.joint(f"{name} {axle} Pin", "revolute", wheelsets[axle], coupling, point)

    big = pins["Middle"]
    small = np.array([big[0] + np.sqrt(MAIN_ROD**2 - (big[1] - HEIGHT) ** 2), HEIGHT])
    crank_pin, wrist = at(big, side * 1.03), at(small, side * 1.03)
    solid = link((big, 0.13), (small, 0.09), outer, STEEL)
    main = bench.body(f"{name} Main Rod", solid, crank_pin, mass=90.0)
    solid = box(wrist + (-0.16, -0.03, -0.13), wrist + (0.16, 0.03, 0.13), BRASS)
    solid += pin(small, 0.045, out(side, 0.96, 1.1), STEEL)
    solid += rod(wrist, wrist + (1.0, 0, 0), 0.04, STEEL)
    crosshead = bench.body(f"{name} Crosshead", solid, wrist, mass=70.0)
    bench.joint(f"{name} Big End", "revolute", wheelsets["Middle"], main, crank_pin)
    bench.joint(f"{name} Small End", "revolute", main, crosshead, wrist)
    bench.joint(f"{name} Slide", "prismatic", None, crosshead, wrist + (0.4, 0, 0), (1, 0, 0))


def out(side: int, near: float, far: float) -> Depth:
    return side * near, side * far


def wheel(centre: np.ndarray, side: int, angle: float, pin_reach: float) -> Solid:
    tyre = [(0.67, 0.68), (WHEEL + 0.04, 0.68), (WHEEL + 0.04, 0.7), (WHEEL, 0.72), (WHEEL, 0.82)]
    solid = ring([*tyre, (0.67, 0.82)], at(centre), (0, side, 0), STEEL, 64)
    solid += ring(
        [(0.62, 0.7), (0.68, 0.7), (0.68, 0.81), (0.62, 0.8)], at(centre), (0, side, 0), RED
    )
    for spoke in whole_turn(14) + angle:
        hub, rim = (at(centre + polar(radius, spoke), side * 0.76) for radius in (0.1, 0.64))
        solid += rod(hub, rim, 0.03, RED, 12)
    crank = centre + polar(THROW, angle)
    solid += plate(around((centre, 0.17), (crank, 0.11)), out(side, 0.7, 0.85), RED)
    weight = centre + polar(0.63, angle + np.pi + np.linspace(-0.8, 0.8, 12))
    solid += plate(weight, out(side, 0.71, 0.815), RED)
    return solid + pin(crank, 0.055, out(side, 0.8, pin_reach), BRASS)


def boiler_and_frame() -> Solid:
    up, forward = (0, 0, 1), (1, 0, 0)
    solid = box((-3.2, -0.6, 0.8), (3.9, 0.6, 1.88), IRON)
    solid += box((-3.3, -1.1, 1.88), (4.0, 1.1, 1.95), RUBBER)
    solid += box((3.9, -1.1, 1.4), (4.0, 1.1, 1.88), RED)
    solid += rod((-1.9, 0, 2.6), (2.8, 0, 2.6), 0.72, GREEN, 48)
    smokebox = [(0.75, 2.7), (0.75, 3.6), (0.6, 3.62), (0.4, 3.73), (0.1, 3.78)]
    solid += lathe(smokebox, (0, 0, 2.6), forward, RUBBER, 48)
    for x in (-1.0, 0.2, 1.4, 2.6):
        solid += rod((x, 0, 2.6), (x + 0.06, 0, 2.6), 0.73, BRASS, 48)
    chimney = [(0.3, 0.0), (0.19, 0.2), (0.2, 0.7), (0.28, 0.78), (0.22, 0.84)]
    solid += lathe(chimney, (3.15, 0, 3.25), up, RUBBER)
    dome = [(0.38, 0.0), (0.3, 0.2), (0.3, 0.42), (0.25, 0.54), (0.15, 0.61), (0.03, 0.63)]
    solid += lathe(dome, (0.85, 0, 3.2), up, BRASS)
    cab = around(((-3.2, 2.0), 0.05), ((-1.8, 2.0), 0.05), ((-3.1, 3.7), 0.15), ((-1.9, 3.7), 0.15))
    solid += plate(cab, (-1.0, 1.0), GREEN, [((-2.5, 3.2), 0.36)])
    solid += box((-3.4, -1.08, 3.82), (-1.65, 1.08, 3.89), RUBBER)
    for y in (-1.03, 1.03):
        solid += rod((3.0, y, HEIGHT), (3.85, y, HEIGHT), 0.3, GREEN)
        solid += box((3.1, 0.5 * y, HEIGHT), (3.75, y, 1.88), IRON)
        for z in (HEIGHT - 0.17, HEIGHT + 0.13):
            solid += box((1.95, y + 0.045 * np.sign(y), z), (3.0, y, z + 0.04), STEEL)
    return solid


def rollers() -> Solid:
    solid = box((-3.0, -1.1, 0.0), (3.6, 1.1, 0.1), IRON)
    for x, z in AXLES.values():
        for angle in (-0.45, 0.45):
            centre = (x, z) + polar(WHEEL + 0.15, angle - np.pi / 2)
            solid += pin(centre, 0.05, (-0.9, 0.9), IRON)
            for y in (-0.85, 0.72):
                solid += lathe([(0.15, y), (0.15, y + 0.13)], at(centre), Y, STEEL)
    return solid
