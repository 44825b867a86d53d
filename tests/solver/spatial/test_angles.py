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


def tumbles(order, random, counts):
    """Principal angles of sequences that often pass the poles, some of them exactly."""
    true = np.cumsum(random.normal(0.0, 0.5, (sum(counts), 3)), axis=0)
    true[::17, "XYZ".index(order[1])] = np.pi / 2
    return angles.principal(angles.rotation(true, order), order)


@pytest.mark.parametrize("order", angles.ORDERS)
def test_unwinding_takes_each_set_of_angles_nearest_to_the_one_before(order):
    random, counts = np.random.default_rng(0), np.array([150, 1, 2, 150])
    least, guides = tumbles(order, random, counts), random.normal(0.0, 9.0, (4, 3))

    found = angles.unwound(least, order, counts, guides)

    before = np.roll(found, 1, axis=0)
    before[np.cumsum(counts) - counts] = guides
    assert found == pytest.approx(angles.nearest(least, order, before), abs=1e-9)


@pytest.mark.parametrize("order", angles.ORDERS)
@pytest.mark.parametrize("spread", [0.0, 0.05, 1.0])
def test_offsets_lead_to_the_nearest_angles(order, spread):
    random = np.random.default_rng(1)
    least = tumbles(order, random, [300])
    keys = angles.unwound(least, order, np.array([300]), least[:1])
    R = angles.rotation(keys + random.normal(0.0, spread, keys.shape), order)

    found = angles.offsets(angles.principal(R, order), order, least, keys, None)

    assert keys + found == pytest.approx(angles.angles_near(R, order, keys), abs=1e-9)
