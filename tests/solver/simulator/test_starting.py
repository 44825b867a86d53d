"""Assembly, starting speeds and settling."""

from dataclasses import replace

import numpy as np
import pytest

from support import cases
from support.figures import sampled
from support.mechanisms import (
    ORIGIN,
    G,
    block,
    chain,
    changed,
    coupled_cranks,
    four_bar,
    hinge,
    lump,
    meet,
    settled,
)
from trunnion import TrunnionError
from trunnion.solver.analysis.diagnosis import diagnose
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.joints import JointSpring, Limit
from trunnion.solver.spatial.values import GROUND


def test_a_start_position_moves_the_loop_on_its_branch_and_is_reported(backend):
    motion = simulate(changed(four_bar(duration=0.01), "A:crank", position=-9.0), backend)

    rest, moved = (
        meet(0.3 * np.array([np.cos(a), np.sin(a)]), 1.0, (0.9, 0), 0.7) for a in (1.0, 10.0)
    )
    assert motion.at(0).position("rocker", (rest[0], 0, rest[1]))[0, ::2] == pytest.approx(
        moved, abs=1e-9
    )
    assert f"'rocker' by {np.linalg.norm(moved - rest):.3g} m" in motion.notes[0]


def test_a_start_out_of_reach_goes_as_far_as_it_can_and_says_so():
    motion = simulate(changed(four_bar(duration=0.01), "D:rocker", position=2.0))

    assert "'D:rocker' cannot start at 2" in motion.notes[0]


def test_a_start_outside_a_limit_moves_onto_it():
    assert simulate(block(limit=Limit(0.3, 0.5))).at([0, 1]).coordinate("slide") == pytest.approx(
        0.3, abs=1e-6
    )


def test_parts_drawn_apart_are_mated(backend):
    mechanism = four_bar(duration=0.01)
    last = mechanism.joints[-1]
    apart = replace(last, point_b=(last.point[0] + 0.02, 0.0, last.point[2]))

    diagnosis = diagnose(replace(mechanism, joints=(*mechanism.joints[:-1], apart)), backend)

    assert 0.005 < max(diagnosis.moved.values()) < 0.03
    assert not diagnosis.problems


def test_a_tree_joint_drawn_apart_and_askew_is_mated():
    mate = replace(
        hinge("pin", GROUND, "wheel", ORIGIN), point_b=(1.0, 0.0, 0.0), axis_b=(0.0, 0.0, 1.0)
    )

    start = simulate(Mechanism(bodies=(lump("wheel", (1, 0, 0)),), joints=(mate,))).at(0)

    assert start.position("wheel", (1.0, 0.0, 2.0))[0] == pytest.approx([0, 2, 0], abs=1e-12)


def test_one_given_speed_is_kept_and_the_rest_follow(backend):
    cranks = coupled_cranks(2, duration=0.01)
    spun = replace(
        cranks,
        bodies=(replace(cranks.bodies[0], angular_velocity=(0.0, 3.0, 0.0)), *cranks.bodies[1:]),
    )

    motion = simulate(spun, backend)

    assert motion.at(0).speed("A1:crank1") == pytest.approx(3.0)
    assert not motion.notes


def test_speeds_that_disagree_are_changed_by_the_least_and_named():
    cranks = changed(
        changed(coupled_cranks(2, duration=0.01), "A0:crank0", speed=1.0), "A1:crank1", speed=3.0
    )

    motion = simulate(cranks)

    assert motion.at(0).speed("A0:crank0") == pytest.approx(2.0)
    assert "A0:crank0" in motion.notes[0]


def test_settling_finds_the_static_sag(backend):
    sample = sampled(replace(block(spring=JointSpring(800.0)), settle=True), backend)

    assert sample.coordinate("slide") == pytest.approx(-2 * G / 800, abs=1e-8)


def test_settling_finds_the_stable_pose_and_keeps_the_given_speed(backend):
    upright = changed(chain(2), "P0:link0", position=-1.5, speed=2.0)

    start = simulate(replace(settled(upright, backend), duration=0.01), backend).at(0)

    assert start.position("link1", (1.0, 0.0, 0.0))[0] == pytest.approx([0, 0, -1], abs=1e-6)
    assert start.speed("P0:link0") == pytest.approx(2.0)


def test_a_settled_suspension_stays_still():
    mechanism, _ = cases.load("double_wishbone")

    sample = sampled(settled(mechanism), "wasm")

    assert np.ptp(sample.position("upright", ORIGIN), axis=0).max() < 1e-8


def test_settling_rests_on_limits_and_friction():
    stopped = settled(block(limit=Limit(lower=-0.4)))
    rubbing = settled(block(spring=JointSpring(100.0), friction=5.0))

    assert stopped.bodies[0].start.position[2] == pytest.approx(-0.4, abs=1e-6)
    assert rubbing.bodies[0].start.position[2] == pytest.approx(-(2 * G - 5) / 100, abs=1e-5)


def test_what_cannot_settle_is_named():
    with pytest.raises(TrunnionError, match="'block' has no resting pose"):
        settled(block())
