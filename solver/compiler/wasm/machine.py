"""Runs a workspace's routines and kernels in wasm. Kernels are compiled once that pays."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from ..routines import MemoryLayout, Workspace
from ..tape import KernelFamily, Tape
from .engine import (
    CompiledModule,
    Sandbox,
    compiled_as_written,
    kernel_names,
    library,
    numbered_calls,
    pages,
)
from .interpreter import interpret_kernel, script_of
from .kernels import PREPARE, called_routines, write_kernels

BREAK_EVEN = 4000  # calls of an interpreted kernel that take about as long as compiling it


class WasmProgram:
    def __init__(self, layout: MemoryLayout, tape: Tape, families: list[KernelFamily]) -> None:
        self.layout = layout
        self.routines = called_routines(tape)
        self._source: tuple[Tape, list[KernelFamily]] | None = (tape, families)
        schedules = {name: each for family in families for name, each in family.items()}
        self.script = script_of(tape, list(schedules.values()), layout.end)
        self.names = list(schedules)
        self.end = self.script.end + self.script.words if self.script else layout.end
        self._compiling = Lock()  # a run in the background may be at it
        self.calls = 0.0  # so far, in all workspaces

    @property
    def is_interpreted(self) -> bool:
        return bool(self.script and self._source and self.calls < BREAK_EVEN)

    @property
    def module(self) -> CompiledModule:
        with self._compiling:
            if self._source:
                first, (count,) = self.layout.arrays["numbers"]
                constant = range(first, first + count)
                code = write_kernels(*self._source, constant, pages(self.layout.end))
                self._module, self._source = compiled_as_written(code), None
        return self._module

    def start(self, words: int) -> Workspace:
        sandbox = Sandbox(words)
        work = self.layout.workspace(self.layout, sandbox.memory)
        machine = _Machine(self, sandbox)
        vars(work).update(call=machine.call, expect=machine.expect, prepare=machine.prepare)
        return work


class _Machine:
    def __init__(self, program: WasmProgram, sandbox: Sandbox) -> None:
        self._program = program
        self._sandbox = sandbox
        self._prepare: Any = None
        self._use(self._interpreted() if program.is_interpreted else self._compiled())

    def call(self, routine: Callable[[Any], Any]) -> Any:
        return self._entries[routine](self._sandbox.store)

    def prepare(self) -> None:
        if self._prepare:
            self._prepare(self._sandbox.store)

    def expect(self, calls: float, made: float = 0.0) -> None:
        self._program.calls += made
        if not self._prepare and (self._program.calls + calls > BREAK_EVEN):
            self._use(self._compiled())
            self.prepare()

    def _interpreted(self) -> dict[str, Any]:
        assert self._program.script
        self._program.script.write(self._sandbox.memory)
        interpreter = self._sandbox.add(library((interpret_kernel,)))
        exports = self._sandbox.add(numbered_calls(len(self._program.names)), interpreter.values())
        return dict(zip(self._program.names, exports.values(), strict=True))

    def _compiled(self) -> dict[str, Any]:
        called = self._sandbox.add(library(self._program.routines))
        exports = self._sandbox.add(self._program.module, called.values())
        self._prepare = exports[PREPARE]
        return exports

    def _use(self, kernels: dict[str, Any]) -> None:
        layout: Any = self._program.layout
        imports = [kernels[name] for name in kernel_names(layout.workspace)]
        exports = self._sandbox.add(library(layout.routines, layout.workspace), imports)
        self._entries = dict(zip(layout.routines, exports.values(), strict=True))
