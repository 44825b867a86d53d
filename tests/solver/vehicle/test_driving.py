"""Drivers who plan: for bends, crests, marks, drifts and changes of direction."""

import re
from dataclasses import replace

import numpy as np
import pytest

from support.cars import RADIUS, G, bend, car, driven, grid_mesh, ground, joined, loads
from support.driving_checks import DRIVER, drift, lap, mark_misses, three_point_turn, track
from trunnion import TrunnionError
from trunnion.formats.mechanism_file import read_mechanism, write_mechanism
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.driver.marks import Mark
from trunnion.solver.elements.terrain.element import Patch, Terrain
from trunnion.solver.spatial.values import Table

REAR = (-1.4, 0.0, 0.0)


def sampled(mechanism):
    return simulate(mechanism).at(np.arange(0.0, mechanism.duration, 0.04))


def planned(terrain, route, pace=0.6, speed=25.0):
    mechanism = driven(car(terrain=terrain), 9.0, route=route, speed=speed, pace=pace)
    return mechanism.drivers[0].route_plan(mechanism).preview()


def test_flat_out_it_holds_a_circuit_and_laps_nearly_as_fast_as_a_point_could():
    stray, time, _ = lap("paperclip", "sports")
    assert stray < 0.3 and 1.0 < time < 1.1


def test_a_tall_vehicle_slows_so_as_not_to_tip():
    stray, _, tilt = lap("paperclip", "truck", centre_height=0.9, grip=1.0)
    assert stray < 0.3 and tilt < 0.2


def test_where_the_limit_does_not_bind_it_drives_as_without_one():
    exact, limited = (
        sampled(driven(car(), 3.0, speed=12.0, route=bend(40.0), **orders))
        for orders in ({}, {"pace": 0.6, "reverses": True})
    )
    assert np.array_equal(exact.displacement("Car"), limited.displacement("Car"))


def test_its_speed_in_a_bend_goes_by_the_grip_and_the_banking_there():
    route, span = track(60, (30, 180)), [-50, 150]

    def slowest(terrain):
        rows = planned(terrain, route)
        return rows[np.abs(rows[:, 1] - 30).argmin(), 3]

    dry, wet = slowest(None), grid_mesh(lambda x, y: 0, [55, 150], span)
    assert slowest(Terrain("Road", grip=0.25)) == pytest.approx(0.5 * dry, rel=0.01)
    patched = ground(lambda x, y: 0, span, span, patches=(Patch(wet, 0.25),))
    assert slowest(patched) == pytest.approx(0.5 * dry, rel=0.01)
    xs, friction = np.arange(-6.0, 100.0, 1.5), dry**2 / (30 * G)
    bowl = ground(lambda x, y: 0.2 * np.hypot(np.maximum(x - 58.6, 0), y - 30), xs, xs[:50])
    banked = np.sqrt(30 * G * (friction + 0.2) / (1 - 0.2 * friction))
    assert slowest(bowl) == pytest.approx(banked, rel=0.03)


def test_it_slows_for_a_crest_so_as_to_stay_on_the_road():
    hill = ground(lambda x, y: 2 * np.exp(-0.5 * ((x - 70) / 9) ** 2), np.arange(-5.0, 200.0))
    sample = sampled(driven(car(terrain=hill), 6.0, route=track(190), speed=25.0, pace=0.6))
    assert loads(sample).min() > 0 and sample.position("Car", REAR)[-1, 0] > 95
    assert planned(hill, track(190), pace=None)[:, 4].any()


@pytest.mark.parametrize("pace", [0.0, 1.0])
def test_it_jumps_a_ramp_at_its_speed_and_the_plan_says_where_it_lands(pace):
    ramp = ground(
        lambda x, y: np.where(x < 40.1, 0.2 * np.maximum(x - 32, 0), 0), [-5, 32, 40, 40.2, 200]
    )
    rows = planned(ramp, track(190), pace, 16.0)
    rising, along = 16 * np.sin(np.arctan(0.2)), 16 * np.cos(np.arctan(0.2))
    reach = along * (rising + np.sqrt(rising**2 + 2 * G * 1.6)) / G
    assert rows[:, 3] == pytest.approx(16.0)
    assert rows[rows[:, 4] > 0, 0][[0, -1]] == pytest.approx([40, 40 + reach], abs=1.5)


def test_a_bridge_overhead_is_not_taken_for_the_road():
    slope = grid_mesh(lambda x, y: 0.05 * x, [-5, 300], [-5, 5])
    rows = planned(
        Terrain("Road", joined(slope, grid_mesh(lambda x, y: 9, [30, 90], [-5, 5]))), track(280)
    )
    assert rows[:, 2] == pytest.approx(0.05 * rows[:, 0], abs=0.01)


def test_it_meets_marks_and_waits_between_two_in_one_place():
    due = [(25, 4.5), (70, 10.0), (70, 11.5), (85, 15.0)]
    misses, notes = mark_misses("saloon", track(40, (15, 90), 90), due, 16.0, speed=0.0)
    assert misses.max() < 0.1 and not notes


