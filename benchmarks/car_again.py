"""Baking the demo's car, beside MuJoCo stepping a bare tree."""

from functools import partial
from time import perf_counter

import bpy
import mujoco
import rigs
from mujoco_peer import model_of
from rigs import empty_scene, forget_code, run
from trees import car

from trunnion import api
from trunnion.examples import add_example
from trunnion.scene.rig.reading import read_rig, split
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.compiler.caching import forget_compiled

FRAMES, STEP, MANY = 250, 1e-3, 10
REPEATS = 5  # the best time counts, on both sides
# By the wall's clock, since compiling uses several cores.
seconds = partial(rigs.seconds, clock=perf_counter)


def with_role(role):
    return [each for each in bpy.context.scene.objects if each.trunnion_role == role]


def first_bake(forget, number=0, count=1):
    """Each `number` is a road in another place, of which nothing is known."""
    empty_scene(FRAMES)
    for lane in range(count):
        add_example("rally_car", location=(number, 20.0 * lane, 0.0))
    forget()
    return seconds(api.bake)


def bake_again():
    for spring in with_role("SPRING"):
        spring.trunnion_spring.stiffness *= 1.02
    return seconds(api.bake)


def best(measure):
    return min(measure(number) for number in range(1, REPEATS + 1))


def main():
    first_bake(forget_code)  # loads the solver
    new = best(lambda number: first_bake(forget_code, number))
    from_disk = best(lambda number: first_bake(forget_compiled, -number))
    again = best(lambda _: bake_again())
    (rig,) = split(read_rig(bpy.context.scene))
    solving = best(lambda _: seconds(simulate, rig.mechanism))
    entry = api.exaggerate_suspension(bpy.context.scene.objects["Rally Car"], 4)
    slider = best(lambda number: seconds(setattr, entry, "heave", 4 + number / 10))
    first_bake(forget_compiled, count=MANY)
    many = best(lambda _: bake_again())

    model, steps = model_of(car(), STEP, "Euler"), round(rig.mechanism.duration / STEP)
    peer = best(lambda _: seconds(mujoco.mj_step, model, mujoco.MjData(model), steps))

    print(f"{FRAMES} frames, Blender {bpy.app.version_string}\n")
    print("| Work | Time (s) | Times MuJoCo's |\n|---|---|---|")
    for label, taken in (
        (f"MuJoCo, {model.nv} coordinates, {steps:,} steps", peer),
        (f"First bake of a new kind of car, {len(rig.bodies)} bodies", new),
        ("First bake, with its code on disk", from_disk),
        ("Bake again after its springs change", again),
        ("Of that, simulating", solving),
        ("The Heave factor changes", slider),
        (f"Bake {MANY} cars again, which is {many / again:.1f} times one", many),
    ):
        print(f"| {label} | {taken:.3f} | {taken / peer:.1f} |")


if __name__ == "__main__":
    run(main)
