"""A walker on Jansen's legs, moved by nothing but its motor and the grip of its feet."""

from typing import Any

import numpy as np

from .. import api
from ..scene.shapes.modelling.paints import BLUE, BRASS, IRON, RED, RUBBER, STEEL, YELLOW, Paint
from ..scene.shapes.modelling.solids import Solid, ball, box
from .kit.bench import Bench
from .kit.plates import around, at, pin, plate, polar

HIP, THROW, FOOT_RADIUS = np.array([-0.38, -0.078]), 0.15, 0.035
# Each pin, and its distances from two earlier ones. It lies to the left of the line between them.
PINS = (
    ("top", "hip", 0.415, "crank", 0.5),
    ("low", "crank", 0.619, "hip", 0.393),
    ("back", "hip", 0.401, "top", 0.558),
    ("knee", "low", 0.367, "back", 0.394),
    ("foot", "low", 0.49, "knee", 0.657),
)
# Each link's pins, its layer and its paint. The first link to have a pin holds it.
LINKS = {
    "Thigh": (("hip", "top", "back"), 0, YELLOW),
    "Upper Rod": (("crank", "top"), 1, STEEL),
    "Shin": (("low", "knee", "foot"), 0, BLUE),
    "Lower Rod": (("crank", "low"), 2, STEEL),
    "Inner Link": (("hip", "low"), 1, STEEL),
    "Outer Link": (("back", "knee"), 1, STEEL),
}
ROWS = ((-0.55, 0.0), (-0.3, np.pi), (0.3, np.pi), (0.55, 0.0))  # y, and the crank's phase
LAYER, START, SPEED = 0.022, np.radians(90), 2.5


def leg_pins(angle: float, side: int) -> dict[str, np.ndarray]:
    """From the crankshaft. The leg on side -1 is the mirror image of that on side 1."""
    pins = {"hip": HIP, "crank": polar(THROW, angle) * (side, 1)}
    for name, first, near, second, far in PINS:
        span = pins[second] - pins[first]
        along = (span @ span + near**2 - far**2) / (2 * span @ span)
        out = np.sqrt(near**2 / (span @ span) - along**2)
        pins[name] = pins[first] + along * span + out * span[::-1] * (-1, 1)
    return {name: point * (side, 1) for name, point in pins.items()}


def jansen_walker(bench: Bench) -> None:
    legs = [(y, side, leg_pins(START + phase, side)) for y, phase in ROWS for side in (1, -1)]
    shaft = np.array([0.0, FOOT_RADIUS - min(pins["foot"][1] for *_, pins in legs)])
    frame = bench.body("Frame", _frame(shaft), at(shaft), mass=8.0)
    crank = bench.body("Crankshaft", _crankshaft(shaft), at(shaft), mass=1.5)
    api.set_drive(bench.joint("Motor", "revolute", frame, crank, at(shaft)), speed=SPEED)
    feet = []
    for number, (y, side, pins) in enumerate(legs, start=1):
        placed = {name: shaft + point for name, point in pins.items()}
        holders = {"hip": frame, "crank": crank}
        feet.append(_leg(bench, f"Leg {number}", placed, y, side, holders))
    floor = bench.world((0, 0, 0))[2]
    api.add_contact(feet, friction=0.8, bounce=0.0, give=0.01, floor=floor, name="Footing")


def _leg(
    bench: Bench,
    leg: str,
    pins: dict[str, np.ndarray],
    y: float,
    side: int,
    holders: dict[str, Any],
) -> Any:
    """Returns its foot."""
    made = {}
    for name, (own, layer, paint) in LINKS.items():
        middle = y + side * LAYER * (layer - 2.5)
        solid = _bars([pins[each] for each in own], middle, paint)
        for each in own:
            if each not in holders and each != "foot":
                reach = (y - side * 3.3 * LAYER, y + side * 0.3 * LAYER)
                solid += pin(pins[each], 0.011, (min(reach), max(reach)), BRASS)
        body = made[name] = bench.body(
            f"{leg} {name}", solid, at(pins[own[0]], middle), density=650.0
        )
        for each in own:
            if (holder := holders.setdefault(each, body)) != body:
                label = f"{leg} {name} {each.title()} Pin"
                bench.joint(label, "revolute", holder, body, at(pins[each], middle))
    centre = at(pins["foot"], y - side * 2.5 * LAYER)
    foot = bench.part(f"{leg} Foot", ball(centre, FOOT_RADIUS, RUBBER), centre)
    foot.parent, foot.location = made["Shin"], foot.location - made["Shin"].location
    api.set_contact_shape(foot, "sphere")
    return foot


def _bars(points: list[np.ndarray], y: float, paint: Paint) -> Solid:
    """A bar, or a triangle of them."""
    sides = list(zip(points, [*points[1:], points[0]], strict=True))[: 3 if points[2:] else 1]
    solid: Solid = []
    for number, (start, end) in enumerate(sides):
        half = (0.45 - 0.02 * number) * LAYER  # so that no two faces coincide
        solid += plate(around((start, 0.022), (end, 0.022)), (y - half, y + half), paint)
    return solid


def _frame(shaft: np.ndarray) -> Solid:
    hips = [shaft + HIP * (side, 1) for side in (1, -1)]
    solid = box(at(shaft - (0.1, 0.09), -0.11), at(shaft + (0.1, 0.09), 0.11), RED)
    for y in (-0.425, -0.14, 0.14, 0.425):
        solid += plate(
            around((shaft, 0.06), *((hip, 0.035) for hip in hips)), (y - 0.012, y + 0.012), IRON
        )
    for hip in hips:
        solid += pin(hip, 0.014, (-0.63, 0.63), BRASS)
    return solid


def _crankshaft(shaft: np.ndarray) -> Solid:
    solid = pin(shaft, 0.018, (-0.215, 0.215), STEEL)
    for y, phase in ROWS:
        throw = shaft + polar(THROW, START + phase)
        solid += pin(throw, 0.013, (y - 0.09, y + 0.09), BRASS)
        for web in (y - 0.085, y + 0.085):
            solid += plate(around((shaft, 0.035), (throw, 0.028)), (web - 0.01, web + 0.01), RED)
    for y in (-0.425, 0.425):
        solid += pin(shaft, 0.018, (y - 0.04, y + 0.04), STEEL)
    return solid
