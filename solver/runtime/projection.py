"""Brings `point` back onto the loops, and evaluates the rates there."""

import numpy as np

from ..compiler.routines import Floats, largest
from .choice import WATCHED, choose_rows, forget_bridges
from .linear import correct, note_pivots
from .ranking import STRONG
from .tautness import add_tension
from .work import FINE, STALLED, TORN, WENT_BACK, Work

NEWTON_DONE = 1e-7  # a correction this small leaves a gap of rounding size
STEPS_AHEAD = 4.0
SHORT = 0.1  # radians, for each unit of the margin
STEADY = 1.2  # a pivot has hardly changed if it has by no more than this factor


def evaluate(work: Work) -> None:
    """The rate of the state at `point`."""
    if work.has_taut_loops:
        work.constraints()
    work.forces()
    if work.has_taut_loops or (work.drives_end > 0 and not solves_in_kernels(work)):
        weigh_all_rows(work)
        if work.has_taut_loops:
            add_tension(work)
        correct(work, work.weighted_rows, work.acceleration_bias, work.weighted)
        work.accelerate()
    if work.drag > 0.0:
        work.rate[work.first_speed :] -= work.drag * work.point[work.first_speed :]
    work.cost += 1.0


def evaluate_to_plan(work: Work, step: float) -> None:
    """At the end of a step, where the elements also look ahead to say how long the next may be."""
    work.horizon[0] = STEPS_AHEAD * step
    evaluate(work)
    work.horizon[0] = 0.0


def solves_in_kernels(work: Work) -> bool:
    return work.is_unrolled and work.bridges == 0


def weigh_all_rows(work: Work) -> None:
    work.weigh_rows()
    for row in range(work.targets_end, work.targets_end + work.bridges):
        work.load[:] = work.jacobian[row] / work.units
        work.weigh()
        work.weighted_rows[row] = work.weighed


def move(work: Work) -> None:
    """By `shift`, from the point of the last `constraints`."""
    work.displace()
    work.point[: work.first_turn] = work.moved


def refresh(work: Work) -> None:
    """Evaluates the constraints, and lets the accumulated angles follow the pose."""
    work.constraints()
    work.point[work.first_turn : work.first_turn + len(work.turns)] = work.turns


def mend(work: Work, residual: Floats, change: Floats) -> None:
    """The least change that meets the chosen rows, each speed counted against its give."""
    change[:] = 0.0
    for index in range(work.chosen_count if work.has_solids else 0):
        work.jacobian[work.chosen[index]] *= work.gives
    correct(work, work.jacobian, residual, change)
    for index in range(work.chosen_count if work.has_solids else 0):
        work.jacobian[work.chosen[index]] /= work.gives
    change *= work.gives


def close(work: Work) -> float:
    """Meets the chosen rows by Newton's method. Returns the first correction, or infinity."""
    first = 0.0
    for iteration in range(12):
        if solves_in_kernels(work):
            work.project()
        else:
            mend(work, work.position_residual, work.shift)
        change = largest(work.shift)
        if not largest(work.shift * work.on_loop) < 1.0:
            break
        move(work)
        if iteration == 0:
            first = change
        if change < NEWTON_DONE:
            return first
        refresh(work)
    return np.inf


def widest_gap(work: Work) -> float:
    """Among the rows that are not enforced. The widest becomes the culprit."""
    widest = 0.0
    for row in range(work.drives_end if work.obeys_drives else work.closures):
        if work.standing[row] != STRONG and abs(work.position_residual[row]) > widest:
            widest = abs(work.position_residual[row])
            work.culprit = row
    return widest


def close_with_same_rows(work: Work, move: float) -> bool:
    """Choosing rows can cost more than a step, so a choice stands while its pivots do.

    Where the path is watched for swerving, that is only over short moves that hardly change them.
    """
    is_clear = work.chosen_margin >= 2.0 * WATCHED
    if work.bridges > 0 or work.has_taut_loops or not (is_clear or move < SHORT * work.margin):
        return False
    refresh(work)
    work.correction = close(work)
    if not (work.correction < np.inf and widest_gap(work) <= work.clearance):
        return False
    if not work.is_unrolled:
        note_pivots(work)
    squared_fall, squared_rise, steepest = pivot_changes(work)
    fall = np.sqrt(squared_fall)
    work.margin = work.chosen_margin / fall
    if not is_clear:
        return max(squared_fall, squared_rise) < STEADY * STEADY
    stands = work.margin > 1.5 * WATCHED and fall < 2.0
    # The margin also limits the next step, which must be as short as the steepest pivot asks.
    work.margin = min(work.margin, max(work.chosen_margin / np.sqrt(steepest), 1.5 * WATCHED))
    return stands


def pivot_changes(work: Work) -> tuple[float, float, float]:
    """Squared, since the rows were chosen: a joint's largest fall and rise, and a row's fall."""
    # A joint's rows trade their pivots as its links turn, so it is their product that tells.
    squared_fall, squared_rise, product, steepest = 1.0, 1.0, 1.0, 1.0
    for index in range(work.chosen_count):
        row, after = work.chosen[index], work.chosen[min(index + 1, work.chosen_count - 1)]
        ratio = work.chosen_pivots[row] / abs(work.squared_pivots[row])
        product, steepest = product * ratio, max(steepest, ratio)
        if after == row or work.owners[after] != work.owners[row]:
            squared_fall = max(squared_fall, product)
            squared_rise = max(squared_rise, 1.0 / product)
            product = 1.0
    return squared_fall, squared_rise, steepest


def close_on_branch(work: Work) -> int:
    """Chooses rows afresh and closes the loops. A bridge that opens too wide is undone."""
    bridged = work.bridges > 0
    refresh(work)
    choose_rows(work)
    if work.bridges > 0 and not bridged:
        work.entry[:] = work.point
        work.entry_time = work.time
        work.worst_loss, work.most_energy = 0.0, 0.0
    work.correction = close(work)
    if work.correction < np.inf and widest_gap(work) <= work.clearance:
        work.chosen_margin = work.margin
        if work.bridges == 0 and not work.is_unrolled:
            note_pivots(work)
        work.chosen_pivots[:] = work.squared_pivots
        return FINE
    if not bridged or work.entry_time < 0.0:
        return TORN if work.correction < np.inf else STALLED
    return go_back(work)


def go_back(work: Work) -> int:
    """To where bridging began, to follow the exact path from there."""
    work.point[:] = work.entry
    work.time = work.entry_time
    work.clock[0] = work.time * work.clock[2]
    work.exact = True
    forget_bridges(work)
    return WENT_BACK


def project_speeds(work: Work) -> None:
    """Corrects the speeds by the least change of joint speed. For errors of rounding size."""
    if not solves_in_kernels(work):
        mend(work, work.velocity_residual, work.velocity_correction)
    work.point[work.first_speed :] += work.velocity_correction * work.units


def kinetic_energy(work: Work) -> float:
    work.forces()
    work.energise()
    return work.energy[0]


def apply_impulse(work: Work) -> None:
    """Corrects the speeds as an impulse at the constraints would."""
    speeds = work.point[work.first_speed :]
    work.constraints()
    for row in range(work.targets_end, work.targets_end + work.bridges):
        work.velocity_residual[row] = -(work.jacobian[row] @ (speeds / work.units))
    work.forces()
    weigh_all_rows(work)
    work.weighted[:] = 0.0
    correct(work, work.weighted_rows, work.velocity_residual, work.weighted)
    work.accelerate()
    work.velocity_residual[work.targets_end :] = 0.0
    speeds += work.rate[work.first_speed :]
