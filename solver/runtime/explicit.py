"""One step of Dormand and Prince's explicit method of order 8."""

import numpy as np

from .projection import evaluate
from .tableaux import ERRORS, NODES, PATH, STAGES
from .work import Work


def stage(work: Work, index: int, step: float) -> None:
    work.point[:] = work.state + step * (STAGES[index, :index] @ work.stages[:index])
    work.clock[0] = (work.time + NODES[index] * step) * work.clock[2]
    evaluate(work)
    work.stages[index] = work.rate


def try_explicit(work: Work, step: float) -> float:
    """Leaves the step's end in `trial`, and returns its error over the tolerance."""
    for index in range(1, 12):
        stage(work, index, step)
    stages = work.stages[:12]
    work.trial[:] = work.state + step * (STAGES[12, :12] @ stages)
    work.scratch[:] = (ERRORS[0, :12] @ stages) / work.scale
    fifth = work.scratch @ work.scratch
    work.scratch[:] = (ERRORS[1, :12] @ stages) / work.scale
    third = work.scratch @ work.scratch
    return step * fifth / np.sqrt(fifth + 0.01 * third + 1e-300)


def finish_explicit(work: Work, step: float) -> None:
    """Fills `dense`. Stages 11 and 12 are both at the end, so their difference shows stiffness."""
    stages, dense = work.stages, work.dense
    work.scratch[:] = (stages[12] - stages[11]) / work.scale
    rates = work.scratch @ work.scratch
    work.scratch[:] = step * ((STAGES[12, :12] - STAGES[11, :12]) @ stages[:12]) / work.scale
    work.stiffness = step * np.sqrt(rates / (work.scratch @ work.scratch + 1e-6))
    for index in range(13, 16):
        stage(work, index, step)
    dense[0] = work.state
    dense[1] = work.trial - work.state
    dense[2] = step * stages[0] - dense[1]
    dense[3] = dense[1] - step * stages[12] - dense[2]
    for term in range(4):
        dense[4 + term] = step * (PATH[term] @ stages)
