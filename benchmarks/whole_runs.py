"""Whole runs to 1e-3 of the size, beside Exudyn and MuJoCo at their fastest settings for that.

Warm is the run alone, from a built model to the probes' paths. Cold builds the model too.
"""

import contextlib
import io
import sys
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter

import exudyn_peer
import mujoco_peer
import numpy as np

from trunnion.solver.assembly import Assembly
from trunnion.solver.caching import forget_compiled
from trunnion.solver.motion import Motion
from trunnion.solver.running import Run
from trunnion.solver.simulation import simulate

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import cases

NAMES = ("bricard", "double_four_bar", "andrews_squeezer", "double_wishbone", "heavy_chain")
ALLOWED = 1e-3
STEPS_PER_SAMPLE = sorted({round(1.3**power) for power in range(32)})
ACCURACIES = [0.1 / 1.3**power for power in range(32)]
PATIENCE = 3.0  # seconds: a peer that needs longer than this for a run is given up on
REPEATS = 5


def timed(work):
    started = perf_counter()
    result = work()
    return perf_counter() - started, result


def meets(paths, reference):
    return cases.farthest(paths, reference["probes"]) <= ALLOWED * reference["size"]


def trunnion_times(mechanism, reference):
    """Warm, cold, and the peak of Python's memory."""

    def run():
        return cases.probe_paths(loose, reference["times"], "wasm")[0]

    def run_alone(linkage):
        stepper = Run(linkage, loose.duration)
        while not stepper.is_done:
            stepper.advance(np.inf)
        sample = Motion(loose, (stepper.track(),)).at(reference["times"])
        return [sample.position(probe.body, probe.point) for probe in loose.probes]

    for accuracy in ACCURACIES:
        loose = replace(mechanism, accuracy=accuracy)
        if meets(run(), reference):
            break
    warm = min(
        timed(partial(run_alone, Assembly(loose, "wasm").linkage))[0] for _ in range(4 * REPEATS)
    )
    colds = []
    for _ in range(REPEATS):
        forget_compiled()
        colds.append(timed(run)[0])
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return warm, min(colds), peak


def peer_times(peer, mechanism, reference):
    """Warm and cold. Infinite if it cannot get there."""
    start = simulate(replace(mechanism, duration=1e-6)).at(0.0)
    best = (np.inf, np.inf)
    for setting in peer.SETTINGS:

        def attempt(steps, setting=setting):
            building, run = timed(
                lambda: peer.probe_paths(mechanism, reference["times"], steps, setting, start)
            )
            running, paths = timed(run)
            return running, building + running, meets(paths, reference)

        for steps in STEPS_PER_SAMPLE:
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    running, _, is_good = attempt(steps)
            except (ValueError, RuntimeError):  # it gave up at this step
                continue
            if is_good:
                best = min(best, *(attempt(steps)[:2] for _ in range(REPEATS)))
            if is_good or running > min(PATIENCE, 1.5 * best[0]):
                break
    return best


def milliseconds(seconds):
    return (
        f"{1e3 * seconds:.3g}"
        if seconds < 1
        else f"{1e3 * seconds:.0f}"
        if seconds < np.inf
        else "not reached"
    )


def main():
    print(
        "| Case | Warm (ms) | Cold (ms) | Peak (MB) | Exudyn (ms) | MuJoCo (ms)"
        " | Warm ratio | Cold ratio |"
    )
    print("|---|---|---|---|---|---|---|---|")
    ratios = []
    for name in NAMES:
        case = cases.load(name)
        warm, cold, peak = trunnion_times(*case)
        peers = [peer_times(peer, *case) for peer in (exudyn_peer, mujoco_peer)]
        ratios.append(np.min(peers, axis=0) / (warm, cold))
        cells = [milliseconds(warm), milliseconds(cold), f"{peak / 2**20:.1f}"]
        cells += [milliseconds(each[0]) for each in peers] + [f"{each:.2g}" for each in ratios[-1]]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
    warm, cold = np.exp(np.mean(np.log(ratios), axis=0))
    print(f"| Geometric mean | | | | | | {warm:.2g} | {cold:.2g} |")


if __name__ == "__main__":
    main()
