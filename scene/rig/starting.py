"""Start on Road: worked out at each reading, so that it follows edits to the path and the speed."""

from collections.abc import Mapping

from ...solver.elements.driver.element import Driver
from ...solver.errors import TrunnionError
from ...solver.mechanism.description import Mechanism
from ...solver.mechanism.validation import validate
from ...solver.vehicle.starting import on_the_road
from ..host.parts import Part


def starters(mechanism: Mechanism, elements: Mapping[str, Part]) -> list[Driver]:
    drivers = mechanism.drivers
    return [each for each in drivers if elements[each.name].owner.trunnion_driver.start_on_road]


def with_cars_started(
    mechanism: Mechanism, elements: Mapping[str, Part], problems: list[TrunnionError]
) -> Mechanism:
    """A car that cannot be started adds to `problems`."""
    for driver in starters(mechanism, elements):
        try:
            validate(mechanism)
        except TrunnionError:  # whoever uses the mechanism reports that
            break
        try:
            mechanism = on_the_road(mechanism, driver)
        except TrunnionError as error:
            problems.append(error)
    return mechanism
