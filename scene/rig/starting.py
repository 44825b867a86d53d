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
    drivers = mechanism.drivers
    return [each for each in drivers if elements[each.name].owner.trunnion_driver.start_on_road]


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
