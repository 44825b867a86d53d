"""Runs a script for many cases in the interpreter, which takes them sixteen at a time."""

from dataclasses import replace
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..inputs import Inputs
from ..routines import STAGE_END, MemoryLayout
from ..tape import KernelFamily, Tape
from .engine import CompiledModule, Sandbox, library, queries
from .interpreter import LANES, Cases, interpret_cases
from .kernels import with_shared_addresses
from .script import FETCH, QUERY, Script, script_of

GROUP_WORDS = 1 << 16  # of inputs and results in one call


def script_for_cases(tape: Tape, families: list[KernelFamily], inputs_end: int) -> Script:
    """The addresses of its results count from the end."""
    script = script_of(tape, families, inputs_end)
    (name,) = families[0]
    code, end = with_shared_addresses(script)
    return replace(script, kernels={name: code}, end=end)


class _Room:
    """A sandbox for all scripts. Their tables, if they read any, stay where they are."""

    def __init__(self, words: int, inputs: Inputs | None) -> None:
        self.sandbox = Sandbox(words)
        self._interpreters: dict[CompiledModule, Any] = {}
        if inputs:
            tables = Cases.header_end()
            inputs.write(self.sandbox.memory, tables + inputs.table_size, tables)

    def interpret(self, query: CompiledModule, interpreter: CompiledModule) -> None:
        if query not in self._interpreters:
            (self._interpreters[query],) = self.sandbox.add(interpreter, self.sandbox.add(query))
        self._interpreters[query](self.sandbox.store)


_rooms: WeakKeyDictionary[Any, _Room] = WeakKeyDictionary()  # by inputs, or `Cases` for no tables
_lock = Lock()


class CasesInWasm:
    def __init__(self, script: Script, width: int, results: int) -> None:
        (self._code,) = (each.ravel() for each in script.kernels.values())
        (kinds,) = (each[:, 0] for each in script.kernels.values())
        self._script, self._reads_tables = script, bool(np.any((kinds >= FETCH) & (kinds <= QUERY)))
        group = LANES * (1 + GROUP_WORDS // (LANES * (1 + width + results)))
        self._shapes = {"script": self._code.shape, "pool": (script.end, LANES)}
        self._shapes |= {"inputs": (width, group), "results": (results, group)}

    def __call__(self, inputs: Inputs, cases: np.ndarray, result: np.ndarray) -> None:
        script, count = self._script, len(inputs.numbers)
        width, group = self._shapes["inputs"]
        tables = (inputs.table_size + count) * self._reads_tables
        layout = MemoryLayout(Cases, (), {"tables": (tables,)} | self._shapes)
        # Before the lock, since compiling them may pause.
        modules = queries(script.routines), library((interpret_cases,), Cases)
        with _lock:
            room = _rooms.get(key := inputs if tables else Cases)
            if not room or len(room.sandbox.memory) < layout.end:
                words = layout.end + max(layout.end - tables, 4 * GROUP_WORDS)
                room = _rooms[key] = _Room(words, inputs if tables else None)
            work = Cases(layout, room.sandbox.memory)
            numbers = work.tables[tables - count :] if tables else inputs.numbers
            work.script[:] = self._code
            work.pool[STAGE_END + width :][:count] = numbers[:, None]
            work.pool[script.first :][: len(script.constants)] = script.constants[:, None]
            for start in range(0, cases.shape[1], group):
                work.count = taken = min(group, cases.shape[1] - start)
                work.inputs[:, :taken] = cases[:, start : start + group]
                # Spare lanes repeat a case, since a query might never return from stray numbers.
                work.inputs[:, taken : taken + LANES] = cases[:, -1:]
                room.interpret(*modules)
                result[:, start : start + group] = work.results[:, :taken]
