"""A saved state keeps what tyres and brakes remember, so that a parked car starts at rest."""

from dataclasses import replace
from typing import Any

from ..mechanism.description import Mechanism
from .tyres import SLIPS


def with_strains(mechanism: Mechanism, sample: Any) -> Mechanism:
    """From the sample's first row."""

    def gained(body: str, *column: str) -> float:
        states = sample.states_of(body)
        return float(states.states[0, states.builder.columns.index(column)])

    def tyre(each: Any) -> Any:
        ratio, angle = (gained(each.body, "tyres", each.name, slip) for slip in SLIPS)
        return replace(each, strain=(each.strain[0] + ratio, each.strain[1] + angle))

    def driver(each: Any) -> Any:
        gains = (gained(each.body, "drivers", each.name, w.tyre, "brake") for w in each.wheels)
        wheels = zip(each.wheels, gains, strict=True)
        return replace(each, wheels=tuple(replace(w, strain=w.strain + gain) for w, gain in wheels))

    tyres, drivers = map(tyre, mechanism.tyres), map(driver, mechanism.drivers)
    return replace(mechanism, tyres=tuple(tyres), drivers=tuple(drivers))
