"""Compiles and runs modules with wasmtime."""

import atexit
from functools import cache, partial
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np
import wasmtime

from ..routines import Layout, Routines, Workspace
from ..tape import Family, Tape
from . import binary as wasm
from .kernels import write_kernels
from .translator import Translator

Handle = TypeVar("Handle", wasmtime.Engine, wasmtime.Module, wasmtime.Store)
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
    config = wasmtime.Config()
    # Blender owns the threads and the signal handlers.
    config.parallel_compilation = False
    config.signals_based_traps = False
    config.macos_use_mach_ports = False
    # Memory never grows, so it needs no room to grow into.
    config.memory_reservation = config.memory_reservation_for_growth = 0
    config.memory_guard_size = 0
    config.memory_may_move = True
    config.memory_init_cow = False
    return _tracked(wasmtime.Engine(config))


def _pages(words: int) -> int:
    return -(-8 * words // wasm.PAGE_BYTES)


def _kernel_names(workspace: type[Workspace]) -> list[str]:
    return [name for name, (kind, _) in workspace.fields.items() if kind == "Call"]


@cache
def _routine_module(workspace: type[Workspace], routines: Routines) -> wasmtime.Module:
    """Routines read all sizes from the header, so one module serves every layout."""
    module = wasm.Module(_kernel_names(workspace), _pages(workspace.header_end()))
    translator = Translator(module, workspace)
    module.exports = {each.__name__: translator.function(each)[0] for each in routines}
    return _tracked(wasmtime.Module(_engine(), module.encode()))


class WasmProgram:
    def __init__(self, layout: Layout, tape: Tape, families: list[Family]) -> None:
        self._layout = layout
        module = wasm.Module([], 0)
        self.end = write_kernels(module, tape, families, layout.end)
        module.pages = _pages(self.end)
        self._module = _tracked(wasmtime.Module(_engine(), module.encode()))

    def start(self, words: int) -> Workspace:
        store = _tracked(wasmtime.Store(_engine()))
        limits = wasmtime.Limits(_pages(words), _pages(words))
        memory = wasmtime.Memory(store, wasmtime.MemoryType(limits))
        exports = wasmtime.Instance(store, self._module, [memory]).exports(store)
        kind: Any = self._layout.workspace
        kernels: dict[str, Any] = {name: exports[name] for name in _kernel_names(kind)}
        buffer = memory.get_buffer_ptr(store)
        buffer.store = store  # type: ignore[attr-defined]  # views of it keep the memory alive
        work = kind(self._layout, np.frombuffer(buffer, dtype=np.float64))
        for name, kernel in kernels.items():
            setattr(work, name, partial(kernel, store))
        module = _routine_module(kind, self._layout.routines)
        entries: Any = wasmtime.Instance(store, module, [memory, *kernels.values()]).exports(store)
        work.call = lambda routine: entries[routine.__name__](store)
        return work
