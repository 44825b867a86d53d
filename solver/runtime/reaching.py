"""Moves `point` along its loops: to learn their ordinary rank, and to reach targets."""

import numpy as np

from ..compiler.routines import largest
from .choice import choose_rows, forget_bridges, longest_move
from .linear import correct
from .projection import close, close_on_branch, move, refresh
from .ranking import count_independent, rank_closures
from .work import FINE, WENT_BACK, Work

STRIDE = 0.25  # radians
FIRMEST = 1e-12  # softness: targets that repeat one another need some to be solved at all
MOST_MOVES = 20000
FIRM = 3.0  # roots of the clearance: within it, no taut loop has a pivot so large
BEND = 0.03  # radians
TAUT = 20.0  # clearances in a squared radian: noisy pins open a row by far less


def noise_pivot(work: Work) -> float:
    """A row with a pivot below this opens no more than the clearance if it is left out."""
    return 2.0 * work.clearance


def soften_closures(work: Work, softness: float) -> None:
    """Chooses every closure. Soft rows may be redundant."""
    for row in range(work.closures):
        work.chosen[row] = row
    work.chosen_count = work.closures
    work.softness[: work.closures] = softness


def close_loosely(work: Work) -> float:
    """By damped least squares, which needs no rank. Returns the gap that is left."""
    previous = np.inf
    for _ in range(60):
        refresh(work)
        gaps = work.position_residual[: work.closures]
        gap = np.sqrt(gaps @ gaps)
        if gap < 1e-3 * work.clearance or not gap < 0.999 * previous:
            break
        if gap < work.clearance and gap > 0.8 * previous:
            break
        soften_closures(work, noise_pivot(work) * noise_pivot(work) + 0.01 * min(gap * gap, 1.0))
        work.shift[:] = 0.0
        correct(work, work.jacobian, work.position_residual, work.shift)
        work.shift *= min(1.0, STRIDE / (largest(work.shift * work.on_loop) + 1e-300))
        if not descend(work, gap):
            break
        previous = gap
    work.softness[:] = 0.0
    refresh(work)
    return largest(work.position_residual[: work.closures])


def descend(work: Work, gap: float) -> bool:
    """Moves by as much of `shift` as narrows the gap."""
    work.trial[:] = work.point
    for _ in range(8):
        move(work)
        refresh(work)
        gaps = work.position_residual[: work.closures]
        if gaps @ gaps < gap * gap:
            work.travelled += work.shift
            return True
        work.point[:] = work.trial
        refresh(work)
        work.shift *= 0.4
    return False


def stride(work: Work, length: float) -> bool:
    """Moves along the loops, the way of `heading`, which becomes the way that it went."""
    soften_closures(work, noise_pivot(work) * noise_pivot(work))
    work.zeros[:] = 0.0
    work.shift[:] = work.heading
    correct(work, work.jacobian, work.zeros, work.shift)
    work.softness[:] = 0.0
    longest = largest(work.shift * work.on_loop)
    if not longest > 1e-3 * largest(work.heading):
        return False
    work.shift *= length / longest
    work.travelled[:] = work.shift
    move(work)
    gap = close_loosely(work)
    work.heading[:] = work.travelled
    return gap < 0.5 * work.clearance


def explore(work: Work) -> None:
    """Finds the closures' rank and their usual pivots on a few short walks.

    The pose itself cannot tell them, since it may be singular.
    """
    most = min(work.closures, len(work.units))
    forget_bridges(work)
    work.usual[:] = 0.0
    work.home[:] = work.point
    refresh(work)
    work.rank, work.firm_rank, work.weak_pivot = 0, 0, 0.0
    note_rank(work, most)
    work.weak_pivot *= 4.0  # in the pose itself, it is slack and no error of the walk
    for walk in range(len(work.noise)):
        work.heading[:] = work.noise[walk] * work.on_loop
        for _ in range(3):
            if not stride(work, STRIDE):
                break
            note_rank(work, most)
        work.point[:] = work.home
        refresh(work)
    if work.firm_rank < work.rank:
        leave_out_taut_rows(work)
    least = 1.0
    for row in range(work.closures):
        if work.usual[row] > 0.0:
            least = min(least, work.usual[row])
    work.usual[:] = np.maximum(work.usual, least)
    work.standing[:] = 0.0
    rank_closures(work, work.rank, 0.0)


def note_rank(work: Work, most: int) -> None:
    rank, firm = rank_closures(work, most, noise_pivot(work)), 0
    for found in range(rank):
        if work.pivots[found] > FIRM * np.sqrt(work.clearance):
            firm += 1
        else:
            work.weak_pivot = max(work.weak_pivot, work.pivots[found])
    work.rank, work.firm_rank = max(work.rank, rank), max(work.firm_rank, firm)


def leave_out_taut_rows(work: Work) -> None:
    """A pivot that stays small along the loop, but grows at once off it, is that of a taut loop."""
    rank, work.rank = work.rank, work.firm_rank
    work.standing[:] = 0.0
    rank_closures(work, work.rank, 1e-300)
    work.chosen_count = 0
    work.enforced[:] = 0.0
    for row in range(work.closures):
        if work.standing[row] > 0.0:
            work.chosen[work.chosen_count], work.enforced[row] = row, 1.0
            work.chosen_count += 1
    work.bridges = 0
    if work.rank + bend_loops(work, 0.5 * work.weak_pivot) < rank:
        work.rank = rank
    work.has_taut_loops = False
    work.taut[:] = 0.0


