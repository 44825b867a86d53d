"""Moves one proposed joint to and fro, with all that the other joints and the gears then do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from ..analysis.posing import Poser
from ..elements.coupler import Coupler, CouplerType
from ..mechanism.description import Mechanism
from ..multibody.bodies import Body
from ..multibody.coordinates import COORDINATES, LENGTH_COORDINATES
from ..multibody.targets import CoordinateTarget
from ..spatial.values import GROUND
from .links import GEARS, Link
from .mobility import Mobility

POSES, SWING = 36, 0.5  # radians either way


def rocked(
    links: Sequence[Link], count: int, chosen: int, ground: int, stroke: float
) -> dict[int, np.ndarray]:
    """Through one cycle, the displacements of each part that moves."""
    if links[chosen].type == "fixed":
        links = [replace(e, type="revolute") if n == chosen else e for n, e in enumerate(links)]
    mobility = Mobility(links, count)
    still = str(mobility.groups[ground])
    joints = {
        name: replace(
            each, a=GROUND if each.a == still else each.a, b=GROUND if each.b == still else each.b
        )
        for name, each in mobility.joints.items()
    }
    driven = joints.get(str(chosen)) or joints.get(str(mobility.joint_of(links[chosen].b, ground)))
    if not driven:
        return {}
    places = {
        end: each.point for each in joints.values() for end in (each.a, each.b) if end != GROUND
    }
    couplers = []
    for index, link in enumerate(links):
        tied = tuple(str(mobility.joint_of(each, ground)) for each in (link.a, link.b))
        if link.type in GEARS and len(set(tied) & joints.keys()) == 2:
            couplers.append(
                Coupler(
                    f"gears {index}",
                    tied,
                    type=cast(CouplerType, link.type),
                    sizes=link.sizes,
                    reverse=link.reverse,
                )
            )
    bodies = tuple(Body(name, 1.0, place) for name, place in places.items())
    mechanism = Mechanism(bodies=bodies, joints=tuple(joints.values()), couplers=tuple(couplers))
    swing = stroke if COORDINATES[driven.type][0] in LENGTH_COORDINATES else SWING
    values = swing * np.sin(np.linspace(0.0, 2.0 * np.pi, POSES, endpoint=False))
    posed = Poser(mechanism, [CoordinateTarget(driven.name)]).trace(values[:, None])
    moves = {
        name: D
        for name in places
        if np.ptp(D := posed.displacement(name), axis=0).max() > 1e-4 * min(swing, 1.0)
    }
    return {
        part: moves[str(group)] for part, group in enumerate(mobility.groups) if str(group) in moves
    }
