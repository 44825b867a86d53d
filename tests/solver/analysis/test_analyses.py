"""Inverse dynamics, the mass matrix, diagnosis and runs that fail."""

from dataclasses import replace

import numpy as np
import pytest

from support import cases, machines
from support.mechanisms import (
    ORIGIN,
    G,
    chain,
    coupled_cranks,
    driven,
    four_bar,
    hinge,
    lump,
    meet,
    rod,
)
from trunnion import TrunnionError
from trunnion.solver.analysis.diagnosis import diagnose
from trunnion.solver.analysis.inverse import inverse_dynamics, mass_matrix
from trunnion.solver.analysis.simulation import RunError, Simulation, simulate
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.coordinates import COORDINATES
from trunnion.solver.multibody.joints import Joint
from trunnion.solver.spatial.values import GROUND


def test_the_mass_matrix_of_a_double_pendulum_is_the_textbooks(backend):
    bodies = (Body("upper", 2.0, (1.0, 0.0, 0.0)), Body("lower", 3.0, (1.5, 0.0, 0.0)))
    joints = (hinge("top", GROUND, "upper", ORIGIN), hinge("elbow", "upper", "lower", (1, 0, 0)))

    result = mass_matrix(Mechanism(bodies=bodies, joints=joints), {"elbow": 0.7}, backend=backend)

    coupling = 3.0 * (0.25 + 0.5 * np.cos(0.7))
    assert result.coordinates == ("top", "elbow")
    assert result.matrix == pytest.approx(
        np.array([[4.25 + 2 * coupling, coupling], [coupling, 0.75]]), rel=1e-7
    )


def test_the_mass_matrix_of_a_loop_has_one_row_a_freedom():
    result = mass_matrix(coupled_cranks(2), coordinates=["A1:crank1"])

    assert result.matrix == pytest.approx(np.array([[0.09 * (2 / 3 + 2e-4 + 1)]]))
    with pytest.raises(TrunnionError, match="needs 1 independent"):
        mass_matrix(coupled_cranks(2), coordinates=["A0:crank0", "A1:crank1"])


@pytest.mark.parametrize("seed", range(3))
def test_inverse_dynamics_agrees_with_the_mass_matrix(seed):
    mechanism = machines.random_mechanism(seed, count=3)
    names = [(joint.name, name) for joint in mechanism.joints for name in COORDINATES[joint.type]]
    q, u, a = (
        dict(zip(names, row, strict=True))
        for row in np.random.default_rng(seed).normal(0, 0.3, (3, len(names)))
    )

    accelerated, coasting = inverse_dynamics(mechanism, q, u, a), inverse_dynamics(mechanism, q, u)

    result = mass_matrix(mechanism, q)
    difference = [accelerated.efforts[each] - coasting.efforts[each] for each in result.coordinates]
    assert difference == pytest.approx(result.matrix @ list(a.values()), abs=1e-7)
    assert accelerated.unique


def test_a_swung_rod_loads_its_pin_as_theory_says(backend):
    loads = inverse_dynamics(
        chain(1), speeds={"P0:link0": 4.0}, accelerations={"P0:link0": 3.0}, backend=backend
    )

    torque = 3.0 * (1 / 3 + 1e-4) - G / 2
    assert loads.efforts["P0:link0"] == pytest.approx(torque)
    assert loads.reactions["P0:link0"] == pytest.approx([-8.0, 0, G - 1.5, 0, torque, 0], abs=1e-9)


def test_two_bearings_share_a_load_by_least_norm_and_that_is_said():
    bearings = tuple(
        Joint(f"bearing{x}", "spherical", GROUND, "shaft", (x, 0.0, 0.0)) for x in (0.0, 4.0)
    )
    shaft = Mechanism((3.0, 0.0, -8.0), 1.0, (lump("shaft", (1, 0, 0)),), bearings)

    loads = inverse_dynamics(shaft)

    assert loads.reactions["bearing0.0"][:3] == pytest.approx([-1.5, 0, 6], abs=1e-9)
    assert loads.reactions["bearing4.0"][:3] == pytest.approx([-1.5, 0, 2], abs=1e-9)
    assert not loads.unique
    assert "least norm" in loads.notes[0]


