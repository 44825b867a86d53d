from dataclasses import replace

import numpy as np
import pytest

from support import machines
from support.figures import sampled
from support.mechanisms import (
    ORIGIN,
    WEIGHTLESS,
    G,
    chain,
    changed,
    coupled_cranks,
    driven,
    four_bar,
    hinge,
    lump,
    meet,
    widest_gap,
)
from trunnion import TrunnionError
from trunnion.solver.analysis.posing import Poser
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.coupler import Coupler
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body, Goal
from trunnion.solver.multibody.joints import Limit
from trunnion.solver.multibody.targets import CoordinateTarget, PointTarget, TurnTarget
from trunnion.solver.spatial.values import GROUND, Path, Table

TIP = (1.0, 0.0, 0.0)


def bent_arm(**more):
    return changed(chain(2, **more), "P1:link1", position=1.0)


def test_a_dragged_tip_lands_on_its_target(backend):
    posed = Poser(bent_arm(), [PointTarget("link1", TIP)], backend).move([0.2, 0.0, 0.6])

    assert posed.position("link1", TIP)[0] == pytest.approx([0.2, 0, 0.6], abs=1e-9)
    assert posed.coordinate("P1:link1")[0] > 0


def test_an_elbow_dragged_past_its_reach_comes_back_on_its_own_side():
    poser = Poser(bent_arm(), [PointTarget("link1", TIP)])
    for way in (1, -1):
        for x, z in [(0.8, 0), (1.2, 0), (1.5, 0.3 * way), (1.3, 0.9 * way), (0.9, 0.9 * way)]:
            posed = poser.move([x, 0, z])
            assert posed.misses[0, 0] == pytest.approx(max(np.hypot(x, z) - 1, 0), abs=1e-6)
        assert poser.move([0.5, 0, 0.5 * way]).coordinate("P1:link1") == pytest.approx(np.pi / 2)


def test_a_rocker_stops_at_its_reach_with_the_loop_closed(backend):
    mechanism = four_bar()

    posed = Poser(mechanism, [CoordinateTarget("D:rocker")], backend).move([50.0])

    x, z = meet(0.3 * np.array([np.cos(1.0), np.sin(1.0)]), 1.0, (0.9, 0), 0.7)
    assert np.linalg.norm(posed.position("rocker", (x, 0, z))) == pytest.approx(1.3, abs=1e-6)
    assert widest_gap(posed, mechanism) < 1e-12


@pytest.mark.parametrize("noise", [0.0, 2e-5])
@pytest.mark.parametrize("angle", [0.0, 1.0])
def test_a_dragged_parallelogram_never_flips(noise, angle):
    angles = np.array([0.5, 1.0, 7.0, -4.0, np.pi, 3.0, 20.0])

    posed = Poser(coupled_cranks(3, angle, noise=noise), [CoordinateTarget("A0:crank0")]).trace(
        angles[:, None]
    )

    assert posed.coordinate("A2:crank2") == pytest.approx(angles, abs=0.03 if noise else 1e-7)


def test_dragging_keeps_to_limits(backend):
    stopped = changed(coupled_cranks(2), "A1:crank1", limit=Limit(-0.2, 0.3))

    posed = Poser(stopped, [CoordinateTarget("A0:crank0")], backend).trace(
        np.array([[0.8], [0.1], [-1.0]])
    )

    assert posed.coordinate("A0:crank0") == pytest.approx([0.3, 0.1, -0.2], abs=1e-6)


def test_targets_in_conflict_meet_by_weighted_least_squares():
    targets = [CoordinateTarget("A0:crank0"), CoordinateTarget("A1:crank1", weight=3.0)]

    posed = Poser(coupled_cranks(2), targets).move([0.0, 0.4])

    assert posed.misses[0] == pytest.approx([0.3, 0.1], abs=1e-7)


def test_a_turn_target_turns_the_body():
    posed = Poser(Mechanism(bodies=(lump("free"),)), [TurnTarget("free")]).move(
        [np.cos(1.4), 0, 0, np.sin(1.4)]
    )

    assert posed.position("free", TIP)[0] == pytest.approx([np.cos(2.8), np.sin(2.8), 0], abs=1e-8)


def test_following_a_motion_scales_gears_by_many_turns(backend):
    gears = machines.gear_pair(3)
    true = sampled(gears, backend, 4)

    posed = Poser(gears, [CoordinateTarget("pinion")], backend).follow(
        1.5 * true.coordinate("pinion")[:, None], true
    )

    assert posed.coordinate("wheel") == pytest.approx(1.5 * true.coordinate("wheel"), abs=1e-8)


def test_following_starts_well_from_flat_poses():
    cranks = driven(coupled_cranks(2, 0.5), "A0:crank0", 1.0)
    true = simulate(cranks).at([0.49, 0.5, 0.51])

    posed = Poser(cranks, [CoordinateTarget("A0:crank0")]).follow(3 * true.times[:, None], true)

    assert posed.coordinate("A1:crank1") == pytest.approx(3 * true.times, abs=1e-6)


