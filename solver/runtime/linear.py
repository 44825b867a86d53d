"""The solves with the rows. Each has scalar loops for wasm and a twin that calls LAPACK."""

import numpy as np

from ..compiler.routines import Floats, Matrix, in_numpy
from .work import Work


def _correct(work: Work, rows: Matrix, wanted: Floats, x: Floats) -> None:
    chosen = work.chosen[: work.chosen_count]
    A = rows[chosen]
    gram = A @ A.T
    gram.flat[:: len(chosen) + 1] += work.softness[chosen]
    try:
        work.multipliers[: len(chosen)] = found = np.linalg.solve(gram, wanted[chosen] - A @ x)
        x += found @ A
    except np.linalg.LinAlgError:
        x[:] = np.nan


@in_numpy(_correct)
def correct(work: Work, rows: Matrix, wanted: Floats, x: Floats) -> None:
    """Changes x by the least that makes rows @ x = wanted, on the chosen rows.

    It leaves each one's share in `multipliers`. A row's softness lets it miss. Rows whose columns
    do not overlap cost nothing.
    """
    count, chosen, starts, stops = work.chosen_count, work.chosen, work.row_starts, work.row_stops
    lower, skyline, multipliers = work.gram, work.skyline, work.multipliers
    for i in range(count):
        row = chosen[i]
        start, stop = starts[row], stops[row]
        own, factor = rows[row], lower[i]
        first = 0 if work.bridges > 0 else i
        while first > 0 and chosen[first - 1] >= work.neighbours[row]:
            first -= 1
        while first < i and not (starts[chosen[first]] < stop and start < stops[chosen[first]]):
            first += 1
        skyline[i] = first
        for j in range(first, i):
            other, earlier = rows[chosen[j]], lower[j]
            entry = 0.0
            for column in range(max(start, starts[chosen[j]]), min(stop, stops[chosen[j]])):
                entry += own[column] * other[column]
            shared = max(first, skyline[j])
            factor[j] = (entry - factor[shared:j] @ earlier[shared:j]) * earlier[j]
        entry, miss = work.softness[row], wanted[row]
        for column in range(start, stop):
            entry += own[column] * own[column]
            miss -= own[column] * x[column]
        for j in range(first, i):
            entry -= factor[j] * factor[j]
            miss -= factor[j] * multipliers[j]
        factor[i] = 1.0 / np.sqrt(entry)
        multipliers[i] = miss * factor[i]
    for i in range(count - 1, -1, -1):
        row, factor = chosen[i], lower[i]
        multiplier = multipliers[i] * factor[i]
        multipliers[i] = multiplier
        for j in range(skyline[i], i):
            multipliers[j] -= multiplier * factor[j]
        for column in range(starts[row], stops[row]):
            x[column] += multiplier * rows[row, column]


def _gauge(work: Work) -> None:
    chosen = work.chosen[: work.chosen_count]
    A = work.jacobian[chosen]
    try:
        work.squared_pivots[chosen] = np.diagonal(np.linalg.cholesky(A @ A.T)) ** 2
    except np.linalg.LinAlgError:
        work.squared_pivots[:] = 0.0


@in_numpy(_gauge)
def note_pivots(work: Work) -> None:
    """Writes `squared_pivots` after a `correct` with the Jacobian, and with no bridges."""
    for i in range(work.chosen_count):
        work.squared_pivots[work.chosen[i]] = 1.0 / (work.gram[i, i] * work.gram[i, i])
