"""Writes one wasm function, a value at a time. It knows arrays and loops, but no Python syntax."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import binary as wasm
from .binary import F64, I32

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
    at: Callable[[Number], Number]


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
        return self.local(F64, address.code + wasm.load_float())

    def store(self, view: View, index: Number, number: Number) -> None:
        self.emit(self.address(view, index).code + as_type(number, F64) + wasm.store_float())

    def flat(self, view: View) -> View:
        if view.width is None:
            return view
        return View(view.pointer, self.operate("multiply", view.length, view.width))

    def element(self, value: Value, index: Number) -> Number:
        if isinstance(value, Number):
            return value
        if isinstance(value, Elements):
            return value.at(index)
        address = self.address(View(value.pointer, value.length), index)
        return self.local(F64, address.code + wasm.load_float())

    def elementwise(self, operation: str, *operands: Value) -> Value:
        lengths = [self.length(each) for each in operands if not isinstance(each, Number)]

        def at(index: Number) -> Number:
            return self.operate(operation, *(self.element(each, index) for each in operands))

        return Elements(lengths[0], at) if lengths else at(constant(0))

    def length(self, value: View | Elements) -> Number:
        return self.flat(value).length if isinstance(value, View) else value.length

    def fill(self, target: View, value: Value) -> None:
        target = self.flat(target)
        with self.count(constant(0), target.length) as index:
            self.store(target, index, self.element(value, index))

    def reduce(self, operation: str, value: Value, initial: float) -> Number:
        assert not isinstance(value, Number)
        total = self.copy(constant(initial))
        with self.count(constant(0), self.length(value)) as index:
            self.assign(total, self.operate(operation, total, self.element(value, index)))
        return total

    def product(self, left: Value, right: Value) -> Value:
        """left @ right, where at most one is a matrix."""
        if isinstance(left, View) and left.width:
            return Elements(left.length, lambda row: self._dot(self.item(left, row), right))
        if isinstance(right, View) and right.width:
            width = right.width

            def column(index: Number) -> Elements:
                top = View(self.address(View(right.pointer, width), index), right.length, width)
                return Elements(right.length, lambda row: self._first(top, row))

            return Elements(width, lambda index: self._dot(column(index), left))
        return self._dot(left, right)

    def _first(self, matrix: View, row: Number) -> Number:
        return self.local(F64, self.address(matrix, row).code + wasm.load_float())

    def _dot(self, left: Value, right: Value) -> Number:
        return self.reduce("add", self.elementwise("multiply", left, right), 0.0)
