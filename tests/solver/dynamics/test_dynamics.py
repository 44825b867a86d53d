"""The compiled equations of motion, against a direct evaluation."""

from dataclasses import replace

import numpy as np
import pytest

from support.machines import random_body, random_joint, random_mechanism
from support.mechanisms import coupled_cranks, vector
from trunnion.solver.compiler import keeping
from trunnion.solver.compiler.caching import forget_compiled
from trunnion.solver.dynamics.carriers import carriers_of
from trunnion.solver.dynamics.constraints import closure_equations
from trunnion.solver.dynamics.forces import Forces
from trunnion.solver.dynamics.instant import Instant
from trunnion.solver.dynamics.kinematics import bases_of
from trunnion.solver.dynamics.loads import jacobian_row
from trunnion.solver.elements.spring import Spring
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.model import kernels
from trunnion.solver.runtime import evaluate
from trunnion.solver.simulator.assembly import Assembly


def direct_accelerations(model, state):
    """By inverse dynamics on floats and a dense solve: no tape and no articulated bodies."""
    count, clock = model.state.speed_count, np.array([0.0, 0.0, 1.0])

    def unbalanced(accelerations):
        forces = Forces(Instant(model, clock, state, accelerations)).loads.generalised()
        return np.array([forces[speed] for speed in range(count)], dtype=float)

    force = unbalanced(np.zeros(count))
    mass = np.array([force - unbalanced(each) for each in np.eye(count)])
    instant = Instant(model, clock, state)
    gauges = [gauge for _, gauge in closure_equations(instant)]
    rows = [jacobian_row(each, model.links, instant.moving) for each in gauges]
    J = np.array([[row.get(speed, 0.0) for speed in range(count)] for row in rows]).reshape(
        -1, count
    )
    system = np.block([[mass, J.T], [J, np.zeros((len(J), len(J)))]])
    wanted = np.concatenate([force, [-each.acceleration for each in gauges]])
    return np.linalg.solve(system, wanted)[:count]


def assert_matches_direct_evaluation(mechanism, backend, seed=0, unrolled=True):
    assembly = Assembly(mechanism, backend)
    work, model = assembly.linkage.work, assembly.builder.model
    work.point += np.random.default_rng(seed).normal(size=model.state.size) * 0.2
    work.is_unrolled &= unrolled

    work.call(evaluate)

    expected = direct_accelerations(model, work.point.copy())
    assert work.rate[model.state.speeds :] == pytest.approx(expected, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("unrolled", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_random_mechanisms(seed, unrolled, backend):
    mechanism = random_mechanism(seed, count=6, loops=seed % 2, damping=0.5)
    assert_matches_direct_evaluation(mechanism, backend, seed, unrolled)


@pytest.mark.parametrize("seed", range(3))
def test_loops_that_ride_on_a_free_body_and_on_its_turret(seed, monkeypatch):
    random, names = np.random.default_rng(seed), ["hull", "turret"]
    joints = [random_joint("ring", "revolute", "hull", "turret", random)]
    for n in range(8):
        ends = [names[n % 2], f"arm{n}", f"rod{n}", names[n % 2]]
        names += ends[1:3]
        for k, kind in enumerate(["revolute", "spherical", "spherical"]):
            joints.append(random_joint(f"{n}.{k}", kind, *ends[k : k + 2], random))
    bodies = tuple(random_body(name, random) for name in names)
    found = []
    monkeypatch.setattr(
        kernels, "carriers_of", lambda *a: found.append(carriers_of(*a)) or found[0]
    )
    monkeypatch.setattr(keeping, "read", lambda _: None)
    forget_compiled()

    assert_matches_direct_evaluation(Mechanism(bodies=bodies, joints=tuple(joints)), "wasm", seed)
    assert len(found[0]) >= 6


@pytest.mark.parametrize("unrolled", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_what_tumbling_bodies_carry_is_worked_out_in_their_axes(seed, unrolled, backend):
    """With loops and springs that stay on one, and that go to the other and to the ground."""
    random = np.random.default_rng(seed)
    tree = [("spherical", "ground", "top"), ("spherical", "hull0", "ball")]
    tree += [(kind, "top", f"top{n}") for n, kind in enumerate(["revolute", "screw", "planar"])]
    tree += [("revolute", "ground", "boom"), ("spherical", "boom", "hull")]
    kinds = ["universal", "prismatic", "cylindrical"]
    tree += [(kind, "hull", f"hull{n}") for n, kind in enumerate(kinds)]
    ties = [("hull1", "ball"), ("hull2", "top0"), ("ground", "top1"), ("top", "top2")]
    joints = [random_joint(b, kind, a, b, random) for kind, a, b in tree]
    joints += [random_joint(f"tie {b}", "distance", a, b, random) for a, b in ties]
    ends = [map(vector, random.normal(size=(2, 3))) for _ in ties]
    springs = [
        Spring(f"spring {b}", a, b, *each, stiffness=30.0, damping=2.0)
        for (a, b), each in zip(ties, ends, strict=True)
    ]
    bodies = [random_body(name, random) for *_, name in tree]
    mechanism = Mechanism(bodies=tuple(bodies), joints=tuple(joints), springs=tuple(springs))

    assert len(bases_of(Assembly(mechanism, backend).builder.model.links)) == 2
    assert_matches_direct_evaluation(mechanism, backend, seed, unrolled)


def test_welded_bodies_move_as_one(backend):
    random, mechanism = np.random.default_rng(7), random_mechanism(7, count=3)
    parents = {"first": "body2", "second": "first", "third": "ground"}
    joints = [random_joint(name, "fixed", parent, name, random) for name, parent in parents.items()]
    joints.append(random_joint("beyond", "revolute", "second", "last", random))
    bodies = [random_body(name, random) for name in [*parents, "last"]]
    welded = replace(
        mechanism, bodies=(*mechanism.bodies, *bodies), joints=(*mechanism.joints, *joints)
    )
    assert_matches_direct_evaluation(welded, backend)


def test_the_work_of_coupled_loops_grows_with_their_number():
    small, large = (Assembly(coupled_cranks(count), "wasm").linkage for count in (6, 51))

    assert large.work.is_unrolled
    for kernel in ("forces", "project"):
        assert large.program.operations[kernel] < 12 * small.program.operations[kernel]
