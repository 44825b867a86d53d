"""The hardpoints (m) and the shapes of the suspension corner."""

import numpy as np
from mathutils import Matrix

from ..scene.shapes.modelling.paints import BLUE, BRASS, IRON, RUBBER, STEEL, WHITE, YELLOW, Paint
from ..scene.shapes.modelling.solids import (
    Solid,
    ball,
    box,
    lathe,
    revolved,
    ring,
    rod,
    skin,
    transformed,
    whole_turn,
)
from .kit.plates import around, plate

TYRE_RADIUS = 0.32
HUB = np.array([0.52, 0.0, 0.5])
PATCH = HUB - (0, 0, TYRE_RADIUS - 0.012)  # the tyre is pressed flat by its load
LOWER_PIVOTS = np.array([(-0.1, -0.19, 0.375), (-0.1, 0.19, 0.375)])
UPPER_PIVOTS = np.array([(0.0, -0.16, 0.62), (0.0, 0.16, 0.61)])
LOWER_BALL, UPPER_BALL = np.array([(0.41, -0.01, 0.36), (0.37, 0.015, 0.65)])
RACK_END, STEERING_ARM = np.array([(-0.065, -0.15, 0.47), (0.385, -0.135, 0.47)])
TOP_MOUNT, STRUT_FOOT = np.array([(0.06, 0.0, 0.9), (0.27, 0.0, 0.4)])
CARRIAGE = np.array([-0.3, 0.0, 0.62])
X, Y, Z = np.eye(3)


def rig() -> Solid:
    solid = box((-0.44, -0.3, 0.0), (0.76, 0.3, 0.035), IRON)
    solid += lathe([(0.12, 0.035), (0.12, 0.05), (0.085, 0.05), (0.085, 0.095)], HUB * X, Z, IRON)
    x = CARRIAGE[0]
    for y in (-0.15, 0.15):
        solid += rod((x, y, 0.0), (x, y, 1.04), 0.02, STEEL)
        solid += lathe(
            [(0.055, 0.035), (0.055, 0.05), (0.032, 0.07), (0.032, 0.12)], (x, y, 0), Z, IRON
        )
    return solid + box((x - 0.035, -0.19, 1.02), (x + 0.035, 0.19, 1.05), IRON)


def pad() -> Solid:
    solid = box(PATCH + (-0.17, -0.22, -0.025), PATCH + (0.17, 0.22, 0.0), YELLOW)
    return solid + rod(PATCH - 0.02 * Z, PATCH - 0.16 * Z, 0.05, STEEL)


def chassis() -> Solid:
    """A tubular subframe on two sleeves."""
    solid: Solid = []
    for lower, upper, y in zip(LOWER_PIVOTS, UPPER_PIVOTS, (-0.15, 0.15), strict=True):
        foot, head = np.array([(CARRIAGE[0], y, 0.4), (CARRIAGE[0], y, 0.84)])
        low, high, top = lower - 0.05 * X, upper - 0.05 * X, TOP_MOUNT + (-0.05, 0.3 * y, 0.02)
        solid += rod(foot - 0.06 * Z, head + 0.06 * Z, 0.033, WHITE)
        for start, end in ((foot, low), (low, high), (high, top), (top, head), (head, high)):
            solid += rod(start, end, 0.016, WHITE, 16) + ball(end, 0.019, WHITE)
        solid += clevis(lower, low) + clevis(upper, high)
    for pivots in (LOWER_PIVOTS, UPPER_PIVOTS):
        solid += rod(pivots[0] - 0.05 * X, pivots[1] - 0.05 * X, 0.016, WHITE, 16)
    solid += clevis(TOP_MOUNT, TOP_MOUNT + (-0.05, 0, 0.02), 0.036)
    solid += rod(TOP_MOUNT + (-0.05, -0.05, 0.02), TOP_MOUNT + (-0.05, 0.05, 0.02), 0.02, WHITE)
    gaiter = [(0.016 + 0.007 * (step % 2), 0.012 + 0.009 * step) for step in range(9)]
    solid += lathe(gaiter, RACK_END, -X, RUBBER, 20)
    return solid + rod(RACK_END, RACK_END - 0.22 * X, 0.014, IRON)


