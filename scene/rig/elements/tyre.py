"""Tyres. The Empty is at the wheel's centre, and its Z points to the vehicle's left."""

from typing import Any

from ....solver.elements.tyre.element import Tyre
from ....solver.spatial.frames import as_vector, axes_along
from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader, refuse, tidy
from . import terrain

LENGTHS = ("radius", "width", "relaxation_length", "trail")
NUMBERS = (
    "stiffness",
    "damping",
    "grip",
    "longitudinal_stiffness",
    "cornering_stiffness",
    "camber_stiffness",
    "shape",
    "curvature",
    "rated_load",
    "load_sensitivity",
    "rolling_resistance",
)


def key(name: str) -> str:
    """Under which a Builder knows the tyre's Empty."""
    return f"tyre: {name}"


def read(part: Part, reader: Reader) -> Tyre:
    settings = part.owner.trunnion_tyre
    road = settings.terrain
    if road and not (road.users_scene and road.trunnion_role == "TERRAIN"):
        raise refuse(part, f"{road.name!r} is not a terrain in the scene: choose a terrain's Empty")
    numbers: dict[str, Any] = {name: tidy(getattr(settings, name)) for name in NUMBERS}
    numbers |= {name: reader.length(getattr(settings, name)) for name in LENGTHS}
    return Tyre(
        part.name,
        reader.body(part, settings.body),
        reader.point(part),
        as_vector(reader.axes(part)[:, 2]),
        terrain=Part(road).name if road else "",
        chassis=reader.carrier(reader.referred(part, settings.chassis)),
        strain=(tidy(settings.strain[0]), tidy(settings.strain[1])),
        **numbers,
    )


def write(tyre: Tyre, builder: Builder) -> Any:
    axes = axes_along(tyre.axis)
    empty = builder.empty(
        tyre.name, "TYRE", tyre.point, tyre.body, axes=axes, display="SINGLE_ARROW"
    )
    settings = empty.trunnion_tyre
    builder.refer(settings.body, tyre.body)
    builder.refer(settings.chassis, tyre.chassis)
    settings.terrain = builder.parts[terrain.key(tyre.terrain)].object if tyre.terrain else None
    settings.strain = tyre.strain
    for name in (*NUMBERS, *LENGTHS):
        setattr(settings, name, getattr(tyre, name) / (builder.scale if name in LENGTHS else 1.0))
    builder.parts[key(tyre.name)] = Part(empty)
    return empty
