from dataclasses import replace

import numpy as np
import pytest

from support import figures, machines
from support.figures import sampled
from support.mechanisms import (
    Y,
    Z,
    changed,
    coupled_cranks,
    driven,
    four_bar,
    hinge,
    joint,
    lump,
    rod,
    vector,
    widest_gap,
)
from trunnion.formats.motion_file import motion_from_bytes, motion_to_bytes
from trunnion.solver.analysis.diagnosis import diagnose
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.coupler import Coupler
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.mechanism.straightening.straight import straighten
from trunnion.solver.spatial.frames import unit
from trunnion.solver.spatial.values import GROUND

TURN = 2 * np.pi


def by_eye(mechanism, seed, shift=0.004, tilt=0.02):
    random = np.random.default_rng(seed)
    joints = [
        replace(
            each,
            point=vector(each.point + random.uniform(-shift, shift, 3)),
            axis=vector(unit(each.axis) + random.uniform(-tilt, tilt, 3)),
        )
        for each in mechanism.joints
    ]
    return replace(mechanism, joints=tuple(joints))


def ring(kinds, points, axes):
    """One loop, through the ground. The first joint is "j0"."""
    names = [GROUND, *(f"link{n}" for n in range(1, len(kinds))), GROUND]
    bodies = [rod(names[n], points[n - 1], points[n]) for n in range(1, len(kinds))]
    joints = [
        joint(f"j{n}", kind, names[n], names[n + 1], points[n], axes[n])
        for n, kind in enumerate(kinds)
    ]
    return Mechanism(bodies=tuple(bodies), joints=tuple(joints))


def spherical_four_bar():
    points = [unit(each) for each in [(0, 0, 1), (0.1, 0.3, 1), (0.9, 0.8, 1), (1, 0, 1)]]
    return ring(["revolute"] * 4, points, points)


def sarrus():
    points = [(0.5, 0, 0), (0.9, 0, 0.5), (0.5, 0, 1), (0, 0.5, 1), (0, 0.9, 0.5), (0, 0.5, 0)]
    return ring(["revolute"] * 6, points, [(0, 1, 0)] * 3 + [(1, 0, 0)] * 3)


def planar(*kinds):
    points = [(0, 0, 0), (0.15, 0, 0.2), (1, 0, 0.6), (1.1, 0, 0)]
    axes = [(1, 0, 0) if each in ("prismatic", "cylindrical") else (0, 1, 0) for each in kinds]
    return ring(kinds, points, axes)


def door():
    hinges = (
        hinge("j0", GROUND, "link1", (0, 0, 0.3), Z),
        hinge("j1", GROUND, "link1", (0, 0, 1.7), Z),
    )
    return Mechanism(bodies=(lump("link1", (0.4, 0, 1), 20.0, 4.0),), joints=hinges)


