"""Measures on frames whose motion is known in closed form."""

import numpy as np
import pytest

from support.frames import ACTION, BASE, REFERENCE, expected
from trunnion.solver.measures.quantities import QUANTITIES
from trunnion.solver.measures.relative import between
from trunnion.solver.measures.series import Series

TIMES = np.linspace(0.0, 2.0, 201)
OF_MARKERS = [name for name, each in QUANTITIES.items() if each.of == "MARKERS"]


@pytest.mark.parametrize("moving_frame", [False, True])
@pytest.mark.parametrize("quantity", OF_MARKERS)
def test_measure_with_a_moving_turning_base_and_reference(quantity, moving_frame):
    frames = [each.motion(TIMES) for each in (ACTION, BASE, REFERENCE)]
    values = between(quantity, *frames, moving_frame)
    assert values == pytest.approx(expected(quantity, TIMES, moving_frame), abs=1e-6)


def test_rms_is_over_time():
    wave = Series(TIMES, 3 * np.cos(2 * np.pi * TIMES)[:, None], ("",), "m")
    assert wave.statistics()[0] == pytest.approx([-3, 3, 3 / np.sqrt(2)])
