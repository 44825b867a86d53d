"""Picks independent rows by Gram-Schmidt with pivoting, on the geometric Jacobian."""

import numpy as np

from ..compiler.routines import Floats, Matrix
from .remainder import deflate, first_above, longest, note_favours, score, survey
from .work import Work

UNUSED, STRONG, WEAK = 0.0, 1.0, 2.0
LOYALTY = 4.0  # a chosen row keeps its place until another is twice as long
GOOD_ENOUGH = 0.01  # of the longest row's squared length
DEPENDENT = 1e-9  # the pivot of a drive that adds nothing


def rank_closures(work: Work, most: int, floor: float) -> int:
    """Takes up to `most` closures whose pivots are above the floor, and says how many.

    Each is judged against its own usual pivot, so that a short crank is not weak for ever.
    """
    count = work.closures
    start_from_closures(work)
    favour_standing(work, work.standing[:count])
    work.taken[:] = 0
    work.margin = 1.0
    work.bridges = 0
    for found in range(most):
        row = next_closure(work)
        pivot = take(work, count, row, work.basis[found])
        if floor > 0.0 and not pivot > floor:
            return found
        owner = work.owners[row]
        place = owner + work.taken[owner]
        work.taken[owner] += 1
        if work.usual[place] < pivot < np.inf:  # a pose that is only tried may not be finite
            work.usual[place] = pivot
        ratio = pivot / work.usual[place] if pivot > 0.0 else 0.0
        work.order[found], work.pivots[found], work.ratios[found] = row, pivot, ratio
        work.margin = min(work.margin, ratio)
        work.standing[row] = STRONG
        if ratio < work.singular_margin and not work.exact:
            work.standing[row] = WEAK
            work.bridges += 1
    return most


def count_independent(work: Work, floor: float) -> int:
    """Of the closures, with pivots above the floor. The choice of rows stays as it is."""
    start_from_closures(work)
    for found in range(work.closures):
        if not take(work, work.closures, longest(work, work.closures), work.shift) > floor:
            return found
    return work.closures


def rank_drives(work: Work) -> None:
    standing = work.standing[work.closures : work.drives_end]
    start_from(work, work.jacobian[work.closures : work.drives_end], work.basis[: work.rank])
    favour_standing(work, standing)
    work.drive_pivot = 1.0
    for found in range(min(len(standing), len(work.units) - work.rank)):
        row = longest(work, len(standing))
        pivot = take(work, len(standing), row, work.basis[work.rank + found])
        if not pivot > (work.taut_pivot if work.taut[work.closures + row] > 0.0 else DEPENDENT):
            break
        standing[row] = STRONG
        work.drive_pivot = min(work.drive_pivot, pivot)


def start_from_closures(work: Work) -> None:
    _fill(work, work.jacobian[: work.closures], True)


def start_from(work: Work, rows: Matrix, basis: Matrix) -> None:
    """Makes the remainder these rows, less what the orthonormal basis spans."""
    _fill(work, rows, False)
    remainder = work.remainder[: len(rows)]
    for index in range(len(basis)):
        deflate(work, remainder, basis[index], -1)
    if len(basis) > 0:  # afresh, since what is left may be below the rounding error of the lengths
        survey(work, remainder, False)


def _fill(work: Work, rows: Matrix, are_closures: bool) -> None:
    work.remainder[: len(rows)] = rows
    work.favour[:] = 1.0
    survey(work, work.remainder[: len(rows)], are_closures)


def favour_standing(work: Work, standing: Floats) -> None:
    """Rows of noisy joints disagree a little, so every change of rows is a small jolt."""
    work.favour[: len(standing)] += (LOYALTY - 1.0) * np.minimum(standing, 1.0)
    standing[:] = UNUSED
    note_favours(work, len(standing))


def next_closure(work: Work) -> int:
    """The longest row of the first joint that has a good one.

    Always taking the very longest would shuffle a long series of like loops at every step, and
    their pivots with them.
    """
    best = longest(work, work.closures)
    first = first_above(work, work.closures, GOOD_ENOUGH * score(work, best))
    if first < work.closures:
        best = first
    for row in range(first + 1, work.closures):
        if work.owners[row] != work.owners[first]:
            break
        best = row if score(work, row) > score(work, best) else best
    return best


def take(work: Work, count: int, row: int, direction: Floats) -> float:
    """Writes the row's direction, takes that out of the remainder, and returns the pivot."""
    start, stop = work.beginnings[row], work.endings[row]
    left = work.remainder[row, start:stop]
    pivot = np.sqrt(left @ left)
    direction[:] = 0.0
    direction[start:stop] = left * (1.0 / (pivot + 1e-300))
    work.favour[row] = 0.0
    deflate(work, work.remainder[:count], direction, row)
    return pivot
