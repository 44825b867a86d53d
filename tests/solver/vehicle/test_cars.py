"""Cars and their elements, against theory."""

from dataclasses import replace

import numpy as np
import pytest

from support.cars import (
    RADIUS,
    TYRES,
    G,
    bend,
    car,
    driven,
    grid_mesh,
    ground,
    joined,
    loads,
    with_tyres,
)
from support.vehicle_checks import (
    braking_transfer,
    coast_down,
    creep,
    lever_rule,
    quarter_car,
    resettling,
    sine_steer,
    yaw_gain,
)
from trunnion import TrunnionError
from trunnion.formats.mechanism_file import read_mechanism, write_mechanism
from trunnion.solver.analysis.diagnosis import diagnose
from trunnion.solver.analysis.simulation import RunError, simulate
from trunnion.solver.elements.aero import Aero
from trunnion.solver.elements.terrain.element import Terrain
from trunnion.solver.elements.tyre.element import MagicFormula
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.spatial.values import Table

KINDS = ["simple", "double_wishbone", "macpherson", "solid_axle"]


def place(sample):
    return sample.position("Car", (0, 0, 0))


def test_the_default_car_has_18_coordinates_and_no_loops():
    found = diagnose(car())
    assert (found.freedoms, found.loops, list(found.problems)) == (18, 0, [])


def test_settled_loads_follow_the_lever_rule():
    assert lever_rule() < 1e-3


@pytest.mark.parametrize("slope", [0.0, 0.2])
def test_settling_again_moves_nothing(slope):
    assert resettling(slope) < 1e-5


def test_a_quarter_car_follows_its_frequency_response():
    assert quarter_car((1.2, 11.0)) < 0.02


def test_yaw_gain_is_that_of_the_bicycle_model():
    assert yaw_gain((25.0,)) < 0.02


def test_braking_moves_load_forwards():
    assert braking_transfer() < 0.02


def test_coasting_follows_drag_and_rolling_resistance():
    assert coast_down() < 0.02


@pytest.mark.parametrize("heading", [0.0, 1.0])
def test_parked_on_a_slope_it_does_not_creep(heading):
    assert creep(heading) < 1e-3


def test_a_sine_steer_at_speed_changes_lane_and_straightens_up():
    sample = sine_steer().at(np.linspace(0, 5, 101))
    yaw_rate = sample.angular_velocity("Car")[:, 2]
    assert yaw_rate.max() == pytest.approx(-yaw_rate.min(), rel=0.15)
    assert abs(yaw_rate[-1]) < 1e-3 * yaw_rate.max()
    assert 2 < place(sample)[-1, 1] < 6


@pytest.mark.parametrize("kind", KINDS)
def test_each_suspension_keeps_its_ride_height_and_holds_a_bend(kind):
    motion = simulate(driven(car(front=kind, rear=kind), 4.0, speed=12.0, route=bend(35.0)))
    sample = motion.at(np.linspace(0, 4, 41))
    assert np.abs(sample.displacement("Car")[0] - np.eye(4)).max() < 2e-4
    assert np.abs(sample.report("Car Driver", "path_error")).max() < 0.4
    assert sample.report("Car Driver", "speed") == pytest.approx(12.0, abs=0.15)
    assert not motion.notes
    inner, outer = loads(sample)[-1].reshape(2, 2).T
    assert (outer > 1.3 * inner).all()
    left, right = (sample.report(name, "toe")[-1] for name in TYRES[:2])
    # Ackermann: the cotangents differ by the track over the wheelbase.
    assert 1 / np.tan(right) + 1 / np.tan(left) == pytest.approx(0.5, abs=0.3)