SHAPES = {
    "four-bar": (planar(*["revolute"] * 4), TURN),
    "with a ball": (planar("revolute", "revolute", "spherical", "revolute"), TURN),
    "slider-crank": (planar("revolute", "revolute", "revolute", "prismatic"), TURN),
    "with a sleeve": (planar("revolute", "revolute", "revolute", "cylindrical"), TURN),
    "spherical": (spherical_four_bar(), TURN),
    "Sarrus": (sarrus(), 0.3),
    "door": (door(), 2.0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_linkage_placed_by_eye_moves_as_the_exact_one(shape):
    mechanism, sweep = SHAPES[shape]
    exact = driven(mechanism, "j0", sweep)
    last = exact.bodies[-1]
    expected = sampled(exact, "wasm", 21).position(last.name, last.com)

    assert not straighten(exact).joints
    for seed in range(8):
        noisy = by_eye(exact, seed)
        sample = sampled(noisy, "wasm", 21)
        assert sample.position(last.name, last.com) == pytest.approx(expected, abs=0.03)
        assert widest_gap(sample, noisy) < 1e-8


def test_it_says_what_it_has_done_and_stores_it(backend):
    motion = simulate(by_eye(four_bar(duration=0.2), 0), backend)

    again = motion_from_bytes(motion_to_bytes(motion))

    assert "is nearly planar" in motion.notes[0]
    assert abs(motion.at(0.2).coordinate("A:crank")[0]) > 0.1
    assert again.at(0.2).gap("C:coupler") < 1e-8


def test_a_leg_of_many_loops_walks():
    leg = by_eye(machines.jansen_leg(), 1, shift=0.0)
    foot = leg.bodies[-1]

    found, expected = (sampled(each, "wasm", 21) for each in (leg, machines.jansen_leg()))

    assert found.displacement(foot.name) == pytest.approx(
        expected.displacement(foot.name), abs=0.03
    )


def test_linkages_that_move_as_they_are_drawn_stay_so():
    skewed = by_eye(planar("revolute", "spherical", "spherical", "revolute"), 0, tilt=0.04)
    points = [(0, 0, 0), (0.1, 0.2, 0), (1, 0.7, 0), (1, 0, 0)]
    shallow = ring(["revolute"] * 4, points, [np.subtract(each, (0.5, 0, -30)) for each in points])

    for mechanism in (skewed, shallow, machines.bennett(), machines.delta_robot()):
        assert not straighten(mechanism).joints


def test_a_linkage_that_is_truly_locked_says_so_in_its_run():
    mechanism = four_bar(duration=0.1)
    askew = replace(mechanism.joints[1], axis=(0.3, 1.0, 0.0))

    notes = simulate(
        replace(mechanism, joints=(mechanism.joints[0], askew, *mechanism.joints[2:]))
    ).notes

    assert [note[:7] for note in notes] == ["Locked:"]


def test_exactly_as_drawn_leaves_it_locked():
    assert diagnose(by_eye(four_bar(as_drawn=True), 0)).locked
    assert diagnose(by_eye(four_bar(), 0)).freedoms == 1


@pytest.mark.parametrize(("count", "one_rod"), [(2, False), (3, False), (3, True)])
@pytest.mark.parametrize("error", [1e-4, 4e-3])
def test_parallelograms_placed_by_eye_never_flip_and_keep_their_energy(count, one_rod, error):
    for seed, angle in enumerate([1.0, 0.0, 2.0, 0.4, -1.0, 3.1]):
        cranks = coupled_cranks(count, angle, one_rod=one_rod, duration=1.5)
        spun = changed(by_eye(cranks, seed, error, 3 * error), "A0:crank0", speed=20.0)

        sample = sampled(spun, "wasm")

        first, last = (sample.coordinate(f"A{n}:crank{n}") for n in (0, count - 1))
        assert first[-1] > 3 * TURN
        assert last == pytest.approx(first, abs=1e-5)
        assert figures.energy_drift(sample) < 1e-5


@pytest.mark.parametrize(("count", "one_rod"), [(2, False), (3, True)])
@pytest.mark.parametrize("noise", [0.0, 1e-4])
def test_a_table_on_short_cranks_shakes_by_their_throw(count, one_rod, noise):
    table = coupled_cranks(count, crank=0.01, one_rod=one_rod, noise=noise, duration=1.0)

    sample = simulate(driven(table, "A0:crank0", TURN)).at(np.linspace(0.0, 1.0, 201))

    (top,) = (each for each in table.bodies if each.name.startswith("rod"))
    path = sample.position(top.name, top.com)
    assert np.ptp(path, axis=0) == pytest.approx([0.02, 0.0, 0.02], abs=4 * noise + 1e-5)


LOOPS = {
    "four-bar": ("revolute",) * 4,
    "slider-crank": ("revolute", "revolute", "revolute", "prismatic"),
    "ram": ("revolute", "revolute", "prismatic", "revolute"),
    "two balls": ("revolute", "spherical", "spherical", "revolute"),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_small_linkage_keeps_its_pins_however_large_the_parts_that_it_carries(name):
    """As the concealed hinge of a door does, or an eccentric on a flywheel."""
    random, ends = np.random.default_rng(0), [GROUND, "first", "second", "third", GROUND]
    for _ in range(30):
        steps = random.normal(size=(4, 3)) * (1, 0, 1) * 10.0 ** random.uniform(-3, -1, (4, 1))
        points, slide = np.cumsum(steps, axis=0), vector(random.normal(size=3) * (1, 0, 1))
        joints = tuple(
            joint(str(n), kind, *ends[n : n + 2], points[n], slide if kind == "prismatic" else Y)
            for n, kind in enumerate(LOOPS[name])
        )
        bodies = tuple(lump(each, vector(random.normal(size=3))) for each in ends[1:-1])

        assert not straighten(Mechanism(bodies=bodies, joints=joints)).joints


def test_arms_of_slightly_different_lengths_keep_them_if_they_never_line_up():
    arms = driven(four_bar(0.3, 1.0, 0.305, 1.0, angle=np.pi / 2), "A:crank", 0.5)

    found, drawn = (simulate(replace(arms, as_drawn=each)).at(1.0) for each in (False, True))

    assert (
        found.coordinate("D:rocker") == drawn.coordinate("D:rocker") != pytest.approx(0.5, abs=1e-3)
    )


def test_a_planet_carrier_placed_by_eye_is_still_on_the_suns_axis():
    def planet_turn(off):
        bodies = (lump("sun"), lump("arm"), lump("planet", (0.3, 0, 0)))
        joints = (
            hinge("sun", GROUND, "sun", (0, 0, 0)),
            hinge("arm", GROUND, "arm", (off, 0, 0), (off * 10, 1, 0)),
            hinge("planet", "arm", "planet", (0.3, 0, 0)),
        )
        mesh = Coupler("mesh", ("sun", "planet"), type="gear", sizes=(2.0, 1.0))
        train = Mechanism(bodies=bodies, joints=joints, couplers=(mesh,))
        return simulate(driven(driven(train, "sun", 0.0), "arm", 1.0)).at(1.0).coordinate("planet")

    assert planet_turn(0.002) == pytest.approx(planet_turn(0.0)) == 2.0
