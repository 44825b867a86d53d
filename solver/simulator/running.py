"""Steps one assembled group of bodies through time, a slice at a time."""

from bisect import bisect_left, bisect_right

import numpy as np

from ..compiler.background import pause
from ..dynamics.signals import Timetable
from ..errors import TrunnionError
from ..mechanism.description import Mechanism
from ..mechanism.limits import MAX_MOTION_BYTES
from ..results.motion import Polynomials, Trajectory
from ..runtime import advance
from ..runtime.work import DENSE_TERMS, FINE, STOPS
from .faults import run_fault
from .linkage import Linkage
from .tautness import hold_taut_loops

# Each step's error is held to this share of the accuracy, since errors add up and grow.
STEP_SHARE = 1e-3
# Tyres and faceted contacts damp errors away, so while one is pressed, the steps are those of an
# accuracy that is this many times as rough, up to a limit.
PRESSED, ROUGHEST = 100.0, 1e-2
FIRST_STEP = 1e-3
FIRST_EVALUATIONS = 200
# Radians, or sizes, a second squared. A massless part can whip round far faster than that, but it
# is no impact, and excuses no error in the speeds of the rest.
GHOSTLY = 1e3


def step_tolerance(accuracy: float) -> float:
    """A rough run takes fewer steps, so each may have a larger share."""
    return STEP_SHARE * accuracy * max(accuracy / Mechanism.accuracy, 1.0) ** 0.25