def test_the_body_bounces_at_the_ride_frequency():
    soft = car(ride_frequency=1.5, damping_ratio=0.01, front_weight=0.5, rebound=1.0)
    chassis = replace(soft.bodies[0], velocity=(0, 0, 0.1), angular_velocity=(0, 0, 0))
    times = np.linspace(0, 4, 2001)
    motion = simulate(replace(soft, bodies=(chassis, *soft.bodies[1:]), duration=4.0))
    rising = np.flatnonzero(np.diff(np.sign(place(motion.at(times))[1:, 2])) > 0)
    assert 1 / np.diff(times[rising]).mean() == pytest.approx(1.5, rel=0.02)


def test_it_starts_from_rest_stops_and_reverses_smoothly():
    times = np.linspace(0, 9, 901)
    onwards, back = (np.clip((times - start) / 3.5, 0, 1) for start in (0.5, 5.0))
    wanted = 3 * np.sin(np.pi * onwards) ** 2 - 2 * np.sin(np.pi * back) ** 2
    speed = Table(tuple(times), tuple(wanted), "linear")
    sample = simulate(driven(car(), 9.0, speed=speed)).at(times)
    found = sample.report("Car Driver", "speed")
    assert found == pytest.approx(wanted, abs=0.15)
    assert np.abs(found[:50]).max() < 1e-6
    rolled = sample.coordinate("Car Rear L Spin") * RADIUS
    assert rolled == pytest.approx(place(sample)[:, 0], abs=0.06)
    assert np.abs(np.diff(found, 2)).max() < 0.01


def test_it_stops_at_the_end_of_its_route_and_laps_a_closed_one():
    line = simulate(driven(car(), 9.0, speed=10.0, route=((-2.0, 0, 0), (35.0, 0, 0)))).at([9.0])
    assert line.position("Car", (-1.4, 0, 0))[0, 0] == pytest.approx(35.0, abs=0.3)
    assert abs(line.report("Car Driver", "speed")[0]) < 0.05
    short = simulate(driven(car(), 3.0, speed=10.0, route=((-2.0, 0, 0), (30.0, 0, 0)))).at([3.0])
    assert short.report("Car Driver", "speed")[0] == pytest.approx(10.0, abs=0.01)
    turn = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    ring = tuple(zip(50 + 12 * np.sin(turn), 12 * np.cos(turn), 0 * turn, strict=True))
    laps = simulate(driven(car(), 16.0, speed=6.0, route=ring, closed=True))
    rear = laps.at(np.linspace(1, 16, 60)).position("Car", (-1.4, 0, 0))
    assert np.hypot(rear[:, 0] - 50, rear[:, 1]) == pytest.approx(12.0, abs=0.25)


def test_it_says_where_it_lost_its_path():
    (note,) = simulate(driven(car(), 3.0, speed=25.0, route=bend(20.0))).notes
    assert "'Car Driver' could not hold its path from 1." in note


def test_locked_wheels_slide_at_the_formulas_friction_and_stay_put():
    tyres = with_tyres(car(drag=0.0), load_sensitivity=0.0)
    skid = driven(tyres, 4.0, first_speed=15.0, speed=None, brake=1.0, braking=1e5)
    sample = simulate(skid).at([0.6, 1.2, 3.0, 4.0])
    speeds = sample.report("Car Driver", "speed")
    sliding = np.sin(1.4 * np.arctan(20 * np.sqrt(0.5) / 1.4))
    assert (speeds[0] - speeds[1]) / 0.6 == pytest.approx(sliding * G, rel=0.02)
    assert np.abs(speeds[2:]).max() < 0.02


def test_combined_slip_never_passes_the_grip():
    formula = MagicFormula(0.9, 1.6, 0.3)
    demands = np.random.default_rng(0).normal(0, 2, (300, 2))
    forces = np.array([formula.friction(*each) for each in demands])
    assert np.hypot(*forces.T).max() == pytest.approx(0.9, abs=1e-4)
    assert formula.friction(1e-4, -2e-4) == pytest.approx((1e-4, -2e-4), rel=1e-6)


