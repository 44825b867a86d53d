"""Start on Road and Level Ground: worked out at each reading, so that they follow any edit."""

from collections.abc import Mapping

from ...solver.elements.driver.element import Driver
from ...solver.errors import TrunnionError
from ...solver.mechanism.description import Mechanism
from ...solver.mechanism.validation import validate
from ...solver.vehicle.floors import with_floors
from ...solver.vehicle.starting import on_the_road
from ..host.parts import Part


def starters(mechanism: Mechanism, elements: Mapping[str, Part]) -> list[Driver]:
    return [each for each in mechanism.drivers if _starts_on_road(elements[each.name])]


def _starts_on_road(driver: Part) -> bool:
    """A stored start, as Start from This Frame leaves, goes before it."""
    settings = driver.owner.trunnion_driver
    body = (part := Part.referred(settings.body)) and part.body
    return bool(settings.start_on_road and not (body and body.owner.trunnion_body.use_start))


def with_cars_started(
    mechanism: Mechanism, elements: Mapping[str, Part], problems: list[TrunnionError]
) -> Mechanism:
    """A car that cannot be started adds to `problems`."""
    if not mechanism.drivers:
        return mechanism
    try:
        validate(mechanism)
    except TrunnionError:  # whoever uses the mechanism reports that
        return mechanism
    names = (each.name for each in mechanism.terrains)
    mechanism = with_floors(
        mechanism, [name for name in names if elements[name].owner.trunnion_terrain.use_floor]
    )
    for driver in starters(mechanism, elements):
        try:
            mechanism = on_the_road(mechanism, driver)
        except TrunnionError as error:
            problems.append(error)
    return mechanism
