"""Splits plain data into a structure, which is compiled, and numbers, which are run-time inputs.

Data is nested tuples and frozen dataclasses (`eq=False`). A float is an input. So is each entry of
an array, unless it is exactly 0 or ±1: those are structure, which lets aligned axes fold away.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, make_dataclass
from functools import cache, cached_property
from itertools import filterfalse
from typing import Any, TypeVar, get_type_hints
from weakref import WeakValueDictionary

import numpy as np

from .naming import Structure
from .tape import Node, Tape

Scalar = Any  # a float or a Node
Data = TypeVar("Data")
_FOLDED = {each: each for each in (0.0, 1.0, -1.0)}
_BARE = frozenset((int, str, bool, type(None)))  # the commonest kinds of structure


@dataclass(frozen=True, eq=False)
class Lookup:
    """A table with one row for each interval between `breaks`, and one beyond either end.

    Only its width is structure, so a table may grow without compiling again.
    """

    breaks: np.ndarray
    rows: np.ndarray

    def row(self, x: Scalar) -> list[Scalar]:
        return list(self.rows[np.searchsorted(self.breaks, x, side="right")])


class Blob(Lookup):
    """Numbers of any count, for a routine to search (see `query`)."""

    def __init__(self, data: np.ndarray) -> None:
        super().__init__(np.asarray(data, dtype=float).ravel(), np.zeros((0, 0)))


@dataclass(frozen=True, eq=False)
class TracedLookup:
    start: Node
    count: Node
    width: int

    def row(self, x: Scalar) -> list[Scalar]:
        tape = self.start.tape
        index = tape.apply("locate", self.start, self.count, x)
        first = self.start + self.count + index * float(self.width)
        return [tape.apply("fetch", first + float(column)) for column in range(self.width)]


_structures: WeakValueDictionary[Hashable, Structure] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Inputs:
    structure: Hashable
    numbers: np.ndarray
    lookups: tuple[tuple[int, Lookup], ...]  # each with the place of its start in `numbers`

    @property
    def table_size(self) -> int:
        distinct = {lookup for _, lookup in self.lookups}
        return sum(len(lookup.breaks) + lookup.rows.size for lookup in distinct)

    @cached_property
    def apart(self) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, and the tables as a memory of their own."""
        memory = np.zeros(self.table_size + len(self.numbers))
        self.write(memory, self.table_size, 0)
        return memory[self.table_size :], memory

    def write(self, memory: np.ndarray, address: int, tables: int) -> None:
        """Puts the numbers at `address` and the tables from `tables` on."""
        memory[address : address + len(self.numbers)] = self.numbers
        starts: dict[Lookup, int] = {}  # one that several elements share is stored once
        for place, lookup in self.lookups:
            if lookup not in starts:
                starts[lookup] = tables
                for part in (lookup.breaks, lookup.rows.ravel()):
                    memory[tables : tables + len(part)] = part
                    tables += len(part)
            memory[address + place] = starts[lookup]


def _is_data(item: Any) -> bool:
    """A dataclass that is compared by value holds no inputs: it is structure as a whole."""
    return hasattr(item, "__dataclass_params__") and not item.__dataclass_params__.eq


def split(data: object) -> Inputs:
    structure: list[Any] = []
    numbers: list[float] = []
    lookups: list[tuple[int, Lookup]] = []

    def visit(items: Iterable[Any]) -> None:
        for item in items:
            if item.__class__ in _BARE:
                structure.append(item)
            elif isinstance(item, float):
                structure.append(float)
                numbers.append(item)
            elif isinstance(item, np.ndarray):
                entries = item.ravel().tolist()
                structure.append(tuple(map(_FOLDED.get, entries)))
                numbers.extend(filterfalse(_FOLDED.__contains__, entries))
            elif isinstance(item, tuple):
                structure.append((tuple, len(item)))
                visit(item)
            elif isinstance(item, Lookup):
                structure.append((Lookup, item.rows.shape[1]))
                lookups.append((len(numbers), item))
                numbers.extend([0.0, len(item.breaks)])
            elif _is_data(item):
                structure.append(type(item))
                visit(vars(item).values())
            else:
                structure.append(item)

    visit([data])
    description = tuple(structure)
    shared = _structures.setdefault(description, Structure(description))
    return Inputs(shared, np.array(numbers, dtype=float), tuple(lookups))


def traced(data: Data, tape: Tape, address: int) -> Data:
    """The same data with each input loaded from where `Inputs.write` puts it."""
    loads: Iterator[Node] = map(tape.load, range(address, 1 << 62))

    def visit(item: Any) -> Any:
        if isinstance(item, float):
            return next(loads)
        if isinstance(item, np.ndarray):
            entries = [each if each in _FOLDED else next(loads) for each in item.ravel().tolist()]
            return np.array(entries, dtype=object).reshape(item.shape)
        if isinstance(item, tuple):
            return tuple(map(visit, item))
        if isinstance(item, Lookup):
            return TracedLookup(next(loads), next(loads), item.rows.shape[1])
        if _is_data(item):
            return item.__class__(*map(visit, vars(item).values()))
        return item

    return visit(data)


def floats(*values: float) -> tuple[float, ...]:
    """As inputs. An int would be structure."""
    return tuple(map(float, values))


def numbers_of(item: Data) -> Data:
    """Stands in for a dataclass, with just its `float` fields, as inputs."""
    kind = _numbers_kind(item.__class__)  # type: ignore[arg-type]
    return kind(*(float(getattr(item, name)) for name in kind.__match_args__))


@cache
def _numbers_kind(kind: type) -> Any:
    names = [name for name, hint in get_type_hints(kind).items() if hint is float]
    made = make_dataclass(kind.__name__, names, frozen=True, eq=False)
    made.__module__ = kind.__module__
    return made
