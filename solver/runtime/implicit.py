"""One step of the implicit Radau IIA method of order 5, for stiff stretches."""

import numpy as np

from ..compiler.routines import Floats, largest
from .projection import evaluate
from .sparse import find_slopes
from .systems import factorise_systems, solve_paired, solve_real
from .tableaux import (
    ALPHA,
    BETA,
    FROM_STAGES,
    GAMMA,
    RADAU_ERROR,
    RADAU_NODES,
    RADAU_PATH,
    TO_STAGES,
)
from .work import Work

# The error estimate is of order 3, and overstates the error of the step by about this much.
# Within the step it is nearer the truth, and there a smooth contact turns nanometres into force.
SLACK, SMOOTH_CONTACT_SLACK = 100.0, 10.0
NEWTON_TOLERANCE = 0.3  # of the plain tolerance
NOISE = 0.03  # likewise: a change that may be rounding error alone
NEWTON_ITERATIONS = 7


def try_implicit(work: Work, step: float) -> float:
    """Leaves the step's end in `trial`, and returns its error over the tolerance."""
    if work.jacobian_age < 0:
        find_jacobian(work)
    if not solve_stages(work, step):
        # A fresh Jacobian seldom saves a step of this length, so it waits for the shorter one.
        if work.jacobian_age > 0:
            work.jacobian_age = -1
        return np.inf
    work.trial[:] = work.state + work.increments[2]
    error = estimate_error(work, step, work.stages[0])
    if error > 1.0:  # a second filtering removes what is left of stiff components
        work.point[:] = work.state + work.paired_change[: len(work.state)]
        work.clock[0] = work.time * work.clock[2]
        evaluate(work)
        error = estimate_error(work, step, work.rate)
    return error


def finish_implicit(work: Work) -> None:
    """Fills `dense`."""
    work.dense[0] = work.state
    for term in range(3):
        work.dense[1 + term] = RADAU_PATH[term] @ work.increments
    work.dense[4:] = 0.0
    if work.jacobian_age >= 0:
        work.jacobian_age += 1


def estimate_error(work: Work, step: float, start_rate: Floats) -> float:
    error = work.paired_change[: len(work.state)]
    work.scratch[:] = start_rate + (RADAU_ERROR @ work.increments) / step
    solve_real(work, work.scratch, error)
    work.scratch[:] = error / work.scale
    is_fine = work.has_contacts and work.tolerance == work.plain_tolerance
    return np.sqrt(work.scratch @ work.scratch) / (SMOOTH_CONTACT_SLACK if is_fine else SLACK)


def find_jacobian(work: Work) -> None:
    work.point[:] = work.state
    work.clock[0] = work.time * work.clock[2]
    evaluate(work)
    work.stages[0] = work.rate
    if work.is_sparse:
        find_slopes(work)
    else:
        find_dense_slopes(work)
    work.jacobian_age = 0
    work.factored_step = 0.0
    work.fastest = spectral_radius(work)


def find_dense_slopes(work: Work) -> None:
    for index in range(len(work.state)):
        if work.first_discrete <= index < work.first_speed:  # they stay as they are within a step
            continue
        value = work.state[index]
        work.point[index] = value + work.nudges[index] + 1e-13 * abs(value)
        evaluate(work)
        work.rate_jacobian[index] = (work.rate - work.stages[0]) / (work.point[index] - value)
        work.point[index] = value


def spectral_radius(work: Work) -> float:
    """By power iteration, two products at a time so that a vibration counts in full."""
    probe, image = work.scratch, work.trial
    for index in range(len(probe)):
        probe[index] = work.nudges[index] * (1.0 + 0.37 * (index % 7))
    probe[work.first_discrete : work.first_speed] = 0.0
    growth = 0.0
    for _ in range(5):
        probe *= 1.0 / (np.sqrt(probe @ probe) + 1e-300)
        apply_jacobian(work, probe, image)
        apply_jacobian(work, image, probe)
        growth = np.sqrt(probe @ probe)
    return np.sqrt(growth)


def apply_jacobian(work: Work, change: Floats, image: Floats) -> None:
    if not work.is_sparse:
        image[:] = change @ work.rate_jacobian
        return
    size = largest(change / work.nudges) + 1e-300
    work.point[:] = work.state + change / size
    evaluate(work)
    image[:] = (work.rate - work.stages[0]) * size


def solve_stages(work: Work, step: float) -> bool:
    """By a simplified Newton iteration, from where the last step's path would lead."""
    if abs(step - work.factored_step) > 1e-9 * step:
        factorise_systems(work, step)
    increments, dense = work.increments, work.dense
    increments[:] = 0.0
    if work.last_step > 0.0:
        for index in range(3):
            x = 1.0 + RADAU_NODES[index] * step / work.last_step
            increments[index] = (x - 1.0) * (dense[1] - x * (dense[2] + x * dense[3]))
    for index in range(3):
        work.transformed[index] = FROM_STAGES[index] @ increments
    previous = 0.0
    for iteration in range(NEWTON_ITERATIONS):
        change = newton_step(work, step)
        if change < 1e-9:
            return True
        # A Jacobian that is too steep makes every change small, so only its shrinking is proof.
        if iteration > 0:
            ratio = change / previous
            if not ratio < 0.9:
                return change < NOISE and work.jacobian_age == 0
            if change * ratio < NEWTON_TOLERANCE * (1.0 - ratio):
                if iteration > 2 and work.jacobian_age > 0:
                    work.jacobian_age = -1
                return True
        previous = change
    return False


def newton_step(work: Work, step: float) -> float:
    size, rates, transformed = len(work.state), work.stages[1:4], work.transformed
    for index in range(3):
        work.point[:] = work.state + work.increments[index]
        work.clock[0] = (work.time + RADAU_NODES[index] * step) * work.clock[2]
        evaluate(work)
        rates[index] = work.rate
    first, second = transformed[1], transformed[2]
    work.scratch[:] = FROM_STAGES[0] @ rates - GAMMA / step * transformed[0]
    work.paired[:size] = FROM_STAGES[1] @ rates - (ALPHA * first - BETA * second) / step
    work.paired[size:] = FROM_STAGES[2] @ rates - (BETA * first + ALPHA * second) / step
    solve_real(work, work.scratch, work.trial)
    solve_paired(work, work.paired, work.paired_change)
    work.cost += work.solve_cost
    transformed[0] += work.trial
    first += work.paired_change[:size]
    second += work.paired_change[size:]
    total = 0.0
    for index in range(3):
        work.trial[:] = TO_STAGES[index] @ transformed
        work.scratch[:] = (work.trial - work.increments[index]) / work.scale
        work.increments[index] = work.trial
        total += work.scratch @ work.scratch
    return np.sqrt(total / 3.0)
