"""Meshes for springs, rams and bushings. They stay attached, with or without the add-on."""

from typing import Any

import bpy
import numpy as np

from ..scene.animation.sampling import rest_matrix
from ..scene.host import units
from ..scene.host.parts import Part
from ..scene.properties.joint import is_joint
from ..scene.rig import rubbers
from ..scene.shapes.modelling import struts
from ..solver.errors import TrunnionError
from . import arguments

__all__ = ["add_coil_mesh", "add_ram_mesh", "add_rubber_mesh"]

MOST_TURNS = 1000


def add_coil_mesh(
    element: bpy.types.Object, *, radius: float | None = None, turns: float = 8
) -> Any:
    """A coil along a spring or a distance joint. Returns the mesh object."""
    start, end, length = _span(element)
    if not 1 <= arguments.number(turns, "turns") <= MOST_TURNS:
        raise TrunnionError(f"A coil has from 1 to {MOST_TURNS} turns, not {turns}")
    return struts.attach_coil(start, end, length, _size(radius, "radius", length / 9), float(turns))


def add_ram_mesh(
    element: bpy.types.Object, *, radius: float | None = None, barrel: float = 0.6
) -> list[Any]:
    """A ram or a damper along a spring or a distance joint. Returns its barrel, rod and eye.

    `barrel` is the barrel's share of the length at rest.
    """
    start, end, length = _span(element)
    if not 0 < arguments.number(barrel, "barrel") <= 1:
        raise TrunnionError(f"A ram's barrel is a share of its length, from 0 to 1, not {barrel}")
    return struts.attach_ram(
        start, end, length, _size(radius, "radius", length / 20), barrel * length
    )


def add_rubber_mesh(
    bushing: bpy.types.Object,
    *,
    shape: str = "MOUNT",
    radius: float | None = None,
    height: float | None = None,
) -> Any:
    """Rubber that deforms between a bushing's two bodies. Returns the mesh object.

    A "MOUNT" is a block between two plates, and a "SLEEVE" a ring between a tube and a pin.
    """
    part = arguments.editable(bushing)
    if part.role != "BUSHING":
        raise TrunnionError(f"{part.name!r} is not a bushing: select one", [part.name])
    is_sleeve = arguments.choice(shape, "shape of rubber", ("mount", "sleeve")) == "sleeve"
    across = _size(radius, "radius", rubbers.usual_radius(bpy.context.scene, part))
    along = _size(height, "height", 1.6 * across)
    return rubbers.attach(bpy.context.scene, part, is_sleeve, across, along)


def _span(element: bpy.types.Object) -> tuple[Any, Any, float]:
    part, end = arguments.editable(element), None
    if part.role == "SPRING":
        end = part.owner.trunnion_spring.end
    elif is_joint(part) and part.owner.trunnion_joint.type == "DISTANCE":
        end = part.owner.trunnion_joint.end
    if end is None:
        message = f"{part.name!r} is not a spring or a Rod joint with two ends: select one"
        raise TrunnionError(message, [part.name])
    X_start, X_end = (rest_matrix(bpy.context.scene, each) for each in (part, Part(end)))
    length = float(np.linalg.norm(X_end[:, 3] - X_start[:, 3]))
    if not length > 0:
        raise TrunnionError(f"The ends of {part.name!r} coincide: move them apart", [part.name])
    return part.object, end, length


def _size(metres: float | None, name: str, default: float) -> float:
    if metres is None:
        return default
    if arguments.number(metres, name) <= 0:
        raise TrunnionError(f"The {name} is {metres}, but must be above zero")
    return metres / units.metres_per_unit(bpy.context.scene)
