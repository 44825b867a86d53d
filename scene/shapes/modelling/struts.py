"""A coil spring and a ram between two Empties.

Blender's own constraints hold them at both ends, so they play and render without the add-on. Each
is modelled along +Y, the axis that those constraints aim.
"""

from typing import Any

import bpy
import numpy as np

from .paints import IRON, RED, STEEL
from .solids import Solid, ball, lathe, new_mesh, rod, skin, whole_turn

ORIGIN, Y = np.zeros(3), np.array([0.0, 1.0, 0.0])
STEPS_PER_TURN = 24


def attach_coil(start: Any, end: Any, length: float, radius: float, turns: float) -> Any:
    """`length` is the distance between the Empties at rest."""
    stem = min(0.12 * length, 1.5 * radius)
    wire = min(0.16 * radius, 0.25 * (length - 2 * stem) / turns)
    seat = [(0.3 * radius, 0.0), (0.3 * radius, 0.5 * stem), (radius + 1.4 * wire, stem - wire)]
    seat.append((radius + 1.4 * wire, stem))
    solid = helix(stem + wire / 2, length - stem - wire / 2, radius, wire, turns)
    for point, inwards in ((ORIGIN, Y), (length * Y, -Y)):
        solid += lathe(seat, point, inwards, IRON)
    coil = child(start, "Coil", solid)
    stretch(coil, end, length)
    return coil


def attach_ram(start: Any, end: Any, length: float, radius: float, barrel: float) -> list[Any]:
    """The barrel and the rod. The rod's hidden end stretches, so that it never pulls out."""
    shell = rod(ORIGIN, barrel * Y, radius, IRON) + ball(ORIGIN, 1.15 * radius, IRON)
    shell += rod(max(barrel - radius, 0.5 * barrel) * Y, 1.01 * barrel * Y, 1.15 * radius, IRON)
    outer = child(start, "Barrel", shell)
    track = outer.constraints.new("DAMPED_TRACK")
    track.target, track.track_axis = end, "TRACK_Y"
    inner = child(end, "Rod", rod(ORIGIN, length * Y, 0.55 * radius, STEEL))
    stretch(inner, start, length)
    return [outer, inner, child(end, "Eye", ball(ORIGIN, radius, STEEL))]


def helix(low: float, high: float, radius: float, wire: float, turns: float) -> Solid:
    angles = np.linspace(0, 2 * np.pi * turns, round(STEPS_PER_TURN * turns) + 1)
    # The wire lies nearly flat on each seat.
    flat = min(np.pi, angles[-1] / 4)
    rise = np.interp(angles, [0, flat, angles[-1] - flat, angles[-1]], [0, 0.02, 0.98, 1])
    outwards = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])[:, None]
    around = whole_turn(12)[:, None]
    heights = (low + rise * (high - low))[:, None, None] + wire * np.sin(around)
    return skin((radius + wire * np.cos(around)) * outwards + heights * Y, RED)


def child(parent: Any, kind: str, solid: Solid) -> Any:
    name = f"{parent.name} {kind}"
    made = bpy.data.objects.new(name, new_mesh(name, solid))
    made.parent = parent
    for collection in parent.users_collection:
        collection.objects.link(made)
    return made


def stretch(owner: Any, target: Any, length: float) -> None:
    constraint = owner.constraints.new("STRETCH_TO")
    constraint.target, constraint.rest_length, constraint.volume = target, length, "NO_VOLUME"
