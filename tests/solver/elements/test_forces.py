from dataclasses import replace

import numpy as np
import pytest

from support import figures, machines
from support.figures import sampled
from support.mechanisms import (
    ORIGIN,
    WEIGHTLESS,
    G,
    Z,
    block,
    chain,
    changed,
    four_bar,
    hinge,
    lump,
)
from trunnion.solver.analysis.simulation import RunError, simulate
from trunnion.solver.elements.bushing import Bushing
from trunnion.solver.elements.force import Force
from trunnion.solver.elements.spring import Spring
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Drive, JointSpring, Limit
from trunnion.solver.spatial.values import GROUND, Table


def hung(**spring):
    return replace(
        block(), springs=(Spring("coil", GROUND, "block", (0.0, 0.0, 1.0), ORIGIN, **spring),)
    )


def test_hanging_mass_drops_twice_its_static_sag(backend):
    bottom = simulate(replace(hung(stiffness=800.0), duration=0.2), backend).at(np.pi / 20)

    assert bottom.coordinate("slide") == pytest.approx(-2 * 2.0 * G / 800, rel=1e-6)


def test_a_preload_carries_the_weight(backend):
    assert (
        np.abs(sampled(hung(stiffness=800.0, preload=2.0 * G), backend).coordinate("slide")).max()
        < 1e-12
    )


def test_a_progressive_spring_keeps_energy_and_stops_where_its_curve_says(backend):
    x = np.linspace(-1, 1, 9)
    motion = simulate(hung(curve=Table(tuple(x), tuple(2000 * x**3))), backend)

    sample = motion.at(np.linspace(0, 1, 2001))

    assert -sample.coordinate("slide").min() == pytest.approx(
        (4 * 2.0 * G / 2000) ** (1 / 3), rel=1e-5
    )
    assert figures.energy_drift(sample) < 1e-6


def test_a_damper_curve_sets_the_terminal_speed(backend):
    curve = Table((-1.0, 0.0, 1.0), (-50.0, 0.0, 400.0), "linear", "extrapolate")

    assert simulate(hung(damping_curve=curve), backend).at(1.0).speed("slide") == pytest.approx(
        -2 * G / 400
    )


def test_a_joint_spring_winds_past_a_full_turn(backend):
    wound = hinge("axle", GROUND, "wheel", ORIGIN, position=20.0, spring=JointSpring(0.04))

    sample = sampled(Mechanism(duration=2.0, bodies=(lump("wheel"),), joints=(wound,)), backend)

    assert sample.coordinate("axle") == pytest.approx(20 * np.cos(2 * sample.times), abs=1e-6)


@pytest.mark.parametrize("bounce", [0.0, 0.3, 0.8, 1.0])
@pytest.mark.parametrize(("mass", "speed"), [(1e-3, 0.2), (1e3, 3.0)])
def test_a_limit_gives_back_its_share_of_the_speed(bounce, mass, speed):
    thrown = block(mass, gravity=WEIGHTLESS, speed=speed, limit=Limit(upper=0.1, bounce=bounce))

    sample = sampled(thrown, "wasm", 2001)

    assert -sample.speed("slide")[-1] / speed == pytest.approx(bounce, abs=2e-3)
    assert sample.coordinate("slide").max() < 0.1 + 2e-4


def test_a_dropped_block_bounces_and_comes_to_rest_on_its_limit(backend):
    motion = simulate(block(duration=3.0, limit=Limit(lower=-0.2, bounce=0.4)), backend)

    fall = np.sqrt(0.4 / G)
    assert motion.at(1.4 * fall).coordinate("slide") == pytest.approx(-0.2 + 0.16 * 0.2, abs=1e-4)
    assert motion.at(3.0).coordinate("slide") == pytest.approx(-0.2, abs=1e-6)
    assert motion.at(3.0).effort("slide") == pytest.approx(2.0 * G, rel=1e-3)
    assert len(motion.knots) < 1500


