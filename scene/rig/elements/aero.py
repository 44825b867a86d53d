"""Aerodynamic forces. The Empty's X is forward and its Z up."""

from typing import Any

from ....solver.elements.aero import Aero
from ....solver.spatial.frames import as_vector, axes_along
from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader, tidy

NUMBERS = ("area", "drag", "side", "lift", "density")


def read(part: Part, reader: Reader) -> Aero:
    settings, axes = part.owner.trunnion_aero, reader.axes(part)
    x, y, z = reader.signals(part, "trunnion_aero.wind", [[1, 0, 0], [0, 1, 0], [0, 0, 1]])
    return Aero(
        part.name,
        reader.body(part, settings.body),
        reader.point(part),
        as_vector(axes[:, 0]),
        as_vector(axes[:, 2]),
        wind=(x, y, z),
        **{name: tidy(getattr(settings, name)) for name in NUMBERS},
    )


def write(aero: Aero, builder: Builder) -> Any:
    axes = axes_along(aero.up, aero.axis)
    empty = builder.empty(aero.name, "AERO", aero.point, aero.body, axes=axes, display="ARROWS")
    builder.refer(empty.trunnion_aero.body, aero.body)
    for name in NUMBERS:
        setattr(empty.trunnion_aero, name, getattr(aero, name))
    for index, signal in enumerate(aero.wind):
        builder.set_signal(Part(empty), "trunnion_aero.wind", signal, index=index)
    return empty
