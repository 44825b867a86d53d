from dataclasses import replace

import numpy as np
import pytest

from support import machines
from support.figures import energy_drift, sampled
from support.mechanisms import ORIGIN, WEIGHTLESS, G, block, hinge, lump, rod, vector
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.coordinates import COORDINATES
from trunnion.solver.multibody.joints import Coordinate, Drive, Joint
from trunnion.solver.simulator.assembly import Assembly
from trunnion.solver.spatial.values import GROUND


@pytest.mark.parametrize("kind", machines.TREE_TYPES)
@pytest.mark.parametrize("reverse", [False, True])
def test_a_joint_moves_alike_in_the_tree_and_cut(kind, reverse, backend):
    """The same joint twice, each with half of the springs: one of the two must be cut."""
    random = np.random.default_rng(3)
    bodies = tuple(machines.random_body(name, random) for name in ("base", "part"))
    base = machines.random_joint("base", "revolute", GROUND, "base", random)
    joint = machines.random_joint("one", kind, *("base", "part")[:: -1 if reverse else 1], random)
    halves = [
        replace(c, spring=replace(c.spring, stiffness=c.spring.stiffness / 2))
        for c in joint.coordinates
    ]
    half = replace(joint, coordinates=tuple(halves))
    single = Mechanism(duration=0.15, bodies=bodies, joints=(base, joint))
    double = replace(single, joints=(base, half, replace(half, name="two")))

    alone, shared = sampled(single, backend, 9), sampled(double, backend, 9)

    assert shared.displacement("part") == pytest.approx(alone.displacement("part"), abs=1e-7)
    for name in COORDINATES[kind]:
        assert shared.coordinate("two", name) == pytest.approx(
            alone.coordinate("one", name), abs=1e-7
        )
    for each in ("one", "two"):  # by least norm, each carries half
        assert shared.reaction(each) == pytest.approx(alone.reaction("one") / 2, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_random_mechanisms_keep_their_energy(seed):
    assert energy_drift(sampled(machines.random_mechanism(seed, 6, seed % 3), "wasm", 21)) < 1e-6


def test_a_floating_linkage_keeps_its_momentum(backend):
    tree = machines.weightless(machines.random_mechanism(4, count=4))
    joints = tuple(each for each in tree.joints if GROUND not in (each.a, each.b))
    first = replace(tree.bodies[0], velocity=(1.0, 0.0, 0.5), angular_velocity=(0.0, 3.0, 1.0))
    free = replace(tree, joints=joints, bodies=(first, *tree.bodies[1:]))

    sample = sampled(free, backend, 5)

    momentum = 0.0
    for body in free.bodies:
        R, p = (
            sample.displacement(body.name)[:, :3, :3],
            body.mass * sample.velocity(body.name, body.com),
        )
        spin = (
            R @ body.inertia @ R.transpose(0, 2, 1) @ sample.angular_velocity(body.name)[..., None]
        )
        momentum += np.hstack([p, spin[..., 0] + np.cross(sample.position(body.name, body.com), p)])
    assert np.abs(momentum).max() > 0.5
    assert np.ptp(momentum, axis=0).max() < 1e-6


@pytest.mark.parametrize("count", [1, 2])
def test_a_body_with_no_freedom_stays_and_loads_its_joints(count, backend):
    welds = tuple(Joint(f"weld{n}", "fixed", GROUND, "part", ORIGIN) for n in range(count))

    end = simulate(Mechanism(bodies=(lump("part"),), joints=welds, settle=True), backend).at(1.0)

    assert end.reaction("weld0")[0] == pytest.approx([0, 0, G / count, 0, 0, 0])


def test_a_body_that_is_welded_at_two_points_shares_its_weight(backend):
    welds = tuple(Joint(f"at {x}", "fixed", GROUND, "part", (x, 0.0, 0.0)) for x in (-1, 1))

    end = simulate(Mechanism(bodies=(lump("part"),), joints=welds), backend).at(1.0)

    assert end.reaction("at 1")[0, :3] == pytest.approx([0, 0, G / 2])


def test_a_thrown_body_follows_a_parabola(backend):
    ball = lump("ball", velocity=(1.0, 0.0, 4.0), angular_velocity=(0.0, 9.0, 0.0))

    sample = sampled(Mechanism(bodies=(ball,)), backend, 5)

    t = sample.times
    assert sample.position("ball", ORIGIN) == pytest.approx(
        np.c_[t, 0 * t, 4 * t - G * t * t / 2], abs=1e-8
    )


def test_a_particle_on_a_string_circles_at_the_conical_pendulums_rate(backend):
    radius, drop = 0.6, 0.8
    rate = np.sqrt(G / drop)
    bob = Body("bob", 2.0, (radius, 0.0, -drop), velocity=(0.0, rate * radius, 0.0))
    string = Joint("string", "distance", GROUND, "bob", ORIGIN, point2=bob.com)

    sample = sampled(Mechanism(bodies=(bob,), joints=(string,)), backend, 9)

    assert sample.position("bob", bob.com)[:, 0] == pytest.approx(
        radius * np.cos(rate * sample.times), abs=1e-6
    )
    assert np.linalg.norm(sample.reaction("string")[:, :3], axis=1) == pytest.approx(
        2.0 * G / drop, rel=1e-5
    )


@pytest.mark.parametrize("kinds", [("spherical", "spherical"), ("universal", "spherical")])
def test_a_massless_link_acts_as_a_distance_joint(kinds, backend):
    ends = ((0.3, 0.5, 1.0), (1.0, 0.2, 0.0))
    door = Mechanism(
        duration=0.4,
        bodies=(rod("door", ORIGIN, (1, 0, 0)),),
        joints=(Joint("ball", "spherical", GROUND, "door", ORIGIN),),
    )
    tied = replace(
        door,
        joints=(*door.joints, Joint("tie", "distance", GROUND, "door", ends[0], point2=ends[1])),
    )
    top = Joint("top", kinds[0], GROUND, "link", ends[0], (0.3, 0.7, 0.0), (0.7, -0.3, 0.58))
    joints = (*door.joints, top, Joint("end", kinds[1], "link", "door", ends[1]))
    linked = replace(door, bodies=(*door.bodies, Body("link", 0.0, ends[0])), joints=joints)

    expected = sampled(tied, backend, 9).position("door", (1.0, 0.0, 0.0))

    assert sampled(linked, backend, 9).position("door", (1.0, 0.0, 0.0)) == pytest.approx(
        expected, abs=1e-5
    )


def test_a_ram_lifts_a_boom_with_the_force_of_statics(backend):
    stroke = Coordinate("travel", drive=Drive(speed=1e-3))
    ram = Joint(
        "ram",
        "distance",
        GROUND,
        "boom",
        (0.0, 0.0, -1.0),
        point2=(1.0, 0.0, 0.0),
        coordinates=(stroke,),
    )
    boom = rod("boom", ORIGIN, (2, 0, 0), mass=50.0)
    crane = Mechanism(
        duration=300.0, bodies=(boom,), joints=(hinge("foot", GROUND, "boom", ORIGIN), ram)
    )

    sample = sampled(crane, backend, 7)

    length = np.sqrt(2) + 1e-3 * sample.times
    assert np.sin(-sample.coordinate("foot")) == pytest.approx(length**2 / 2 - 1, abs=1e-6)
    assert sample.effort("ram") == pytest.approx(50.0 * G * length, rel=1e-5)


def test_a_balls_twist_accumulates(backend):
    top = lump("top", angular_velocity=(0.0, 0.0, 30.0))
    spinning = Mechanism(
        WEIGHTLESS, 1.0, (top,), (Joint("ball", "spherical", GROUND, "top", ORIGIN),)
    )

    assert simulate(spinning, backend).at([1.0, 0.5]).coordinate("ball", "twist") == pytest.approx(
        [30, 15]
    )


def test_masses_stiffnesses_and_places_do_not_compile_again():
    def model(mass, at):
        mechanism = block(mass, effort=mass, friction=mass)
        return Assembly(
            replace(mechanism, bodies=(lump("block", vector(at), mass),)), "wasm"
        ).linkage.program

    assert model(2.0, (0.1, 0.2, 0.3)) is model(7.0, (0.4, 0.6, 0.5))
