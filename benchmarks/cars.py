"""What a car's shot of 10 s costs, beside the same car on flat ground. Compiling is left out."""

import sys
from pathlib import Path
from time import process_time

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.cars import bend, car, driven, ground
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.terrain.element import Terrain

REPEATS = 5


def bumps(cuts):
    def height(x, y):
        return 0.03 * np.sin(1.3 * x) * np.cos(0.9 * y)

    return ground(height, np.linspace(-10, 90, cuts), np.linspace(-10, 130, cuts))


def main():
    wishbones = {"front": "double_wishbone", "rear": "double_wishbone"}
    flat = None
    print("| Road | Steps | Seconds | Over flat ground |\n|---|---|---|---|")
    for label, mechanism in (
        ("Flat ground", car()),
        ("Roughness of class C", car(terrain=Terrain("Road", roughness="C"))),
        ("Bumps, 100,000 triangles", car(terrain=bumps(225))),
        ("Bumps, 1,000,000 triangles", car(terrain=bumps(708))),
        ("Bumps, 100,000 triangles, double wishbones", car(terrain=bumps(225), **wishbones)),
    ):
        shot, seconds = driven(mechanism, 10.0, speed=15.0, route=bend(60.0)), np.inf
        for _ in range(REPEATS):
            started = process_time()
            motion = simulate(shot, "wasm")
            seconds = min(seconds, process_time() - started)
        flat = flat or seconds
        print(f"| {label} | {len(motion.knots):,} | {seconds:.2f} | {seconds / flat:.1f} |")


if __name__ == "__main__":
    main()
