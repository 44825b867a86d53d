"""What all the named parts of a mechanism have in common, and checks that many of them need."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import hypot
from typing import Any, TypeVar

from ..errors import suggestion
from ..spatial.values import Keyed, Vector, largest

Problems = Iterator[str]  # each ends a sentence that begins "Spring 'Coil': "
Listed = TypeVar("Listed", bound="Item")
BODY_FIELDS = ("a", "b", "body", "axes", "reaction")  # a field of such a name names a body


@dataclass(frozen=True)
class Item:
    """A body, a joint, an element or the like. Only its first problem is ever asked for."""

    name: str

    def problems(self) -> Problems:
        """With its own fields, beyond those that `mechanism.validation` finds in any item."""
        yield from ()

    def joint_problems(self, joints: Mapping[str, Any]) -> Problems:
        """With its `tied_joints`."""
        yield from ()

    def conflicts(self, mechanism: Multibody) -> Problems:
        """With other items, once none has a problem of its own."""
        yield from ()

    @property
    def tied_joints(self) -> tuple[str, ...]:
        """The joints that it cannot be without."""
        return ()

    def touches(self, mechanism: Multibody) -> list[str]:
        """The bodies that it reaches, other than by its `BODY_FIELDS` and its `tied_joints`."""
        return []


@dataclass(frozen=True)
class Multibody:
    """A `Mechanism` as its items see it."""

    gravity: Keyed = (0.0, 0.0, -9.81)
    duration: float = 1.0

    @property
    def strongest_gravity(self) -> float:
        """A bound on its magnitude, in m/s²."""
        return hypot(*map(largest, self.gravity))

    def every(self, kind: type[Listed]) -> list[Listed]:
        lists = element_lists(self).values()
        return [each for items in lists if items and isinstance(items[0], kind) for each in items]

    def named(self, kind: type[Listed]) -> dict[str, Listed]:
        return {each.name: each for each in self.every(kind)}


def element_lists(mechanism: Multibody) -> dict[str, tuple[Any, ...]]:
    """The bodies, the joints and each other list of named items."""
    fields = vars(mechanism).items()
    return {name: value for name, value in fields if isinstance(value, tuple) and name != "gravity"}


def unknown(kind: str, name: str, choices: Collection[str]) -> Problems:
    if name not in choices:
        yield f"there is no {kind} {name!r}{suggestion(name, choices)}"


def above_zero(item: Item, *fields: str) -> Problems:
    for field in fields:
        if (value := getattr(item, field)) <= 0:
            yield f"{field} is {value:g}, but must be above zero"


def not_upright(axis: Vector, up: Vector) -> Problems:
    along = sum(a * b for a, b in zip(axis, up, strict=True))
    if abs(along) >= 0.999 * hypot(*axis) * hypot(*up):
        yield "its axis points straight up or down: turn it to lie level"


def not_negative(item: object, *fields: str) -> Problems:
    for field in fields:
        values = getattr(item, field)
        for value in values if isinstance(values, tuple) else [values or 0.0]:
            if value < 0:
                yield f"{field} is negative ({value:g})"


def badly_sampled(x: tuple[float, ...], *columns: tuple[Any, ...]) -> Problems:
    if not x:
        yield "is empty"
    if any(len(column) != len(x) for column in columns):
        yield "has lists of different lengths"
    for before, after in pairwise(x):
        if after <= before:
            yield f"must be in increasing order, but {after:g} follows {before:g}"
