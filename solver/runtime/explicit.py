"""One step of Dormand and Prince's explicit methods, of order 8 and of order 5.

Each `try_` leaves the step's end in `trial`, and returns its error over the tolerance. Each
`finish_` fills `dense`, once `end_rate` is known.
"""

import numpy as np

from ..compiler.routines import Floats
from .projection import evaluate, evaluate_to_plan
from .tableaux import (
    ERRORS,
    FREE_PATH,
    LOW_ERROR,
    LOW_NODES,
    LOW_PATH,
    LOW_STAGES,
    NODES,
    PATH,
    STAGES,
)
from .work import Work

# The higher order overstates its error by far more, so this makes the two alike in the end.
LOW_CAUTION = 10.0


def stage(work: Work, weights: Floats, node: float, step: float) -> None:
    """The next one, after as many as there are weights."""
    go_to_stage(work, weights, node, step)
    evaluate(work)
    work.stages[len(weights)] = work.rate


def go_to_stage(work: Work, weights: Floats, node: float, step: float) -> None:
    work.point[:] = work.state + step * (weights @ work.stages[: len(weights)])
    work.clock[0] = (work.time + node * step) * work.clock[2]


def scaled_size(work: Work, weights: Floats) -> float:
    """The square of a combination of the stages, over the tolerance."""
    work.scratch[:] = (weights @ work.stages[: len(weights)]) / work.scale
    return work.scratch @ work.scratch


def try_high(work: Work, step: float) -> float:
    for index in range(1, 12):
        stage(work, STAGES[index, :index], NODES[index], step)
    work.last_stage[:] = work.point
    work.trial[:] = work.state + step * (STAGES[12, :12] @ work.stages[:12])
    fifth, third = scaled_size(work, ERRORS[0, :12]), scaled_size(work, ERRORS[1, :12])
    work.low_error = LOW_CAUTION * 0.3 * step * np.sqrt(np.sqrt(fifth * third))
    return step * fifth / np.sqrt(fifth + 0.01 * third + 1e-300)


def finish_high(work: Work, step: float) -> None:
    finish_ends(work, step, work.stages[11])
    work.stages[12] = work.end_rate
    if work.has_contacts or work.tolerance > work.plain_tolerance:
        # Where parts touch, the errors of the steps themselves are many times those of this path.
        for term in range(4):
            work.dense[4 + term] = step * (FREE_PATH[term, :13] @ work.stages[:13])
        return
    for index in range(13, 16):
        stage(work, STAGES[index, :index], NODES[index], step)
    for term in range(4):
        work.dense[4 + term] = step * (PATH[term] @ work.stages)


def try_low(work: Work, step: float) -> float:
    """Its last stage is at the end, so it also leaves that in `point` and `rate`."""
    for index in range(1, 6):
        stage(work, LOW_STAGES[index, :index], LOW_NODES[index], step)
    work.last_stage[:] = work.point
    go_to_stage(work, LOW_STAGES[6, :6], 1.0, step)
    evaluate_to_plan(work, step)
    work.stages[6] = work.rate
    work.trial[:] = work.point
    return LOW_CAUTION * step * np.sqrt(scaled_size(work, LOW_ERROR))


def finish_low(work: Work, step: float) -> None:
    finish_ends(work, step, work.stages[5])
    work.dense[4] = step * (LOW_PATH @ work.stages[:7])
    work.dense[5:] = 0.0


def finish_ends(work: Work, step: float, last_rate: Floats) -> None:
    """The last stage and the end are at the same time, so their difference shows stiffness."""
    work.scratch[:] = (work.end_rate - last_rate) / work.scale
    rates = work.scratch @ work.scratch
    work.scratch[:] = (work.trial - work.last_stage) / work.scale
    work.stiffness = step * np.sqrt(rates / (work.scratch @ work.scratch + 1e-6))
    dense = work.dense
    dense[0] = work.state
    dense[1] = work.trial - work.state
    dense[2] = step * work.stages[0] - dense[1]
    dense[3] = dense[1] - step * work.end_rate - dense[2]
