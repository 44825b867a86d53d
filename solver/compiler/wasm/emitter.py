"""Writes one wasm function, a value at a time. It knows arrays and loops, but no Python syntax."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add, neg, sub

from . import binary as wasm
from .binary import F64, I32, PAIR

COMPARISONS = ("eq", "ne", "lt", "gt", "le", "ge")
UNROLLED = 16  # the longest vector of known length that needs no loop
_FOLDED: dict[str, Callable[..., int]] = {"add": add, "subtract": sub, "negate": neg}
_LOADS = {I32: wasm.load_int, F64: wasm.load_float, PAIR: wasm.load_pair}
_STORES = {I32: wasm.store_int, F64: wasm.store_float, PAIR: wasm.store_pair}
_BYTES = {I32: 4, F64: 8, PAIR: 16}


@dataclass(frozen=True)
class Number:
    type: bytes
    code: bytes  # pushes it, with no other effect
    known: int | None = None  # its value, if it is a constant int


@dataclass(frozen=True)
class View:
    """A vector or, with a width, a matrix in memory."""

    pointer: Number
    length: Number
    width: Number | None = None
    type: bytes = F64  # of its elements

    @property
    def parts(self) -> list[Number]:
        return [self.pointer, self.length, *([self.width] if self.width else [])]


@dataclass(frozen=True)
class Elements:
    """A vector that is not in memory: its length, and how to work out the element at an index."""

    length: Number
    at: Callable[[Number, bytes, int], list[Number]]  # so many floats, or pairs, in a row
    pairs: int  # the most that are worth taking at once


WasmValue = Number | View | Elements


def constant(value: float) -> Number:
    if isinstance(value, int):
        return Number(I32, wasm.int_constant(int(value)), int(value))
    return Number(F64, wasm.float_constant(value))


def as_type(number: Number, kind: bytes) -> bytes:
    if number.type == kind:
        return number.code
    if kind == I32:
        raise TypeError("a float stands where an int belongs")
    if kind == PAIR:
        return as_type(number, F64) + wasm.SPLAT
    return number.code + wasm.TO_FLOAT


class Emitter:
    def __init__(self, function: wasm.Function) -> None:
        self.function = function
        self.emit = function.code.append
        self._labels: list[str] = []

    def parameter(self, kind: bytes) -> Number:
        self.function.parameters.append(kind)
        return Number(kind, wasm.get(len(self.function.parameters) - 1))

    def local(self, kind: bytes, code: bytes | None = None) -> Number:
        """A new local, which takes the value that `code` leaves on the stack."""
        index = len(self.function.parameters) + len(self.function.locals)
        self.function.locals.append((1, kind))
        if code is not None:
            self.emit(code + wasm.put(index))
        return Number(kind, wasm.get(index))

    def copy(self, number: Number) -> Number:
        return self.local(number.type, number.code)

    def assign(self, local: Number, number: Number) -> None:
        self.emit(as_type(number, local.type) + wasm.setter(local.code))

    def operate(self, operation: str, *operands: Number) -> Number:
        whole = all(each.type == I32 for each in operands)
        if operation in _FOLDED and all(each.known is not None for each in operands):
            return constant(_FOLDED[operation](*(each.known for each in operands)))
        if operation in ("lesser", "greater"):  # as Python's, which take the first beside a NaN
            a, b = (
                Number(I32 if whole else F64, as_type(n, I32 if whole else F64)) for n in operands
            )
            test = self.operate("lt", *((b, a) if operation == "lesser" else (a, b)))
            return self.local(a.type, b.code + a.code + test.code + wasm.SELECT)
        if whole and operation == "negate":
            return self.operate("subtract", constant(0), *operands)
        kind, opcodes = (I32, wasm.INT) if whole and operation in wasm.INT else (F64, wasm.FLOAT)
        if any(each.type == PAIR for each in operands):
            kind, opcodes = PAIR, wasm.PAIRED
        code = b"".join(as_type(each, kind) for each in operands) + opcodes[operation]
        return self.local(I32 if operation in COMPARISONS else kind, code)

    @contextmanager
    def block(self, opener: bytes, label: str = "") -> Iterator[None]:
        self.emit(opener)
        self._labels.append(label)
        yield
        self._labels.pop()
        self.emit(wasm.END)

    def jump(self, label: str, condition: Number | None = None) -> None:
        depth = self._labels[::-1].index(label)
        self.emit(condition.code + wasm.branch_if(depth) if condition else wasm.branch(depth))

    @contextmanager
    def count(self, start: Number, stop: Number, step: int = 1) -> Iterator[Number]:
        index, stop = self.copy(start), self.copy(stop)
        with self.block(wasm.BLOCK, "break"):
            self.jump("break", self.operate("ge" if step > 0 else "le", index, stop))
            with self.block(wasm.LOOP, "again"):
                with self.block(wasm.BLOCK, "continue"):
                    yield index
                self.assign(index, self.operate("add", index, constant(step)))
                self.jump("again", self.operate("lt" if step > 0 else "gt", index, stop))

    def address(self, view: View, index: Number) -> Number:
        """Of an element of a vector, or a row of a matrix."""
        words = self.operate("multiply", index, view.width) if view.width else index
        size = constant(_BYTES[view.type])
        return self.operate("add", view.pointer, self.operate("multiply", words, size))

    def item(self, view: View, index: Number) -> Number | View:
        address = self.address(view, index)
        if view.width:
            return View(address, view.width)
        return self.load(address, view.type)[0]

    def store(self, view: View, index: Number, numbers: list[Number], kind: bytes = F64) -> None:
        address, kind = self.address(view, index), I32 if view.type == I32 else kind
        for place, number in enumerate(numbers):
            self.emit(address.code + as_type(number, kind) + _STORES[kind](place * _BYTES[kind]))

    def load(self, address: Number, kind: bytes, count: int = 1) -> list[Number]:
        offsets = range(0, count * _BYTES[kind], _BYTES[kind])
        return [self.local(kind, address.code + _LOADS[kind](each)) for each in offsets]

    def flat(self, view: View) -> View:
        if view.width is None:
            return view
        return View(view.pointer, self.operate("multiply", view.length, view.width))

    def run(
        self, value: WasmValue, index: Number, kind: bytes = F64, count: int = 1
    ) -> list[Number]:
        """Elements, or pairs of them, from an index on."""
        if isinstance(value, Number):
            return [value] * count
        if isinstance(value, Elements):
            return value.at(index, kind, count)
        address = self.address(replace(value, width=None), index)
        return self.load(address, I32 if value.type == I32 else kind, count)

    def lanes(self, pair: Number) -> list[Number]:
        return [Number(F64, pair.code + each) for each in (wasm.FIRST_LANE, wasm.SECOND_LANE)]

    def gather(self, view: View, places: View) -> Elements:
        def at(index: Number, kind: bytes, count: int) -> list[Number]:
            return self.run(view, self.run(places, index)[0])

        return Elements(places.length, at, 0)

    def elementwise(self, operation: str, *operands: WasmValue) -> WasmValue:
        return self.mapped(partial(self.operate, operation), operation in wasm.PAIRED, *operands)

    def mapped(
        self, function: Callable[..., Number], takes_pairs: bool, *operands: WasmValue
    ) -> WasmValue:
        lengths = [self.length(each) for each in operands if not isinstance(each, Number)]

        def at(index: Number, kind: bytes, count: int) -> list[Number]:
            runs = [self.run(each, index, kind, count) for each in operands]
            return list(map(function, *runs))

        pairs = list(map(_pairs, operands))
        most = max(pairs) if takes_pairs and all(pairs) else 0
        return Elements(lengths[0], at, most) if lengths else at(constant(0), F64, 1)[0]

    def length(self, value: View | Elements) -> Number:
        return self.flat(value).length if isinstance(value, View) else value.length

    def fill(self, target: View, value: WasmValue) -> None:
        """In ever shorter runs, down to single elements."""
        target, done = self.flat(target), constant(0)
        count = _pairs(value) * _pairs(target)
        if count and _is_unrolled(target.length):
            pairs = self.run(value, done, PAIR, (target.length.known or 0) // 2)
            self.store(target, done, pairs, PAIR)
            return
        while count:
            stop = self.operate("and", target.length, constant(-2 * count))
            with self.count(done, stop, 2 * count) as index:
                self.store(target, index, self.run(value, index, PAIR, count), PAIR)
            done, count = stop, count // 2
        with self.count(done, target.length) as index:
            self.store(target, index, self.run(value, index))

    def reduce(self, operation: str, value: WasmValue) -> Number:
        """From zero on."""
        assert not isinstance(value, Number)
        total = self.copy(constant(0.0))
        done, length = constant(0), self.length(value)
        if operation == "add" and _pairs(value) and _is_unrolled(length):
            pairs = self.run(value, done, PAIR, (length.known or 0) // 2)
            return self.operate("add", *self.lanes(reduce(partial(self.operate, "add"), pairs)))
        if operation == "add" and _pairs(value):
            both = self.local(PAIR, as_type(constant(0.0), PAIR))
            done = self.operate("and", length, constant(-2))
            with self.count(constant(0), done, 2) as index:
                self.assign(both, self.operate("add", both, *self.run(value, index, PAIR)))
            self.assign(total, self.operate("add", *self.lanes(both)))
        with self.count(done, length) as index:
            self.assign(total, self.operate(operation, total, *self.run(value, index)))
        return total

    def product(self, left: WasmValue, right: WasmValue) -> WasmValue:
        """left @ right, where at most one is a matrix."""
        if isinstance(left, View) and left.width:
            return Elements(
                left.length, lambda row, *_: [self._dot(self.item(left, row), right)], 0
            )
        if isinstance(right, View) and right.width:
            return Elements(right.width, partial(self._column_sums, left, right), 4)
        return self._dot(left, right)

    def _column_sums(
        self, weights: WasmValue, matrix: View, column: Number, kind: bytes, count: int
    ) -> list[Number]:
        assert matrix.width is not None
        totals = [self.local(kind, as_type(constant(0.0), kind)) for _ in range(count)]
        address = self.address(View(matrix.pointer, matrix.width), column)
        stride = self.operate("multiply", matrix.width, constant(8))
        with self.count(constant(0), matrix.length) as row:
            weight = self.local(kind, as_type(self.run(weights, row)[0], kind))
            for total, entry in zip(totals, self.load(address, kind, count), strict=True):
                self.assign(
                    total, self.operate("add", total, self.operate("multiply", entry, weight))
                )
            self.assign(address, self.operate("add", address, stride))
        return totals

    def _dot(self, left: WasmValue, right: WasmValue) -> Number:
        return self.reduce("add", self.elementwise("multiply", left, right))


def _is_unrolled(length: Number) -> bool:
    return length.known in range(2, UNROLLED + 1, 2)


def _pairs(value: WasmValue) -> int:
    return (
        value.pairs
        if isinstance(value, Elements)
        else int(isinstance(value, Number) or value.type == F64)
    )
