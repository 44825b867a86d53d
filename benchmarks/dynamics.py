"""One forward-dynamics evaluation beside MuJoCo's, each repeated inside compiled code."""

from __future__ import annotations

from time import perf_counter

import mujoco
import numpy as np
from mujoco_peer import model_of
from trees import TREES

from trunnion.solver import model as models
from trunnion.solver.assembly import Assembly
from trunnion.solver.runtime import evaluate
from trunnion.solver.runtime.work import Work

ROUNDS = 15


def repeat(work: Work) -> None:
    work.cost = 0.0
    while work.cost < work.budget:
        evaluate(work)


def trunnion_side(mechanism, angles, speeds):
    assembly = Assembly(mechanism, "wasm")
    work, plan = assembly.linkage.work, assembly.blueprint.plan
    links = [
        plan.links[assembly.blueprint.skeleton.joint_links[j.name].popitem()[1]]
        for j in mechanism.joints
    ]
    places = [plan.state.speeds + link.speed for link in links]
    work.point[[link.position for link in links]], work.point[places] = angles, speeds

    def run(count):
        work.budget = count
        work.call(repeat)

    run(1)
    return run, work.rate[places].copy(), assembly.linkage.model.operations["forces"]


def mujoco_side(mechanism, angles, speeds):
    """An Euler step is one evaluation and next to nothing else. It is so short that nothing moves."""
    model = model_of(mechanism, 1e-12, "Euler")
    data = mujoco.MjData(model)
    for joint, angle, speed in zip(mechanism.joints, angles, speeds, strict=True):
        data.joint(joint.name).qpos, data.joint(joint.name).qvel = angle, speed
    mujoco.mj_forward(model, data)
    accelerations = np.array([data.joint(joint.name).qacc[0] for joint in mechanism.joints])
    return lambda count: mujoco.mj_step(model, data, count), accelerations


def main():
    models.ENTRIES += (repeat,)
    print("| Tree | Operations | Trunnion (µs) | MuJoCo (µs) | Times as fast | Difference |")
    print("|---|---|---|---|---|---|")
    for name, mechanism in TREES.items():
        state = np.random.default_rng(0).uniform(-0.5, 0.5, (2, len(mechanism.joints)))
        ours, own_result, operations = trunnion_side(mechanism, *state)
        theirs, their_result = mujoco_side(mechanism, *state)
        count = 20_000 // len(mechanism.joints)
        best = {ours: np.inf, theirs: np.inf}
        for run in [ours, theirs] * ROUNDS:
            started = perf_counter()
            run(count)
            best[run] = min(best[run], 1e6 * (perf_counter() - started) / count)
        difference = np.abs(own_result - their_result).max() / np.abs(their_result).max()
        print(
            f"| {name} | {operations:,} | {best[ours]:.3g} | {best[theirs]:.3g}"
            f" | {best[theirs] / best[ours]:.1f} | {difference:.0e} |"
        )


if __name__ == "__main__":
    main()
