"""From wasm to machine code. As a script, it does that from its input to its output."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import wasmtime

_LOADED_IN = os.getpid()


def new_engine(optimisation: str) -> wasmtime.Engine:
    config = wasmtime.Config()
    config.cranelift_opt_level = optimisation
    # Its threads run no Python, and sleep between compiles. A forked process has lost them.
    config.parallel_compilation = os.getpid() == _LOADED_IN
    # Blender owns the signal handlers.
    config.signals_based_traps = False
    config.macos_use_mach_ports = False
    # Memory never grows, so it needs no room to grow into.
    config.memory_reservation = config.memory_reservation_for_growth = 0
    config.memory_guard_size = 0
    config.memory_may_move = True
    config.memory_init_cow = False
    return wasmtime.Engine(config)


def machine_code_of(code: bytes, optimisation: str = "none") -> bytes:
    """As it is written, since the optimiser would undo a kernel's plan for the registers."""
    with new_engine(optimisation) as engine, wasmtime.Module(engine, code) as module:
        return bytes(module.serialize())


class Elsewhere:
    """`machine_code_of` in a process of its own, since it cannot pause and no thread may run on."""

    def __init__(self, code: bytes, optimisation: str = "none") -> None:
        self._code, self._optimisation, self._process = code, optimisation, None
        with suppress(OSError), TemporaryFile() as given:
            given.write(code)
            given.seek(0)
            self._result = TemporaryFile()  # noqa: SIM115 - closed with this
            self._process = subprocess.Popen(
                [str(sys.executable), "-P", "-S", __file__, optimisation],
                stdin=given,
                stdout=self._result,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": str(Path(wasmtime.__file__).parents[1])},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def is_done(self) -> bool:
        return not self._process or self._process.poll() is not None

    def machine_code(self) -> bytes:
        """Made here after all, where no process may be started."""
        if not self._process or self._process.wait():
            return machine_code_of(self._code, self._optimisation)
        self._result.seek(0)
        return self._result.read()

    def __del__(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._result.close()


if __name__ == "__main__":
    sys.stdout.buffer.write(machine_code_of(sys.stdin.buffer.read(), sys.argv[1]))
