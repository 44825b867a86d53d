from __future__ import annotations

import operator
from functools import partial

import numpy as np
import pytest

from support import cars
from support.machines import random_mechanism
from support.mechanisms import coupled_cranks
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.compiler import backends, keeping, scalars
from trunnion.solver.compiler.backends import Executable
from trunnion.solver.compiler.batch import BatchFunction
from trunnion.solver.compiler.caching import forget_compiled
from trunnion.solver.compiler.inputs import Inputs, split
from trunnion.solver.compiler.lowering import Trace
from trunnion.solver.compiler.routines import Call, Floats, Indices, Matrix, MemoryLayout, Workspace
from trunnion.solver.compiler.tape import Kernel, Tape, schedule
from trunnion.solver.compiler.wasm import kernels, machine
from trunnion.solver.compiler.wasm.registers import PAIRED, SPREAD
from trunnion.solver.runtime.elimination import factorise, factorise_complex, solve, solve_complex

COUNT = 200
SHAPES = {
    "numbers": (COUNT,),
    "given": (2 * COUNT,),
    "results": (2 * COUNT,),
    "matrix": (9, 9),
    "paired": (9, 18),
    "order": (9,),
}


class Bench(Workspace):
    numbers: Floats
    given: Floats
    results: Floats
    matrix: Matrix
    paired: Matrix
    order: Indices
    first: Call
    second: Call


def run_kernels(work: Bench) -> None:
    work.first()
    work.second()


def solve_system(work: Bench) -> None:
    factorise(work.matrix, work.order)
    solve(work.matrix, work.order, work.given[: len(work.order)], work.results[: len(work.order)])
    factorise_complex(work.paired, work.order)
    solve_complex(work.paired, work.order, work.given[9:27], work.results[9:27])


def results_of(backend, function, given, numbers=()):
    """Of `function(given, numbers)`, half from one kernel and half from one that runs after it."""
    layout, tape = MemoryLayout(Bench, (run_kernels, solve_system), SHAPES), Tape()
    loads = (tape.loads(layout.address(name), *SHAPES[name]) for name in ("given", "numbers"))
    stores = list(enumerate(function(*loads), layout.address("results")))
    halves = {"first": Kernel(dict(stores[::2])), "second": Kernel(dict(stores[1::2]), "first")}
    work = executable(backend, layout, tape, halves).start(Inputs((), np.array(numbers), ()))
    work.given[: len(given)] = given
    work.call(run_kernels)
    return work.results[: len(stores)].copy()


def executable(backend, layout, tape, named_kernels):
    trace = Trace(tape, schedule(tape, named_kernels), layout.end, None)
    return Executable(layout, backends.lowered(backend, None, lambda: trace)[0])


@pytest.fixture(params=["levels", "singles", "interpreted", "compiled"])
def run(request, monkeypatch):
    """`results_of` in each way that a kernel can be run."""
    monkeypatch.setattr(backends, "TERMS_IN_A_LEVEL", 0 if request.param == "levels" else np.inf)
    monkeypatch.setattr(machine, "BREAK_EVEN", 0 if request.param == "compiled" else np.inf)
    return partial(results_of, "numpy" if request.param in ("levels", "singles") else "wasm")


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


def wide_ranging():
    random = np.random.default_rng(1)
    return random.normal(size=(2, COUNT)) * 10.0 ** random.uniform(-4, 2, (2, COUNT))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_operations_match_floats(name, run):
    def function(given, _):
        return list(map(FUNCTIONS[name], *given.reshape(2, -1)))

    given = wide_ranging().ravel()
    assert run(function, given) == pytest.approx(function(given, ()), rel=1e-14, abs=1e-15)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_batches_match_floats(name, backend):
    x, y = np.tile(wide_ranging(), 200)[:, 3:]  # more than go in one call, and no round number
    batch = BatchFunction(
        lambda _, x, y: [FUNCTIONS[name](x[0], y[0]), -x[0], 2.0], (), split(()), [1, 1], backend
    )

    results = batch(split(()), x[:, None], y[:, None])

    expected = np.resize(list(map(FUNCTIONS[name], x[:COUNT], y[:COUNT])), len(x))
    np.testing.assert_allclose(results.T, [expected, -x, 2.0 + 0 * x], rtol=1e-14, atol=1e-15)


def test_what_has_no_value_is_not_a_number_and_does_not_raise(run):
    def function(given, _):
        zero, minus, infinity = given[:3]
        lost = scalars.sqrt(minus)
        picked = [
            each(*pair)
            for each in (scalars.minimum, scalars.maximum)
            for pair in ((lost, zero), (zero, lost))
        ]
        return [
            1.0 / zero,
            scalars.log(zero),
            scalars.exp(-1e3 * minus),
            scalars.sin(infinity),
            *picked,
        ]

    results = run(function, [0.0, -1.0, np.inf])

    np.testing.assert_equal(results, [np.inf, -np.inf, np.inf] + [np.nan] * 5)


@pytest.mark.parametrize("seed", range(3))
def test_a_long_tangled_tape_matches_floats(seed, run):
    """Far more values are alive than there are registers, across chunks and kernels."""
    operations = [operator.add, operator.sub, operator.mul] * 5 + [
        lambda x, y: scalars.sin(x) + scalars.cos(y),
        lambda x, y: scalars.select(x, -y, x),
    ]

    def function(given, numbers):
        random, values = np.random.default_rng(seed), [*given[:30], *numbers[:30]]
        for _ in range(1500):
            reach = random.choice([8, 60, len(values)])
            x, y = (values[-1 - place] for place in random.integers(reach, size=2))
            values.append(scalars.clip(random.choice(operations)(x, y), -1.5, 1.5) * 0.7)
        return values[::-4]

    given, numbers = np.random.default_rng(seed).normal(size=(2, 30))
    assert run(function, given, numbers) == pytest.approx(function(given, numbers), abs=1e-11)


