"""The kinds of element. Each has a module that goes between its settings and its dataclass."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader
from . import (
    aero,
    bushing,
    contact,
    coupler,
    custom,
    driver,
    force,
    goal,
    joint,
    probe,
    spring,
    terrain,
    tyre,
    variable,
)


@dataclass(frozen=True)
class Kind:
    role: str
    field: str  # of Mechanism
    bodies: tuple[str, ...]  # the fields that name bodies
    read: Callable[[Part, Reader], Any]
    write: Callable[[Any, Builder], Any]  # returns the new Empty


# In the order of creation, which is also that of precedence where names clash.
KINDS = (
    Kind("PROBE", "probes", ("body",), probe.read, probe.write),
    Kind("JOINT", "joints", ("a", "b"), joint.read, joint.write),
    Kind("COUPLER", "couplers", (), coupler.read, coupler.write),
    Kind("SPRING", "springs", ("a", "b"), spring.read, spring.write),
    Kind("BUSHING", "bushings", ("a", "b"), bushing.read, bushing.write),
    Kind("FORCE", "forces", ("body", "axes", "reaction"), force.read, force.write),
    Kind("GOAL", "goals", ("body",), goal.read, goal.write),
    Kind("CUSTOM", "custom_forces", ("body", "reaction"), custom.read, custom.write),
    Kind("VARIABLE", "variables", (), variable.read, variable.write),
    Kind("TERRAIN", "terrains", (), terrain.read, terrain.write),
    Kind("TYRE", "tyres", ("body", "chassis"), tyre.read, tyre.write),
    Kind("AERO", "aeros", ("body",), aero.read, aero.write),
    Kind("DRIVER", "drivers", ("body",), driver.read, driver.write),
    Kind("CONTACT", "contacts", (), contact.read, contact.write),
)
