"""An open-wheeled buggy, whose arms and coils are in plain sight. It faces +X, on z = 0."""

from itertools import pairwise

import numpy as np
from mathutils import Matrix

from trunnion import api
from trunnion.scene.shapes.modelling.paints import IRON, RUBBER, STEEL, WHITE, YELLOW, Paint
from trunnion.scene.shapes.modelling.solids import (
    ball,
    box,
    lathe,
    ring,
    rod,
    skin,
    transformed,
    whole_turn,
)

LACQUER = Paint("Lacquer", (0.02, 0.2, 0.75), metallic=0.25, roughness=0.22)
TUBE = Paint("Tube", (0.03, 0.033, 0.04), roughness=0.3)
VISOR = Paint("Visor", (0.01, 0.015, 0.02), metallic=0.6, roughness=0.1)
LAMP = Paint("Lamp", (1.0, 0.9, 0.6), roughness=0.15)
RADIUS, AXLES, HALF_TRACK = 0.4, (1.25, -1.2), 0.98
Y = (0, 1, 0)
# Along the tub: the place, half the width, and the heights of the floor and the deck.
TUB = (
    (1.78, 0.1, 0.55, 0.63),
    (1.7, 0.19, 0.45, 0.71),
    (1.45, 0.25, 0.33, 0.81),
    (1.0, 0.29, 0.3, 0.92),
    (0.5, 0.44, 0.3, 1.01),
    (0.2, 0.5, 0.3, 0.95),
    (-0.6, 0.5, 0.3, 0.95),
    (-1.0, 0.3, 0.3, 0.9),
    (-1.55, 0.26, 0.34, 0.8),
)


def tubes(*points, radius=0.028):
    solid = [shell for a, b in pairwise(points) for shell in rod(a, b, radius, TUBE, 10)]
    return solid + [shell for each in points for shell in ball(each, radius, TUBE)]


def body():
    angles = whole_turn(32)
    y, z = (np.sign(each) * np.abs(each) ** 0.45 for each in (np.cos(angles), np.sin(angles)))
    rings = [
        np.column_stack([x + 0 * y, half * y, (top + low + (top - low) * z) / 2])
        for x, half, low, top in TUB
    ]
    solid = skin(np.array(rings), LACQUER)
    stripe = [(-0.07, -0.02), (0.07, -0.02), (0.07, 0.004), (-0.07, 0.004)]
    solid += skin(np.array([[(x, y, top + z) for y, z in stripe] for x, *_, top in TUB[:5]]), WHITE)
    solid += box((-0.72, -0.38, 1.53), (0.08, 0.38, 1.56), LACQUER)
    solid += box((-0.6, -0.36, 0.9), (0.2, 0.36, 0.96), RUBBER)
    solid += box((-0.6, -0.22, 0.9), (-0.5, 0.22, 1.33), RUBBER)
    solid += box((-1.45, -0.2, 0.8), (-0.85, 0.2, 1.05), IRON)
    solid += ball((-0.28, 0, 0.95), 0.22, IRON) + ball((-0.25, 0, 1.25), 0.15, WHITE)
    solid += ball((-0.205, 0, 1.26), 0.122, VISOR)
    solid += box((-1.72, -0.6, 1.36), (-1.36, 0.6, 1.385), LACQUER)
    for x in AXLES:  # the subframes, which the arms are hinged to
        solid += box((x - 0.3, -0.3, 0.21), (x + 0.3, 0.3, 0.27), TUBE)
        solid += box((x - 0.26, -0.2, 0.25), (x + 0.26, 0.2, 0.45), TUBE)
        for way in (-0.22, 0.22):
            solid += tubes((x + way, -0.45, 0.57), (x + way, 0.45, 0.57), radius=0.032)
    for s in (1, -1):
        roof = (0.1, 0.38 * s, 1.51), (-0.7, 0.38 * s, 1.51)
        solid += tubes((0.55, 0.38 * s, 0.9), *roof, (-1.5, 0.22 * s, 0.8))
        solid += tubes(roof[1], (-0.65, 0.45 * s, 0.85)) + tubes(roof[0], (0.1, 0, 1.51))
        solid += tubes((0.55, 0.4 * s, 0.42), (0.3, 0.68 * s, 0.46), (-0.5, 0.68 * s, 0.46))
        solid += tubes((-0.5, 0.68 * s, 0.46), (-0.65, 0.4 * s, 0.42))
        solid += tubes((1.5, 0.18 * s, 0.4), (1.88, 0.2 * s, 0.5), (1.88, 0, 0.5))
        solid += tubes((-1.3, 0.27 * s, 0.98), (-1.52, 0.27 * s, 1.35), radius=0.018)
        solid += box((-1.75, 0.6 * s, 1.28), (-1.33, 0.615 * s, 1.46), WHITE)
        solid += rod((-0.15, 0.48 * s, 0.66), (-0.15, 0.506 * s, 0.66), 0.16, WHITE, 24)
        for y in (0.1 * s, 0.29 * s):
            solid += rod((0.04, y, 1.63), (0.15, y, 1.63), 0.08, TUBE, 16)
            solid += rod((0.1, y, 1.63), (0.16, y, 1.63), 0.066, LAMP, 16)
    return solid


