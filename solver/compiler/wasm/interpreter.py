"""Runs tapes without compiling them: for a few calls, or for many cases side by side.

It does the same arithmetic as a compiled kernel, to the last bit.
"""

from __future__ import annotations

from array import array
from dataclasses import dataclass

import numpy as np

from ..operations import ARITHMETIC
from ..routines import Floats, Indices, Matrix, Workspace
from ..tape import Schedule, Tape

_CODES = {
    name: code for code, name in enumerate(["multiply", "add", "subtract", "copy", *ARITHMETIC])
}
MULTIPLY, ADD, SUBTRACT, COPY, DIVIDE, SQRT, SIN, COS, ATAN2, EXP, LOG = range(11)
ABS, FLOOR, MINIMUM, MAXIMUM, SELECT = range(11, len(_CODES))
WIDTH = 5  # of an instruction: its kind, its target, and three addresses that a sign may negate
LANES = 16  # cases at a time


@dataclass(frozen=True)
class Script:
    """The instructions of some kernels. Their values take the addresses up to `end`."""

    instructions: list[np.ndarray]
    constant_addresses: np.ndarray
    constants: np.ndarray
    end: int

    @property
    def words(self) -> int:
        """That `write` takes from `end` on."""
        return (sum(map(len, self.instructions)) + len(self.instructions) + 2) // 2

    def write(self, memory: np.ndarray) -> None:
        """For `interpret_kernel`: where each kernel starts and the last ends, then their code."""
        starts = np.cumsum([len(self.instructions) + 1, *map(len, self.instructions)])
        numbers = memory.view(np.int32)
        numbers[2 * self.end :][: starts[-1]] = np.concatenate([starts, *self.instructions])
        memory[self.constant_addresses] = self.constants
        numbers[2 * Workspace.fields["script"][1]] = 8 * self.end


def script_of(tape: Tape, schedules: list[Schedule], first: int) -> Script | None:
    """With its values from `first` on. None if a kernel reads tables. No input may be at 0."""
    records = tape.records
    tables = []
    for schedule in schedules:
        numbers: list[int] = []
        for index in schedule.operations:
            record = records[index]
            if record[0] not in _CODES:
                return None
            numbers += (_CODES[record[0]], index, record[1], record[-1], 0)
            if record[0] == "select":
                numbers[-1] = record[2]
        for operand in schedule.stores.values():
            numbers += (COPY, 0, operand, 0, 0)
        tables.append(np.frombuffer(array("i", numbers), dtype=np.int32).reshape(-1, WIDTH))
    whole = np.concatenate(tables)
    is_used = np.zeros(len(records), dtype=bool)
    is_used[np.abs(whole[:, 1:])] = True
    addresses = first - 1 + np.cumsum(is_used)
    is_used[whole[whole[:, 0] != COPY, 1]] = False
    constants = {}
    for leaf in np.flatnonzero(is_used).tolist():
        kind, value = records[leaf]
        if kind == "load":
            addresses[leaf] = value
        else:
            constants[addresses[leaf]] = value
    for table, schedule in zip(tables, schedules, strict=True):
        subtracts = (table[:, 0] == ADD) & (table[:, 3] < 0)
        table[subtracts, 0], table[subtracts, 3] = SUBTRACT, -table[subtracts, 3]
        table[:, 1:] = addresses[np.abs(table[:, 1:])] * np.where(table[:, 1:] < 0, -1, 1)
        table[len(schedule.operations) :, 1] = list(schedule.stores)
    end = max(first, int(addresses.max()) + 1)
    places, values = np.array(list(constants), dtype=int), np.array(list(constants.values()))
    return Script([table.ravel() for table in tables], places, values, end)


def interpret_kernel(work: Workspace, number: int) -> None:
    code, memory = work.script, work.memory
    for at in range(code[number], code[number + 1], WIDTH):
        kind, target, a, b = code[at], code[at + 1], code[at + 2], code[at + 3]
        if kind > SUBTRACT:
            x, y, z = signed(memory, a), signed(memory, b), signed(memory, code[at + 4])
            memory[target] = x if kind == COPY else apply(kind, x, y, z)
        else:
            x, y = memory[a], memory[b]
            memory[target] = x * y if kind == MULTIPLY else x + y if kind == ADD else x - y


def signed(memory: Floats, address: int) -> float:
    return memory[abs(address)] * sign(address)


def apply(kind: int, first: float, last: float, middle: float) -> float:
    """To the operands of a record. Only a selection has a middle one."""
    if kind == DIVIDE:
        return first / last
    if kind == SQRT:
        return np.sqrt(first)
    if kind == SIN:
        return np.sin(first)
    if kind == COS:
        return np.cos(first)
    if kind == ATAN2:
        return np.arctan2(first, last)
    if kind == EXP:
        return np.exp(first)
    if kind == LOG:
        return np.log(first)
    if kind == ABS:
        return abs(first)
    if kind == FLOOR:
        return np.floor(first)
    if kind == MINIMUM:
        return min(first, last)
    if kind == MAXIMUM:
        return max(first, last)
    return middle if first > 0.0 else last


class Cases(Workspace):
    """Each matrix has a column for each case. The pool holds the ones that are being worked on.

    Inputs go to its rows from 1 on, and results come from its last.
    """

    pool: Matrix
    inputs: Matrix
    results: Matrix
    count: int


def interpret_cases(work: Cases) -> None:
    pool, inputs, results = work.pool, work.inputs, work.results
    for start in range(0, work.count, LANES):
        for row in range(len(inputs)):
            pool[1 + row, :LANES] = inputs[row, start:]
        interpret_lanes(work.script, pool)
        for row in range(len(results)):
            results[row, start:][:LANES] = pool[len(pool) - len(results) + row]


def interpret_lanes(code: Indices, pool: Matrix) -> None:
    for at in range(0, len(code), WIDTH):
        kind, target, a, b = code[at], code[at + 1], code[at + 2], code[at + 3]
        if kind == MULTIPLY:
            pool[target, :LANES] = pool[a] * pool[b]
        elif kind == ADD:
            pool[target, :LANES] = pool[a] + pool[b]
        elif kind == SUBTRACT:
            pool[target, :LANES] = pool[a] - pool[b]
        elif kind == COPY:
            pool[target, :LANES] = pool[abs(a)] * sign(a)
        elif kind == SIN:
            pool[target, :LANES] = np.sin(pool[abs(a)] * sign(a))
        elif kind == COS:
            pool[target, :LANES] = np.cos(pool[abs(a)] * sign(a))
        else:
            c = code[at + 4]
            for lane in range(LANES):
                x, y = pool[abs(a), lane] * sign(a), pool[abs(b), lane] * sign(b)
                pool[target, lane] = apply(kind, x, y, pool[abs(c), lane] * sign(c))


def sign(address: int) -> float:
    return -1.0 if address < 0 else 1.0
