"""The shapes of a rally car. It faces +X, and stands on z = 0."""

import numpy as np
from mathutils import Matrix

from ..scene.shapes.modelling.paints import IRON, RED, RUBBER, STEEL, WHITE, YELLOW, Paint
from ..scene.shapes.modelling.solids import (
    Solid,
    box,
    lathe,
    ring,
    rod,
    skin,
    transformed,
    whole_turn,
)

GLASS = Paint("Glass", (0.015, 0.03, 0.05), metallic=0.3, roughness=0.1)
LAMP = Paint("Lamp", (1.0, 0.95, 0.7), roughness=0.2)
RADIUS, AXLES, HALF_TRACK = 0.36, (1.3, -1.3), 0.8
ARCH, SILL = 0.5, 0.42
Y = (0, 1, 0)
# Along the car: the height of the deck, and half the width.
STATIONS = (-2.05, -2.0, -1.85, -1.3, 0.0, 0.8, 1.3, 1.75, 1.98, 2.08)
DECK = (0.9, 1.02, 1.08, 1.1, 1.08, 1.08, 1.06, 0.99, 0.91, 0.8)
BEAM = (0.68, 0.78, 0.85, 0.89, 0.84, 0.86, 0.89, 0.85, 0.77, 0.66)


def body(paint: Paint) -> Solid:
    solid = _shell(paint) + _cabin(paint) + box((-1.95, -0.3, 0.3), (1.9, 0.3, 0.9), RUBBER)
    solid += box((1.95, -0.72, 0.43), (2.14, 0.72, 0.55), IRON)
    solid += box((-2.12, -0.74, 0.45), (-1.9, 0.74, 0.58), IRON)
    solid += box((2.0, -0.3, 0.6), (2.095, 0.3, 0.75), RUBBER)
    solid += box((-2.1, -0.8, 1.3), (-1.78, 0.8, 1.33), paint)
    for side in (1, -1):
        solid += rod((2.0, 0.49 * side, 0.68), (2.1, 0.49 * side, 0.68), 0.095, STEEL, 20)
        solid += rod((2.0, 0.49 * side, 0.68), (2.115, 0.49 * side, 0.68), 0.078, LAMP, 20)
        solid += rod((2.1, 0.16 * side, 0.63), (2.19, 0.16 * side, 0.63), 0.07, YELLOW, 20)
        solid += box((-2.06, 0.36 * side, 0.72), (-2.0, 0.64 * side, 0.83), RED)
        solid += rod((-1.85, 0.55 * side, 1.05), (-1.95, 0.55 * side, 1.31), 0.025, IRON, 8)
        solid += box((0.52, 0.76 * side, 1.1), (0.6, 0.95 * side, 1.2), paint)
        solid += rod((-0.05, 0.8 * side, 0.73), (-0.05, 0.85 * side, 0.73), 0.17, WHITE, 24)
        solid += _stripe(np.linspace(0.85, 2.08, 24), 0.05 * side, 0.22 * side)
        solid += box((-0.95, 0.05 * side, 1.5), (0.1, 0.22 * side, 1.535), WHITE)
    return solid


def _profile(values: tuple[float, ...], x: np.ndarray) -> np.ndarray:
    return np.interp(x, STATIONS, values)


def _shell(paint: Paint) -> Solid:
    """Sections across the car, whose lower edge rises over the wheels."""
    around = np.cos(np.linspace(0, np.pi, 17))
    x = np.unique([*STATIONS, *(axle + ARCH * each for axle in AXLES for each in around)])
    aside = np.min([np.abs(x - axle) for axle in AXLES], axis=0)
    low = SILL + np.sqrt(np.maximum(ARCH**2 - aside**2, 0.0))
    deck, beam = _profile(DECK, x), _profile(BEAM, x)
    belt = np.maximum(deck - 0.15, low + 0.02)
    half = [
        (beam - 0.03, low),
        (beam, np.minimum(low + 0.1, belt - 0.01)),
        (beam, belt),
        (beam - 0.025, 0.5 * (belt + deck)),
        (beam - 0.09, deck - 0.025),
        (beam - 0.22, deck - 0.005),
        (0.25 + 0 * x, deck),
    ]
    section = half + [(-y, z) for y, z in reversed(half)]
    return skin(np.stack([np.column_stack([x, y, z]) for y, z in section], axis=1), paint)


def _stripe(x: np.ndarray, inner: float, outer: float) -> Solid:
    deck = _profile(DECK, x)
    corners = [(inner, -0.01), (outer, -0.01), (outer, 0.005), (inner, 0.005)]
    return skin(np.stack([np.column_stack([x, y + 0 * x, deck + z]) for y, z in corners], 1), WHITE)


def _outline(rear: float, front: float, half_width: float, z: float) -> np.ndarray:
    """A rounded oblong."""
    angles = whole_turn(40)
    x, y = (np.sign(each) * np.abs(each) ** 0.3 for each in (np.cos(angles), np.sin(angles)))
    return np.column_stack([(front + rear + (front - rear) * x) / 2, half_width * y, z + 0 * x])


def _cabin(paint: Paint) -> Solid:
    waist, eaves = _outline(-1.62, 0.82, 0.74, 1.05), _outline(-1.05, 0.2, 0.6, 1.48)
    roof = [eaves, _outline(-1.07, 0.22, 0.61, 1.5), _outline(-0.98, 0.13, 0.52, 1.53)]
    solid = skin(np.array([waist, eaves]), GLASS) + skin(np.array(roof), paint)
    for corner in (5, 10, 15, 25, 30, 35):
        solid += rod(waist[corner], eaves[corner], 0.035, paint, 10)
    return solid


def wheel(side: int) -> Solid:
    """About the origin. `side` is 1 on the left."""
    wall = [(0.22, 0.09), (0.25, 0.115), (0.31, 0.118), (RADIUS - 0.012, 0.1), (RADIUS, 0.07)]
    rim = [(0.2, 0.08), (0.21, 0.1), (0.23, 0.105), (0.225, 0.08)]
    solid = rod((0, 0.02 * side, 0), (0, 0.1 * side, 0), 0.055, IRON, 16)
    solid += lathe([(0.16, -0.01), (0.16, 0.01)], (0, 0, 0), Y, STEEL, 24)
    for half, paint in ((wall, RUBBER), (rim, WHITE)):
        solid += ring(half + [(r, -h) for r, h in reversed(half)], (0, 0, 0), Y, paint, 40)
    spoke = box((-0.024, 0.06 * side, 0.04), (0.024, 0.09 * side, 0.21), WHITE)
    for angle in whole_turn(5):
        solid += transformed(spoke, Matrix.Rotation(angle, 4, "Y"))
    return solid


def calliper() -> Solid:
    return box((-0.185, -0.035, -0.06), (-0.11, 0.035, 0.08), RED)
