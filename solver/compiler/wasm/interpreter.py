"""Runs scripts without compiling them: for a few calls, or for many cases side by side.

It does the same arithmetic as a compiled kernel, to the last bit.
"""

from __future__ import annotations

import numpy as np

from ..routines import STAGE, STAGE_END, Call, Floats, Indices, Matrix, Workspace
from .elementary import locate
from .script import (
    ABS,
    ADD,
    ATAN2,
    COPY,
    COS,
    DIVIDE,
    EXP,
    FETCH,
    FLOOR,
    LOCATE,
    MAXIMUM,
    MINIMUM,
    MULTIPLY,
    QUERY,
    SELECT,
    SIN,
    SQRT,
    SUBTRACT,
    WIDTH,
    Script,
)

LANES = 16  # cases at a time


class Interpreted(Workspace):
    """Any workspace, as the interpreter sees it."""

    query: Call


def words_to_interpret(script: Script) -> int:
    """That `write_script` takes from the script's end on."""
    return (sum(each.size + 1 for each in script.kernels.values()) + 2) // 2


def write_script(script: Script, memory: np.ndarray) -> None:
    """For `interpret_kernel`: where each kernel starts and the last ends, then their code."""
    tables = [each.ravel() for each in script.kernels.values()]
    starts = np.cumsum([len(tables) + 1, *map(len, tables)], dtype=np.int32)
    numbers = memory.view(np.int32)
    np.concatenate([starts, *tables], out=numbers[2 * script.end :][: starts[-1]])
    memory[script.first :][: len(script.constants)] = script.constants
    numbers[2 * Workspace.fields["script"][1]] = 8 * script.end


def interpret_kernel(work: Interpreted, number: int) -> None:
    code, memory = work.script, work.memory
    for at in range(code[number], code[number + 1], WIDTH):
        kind, target, a, b = code[at], code[at + 1], code[at + 2], code[at + 3]
        if kind <= SUBTRACT:
            x, y = memory[a], memory[b]
            memory[target] = x * y if kind == MULTIPLY else x + y if kind == ADD else x - y
        elif kind == COPY:
            memory[target] = signed(memory, a)
        elif kind == QUERY:
            work.query()
        else:
            x, y, z = signed(memory, a), signed(memory, b), signed(memory, code[at + 4])
            memory[target] = apply(work, kind, x, y, z)


def signed(memory: Floats, address: int) -> float:
    return memory[abs(address)] * sign(address)


def apply(work: Workspace, kind: int, x: float, y: float, z: float) -> float:
    if kind >= LOCATE:
        return apply_routine(work, kind, x, y, z)
    if kind == DIVIDE:
        return x / y
    if kind == SQRT:
        return np.sqrt(x)
    if kind == ABS:
        return abs(x)
    if kind == FLOOR:
        return np.floor(x)
    if kind == MINIMUM:
        return np.minimum(x, y)
    if kind == MAXIMUM:
        return np.maximum(x, y)
    if kind == SELECT:
        return x if z > 0.0 else y
    return work.memory[int(x)] if kind == FETCH else 0.0


def apply_routine(work: Workspace, kind: int, x: float, y: float, z: float) -> float:
    if kind == SIN:
        return np.sin(x)
    if kind == COS:
        return np.cos(x)
    if kind == ATAN2:
        return np.arctan2(x, y)
    if kind == LOCATE:
        return locate(work, x, y, z)
    return np.exp(x) if kind == EXP else np.log(x)


class Cases(Interpreted):
    """Each matrix has a column for each case. The pool holds the ones that are being worked on.

    Inputs go to its rows from the stage's end on. A copy to a negative address is a result.
    """

    tables: Floats
    pool: Matrix
    inputs: Matrix
    results: Matrix
    count: int


def interpret_cases(work: Cases) -> None:
    pool, inputs = work.pool, work.inputs
    for start in range(0, work.count, LANES):
        for row in range(len(inputs)):
            pool[STAGE_END + row, :LANES] = inputs[row, start:]
        interpret_lanes(work, work.script, pool, start)


def interpret_lanes(work: Cases, code: Indices, pool: Matrix, start: int) -> None:
    results = work.results
    for at in range(0, len(code), WIDTH):
        kind, target, a, b = code[at], code[at + 1], code[at + 2], code[at + 3]
        if kind == MULTIPLY:
            pool[target, :LANES] = pool[a] * pool[b]
        elif kind == ADD:
            pool[target, :LANES] = pool[a] + pool[b]
        elif kind == SUBTRACT:
            pool[target, :LANES] = pool[a] - pool[b]
        elif target < 0:
            results[len(results) + target, start:][:LANES] = pool[abs(a)] * sign(a)
        elif kind == COPY:
            pool[target, :LANES] = pool[abs(a)] * sign(a)
        elif kind == SIN:
            pool[target, :LANES] = np.sin(pool[abs(a)] * sign(a))
        elif kind == COS:
            pool[target, :LANES] = np.cos(pool[abs(a)] * sign(a))
        elif kind == QUERY:
            query_lanes(work, pool)
        else:
            c = code[at + 4]
            for lane in range(LANES):
                x, y = pool[abs(a), lane] * sign(a), pool[abs(b), lane] * sign(b)
                pool[target, lane] = apply(work, kind, x, y, pool[abs(c), lane] * sign(c))


def query_lanes(work: Cases, pool: Matrix) -> None:
    for lane in range(LANES):
        for address in range(STAGE, STAGE_END):
            work.memory[address] = pool[address, lane]
        work.query()
        for address in range(STAGE, STAGE_END):
            pool[address, lane] = work.memory[address]


def sign(address: int) -> float:
    return -1.0 if address < 0 else 1.0
