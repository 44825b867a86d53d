"""Compiles modules with wasmtime, and gives them memory to run in."""

import atexit
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np
import wasmtime

from ..routines import Workspace
from . import binary as wasm
from . import keeping
from .translator import Translator

Handle = TypeVar("Handle", wasmtime.Engine, wasmtime.Module, wasmtime.Store)
CompiledModule = wasmtime.Module
_SOLVER = __name__.rsplit(".", 3)[0]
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
def _engine(optimisation: str) -> wasmtime.Engine:
    config = wasmtime.Config()
    config.cranelift_opt_level = optimisation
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


def pages(words: int) -> int:
    return -(-8 * words // wasm.PAGE_BYTES)


def kernel_names(workspace: type[Workspace]) -> list[str]:
    return [name for name, (kind, _) in workspace.fields.items() if kind == "Call"]


def compiled_as_written(code: bytes) -> CompiledModule:
    """The optimiser would only undo a kernel's plan for the registers. It is set by the engine."""
    machine_code = CompiledModule(_engine("none"), code).serialize()
    return _tracked(CompiledModule.deserialize(_engine("speed"), machine_code))


@cache
def library(routines: tuple[Callable[..., Any], ...], workspace: Any = Workspace) -> CompiledModule:
    """Exports the routines in order, and imports the workspace's kernels.

    They read all sizes from the header, so one module serves every layout.
    """
    parts: list[Any] = [workspace, *routines]
    name = " ".join(f"{each.__module__}.{each.__name__}" for each in parts)
    can_be_kept = all(each.__module__.startswith(_SOLVER) for each in parts)
    if can_be_kept and (kept := keeping.read(name)):
        with suppress(wasmtime.WasmtimeError):  # it is for another wasmtime or processor
            return _tracked(CompiledModule.deserialize(_engine("speed"), kept))
    imports = {each: wasm.Function() for each in kernel_names(workspace)}
    module = wasm.Module(imports, pages(workspace.header_end()))
    translator = Translator(module, workspace)
    module.exports = {str(n): translator.function(each)[0] for n, each in enumerate(routines)}
    compiled = _tracked(CompiledModule(_engine("speed"), module.encode()))
    if can_be_kept:
        keeping.write(name, bytes(compiled.serialize()))
    return compiled


@cache
def numbered_calls(count: int) -> CompiledModule:
    """Exports functions that each call the imported one with their own number."""
    module = wasm.Module({"": wasm.Function([wasm.I32])}, 0)
    for number in range(count):
        function = wasm.Function(code=[wasm.int_constant(number), wasm.call(0)])
        module.exports[str(number)] = module.add(function)
    return _tracked(CompiledModule(_engine("speed"), module.encode()))


class Sandbox:
    """A memory, all zero at first, and the modules that share it."""

    def __init__(self, words: int) -> None:
        self.store = _tracked(wasmtime.Store(_engine("speed")))
        limits = wasmtime.Limits(pages(words), pages(words))
        self._memory = wasmtime.Memory(self.store, wasmtime.MemoryType(limits))
        buffer = self._memory.get_buffer_ptr(self.store)
        buffer.store = self.store  # type: ignore[attr-defined]  # views of it keep the memory alive
        self.memory = np.frombuffer(buffer, dtype=np.float64)

    def add(self, module: CompiledModule, imports: Iterable[Any] = ()) -> dict[str, Any]:
        """Returns its exports. Call each with the store first."""
        instance = wasmtime.Instance(self.store, module, [self._memory, *imports])
        return dict(instance.exports(self.store))