def clevis(eye: np.ndarray, root: np.ndarray, gap: float = 0.027) -> Solid:
    outline = around((eye[::2], 0.022), (root[::2], 0.026))
    solid = rod(eye - (gap + 0.016) * Y, eye + (gap + 0.016) * Y, 0.011, BRASS, 6)
    for y in (eye[1] - gap - 0.006, eye[1] + gap):
        solid += plate(outline, (y, y + 0.006), WHITE)
    return solid


def wishbone(pivots: np.ndarray, apex: np.ndarray, radius: float, paint: Paint) -> Solid:
    solid = rod(apex - 0.014 * Z, apex + 0.014 * Z, 0.03, paint) + ball(apex, 0.023, STEEL)
    for pivot in pivots:
        solid += rod(pivot, apex, radius, paint, 20)
        solid += rod(pivot - 0.025 * Y, pivot + 0.025 * Y, 0.023, paint)
    return solid


def lower_arm() -> Solid:
    solid = wishbone(LOWER_PIVOTS, LOWER_BALL, 0.016, BLUE)
    share = (STRUT_FOOT[0] - LOWER_PIVOTS[0, 0]) / (LOWER_BALL[0] - LOWER_PIVOTS[0, 0])
    brace = LOWER_PIVOTS + share * (LOWER_BALL - LOWER_PIVOTS)
    return (
        solid + rod(brace[0], brace[1], 0.016, BLUE) + clevis(STRUT_FOOT, brace.mean(axis=0), 0.022)
    )


def upper_arm() -> Solid:
    return wishbone(UPPER_PIVOTS, UPPER_BALL, 0.013, BLUE)


def tie_rod() -> Solid:
    span = STEERING_ARM - RACK_END
    solid = rod(RACK_END, STEERING_ARM, 0.008, STEEL, 16)
    solid += rod(RACK_END + 0.62 * span, RACK_END + 0.82 * span, 0.013, BRASS, 6)
    return solid + ball(RACK_END, 0.017, STEEL) + ball(STEERING_ARM, 0.019, BRASS)


def upright() -> Solid:
    """With its hub, brake disc and calliper."""
    boss = HUB - 0.085 * X
    solid = rod(boss - 0.03 * X, HUB + 0.06 * X, 0.05, STEEL)
    for end in (LOWER_BALL + 0.02 * Z, UPPER_BALL - 0.02 * Z, STEERING_ARM - 0.015 * Z):
        length = float(np.linalg.norm(end - boss))
        solid += lathe([(0.036, 0.0), (0.017, length)], boss, end - boss, STEEL, 20)
        solid += ball(end, 0.02, STEEL)
    solid += rod(HUB - 0.04 * X, HUB - 0.018 * X, 0.16, STEEL, 48)
    calliper = [(0.11, -0.07), (0.18, -0.07), (0.18, 0.01), (0.11, 0.01)]
    arc = revolved(calliper, HUB, X, np.linspace(-2.0, -1.0, 9))
    return solid + skin(arc.swapaxes(0, 1), YELLOW)


def wheel() -> Solid:
    R = TYRE_RADIUS
    side = [(0.225, 0.085), (0.245, 0.102), (0.275, 0.106), (R - 0.018, 0.098), (R - 0.005, 0.082)]
    for groove in (0.055, 0.022):
        side += [(R, groove + 0.008), (R - 0.008, groove + 0.006), (R - 0.008, groove)]
        side += [(R, groove - 0.002)]
    rim = [(0.208, 0.075), (0.218, 0.093), (0.234, 0.099), (0.228, 0.08)]
    solid: Solid = []
    for half, paint in ((side, RUBBER), (rim, STEEL)):
        section = half + [(radius, -height) for radius, height in reversed(half)]
        solid += ring(section, HUB, X, paint, 64)
    spoke = rod((0.06, 0, 0.03), (0.075, 0, 0.215), 0.016, STEEL, 12)
    for angle in whole_turn(10):
        solid += transformed(
            spoke, Matrix.Translation(HUB.tolist()) @ Matrix.Rotation(angle, 4, "X")
        )
    return solid
