from threading import Event

import numpy as np
import pytest

from support.mechanisms import four_bar
from trunnion.solver import simulation
from trunnion.solver.background import in_background
from trunnion.solver.errors import TrunnionError
from trunnion.solver.simulation import Simulation, simulate


def finished(job):
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value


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
    mechanism, release, assemble = four_bar(duration=0.2), Event(), simulation.Assembly
    expected = simulate(mechanism, backend)
    monkeypatch.setattr(simulation, "Assembly", lambda *given: release.wait() and assemble(*given))
    run = Simulation(mechanism, backend)

    try:
        assert [run.advance(), run.advance()] == [0.0, 0.0]
    finally:
        release.set()

    np.testing.assert_array_equal(run.motion().tracks[0].terms, expected.tracks[0].terms)
