"""Applied forces and torques."""

from typing import Any

from ....solver.elements.force import Force
from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader


def read(part: Part, reader: Reader) -> Force:
    settings, axes = part.owner.trunnion_force, reader.axes(part)
    fx, fy, fz = reader.signals(part, "trunnion_force.force", axes)
    tx, ty, tz = reader.signals(part, "trunnion_force.torque", axes)
    return Force(
        part.name,
        reader.body(part, settings.body),
        reader.point(part),
        force=(fx, fy, fz),
        torque=(tx, ty, tz),
        axes=reader.carrier(reader.referred(part, settings.axes)),
        reaction=reader.carrier(reader.referred(part, settings.reaction)),
    )


def write(force: Force, builder: Builder) -> Any:
    empty = builder.empty(force.name, "FORCE", force.point, force.body, display="ARROWS")
    for name in ("body", "axes", "reaction"):
        builder.refer(getattr(empty.trunnion_force, name), getattr(force, name))
    for name in ("force", "torque"):
        for index, signal in enumerate(getattr(force, name)):
            builder.set_signal(Part(empty), f"trunnion_force.{name}", signal, index=index)
    return empty
