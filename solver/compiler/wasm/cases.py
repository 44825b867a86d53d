"""Runs a tape for many cases in the interpreter, which takes them sixteen at a time."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from ..inputs import Inputs
from ..routines import MemoryLayout
from ..tape import Schedule, Tape
from .engine import Sandbox, library
from .interpreter import LANES, WIDTH, Cases, Script, interpret_cases, script_of

GROUP_WORDS = 1 << 16  # of inputs and results in one call


def cases_in_wasm(
    tape: Tape, schedule: Schedule, width: int
) -> Callable[[Inputs, np.ndarray, np.ndarray], None] | None:
    """None if it reads tables. A case is at the addresses 1 to `width`, and the numbers follow."""
    first = 1 + max([width] + [record[1] for record in tape.records if record[0] == "load"])
    script = script_of(tape, [schedule], first)
    return _Runner(script, width, len(schedule.stores)) if script else None


class _Runner:
    def __init__(self, script: Script, width: int, results: int) -> None:
        (code,) = script.instructions
        rows = script.end + results
        code[1::WIDTH] %= rows  # the results' addresses count from the end
        group = LANES * (1 + GROUP_WORDS // (LANES * (1 + width + results)))
        shapes = {"script": code.shape, "pool": (rows, LANES)}
        shapes |= {"inputs": (width, group), "results": (results, group)}
        layout = MemoryLayout(Cases, (interpret_cases,), shapes)
        self._sandbox = Sandbox(layout.end)
        (self._interpret,) = self._sandbox.add(library(layout.routines, Cases)).values()
        self._work = Cases(layout, self._sandbox.memory)
        self._work.script[:] = code
        self._work.pool[script.constant_addresses] = script.constants[:, None]
        self._lock = Lock()  # all mechanisms of one structure share it

    def __call__(self, inputs: Inputs, cases: np.ndarray, result: np.ndarray) -> None:
        work, (width, group) = self._work, self._work.inputs.shape
        with self._lock:
            work.pool[1 + width :][: len(inputs.numbers)] = inputs.numbers[:, None]
            for start in range(0, cases.shape[1], group):
                work.count = count = min(group, cases.shape[1] - start)
                work.inputs[:, :count] = cases[:, start : start + group]
                self._interpret(self._sandbox.store)
                result[:, start : start + group] = work.results[:, :count]
