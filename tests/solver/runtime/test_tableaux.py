import numpy as np
import pytest

from trunnion.solver.runtime.tableaux import FREE_PATH, PATH, STAGES


def miss_within(step, path):
    """Of one step of the logistic equation, with a rate that changes in time."""

    def rate(state):
        return np.array([1.0, (1.0 + state[0]) * state[1] * (1.0 - state[1])])

    start, stages = np.array([0.0, 0.2]), np.zeros((16, 2))
    for index, weights in enumerate(STAGES):
        stages[index] = rate(start + step * weights @ stages)
    change = step * STAGES[12] @ stages
    first = step * stages[0] - change
    terms = [start, change, first, change - step * stages[12] - first, *(step * path @ stages)]
    x = np.linspace(0.0, 1.0, 21)
    weights = np.cumprod([np.ones(21), *[x, 1.0 - x] * 3, x], axis=0)
    time = x * step
    exact = 1.0 / (1.0 + 4.0 * np.exp(-time - 0.5 * time**2))
    return np.abs((weights.T @ terms)[:, 1] - exact).max()


@pytest.mark.parametrize(("path", "order"), [(PATH, 7), (FREE_PATH, 6)])
def test_the_paths_within_a_step_have_their_orders(path, order):
    assert np.log2(miss_within(0.2, path) / miss_within(0.1, path)) > order + 0.5
