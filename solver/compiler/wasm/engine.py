"""Compiles routines with wasmtime, and gives modules memory to run in."""

import atexit
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np
import wasmtime

from .. import keeping
from ..background import is_in_background, pause
from ..naming import lasting_name
from ..routines import STAGE, MemoryLayout, Workspace
from . import binary as wasm
from .compiling import Elsewhere, machine_code_of, new_engine
from .translator import Translator

Handle = TypeVar("Handle", wasmtime.Engine, wasmtime.Module, wasmtime.Store)
Tool = TypeVar("Tool", bound=Workspace)
CompiledModule = wasmtime.Module
Routines = tuple[Callable[..., Any], ...]
TO_POINTER = wasm.TO_INT + wasm.int_constant(8) + wasm.INT["multiply"]
LONG = 20_000  # bytes of wasm: compiling more would hold Blender up
_handles: WeakSet[Any] = WeakSet()


def _tracked(handle: Handle) -> Handle:
    _handles.add(handle)
    return handle


@atexit.register
def _close_handles() -> None:
    """Left to Python's shutdown, they would be freed after wasmtime itself, with a traceback."""
    for handle in list(_handles):
        handle.close()


@cache
def _engine() -> wasmtime.Engine:
    return _tracked(new_engine("speed"))


def pages(words: int) -> int:
    return -(-8 * words // wasm.PAGE_BYTES)


def kernel_names(workspace: type[Workspace]) -> list[str]:
    return [name for name, (kind, _) in workspace.fields.items() if kind == "Call"]


def loaded(machine_code: bytes) -> CompiledModule:
    return _tracked(CompiledModule.deserialize(_engine(), machine_code))


def kept_module(name: str | None) -> CompiledModule | None:
    if name and (machine_code := keeping.read(name)):
        with suppress(wasmtime.WasmtimeError):  # it is for another wasmtime or processor
            return loaded(machine_code)
    return None


def _compiled(key: Any, write: Callable[[], wasm.Module]) -> CompiledModule:
    name = lasting_name(key)
    if module := kept_module(name):
        return module
    code = write().encode()
    if len(code) > LONG and is_in_background():
        compiling = Elsewhere(code, "speed")
        while not compiling.is_done:
            time.sleep(0.002)
            pause()
        machine_code = compiling.machine_code()
    else:
        pause()
        machine_code = machine_code_of(code, "speed")
    if name:
        keeping.write(name, machine_code)
    return loaded(machine_code)


@cache
def library(routines: Routines, workspace: Any = Workspace) -> CompiledModule:
    """Exports the routines in order, and imports the workspace's kernels.

    They read all sizes from the header, so one module serves every layout.
    """

    def write() -> wasm.Module:
        imports = {each: wasm.Function() for each in kernel_names(workspace)}
        module = wasm.Module(imports, pages(workspace.header_end()))
        translator = Translator(module, workspace)
        module.exports = {str(n): translator.function(each)[0] for n, each in enumerate(routines)}
        return module

    return _compiled((workspace, routines), write)


@cache
def queries(routines: Routines) -> CompiledModule:
    """Exports one function, which answers the query that is on the stage."""

    def staged(place: int) -> bytes:
        return wasm.int_constant(0) + wasm.load_float(8 * (STAGE + place))

    def write() -> wasm.Module:
        module = wasm.Module({}, 1)
        translator, code = Translator(module), []
        for number, (index, function) in enumerate(map(translator.function, routines)):
            code += [staged(0), wasm.float_constant(number), wasm.FLOAT["eq"], wasm.IF]
            code += [staged(1), TO_POINTER, staged(2), wasm.TO_INT]
            code += [*map(staged, range(3, 1 + len(function.parameters))), wasm.call(index)]
            for place in reversed(range(len(function.results))):
                store = wasm.store_float(8 * (STAGE + place))
                code += [wasm.put(0), wasm.int_constant(0), wasm.get(0), store]
            code += [wasm.RETURN, wasm.END]
        module.exports["query"] = module.add(wasm.Function(locals=[(1, wasm.F64)], code=code))
        return module

    return _compiled(("queries", routines), write)


@cache
def numbered_calls(count: int) -> CompiledModule:
    """Exports functions that each call the imported one with their own number."""

    def write() -> wasm.Module:
        module = wasm.Module({"": wasm.Function([wasm.I32])}, 0)
        for number in range(count):
            function = wasm.Function(code=[wasm.int_constant(number), wasm.call(0)])
            module.exports[str(number)] = module.add(function)
        return module

    return _compiled(("numbered calls", count), write)


class Sandbox:
    """A memory, all zero at first, and the modules that share it."""

    def __init__(self, words: int) -> None:
        self.store = _tracked(wasmtime.Store(_engine()))
        limits = wasmtime.Limits(pages(words), pages(words))
        self._memory = wasmtime.Memory(self.store, wasmtime.MemoryType(limits))
        buffer = self._memory.get_buffer_ptr(self.store)
        buffer.store = self.store  # type: ignore[attr-defined]  # views of it keep the memory alive
        self.memory = np.frombuffer(buffer, dtype=np.float64)

    def add(self, module: CompiledModule, imports: Iterable[Any] = ()) -> list[Any]:
        """Returns its exports, in order. Call each with the store first."""
        instance = wasmtime.Instance(self.store, module, [self._memory, *imports])
        return list(instance.exports(self.store).values())


def tool(workspace: type[Tool], routines: Routines, shapes: dict[str, Any]) -> Tool:
    """A workspace in a sandbox of its own, for routines that call no kernel."""
    layout = MemoryLayout(workspace, routines, shapes)
    sandbox = Sandbox(layout.end)
    entries = dict(zip(routines, sandbox.add(library(routines, layout.workspace)), strict=True))  # type: ignore[arg-type]
    work = workspace(layout, sandbox.memory)
    vars(work).update(call=lambda routine: entries[routine](sandbox.store))
    return work
