"""What ten times the links, loops, frames or separate mechanisms cost."""

import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.compiler.caching import forget_compiled
from trunnion.solver.compiler.wasm import machine
from trunnion.solver.simulator.assembly import Assembly
from trunnion.solver.simulator.running import Run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.mechanisms import chain, coupled_cranks, driven, four_bar

ROUNDS = 8  # the sizes take turns, and the best time of each counts


def evaluation(mechanism):
    """Seconds for each evaluation in a run, with all that a step does around it."""
    run = Run(Assembly(mechanism, "wasm").linkage, mechanism.duration)
    work = run.linkage.work
    started = perf_counter()
    while not run.is_done and work.cost < 3000:
        run.advance(3000)
    return (perf_counter() - started) / work.cost, work.memory.nbytes


def shot(mechanism):
    """Seconds to simulate, and to sample every body at 24 frames a second."""
    started = perf_counter()
    sample = simulate(mechanism).at(np.arange(0, mechanism.duration, 1 / 24))
    for body in mechanism.bodies:
        sample.displacement(body.name)
    return perf_counter() - started, 0


def side_by_side(mechanism, count):
    def named(item, copy):
        names = {
            key: f"{value} {copy}"
            for key, value in vars(item).items()
            if key in ("name", "a", "b") and value != "ground"
        }
        return replace(item, **names)

    lists = {
        key: tuple(named(item, copy) for copy in range(count) for item in getattr(mechanism, key))
        for key in ("bodies", "joints")
    }
    return replace(mechanism, **lists)


def peak_memory(measure, mechanism):
    forget_compiled()
    tracemalloc.start()
    _, module_bytes = measure(mechanism)
    peak = tracemalloc.get_traced_memory()[1] + module_bytes
    tracemalloc.stop()
    return peak


def main():
    machine.BREAK_EVEN = -1  # both sizes are compiled, though a short run would not be
    crank = driven(four_bar(duration=10.0), "A:crank", 6.0)
    pairs = {
        "Links, 100 to 1,000: an evaluation": (evaluation, chain(100, 10.0), chain(1000, 100.0)),
        "Coupled loops, 10 to 100: an evaluation": (
            evaluation,
            *(coupled_cranks(n, -1.0) for n in (11, 101)),
        ),
        "Frames, 240 to 2,400: the shot": (shot, crank, replace(crank, duration=100.0)),
        "Separate four-bars, 10 to 100: the shot": (
            shot,
            side_by_side(crank, 10),
            side_by_side(crank, 100),
        ),
    }
    print("| Ten times the | Times the time | Times the memory |\n|---|---|---|")
    for name, (measure, *sizes) in pairs.items():
        peaks = [peak_memory(measure, each) for each in sizes]
        times = np.min([[measure(each)[0] for each in sizes] for _ in range(ROUNDS)], axis=0)
        time, memory = times[1] / times[0], peaks[1] / peaks[0]
        print(f"| {name} | {time:.1f} | {memory:.1f} |", flush=True)


if __name__ == "__main__":
    main()
