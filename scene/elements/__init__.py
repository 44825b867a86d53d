"""The kinds of element. Each has a module that goes between its settings and its dataclass."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..builder import Builder
from ..parts import Part
from ..reader import Reader
from . import bushing, coupler, force, goal, joint, probe, spring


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
)
