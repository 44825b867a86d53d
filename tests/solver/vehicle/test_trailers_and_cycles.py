"""Trailers, lorries that steer by several axles, and two-wheelers, against theory."""

from dataclasses import replace

import numpy as np
import pytest

from support.cars import G, bend, car, driven, loads
from support.other_vehicles import (
    CYCLES,
    cycle,
    growth,
    lean_of,
    off_tracking,
    radius_of,
    steady_lean,
    train,
)
from trunnion import TrunnionError
from trunnion.formats.mechanism_file import read_mechanism, write_mechanism
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.spatial.values import Table

EIGHT_WHEELS = (3.0, 1.0, -1.0, -3.0)


@pytest.mark.parametrize("kind", ["caravan", "semi"])
def test_a_trailer_cuts_the_corner_as_geometry_says(kind):
    assert off_tracking(kind) < 0.01


def test_a_lorry_rests_as_drawn_with_its_trailer_on_it_and_both_brake():
    mechanism = train("semi", trailer_mass=20e3)
    names = [each.name for each in mechanism.tyres]
    sample = simulate(driven(mechanism, 2.0, 10.0, speed=None, brake=0.4)).at([0.0, 1.5])
    assert loads(sample, names)[0].sum() == pytest.approx(29e3 * G, rel=1e-3)
    for body in ("Car", "Trailer 0"):
        assert sample.displacement(body)[0] == pytest.approx(np.eye(4), abs=2e-3)
    assert sample.report(names[-1], "longitudinal_force")[1] < -0.2 * loads(sample, names)[1, -1]


def test_a_caravan_does_not_snake_after_a_swerve():
    swerve = Table((0, 0.5, 1, 1.5, 8), (0, 0.02, -0.02, 0, 0), "linear")
    motion = simulate(driven(train("caravan"), 8.0, speed=28.0, steer=swerve))
    swing = np.abs(motion.at(np.linspace(0, 8, 161)).coordinate("Trailer 0 Hitch", "twist"))
    assert swing[-20:].max() < 0.02 * swing.max()


@pytest.mark.parametrize(("steered", "pivot"), [((1, 2, 4), -1.0), ((1, 2, 3, 4), 0.0)])
def test_all_steered_wheels_roll_round_one_centre(steered, pivot):
    lorry = car("truck", stations=EIGHT_WHEELS, steered=steered)
    sample = simulate(driven(lorry, 10.0, speed=1.0, steer=0.4)).at(np.linspace(5, 10, 9))
    radius = radius_of(sample.position("Car", (pivot, 0, 0)))
    assert radius == pytest.approx((3.0 - pivot) / np.tan(0.4), rel=0.01)
    assert max(abs(sample.report(each.name, "slip_angle")[-1]) for each in lorry.tyres) < 5e-3


@pytest.mark.parametrize(
    ("stations", "count"), [(EIGHT_WHEELS, 2), ((3.0, 1.1, -1.8, -3.2), 2), ((2.0, 0.0, -2.0), 1)]
)
def test_the_axles_near_the_front_steer(stations, count):
    steering = car("truck", stations=stations).drivers[0].steering
    assert [each.ratio for each in steering[::2]] == [1] * count + [0] * (len(stations) - count)


@pytest.mark.parametrize(("steered", "problem"), [((4,), "no axle 4"), ((2,), "could not turn")])
def test_steering_that_cannot_work_is_refused(steered, problem):
    with pytest.raises(TrunnionError, match=problem):
        car("truck", stations=(2.0, 0.0, -2.0), steered=steered)


@pytest.mark.parametrize(("speed", "sign"), [(4.21, 1), (4.37, -1), (5.9, -1), (6.14, 1)])
def test_the_benchmark_bicycle_balances_itself_between_its_two_speeds(speed, sign):
    assert np.sign(growth(speed)) == sign


@pytest.mark.parametrize("turn", [("motorcycle", 40, 300), ("bicycle", 6, 12)])
def test_lean_in_a_steady_turn(turn):
    lean, theory = steady_lean(*turn)
    assert theory > 15 and lean == pytest.approx(theory, abs=1.0)


@pytest.mark.parametrize("preset", CYCLES)
def test_a_rider_pulls_away_leans_through_a_bend_and_stops_upright(preset):
    speed = Table((0, 1, 6, 9, 13, 15), (0, 0, 7, 7, 0, 0), "linear")
    mechanism = driven(cycle(preset), 15.0, speed=speed, route=bend(15, 5.0, 5.5))
    sample = simulate(mechanism).at(np.linspace(0, 15, 61))
    lean = np.degrees(lean_of(sample))
    assert np.abs(lean[[0, 3, -3, -1]]).max() < 0.5 and 17 < lean.max() < 26
    assert np.abs(sample.report("Bike Driver", "path_error")).max() < 0.5
    assert abs(sample.report("Bike Driver", "speed")[-1]) < 0.01


@pytest.mark.parametrize("preset", CYCLES)
def test_a_rider_brakes_for_a_hairpin_flat_out_and_stays_up(preset):
    route = (*bend(12, 60.0), (-200.0, 24.0, 0.0))
    mechanism = driven(cycle(preset), 17.0, 12.0, speed=50.0, pace=1.0, route=route)
    sample = simulate(mechanism).at(np.linspace(0, 17, 171))
    lean = np.degrees(lean_of(sample))
    assert 25 < lean.max() < 42 and abs(lean[-1]) < 3
    assert np.abs(sample.report("Bike Driver", "path_error")).max() < 0.7


def test_a_rider_steers_right_to_turn_left():
    turn = Table((0, 1, 1.1, 3), (0, 0, 0.03, 0.03), "linear")
    sample = simulate(driven(cycle("motorcycle"), 3.0, speed=15.0, steer=turn)).at([1.12, 3.0])
    first, then = sample.coordinate("Bike Front Steer")
    assert first < -0.01 and then > 0.01


def test_a_file_keeps_the_rider_and_the_reach(tmp_path):
    for made in (cycle("bicycle"), car("truck", stations=EIGHT_WHEELS)):
        write_mechanism(replace(made, duration=1.0), tmp_path / "vehicle.json")
        assert read_mechanism(tmp_path / "vehicle.json").drivers == made.drivers