def test_drives_that_agree_share_the_effort():
    both = driven(driven(coupled_cranks(2, duration=0.2), "A0:crank0", 1.0), "A1:crank1", 1.0)

    start = simulate(both).at(0.0)

    assert start.effort("A0:crank0") == pytest.approx(-G * 0.3 * np.cos(1.0))
    assert start.effort("A1:crank1") == pytest.approx(start.effort("A0:crank0"))


@pytest.mark.parametrize(
    ("name", "freedoms", "redundant"),
    [
        ("bricard", 1, 1),
        ("double_four_bar", 1, 6),
        ("andrews_squeezer", 1, 9),
        ("cardan_shaft", 1, 1),
        ("heavy_top", 3, 0),
        ("gear_rack", 1, 0),
    ],
)
def test_freedoms_and_redundant_rows_are_counted(name, freedoms, redundant, backend):
    diagnosis = diagnose(cases.in_float32(cases.load(name)[0]), backend)

    assert (diagnosis.freedoms, diagnosis.redundant, diagnosis.problems) == (
        freedoms,
        redundant,
        (),
    )


def test_a_skewed_hinge_locks_the_loop_and_is_named():
    mechanism = four_bar()
    skewed = replace(
        mechanism,
        joints=(*mechanism.joints[:-1], replace(mechanism.joints[-1], axis=(0.3, 1.0, 0.0))),
    )

    assert diagnose(skewed).freedoms == 0
    assert "C:coupler" in diagnose(skewed).locked
    with pytest.raises(TrunnionError, match="'A:crank' cannot move the mechanism, which is locked"):
        simulate(driven(skewed, "A:crank", 1.0))


def test_drives_in_conflict_are_both_named(backend):
    with pytest.raises(TrunnionError, match="conflict") as caught:
        simulate(driven(driven(four_bar(), "A:crank", 1.0), "D:rocker", 5.0), backend)

    assert set(caught.value.items) == {"A:crank", "D:rocker"}


def test_a_loop_that_cannot_close_says_by_how_much(backend):
    tie = Joint(
        "tie", "distance", GROUND, "arm", (3.0, 0.0, 0.0), point2=(0.0, 0.0, 1.0), length=1.5
    )
    arm = Mechanism(
        bodies=(rod("arm", ORIGIN, (0, 0, 1)),), joints=(hinge("foot", GROUND, "arm", ORIGIN), tie)
    )

    with pytest.raises(
        TrunnionError, match=r"'tie' and 'foot' cannot close: it stays open by 0\.5\d* m"
    ):
        simulate(arm, backend)


def test_a_dead_point_is_named_with_its_time_and_the_motion_is_kept(backend):
    with pytest.raises(RunError, match="'D:rocker' runs into a dead point at") as caught:
        simulate(driven(four_bar(duration=3.0), "D:rocker", 0.5), backend)

    x, z = meet(0.3 * np.array([np.cos(1.0), np.sin(1.0)]), 1.0, (0.9, 0), 0.7)
    stretched = meet(np.zeros(2), 1.3, (0.9, 0), 0.7)
    swing = np.arctan2(z, x - 0.9) - np.arctan2(stretched[1], stretched[0] - 0.9)
    motion = caught.value.motion
    assert motion.end == pytest.approx(swing / 0.5, rel=1e-5)
    assert motion.at(motion.end / 2).coordinate("D:rocker") == pytest.approx(swing / 2, rel=1e-5)


def test_a_simulation_reports_rising_progress_in_slices():
    simulation = Simulation(chain(3, duration=0.5), "numpy")

    shares = [simulation.advance()]
    while shares[-1] < 1.0:
        shares.append(simulation.advance())

    assert shares == sorted(shares)
    assert simulation.motion().end == 0.5


def test_too_many_connected_bodies_are_refused():
    with pytest.raises(TrunnionError, match=r"5,001 bodies .* the limit is 5,000"):
        simulate(chain(5001))