def test_it_says_by_how_much_it_misses_a_mark_and_meets_the_next():
    misses, (note,) = mark_misses("saloon", track(200), [(60, 3.0), (100, 9.0)], 9.0, speed=0.0)
    assert float(re.search(r"'At 60' at 3.00 s: it is ([\d.]+) m short", note)[1]) == pytest.approx(
        misses[0], abs=0.02
    )
    assert misses[1] < 0.1


@pytest.mark.parametrize(("preset", "side"), [("saloon", 1), ("sports", -1)])
def test_it_holds_a_drift_round_a_circle(preset, side):
    out, stray = drift(preset, 20.0, 12.0, duration=7.0, side=side)
    assert out < 2.0 and stray < 0.6


def test_it_cuts_the_corner_of_a_polygon():
    route = ((-1.4, 0.0, 0.0), (30.0, 0.0, 0.0), (30.0, 30.0, 0.0))
    motion = simulate(driven(car(), 7.0, route=route, speed=15.0, pace=0.6, reverses=True))
    places = motion.at(np.arange(0.0, 7.0, 0.1)).position("Car", REAR)
    assert places[:, 0].max() < 30.3 and places[-1, 1] > 20 and not motion.notes


def test_the_handbrake_locks_the_rear_wheels_alone():
    pulled = Table((0.0, 0.5, 0.6), (0.0, 0.0, 1.0), "linear")
    sample = simulate(driven(car(), 1.5, speed=15.0, handbrake=pulled)).at([0.4, 1.5])
    speeds = sample.report(DRIVER, "speed")
    assert sample.speed("Car Rear L Spin") * RADIUS == pytest.approx([15, 0], abs=0.2)
    assert sample.speed("Car Front L Spin") * RADIUS == pytest.approx(speeds, abs=0.3)
    assert speeds[1] < 13


def test_the_driven_wheels_spin_as_it_pulls_away_at_the_speed_asked():
    speed = Table((0.0, 0.5, 4.5), (0.0, 0.0, 10.0), "linear")
    sample = simulate(driven(car("sports"), 2.0, speed=speed, wheelspin=1.0)).at([0.4, 2.0])
    assert sample.report(DRIVER, "speed") == pytest.approx([0, 3.75], abs=0.2)
    assert sample.speed("Car Rear L Spin") * RADIUS == pytest.approx([0, 13], abs=1.5)


@pytest.mark.parametrize("pace", [None, 1.0])
def test_it_makes_a_three_point_turn(pace):
    route = three_point_turn()
    sample = sampled(driven(car("sports"), 16.0, route=route, speed=5.0, pace=pace, reverses=True))
    speeds = sample.report(DRIVER, "speed")
    assert np.count_nonzero(np.diff(np.sign(speeds[np.abs(speeds) > 0.5]))) == 2
    assert np.abs(sample.report(DRIVER, "path_error")).max() < 0.2
    assert np.abs(np.diff(sample.report(DRIVER, "steer"))).max() < 0.1
    assert sample.position("Car", REAR)[-1] == pytest.approx(route[-1], abs=0.1)
    assert sample.displacement("Car")[-1, 0, 0] < -0.99


def test_it_backs_along_a_path_that_starts_behind_it():
    route = tuple((-2.8 - x, y, z) for x, y, z in track(5, (10, 90), 5))
    sample = sampled(driven(car(), 9.0, route=route, speed=-4.0, pace=0.6, reverses=True))
    assert sample.position("Car", REAR)[-1] == pytest.approx(route[-1], abs=0.1)
    assert sample.report(DRIVER, "speed").max() < 0.3


def test_it_backs_round_a_bend_when_its_speed_changes_sign():
    speed = Table((0, 2, 4, 7, 11), (0, 15, 15, -6, -6), "linear")
    sample = sampled(driven(car(), 11.0, route=track(10, (15, 120), 60), speed=speed, pace=0.6))
    assert np.abs(sample.report(DRIVER, "path_error")).max() < 0.2
    assert sample.report(DRIVER, "speed")[-1] == pytest.approx(-6, abs=0.1)


def test_both_back_ends_agree_through_a_file(tmp_path):
    marks = (Mark("Here", (8.0, 0.0, 0.0), 1.0),)
    orders = {"pace": 0.5, "marks": marks, "reverses": True, "drift": 0.3, "wheelspin": 0.5}
    short = replace(
        driven(car(), 0.03, speed=8.0, route=three_point_turn(), **orders), settle=False
    )
    write_mechanism(short, tmp_path / "car.json")
    assert read_mechanism(tmp_path / "car.json") == short
    ends = [simulate(short, each).at([0.03]).displacement("Car") for each in ("numpy", "auto")]
    assert ends[0] == pytest.approx(ends[1], abs=1e-7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pace": 2.0}, "pace is 2"),
        ({"drift": 0.5}, "need a path"),
        ({"route": track(9), "marks": (Mark("A", REAR, 1.0), Mark("B", REAR, 1.0))}, "due at once"),
    ],
)
def test_bad_orders_are_named(change, message):
    plain = car()
    with pytest.raises(TrunnionError, match=f"Driver 'Car Driver': .*{message}"):
        simulate(replace(plain, drivers=(replace(plain.drivers[0], **change),)))
