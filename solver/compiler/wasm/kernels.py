"""Writes tapes as wasm functions."""

from functools import cache

from ..routines import Vector
from ..tape import LEAVES, Family, Schedule, Tape, result_count
from . import binary as wasm
from . import elementary
from .binary import F64, FLOAT
from .translator import Translator

# The compiler's time grows faster than a function's length, so kernels are cut into chunks.
CHUNK = 600
_ORIGIN = wasm.int_constant(0)
_ZERO = wasm.float_constant(0.0)
_TO_POINTER = wasm.TO_INT + wasm.int_constant(8) + wasm.INT["multiply"]


def locate(breaks: Vector, x: float) -> float:
    """How many of the increasing breaks are not above x."""
    low = 0
    high = len(breaks)
    while low < high:
        middle = (low + high) // 2
        if breaks[middle] <= x:
            low = middle + 1
        else:
            high = middle
    return low


_ROUTINES = {"atan2": elementary.atan2, "exp": elementary.exp, "log": elementary.log}


@cache
def _load(address: int) -> bytes:
    return _ORIGIN + wasm.load_float(8 * address)


def write_kernels(module: wasm.Module, tape: Tape, families: list[Family], scratch: int) -> int:
    """Exports each kernel. Values that outlive a chunk go from `scratch` up to the result."""
    translator = Translator(module)
    for family in families:
        chunks = {name: _chunks(each) for name, each in family.items()}
        slots = _slots(tape, [chunk for each in chunks.values() for chunk in each], scratch)
        scratch += len(slots)
        for index in (index for each in family.values() for index in each.operations):
            operation, first, *_ = tape.records[index]
            if operation == "query":  # its results are kept side by side
                slots[index] = scratch
                scratch += result_count(tape.routines[tape.number(first)])
        for name, parts in chunks.items():
            functions = [_Chunk(translator, tape, slots).write(part) for part in parts]
            calls = [wasm.call(module.add(function)) for function in functions]
            module.exports[name] = module.add(wasm.Function(code=calls))
    return scratch


def _chunks(schedule: Schedule) -> list[Schedule]:
    """Each store goes with the operation that makes its value."""
    operations = schedule.operations
    starts = range(0, len(operations), CHUNK) or [0]
    chunks = [Schedule(operations[start : start + CHUNK], {}) for start in starts]
    homes = {index: chunk for chunk in chunks for index in chunk.operations}
    for address, operand in schedule.stores.items():
        homes.get(abs(operand), chunks[0]).stores[address] = operand
    return chunks


def _slots(tape: Tape, chunks: list[Schedule], first: int) -> dict[int, int]:
    records = tape.records
    shared: set[int] = set()
    for chunk in chunks:
        used = {abs(operand) for index in chunk.operations for operand in records[index][1:]}
        shared |= used.union(map(abs, chunk.stores.values())).difference(chunk.operations)
    computed = sorted(index for index in shared if records[index][0] not in LEAVES)
    return {index: first + offset for offset, index in enumerate(computed)}


class _Chunk:
    def __init__(self, translator: Translator, tape: Tape, slots: dict[int, int]) -> None:
        self._translator = translator
        self._tape, self._records = tape, tape.records
        self._slots = slots
        self._pushes: dict[int, bytes] = {}
        self._waves: dict[int, dict[str, bytes]] = {}
        self._code: list[bytes] = []
        self._locals = 0

    def write(self, chunk: Schedule) -> wasm.Function:
        stores: dict[int, list[tuple[int, int]]] = {}
        for address, operand in chunk.stores.items():
            stores.setdefault(abs(operand), []).append((address, operand))
        for index in chunk.operations:
            if self._records[index][0] == "query":
                self._query(self._slots[index], *self._records[index][1:])
                continue
            self._pushes[index] = self._keep(self._compute(*self._records[index]))
            if index in self._slots:
                self._store(self._slots[index], index)
            for store in stores.pop(index, ()):
                self._store(*store)
        for remaining in stores.values():
            for store in remaining:
                self._store(*store)
        return wasm.Function(locals=[(self._locals, F64)], code=self._code)

    def _keep(self, code: bytes) -> bytes:
        self._code.append(code + wasm.put(self._locals))
        self._locals += 1
        return wasm.get(self._locals - 1)

    def _store(self, address: int, operand: int) -> None:
        self._code.append(_ORIGIN + self._push(operand) + wasm.store_float(8 * address))

    def _push(self, operand: int) -> bytes:
        push = self._pushes.get(operand)
        if push is not None:
            return push
        if operand < 0:
            return self._push(-operand) + FLOAT["negate"]
        kind, value = self._records[operand][:2]
        if kind == "constant":
            return wasm.float_constant(value)
        return _load(value if kind == "load" else self._slots[operand])

    def _compute(self, operation: str, *operands: int) -> bytes:
        push = self._push
        if operation == "multiply":
            return push(operands[0]) + push(operands[1]) + FLOAT["multiply"]
        if operation == "add":
            a, b = operands
            return push(a) + push(abs(b)) + FLOAT["add" if b > 0 else "subtract"]
        if operation in ("sin", "cos"):
            return self._wave(operands[0])[operation]
        if operation == "result":
            return _load(self._slots[operands[0]] + self._tape.number(operands[1]))
        arguments = list(map(push, operands))
        if operation == "select":
            test, positive, otherwise = arguments
            return positive + otherwise + test + _ZERO + FLOAT["gt"] + wasm.SELECT
        if operation == "fetch":
            return arguments[0] + _TO_POINTER + wasm.load_float()
        if operation == "locate":
            start, count, x = arguments
            return start + _TO_POINTER + count + wasm.TO_INT + x + self._call(locate)
        final = self._call(_ROUTINES[operation]) if operation in _ROUTINES else FLOAT[operation]
        return b"".join(arguments) + final

    def _query(self, slot: int, number: int, *operands: int) -> None:
        routine = self._tape.routines[self._tape.number(number)]
        start, count, *arguments = map(self._push, operands)
        self._code += [start, _TO_POINTER, count, wasm.TO_INT, *arguments, self._call(routine)]
        for offset in reversed(range(result_count(routine))):
            result = self._keep(b"")
            self._code.append(_ORIGIN + result + wasm.store_float(8 * (slot + offset)))

    def _wave(self, angle: int) -> dict[str, bytes]:
        if angle not in self._waves:
            cosine = self._keep(self._push(angle) + self._call(elementary.sine_and_cosine))
            self._waves[angle] = {"cos": cosine, "sin": self._keep(b"")}
        return self._waves[angle]

    def _call(self, routine: object) -> bytes:
        return wasm.call(self._translator.function(routine)[0])  # type: ignore[arg-type]