def test_a_limit_on_any_joint_of_a_loop_stops_it():
    for name in ("A:crank", "B:coupler", "C:coupler", "D:rocker"):
        stopped = changed(four_bar(duration=2.0), name, limit=Limit(-0.05, 0.05))
        assert np.abs(sampled(stopped, "wasm").coordinate(name))[-1] == pytest.approx(
            0.05, abs=1e-5
        )


def test_a_drive_through_a_limit_is_named_with_its_time(backend):
    with pytest.raises(
        RunError, match=r"At 0\.5\d* s, joint 'slide' is forced past its upper limit"
    ):
        simulate(block(drive=Drive(speed=1.0), limit=Limit(upper=0.5)), backend)


def test_friction_holds_a_shaken_load_without_creep(backend):
    times = np.linspace(0, 2, 17)
    shaking = Table(tuple(times), tuple(2.0 * np.sin(2 * np.pi * times)))

    sample = sampled(block(duration=200.0, friction=2.0 * G + 2.5, effort=shaking), backend)

    assert np.abs(sample.coordinate("slide")).max() < 1e-6


def test_friction_slides_at_its_force_and_stops_the_block_for_good(backend):
    sample = simulate(
        block(duration=50.0, gravity=WEIGHTLESS, speed=3.0, friction=4.0), backend
    ).at([1.0, 2.0, 50.0])

    assert sample.speed("slide") == pytest.approx([1.0, 0.0, 0.0], abs=1e-5)
    assert sample.coordinate("slide") == pytest.approx([2.0, 2.25, 2.25], abs=1e-5)


def test_coulombs_oscillator_loses_equal_steps_and_sticks():
    rubbing = block(
        1.0,
        duration=3.0,
        gravity=WEIGHTLESS,
        position=1.0,
        spring=JointSpring(100.0),
        friction=12.0,
    )

    sample = simulate(rubbing).at([*(np.pi / 10 * np.arange(1, 5)), 3.0])

    assert sample.coordinate("slide") == pytest.approx([-0.76, 0.52, -0.28, 0.04, 0.04], abs=1e-4)


def test_friction_in_every_joint_of_a_loop_holds_it():
    mechanism = four_bar(duration=20.0)
    for joint in mechanism.joints:
        mechanism = changed(mechanism, joint.name, friction=3.0)

    motion = simulate(mechanism)

    assert abs(motion.at(20.0).coordinate("A:crank")[0]) < 1e-5
    assert len(motion.knots) < 300


def test_a_speed_servo_is_limited_by_its_effort_and_then_exact(backend):
    sample = simulate(
        block(duration=3.0, drive=Drive(speed=2.0, max_effort=2 * G + 4)), backend
    ).at([0.5, 3.0])

    assert sample.speed("slide") == pytest.approx([1.0, 2.0], abs=1e-5)
    assert sample.effort("slide") == pytest.approx([2 * G + 4, 2 * G], rel=1e-4)


def test_a_position_servo_arrives_without_droop_or_overshoot(backend):
    sample = sampled(block(duration=2.0, drive=Drive(position=0.5, max_effort=100.0)), backend)

    assert sample.coordinate("slide")[-1] == pytest.approx(0.5, abs=1e-6)
    assert sample.coordinate("slide").max() < 0.501
    assert np.abs(sample.effort("slide")).max() == pytest.approx(100.0)


def test_a_servo_stalls_on_a_limit():
    end = simulate(block(drive=Drive(speed=1.0, max_effort=50.0), limit=Limit(upper=0.3))).at(1.0)

    assert end.coordinate("slide") == pytest.approx(0.3, abs=1e-5)


def test_a_position_table_is_followed_with_the_effort_that_it_takes(backend):
    times = np.linspace(0, 1, 6)

    sample = sampled(
        block(drive=Drive(position=Table(tuple(times), tuple(0.1 + times**3)))), backend, 11
    )

    assert sample.coordinate("slide") == pytest.approx(0.1 + sample.times**3, abs=1e-9)
    assert sample.effort("slide") == pytest.approx(2.0 * (G + 6 * sample.times), rel=1e-6)


