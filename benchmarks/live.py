"""How long Blender stands still while Live brings a scene up to date, on both back ends.

Unless Python has kept its bytecode, loading the solver includes compiling its source.
"""

import gc
from time import perf_counter

import bpy
from long_chain import chain
from rigs import empty_scene, forget_code, run, swinging_arms

from trunnion.examples import add_example
from trunnion.scene.session.live import Live

FRAMES = 250
PATIENCE = 4.0  # seconds of an update on numpy. By then it only steps, each slice like the last
SCENES = {
    "The car": lambda: add_example("rally_car"),
    "200 hinged bodies": lambda: swinging_arms(200),
    "Geneva drive": lambda: add_example("geneva_drive"),
    "Flexible rod": lambda: add_example("flexible_rod"),
    "Bicycle's chain drive": lambda: add_example("bicycle_drive"),
    "30 hinged links": lambda: chain(30),
}


def update(scene, patience):
    """The seconds of each slice. Blender as a module runs no timers, so this stands in for one."""
    gc.collect()  # of the scene before
    live, slices, wait = Live.of(scene), [], 0.0
    while wait == 0.0 and sum(slices) < patience:
        started = perf_counter()
        wait = live.step(scene)
        slices.append(perf_counter() - started)
    if live.error:
        raise live.error
    live.drop()
    return slices


def updates(build, backend):
    """The first, with no code compiled, and one after gravity has changed."""
    scene = empty_scene(FRAMES)
    build()
    forget_code()
    scene.trunnion.backend = backend.upper()
    scene.trunnion.live = True
    bpy.context.view_layer.update()
    patience = PATIENCE if backend == "numpy" else float("inf")
    yield update(scene, patience)
    scene.gravity.z *= 1.01
    Live.of(scene).note_edit(scene)
    yield update(scene, patience / 4)


def main():
    loading = max(next(updates(lambda: add_example("four_bar"), "wasm")))
    print(f"The longest slice while the solver is loaded takes {1e3 * loading:.0f} ms.\n")
    print("| Scene | First bake (ms) | After an edit (ms) | On numpy (ms) |\n|---|---|---|---|")
    for label, build in SCENES.items():
        longest = [*map(max, updates(build, "wasm")), max(map(max, updates(build, "numpy")))]
        print(f"| {label} |", *(f"{1e3 * each:.0f} |" for each in longest), flush=True)


if __name__ == "__main__":
    run(main)
