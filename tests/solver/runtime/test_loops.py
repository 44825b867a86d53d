from dataclasses import replace

import numpy as np
import pytest

from support import figures, machines
from support.figures import sampled
from support.mechanisms import (
    chain,
    changed,
    coupled_cranks,
    driven,
    four_bar,
    hinge,
    linkage,
    lump,
    meet,
    widest_gap,
)
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.coupler import Coupler
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.joints import Drive
from trunnion.solver.runtime.stepping import turn_onto_rows
from trunnion.solver.simulator.assembly import Assembly
from trunnion.solver.spatial.values import GROUND


@pytest.mark.parametrize(("count", "one_rod"), [(2, False), (3, False), (3, True)])
@pytest.mark.parametrize("noise", [0.0, 1e-5])
@pytest.mark.parametrize("angle", [1.0, 0.0])
@pytest.mark.parametrize("coasting", [False, True])
def test_coupled_cranks_cross_flat_poses(count, one_rod, noise, angle, coasting):
    lag = figures.crank_lag("wasm", 20, count, one_rod, noise, angle, coasting)

    assert lag < (0.05 if noise else 1e-7)


@pytest.mark.parametrize(("angle", "coasting"), [(0.0, True), (1.0, False)])
def test_noisy_coupling_rods_cross_flat_poses_on_numpy(angle, coasting):
    assert figures.crank_lag("numpy", 1, 3, False, 1e-5, angle, coasting) < 0.05


def test_many_coupled_cranks_cross_flat_poses_together(backend):
    assert (
        figures.crank_lag(backend, 3 if backend == "wasm" else 1, 10, False, 1e-6, 1.0, False)
        < 0.05
    )


def test_a_flat_start_from_rest_takes_the_straightest_branch_and_says_so(backend):
    motion = simulate(coupled_cranks(3, 0.0, duration=0.3), backend)

    angles = [motion.at(0.3).coordinate(f"A{n}:crank{n}")[0] for n in range(3)]
    assert angles[0] > 1.0
    assert angles == pytest.approx([angles[0]] * 3, abs=1e-7)
    assert "starts flat" in motion.notes[0]


def test_a_flat_start_takes_the_crossed_branch_if_its_speeds_point_there():
    cranks = changed(coupled_cranks(2, 0.0, duration=0.2), "A0:crank0", speed=7.0)

    sample = simulate(changed(cranks, "A1:crank1", speed=-13.0)).at(0.2)

    assert sample.coordinate("A0:crank0")[0] > 0.5 > -0.5 > sample.coordinate("A1:crank1")[0]


def test_the_drive_torque_is_right_in_the_flat_pose(backend):
    sample = simulate(driven(coupled_cranks(2, 0.5, duration=1.0), "A0:crank0", 1.0), backend).at(
        [0.3, 0.5, 0.501]
    )

    assert sample.effort("A0:crank0") == pytest.approx(
        -9.81 * 0.6 * np.cos(0.5 - sample.times), rel=1e-5
    )


@pytest.mark.parametrize(("miss", "as_drawn"), [(4e-3, True), (3e-2, False)])
def test_a_linkage_that_misses_the_flat_pose_follows_its_exact_path(miss, as_drawn):
    uneven = four_bar(0.3, 1.0, 0.3 + miss, 1.0, duration=2.0, as_drawn=as_drawn)
    mechanism = driven(uneven, "A:crank", -2 * np.pi)

    sample = sampled(mechanism, "wasm")

    angle = 1.0 + 2 * np.pi * sample.times
    expected = meet(0.3 * np.c_[np.cos(angle), np.sin(angle)], 1.0, (1.0, 0.0), 0.3 + miss)
    tip = (expected[0, 0], 0.0, expected[0, 1])
    assert sample.position("rocker", tip)[:, ::2] == pytest.approx(expected, abs=1e-6)


def test_a_change_point_linkage_on_a_curved_branch_keeps_its_energy():
    spun = changed(four_bar(0.3, 0.9, 0.6, 0.6, duration=3.0), "A:crank", speed=20.0)

    sample = sampled(spun, "wasm")

    assert sample.coordinate("A:crank")[-1] > 6 * np.pi
    assert figures.energy_drift(sample) < 1e-3
    assert widest_gap(sample, spun) < 1e-4


@pytest.mark.parametrize("lengths", [(0.2, 0.005, 0.6, 0.8), (0.4, 0.01, 0.4, 0.794)])
def test_a_swerve_round_a_short_link_is_not_taken_for_a_flat_pose(lengths, backend):
    sample = sampled(four_bar(*lengths, angle=0.05, duration=0.4), backend)

    assert figures.energy_drift(sample) < 1e-6


def test_a_parallelogram_settles_in_its_flat_pose():
    sideways = replace(coupled_cranks(2, 0.5), gravity=(9.81, 0.0, 0.0), settle=True)

    sample = sampled(sideways, "wasm", 5)

    for crank in ("A0:crank0", "A1:crank1"):
        assert sample.coordinate(crank) == pytest.approx(0.5, abs=1e-6)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("crank", [0.15, 0.3, 0.6])
