from dataclasses import replace

import numpy as np
import pytest

from support.figures import energy_drift, sampled
from support.mechanisms import ORIGIN, G, chain, changed, driven, four_bar, lump, vector
from trunnion.formats.motion_file import motion_from_bytes, motion_to_bytes
from trunnion.solver.analysis.posing import Poser
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Coordinate, Drive, Joint, JointSpring
from trunnion.solver.multibody.targets import CoordinateTarget
from trunnion.solver.spatial.values import GROUND, Path


def with_joint(mechanism, name, **changes):
    joints = [replace(each, **changes) if each.name == name else each for each in mechanism.joints]
    return replace(mechanism, joints=tuple(joints))


def test_a_released_pendulum_flies_on_with_its_velocity(backend):
    sprung = changed(chain(1), "P0:link0", spring=JointSpring(1.0))
    centre = sprung.bodies[0].com

    motion = simulate(with_joint(sprung, "P0:link0", release_time=0.3), backend)

    held, end = (
        simulate(sprung, backend).at(0.3),
        motion_from_bytes(motion_to_bytes(motion)).at(1.0),
    )
    flight = (
        held.position("link0", centre) + 0.7 * held.velocity("link0", centre) - (0, 0, G * 0.245)
    )
    assert end.position("link0", centre) == pytest.approx(flight, abs=1e-6)
    assert end.reaction("P0:link0") == pytest.approx(np.zeros((1, 6)), abs=1e-9)
    assert motion.restarted().joints == ()


def test_a_string_breaks_at_the_angle_where_its_tension_is_too_great(backend):
    string = Joint(
        "string", "distance", GROUND, "bob", ORIGIN, point2=(1.0, 0.0, 0.0), break_force=1.5 * G
    )

    motion = simulate(
        Mechanism(bodies=(Body("bob", 1.0, string.point2),), joints=(string,)), backend
    )

    (note,) = motion.notes
    time = float(note.split()[-2])
    assert motion.at(time).position("bob", string.point2)[0, 2] == pytest.approx(-0.5, abs=1e-5)
    assert motion.at(1.0).acceleration("bob", string.point2)[0] == pytest.approx(
        [0, 0, -G], abs=1e-6
    )


def test_a_loop_that_is_opened_keeps_its_energy_and_its_other_joints():
    opened = with_joint(four_bar(), "C:coupler", release_time=0.2)

    sample = sampled(opened, "wasm")

    assert energy_drift(sample) < 1e-6
    assert sample.gap("B:coupler").max() < 1e-9
    tip = opened.joints[-1].point
    assert (
        np.linalg.norm(
            sample.position("coupler", tip) - sample.position("rocker", tip), axis=1
        ).max()
        > 0.3
    )


def test_posing_follows_a_motion_in_which_a_joint_lets_go():
    opened = with_joint(driven(four_bar(), "A:crank", 1.0), "C:coupler", release_time=0.5)
    true = sampled(opened, "wasm", 5)

    posed = Poser(opened, [CoordinateTarget("A:crank")]).follow(2 * true.times[:, None], true)

    assert posed.coordinate("A:crank") == pytest.approx(2 * true.times)
    assert posed.coordinate("D:rocker")[-1] == pytest.approx(true.coordinate("D:rocker")[-1])


def test_a_keyed_body_is_thrown_with_its_velocity(backend):
    times = np.linspace(0, 1, 5)
    path = Path(
        tuple(times),
        tuple(vector((2 * t, 0, 3 * t)) for t in times),
        ((1.0, 0.0, 0.0, 0.0),) * 5,
        release_time=0.5,
    )

    end = simulate(Mechanism(bodies=(lump("ball", path=path),)), backend).at(1.0)

    assert end.position("ball", ORIGIN)[0] == pytest.approx([2, 0, 3 - G / 8], abs=1e-8)


def bead_on(points, at, duration, closed=False, **settings):
    coordinates = (Coordinate("travel", **settings),) if settings else ()
    wire = Joint(
        "wire",
        "curve",
        GROUND,
        "bead",
        at,
        curve=tuple(map(vector, points)),
        closed=closed,
        coordinates=coordinates,
    )
    return Mechanism(duration=duration, bodies=(Body("bead", 1.0, at),), joints=(wire,))


def hoop(count=48):
    angles = 2 * np.pi * np.arange(count) / count
    return np.c_[np.cos(angles), 0 * angles, -np.sin(angles)]


def test_a_bead_loops_a_hoop_as_a_pendulum_would(backend):
    duration = 2.0 if backend == "wasm" else 0.1
    pendulum = Joint(
        "wire",
        "revolute",
        GROUND,
        "bead",
        ORIGIN,
        (0.0, 1.0, 0.0),
        coordinates=(Coordinate("angle", speed=6.0),),
    )
    bead = bead_on(hoop(), (1.0, 0.0, 0.0), duration, closed=True, speed=6.0)

    sample, expected = sampled(bead, backend), sampled(replace(bead, joints=(pendulum,)), backend)

    assert sample.coordinate("wire") == pytest.approx(expected.coordinate("wire"), abs=2e-5)
    assert sample.gap("wire").max() < 1e-9


def test_a_bead_slides_down_a_straight_wire_and_stops_at_its_end(backend):
    sample = simulate(bead_on([(-3, 0, 4), (3, 0, -4)], ORIGIN, 2.0), backend).at([0.5, 2.0])

    assert sample.coordinate("wire") == pytest.approx([0.8 * G / 8, 5.0], abs=1e-5)


def test_a_bead_off_its_curve_is_put_on_it_and_can_be_driven():
    motion = simulate(bead_on(hoop(), (0.0, 0.1, -1.2), 1.0, closed=True, drive=Drive(speed=np.pi)))

    assert motion.at([0, 1]).position("bead", (0.0, 0.1, -1.2)) == pytest.approx(
        np.array([[0, 0, -1], [0, 0, 1]]), abs=1e-5
    )
    assert "Assembly moved 'bead'" in motion.notes[0]
