"""Contact that comes to rest, and that hands an impact on."""

from dataclasses import replace

import numpy as np
import pytest

from support.mechanisms import G, Y
from support.touching import FLOOR, GRID, ball, coasting, row_of_balls, speeds_of_row
from trunnion.formats.mechanism_file import read_mechanism, write_mechanism
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.contact.fitting import model_of
from trunnion.solver.elements.contact.shapes import Shape
from trunnion.solver.errors import TrunnionError
from trunnion.solver.spatial.values import Mesh

WASM, CENTRE = "wasm", (0.0, 0.0, 0.1)
BALL = ball(0.0)
ROLLER = Shape("roller", "cylinder", point=CENTRE, axis=Y, radius=0.1, length=0.3)
BY_EYE = np.array([0.0, 2e-4, -3e-4, 1e-6, -1e-5])


@pytest.mark.parametrize(
    ("shape", "floor", "inertia"), [(BALL, FLOOR, 1.4), (BALL, GRID, 1.4), (ROLLER, FLOOR, 1.5)]
)
def test_rolling_stops_when_and_where_it_should_and_never_creeps(shape, floor, inertia):
    time = 0.5 * inertia / (0.01 * G)
    motion = simulate(coasting(shape, floor, speed=0.5, duration=500.0), WASM)
    sample = motion.at([0.99 * time, 1.01 * time, time + 2.0, 500.0])
    assert sample.velocity("part", CENTRE)[:2, 0] == pytest.approx([0.005, 0.0], abs=2e-4)
    stopped, late = sample.position("part", CENTRE)[2:, 0]
    assert stopped == pytest.approx(0.5 * 0.5 * time, rel=1e-3)
    assert late == pytest.approx(stopped, abs=1e-9)


def test_spinning_stops_by_its_own_resistance():
    time = 5.0 * 0.4 * 0.1 / (0.03 * G)
    motion = simulate(coasting(BALL, spin=5.0, spinning=0.03, duration=9.0), WASM)
    spins = motion.at([0.5 * time, 0.99 * time, 9.0]).angular_velocity("part")[:, 2]
    assert spins[:2] == pytest.approx([2.5, 0.05], abs=2e-3)
    assert abs(spins[2]) < 1e-9


def test_a_ball_slows_on_either_back_end(backend):
    end = simulate(coasting(BALL, speed=0.5, rolling=0.1, duration=0.03), backend).at(0.03)
    assert 0.5 - end.velocity("part", CENTRE)[0, 0] == pytest.approx(0.003 * G / 1.4, rel=0.03)


def test_a_mesh_ball_stops_rolling_and_spinning():
    model = model_of(BALL, 1.0)
    centred = model.vertices - model.vertices.mean(axis=0) + CENTRE
    shape = Shape("ball", "mesh", mesh=Mesh(centred, model.triangles))
    motion = simulate(coasting(shape, speed=0.1, spin=2.0, duration=30.0), WASM)
    early, late = motion.at([10.0, 30.0]).displacement("part")
    assert early == pytest.approx(late, abs=1e-8)


def test_a_ball_stays_on_a_slope_only_below_its_resistance():
    held = simulate(coasting(BALL, tangent=0.0098, duration=500.0), WASM).at([2.0, 500.0])
    early, late = held.position("part", CENTRE)[:, 0]
    assert abs(early) < 1e-4
    assert late == pytest.approx(early, abs=1e-9)
    rolling = simulate(coasting(BALL, tangent=0.0102, duration=3.0), WASM).at([2.0, 3.0])
    gain = np.diff(rolling.velocity("part", CENTRE)[:, 0])
    assert gain == pytest.approx(0.0002 * G / 1.4, rel=0.01)


def test_resistances_survive_the_file_and_cannot_be_negative(tmp_path):
    mechanism = coasting(BALL, rolling=0.02, spinning=0.03)
    write_mechanism(mechanism, tmp_path / "ball.json")
    assert read_mechanism(tmp_path / "ball.json") == mechanism
    with pytest.raises(TrunnionError, match="Contact 'touch': rolling is negative"):
        simulate(coasting(BALL, rolling=-0.1))


@pytest.mark.parametrize("gaps", [0.0, BY_EYE], ids=["touching", "by eye"])
@pytest.mark.parametrize("struck", [1, 2])
@pytest.mark.parametrize("hanging", [True, False])
def test_as_many_balls_leave_a_row_as_strike_it(hanging, struck, gaps):
    speeds = speeds_of_row(row_of_balls(5, struck, gaps, hanging, speed=2.0), WASM) / 2.0
    # Those on the floor skid, and have lost up to this much to it by the end.
    skid = 0.0 if hanging else 0.5 * G * 0.01 / 2.0
    assert speeds[-struck:] == pytest.approx(1.0 - skid, abs=0.02)
    assert speeds[:-struck] == pytest.approx(0.0, abs=0.01)
    assert speeds.sum() == pytest.approx(struck * (1.0 - skid), rel=0.02)


def test_a_row_keeps_its_momentum_and_its_energy():
    row = replace(row_of_balls(hanging=False), gravity=(0.0, 0.0, 0.0))
    speeds = speeds_of_row(replace(row, contacts=row.contacts[:1]), WASM)
    assert speeds.sum() == pytest.approx(1.0, abs=1e-9)
    assert speeds @ speeds == pytest.approx(1.0, abs=1e-4)
    assert speeds[-1] > 0.999
