"""Routines: code with control flow, written once in a subset of Python.

The numpy back end calls a routine as it stands, and the wasm back end translates its source. The
subset is:

- annotated parameters and results: `float`, `int`, `bool`, `Floats`, `Matrix`, `Indices` or a
  `Workspace`;
- assignments, `if`, `while`, `for` over `range`, `break`, `continue`, `return`, calls of other
  routines and of the workspace's kernels, and module-level numbers and arrays;
- elements, rows and slices of arrays, a vector at `Indices`, elementwise arithmetic, `@`, `np.sum`
  and `largest`.

Routines allocate nothing, so an array expression must be assigned to a slice or reduced at once.
It is evaluated element by element: its target may appear on the right only at the same index.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cached_property, partial
from math import prod
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np

from .background import pause

Floats: TypeAlias = np.ndarray
Matrix: TypeAlias = np.ndarray
Indices: TypeAlias = np.ndarray  # a vector of ints
Call: TypeAlias = Callable[[], None]  # a kernel
Routines: TypeAlias = tuple[Callable[[Any], Any], ...]
Routine = TypeVar("Routine", bound=Callable[..., Any])

# Memory is an array of float64. It starts with the stage, where queries are handed over. Then come
# the routines' constant arrays, and a header.
STAGE, STAGE_END, HEADER = 1, 64, 1024
FIELD_WORDS = 2


def in_numpy(fast: Callable[..., Any]) -> Callable[[Routine], Routine]:
    """Gives a routine of scalar loops a twin that the numpy back end calls instead."""

    def decorate(routine: Routine) -> Routine:
        fast.portable = routine  # type: ignore[attr-defined]
        return fast  # type: ignore[return-value]

    return decorate


@in_numpy(partial(pause))
def pause_if_slow() -> None:
    """In a long loop, which is over in no time once it is compiled."""
    return


def largest(values: Floats) -> float:
    """The greatest size among them: 0 if there are none, as where a mechanism has no freedom."""
    return np.max(np.abs(values), initial=0.0)


class _Cell:
    def __init__(self, address: int) -> None:
        self._address = address

    def __get__(self, work: Workspace, owner: type) -> Any:
        return work.memory[self._address]

    def __set__(self, work: Workspace, value: float) -> None:
        work.memory[self._address] = value


class _WholeCell:
    def __init__(self, address: int, convert: type) -> None:
        self._place, self._convert = 2 * address, convert

    def __get__(self, work: Workspace, owner: type) -> Any:
        return self._convert(work.header[self._place])

    def __set__(self, work: Workspace, value: int) -> None:
        work.header[self._place] = value


class _Array:
    """Its view is made at first use, since a short run looks at few of them from Python."""

    def __init__(self, name: str, holds_ints: bool) -> None:
        self._name, self._holds_ints = name, holds_ints

    def __get__(self, work: Workspace, owner: type) -> np.ndarray:
        address, shape = work.layout.arrays[self._name]
        array = work.memory[address : address + prod(shape)]
        if self._holds_ints:
            array = array.view(np.int32)[: len(array)]
        vars(work)[self._name] = array = array.reshape(shape)
        return array


class Workspace:
    """All that routines share. A subclass lists its fields as annotations, which stay strings."""

    # Each field's kind, and its address in the header. These two are the interpreter's.
    fields: ClassVar[dict[str, tuple[str, int]]] = {
        "memory": ("Floats", HEADER),
        "script": ("Indices", HEADER + FIELD_WORDS),
    }
    script: Indices = _Array("script", True)  # type: ignore[assignment]

    def __init_subclass__(cls) -> None:
        cls.fields = dict(cls.fields)
        for name, kind in inspect.get_annotations(cls).items():
            address = HEADER + FIELD_WORDS * len(cls.fields)
            cls.fields[name] = (kind, address)
            if kind == "float":
                setattr(cls, name, _Cell(address))
            elif kind in ("int", "bool"):
                setattr(cls, name, _WholeCell(address, int if kind == "int" else bool))
            elif kind != "Call":
                setattr(cls, name, _Array(name, kind == "Indices"))

    def __init__(self, layout: MemoryLayout, memory: np.ndarray) -> None:
        self.layout, self.memory = layout, memory
        self.header = memory[: self.header_end()].view(np.int32)
        self.header[2 * HEADER :] = layout.header

    @classmethod
    def header_end(cls) -> int:
        return HEADER + FIELD_WORDS * len(cls.fields)

    def call(self, routine: Callable[[Any], Any]) -> Any:
        """Runs one of the layout's routines."""
        with np.errstate(all="ignore"):
            return routine(self)

    def prepare(self) -> None:
        """Call it after changing the array `numbers`, which kernels take for constant."""

    def expect(self, calls: float, made: float = 0.0) -> None:
        """A hint, between routines, of how often the kernels will be called and just have been."""


class MemoryLayout:
    """Where a workspace's arrays are in memory, and the routines that Python calls on it."""

    def __init__(
        self, workspace: type[Workspace], routines: Routines, shapes: dict[str, tuple[int, ...]]
    ) -> None:
        self.workspace = workspace
        self.routines = routines
        self.end = workspace.header_end()
        self.arrays: dict[str, tuple[int, tuple[int, ...]]] = {}
        for name, shape in shapes.items():
            self.arrays[name] = (self.end, shape)
            self.end += prod(shape)

    @cached_property
    def header(self) -> np.ndarray:
        """Where each array starts, in bytes, and its shape."""
        header, fields = [0] * (2 * (self.workspace.header_end() - HEADER)), self.workspace.fields
        for name, (address, shape) in self.arrays.items():
            place = 2 * (fields[name][1] - HEADER)
            header[place], header[place + 1 : place + 1 + len(shape)] = 8 * address, shape
        return np.array(header, dtype=np.int32)

    def address(self, name: str) -> int:
        return self.arrays[name][0]