@pytest.mark.parametrize("angle", [0.02, 0.1])
def test_cranks_that_set_off_from_rest_near_flat_stay_together(count, crank, angle):
    """Settling leaves speeds that are only rounding error, and so point anywhere."""
    cranks = coupled_cranks(count, angle, crank, duration=0.5, settle=True)

    sample = sampled(changed(cranks, "A0:crank0", drive=Drive(3.0, max_effort=50.0)), "wasm", 20)

    assert sample.coordinate("A0:crank0")[-1] > 1.0
    assert sample.coordinate("A1:crank1") == pytest.approx(sample.coordinate("A0:crank0"), abs=1e-6)


def test_driven_parallelograms_that_are_exact_but_for_rounding_never_cross_over():
    for seed, (angle, crank, speed) in enumerate(np.random.default_rng(0).random((40, 3))):
        cranks = coupled_cranks(2, 0.1 + angle, 0.5 + 0.3 * crank, noise=1e-7, seed=seed)

        sample = sampled(driven(cranks, "A0:crank0", 6.0 + 20.0 * speed), "wasm", 20)

        lags = sample.coordinate("A1:crank1") - sample.coordinate("A0:crank0")
        assert np.abs(lags).max() < 0.01


def test_coasting_gears_keep_their_speeds_after_a_jolt():
    bodies = lump("first"), lump("second", (0.4, 0.0, 0.0))
    joints = (
        hinge("in", GROUND, "first", (0.0, 0.0, 0.0), speed=3.0),
        hinge("out", GROUND, "second", (0.4, 0.0, 0.0)),
    )
    mesh = Coupler("mesh", ("in", "out"), type="gear", sizes=(0.1, 0.3))
    work = Assembly(Mechanism(bodies=bodies, joints=joints, couplers=(mesh,)), "numpy").linkage.work
    work.trial[:] = work.point

    work.call(turn_onto_rows)

    assert work.point[work.first_speed :] == pytest.approx([3.0, -1.0])


def test_a_tiny_crank_is_not_taken_for_a_flat_pose():
    sample = sampled(driven(four_bar(0.001, 1.0, 0.7, 0.9), "A:crank", -2 * np.pi), "wasm")

    assert sample.gap("C:coupler").max() + sample.gap("B:coupler").max() < 1e-9


def test_a_flat_isosceles_start_is_not_locked():
    pins = {"A": (0, 0), "B": (0.5, 0), "C": (1.5, 0), "D": (1, 0)}
    links = {GROUND: "AD", "crank": "AB", "rocker": "DC", "coupler": "BC"}

    sample = sampled(driven(linkage(links, pins), "D:rocker", 3.0), "wasm", 5)

    assert sample.coordinate("A:crank") == pytest.approx(3.0 * sample.times, abs=1e-7)


def test_jansens_leg_walks_its_curve(backend):
    error, gap = figures.jansen_foot_error(backend, 0.5)

    assert error < 1e-7
    assert gap < 1e-9


def test_bennetts_linkage_turns_with_opposite_hinges_alike(backend):
    mechanism = machines.bennett()

    sample = sampled(mechanism, backend)

    assert np.abs(sample.coordinate("hinge3")) == pytest.approx(2 * np.pi * sample.times, abs=1e-6)
    assert widest_gap(sample, mechanism) < 1e-9


def test_a_delta_robots_platform_stays_level(backend):
    robot = machines.delta_robot()

    sample = sampled(robot, backend, 21)

    D = sample.displacement("platform")
    assert np.abs(D[:, :3, :3] - np.eye(3)).max() < 1e-7
    assert np.linalg.norm(D[-1, :3, 3]) > 0.1
    assert widest_gap(sample, robot) < 1e-9


def test_a_closed_track_stays_closed_and_keeps_its_energy(backend):
    gap, drift = figures.gap_and_drift(machines.closed_track(12, 0.2), backend)

    assert gap < 1e-9
    assert drift < 1e-6


def test_a_long_chain_keeps_its_energy():
    assert figures.gap_and_drift(chain(120, 12.0), "wasm", 0.2)[1] < 1e-6


@pytest.mark.parametrize("one_rod", [False, True])
def test_the_rows_that_are_chosen_from_many_span_them_all(one_rod, backend):
    """There are several blocks of them, and with one rod many repeat the others."""
    linkage = Assembly(coupled_cranks(21, one_rod=one_rod), backend).linkage
    rows, basis = linkage.work.jacobian[: linkage.work.closures], linkage.blocked()

    assert len(basis) == np.linalg.matrix_rank(rows, 1e-9) == rows.shape[1] - 1
    assert basis @ basis.T == pytest.approx(np.eye(len(basis)), abs=1e-12)
    assert rows @ basis.T @ basis == pytest.approx(rows, abs=1e-12)
