"""Whole numbers come back exactly, whatever their widths."""

import numpy as np
import pytest

from trunnion.formats.bit_planes import from_planes, to_planes


@pytest.mark.parametrize(("kind", "most"), [(np.int32, 0), (np.int32, 30), (np.int64, 62)])
@pytest.mark.parametrize("fewest", [0, 8])
def test_numbers_of_every_width_come_back(kind, most, fewest):
    random = np.random.default_rng(0)
    limits = 2 ** random.integers(min(fewest, most), most + 1, 300) - 1
    numbers = random.integers(-limits, limits + 1, (16, 300)).astype(kind)
    numbers[0, ::7], numbers[1, ::11] = limits[::7], -limits[::11]

    widths, planes = to_planes(numbers.copy())
    found, rest = from_planes(widths, memoryview(planes + b"next"), 16)

    assert np.array_equal(found, numbers) and rest == b"next"
    assert len(planes) <= 2 * np.sum(np.log2(limits + 1.0) + 2)
