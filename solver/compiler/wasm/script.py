"""Kernels as tables of instructions, which are interpreted, compiled and kept on disk."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from itertools import zip_longest
from typing import Any

import numpy as np

from ..background import pause
from ..routines import STAGE
from ..tape import KernelFamily, Schedule, Tape

KINDS = (
    *("multiply", "add", "subtract", "result", "divide", "sqrt", "abs", "floor", "minimum"),
    *("maximum", "select", "fetch", "locate", "query", "sin", "cos", "atan2", "exp", "log"),
    *("constant", "load"),
)
MULTIPLY, ADD, SUBTRACT, COPY, DIVIDE, SQRT, ABS, FLOOR, MINIMUM = range(9)
MAXIMUM, SELECT, FETCH, LOCATE, QUERY, SIN, COS, ATAN2, EXP, LOG, CONSTANT, LOAD = range(9, 21)
_NUMBERS: dict[Any, int] = {name: number for number, name in enumerate(KINDS)}
# An instruction is its kind, its target and three addresses, which a sign may negate or be 0.
WIDTH = 5
RECORDS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Script:
    """Inputs and outputs are below `first`. Then come the constants, and values up to `end`.

    A selection's test is its last operand. A query takes the number of its routine and then its
    arguments from the stage, and leaves its results there.
    """

    kernels: dict[str, np.ndarray]
    families: list[list[str]]
    constants: np.ndarray
    first: int
    end: int
    routines: tuple[Callable[..., Any], ...]

    def to_bytes(self, facts: Any) -> bytes:
        routines = (getattr(each, "portable", each) for each in self.routines)
        names = [(each.__module__, each.__name__) for each in routines]
        lengths = {name: len(each) for name, each in self.kernels.items()}
        header = [facts, lengths, self.families, self.first, self.end, names]
        arrays = [each.tobytes() for each in (*self.kernels.values(), self.constants)]
        return b"".join([json.dumps(header).encode(), b"\n", *arrays])

    @staticmethod
    def from_bytes(content: bytes) -> tuple[Script, Any]:
        header, _, arrays = content.partition(b"\n")
        facts, lengths, families, first, end, names = json.loads(header)
        kernels, start = {}, 0
        for name, length in lengths.items():
            kernels[name] = np.frombuffer(arrays, np.int32, WIDTH * length, start).reshape(
                -1, WIDTH
            )
            start += kernels[name].nbytes
        routines = tuple(getattr(import_module(module), name) for module, name in names)
        return Script(kernels, families, np.frombuffer(arrays[start:]), first, end, routines), facts


def script_of(tape: Tape, families: list[KernelFamily], first: int) -> Script:
    """No input or output may be on the stage."""
    records = _Records(tape, families, first)
    kernels = {}
    for family in families:
        operations = {name: np.array(each.operations, dtype=int) for name, each in family.items()}
        results = np.concatenate(
            [each[records.kinds[each] == COPY] for each in operations.values()]
        )
        for name, schedule in family.items():
            kernels[name] = records.instructions(schedule, operations[name], np.unique(results))
            pause()
    names = [list(family) for family in families]
    return Script(kernels, names, records.constants, first, records.end, tuple(tape.routines))


class _Records:
    def __init__(self, tape: Tape, families: list[KernelFamily], first: int) -> None:
        self._records = records = tape.records
        parts = []
        for start in range(0, len(records), RECORDS_AT_ONCE):
            parts.append(_in_columns(records[start : start + RECORDS_AT_ONCE]))
            pause()
        self.kinds, self._leaves, self._operands, self._is_given = map(
            np.concatenate, zip(*parts, strict=True)
        )
        is_constant, is_value = self.kinds == CONSTANT, np.zeros(len(records), dtype=bool)
        for family in families:
            for each in family.values():
                is_value[each.operations] = True
        self.constants = self._leaves[is_constant]
        self.end = first + len(self.constants) + int(is_value.sum())
        self._addresses = np.where(self.kinds == LOAD, self._leaves, 0).astype(np.int32)
        self._addresses[is_constant] = first + np.arange(len(self.constants))
        self._addresses[is_value] = np.arange(first + len(self.constants), self.end)

    def instructions(self, schedule: Schedule, own: np.ndarray, results: np.ndarray) -> np.ndarray:
        """`results` are those of queries that the family uses. Each follows its query at once."""
        queries = own[self.kinds[own] == QUERY]
        results = results[np.isin(self._operands[results, 0], queries)]
        own = own[(self.kinds[own] != COPY) & (self.kinds[own] != QUERY)]
        table = np.empty((len(own), WIDTH), dtype=np.int32)
        table[:, 0], table[:, 1] = self.kinds[own], self._addresses[own]
        table[:, 2:] = self._signed(self._operands[own]) * self._is_given[own]
        subtracts, selects = (table[:, 0] == ADD) & (table[:, 3] < 0), table[:, 0] == SELECT
        table[subtracts, 0], table[subtracts, 3] = SUBTRACT, -table[subtracts, 3]
        table[selects, 2:] = table[selects][:, [3, 4, 2]]
        # Each with its place: a store goes right after the value that it stores.
        pieces: list[tuple[Any, np.ndarray]] = [(own, table)]
        for query in queries.tolist():
            arguments = self._signed(np.array(self._records[query][1:]))
            staged = _copies(STAGE + np.arange(len(arguments)), arguments)
            call = np.vstack([staged, np.array([QUERY, 0, 0, 0, 0], dtype=np.int32)])
            pieces.append((np.full(len(call), query), call))
        places = STAGE + self._leaves[self._operands[results, 1]]
        pieces.append((results, _copies(self._addresses[results], places)))
        stored = np.array(list(schedule.stores.values()), dtype=int)
        pieces.append((np.abs(stored), _copies(list(schedule.stores), self._signed(stored))))
        order, tables = map(np.concatenate, zip(*pieces, strict=True))
        return np.asarray(tables[np.argsort(order, kind="stable")])

    def _signed(self, operands: np.ndarray) -> np.ndarray:
        addresses = self._addresses[np.abs(operands)]
        return np.where(operands < 0, -addresses, addresses)


def _in_columns(records: list[tuple[Any, ...]]) -> tuple[np.ndarray, ...]:
    """Each one's kind, its number if it is a leaf, its first three operands, and which it has."""
    columns = zip_longest(*records, (0,) * 4, fillvalue=np.nan)  # the last row makes four of them
    kinds = np.fromiter(map(_NUMBERS.get, next(columns)), np.int32, len(records))
    words = np.array([np.fromiter(next(columns), float, len(records)) for _ in range(3)]).T
    is_given = ~np.isnan(words) & (kinds < CONSTANT)[:, None]
    return kinds, words[:, 0], np.where(is_given, words, 0).astype(np.int32), is_given


def _copies(targets: Any, sources: np.ndarray) -> np.ndarray:
    table = np.zeros((len(sources), WIDTH), dtype=np.int32)
    table[:, 0], table[:, 1], table[:, 2] = COPY, targets, sources
    return table
