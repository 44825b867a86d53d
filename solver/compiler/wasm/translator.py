"""Translates routines (see `routines`) from their Python source to wasm functions."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from ..background import pause
from ..routines import HEADER, STAGE_END, Workspace
from . import binary as wasm
from . import elementary
from .binary import F64, I32
from .emitter import Emitter, Number, View, as_type, constant
from .intrinsics import ELEMENTARY, ELEMENTWISE, EXTREMES, INTRINSICS
from .sources import definition_of, is_short, statements_of

_TYPES = {"float": F64, "int": I32, "bool": I32}
_ARRAY_PARTS = {"Floats": 2, "Matrix": 3, "Indices": 2}
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "quotient",
    ast.Mod: "remainder",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.Gt: "gt",
    ast.LtE: "le",
    ast.GtE: "ge",
}


def _view(kind: str, parts: list[Number]) -> View:
    width = parts[2] if len(parts) > 2 else None
    return View(parts[0], parts[1], width, I32 if kind == "Indices" else F64)


class Translator:
    """Adds routines, and all that they call, to a module."""

    def __init__(self, module: wasm.Module, workspace: type[Workspace] = Workspace) -> None:
        self.module = module
        self.workspace = workspace
        self._functions: dict[Any, tuple[int, wasm.Function]] = {}
        self._arrays: dict[int, View] = {}

    def function(self, routine: Callable[..., Any]) -> tuple[int, wasm.Function]:
        routine = getattr(routine, "portable", routine)
        if routine not in self._functions:
            function = wasm.Function()
            self._functions[routine] = (self.module.add(function), function)
            _Body(self, function, routine.__globals__).translate(definition_of(routine))
        return self._functions[routine]

    def array(self, array: np.ndarray) -> View:
        if id(array) not in self._arrays:
            assert self.workspace is not Workspace, "a query keeps its arrays in its data"
            data = self.module.data
            self._arrays[id(array)] = _view(
                "Floats", list(map(constant, (8 * STAGE_END + len(data), *array.shape)))
            )
            data += array.astype("<f8").tobytes()
            assert len(data) <= 8 * (HEADER - STAGE_END), (
                "the routines' constant arrays outgrew their room"
            )
        return self._arrays[id(array)]


class _Body(Emitter):
    """One method for each kind of syntax. Expressions give a Value, or else a Python object."""

    def __init__(self, owner: Translator, function: wasm.Function, names: dict[str, Any]) -> None:
        super().__init__(function)
        self._owner = owner
        self._globals = names
        self._variables: dict[str, Any] = {}

    def translate(self, definition: ast.FunctionDef) -> None:
        for argument in definition.args.args:
            kind = ast.unparse(argument.annotation or argument)
            if kind in _TYPES:
                self._variables[argument.arg] = self.parameter(_TYPES[kind])
            elif kind in _ARRAY_PARTS:
                parts = [self.parameter(I32) for _ in range(_ARRAY_PARTS[kind])]
                self._variables[argument.arg] = _view(kind, parts)
            else:
                self._variables[argument.arg] = self._owner.workspace
        names = [each.id for each in ast.walk(definition.returns) if isinstance(each, ast.Name)]  # type: ignore[arg-type]
        self.function.results = [_TYPES[name] for name in names if name != "tuple"]
        self._run(statements_of(definition))
        if self.function.results:
            self.emit(wasm.UNREACHABLE)

    def _run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            pause()
            try:
                self._visit(statement)
            except (AttributeError, KeyError, TypeError) as error:
                where = f"{self._globals['__name__']}, line {statement.lineno}"
                raise NotImplementedError(f"cannot translate {where}: {error!r}") from error

    def _visit(self, node: ast.AST) -> Any:
        return getattr(self, f"_{type(node).__name__.lower()}")(node)

    # Statements

    def _expr(self, node: ast.Expr) -> None:
        self._visit(node.value)

    def _assign(self, node: ast.Assign) -> None:
        (target,) = node.targets
        self._set(target, self._visit(node.value))

    def _augassign(self, node: ast.AugAssign) -> None:
        old = self._visit(node.target)
        new = self.elementwise(_OPERATORS[type(node.op)], old, self._visit(node.value))
        if isinstance(old, View):
            self.fill(old, new)
        else:
            self._set(node.target, new)

    def _set(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Tuple):
            for each, member in zip(target.elts, value, strict=True):
                self._set(each, member)
        elif isinstance(target, ast.Name):
            self._bind(target.id, value)
        elif isinstance(target, ast.Attribute):
            kind, address = self._owner.workspace.fields[target.attr]
            store = wasm.store_float if kind == "float" else wasm.store_int
            self.emit(constant(0).code + as_type(value, _TYPES[kind]) + store(8 * address))
        elif isinstance(target, ast.Subscript):
            view, index = self._last_index(target)
            if isinstance(index, ast.Slice) or view.width:
                self.fill(self._index(view, index), value)
            else:
                self.store(view, self._visit(index), [value])
        else:
            raise TypeError(target)

    def _bind(self, name: str, value: Number | View) -> None:
        parts = [value] if isinstance(value, Number) else value.parts
        if name not in self._variables:
            fresh = [self.local(part.type) for part in parts]
            if isinstance(value, Number):
                self._variables[name] = fresh[0]
            else:
                self._variables[name] = _view("Indices" if value.type == I32 else "Floats", fresh)
        variable = self._variables[name]
        targets = [variable] if isinstance(variable, Number) else variable.parts
        for local, part in zip(targets, parts, strict=True):
            self.assign(local, part)

    def _if(self, node: ast.If) -> None:
        with self.block(as_type(self._visit(node.test), I32) + wasm.IF):
            self._run(node.body)
            if node.orelse:
                self.emit(wasm.ELSE)
                self._run(node.orelse)

    def _while(self, node: ast.While) -> None:
        with self.block(wasm.BLOCK, "break"), self.block(wasm.LOOP, "continue"):
            self.jump("break", self._not(self._visit(node.test)))
            self._run(node.body)
            self.jump("continue")

    def _for(self, node: ast.For) -> None:
        if not isinstance(node.iter, ast.Call) or self._visit(node.iter.func) is not range:
            raise TypeError("only range can be looped over")
        bounds = [self._visit(each) for each in node.iter.args[:2]]
        start, stop = bounds if len(bounds) == 2 else (constant(0), bounds[0])
        step = self._visit(node.iter.args[2]).known if len(node.iter.args) == 3 else 1
        with self.count(start, stop, step) as index:
            self._set(node.target, index)
            self._run(node.body)

    def _break(self, node: ast.Break) -> None:
        self.jump("break")

    def _continue(self, node: ast.Continue) -> None:
        self.jump("continue")

    def _return(self, node: ast.Return) -> None:
        value = self._visit(node.value) if node.value else []
        values = value if isinstance(value, list) else [value]
        pairs = zip(values, self.function.results, strict=True)
        self.emit(b"".join(as_type(*pair) for pair in pairs) + wasm.RETURN)

    # Expressions

    def _lift(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self._owner.array(value)
        return constant(value) if isinstance(value, (int, float)) else value

    def _constant(self, node: ast.Constant) -> Any:
        return self._lift(node.value)

    def _name(self, node: ast.Name) -> Any:
        if node.id in self._variables:
            return self._variables[node.id]
        return self._lift(self._globals.get(node.id, getattr(builtins, node.id, None)))

    def _tuple(self, node: ast.Tuple) -> list[Any]:
        values = map(self._visit, node.elts)
        return [self.copy(each) if isinstance(each, Number) else each for each in values]

    def _attribute(self, node: ast.Attribute) -> Any:
        owner = self._visit(node.value)
        if owner is not self._owner.workspace:
            return self._lift(getattr(owner, node.attr))
        kind, address = owner.fields[node.attr]
        origin = constant(0).code
        if kind == "Call":
            return self._owner.module.imported(node.attr)
        if kind in _ARRAY_PARTS:
            places = [8 * address + 4 * part for part in range(_ARRAY_PARTS[kind])]
            return _view(kind, [self.local(I32, origin + wasm.load_int(each)) for each in places])
        load = wasm.load_float if kind == "float" else wasm.load_int
        return self.local(_TYPES[kind], origin + load(8 * address))

    def _subscript(self, node: ast.Subscript) -> Any:
        return self._index(*self._last_index(node))

    def _last_index(self, node: ast.Subscript) -> tuple[View, ast.expr]:
        view = self._visit(node.value)
        if isinstance(node.slice, ast.Tuple):
            row, index = node.slice.elts
            if isinstance(row, ast.Slice):
                raise TypeError("columns cannot be sliced")
            return self._index(view, row), index
        return view, node.slice

    def _index(self, view: View, index: ast.expr) -> Any:
        if not isinstance(index, ast.Slice):
            places = self._visit(index)
            return (
                self.gather(view, places) if isinstance(places, View) else self.item(view, places)
            )
        start = self._visit(index.lower) if index.lower else constant(0)
        stop = self._visit(index.upper) if index.upper else view.length
        length = self.operate("subtract", stop, start)
        return replace(view, pointer=self.address(view, start), length=length)

    def _not(self, value: Number) -> Number:
        return self.local(I32, as_type(value, I32) + wasm.I32_EQZ)

    def _unaryop(self, node: ast.UnaryOp) -> Any:
        value = self._visit(node.operand)
        return (
            self._not(value) if isinstance(node.op, ast.Not) else self.elementwise("negate", value)
        )

    def _binop(self, node: ast.BinOp) -> Any:
        left, right = self._visit(node.left), self._visit(node.right)
        if isinstance(node.op, ast.MatMult):
            return self.product(left, right)
        if isinstance(node.op, ast.Pow):
            exponent = self.operate("multiply", right, self._invoke(elementary.log, [left]))
            return self._invoke(elementary.exp, [exponent])
        return self.elementwise(_OPERATORS[type(node.op)], left, right)

    def _compare(self, node: ast.Compare) -> Number:
        values = [self._visit(each) for each in (node.left, *node.comparators)]
        result = constant(1)
        for test, left, right in zip(node.ops, values, values[1:], strict=False):
            result = self.operate("and", result, self.operate(_OPERATORS[type(test)], left, right))
        return result

    def _boolop(self, node: ast.BoolOp) -> Number:
        result = self.copy(self._visit(node.values[0]))
        for operand in node.values[1:]:
            undecided = result if isinstance(node.op, ast.And) else self._not(result)
            with self.block(undecided.code + wasm.IF):
                self.assign(result, self._visit(operand))
        return result

    def _ifexp(self, node: ast.IfExp) -> Number:
        with self.block(as_type(self._visit(node.test), I32) + wasm.IF):
            result = self.copy(self._visit(node.body))
            self.emit(wasm.ELSE)
            self.assign(result, self._visit(node.orelse))
        return result

    def _call(self, node: ast.Call) -> Any:
        function = self._visit(node.func)
        arguments = [self._visit(each) for each in node.args]
        if isinstance(function, int):
            return self.emit(wasm.call(function))
        if function is abs and getattr(arguments[0], "type", None) == I32:
            return self.operate("greater", arguments[0], self.operate("negate", arguments[0]))
        if function in EXTREMES:
            return reduce(partial(self.operate, EXTREMES[function]), arguments)
        if function in ELEMENTWISE:
            return self.elementwise(ELEMENTWISE[function], *arguments)
        if function in INTRINSICS:
            return INTRINSICS[function](self, *arguments)
        if function in (np.sin, np.cos):
            return self.mapped(lambda x: self._invoke(ELEMENTARY[function], [x]), True, *arguments)
        return self._invoke(ELEMENTARY.get(function, function), arguments)

    def _invoke(self, routine: Callable[..., Any], arguments: list[Any]) -> Any:
        routine = getattr(routine, "portable", routine)
        if is_short(definition_of(routine)):
            return self._inline(routine, arguments)
        index, function = self._owner.function(routine)
        passed = [each for each in arguments if each is not self._owner.workspace]
        parts = [part for each in passed for part in getattr(each, "parts", [each])]
        pairs = zip(parts, function.parameters, strict=True)
        self.emit(b"".join(as_type(*pair) for pair in pairs) + wasm.call(index))
        results = [self.local(kind, b"") for kind in reversed(function.results)][::-1]
        return results[0] if len(results) == 1 else results

    def _inline(self, routine: Callable[..., Any], arguments: list[Any]) -> Any:
        """Given pairs, it works on pairs."""
        definition, outer = definition_of(routine), (self._globals, self._variables)
        self._globals, self._variables = routine.__globals__, {}
        for parameter, value in zip(definition.args.args, arguments, strict=True):
            if value is self._owner.workspace:
                self._variables[parameter.arg] = value
            elif ast.unparse(parameter.annotation or parameter) == "float" and value.type == I32:
                self._bind(parameter.arg, Number(F64, as_type(value, F64)))
            else:
                self._bind(parameter.arg, value)
        *steps, last = statements = statements_of(definition)
        self._run(steps if isinstance(last, ast.Return) else statements)
        result = isinstance(last, ast.Return) and last.value and self._visit(last.value)
        self._globals, self._variables = outer
        return result
