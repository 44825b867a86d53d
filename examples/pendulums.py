"""Two textbook mechanisms, with the masses and inertias that their reference solutions use."""

from typing import Any

import numpy as np

from .. import api
from ..scene.shapes.modelling.paints import BLUE, BRASS, IRON, RED, STEEL, YELLOW, Paint
from ..scene.shapes.modelling.solids import Solid, ball, box
from .kit.bench import Bench, rod_inertia
from .kit.plates import Depth, Point, around, at, link, pin, plate, polar

LENGTH = 2.0
EYE = 0.16
SLOPE = np.radians(30)


def double_pendulum(bench: Bench) -> None:
    shoulder = np.array([0.0, 4.5])
    elbow = shoulder + polar(LENGTH, -SLOPE)
    tip = elbow + polar(LENGTH, 0.0)
    bench.part("Stand", post(shoulder, (0.3, 0.5)))
    extra = pin(elbow, EYE / 2, (-0.19, 0.19), STEEL)
    upper = bar(bench, "Upper Link", shoulder, elbow, (0.02, 0.16), BLUE, extra)
    extra = pin(tip, 0.26, (-0.2, 0.0), BRASS)
    heavy = {"mass": 20.0, "along": 1.5, "across": 2.5}
    lower = bar(bench, "Lower Link", elbow, tip, (-0.16, -0.02), RED, extra, **heavy)
    bench.joint("Shoulder", "revolute", None, upper, at(shoulder))
    bench.joint("Elbow", "revolute", upper, lower, at(elbow))


def four_bar(bench: Bench) -> None:
    left, right = np.array([-1.0, 2.5]), np.array([1.0, 2.5])
    cross, socket = left + polar(LENGTH, SLOPE), right + polar(LENGTH, SLOPE)
    bench.part("Stand", post(left, (0.55, 0.75), 0.2) + post(right, (-0.55, -0.4), -0.17))
    extra = pin(cross, EYE / 2, (-0.1, 0.27), STEEL)
    crank = bar(bench, "Crank", left, cross, (0.1, 0.24), BLUE, extra)
    extra = ball(at(socket), 0.12, STEEL) + pin(socket, EYE / 2, (-0.27, 0.0), STEEL)
    coupler = bar(bench, "Coupler", cross, socket, (-0.07, 0.07), YELLOW, extra)
    rocker = bar(bench, "Rocker", right, socket, (-0.24, -0.1), RED, [])

    screw = bench.joint("Screw", "screw", None, crank, at(left), (0, -1, 0), pitch=0.0)
    bench.joint("Cross", "universal", crank, coupler, at(cross), axis2=(0, 0, 1))
    bench.joint("Ball", "spherical", coupler, rocker, at(socket))
    hinge = bench.joint("Hinge", "revolute", None, rocker, at(right), (0, -1, 0))
    api.set_joint_spring(screw, stiffness=10.0, damping=8.0, rest=-SLOPE)
    api.set_joint_spring(hinge, stiffness=8.0, damping=10.0, rest=-SLOPE)


def bar(
    bench: Bench,
    name: str,
    start: np.ndarray,
    end: np.ndarray,
    depth: Depth,
    paint: Paint,
    extra: Solid,
    mass: float = 10.0,
    along: float = 0.5,
    across: float = 1.5,
) -> Any:
    solid = link((start, EYE), (end, EYE), depth, paint) + extra
    inertia = rod_inertia(along, across, at(end - start) / LENGTH)
    return bench.body(name, solid, at((start + end) / 2), mass=mass, inertia=inertia)


def post(top: Point, depth: Depth, reach: float = -0.02) -> Solid:
    """A column on a foot, with a pin that sticks out to y = `reach`."""
    x, middle = top[0], sum(depth) / 2
    solid = plate(around((top, 0.2), ((x, 0.4), 0.3)), depth, IRON)
    solid += box((x - 0.6, middle - 0.3, 0.0), (x + 0.6, middle + 0.3, 0.3), IRON)
    return solid + pin(top, EYE / 2, (middle + 1.3 * (reach - middle), middle), STEEL)
