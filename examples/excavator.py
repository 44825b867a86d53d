"""An excavator that digs, swings and dumps. Three keyed rams move its arm."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import api
from ..scene.shapes.modelling.paints import BLUE, IRON, RUBBER, STEEL, YELLOW
from ..scene.shapes.modelling.solids import Solid, box, rod
from .kit.bench import Bench
from .kit.plates import Point, around, at, link, pin, plate

FOOT, KNEE, ELBOW, WRIST = (0.7, 1.5), (2.3, 3.7), (4.7, 3.9), (5.6, 1.6)
HEEL, ROCKER, KNUCKLE, LUG = (4.6, 4.65), (5.45, 2.0), (6.05, 2.2), (6.0, 1.55)
# Each ram's two ends, and its travel (m) at each of the times (s).
TIMES = (0.0, 1.6, 3.4, 5.0, 6.8, 8.2, 10.4)
RAMS = {
    "Boom Ram": ((1.3, 1.15), (2.35, 3.2), (0.0, -0.07, -0.06, 0.2, 0.22, 0.22, 0.0)),
    "Stick Ram": ((2.4, 4.25), HEEL, (0.0, -0.1, 0.4, 0.42, 0.1, -0.1, 0.0)),
    "Bucket Ram": ((5.25, 4.05), KNUCKLE, (0.0, -0.15, 0.3, 0.5, 0.5, -0.2, 0.0)),
}
SWING = (0.0, 0.0, 0.0, -0.1, -1.0, -1.0, 0.0)


def excavator_arm(bench: Bench) -> None:
    bench.part("Tracks", tracks())
    house = bench.body("House", cab_and_engine(), (0, 0, 1), mass=6000.0)
    solid = beam((FOOT, 0.2), (KNEE, 0.38), 0.2) + beam((KNEE, 0.38), (ELBOW, 0.18), 0.199)
    solid += lug(KNEE, RAMS["Boom Ram"][1]) + lug(KNEE, RAMS["Stick Ram"][0])
    boom = bench.body("Boom", solid + pins(FOOT, ELBOW), at(FOOT), mass=1200.0)
    solid = plate(around((HEEL, 0.12), ((4.8, 3.85), 0.28), (WRIST, 0.12)), (-0.14, 0.14), YELLOW)
    solid += lug((4.85, 3.85), RAMS["Bucket Ram"][0]) + pins(WRIST, ROCKER)
    stick = bench.body("Stick", solid, at(ELBOW), mass=600.0)
    bucket = bench.body("Bucket", scoop() + pins(LUG), at(WRIST), mass=400.0)
    rocker = bench.body(
        "Rocker", links(ROCKER, KNUCKLE, 0.15) + pins(KNUCKLE), at(ROCKER), mass=30.0
    )
    push = bench.body("Bucket Link", links(KNUCKLE, LUG, 0.08), at(KNUCKLE), mass=30.0)

    for name, a, b, point in (
        ("Boom Foot", house, boom, FOOT),
        ("Elbow", boom, stick, ELBOW),
        ("Wrist", stick, bucket, WRIST),
        ("Rocker Pin", stick, rocker, ROCKER),
        ("Knuckle", rocker, push, KNUCKLE),
        ("Bucket Pin", push, bucket, LUG),
    ):
        bench.joint(name, "revolute", a, b, at(point))
    follow(bench.joint("Slew Ring", "revolute", None, house, (0, 0, 1), (0, 0, 1)), SWING)
    between = (house, boom), (boom, stick), (stick, rocker)
    for (name, (start, end, travel)), (a, b) in zip(RAMS.items(), between, strict=True):
        ram = bench.joint(name, "distance", a, b, at(start), point2=at(end))
        follow(ram, travel)
        api.add_ram_mesh(ram, radius=0.09)


def follow(joint: Any, positions: Sequence[float]) -> None:
    api.set_drive(joint, position=list(zip(TIMES, positions, strict=True)))


def beam(start: tuple[Point, float], end: tuple[Point, float], half_width: float) -> Solid:
    return plate(around(start, end), (-half_width, half_width), YELLOW)


def lug(root: Point, eye: Point) -> Solid:
    outline = around((root, 0.2), (eye, 0.11))
    cheeks = plate(outline, (-0.13, -0.09), YELLOW) + plate(outline, (0.09, 0.13), YELLOW)
    return cheeks + pin(eye, 0.05, (-0.15, 0.15), STEEL)


def pins(*centres: Point) -> Solid:
    return [shell for centre in centres for shell in pin(centre, 0.05, (-0.27, 0.27), STEEL)]


def links(start: Point, end: Point, y: float) -> Solid:
    ends = (start, 0.1), (end, 0.1)
    return link(*ends, (y, y + 0.06), IRON) + link(*ends, (-y - 0.06, -y), IRON)


def scoop() -> Solid:
    back = np.array([(5.45, 1.42), (6.0, 1.36), (6.25, 1.1), (6.28, 0.8), (6.05, 0.52), (5.3, 0.3)])
    inner = back + 0.08 * ((5.6, 0.9) - back)
    solid = plate([*back, *inner[::-1]], (-0.45, 0.45), IRON)
    ears = around((WRIST, 0.12), (LUG, 0.11), ((5.5, 1.42), 0.03), ((6.0, 1.37), 0.03))
    for side in (-1, 1):
        solid += plate(back, (side * 0.45, side * 0.49), IRON)
        solid += plate(ears, (side * 0.15, side * 0.21), IRON)
    for y in np.linspace(-0.48, 0.38, 5):
        solid += plate([(5.42, 0.31), (5.38, 0.41), (5.08, 0.24)], (y, y + 0.1), STEEL)
    return solid


def cab_and_engine() -> Solid:
    solid = box((-1.9, -1.15, 0.95), (1.2, 1.15, 1.15), IRON)
    hood = around(((-1.9, 1.25), 0.1), ((-1.7, 1.8), 0.3), ((-0.5, 2.0), 0.1), ((-0.5, 1.25), 0.1))
    solid += plate(hood, (-1.12, 1.12), YELLOW)
    solid += rod((-1.2, -0.6, 2.1), (-1.2, -0.6, 2.6), 0.06, IRON)
    cab = [(-0.38, 1.15), (1.15, 1.15), (1.15, 1.9), (0.8, 2.8), (-0.38, 2.8)]
    solid += plate(cab, (0.32, 1.12), YELLOW)
    solid += plate([(-0.25, 1.9), (1.03, 1.9), (0.72, 2.68), (-0.25, 2.68)], (0.31, 1.13), BLUE)
    solid += plate([(1.1, 1.95), (1.14, 1.95), (0.84, 2.72), (0.8, 2.72)], (0.4, 1.04), BLUE)
    bracket = around((FOOT, 0.2), ((0.2, 1.15), 0.1), (RAMS["Boom Ram"][0], 0.13))
    for depth in ((-0.26, -0.21), (0.21, 0.26)):
        solid += plate(bracket, depth, IRON)
    return solid + pins(RAMS["Boom Ram"][0])


def tracks() -> Solid:
    solid = box((-1.0, -0.8, 0.3), (1.0, 0.8, 0.7), IRON)
    solid += rod((0, 0, 0.7), (0, 0, 0.96), 0.6, STEEL)
    for near, far in ((-1.25, -0.75), (1.25, 0.75)):
        solid += plate(around(((-1.5, 0.42), 0.39), ((1.5, 0.42), 0.39)), (near, far), RUBBER)
        for x, radius in (
            (-1.5, 0.3),
            (-0.8, 0.2),
            (-0.27, 0.2),
            (0.27, 0.2),
            (0.8, 0.2),
            (1.5, 0.3),
        ):
            solid += pin((x, radius + 0.12), radius, (1.02 * near, 0.98 * far), YELLOW)
        for x in np.linspace(-1.5, 1.45, 14):
            for z in (0.0, 0.8):
                solid += box((x, near, z), (x + 0.07, far, z + 0.04), RUBBER)
    return solid
