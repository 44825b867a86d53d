"""Explains, in the user's own names, why a mechanism cannot go on."""

import numpy as np

from ..errors import TrunnionError, listed
from ..results import readings
from ..runtime.ranking import STRONG
from ..runtime.work import GUARDED, TORN
from .linkage import Linkage

HUGE = 1e9  # a signal that has grown so far when a run stalls is the cause
NEARLY_DEAD = 0.03  # of the best leverage that the drives have had


def run_fault(linkage: Linkage, status: int) -> TrunnionError:
    work = linkage.work
    when = f"at {work.time:.6g} s"
    if status == GUARDED:
        name, problem = linkage.builder.elements.guards[work.culprit]
        return TrunnionError(f"At {work.time:.6g} s, {problem}", [name])
    if status == TORN:
        return drive_fault(linkage, when)
    for ahead in (0.0, 1e-12, 1e-9, 1e-6):
        state = work.state + ahead * np.nan_to_num(work.stages[0])
        if fault := signal_fault(linkage, state, work.time + ahead, HUGE):
            return fault
    driving = [row for row in range(work.closures, work.drives_end) if work.standing[row] == STRONG]
    if driving and work.drive_pivot < NEARLY_DEAD * work.best_drive_pivot:
        free = linkage.along_loops(work.jacobian[driving])
        row = driving[int(np.abs(np.linalg.svd(free, full_matrices=False)[0][:, -1]).argmax())]
        return TrunnionError(
            f"{_mover(linkage, row)} runs into a dead point {when}: the linkage can go no further"
            " that way. Drive another joint, or shorten the stroke",
            [linkage.equation_name(row)],
        )
    name = linkage.body_that_leads(work.stages[0, linkage.layout.speeds :])
    return TrunnionError(
        f"The motion of {name!r} cannot be followed past {work.time:.6g} s: it grows without bound."
        " Check the forces on it, and that what they move has mass",
        [name],
    )


def signal_fault(
    linkage: Linkage, state: np.ndarray, time: float, most: float = np.inf
) -> TrunnionError | None:
    """For the first expression that is not finite here."""
    origins = linkage.builder.elements.signals.origins
    if not origins:
        return None
    still = np.zeros((1, linkage.layout.speed_count))
    values = readings.read(
        readings.variables, linkage.builder, state[None], still, time + linkage.work.clock[3:]
    )
    for (owner, text), value in zip(origins, values[0], strict=True):
        if not abs(value) < most:
            return TrunnionError(
                f"At {time:.6g} s, the signal {text[:60]!r} of {owner!r} stops being a finite"
                " number. Look for a division by zero, or a root or logarithm of a negative value",
                [owner],
            )
    return None


def drive_fault(linkage: Linkage, when: str) -> TrunnionError:
    """The row `work.culprit` depends on others, and disagrees with them."""
    work = linkage.work
    row = work.culprit
    name = linkage.equation_name(row)
    if row < work.closures:
        return TrunnionError(
            f"The mechanism binds {when}: {name!r} would have to give way by more than the"
            " clearance. Line up the axes of its loop, use a ball joint there, or raise"
            " Clearance. If the loop has a link of under ten clearances, lower it instead",
            [name],
        )
    involved = linkage.dependence(row)
    rivals = [linkage.equation_name(each) for each in involved if each >= work.closures]
    rivals = [each for each in rivals if each != name]
    holders = [linkage.equation_name(each) for each in involved if each < work.closures]
    if rivals:
        return TrunnionError(
            f"{_mover(linkage, row)} is in conflict with {listed(rivals)} {when}: they move the"
            " same freedom differently. Remove one drive, or give it a maximum effort",
            [name, *rivals],
        )
    if linkage.program.owners[row].kind == "paths":
        problem = "moves in a way that its joints do not allow"
        advice = "Change its keys, or remove its joint to the ground"
    else:
        problem = "cannot move the mechanism, which is locked or at a dead point"
        advice = f"Check {listed(holders or [name])}, or start from another pose"
    return TrunnionError(f"{_mover(linkage, row)} {problem} {when}. {advice}", [name, *holders])


def _mover(linkage: Linkage, row: int) -> str:
    kind = "The animated body" if linkage.program.owners[row].kind == "paths" else "The drive of"
    return f"{kind} {linkage.equation_name(row)!r}"
