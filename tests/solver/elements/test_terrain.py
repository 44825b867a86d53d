"""The road that a wheel feels, against geometry."""

import numpy as np
import pytest

from support.cars import grid_mesh, joined
from trunnion.solver.elements.terrain.element import Terrain
from trunnion.solver.elements.terrain.index import index_of
from trunnion.solver.elements.terrain.nearest import clearance, nearest_point
from trunnion.solver.elements.terrain.road import road_of
from trunnion.solver.elements.terrain.seats import SPACING, seat
from trunnion.solver.spatial.values import Mesh

R = 0.3


def felt(mesh, x, y=0.0, z=R):
    return road_of(Terrain("Road", mesh)).seats(np.column_stack(np.broadcast_arrays(x, y, z)), R)


@pytest.mark.parametrize("cuts", [2, 7, 150])
def test_a_slope_is_exact_however_it_is_cut(cuts):
    mesh = grid_mesh(lambda x, y: 0.3 * x - 0.1 * y, *[np.linspace(-4, 4, cuts)] * 2)
    x, y = np.random.default_rng(0).uniform(-3, 3, (2, 50))
    seats, normals = felt(mesh, x, y, 0.3 * x - 0.1 * y + R)
    assert seats == pytest.approx(0.3 * x - 0.1 * y + R * np.sqrt(1.1), abs=1e-12)
    assert normals == pytest.approx(np.tile([-0.3, 0.1, 1] / np.sqrt(1.1), (50, 1)), abs=1e-11)


def test_a_wheel_swings_over_a_kerb_about_its_edge():
    kerb = grid_mesh(lambda x, y: 0.1 * (x > 0), [-3, 0, 1e-9, 3], [-2, 2])
    x = np.linspace(-1, 1, 2001)
    seats, normals = felt(kerb, x)
    rigid = np.maximum(R, 0.1 + np.sqrt(np.maximum(R**2 - np.minimum(x, 0) ** 2, 0)))
    # The spline rounds the corner where the wheel meets the kerb, as a Gaussian would.
    spread, steepest = SPACING * R / np.sqrt(2), np.sqrt(R**2 - 0.2**2) / 0.2
    assert np.abs(seats - rigid).max() < spread * steepest / np.sqrt(2 * np.pi)
    assert seats[[0, -1]] == pytest.approx([R, R + 0.1])
    slopes = -normals[:, 0] / normals[:, 2]
    assert slopes == pytest.approx(np.gradient(seats, x), abs=1e-4)
    assert np.abs(np.diff(slopes)).max() < 0.01


def test_the_level_that_counts_is_the_one_under_the_wheel():
    both = joined(*(grid_mesh(lambda x, y, z=z: z, [-3, 3], [-3, 3]) for z in (0.0, 2.0)))
    assert felt(both, [0.0, 0.0], z=[R, 2 + R])[0] == pytest.approx([R, 2 + R])


def test_the_search_in_the_loop_agrees_with_the_one_for_arrays():
    random = np.random.default_rng(1)
    mesh = grid_mesh(lambda x, y: random.uniform(0, 0.2, x.shape), *[np.linspace(-2, 2, 14)] * 2)
    points = random.uniform((-2.5, -2.5, 0.2), (2.5, 2.5, 0.6), (15, 3))
    data = index_of(mesh).breaks
    one_by_one = [seat(data, 0.0, *point, R) for point in [*points, *points]]
    together = np.column_stack(seat.for_arrays(data, 0.0, *points.T, R))
    assert one_by_one == pytest.approx(np.vstack([together, together]), abs=1e-12)


def test_a_seat_does_not_depend_on_what_any_wheel_has_asked_before():
    """Wheels of two sizes share the notes, on a road that is longer than they have room for."""
    random = np.random.default_rng(2)
    mesh = grid_mesh(lambda x, y: 0.05 * (x // 1 % 2), np.linspace(-8, 8, 33), [-1, 0, 1])
    places = np.column_stack([random.uniform(-7, 7, 40), np.zeros(40), np.full(40, R)])
    questions = [(wheel, *place, R * (1 + wheel // 2)) for place in places for wheel in range(3)]
    fresh = index_of(mesh).breaks
    used = fresh.copy()

    in_turn = [seat(used, *each) for each in questions]

    assert in_turn[::4] == [seat(fresh.copy(), *each) for each in questions[::4]]


def test_the_nearest_point_is_no_farther_than_any_other():
    random = np.random.default_rng(2)
    corners = random.uniform(-2, 2, (30, 1, 3)) + random.uniform(-0.7, 0.7, (30, 3, 3))
    data = index_of(Mesh(corners, np.arange(90))).breaks
    shares = np.array([(a, b, 60 - a - b) for a in range(61) for b in range(61 - a)]) / 60
    cloud = (shares @ corners).reshape(-1, 3)
    for point in random.uniform(-2, 2, (20, 3)):
        *found, _, _, _, distance = nearest_point(data, *point, 10.0)
        sampled = np.linalg.norm(cloud - point, axis=1).min()
        assert sampled - 0.02 < distance <= sampled + 1e-12
        assert np.linalg.norm(cloud - found, axis=1).min() < 0.02


@pytest.mark.parametrize(("grade", "density"), [("A", 16e-6), ("C", 256e-6)])
def test_roughness_has_the_variance_of_its_class(grade, density):
    x, variances = np.arange(0, 400, 0.05), []
    for seed in range(12):
        road = road_of(Terrain("Road", roughness=grade, seed=seed))
        spectrum = np.abs(np.fft.rfft(road.seats(np.column_stack([x, 0 * x, 0 * x]), R)[0])) ** 2
        variances.append(2 * spectrum[40:200].sum() / len(x) ** 2)  # 0.1 to 0.5 cycles a metre
    assert np.mean(variances) == pytest.approx(density * 0.1**2 * (1 / 0.1 - 1 / 0.5), rel=0.15)
    assert len(set(variances)) == 12
    assert (
        road.surfaces["ground"].waves
        == road_of(Terrain("Other", roughness=grade, seed=11)).surfaces["ground"].waves
    )


def test_a_box_is_never_nearer_than_its_clearance():
    random = np.random.default_rng(3)
    mesh = grid_mesh(lambda x, y: 0.5 * np.sin(x) * np.cos(y), *[np.linspace(-4, 4, 40)] * 2)
    data, found = index_of(mesh).breaks, []
    for x, y, bottom in random.uniform((-5, -5, -1), (5, 5, 1.5), (60, 3)):
        found.append(clearance(data, x, y, bottom, 0.6, 0.3, 0.05))
        apart = np.maximum(np.abs(mesh.vertices[:, :2] - (x, y)) - (0.6, 0.3), 0)
        below = np.maximum(bottom - mesh.vertices[:, 2], 0)
        nearest = np.linalg.norm(np.c_[apart, below], axis=1).min()
        assert found[-1] <= nearest + 1e-12
        assert found[-1] > 0.05 or nearest < 0.4
    assert 10 < np.count_nonzero(found) < 55