def wheel(side):
    wall = [
        (0.22, 0.09),
        (0.26, 0.125),
        (0.33, 0.13),
        (RADIUS - 0.03, 0.11),
        (RADIUS - 0.015, 0.06),
    ]
    rim = [(0.2, 0.08), (0.205, 0.115), (0.235, 0.12), (0.23, 0.08)]
    solid = rod((0, -0.1 * side, 0), (0, 0.11 * side, 0), 0.055, IRON, 16)
    solid += lathe([(0.16, -0.01), (0.16, 0.01)], (0, 0, 0), Y, STEEL, 24)
    for half, paint in ((wall, RUBBER), (rim, YELLOW)):
        solid += ring(half + [(r, -h) for r, h in reversed(half)], (0, 0, 0), Y, paint, 40)
    spoke = box((-0.022, 0.06 * side, 0.04), (0.022, 0.09 * side, 0.21), WHITE)
    for angle in whole_turn(6):
        solid += transformed(spoke, Matrix.Rotation(angle, 4, "Y"))
    for index, angle in enumerate(whole_turn(44)):
        way = (-1) ** index
        block = box((-0.035, 0.01 * way, RADIUS - 0.05), (0.035, 0.12 * way, RADIUS), RUBBER)
        solid += transformed(block, Matrix.Rotation(angle, 4, "Y"))
    return solid


def buggy(bench, **orders):
    """Returns the car. `orders` are for `api.make_car`."""
    chassis, wheels = bench.part("Buggy", body()), []
    for x in AXLES:
        for side in (1, -1):
            wheels.append(bench.part("Wheel", wheel(side)))
            wheels[-1].location = x, side * HALF_TRACK, RADIUS
    tune = {"mass": 800, "ride_frequency": 1.25, "damping_ratio": 0.3, "travel": 0.3}
    car = api.make_car(
        chassis,
        wheels,
        suspension="double_wishbone",
        drive="all",
        show_links=True,
        **tune,
        **orders,
    )
    rig, towers = car.users_collection[0].objects, []
    for bar in (each for each in rig if each.trunnion_role == "COUPLER"):
        bar.trunnion_coupler.stiffness *= 0.1  # off the road, anti-roll bars are soft
    for spring in (each for each in rig if each.trunnion_role == "SPRING"):
        ends = (each.matrix_world.translation for each in (spring, spring.trunnion_spring.end))
        x, y, z = top = max(ends, key=lambda point: point.z)[:]
        feet = [(x + way, 0.2 * np.sign(y), 0.62) for way in (-0.28, 0.28)]
        towers += tubes(feet[0], top, feet[1], radius=0.022) + tubes(top, (x, 0, z), radius=0.022)
    bench.part("Towers", towers).parent = chassis
    return car
