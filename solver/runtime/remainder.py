"""What is left of the rows while Gram-Schmidt takes them one by one.

Compiled, it notes each row's span of columns, and sums rows up by blocks. So a step passes over the
blocks that it does not reach. Each routine has a twin for numpy, which goes through every row.
"""

import numpy as np

from ..compiler.routines import Floats, Matrix, in_numpy
from .work import BLOCK, Work


def _survey(work: Work, rows: Matrix, are_closures: bool) -> None:
    work.lengths[: len(rows)] = np.einsum("ij,ij->i", rows, rows)
    work.beginnings[:], work.endings[:] = 0, rows.shape[1]


@in_numpy(_survey)
def survey(work: Work, rows: Matrix, are_closures: bool) -> None:
    """Notes each row's squared length and span. That of a closure as it is made is known."""
    for i in range(len(rows)):
        start, stop = 0, len(rows[i])
        if are_closures:
            start, stop = work.row_starts[i], work.row_stops[i]
        start, stop = extent(rows[i], start, stop)
        work.lengths[i] = rows[i, start:stop] @ rows[i, start:stop]
        work.beginnings[i], work.endings[i] = start, stop
    note_favours(work, len(rows))


def extent(row: Floats, start: int, stop: int) -> tuple[int, int]:
    while start < stop and row[start] == 0.0:
        start += 1
    while start < stop and row[stop - 1] == 0.0:
        stop -= 1
    return start, stop


@in_numpy(lambda work, count: None)
def note_favours(work: Work, count: int) -> None:
    """After they have changed, for so many rows."""
    for first in range(0, count, BLOCK):
        _sum_up(work, first, count)


def _sum_up(work: Work, first: int, count: int) -> None:
    """The rows of a block that are not taken."""
    best, start, stop = -1.0, len(work.units), 0
    for row in range(first, min(first + BLOCK, count)):
        if work.favour[row] > 0.0:
            best = max(best, score(work, row))
            start, stop = min(start, work.beginnings[row]), max(stop, work.endings[row])
    block = first // BLOCK
    work.block_scores[block], work.block_beginnings[block] = best, start
    work.block_endings[block] = stop


def score(work: Work, row: int) -> float:
    return abs(work.lengths[row]) * work.favour[row]


def _deflate(work: Work, rows: Matrix, direction: Floats, taken: int) -> None:
    along = rows @ direction
    rows -= along[:, None] * direction
    work.lengths[: len(rows)] -= along * along


@in_numpy(_deflate)
def deflate(work: Work, rows: Matrix, direction: Floats, taken: int) -> None:
    """Takes a unit direction out of each row that is not taken, and out of its squared length.

    `taken` is the row that the direction has just been made from, or -1.
    """
    beginnings, endings, favour = work.beginnings, work.endings, work.favour
    if taken < 0:
        start, stop = extent(direction, 0, len(direction))
    else:
        start, stop = beginnings[taken], endings[taken]
    for block in range((len(rows) + BLOCK - 1) // BLOCK):
        is_near = work.block_beginnings[block] < stop and start < work.block_endings[block]
        if not (is_near or block * BLOCK <= taken < (block + 1) * BLOCK):
            continue
        for i in range(block * BLOCK, min((block + 1) * BLOCK, len(rows))):
            if favour[i] > 0.0 and beginnings[i] < stop and start < endings[i]:
                row, first, last = rows[i], max(start, beginnings[i]), min(stop, endings[i])
                along = row[first:last] @ direction[first:last]
                if along != 0.0:
                    row[start:stop] -= along * direction[start:stop]
                    work.lengths[i] -= along * along
                    beginnings[i], endings[i] = min(beginnings[i], start), max(endings[i], stop)
        _sum_up(work, block * BLOCK, len(rows))


def _scores(work: Work, count: int) -> Floats:
    favour = work.favour[:count]
    scores = np.abs(work.lengths[:count]) * favour
    return np.where((favour > 0.0) & (scores >= 0.0), scores, -1.0)


@in_numpy(lambda work, count: int(_scores(work, count).argmax()) if count else 0)
def longest(work: Work, count: int) -> int:
    """Of the rows that are not taken, by their favoured lengths. It is 0 if there is none."""
    best = 0
    for block in range((count + BLOCK - 1) // BLOCK):
        best = block if work.block_scores[block] > work.block_scores[best] else best
    for row in range(best * BLOCK, min((best + 1) * BLOCK, count)):
        if work.favour[row] > 0.0 and score(work, row) == work.block_scores[best]:
            return row
    return 0


@in_numpy(lambda work, count, least: int(np.argmax([*(_scores(work, count) > least), True])))
def first_above(work: Work, count: int, least: float) -> int:
    """The first row whose score is, or else `count`."""
    for first in range(0, count, BLOCK):
        if work.block_scores[first // BLOCK] > least:
            for row in range(first, min(first + BLOCK, count)):
                if score(work, row) > least:
                    return row
    return count
