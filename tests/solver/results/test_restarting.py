"""A motion, saved as the start of another."""

from dataclasses import replace

import pytest

from support import cases
from trunnion.solver.analysis.simulation import simulate


@pytest.mark.parametrize(
    "name",
    ["gear_rack", "four_bar_spatial", "heavy_top", "slider_crank", "screw_jack", "double_four_bar"],
)
def test_a_run_goes_on_from_its_saved_end(name):
    mechanism, reference = cases.load(name)
    half = replace(mechanism, duration=mechanism.duration / 2)

    second = simulate(simulate(half).restarted())

    for probe in mechanism.probes:
        end = second.at(half.duration).position(probe.body, probe.point)[0]
        assert end == pytest.approx(reference["probes"][probe.name][-1], abs=reference["tolerance"])
    assert not second.notes
