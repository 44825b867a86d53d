"""Writes tapes as wasm functions.

Straight-line code runs as fast as the processor can fetch it, so what counts is its length. Knowing
the whole tape, this plans the registers better than wasmtime would: never more than `REGISTERS`
locals are alive, and all else waits in globals, which take one instruction to reach.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ..operations import ARITHMETIC, READS
from ..tape import KernelFamily, Schedule, Tape, result_count, taken_in
from . import binary as wasm
from . import elementary
from .binary import F64, FLOAT, I32

PREPARE = "prepare"  # the export that must be called whenever the constant inputs have changed
REGISTERS = 15
CHUNK = 1500  # operations in a function, since the compiler's time grows faster than its length

_WAVES = ("sin", "cos")
_CALLED = {
    name: getattr(elementary, name) for name in ARITHMETIC | READS if hasattr(elementary, name)
}
_CALLED |= dict.fromkeys(_WAVES, elementary.sines_and_cosines)
_CALLS = {*_CALLED, "query", "result"}
_READS_TABLES = {"query", "result", *READS}
_ORIGIN = wasm.int_constant(0)
_IS_POSITIVE = wasm.float_constant(0.0) + FLOAT["gt"]
_TO_POINTER = wasm.TO_INT + wasm.int_constant(8) + wasm.INT["multiply"]
_LOCALS = [wasm.get(index) for index in range(REGISTERS + 1)]
_SETTERS = {each: wasm.setter(each) for each in _LOCALS}


def called_routines(tape: Tape) -> tuple[Callable[..., Any], ...]:
    """What the module imports, in order."""
    return (*dict.fromkeys(_CALLED.values()), *tape.routines)


def write_kernels(tape: Tape, families: list[KernelFamily], constant: range, pages: int) -> bytes:
    """A module that exports each kernel. What follows from `constant` addresses is prepared."""
    routines = called_routines(tape)
    module = wasm.Module({str(n): _signature(each) for n, each in enumerate(routines)}, pages)
    writer = _Writer(module, tape)
    schedules = [each for family in families for each in family.values()]
    fixed = _fixed(tape, schedules, constant)
    varying = [
        {
            name: Schedule([index for index in each.operations if index not in fixed], each.stores)
            for name, each in family.items()
        }
        for family in families
    ]
    needs = [[taken_in(tape, each) for each in family.values()] for family in varying]
    wanted = fixed.intersection(index for family in needs for each in family for index in each)
    module.exports[PREPARE] = writer.prepare(fixed, wanted)
    for family, (_, *later) in zip(varying, needs, strict=True):
        writer.start_family(set().union(*later))
        for name, each in family.items():
            module.exports[name] = writer.kernel(each)
    return module.encode()


def _signature(routine: Callable[..., Any]) -> wasm.Function:
    """Of one that takes floats, perhaps after a vector."""
    *kinds, _ = map(str, getattr(routine, "portable", routine).__annotations__.values())
    parameters = [each for kind in kinds for each in ([F64] if "float" in kind else [I32, I32])]
    return wasm.Function(parameters, [F64] * result_count(routine))


def _fixed(tape: Tape, schedules: list[Schedule], constant: range) -> set[int]:
    """The records whose values are the same at every call."""
    records = tape.records
    fixed = {
        index
        for index, record in enumerate(records)
        if record[0] == "constant" or (record[0] == "load" and record[1] in constant)
    }
    for index in (index for each in schedules for index in each.operations):
        record = records[index]
        is_fixed = abs(record[-1]) in fixed and fixed.issuperset(map(abs, record[1:]))
        if is_fixed and record[0] not in _READS_TABLES:
            fixed.add(index)
    return fixed


class _Writer:
    def __init__(self, module: wasm.Module, tape: Tape) -> None:
        self._module, self._tape, self._records = module, tape, tape.records
        self._routines = called_routines(tape)
        self._prepared: dict[int, bytes] = {}
        self._homes: dict[int, bytes] = {}  # the code that gets each value that is in a global
        self._lasting: set[int] = set()
        self._borrowed: set[int] = set()  # whose globals are free again after their last use
        self._free_globals: list[bytes] = []
        self._held: dict[int, bytes] = {}  # the code that gets each value that is in a register
        self._free_locals: list[bytes] = []
        self._uses: dict[int, list[int]] = {}  # where each value is still needed, the next last
        self._partners: dict[int, int] = {}  # angles whose sines are found in one call
        self._code: list[bytes] = []

    def prepare(self, fixed: set[int], wanted: set[int]) -> int:
        kinds = {index: self._records[index][0] for index in sorted(fixed)}
        self.start_family({index for index in wanted if kinds[index] != "constant"})
        operations = [index for index, kind in kinds.items() if kind not in ("constant", "load")]
        copied = [index for index in sorted(wanted) if kinds[index] == "load"]
        function = self.kernel(Schedule(copied + operations, {}))
        for index in sorted(wanted.difference(self._homes)):
            self._homes[index] = self._module.add_global(self._records[index][1])
        self._prepared = {index: self._homes[index] for index in wanted}
        return function

    def start_family(self, lasting: set[int]) -> None:
        """`lasting` are the values that later kernels need of the first."""
        self._homes, self._lasting = dict(self._prepared), lasting

    def kernel(self, schedule: Schedule) -> int:
        order = self._calls_first(schedule.operations)
        uses = self._uses = defaultdict[int, list[int]](list)
        for place in range(len(order) - 1, -1, -1):
            record = self._records[order[place]]
            for operand in record[1:] if record[0] != "load" else ():
                uses[abs(operand)].append(place)
        stores: dict[int, list[tuple[int, int]]] = {}
        for address, operand in schedule.stores.items():
            stores.setdefault(abs(operand), []).append((address, operand))
        calls = []
        for start in range(0, len(order) or 1, CHUNK):
            self._code, self._free_locals = [], _LOCALS.copy()
            for index in order[start : start + CHUNK]:
                self._operate(index, stores.pop(index, None))
            self._empty_registers()
            if start + CHUNK >= len(order):
                self._store([store for each in stores.values() for store in each])
            function = wasm.Function(locals=[(len(_LOCALS), F64)], code=self._code)
            calls.append(wasm.call(self._module.add(function)))
        self._lasting = set()
        return self._module.add(wasm.Function(code=calls))

    def _calls_first(self, operations: list[int]) -> list[int]:
        """A call empties the registers, so those that need no other operation go together."""
        records, own = self._records, set(operations)
        first = [
            index
            for index in operations
            if records[index][0] in _CALLED and own.isdisjoint(map(abs, records[index][1:]))
        ]
        angles = list({records[index][1]: 0 for index in first if records[index][0] in _WAVES})
        self._partners = dict(zip(angles[::2], angles[1::2], strict=False))
        moved = set(first)
        return first + [index for index in operations if index not in moved]

    def _operate(self, index: int, stores: list[tuple[int, int]] | None) -> None:
        operation, *operands = self._records[index]
        if operation == "load":
            self._code.append(self._push(index) + wasm.setter(self._house(index)))
            return
        if operation in _CALLS:
            self._call(index, operation, operands)
            self._finish_with(operands)
            self._store(stores)
            return
        held, uses = self._held, self._uses
        for operand in operands:
            value = abs(operand)
            if value not in held and len(uses[value]) > 1:
                self._hold(value, self._push(value))
        code = self._compute(operation, operands)
        self._finish_with(operands)
        self._hold(index, code)
        if index in self._lasting:
            self._code.append(held[index] + wasm.setter(self._house(index)))
        if stores:
            self._store(stores)
        if not uses[index]:
            self._free_locals.append(held.pop(index))

    def _hold(self, value: int, code: bytes) -> None:
        """In a register. If none is free, the value that is needed last gives way."""
        held, uses = self._held, self._uses
        if len(held) >= REGISTERS:
            latest = max([(uses[each][-1], each) for each in held])[1]
            # `code` may read a global that has just been freed, so it runs first.
            self._code.append(code)
            self._release(latest)
            code = b""
        local = held[value] = self._free_locals.pop()
        self._code.append(code + _SETTERS[local])

    def _release(self, value: int) -> None:
        local = self._held.pop(value)
        self._free_locals.append(local)
        if value not in self._homes and self._records[value][0] != "constant":
            self._code.append(local + wasm.setter(self._house(value)))

    def _empty_registers(self) -> None:
        for value in list(self._held):
            self._release(value)

    def _house(self, value: int) -> bytes:
        """Finds it a global."""
        if value in self._lasting:
            home = self._module.add_global()
        else:
            home = self._free_globals.pop() if self._free_globals else self._module.add_global()
            self._borrowed.add(value)
        self._homes[value] = home
        return home

    def _finish_with(self, operands: list[int]) -> None:
        for value in map(abs, operands):
            left = self._uses[value]
            left.pop()
            if not left:
                if value in self._held:
                    self._free_locals.append(self._held.pop(value))
                if value in self._borrowed:
                    self._borrowed.remove(value)
                    self._free_globals.append(self._homes.pop(value))

    def _push(self, operand: int) -> bytes:
        push = self._held.get(operand) or self._homes.get(operand)
        if push:
            return push
        if operand < 0:
            return self._push(-operand) + FLOAT["negate"]
        kind, value = self._records[operand]
        if kind == "constant":
            return wasm.float_constant(value)
        return _ORIGIN + wasm.load_float(8 * value)

    def _store(self, stores: list[tuple[int, int]] | None) -> None:
        for address, operand in stores or ():
            self._code.append(_ORIGIN + self._push(operand) + wasm.store_float(8 * address))

    def _compute(self, operation: str, operands: list[int]) -> bytes:
        push = self._push
        if operation == "multiply":
            return push(operands[0]) + push(operands[1]) + FLOAT["multiply"]
        if operation == "add":
            a, b = operands
            return push(a) + push(abs(b)) + FLOAT["add" if b > 0 else "subtract"]
        arguments = list(map(push, operands))
        if operation == "select":
            test, positive, otherwise = arguments
            return positive + otherwise + test + _IS_POSITIVE + wasm.SELECT
        if operation == "fetch":
            return arguments[0] + _TO_POINTER + wasm.load_float()
        return b"".join(arguments) + FLOAT[operation]

    def _call(self, index: int, operation: str, operands: list[int]) -> None:
        """Its results go to globals. One call serves all the records of its results."""
        if index in self._homes:
            return
        arguments, results = list(map(self._push, operands)), [index]
        if operation == "query":
            routine = self._tape.routines[self._tape.number(operands[0])]
            counts = map(self._tape.operand, range(result_count(routine)))
            results = [self._tape.record(("result", index, each)) for each in counts]
            del arguments[0]
        else:
            routine = _CALLED[operation]
            if operation in _WAVES:
                angles = [*operands, self._partners.get(operands[0], operands[0])]
                results = [self._tape.record((each, angle)) for angle in angles for each in _WAVES]
                arguments = list(map(self._push, angles))
        if operation in ("query", "locate"):
            arguments[0] += _TO_POINTER
            arguments[1] += wasm.TO_INT
        self._empty_registers()
        self._code += [*arguments, wasm.call(self._routines.index(routine))]
        for result in reversed(results):
            if result in self._homes:
                self._code.append(wasm.DROP)
            else:
                self._homes[result] = self._module.add_global()
                self._code.append(wasm.setter(self._homes[result]))
