"""Chooses the rows to enforce, and bridges the ones that vanish in a singular configuration.

Where two branches of a linkage cross, a row's pivot falls to zero. With any error in the lengths
the branches miss each other instead, and the exact path turns from one into the other. So near such
a pose the row is replaced by a bridge: a row that holds the motion on a straight line through the
crossing. That line meets the path again on the far side.
"""

import numpy as np

from ..compiler.routines import Floats, Matrix, largest
from .ranking import STRONG, WEAK, rank_closures, rank_drives, start_from, start_from_closures, take
from .remainder import longest
from .work import Work

# Ratios of a pivot to its usual value:
WATCHED = 0.3  # below this, the path is checked for swerving
SINGULAR = 0.02  # below this it is bridged anyway
SWERVE = 0.05  # radians between the path and the line to the crossing
LONGEST_MOVE = 0.5  # radians in one step, for a joint of a loop
GENTLE = 0.45  # the least fall of the margin in a radian that is reckoned with
PROBE = 5e-4


def longest_move(work: Work) -> float:
    """So that a step neither jumps over a singularity nor overshoots the end of a bridge."""
    if work.exact:
        return max(0.3 * work.margin, 1e-6)
    share = 0.35 if work.margin < WATCHED else 0.5
    return min(LONGEST_MOVE, max(share * work.margin, 0.5 * work.singular_margin))


def longest_move_onward(work: Work) -> float:
    """A rough run may go farther, on a way along which the margin has fallen only gently."""
    boldness = min(work.roughness, 1.0 / max(work.steepness, GENTLE))
    return min(LONGEST_MOVE, longest_move(work) * (1.0 if work.exact else max(boldness, 1.0)))


def forget_bridges(work: Work) -> None:
    work.bridges = 0
    work.remembered_count = 0
    work.singular_margin = min(SINGULAR, 0.6 * np.sqrt(work.clearance))


def choose_rows(work: Work) -> None:
    """For the Jacobian of the last `constraints`. `heading` is the way that the pose is moving."""
    work.former[:] = work.standing[: work.closures]
    rank_closures(work, work.rank, 0.0)
    if work.margin < WATCHED and not work.exact:
        watch(work)
    else:
        work.swerves[:] = np.inf
        work.exact = work.exact and work.margin < WATCHED
    if work.bridges > 0:
        build_bridges(work)
    else:
        forget_bridges(work)
    if work.obeys_drives and work.drives_end > work.closures:
        rank_drives(work)
    count = 0
    work.enforced[:] = 0.0
    for row in range(work.drives_end if work.obeys_drives else work.closures):
        if work.standing[row] == STRONG:
            work.chosen[count], work.enforced[row] = row, 1.0
            count += 1
    for bridge in range(work.bridges):
        work.chosen[count + bridge] = work.targets_end + bridge
    work.chosen_count = count + work.bridges


def watch(work: Work) -> None:
    """Bridges early if the path swerves ever more, from a crossing that is within the clearance.

    Near a crossing the row is H x, for some symmetric H and the way x from the crossing. Along the
    path it changes by H t, and x · H t = t · H x = 0. So that change is the bridge which aims true.
    """
    find_changes(work)
    for found in range(work.rank):
        row = work.order[found]
        if work.ratios[found] < WATCHED:
            change, direction = work.changes[found], work.shift
            direction[:] = work.jacobian[row]
            take_out_firmer(work, found, work.basis, direction)
            length = np.sqrt(direction @ direction) + 1e-300
            direction /= length
            fall = -(change @ direction)
            swerve = np.sqrt(abs(change @ change - fall * fall)) / (abs(fall) + 1e-300)
            miss = 0.5 * length * length * swerve / (abs(fall) + 1e-300)
            growing = swerve > SWERVE and swerve > work.swerves[row]
            if not (fall > 0.0 and swerve < 3.0):
                change[:] = work.basis[found]
            elif work.former[row] != WEAK and miss < work.clearance and growing:
                work.singular_margin = max(work.singular_margin, 1.02 * work.ratios[found])
            work.swerves[row] = swerve
    work.bridges = 0
    for found in range(work.rank):
        row = work.order[found]
        if work.ratios[found] < work.singular_margin:
            work.standing[row] = WEAK
            work.bridges += 1
            if work.former[row] == STRONG or work.remembered_count < work.bridges:
                remember(work, work.changes[found])


def remember(work: Work, bridge: Floats) -> None:
    if work.remembered_count < work.rank:
        work.remembered[work.remembered_count] = bridge / (np.sqrt(bridge @ bridge) + 1e-300)
        work.remembered_count += 1


def find_changes(work: Work) -> None:
    """How each watched row changes for a unit of motion, beyond what firmer rows span."""
    positions, changes = work.point[: work.first_turn], work.changes
    work.shift[:] = work.heading
    # At rest the heading is rounding error, which is not even along the path.
    for found in range(work.rank if work.remembered_count == 0 else 0):
        across = work.shift @ work.basis[found]
        work.shift -= across * work.basis[found]
    work.shift *= work.on_loop
    work.shift *= PROBE / (largest(work.shift) + 1e-300)
    work.unprobed[:] = positions
    work.displace()
    positions[:] = work.moved
    work.constraints()
    start_from_closures(work)
    for found in range(work.rank):
        row = work.order[found]
        take(work, work.closures, row, work.probed_basis[found])
        if work.ratios[found] < WATCHED:
            changes[found] = work.jacobian[row]
            take_out_firmer(work, found, work.probed_basis, changes[found])
    positions[:] = work.unprobed
    work.constraints()
    for found in range(work.rank):
        if work.ratios[found] < WATCHED:
            changes[found] = (changes[found] - work.jacobian[work.order[found]]) / PROBE
            take_out_firmer(work, found, work.basis, changes[found])


def take_out_firmer(work: Work, found: int, basis: Matrix, row: Floats) -> None:
    """Not the rows of loops that are going singular at the same time: those swerve on their own."""
    alike = min(3.0 * work.ratios[found], 1.5 * WATCHED)
    for earlier in range(found):
        if work.ratios[earlier] > alike:
            along = row @ basis[earlier]
            row -= along * basis[earlier]


def build_bridges(work: Work) -> None:
    """From the remembered ones, less what the strong rows now span."""
    start_from_closures(work)
    strong = 0
    for row in range(work.closures):
        if work.standing[row] == STRONG:
            take(work, work.closures, row, work.basis[strong])
            strong += 1
    count = work.remembered_count
    start_from(work, work.remembered[:count], work.basis[:strong])
    for bridge in range(work.bridges):
        across = work.basis[strong + bridge]
        take(work, count, longest(work, count), across)
        work.jacobian[work.targets_end + bridge] = across
        work.remembered[bridge] = across
    work.remembered_count = work.bridges
