from __future__ import annotations

import numpy as np
import pytest

from support.machines import random_mechanism
from trunnion.solver.assembly import Assembly
from trunnion.solver.compiler import scalars
from trunnion.solver.compiler.backends import Program
from trunnion.solver.compiler.inputs import split
from trunnion.solver.compiler.routines import Call, Indices, Layout, Matrix, Vector, Workspace
from trunnion.solver.compiler.tape import Kernel, Tape
from trunnion.solver.dynamics.forces import Forces
from trunnion.solver.dynamics.instant import Instant
from trunnion.solver.dynamics.loads import jacobian_row
from trunnion.solver.dynamics.rows import closure_rows
from trunnion.solver.runtime import evaluate
from trunnion.solver.runtime.linear import factorise, solve

COUNT = 200


class Bench(Workspace):
    numbers: Vector
    given: Vector
    results: Vector
    matrix: Matrix
    order: Indices
    kernel: Call


def run_kernel(work: Bench) -> None:
    work.kernel()


def solve_system(work: Bench) -> None:
    factorise(work.matrix, work.order)
    solve(work.matrix, work.order, work.given[: len(work.order)], work.results[: len(work.order)])


def bench(backend, function=None):
    shapes = {
        "numbers": (0,),
        "given": (2 * COUNT,),
        "results": (COUNT,),
        "matrix": (9, 9),
        "order": (9,),
    }
    layout = Layout(Bench, (run_kernel, solve_system), shapes)
    tape = Tape()
    pairs = tape.loads(layout.address("given"), 2 * COUNT).reshape(2, -1).T
    values = [function(x, y) for x, y in pairs] if function else []
    kernel = Kernel(dict(enumerate(values, layout.address("results"))))
    return Program(backend, layout, tape, {"kernel": kernel}).start(split(()))


FUNCTIONS = {
    "sin": lambda x, y: scalars.sin(-x),
    "cos": lambda x, y: scalars.cos(x * y),
    "atan2": lambda x, y: scalars.atan2(y, -x),
    "exp": lambda x, y: scalars.exp(y) * scalars.exp(-y),
    "log": lambda x, y: scalars.log(abs(x) * 1e-3),
    "select": lambda x, y: scalars.select(-x, -y, 0.5),
    "clip": lambda x, y: scalars.clip(x, -2.0, abs(y)),
    "arithmetic": lambda x, y: (2.0 - x) / scalars.sqrt(y * y + 1.0) - scalars.floor(y),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_operations_match_floats(name, backend):
    work = bench(backend, FUNCTIONS[name])
    random = np.random.default_rng(1)
    x, y = random.normal(size=(2, COUNT)) * 10.0 ** random.uniform(-4, 2, (2, COUNT))
    work.given[:] = np.concatenate([x, y])

    work.call(run_kernel)

    expected = [FUNCTIONS[name](*pair) for pair in zip(x, y, strict=True)]
    assert work.results == pytest.approx(expected, rel=1e-14, abs=1e-15)


def test_dense_solve_pivots(backend):
    work = bench(backend)
    random = np.random.default_rng(2)
    matrix, x = random.normal(size=(9, 9)) * (1 - np.eye(9)), random.normal(size=9)
    work.matrix[:], work.given[:9] = matrix, x @ matrix

    work.call(solve_system)

    assert work.results[:9] == pytest.approx(x, rel=1e-10)


def test_traced_code_cannot_branch_on_a_value():
    with pytest.raises(TypeError, match="select"):
        bool(Tape().load(0))


def direct_accelerations(plan, state):
    """By inverse dynamics on floats and a dense solve: no tape and no articulated bodies."""
    count, clock = plan.state.speed_count, np.array([0.0, 0.0, 1.0])

    def unbalanced(accelerations):
        forces = Forces(Instant(plan, clock, state, accelerations)).loads.generalised()
        return np.array([forces[speed] for speed in range(count)], dtype=float)

    force = unbalanced(np.zeros(count))
    mass = np.array([force - unbalanced(each) for each in np.eye(count)])
    instant = Instant(plan, clock, state)
    gauges = [gauge for _, gauge in closure_rows(instant)]
    rows = [jacobian_row(each, plan.links, instant.moving) for each in gauges]
    J = np.array([[row.get(speed, 0.0) for speed in range(count)] for row in rows]).reshape(
        -1, count
    )
    system = np.block([[mass, J.T], [J, np.zeros((len(J), len(J)))]])
    wanted = np.concatenate([force, [-each.acceleration for each in gauges]])
    return np.linalg.solve(system, wanted)[:count]


@pytest.mark.parametrize("seed", range(6))
def test_compiled_dynamics_match_direct_evaluation(seed, backend):
    assembly = Assembly(random_mechanism(seed, count=6, loops=seed % 2, damping=0.5), backend)
    work, plan = assembly.linkage.work, assembly.blueprint.plan
    work.point += np.random.default_rng(seed).normal(size=plan.state.size) * 0.2

    work.call(evaluate)

    expected = direct_accelerations(plan, work.point.copy())
    assert work.rate[plan.state.speeds :] == pytest.approx(expected, rel=1e-8, abs=1e-8)