def table(times, values):
    return Table(tuple(times), tuple(values))


def test_a_goal_is_followed_within_reach_and_approached_beyond_it():
    t = np.linspace(0, 1, 49)
    x = 0.7 + 0.6 * np.sin(np.pi * t)
    reaching = replace(bent_arm(), goals=(Goal("goal", "link1", TIP, (table(t, x), 0.0, 0.0)),))

    sample = simulate(reaching).at(t)

    assert sample.position("link1", TIP) == pytest.approx(np.outer(np.minimum(x, 1), TIP), abs=2e-3)
    assert sample.coordinate("P1:link1")[-1] == pytest.approx(2 * np.arccos(0.7), abs=1e-6)


def test_a_goal_takes_a_loop_round_and_leaves_the_rest_to_physics(backend):
    t = np.linspace(0, 0.5, 25)
    pin = (0.3 * np.cos(1.0), 0.0, 0.3 * np.sin(1.0))
    circle = (table(t, 0.3 * np.cos(1 + 14 * t)), 0.0, table(t, 0.3 * np.sin(1 + 14 * t)))
    mechanism = four_bar(duration=0.5, goals=(Goal("goal", "crank", pin, circle),))
    wheel = hinge("axle", "rocker", "wheel", (0.9, 0, 0))
    loaded = replace(
        mechanism,
        bodies=(*mechanism.bodies, lump("wheel", (0.9, 0, 0))),
        joints=(*mechanism.joints, wheel),
    )

    end = simulate(loaded, backend).at(0.5)

    assert end.coordinate("A:crank") == pytest.approx(-7.0, abs=1e-5)
    assert end.angular_velocity("wheel") == pytest.approx(np.zeros((1, 3)), abs=1e-5)


def spun_path(times, angles):
    rotations = np.c_[np.cos(angles / 2), 0 * times, np.sin(angles / 2), 0 * times]
    return Path(tuple(times), (ORIGIN,) * len(times), tuple(map(tuple, rotations)))


def test_an_accelerating_carrier_tilts_a_pendulum(backend):
    t = np.linspace(0, 1, 25)
    positions = np.float32(np.outer(5 + 1.5 * t * t + 2 * t, TIP)).tolist()
    path = Path(
        tuple(t), tuple(map(tuple, positions)), ((1.0, 0.0, 0.0, 0.0),) * 25, position_noise=5e-7
    )
    tilt = np.array([-3.0, 0.0, -G]) / np.hypot(3, G)
    bodies = (Body("cart", 0.0, (5.0, 0.0, 0.0), path=path), lump("bob", tilt + (5, 0, 0)))

    sample = sampled(
        Mechanism(bodies=bodies, joints=(hinge("pin", "cart", "bob", (5, 0, 0)),)), backend
    )

    assert np.abs(sample.coordinate("pin")).max() < 1e-5


def test_a_keyed_gear_drives_its_mate_through_many_turns(backend):
    t = np.linspace(0, 1, 61)
    bodies = (Body("keyed", 0.0, ORIGIN, path=spun_path(t, 15 * t * t)), lump("mate", TIP))
    joints = (hinge("keyed", GROUND, "keyed", ORIGIN), hinge("mate", GROUND, "mate", TIP))
    mesh = Coupler("mesh", ("keyed", "mate"), type="gear", sizes=(1.0, 2.0))

    sample = simulate(Mechanism(WEIGHTLESS, 1.0, bodies, joints, couplers=(mesh,)), backend).at(t)

    assert sample.coordinate("mate") == pytest.approx(-7.5 * t * t, abs=1e-7)


def test_a_keyed_crank_carries_a_parallelogram_through_flat_poses():
    t = np.linspace(0, 1, 61)
    cranks = coupled_cranks(2)
    keyed = replace(cranks.bodies[0], com=ORIGIN, path=spun_path(t, 9 * t))

    sample = simulate(replace(cranks, bodies=(keyed, *cranks.bodies[1:]))).at(t)

    assert sample.coordinate("A1:crank1") == pytest.approx(9 * t, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_a_keyed_body_may_repeat_what_its_joints_in_a_loop_say(seed, backend):
    mechanism = machines.random_mechanism(seed, count=6, loops=1, duration=0.02)
    first = mechanism.bodies[0]
    still = replace(first, path=Path((0.0,), (first.com,), ((1.0, 0.0, 0.0, 0.0),)))

    sample = sampled(replace(mechanism, bodies=(still, *mechanism.bodies[1:])), backend, 3)

    assert sample.displacement(first.name)[-1] == pytest.approx(np.eye(4), abs=1e-9)


def test_keys_that_fight_a_joint_are_named():
    t = np.linspace(0, 1, 11)
    keyed = Body("keyed", 0.0, ORIGIN, path=spun_path(t, t))

    with pytest.raises(TrunnionError, match="'keyed' moves in a way that its joints do not allow"):
        simulate(Mechanism(bodies=(keyed,), joints=(hinge("pin", GROUND, "keyed", ORIGIN, TIP),)))
