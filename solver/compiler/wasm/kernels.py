"""Writes a script as a wasm module, with a function for each kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..background import pause
from . import binary as wasm
from . import elementary
from .binary import F64, FLOAT, PAIR
from .engine import TO_POINTER, tool
from .registers import (
    FIRST,
    FLIP,
    JOIN,
    KINDS_END,
    MINUS_SECOND,
    PAIRED,
    REGISTERS,
    SECOND,
    SPREAD,
    STORE,
    TAIL_WIDTH,
    Plan,
    find_next_uses,
    mark_fixed,
    share_addresses,
    write_function,
)
from .rewriting import fixed_addresses, prepared_rows, with_pairs
from .script import COPY, COS, KINDS, LOCATE, QUERY, SIN, WIDTH, Script
from .twins import can_pair

PREPARE = "prepare"  # the export that must be called whenever the constant inputs have changed
CHUNK = 1500  # instructions in a function, since the compiler's time grows faster than its length
MOST_BYTES = 160  # for one instruction

# What the module imports before the query, with how many floats each takes and gives.
CALLED: dict[str, tuple[Callable[..., Any], int, int]] = {
    "locate": (elementary.locate, 3, 1),
    "sin": (elementary.sines_and_cosines, 2, 4),
    "atan2": (elementary.atan2, 2, 1),
    "exp": (elementary.exp, 1, 1),
    "log": (elementary.log, 1, 1),
}
_NAMED = FLOAT | {name: wasm.call(number) for number, name in enumerate([*CALLED, "query"])}
_NAMED |= {
    "select": wasm.float_constant(0.0) + FLOAT["gt"] + wasm.SELECT,
    "fetch": TO_POINTER + wasm.load_float(),
}
# What follows the operands, for each kind of instruction.
_TAILS = {kind: _NAMED.get(name, b"") for kind, name in enumerate(KINDS[:STORE])}
_TAILS |= {PAIRED + kind: wasm.PAIRED[KINDS[kind]] for kind in range(STORE) if can_pair(kind)}
_TAILS |= {
    SPREAD: wasm.SPLAT,
    JOIN: wasm.REPLACE_SECOND,
    FLIP: wasm.pair_constant(1.0, -1.0) + wasm.PAIRED["multiply"],
    FIRST: wasm.FIRST_LANE,
    SECOND: wasm.SECOND_LANE,
    MINUS_SECOND: wasm.SECOND_LANE + FLOAT["negate"],
}
_ROUTINES = (find_next_uses, mark_fixed, share_addresses, write_function)


def write_kernels(script: Script, constant: range, pages: int) -> bytes:
    """What follows from the `constant` addresses alone is prepared once."""
    imports = {name: wasm.Function([F64] * a, [F64] * b) for name, (_, a, b) in CALLED.items()}
    module = wasm.Module(imports | {"query": wasm.Function()}, pages)
    first_pair, script = script.end, with_pairs(script, constant)
    writer = _Writer(script, first_pair, module)
    is_fixed = fixed_addresses(writer.work, script, constant)
    fixed, varying = [], {}
    for name, table in script.kernels.items():
        is_prepared = prepared_rows(table, script, is_fixed)
        fixed.append(table[is_prepared])
        varying[name] = table[~is_prepared]
    operations = np.concatenate(fixed)
    operations = operations[np.unique(operations[:, 1], return_index=True)[1]]
    wanted = _used(list(varying.values()), script.end) & is_fixed
    copies = np.zeros((wanted[constant.start : constant.stop].sum(), WIDTH), dtype=np.int32)
    copies[:, 0] = COPY
    copies[:, 1] = copies[:, 2] = constant.start + np.flatnonzero(
        wanted[constant.start : constant.stop]
    )
    module.exports[PREPARE] = writer.kernel(
        np.concatenate([operations, copies]), wanted, stores=False
    )
    prepared = writer.homes * is_fixed
    for first, *later in script.families:
        writer.homes[:] = prepared
        lasting = _used([varying[name] for name in later], script.end)
        module.exports[first] = writer.kernel(varying[first], lasting)
        after_first = writer.homes.copy()
        for name in later:
            module.exports[name] = writer.kernel(varying[name], np.zeros_like(lasting))
            writer.homes[:] = after_first
    module.globals = writer.globals()
    return module.encode()


def with_shared_addresses(script: Script) -> tuple[np.ndarray, int]:
    """The code of its only kernel, and the new end of its values."""
    (table,) = script.kernels.values()
    work = _planner(script, len(table), script.end)
    work.code[:], work.count = table.ravel(), table.size
    work.code[::WIDTH] = np.where(table[:, 1] < script.first, STORE, COPY)
    work.call(share_addresses)
    code = work.code.reshape(-1, WIDTH).copy()
    code[:, 0] = table[:, 0]
    return code, work.first_value + work.global_count


def _used(tables: list[np.ndarray], end: int) -> np.ndarray:
    is_used = np.zeros(end, dtype=bool)
    for table in tables:
        is_used[np.abs(table[:, 2:])] = True
    return is_used


def _planner(script: Script, instructions: int, first_pair: int) -> Plan:
    shapes = dict.fromkeys(("code", "next_uses"), (WIDTH * instructions,))
    by_address = ("is_fixed", "upcoming", "homes", "destinations", "is_borrowing", "places")
    shapes |= dict.fromkeys(by_address, (script.end,))
    shapes |= dict.fromkeys(("holders", "dues"), (REGISTERS + 1,))
    shapes |= {"spare": (script.end + 5 * sum(map(len, script.kernels.values())),)}
    shapes |= {"tails": (KINDS_END * TAIL_WIDTH,), "written": (CHUNK * MOST_BYTES,)}
    work = tool(Plan, _ROUTINES, shapes | {"first_spare": (2,)})
    work.first_value, work.first_pair = script.first + len(script.constants), first_pair
    return work


class _Writer:
    def __init__(self, script: Script, first_pair: int, module: wasm.Module) -> None:
        self._script, self._module = script, module
        # Preparing may take an instruction for each address.
        longest = max(len(each) for each in script.kernels.values())
        self.work = _planner(script, max(longest, script.end - script.first) + 1, first_pair)
        self.homes = self.work.homes
        for kind, tail in _TAILS.items():
            self.work.tails[kind * TAIL_WIDTH :][: 1 + len(tail)] = len(tail), *tail
        self.homes[script.first : self.work.first_value] = self._new_globals(len(script.constants))
        self._paired_globals: set[int] = set()

    def globals(self) -> list[bytes]:
        floats, pairs = wasm.new_global(F64), wasm.new_global(PAIR)
        constants = [wasm.new_global(F64, each) for each in self._script.constants.tolist()]
        others = range(len(constants) + 1, self.work.global_count + 1)
        return constants + [pairs if each in self._paired_globals else floats for each in others]

    def kernel(self, table: np.ndarray, lasting: np.ndarray, stores: bool = True) -> int:
        """`lasting` says which addresses other kernels need."""
        work = self.work
        table = self._with_calls_first(table)
        if stores:
            table[(table[:, 0] == COPY) & (table[:, 1] < self._script.first), 0] = STORE
        values = table[~np.isin(table[:, 0], (STORE, SIN, QUERY)), 1]
        work.destinations[:] = 0
        work.destinations[values[lasting[values]]] = self._new_globals(lasting[values].sum())
        self.homes[values] = 0
        work.code[: table.size], work.count = table.ravel(), table.size
        work.call(find_next_uses)
        calls = []
        for start in range(0, table.size, CHUNK * WIDTH):
            pause()
            work.start, work.stop = start, min(start + CHUNK * WIDTH, table.size)
            work.call(write_function)
            code = work.written[: work.length].astype(np.uint8).tobytes()
            function = wasm.Function(locals=[(REGISTERS, F64), (REGISTERS, PAIR)], code=[code])
            calls.append(wasm.call(self._module.add(function)))
        self._paired_globals.update(self.homes[values[values >= work.first_pair]].tolist())
        return self._module.add(wasm.Function(code=calls))

    def _new_globals(self, count: int) -> np.ndarray:
        self.work.global_count += count
        return np.arange(self.work.global_count - count, self.work.global_count) + 1

    def _with_calls_first(self, table: np.ndarray) -> np.ndarray:
        """A call empties the registers, so those that need no other instruction go together.

        One call gives both the sine and the cosine, and among those first ones, of two angles.
        """
        is_own = np.zeros(self._script.end, dtype=bool)
        is_own[table[:, 1]] = True
        is_own[0] = False
        is_call = (table[:, 0] >= LOCATE) & (table[:, 0] < STORE) & (table[:, 0] != QUERY)
        is_first = is_call & ~is_own[np.abs(table[:, 2:])].any(axis=1)
        table, first_count = np.concatenate([table[is_first], table[~is_first]]), is_first.sum()
        is_kept = np.ones(len(table), dtype=bool)
        homes: dict[int, int] = {}  # of each angle's sine
        unpaired = None
        for row in np.flatnonzero((table[:, 0] == SIN) | (table[:, 0] == COS)).tolist():
            kind, target, angle = table[row, :3].tolist()
            if angle in homes:
                is_kept[row] = False
            elif unpaired is not None and row < first_count:
                homes[angle], is_kept[row] = table[unpaired, 1] + 2, False
                table[unpaired, 3], unpaired = angle, None
            else:
                homes[angle], unpaired = self._new_globals(4)[0], row
                table[row] = SIN, homes[angle], angle, angle, 0
            self.homes[target] = homes[angle] + (kind == COS)
        return table[is_kept]
