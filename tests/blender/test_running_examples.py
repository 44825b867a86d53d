import numpy as np
import pytest

from support.mechanisms import meet
from support.scenes import path_of
from trunnion import api
from trunnion.examples import add_example, bicycle

PINS = ("PIVOT", "DROPOUT", "SEAT_END", "ROCKER", "REAR_AXLE", "SHOCK_TOP", "SHOCK_FOOT")


def axle_height_and_shock_length(swing):
    pivot, dropout, end, rocker, axle, top, foot = (complex(*getattr(bicycle, n)) for n in PINS)
    low = pivot + (dropout - pivot) * np.exp(-1j * swing)
    high = complex(
        *meet((low.real, low.imag), abs(end - dropout), bicycle.ROCKER, abs(end - rocker))
    )
    height = (low + (axle - dropout) * (high - low) / (end - dropout)).imag
    return np.array(
        [height, abs(rocker + (top - rocker) * (high - rocker) / (end - rocker) - foot)]
    )


def test_the_bicycles_leverage_ratio_is_that_of_its_geometry(scene):
    scene.frame_end = 25
    add_example("bicycle_suspension")

    assert api.bake() == []

    before, after = (axle_height_and_shock_length(bicycle.SWING / 2 + d) for d in (-1e-5, 1e-5))
    rise, stretch = after - before
    ratios = api.read_measure(scene.trunnion_measures.entries["Leverage Ratio"])
    assert ratios[12] == pytest.approx(-rise / stretch, rel=1e-3)
    assert 2 < ratios.min() < ratios.max() < 3.2


def test_the_engine_shakes_steadily_from_the_first_frame(scene):
    scene.frame_end = 97
    block = add_example("engine_on_mounts").objects["Block"]

    assert api.bake() == []

    path = path_of(block, range(1, 98))
    assert 0.005 < np.ptp(path, axis=0).max() < 0.04
    assert path[:33] == pytest.approx(path[64:], abs=0.01 * np.ptp(path, axis=0).max())
