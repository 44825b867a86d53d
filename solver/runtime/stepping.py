"""The stepping loop: error control, set times, guards, and the way back onto the loops."""

import numpy as np

from ..compiler.routines import Floats, largest
from .choice import longest_move_onward
from .explicit import finish_high, finish_low, try_high, try_low
from .implicit import finish_implicit, try_implicit
from .projection import (
    apply_impulse,
    close_on_branch,
    close_with_same_rows,
    evaluate_to_plan,
    go_back,
    kinetic_energy,
    project_speeds,
)
from .switching import consider_switching
from .work import DENSE_TERMS, FINE, GUARDED, STALLED, WENT_BACK, Work

GUARD_PRECISION = 1e-7  # seconds
DEAD_POINT = 1e-3  # of the best leverage that the drives have had
IMPACT_TIME = 1e-2  # seconds
JOLT = 100.0  # tolerances: a residual that the step's own error does not explain
CHEAP = 20.0  # evaluations: a factorisation that costs no more than a step
ROUGH, MOST = 0.1, 0.5  # of the kinetic energy, lost in one impulse
ASTRAY = 0.02  # radians from the end of a bridge to the path
RUNAWAY = 1e7  # radians, or sizes, a second


def advance(work: Work) -> int:
    """Steps until the last stop, or until the knots are full or the budget is spent."""
    work.knot_count = 0
    for index in range(len(work.stops)):
        stop = work.stops[index]
        while work.time < stop:
            if work.knot_count == len(work.knots) or work.cost > work.budget or work.wants_systems:
                return FINE
            status = FINE if work.piece_end == stop else begin_piece(work, stop)
            if status == FINE:
                status = take_step(work, stop)
            if status == WENT_BACK:  # the caller works out the stops again
                work.state[:] = work.point
                work.piece_end = -1.0
                return FINE
            if status != FINE:
                return status
    return FINE


def begin_piece(work: Work, stop: float) -> int:
    """Signals are smooth up to the stop, but may have jumped just now."""
    work.piece_end = stop
    work.clock[0] = work.time * work.clock[2]
    work.clock[1] = 0.5 * (work.time + stop) * work.clock[2]
    work.point[:] = work.state
    if work.drives_end > 0:
        status = close_on_branch(work)
        if status != FINE:
            return status
        apply_impulse(work)
    restart(work)
    work.last_step, work.steepness = 0.0, 2.0
    return FINE


def start_moving(work: Work) -> None:
    """From rest, at the speeds of least kinetic energy that the drives allow."""
    apply_impulse(work)


def restart(work: Work) -> None:
    evaluate_to_plan(work, work.step)
    work.state[:] = work.point
    work.stages[0] = work.rate
    take_advice(work)


def take_advice(work: Work) -> None:
    """The elements', for the next step."""
    work.allowed_step = work.longest_step[0]
    work.tolerance = work.pressed_tolerance if work.pressure[0] > 0.0 else work.plain_tolerance


def take_step(work: Work, stop: float) -> int:
    work.scale[:] = work.tolerance * (work.scale_floor + work.scale_slope * np.abs(work.state))
    work.scale += work.scale_fixed
    # In an impact, what counts is the error beside the whole jump in speed.
    violence = largest(work.stages[0, work.first_speed :] / work.units)
    violence = min(violence, work.most_violence)
    work.scale[work.first_speed :] += work.tolerance * IMPACT_TIME * violence * work.units
    reach = longest_move_onward(work)
    longest = min(work.allowed_step, reach / (loop_speed(work, work.state) + 1e-300))
    growth = 6.0 if work.time > 0.0 else 50.0
    while True:
        step = min(work.step, longest)
        if not step > 4e-16 * work.time + 1e-20:
            return STALLED
        ends_piece = work.time + 1.05 * step >= stop
        if ends_piece:
            step = stop - work.time
        error = try_step(work, step)
        fits = error <= 1.0 and step * loop_speed(work, work.trial) < 3.0 * reach
        if fits and (step < GUARD_PRECISION or not (tripped(work) or missed_kink(work))):
            break
        work.step = step * (max(step_factor(work, error), 0.15) if 1.0 < error < np.inf else 0.4)
        growth = 1.0
    factor = min(step_factor(work, error), growth)
    worth_factorising = 1.1 if work.factor_cost < CHEAP else 1.3
    if work.implicit and 0.9 < factor < worth_factorising:
        factor = 1.0
    work.step = max(step * factor, work.step if ends_piece and factor >= 1.0 else 0.0)
    status = accept(work, step, stop if ends_piece else work.time + step)
    consider_switching(work, step, step if ends_piece else longest)
    return status


