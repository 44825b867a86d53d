"""The solver's reference cases and hard mechanisms."""

from itertools import product

from support import cases, figures, machines
from support.mechanisms import chain, widest_gap

WASM = "wasm"


def checks():
    yield from reference_cases()
    yield from flat_poses()
    foot, gap = figures.jansen_foot_error(WASM, 100)
    yield "Jansen's leg, 100 turns: foot against crossed circles (m)", foot, 1e-5
    yield "Jansen's leg: widest gap (m)", gap, 1e-9
    for name, mechanism in (
        ("Bennett linkage, 100 turns", machines.bennett(100.0)),
        ("Delta robot", machines.delta_robot()),
    ):
        yield (
            f"{name}: widest gap (m)",
            widest_gap(figures.sampled(mechanism, WASM, 2001), mechanism),
            1e-9,
        )
    yield "Gears, 1,000 turns: phase (rad)", figures.gear_phase_error(WASM, 1000), 1e-6
    yield (
        "Mass ratio 1e6, 1 s: against Lagrange's equations (m)",
        figures.mass_ratio_error(WASM, 1.0),
        2e-5,
    )
    yield "Pendulum, 100 swings: energy", figures.pendulum_energy_drift(WASM, 100), 1e-5
    yield "1e9 N/m bushing: steps over a 1e4 N/m one's", figures.bushing_step_ratio(WASM, 10.0), 10
    yield (
        "1,000-link chain, 0.5 s: energy",
        figures.gap_and_drift(chain(1000, 100.0), WASM, 0.5)[1],
        1e-5,
    )
    gap, drift = figures.gap_and_drift(machines.closed_track(100, 2.0), WASM)
    yield "Closed track of 100 links, 2 s: energy", drift, 1e-5
    yield "Closed track: widest gap (m)", gap, 2e-9


def reference_cases():
    efforts, rounded = [], []
    for name in cases.NAMES:
        mechanism, reference = cases.load(name)
        paths, sample = cases.probe_paths(mechanism, reference["times"], WASM)
        size = reference["size"]
        yield (
            f"`{name}`: probes, over the size",
            cases.farthest(paths, reference["probes"]) / size,
            reference["tolerance"] / size,
        )
        efforts.append(cases.effort_error(sample, reference))
        paths, _ = cases.probe_paths(cases.in_float32(mechanism), reference["times"], WASM)
        rounded.append(cases.farthest(paths, reference["probes"]) / reference["tolerance_float32"])
    yield "Worst case: drive effort, over its peak", max(efforts), 1e-4
    yield "Worst case in float32: probes, over `tolerance_float32`", max(rounded), 1


def flat_poses():
    """Each is the worst of driven and coasting, and of starting flat and not."""
    shapes = {
        "Parallelogram": (2, False),
        "Three wheels, two rods": (3, False),
        "Three wheels, one rod": (3, True),
    }
    for (name, shape), noise in product(shapes.items(), (0.0, 1e-5)):
        runs = product((0.0, 1.0), (False, True))
        lag = max(figures.crank_lag(WASM, 1000, *shape, noise, *run) for run in runs)
        pins = "noisy pins as drawn" if noise else "exact"
        yield f"{name}, {pins}, 1,000 flat poses: cranks' lag (rad)", lag, 0.05 if noise else 1e-6
    runs = product(shapes.values(), (0.0, 1.0), (False, True))
    lag = max(figures.crank_lag(WASM, 1000, *shape, 1e-3, *run, False) for shape, *run in runs)
    yield "All three, placed by eye, 1,000 flat poses: cranks' lag (rad)", lag, 1e-6
