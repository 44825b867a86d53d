import numpy as np
import pytest

from trunnion.solver.assemblies.links import Link
from trunnion.solver.assemblies.mobility import Mobility, with_gears_kept_in_mesh


@pytest.mark.parametrize(
    ("kind", "is_doubtful", "freedoms"),
    [("spherical", False, 1), ("revolute", True, 1), ("revolute", False, 2)],
)
def test_a_gears_mounting_moves_only_on_a_sure_hinge(kind, is_doubtful, freedoms):
    frame, sun, carrier, planet = range(4)
    links = [
        Link("revolute", frame, sun, np.zeros(3)),
        Link(kind, frame, carrier, np.array([0.0, 0.0, 1.0]), is_doubtful=is_doubtful),
        Link("revolute", carrier, planet, np.array([2.0, 0.0, 0.0])),
        Link("gear", sun, planet, np.array([1.0, 0.0, 0.0]), sizes=(20, 20)),
    ]

    assert Mobility(with_gears_kept_in_mesh(links, 4), 4).freedoms() == freedoms
