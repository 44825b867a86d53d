"""Writes one wasm function, a value at a time. It knows arrays and loops, but no Python syntax."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import inf

from . import binary as wasm
from .binary import F64, I32, PAIR

COMPARISONS = ("eq", "ne", "lt", "gt", "le", "ge")


@dataclass(frozen=True)
class Number:
    type: bytes
    code: bytes  # pushes it, with no other effect


@dataclass(frozen=True)
class View:
    """A vector or, with a width, a matrix in memory."""

    pointer: Number
    length: Number
    width: Number | None = None

    @property
    def parts(self) -> list[Number]:
        return [self.pointer, self.length, *([self.width] if self.width else [])]


@dataclass(frozen=True)
class Elements:
    """A vector that is not in memory: its length, and how to work out the element at an index."""

    length: Number
    at: Callable[[Number, bytes], Number]  # one float or, if the type asks for it, a pair
    pairs: bool


Value = Number | View | Elements


def constant(value: float) -> Number:
    if isinstance(value, int):
        return Number(I32, wasm.int_constant(int(value)))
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
        self.emit(as_type(number, local.type) + b"\x21" + local.code[1:])

    def operate(self, operation: str, *operands: Number) -> Number:
        whole = all(each.type == I32 for each in operands)
        if whole and operation in ("minimum", "maximum"):
            a, b = operands
            test = self.operate("lt" if operation == "minimum" else "gt", a, b)
            return self.local(I32, a.code + b.code + test.code + wasm.SELECT)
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
        return self.operate("add", view.pointer, self.operate("multiply", words, constant(8)))

    def item(self, view: View, index: Number) -> Number | View:
        address = self.address(view, index)
        if view.width:
            return View(address, view.width)
        return self.load(address, F64)

    def store(self, view: View, index: Number, number: Number, kind: bytes = F64) -> None:
        store = wasm.STORE_PAIR if kind == PAIR else wasm.store_float()
        self.emit(self.address(view, index).code + as_type(number, kind) + store)

    def load(self, address: Number, kind: bytes) -> Number:
        return self.local(
            kind, address.code + (wasm.LOAD_PAIR if kind == PAIR else wasm.load_float())
        )

    def flat(self, view: View) -> View:
        if view.width is None:
            return view
        return View(view.pointer, self.operate("multiply", view.length, view.width))

    def element(self, value: Value, index: Number, kind: bytes = F64) -> Number:
        if isinstance(value, Number):
            return value
        if isinstance(value, Elements):
            return value.at(index, kind)
        return self.load(self.address(View(value.pointer, value.length), index), kind)

    def elementwise(self, operation: str, *operands: Value) -> Value:
        lengths = [self.length(each) for each in operands if not isinstance(each, Number)]

        def at(index: Number, kind: bytes) -> Number:
            return self.operate(operation, *(self.element(each, index, kind) for each in operands))

        pairs = operation in wasm.PAIRED and all(map(_comes_in_pairs, operands))
        return Elements(lengths[0], at, pairs) if lengths else at(constant(0), F64)

    def length(self, value: View | Elements) -> Number:
        return self.flat(value).length if isinstance(value, View) else value.length

    def fill(self, target: View, value: Value) -> None:
        """Two at a time where the value is worked out, which is where the time goes."""
        target = self.flat(target)
        paired = constant(0)
        if isinstance(value, Elements) and value.pairs:
            paired = self.operate("and", target.length, constant(-2))
            with self.count(constant(0), paired, 2) as index:
                self.store(target, index, self.element(value, index, PAIR), PAIR)
        with self.count(paired, target.length) as index:
            self.store(target, index, self.element(value, index))

    def reduce(self, operation: str, value: Value, initial: Number | None = None) -> Number:
        assert not isinstance(value, Number)
        total = self.copy(initial or constant(0.0 if operation == "add" else -inf))
        with self.count(constant(0), self.length(value)) as index:
            self.assign(total, self.operate(operation, total, self.element(value, index)))
        return total

    def product(self, left: Value, right: Value) -> Value:
        """left @ right, where at most one is a matrix."""
        if isinstance(left, View) and left.width:
            return Elements(
                left.length, lambda row, _: self._dot(self.item(left, row), right), False
            )
        if isinstance(right, View) and right.width:
            return Elements(right.width, partial(self._column_sum, left, right), True)
        return self._dot(left, right)

    def _column_sum(self, weights: Value, matrix: View, column: Number, kind: bytes) -> Number:
        assert matrix.width is not None
        total = self.local(kind, as_type(constant(0.0), kind))
        address = self.address(View(matrix.pointer, matrix.width), column)
        stride = self.operate("multiply", matrix.width, constant(8))
        with self.count(constant(0), matrix.length) as row:
            term = self.operate("multiply", self.load(address, kind), self.element(weights, row))
            self.assign(total, self.operate("add", total, term))
            self.assign(address, self.operate("add", address, stride))
        return total

    def _dot(self, left: Value, right: Value) -> Number:
        return self.reduce("add", self.elementwise("multiply", left, right))


def _comes_in_pairs(value: Value) -> bool:
    return value.pairs if isinstance(value, Elements) else True
