"""Scaling of simulated motion, in float64."""

from dataclasses import replace

import numpy as np
import pytest

from support import literal_scaling as literal
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.coordinates import COORDINATES
from trunnion.solver.multibody.joints import Coordinate, Joint, joint_frames
from trunnion.solver.scaling.baselines import AtFrame
from trunnion.solver.scaling.corrections import Corrections
from trunnion.solver.scaling.departure import Angles, Departure
from trunnion.solver.scaling.entries import Entry, tree_nodes
from trunnion.solver.scaling.simulated import Simulated
from trunnion.solver.scaling.tree import inboard_links
from trunnion.solver.spatial.angles import ORDERS
from trunnion.solver.spatial.values import GROUND

FRAMES = np.arange(0.0, 13.0)
FPS = 60
TYPES = ("fixed", "revolute", "prismatic", "cylindrical", "spherical", "planar", "free")


def random_tree(random):
    """Bodies 0 and 3 float or hang on the ground. Returns each body's true parent and joint too."""

    def vector():
        return tuple(random.normal(size=3).tolist())

    inertia = tuple(map(tuple, np.eye(3).tolist()))
    bodies = [Body(f"b{n}", 9.0 - n, vector(), inertia) for n in range(7)]
    bodies[0] = replace(bodies[0], velocity=vector(), angular_velocity=vector())
    inboard = {"b0": (GROUND, None)}
    for n, type in enumerate(random.permutation(TYPES)[:6].tolist(), start=1):
        parent = GROUND if n == 3 else f"b{random.integers(3 if n > 3 else 0, n)}"
        ends = (parent, f"b{n}")[:: random.choice([1, -1])]
        speeds = tuple(Coordinate(name, speed=random.uniform(-1, 1)) for name in COORDINATES[type])
        inboard[f"b{n}"] = (
            parent,
            Joint(f"j{n}", type, *ends, vector(), vector(), coordinates=speeds),
        )
    joints = [joint for _, joint in inboard.values() if joint]
    joints.append(Joint("cut", "distance", "b2", "b6", vector(), point2=vector()))
    return Mechanism((0, 0, -1), FRAMES[-1] / FPS, tuple(bodies), tuple(joints)), inboard


@pytest.mark.parametrize("seed", range(4))
def test_relative_scaling_of_a_random_tree_follows_the_formula(seed):
    random = np.random.default_rng(seed)
    mechanism, inboard = random_tree(random)
    motion = simulate(mechanism)
    own = {body: literal.pose(*random.normal(size=(2, 3))) for body in inboard}
    chosen = {body: (random.uniform(-1, 5, 6), random.choice(ORDERS)) for body in inboard}
    del chosen[f"b{seed + 1}"]

    simulated = Simulated(motion, lambda frames: frames / FPS, FRAMES, own)
    links = inboard_links(mechanism)
    entries = {
        body: Entry(
            Departure(
                *simulated.inboard_frames(body, links[body]), FRAMES, AtFrame(0), Angles(order)
            ),
            lambda frames, factors=factors: np.tile(factors, (len(frames), 1)),
            AtFrame(0),
        )
        for body, (factors, order) in chosen.items()
    }
    corrections = Corrections(tree_nodes(links, entries, {body: body for body in links}))

    true = {body: motion.at(FRAMES / FPS, mended=False).displacement(body) for body in inboard}
    true[GROUND] = np.tile(np.eye(4), (len(FRAMES), 1, 1))
    expected = {GROUND: true[GROUND]}
    for body, (parent, joint) in inboard.items():
        X_c, X_r = (joint_frames(joint)[0],) * 2 if joint else (own[body], np.eye(4))
        factors, order = chosen.get(body, (np.ones(6), "XYZ"))
        c, r, k = true[body] @ X_c, true[parent] @ X_r, expected[parent] @ X_r
        c_scaled = literal.scale(c, r, k, factors[:3], factors[3:], order)
        expected[body] = literal.moved_with(true[body], c, c_scaled)
        result = corrections.applied(body, simulated.displacement(body))(FRAMES)
        assert np.abs(result - expected[body]).max() < 1e-12
    assert np.abs(expected["b6"] - true["b6"]).max() > 0.01