class Run:
    def __init__(self, linkage: Linkage, end: float) -> None:
        self.linkage = linkage
        self.end = end
        work, builder, layout = linkage.work, linkage.builder, linkage.layout
        rank = work.rank + hold_taut_loops(linkage)
        work.state[:] = work.point
        work.time = 0.0
        self._start_afresh()
        accuracy = builder.mechanism.accuracy
        work.tolerance = work.plain_tolerance = step_tolerance(accuracy)
        rough = max(accuracy, min(PRESSED * accuracy, ROUGHEST))
        work.pressed_tolerance = step_tolerance(rough)
        work.roughness = (work.tolerance / step_tolerance(Mechanism.accuracy)) ** 0.125
        work.most_violence = GHOSTLY if builder.ghosts else np.inf
        work.drives_may_kink = builder.elements.signals.has_prescribed_formula
        # Errors count against a radian or the size, so the result does not depend on the units.
        work.scale_floor[:] = linkage.state_units
        auxiliaries = slice(layout.auxiliaries, layout.discretes)
        work.scale_fixed[auxiliaries] = 1e-3 * work.scale_floor[auxiliaries]
        work.scale_floor[auxiliaries] = 0.0
        tables = (each for _, each in builder.inputs.lookups if isinstance(each, Timetable))
        breaks = (time for each in set(tables) for time in each.breaks.tolist())
        epoch = float(work.clock[3])
        self._breaks = sorted({time - epoch for time in (*builder.elements.signals.stops, *breaks)})
        work.best_drive_pivot = work.drive_pivot
        self._ranks = [(0.0, rank)]
        self._knots: list[np.ndarray] = []
        self._bytes = 0
        self._first_cost = work.cost

    def _start_afresh(self) -> None:
        """With no trace of earlier steps, which may have gone past this time."""
        work = self.linkage.work
        work.step, work.piece_end, work.jacobian_age = FIRST_STEP, -1.0, -1
        work.implicit, work.low_order = False, True  # the first steps are short whatever the order
        work.suspicion = work.patience = work.order_votes = work.order_patience = 0.0
        work.promised_step = work.low_hope = work.order_steps = 0

    @property
    def time(self) -> float:
        return float(self.linkage.work.time)

    @property
    def is_done(self) -> bool:
        return self.time >= self.end

    def advance(self, evaluations: float, until: float = np.inf) -> None:
        pause()
        work = self.linkage.work
        # A break that is within rounding of the present or of the end makes no step of its own.
        first = bisect_right(self._breaks, work.time * (1.0 + 1e-13))
        last = min(bisect_left(self._breaks, min(self.end * (1.0 - 1e-13), until)), first + STOPS)
        work.stops[:] = min(self.end, until)
        if first < last:
            work.stops[: last - first] = self._breaks[first:last]
        spent = work.cost
        work.budget = spent + evaluations
        work.expect(self._work_left(evaluations))
        status = work.call(advance)
        work.expect(0.0, made=work.cost - spent)
        self._keep(work.knots[: work.knot_count].copy())
        if status != FINE:
            raise run_fault(self.linkage, status)
        if work.wants_systems:
            self.linkage.add_systems()
        hopeless = self._bytes * self.end > 20 * MAX_MOTION_BYTES * work.time
        if self._bytes > MAX_MOTION_BYTES / (20 if hopeless else 1):
            name = self.linkage.body_that_leads(work.stages[0, self.linkage.layout.speeds :])
            raise TrunnionError(
                f"Stopped at {work.time:.6g} s: the motion would outgrow the limit of"
                f" {MAX_MOTION_BYTES >> 30} GB, with {name!r} changing fastest."
                " Damp it, shorten the run or lower the accuracy",
                [name],
            )

    def _work_left(self, evaluations: float) -> float:
        """A guess from the pace so far, once the first small steps no longer count for much."""
        work = self.linkage.work
        spent = work.cost - self._first_cost
        if spent < FIRST_EVALUATIONS:
            return evaluations
        return float(spent * (self.end / (work.time + 1e-300) - 1.0))

    def _keep(self, knots: np.ndarray) -> None:
        """Steps past the present were on a bridge that has been undone."""
        self._knots.append(knots)
        self._bytes += knots.nbytes
        while self._knots:
            last = self._knots.pop()
            if len(valid := last[: last[:, 0].searchsorted(self.linkage.work.time)]):
                self._knots.append(valid)
                break

    def forget(self) -> None:
        """The steps so far, where only the state that they lead to matters."""
        self._knots, self._bytes = [], 0

    def resume(self, time: float, state: np.ndarray) -> None:
        """From a time that has been reached, where joints have let go."""
        work = self.linkage.work
        work.time = work.clock[0] = work.clock[1] = time
        self._keep(work.knots[:0])
        work.point[:] = state
        work.obeys_drives = False
        self.linkage.close_loops()
        if self.linkage.is_singular:
            self.linkage.take_branch(state[self.linkage.layout.speeds :] / work.units)
        work.obeys_drives = True
        self.linkage.enforce()
        rank = work.rank + hold_taut_loops(self.linkage)
        work.state[:] = work.point
        work.best_drive_pivot = 0.0
        self._start_afresh()
        self._ranks.append((time, rank))

    def followed_by(self, end: float) -> "Run":
        """After a run-up: the run from time zero, which goes on from this one's state."""
        work = self.linkage.work
        work.point[:] = work.state
        work.clock[[0, 1, 3]], work.entry_time = 0.0, -1.0
        return Run(self.linkage, end)

    def track(self, since: float = 0.0) -> Trajectory:
        """What there is so far. Before the first step, that is the start alone."""
        work = self.linkage.work
        if not self._knots:
            start = np.zeros((1, work.knots.shape[1]))
            start[0, 1], start[0, 2 : 2 + len(work.state)] = 1e-300, work.state
            self._knots.append(start)
        if since > 0.0:
            knots = np.concatenate([e for e in self._knots if e[-1, 0] + e[-1, 1] >= since])
        else:
            self._knots = [knots := _joined(self._knots)]
        terms = knots[:, 2:].reshape(len(knots), DENSE_TERMS, len(work.state))
        steps = knots[:, 0].copy(), knots[:, 1].copy(), Polynomials(terms)
        return Trajectory(self.linkage.builder, tuple(self._ranks), *steps)


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    """Each piece is let go of once it is copied, so that a long motion is not in memory twice."""
    end = sum(map(len, pieces))
    whole = np.empty((end, pieces[0].shape[1]))
    while pieces:
        whole[end - len(pieces[-1]) : end] = pieces[-1]
        end -= len(pieces.pop())
    return whole