def test_a_speed_table_is_integrated_and_held(backend):
    ramp = Table((0.2, 0.6), (0.0, 2.0), "linear")

    sample = simulate(block(drive=Drive(speed=ramp)), backend).at([0.2, 0.6, 1.0])

    assert sample.coordinate("slide") == pytest.approx([0.0, 0.4, 1.2], abs=1e-9)


def test_a_drive_that_stops_dead_jolts_what_it_carries(backend):
    stop = Drive(position=Table((0.0, 0.5), (0.0, 0.5), "linear"))
    cart = block(axis=(1, 0, 0), gravity=WEIGHTLESS, drive=stop)
    arm = hinge("arm", "block", "bob", ORIGIN, speed=0.0)
    carrying = replace(
        cart, bodies=(*cart.bodies, Body("bob", 1.0, (0.0, 0.0, 2.0))), joints=(*cart.joints, arm)
    )

    assert simulate(carrying, backend).at([0.4, 0.6]).speed("arm") == pytest.approx(
        [0.0, 0.5], abs=1e-6
    )


def test_a_bushing_rings_at_each_axis_own_frequency(backend):
    rubber = Bushing(
        "rubber", GROUND, "part", ORIGIN, Z, None, (100.0, 400.0, 900.0), ORIGIN, (1.0, 4.0, 9.0)
    )
    part = lump("part", velocity=(1.0, 1.0, 1.0), angular_velocity=(0.0, 0.0, 0.0))
    ringing = Mechanism(WEIGHTLESS, 0.3, (part,), bushings=(rubber,))
    twisting = replace(ringing, bodies=(lump("part", angular_velocity=(0.0, 2.0, 0.0)),))

    sample = sampled(ringing, backend, 9)

    rates = np.array([10, 20, 30])
    assert sample.position("part", ORIGIN) == pytest.approx(
        np.sin(np.outer(sample.times, rates)) / rates, abs=1e-7
    )
    assert sampled(twisting, backend, 9).angular_velocity("part")[:, 1] == pytest.approx(
        2 * np.cos(20 * sample.times), abs=1e-6
    )


def test_a_force_turns_with_its_axes_and_reacts(backend):
    bodies = (lump("rocket", angular_velocity=(0.0, 0.0, 2.0)), lump("other", mass=4.0))
    thrust = Force("thrust", "rocket", ORIGIN, (3.0, 0.0, 0.0), axes="rocket", reaction="other")

    end = simulate(Mechanism(WEIGHTLESS, 1.0, bodies, forces=(thrust,)), backend).at(1.0)

    expected = 1.5 * np.array([np.sin(2), 1 - np.cos(2), 0])
    assert end.velocity("rocket", ORIGIN)[0] == pytest.approx(expected, abs=1e-7)
    assert end.velocity("other", ORIGIN)[0] == pytest.approx(-expected / 4, abs=1e-7)


def test_a_pendulum_keeps_its_energy(backend):
    assert figures.pendulum_energy_drift(backend, 3) < 3e-7


def test_a_mass_ratio_of_a_million_works(backend):
    assert figures.mass_ratio_error(backend, 0.03) < 1e-7


def test_a_stiff_bushing_takes_few_more_steps_than_a_soft_one(backend):
    assert figures.bushing_step_ratio(backend, 0.5) < 10


def test_the_implicit_method_is_as_accurate():
    stiff = sampled(machines.pendulum_on_bushing(1e11), "wasm")

    rigid = sampled(
        changed(chain(1, duration=2.0), "P0:link0", position=np.pi / 2, speed=2.0), "wasm"
    )
    assert stiff.coordinate("swing") == pytest.approx(
        rigid.coordinate("P0:link0") - np.pi / 2, abs=1e-5
    )


def test_a_run_that_blows_up_names_the_body_and_keeps_the_start():
    runaway = Table((0.0, 1.0), (0.0, -1e6), "linear", "extrapolate")

    with pytest.raises(RunError, match="'block' cannot be followed past") as caught:
        simulate(hung(damping_curve=runaway))

    assert 0 < caught.value.motion.end < 0.1
