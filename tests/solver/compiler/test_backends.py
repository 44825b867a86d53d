"""Which back end runs, by the wasmtime that Python would import."""

import subprocess
import sys

import pytest

from trunnion import TrunnionError
from trunnion.solver.compiler import backends


def test_an_old_wasmtime_gives_way_to_numpy(tmp_path, monkeypatch, request):
    (tmp_path / "wasmtime-44.0.0.dist-info").mkdir()
    (tmp_path / "wasmtime").mkdir()
    (tmp_path / "wasmtime" / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "wasmtime", raising=False)
    backends.wasm_problem.cache_clear()
    request.addfinalizer(backends.wasm_problem.cache_clear)

    assert backends.choose_backend("auto") == "numpy"
    with pytest.raises(TrunnionError, match="needs wasmtime 45 or newer, and version 44 is"):
        backends.choose_backend("wasm")


FORKING = """
import os, signal, sys
from trunnion.solver.compiler.wasm import binary, compiling

module = binary.Module({}, 1)
for _ in range(50):
    module.add(binary.Function())
compiling.machine_code_of(module.encode())
if not os.fork():
    signal.alarm(20)
    os._exit(0 if compiling.machine_code_of(module.encode()) else 1)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there does multiprocessing fork")
def test_a_forked_process_compiles_without_the_threads_that_it_has_lost():
    assert subprocess.run([sys.executable, "-c", FORKING], check=False).returncode == 0
