"""Keeps what tyres and brakes are holding, when a state is saved as a mechanism's start."""

from dataclasses import replace

from ..mechanism import Mechanism
from ..sampling import Sample
from .description import Driver, Tyre


def with_strains(mechanism: Mechanism, sample: Sample) -> Mechanism:
    """From the sample's first row. Without them, a car on a slope would slip at each restart."""

    def gained(body: str, owner: tuple[str, ...]) -> list[float]:
        states = sample.states_of(body)
        memories = states.states[0, states.blueprint.plan.state.memories :]
        return [float(memories[each]) for each in states.blueprint.elements.strains[owner]]

    def tyre(each: Tyre) -> Tyre:
        ratio, angle = gained(each.body, (each.name,))
        return replace(each, strain=(each.strain[0] + ratio, each.strain[1] + angle))

    def driver(each: Driver) -> Driver:
        wheels = (
            replace(wheel, strain=wheel.strain + gained(each.body, (each.name, wheel.tyre))[0])
            for wheel in each.wheels
        )
        return replace(each, wheels=tuple(wheels))

    tyres, drivers = tuple(map(tyre, mechanism.tyres)), tuple(map(driver, mechanism.drivers))
    return replace(mechanism, tyres=tyres, drivers=drivers)