def try_step(work: Work, step: float) -> float:
    """If the error is small enough, `rate` is then the rate at `trial`."""
    if work.low_order and not work.implicit:
        return try_low(work, step)
    error = try_implicit(work, step) if work.implicit else try_high(work, step)
    if error <= 1.0:
        work.point[:] = work.trial
        work.clock[0] = (work.time + step) * work.clock[2]
        evaluate_to_plan(work, step)
    return error


def step_factor(work: Work, error: float) -> float:
    return 0.9 * (error + 1e-30) ** (-0.25 if work.implicit else -0.2 if work.low_order else -0.125)


def loop_speed(work: Work, state: Floats) -> float:
    return largest(state[work.first_speed :] * work.on_loop / work.units)


def missed_kink(work: Work) -> bool:
    """A corner in a prescribed expression has no acceleration for the error estimate to see."""
    if not work.drives_may_kink:
        return False
    work.constraints()
    rows = work.position_residual[work.closures : work.drives_end]
    return largest(rows * work.standing[work.closures : work.drives_end]) > JOLT * work.tolerance


def tripped(work: Work) -> bool:
    for index in range(len(work.guards)):
        if work.guards[index] > 0.0:
            work.culprit = index
            return True
    return False


def accept(work: Work, step: float, end: float) -> int:
    """`rate` is the rate at `trial`."""
    guarded = tripped(work)
    work.end_rate[:] = work.rate
    work.kept[:] = work.next_discretes
    take_advice(work)
    if work.implicit:
        finish_implicit(work)
    elif work.low_order:
        finish_low(work, step)
    else:
        finish_high(work, step)
    record(work, step)
    work.time = end
    work.last_step = step
    work.clock[0] = end * work.clock[2]
    work.point[:] = work.trial
    work.point[work.first_discrete : work.first_speed] = work.kept
    work.stages[0] = work.end_rate
    status = GUARDED if guarded else FINE
    if work.drives_end > 0 and not guarded:
        margin, move = work.margin, step * loop_speed(work, work.trial)
        status = return_to_loops(work, move)
        work.steepness = max((margin - work.margin) / (move + 1e-12), 0.5 * work.steepness)
    work.state[:] = work.point
    work.best_drive_pivot = max(work.best_drive_pivot, work.drive_pivot)
    if work.drive_pivot < DEAD_POINT * work.best_drive_pivot:
        return STALLED
    if largest(work.state[work.first_speed :] / work.units) > RUNAWAY:
        return STALLED
    return status


def return_to_loops(work: Work, move: float) -> int:
    bridged = work.bridges > 0
    work.heading[:] = work.point[work.first_speed :] / work.units
    status = FINE if close_with_same_rows(work, move) else close_on_branch(work)
    if status != FINE:
        return status
    jolted = work.correction > JOLT * work.tolerance
    if work.drives_may_kink:
        jolted = jolted or largest(work.velocity_residual) > JOLT * work.tolerance
    if bridged or work.bridges > 0 or jolted:
        turn_onto_rows(work)
        if bridged != (work.bridges > 0) and work.entry_time >= 0.0 and is_false(work):
            return go_back(work)
        restart(work)
    else:
        project_speeds(work)
        if work.implicit:
            restart(work)
    return FINE


def is_false(work: Work) -> bool:
    """Of a bridge that a coasting linkage has just entered or left.

    A short link can make the path swerve as if at a crossing. A bridge there is an impact.
    """
    if work.bridges > 0:
        return work.worst_loss > MOST * work.most_energy
    is_astray = work.correction > ASTRAY and work.most_energy > 0.0
    return is_astray or work.worst_loss > ROUGH * work.most_energy


def turn_onto_rows(work: Work) -> None:
    """By an impulse. A coasting linkage gets back the energy that it lost, unless that is most."""
    apply_impulse(work)
    after = kinetic_energy(work) if work.chosen_count <= work.rank else 0.0
    if after == 0.0:  # as it also is without loops of joints
        return
    work.scratch[:] = work.point
    work.point[:] = work.trial
    before = kinetic_energy(work)
    work.point[:] = work.scratch
    loss = abs(after - before)
    work.worst_loss, work.most_energy = max(work.worst_loss, loss), max(work.most_energy, before)
    if loss < MOST * before:
        work.point[work.first_speed :] *= np.sqrt(before / after)


def record(work: Work, step: float) -> None:
    knot, size = work.knots[work.knot_count], len(work.state)
    knot[0] = work.time
    knot[1] = step
    for term in range(DENSE_TERMS):
        knot[2 + term * size : 2 + (term + 1) * size] = work.dense[term]
    work.knot_count += 1