def test_it_jumps_flies_as_a_stone_does_and_lands():
    ramp = ground(
        lambda x, y: np.where(x < 20.1, 0.12 * np.maximum(x - 12, 0), 0), [-5, 12, 20, 20.2, 150]
    )
    times = np.linspace(0, 6, 601)
    motion = simulate(driven(car("off_road", ramp, drag=0.0), 6.0, speed=16.0))
    sample, bodies = motion.at(times), motion.mechanism.bodies
    flying = np.flatnonzero(loads(sample).sum(axis=1) == 0)
    assert len(flying) > 30
    fall = sum(b.mass * sample.acceleration(b.name, b.com)[flying, 2] for b in bodies) / 2200
    assert fall == pytest.approx(-G, rel=2e-3)
    assert loads(sample)[-1].sum() == pytest.approx(2200 * G, rel=0.01)
    assert sample.displacement("Car")[-1, 2, 2] > 0.999


def test_it_passes_under_a_bridge_and_over_a_kerb():
    kerb = grid_mesh(lambda x, y: 0.1 * (x > 12), [-5, 12, 12 + 1e-6, 40], [-5, 5])
    road = Terrain("Road", joined(kerb, grid_mesh(lambda x, y: 2.5, [3, 7], [-5, 5])))
    sample = simulate(driven(car(terrain=road), 7.0, speed=4.0)).at([1.2, 7.0])
    assert place(sample)[:, 2] == pytest.approx([0.0, 0.1], abs=2e-3)


def test_leaving_the_terrain_names_the_wheel():
    with pytest.raises(
        RunError, match=r"wheel 'Wheel 1.4 .* has left the terrain 'Road'"
    ) as caught:
        simulate(driven(car(terrain=ground(lambda x, y: 0, [-5, 10])), 3.0, speed=10.0))
    assert 0.86 < caught.value.motion.end < 1.5


def test_six_wheels_share_the_load():
    sample = simulate(driven(car("truck", stations=(2.0, -1.2, -2.2)), 0.1)).at([0.0])
    found = loads(sample, [f"Car {axle} L Tyre" for axle in ("Front", "Axle 2", "Rear")])[0]
    assert found == pytest.approx(4500 * G * np.array([0.45, 0.275, 0.275]), rel=1e-3)


def test_air_pushes_in_the_bodys_axes(backend):
    air = Aero(
        "Air", "Box", (0, 0, 0), (0, 1, 0), area=2, drag=0.4, side=0.9, lift=0.5, wind=(3, 0, 0)
    )
    box = Body("Box", 10.0, (0, 0, 0), ((1, 0, 0), (0, 1, 0), (0, 0, 1)), velocity=(0, -20, 0))
    motion = simulate(Mechanism((0, 0, 0), 0.01, (box,), aeros=(air,)), backend)
    force = 10 * motion.at([0.0]).acceleration("Box", (0, 0, 0))[0]
    assert force == pytest.approx(1.225 * np.array([0.9 * 9, 0.4 * 400, 0.5 * 400]), rel=1e-4)


def test_both_back_ends_agree_through_a_file(tmp_path):
    road = ground(lambda x, y: 0.02 * np.sin(x + y), np.arange(-4, 9), roughness="B")
    short = replace(driven(car(terrain=road), 0.1, speed=8.0, route=bend(20.0, 1.0)), settle=False)
    write_mechanism(short, tmp_path / "car.json")
    assert read_mechanism(tmp_path / "car.json") == short
    ends = [simulate(short, each).at([0.1]).displacement("Car") for each in ("numpy", "auto")]
    assert ends[0] == pytest.approx(ends[1], abs=1e-7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"route": ((1.0, 2.0, 0.0), (1.0, 2.0, 5.0))}, "its path has no length"),
        ({"wheelbase": 0.0}, "wheelbase is 0"),
        ({"axis": (0.0, 0.0, 1.0)}, "straight up or down"),
    ],
)
def test_a_bad_driver_is_named(change, message):
    plain = car()
    with pytest.raises(TrunnionError, match=f"Driver 'Car Driver': .*{message}"):
        simulate(replace(plain, drivers=(replace(plain.drivers[0], **change),)))