def twins(seed):
    """Like runs of code on other inputs and with other signs, in stages that go back and forth."""
    operations = [operator.add, operator.sub, operator.mul] * 4 + [
        lambda x, y: -x / (y * y + 1.0),
        lambda x, y: scalars.sqrt(abs(x) + 1.0) - y,
        lambda x, y: scalars.sqrt(1.0 + x * x) * scalars.sin(y),
    ]

    def function(given, numbers):
        shared, signs = list(given[:5]), np.random.default_rng(seed)
        parts = [[*given[5 * n : 5 * n + 5], *numbers[5 * n : 5 * n + 5]] for n in range(1, 6)]
        for stage in range(4):
            for values in parts[:: (-1) ** stage]:
                random = np.random.default_rng([seed, stage])
                for _ in range(60):
                    pool = shared[:5] + values
                    x, y = (pool[place] for place in random.integers(len(pool), size=2))
                    sign = -1.0 if signs.random() < 0.1 else 1.0
                    values.append(random.choice(operations)(x, y * sign) * 0.7)
                shared.append(shared[-1] + values[-1])
        return [each for values in (shared, *parts) for each in values[::-4]]

    return function


@pytest.mark.parametrize("seed", range(8))
def test_twins_share_lanes_and_give_the_interpreters_bits(seed, monkeypatch):
    given, numbers = np.random.default_rng(seed).uniform(-1, 1, size=(2, 30))
    paired, with_pairs = [], kernels.with_pairs
    monkeypatch.setattr(
        kernels, "with_pairs", lambda *given: paired.append(with_pairs(*given)) or paired[-1]
    )

    monkeypatch.setattr(machine, "BREAK_EVEN", np.inf)
    interpreted = results_of("wasm", twins(seed), given, numbers)
    monkeypatch.setattr(machine, "BREAK_EVEN", 0)
    compiled = results_of("wasm", twins(seed), given, numbers)

    kinds = np.concatenate([each[:, 0] for each in paired[-1].kernels.values()])
    assert np.mean((kinds >= PAIRED) & (kinds < SPREAD)) > 0.15
    np.testing.assert_array_equal(compiled, interpreted)
    assert compiled == pytest.approx(twins(seed)(given, numbers), rel=1e-12, abs=1e-12)


def car_on_bumps():
    bumps = cars.ground(lambda x, y: 0.02 * np.sin(2 * x + y), np.arange(-4.0, 20.0, 0.5))
    return cars.driven(cars.car(terrain=bumps), 1.0, speed=8.0)


@pytest.mark.parametrize(
    "build",
    [
        lambda: random_mechanism(3, count=4, loops=1, duration=6.0),
        lambda: coupled_cranks(6, duration=6.0),
        car_on_bumps,
    ],
    ids=["random", "ladder", "car"],
)
def test_a_run_is_the_same_to_the_last_bit_whenever_it_is_compiled(build, monkeypatch, tmp_path):
    mechanism, tracks = build(), []
    for calls in (0, 400, np.inf):
        forget_compiled()
        monkeypatch.setattr(keeping, "folder", tmp_path / str(calls))
        monkeypatch.setattr(machine, "BREAK_EVEN", calls)
        tracks += simulate(mechanism, "wasm").tracks

    assert len(tracks[0].starts) > 50
    for track in tracks[1:]:
        np.testing.assert_array_equal(track.terms, tracks[0].terms)


def test_an_interrupted_compile_is_tried_again(monkeypatch, tmp_path):
    def interrupt(code):
        raise KeyboardInterrupt

    mechanism = random_mechanism(4, count=2)
    monkeypatch.setattr(keeping, "folder", tmp_path)
    forget_compiled()
    expected = simulate(mechanism, "wasm").tracks[0].terms
    monkeypatch.setattr(machine, "BREAK_EVEN", 0)
    with monkeypatch.context() as patch:
        patch.setattr(machine, "machine_code_of", interrupt)
        with pytest.raises(KeyboardInterrupt):
            simulate(mechanism, "wasm")

    np.testing.assert_array_equal(simulate(mechanism, "wasm").tracks[0].terms, expected)


def test_dense_solves_pivot(backend):
    layout = MemoryLayout(Bench, (run_kernels, solve_system), SHAPES)
    kernels = {"first": Kernel({}), "second": Kernel({})}
    work = executable(backend, layout, Tape(), kernels).start(split(()))
    random = np.random.default_rng(2)
    matrix, x = random.normal(size=(9, 9)) * (1 - np.eye(9)), random.normal(size=9)
    work.matrix[:], work.given[:9] = matrix, x @ matrix
    twisted, z = matrix + 1j * matrix.T, x + 1j * random.normal(size=9)
    work.paired[:] = np.hstack([twisted.real, twisted.imag])
    work.given[9:27] = *(z @ twisted).real, *(z @ twisted).imag

    work.call(solve_system)

    assert work.results[:27] == pytest.approx([*x, *z.real, *z.imag], rel=1e-10)


def test_traced_code_cannot_branch_on_a_value():
    with pytest.raises(TypeError, match="select"):
        bool(Tape().load(0))
