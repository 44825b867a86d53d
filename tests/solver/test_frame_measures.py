"""Measures on frames whose motion is known in closed form."""

import numpy as np
import pytest

from support.frames import ACTION, BASE, REFERENCE, expected, turn
from trunnion.solver.measures.quantities import QUANTITIES
from trunnion.solver.measures.relative import between
from trunnion.solver.measures.series import Series
from trunnion.solver.spatial import angles

TIMES = np.linspace(0.0, 2.0, 201)
OF_MARKERS = [name for name, each in QUANTITIES.items() if each.of == "MARKERS"]


@pytest.mark.parametrize("moving_frame", [False, True])
@pytest.mark.parametrize("quantity", OF_MARKERS)
def test_measure_with_a_moving_turning_base_and_reference(quantity, moving_frame):
    frames = [each.motion(TIMES) for each in (ACTION, BASE, REFERENCE)]
    values = between(quantity, *frames, moving_frame)
    assert values == pytest.approx(expected(quantity, TIMES, moving_frame), abs=1e-6)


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


def test_rms_is_over_time():
    wave = Series(TIMES, 3 * np.cos(2 * np.pi * TIMES)[:, None], ("",), "m")
    assert wave.statistics()[0] == pytest.approx([-3, 3, 3 / np.sqrt(2)])
