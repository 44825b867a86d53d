"""Forces whose law a script has registered. The scene holds only the law's name."""

from typing import Any

from ....solver.elements.custom import CustomForce
from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader, tidy


def read(part: Part, reader: Reader) -> CustomForce:
    settings = part.owner.trunnion_custom
    return CustomForce(
        part.name,
        settings.law,
        reader.body(part, settings.body),
        reader.point(part),
        reaction=reader.carrier(reader.referred(part, settings.reaction)),
        parameters=tuple(tidy(each.value) for each in settings.parameters),
    )


def write(force: CustomForce, builder: Builder) -> Any:
    empty = builder.empty(force.name, "CUSTOM", force.point, force.body)
    settings = empty.trunnion_custom
    settings.law = force.law
    builder.refer(settings.body, force.body)
    builder.refer(settings.reaction, force.reaction)
    for value in force.parameters:
        settings.parameters.add().value = value
    return empty
