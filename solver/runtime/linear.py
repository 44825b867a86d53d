"""The dense solves. Each has scalar loops for wasm and a twin that calls LAPACK."""

import numpy as np

from ..compiler.routines import Matrix, Vector, in_numpy
from .work import Work


def _correct(work: Work, rows: Matrix, wanted: Vector, x: Vector) -> None:
    chosen = work.chosen[: work.chosen_count].astype(np.intp)
    A = rows[chosen]
    gram = A @ A.T
    gram.flat[:: len(chosen) + 1] += work.softness[chosen]
    try:
        x += np.linalg.solve(gram, wanted[chosen] - A @ x) @ A
    except np.linalg.LinAlgError:
        x[:] = np.nan


@in_numpy(_correct)
def correct(work: Work, rows: Matrix, wanted: Vector, x: Vector) -> None:
    """Changes x by the least that makes rows @ x = wanted, on the chosen rows.

    A row's softness lets it miss. Rows whose columns do not overlap cost nothing.
    """
    count, chosen, spans = work.chosen_count, work.chosen, work.spans
    lower, skyline, multipliers = work.gram, work.skyline, work.multipliers
    for i in range(count):
        row = int(chosen[i])
        start, stop = int(spans[row, 0]), int(spans[row, 1])
        own, factor = rows[row], lower[i]
        first = i
        for j in range(i):
            other = int(chosen[j])
            low, high = max(start, int(spans[other, 0])), min(stop, int(spans[other, 1]))
            if low < high:
                first = min(first, j)
            if first <= j:
                shared = max(first, int(skyline[j]))
                entry = own[low:high] @ rows[other, low:high]
                factor[j] = (entry - factor[shared:j] @ lower[j, shared:j]) * lower[j, j]
        skyline[i] = first
        entry = own[start:stop] @ own[start:stop] + work.softness[row]
        factor[i] = 1.0 / np.sqrt(entry - factor[first:i] @ factor[first:i])
        miss = wanted[row] - own[start:stop] @ x[start:stop]
        multipliers[i] = (miss - factor[first:i] @ multipliers[first:i]) * factor[i]
    for i in range(count - 1, -1, -1):
        row, first = int(chosen[i]), int(skyline[i])
        start, stop = int(spans[row, 0]), int(spans[row, 1])
        multiplier = multipliers[i] * lower[i, i]
        multipliers[first:i] -= multiplier * lower[i, first:i]
        x[start:stop] += multiplier * rows[row, start:stop]


def _gauge(work: Work, pivots: Vector) -> None:
    A = work.jacobian[work.chosen[: work.chosen_count].astype(np.intp)]
    try:
        pivots[: len(A)] = np.diagonal(np.linalg.cholesky(A @ A.T))
    except np.linalg.LinAlgError:
        pivots[:] = 0.0


@in_numpy(_gauge)
def last_pivots(work: Work, pivots: Vector) -> None:
    """Of the chosen rows in their own order, after a `correct` with the Jacobian."""
    for i in range(work.chosen_count):
        pivots[i] = 1.0 / work.gram[i, i]


def _survey(work: Work, rows: Matrix) -> None:
    work.lengths[: len(rows)] = np.einsum("ij,ij->i", rows, rows)


@in_numpy(_survey)
def survey(work: Work, rows: Matrix) -> None:
    """Notes each row's squared length, and where it begins, for `deflate`."""
    for i in range(len(rows)):
        work.lengths[i] = rows[i] @ rows[i]
        work.beginnings[i] = beginning(rows[i])


def beginning(row: Vector) -> int:
    start = 0
    while start < len(row) and row[start] == 0.0:
        start += 1
    return start


def _deflate(work: Work, rows: Matrix, direction: Vector) -> None:
    along = rows @ direction
    rows -= along[:, None] * direction
    work.lengths[: len(rows)] -= along * along


@in_numpy(_deflate)
def deflate(work: Work, rows: Matrix, direction: Vector) -> None:
    """Takes a unit direction out of each row that is not taken, and out of its squared length."""
    start, stop = beginning(direction), len(direction)
    while start < stop and direction[stop - 1] == 0.0:
        stop -= 1
    for i in range(len(rows)):
        first = max(start, int(work.beginnings[i]))
        if work.favour[i] > 0.0 and first < stop:
            along = rows[i, first:stop] @ direction[first:stop]
            if along != 0.0:
                rows[i, start:stop] -= along * direction[start:stop]
                work.lengths[i] -= along * along
                work.beginnings[i] = min(work.beginnings[i], float(start))


def _invert(matrix: Matrix, order: Vector) -> None:
    try:
        matrix[:] = np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        matrix[:] = np.nan


@in_numpy(_invert)
def factorise(matrix: Matrix, order: Vector) -> None:
    """In place, into a form that only `solve` knows: here LU, with partial pivoting."""
    size = len(matrix)
    for k in range(size):
        order[k] = k
    for k in range(size):
        best = k
        for i in range(k + 1, size):
            if abs(matrix[i, k]) > abs(matrix[best, k]):
                best = i
        if best != k:
            order[k], order[best] = order[best], order[k]
            for j in range(size):
                matrix[k, j], matrix[best, j] = matrix[best, j], matrix[k, j]
        for i in range(k + 1, size):
            if matrix[i, k] != 0.0:
                matrix[i, k] /= matrix[k, k]
                multiple = matrix[i, k]
                matrix[i, k + 1 :] -= multiple * matrix[k, k + 1 :]


def _multiply(matrix: Matrix, order: Vector, right: Vector, x: Vector) -> None:
    x[:] = matrix @ right


@in_numpy(_multiply)
def solve(matrix: Matrix, order: Vector, right: Vector, x: Vector) -> None:
    for i in range(len(x)):
        x[i] = right[int(order[i])] - matrix[i, :i] @ x[:i]
    for i in range(len(x) - 1, -1, -1):
        x[i] = (x[i] - matrix[i, i + 1 :] @ x[i + 1 :]) / matrix[i, i]
