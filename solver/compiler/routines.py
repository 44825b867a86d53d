"""Routines: code with control flow, written once in a subset of Python.

The numpy back end calls a routine as it stands, and the wasm back end translates its source. The
subset is:

- annotated parameters and results: `float`, `int`, `bool`, `Vector`, `Matrix` or a `Workspace`;
- assignments, `if`, `while`, `for` over `range`, `break`, `continue`, `return`, calls of other
  routines and of the workspace's kernels, and module-level numbers and arrays;
- elements, rows and slices of arrays, elementwise arithmetic, `@`, `np.sum` and `np.max`.

Routines allocate nothing, so an array expression must be assigned to a slice or reduced at once.
It is evaluated element by element: its target may appear on the right only at the same index.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from math import prod
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np

Vector: TypeAlias = np.ndarray
Matrix: TypeAlias = np.ndarray
Call: TypeAlias = Callable[[], None]  # a kernel
Routines: TypeAlias = tuple[Callable[[Any], Any], ...]
Routine = TypeVar("Routine", bound=Callable[..., Any])

# Memory is an array of float64. It starts with the routines' constant arrays and a header.
HEADER = 1024
FIELD_WORDS = 2


def in_numpy(fast: Callable[..., Any]) -> Callable[[Routine], Routine]:
    """Gives a routine of scalar loops a twin that the numpy back end calls instead."""

    def decorate(routine: Routine) -> Routine:
        fast.portable = routine  # type: ignore[attr-defined]
        return fast  # type: ignore[return-value]

    return decorate


class _Cell:
    def __init__(self, address: int, kind: str) -> None:
        self._address = address
        self._convert = {"float": np.float64, "int": int, "bool": bool}[kind]

    def __get__(self, work: Workspace, owner: type) -> Any:
        return self._convert(work.memory[self._address])

    def __set__(self, work: Workspace, value: float) -> None:
        work.memory[self._address] = value


class Workspace:
    """All that routines share. A subclass lists its fields as annotations, which stay strings."""

    fields: ClassVar[dict[str, tuple[str, int]]] = {}  # kind, and address in the header

    def __init_subclass__(cls) -> None:
        cls.fields = dict(cls.fields)
        for name, kind in inspect.get_annotations(cls).items():
            address = HEADER + FIELD_WORDS * len(cls.fields)
            cls.fields[name] = (kind, address)
            if kind in ("float", "int", "bool"):
                setattr(cls, name, _Cell(address, kind))

    def __init__(self, layout: Layout, memory: np.ndarray) -> None:
        self.memory = memory
        header = memory[: self.header_end()].view(np.int32)
        for name, (address, shape) in layout.arrays.items():
            setattr(self, name, memory[address : address + prod(shape)].reshape(shape))
            place = 2 * self.fields[name][1]
            header[place : place + 1 + len(shape)] = (8 * address, *shape)

    @classmethod
    def header_end(cls) -> int:
        return HEADER + FIELD_WORDS * len(cls.fields)

    def call(self, routine: Callable[[Any], Any]) -> Any:
        """Runs one of the layout's routines."""
        with np.errstate(all="ignore"):
            return routine(self)


class Layout:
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

    def address(self, name: str) -> int:
        return self.arrays[name][0]
