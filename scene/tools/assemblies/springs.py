"""Springs for what slides: a modelled coil, or a light one that holds a follower on its cam."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....solver.spatial.frames import axes_along, frame
from ...animation.riding import ride_on
from ...animation.sampling import rest_matrix
from ...host.parts import Part
from ...host.units import metres_per_unit
from ...shapes.modelling.struts import stretch
from .proposals import Proposal

STEEL = 79e9  # Pa, its shear modulus
HOLDING = 100.0  # rad/s, at which a follower bounces on its light spring
DAMPING_RATIO = 0.2
FULLNESS = 0.5  # of a part's box


def rates(scene: Any, spring: Proposal) -> tuple[float, float]:
    """Its stiffness and its damping."""
    settings = spring.b.trunnion_body
    metres = metres_per_unit(scene) * settings.scale
    mass = FULLNESS * settings.density * float(np.prod(spring.b.dimensions)) * metres**3
    stiffness = mass * HOLDING**2
    if spring.sizes:
        _, diameter, wire, turns = spring.sizes
        stiffness = STEEL * metres * wire**4 / (8.0 * diameter**3 * turns)
    return stiffness, 2.0 * DAMPING_RATIO * (stiffness * mass) ** 0.5


def show_coil(scene: Any, spring: Proposal, element: Any) -> None:
    """The coil's pieces follow Empties that are squeezed with it, so they keep their parents."""

    def empty(name: str, parent: Any, X: np.ndarray) -> Any:
        made = bpy.data.objects.new(name, None)
        made.empty_display_size = 0.05 * spring.sizes[0]
        element.users_collection[0].objects.link(made)
        ride_on(scene, made, Part(parent))
        made.matrix_basis = Matrix(X.tolist())
        return made

    X = frame(axes_along(spring.axis)[:, [1, 2, 0]], spring.point)  # Stretch To aims Y
    squeezed = empty(f"{element.name} Length", element, X)
    for each in spring.coil:
        place = empty(f"{each.name} Place", squeezed, rest_matrix(scene, Part(each)))
        each.constraints.new("COPY_TRANSFORMS").target = place
    stretch(squeezed, element.trunnion_spring.end, spring.sizes[0])
