"""Six-axis bushings."""

from typing import Any

from ....solver.elements.bushing import Bushing
from ....solver.spatial.frames import as_vector, axes_along
from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader, tidy
from .joint import axis_pair

RATES = ("stiffness", "damping", "angular_stiffness", "angular_damping")


def read(part: Part, reader: Reader) -> Bushing:
    settings = part.owner.trunnion_bushing
    rates = {name: as_vector(map(tidy, getattr(settings, name))) for name in RATES}
    a, b = reader.ends(part, settings)
    axis, axis2 = axis_pair(reader.axes(part))
    return Bushing(part.name, a, b, reader.point(part), axis, axis2, **rates)


def write(bushing: Bushing, builder: Builder) -> Any:
    axes = axes_along(bushing.axis, bushing.axis2)
    empty = builder.empty(
        bushing.name, "BUSHING", bushing.point, bushing.a, bushing.b, axes=axes, display="ARROWS"
    )
    settings = empty.trunnion_bushing
    builder.refer(settings.a, bushing.a)
    builder.refer(settings.b, bushing.b)
    for name in RATES:
        setattr(settings, name, getattr(bushing, name))
    return empty
