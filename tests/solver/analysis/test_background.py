from dataclasses import replace
from threading import Event, current_thread

import numpy as np
import pytest

from support.mechanisms import four_bar
from trunnion.scene.host.slices import finished
from trunnion.solver.analysis.simulation import Simulation, simulate, solving_in_background
from trunnion.solver.compiler.background import in_background
from trunnion.solver.elements.custom import CustomForce
from trunnion.solver.errors import TrunnionError
from trunnion.solver.simulator import part_run
from trunnion.solver.simulator.running import Run
from trunnion.solver.spatial.values import ZERO


def test_the_caller_gets_the_result_or_the_error():
    def fail():
        raise TrunnionError("no")

    assert finished(in_background(lambda: 7)) == 7
    with pytest.raises(TrunnionError, match="no"):
        finished(in_background(fail))


def test_work_that_is_dropped_while_it_waits_never_runs():
    started, release, ran = Event(), Event(), []
    slow = in_background(lambda: (started.set(), release.wait()))
    dropped = in_background(lambda: ran.append("dropped"))
    next(slow)
    started.wait()
    next(dropped)

    dropped.close()
    release.set()
    finished(in_background(lambda: ran.append("later")))

    assert ran == ["later"]


def test_a_simulation_gives_way_while_its_assembly_is_held_up(backend, monkeypatch):
    mechanism, release, assemble = four_bar(duration=0.2), Event(), part_run.Assembly
    expected = simulate(mechanism, backend)
    monkeypatch.setattr(part_run, "Assembly", lambda *given: release.wait() and assemble(*given))
    run = Simulation(mechanism, backend)

    try:
        assert [run.advance(), run.advance()] == [0.0, 0.0]
    finally:
        release.set()

    np.testing.assert_array_equal(run.motion().tracks[0].terms, expected.tracks[0].terms)


def test_dropping_a_simulation_ends_its_settling_and_frees_it(monkeypatch):
    started, dropped, slices, advance = Event(), Event(), [], Run.advance

    def counted(run, *arguments):
        started.set()
        dropped.wait()
        advance(run, *arguments)
        slices.append(run)

    monkeypatch.setattr(Run, "advance", counted)
    run = Simulation(replace(four_bar(), settle=True))
    run.advance()
    started.wait()

    del run
    dropped.set()
    finished(in_background(list))

    assert slices == []


def test_a_mechanism_with_a_custom_force_stays_on_the_calling_thread():
    plain = four_bar()
    custom = replace(plain, custom_forces=(CustomForce("push", "law", "crank", ZERO),))

    assert finished(solving_in_background(custom, current_thread)) is current_thread()
    assert finished(solving_in_background(plain, current_thread)) is not current_thread()