def find_taut_rows(work: Work) -> int:
    """A drive may be what holds a loop straight, so those with little leverage are tried too."""
    refresh(work)
    work.taut[work.closures :] = 1.0
    work.taut_pivot = 0.1 * FIRM * np.sqrt(work.clearance)
    if work.drive_pivot < work.taut_pivot:
        choose_rows(work)
    work.taut[:] = 0.0
    added = bend_loops(work, 0.0)
    work.taut_pivot = FIRM * np.sqrt(work.clearance)
    return added


def bend_loops(work: Work, floor: float) -> int:
    """Marks as `taut` the rows that open whichever way the pose moves along the chosen ones.

    Returns how many more rows are independent in such a pose, with pivots above the floor.
    """
    work.home[:] = work.point
    least = min(TAUT * work.clearance, 0.3) * BEND * BEND
    rows, added = work.drives_end if work.obeys_drives else work.closures, 0
    openings = work.openings[:rows]
    for walk in range(len(work.noise)):
        refresh(work)
        openings[:] = -2.0 * work.position_residual[:rows]
        work.zeros[:] = 0.0
        work.travelled[:] = work.noise[walk] * work.tied
        correct(work, work.jacobian, work.zeros, work.travelled)
        longest = largest(work.travelled)
        if not longest > 1e-6:
            break
        sides = 0
        for side in range(2):
            work.point[:] = work.home
            refresh(work)
            work.shift[:] = work.travelled * ((1 - 2 * side) * BEND / longest)
            move(work)
            refresh(work)
            if close(work) < BEND:
                sides += 1
            refresh(work)
            openings += work.position_residual[:rows]
        if sides == 2 and largest(openings) > least:
            work.has_taut_loops = True
            for row in range(rows):
                if abs(openings[row]) > least:
                    work.taut[row] = 1.0
            added = max(added, count_independent(work, max(least / BEND, floor)) - work.rank)
        work.point[:] = work.home
    refresh(work)
    return added


def is_singular(work: Work) -> bool:
    """For a pose that has no history."""
    work.exact = False
    forget_bridges(work)
    refresh(work)
    rank_closures(work, work.rank, 0.0)
    return work.bridges > 0


def look_ahead(work: Work) -> bool:
    """In a singular configuration, takes the branch that `heading` points along."""
    work.home[:] = work.point
    refresh(work)
    found = False
    for _ in range(12):
        if not stride(work, 0.06):
            break
        rank_closures(work, work.rank, 0.0)
        if work.bridges == 0:
            found = True
            break
    work.remembered[: work.rank] = work.basis[: work.rank]
    work.remembered_count = work.rank
    work.point[:] = work.home
    work.entry_time = -1.0
    refresh(work)
    choose_rows(work)
    return found


def missed(work: Work) -> float:
    misses = work.position_residual[work.drives_end : work.targets_end]
    return misses @ (misses * work.weights)


def plan_move(work: Work, damping: float) -> float:
    """Writes a damped step towards the targets to `shift`, and returns the miss that it expects."""
    hard = work.chosen_count
    for index in range(len(work.weights)):
        if work.weights[index] > 0.0:
            work.chosen[work.chosen_count] = work.drives_end + index
            work.softness[work.drives_end + index] = max(damping / work.weights[index], FIRMEST)
            work.chosen_count += 1
    work.shift[:] = 0.0
    correct(work, work.jacobian, work.position_residual, work.shift)
    work.chosen_count = hard
    on_loops = largest(work.shift * work.on_loop) / longest_move(work)
    turning = largest(work.shift * work.curved) / STRIDE
    excess = max(on_loops, turning)
    work.shift *= 1.0 / max(1.0, excess)
    expected = 0.0
    for index in range(len(work.weights)):
        row = work.drives_end + index
        miss = work.position_residual[row] - work.jacobian[row] @ work.shift
        expected += work.weights[index] * miss * miss
    return expected


def reach(work: Work) -> int:
    """Moves towards the targets in short steps that keep the branch: Levenberg and Marquardt."""
    status = close_on_branch(work)
    if status != FINE:
        return status
    refresh(work)
    miss = missed(work)
    caution = 1e-3
    for _ in range(MOST_MOVES):
        expected = plan_move(work, caution * min(np.sqrt(miss), 1.0) + 1e-14)
        if largest(work.shift) < 1e-11 or miss - expected < 1e-15 * miss:
            break
        work.home[:] = work.point
        work.home_bridges[:] = work.remembered
        bridges, singular_margin = work.bridges, work.singular_margin
        work.heading[:] = work.shift
        move(work)
        status = close_on_branch(work)
        if status == WENT_BACK:
            close_on_branch(work)
        refresh(work)
        gain = (miss - missed(work)) / (miss - expected)
        if status == WENT_BACK or (status == FINE and gain > 0.05):
            miss = missed(work)
            caution = max(caution * (0.2 if gain > 0.75 else 2.0 if gain < 0.3 else 1.0), 1e-6)
            continue
        work.point[:] = work.home
        work.remembered[:] = work.home_bridges
        work.remembered_count, work.singular_margin = bridges, singular_margin
        refresh(work)
        choose_rows(work)
        caution *= 8.0
        if caution > 1e12:
            break
    return FINE
