"""Angles that accumulate, and pass through gimbal lock."""

import numpy as np
import pytest

from support.frames import turn
from trunnion.solver.spatial import angles

TIMES = np.linspace(0.0, 2.0, 201)


@pytest.mark.parametrize(
    ("measure", "order", "gimbal"), [(angles.zxz, "zxz", 0.0), (angles.zyx, "zyx", np.pi / 2)]
)
def test_angles_accumulate_and_pass_straight_through_a_gimbal_pose(measure, order, gimbal):
    true = np.column_stack(
        [0.3 + 9 * TIMES, gimbal + (1.0 - TIMES) * (-1 if gimbal else 1), -TIMES]
    )
    first, middle, last = (turn(axis, each) for axis, each in zip(order, true.T, strict=True))
    assert true[100, 1] == gimbal
    assert measure(first @ middle @ last) == pytest.approx(true, abs=1e-9)


def test_a_spin_that_stays_in_the_gimbal_pose_goes_to_the_first_angle():
    spin, still = 7 * TIMES, 0 * TIMES
    assert angles.zxz(turn("z", spin)) == pytest.approx(np.column_stack([spin, still, still]))
    upright = turn("z", spin) @ turn("y", still + np.pi / 2)
    assert angles.zyx(upright) == pytest.approx(np.column_stack([spin, still + np.pi / 2, still]))


def test_projected_angles_accumulate_and_the_other_two_do_not_wander():
    noise = np.random.default_rng(0).normal(0.0, 1e-8, (len(TIMES), 3, 3))
    values = angles.projected(turn("y", 10 * np.pi * TIMES) + noise)
    assert values[:, 1] == pytest.approx(10 * np.pi * TIMES, abs=1e-6)
    assert np.abs(values[:, [0, 2]]).max() == pytest.approx(np.pi, abs=1e-4)
