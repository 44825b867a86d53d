"""Runs a mechanism until its motion repeats, and keeps one period of that."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import inf

from ..dynamics.signals import Timetable
from ..errors import TrunnionError
from ..mechanism.description import Mechanism
from ..results.motion import Motion, Polynomials, Trajectory
from .recurrence import Recurrence, Search, plain_pulleys
from .tuning import tuned

LONGEST, GROWTH = 100.0, 3.0  # seconds of a run, unless the shot is longer
COSTLY = 3_000  # steps: such a run is made longer only if it must be, and while that helps
CLEAN = 0.1  # a misfit that no longer run is made for
ROUGH = 5.0  # the worst that is blended
TOO_LONG = 1.25  # of the shot: a period for which it is better to tune the drives
ENDS = (1.0, 0.8, 0.6)  # of the shot: a driver or keys may do something else towards its end
Running = Callable[[Mechanism], Generator[float, None, Motion]]


def looped(mechanism: Mechanism, run: Running) -> Generator[float, None, Motion]:
    """Yields the share that is done of each run."""
    found = yield from _steady(mechanism, run)
    changes: list[str] = []
    may_tune = found.period > TOO_LONG * mechanism.duration and not found.is_scripted
    if may_tune and (tuning := (yield from tuned(mechanism, partial(_period, run=run)))):
        again = yield from _steady(tuning[0], run)
        if TOO_LONG * again.period < found.period:
            found, changes = again, tuning[1]
    motion, worst = found.motion, found.worst
    if worst.misfit > (1.0 if worst.is_geared else ROUGH):
        raise TrunnionError(
            f"The motion of {worst.culprit!r} does not repeat within {motion.end:.3g} s, so it"
            f" cannot loop. {_advice(found)}",
            [worst.culprit],
        )
    rough = f"{worst.culprit!r} repeats only roughly, so the loop blends one period into the next"
    notes = (*motion.notes, *changes, *[rough] * (worst.misfit > 1.0))
    tracks = tuple(_one_period(*pair) for pair in zip(motion.tracks, found.each, strict=True))
    whole = replace(motion.mechanism, duration=mechanism.duration, loop=True)
    return Motion(whole, tracks, notes)


@dataclass(frozen=True)
class _Found:
    motion: Motion
    each: list[Recurrence]  # of its tracks
    is_scripted: bool

    @property
    def worst(self) -> Recurrence:
        return max(self.each, key=lambda each: each.misfit)

    @property
    def period(self) -> float:
        """0 if it comes to rest, and infinite if it never repeats."""
        periods = (each.cycle.period for each in self.each if not each.cycle.is_still)
        return max(periods, default=0.0) if self.worst.misfit <= 1.0 else inf

    @property
    def is_costly(self) -> bool:
        return len(self.motion.knots) > COSTLY


def _steady(mechanism: Mechanism, run: Running) -> Generator[float, None, _Found]:
    """Longer and longer runs, until one repeats or there is no hope."""
    span = length = mechanism.duration
    worst_before, longest = inf, max(LONGEST, GROWTH * span)
    while True:
        motion = yield from run(replace(mechanism, duration=length, loop=False))
        is_scripted = any(_is_scripted(track, span) for track in motion.tracks)
        each = [_recurrence(track, length, span, is_scripted) for track in motion.tracks]
        found = _Found(motion, each, is_scripted)
        worst, is_better = found.worst, found.worst.misfit < 0.5 * worst_before
        is_done = worst.misfit <= (1.0 if found.is_costly or not is_better else CLEAN)
        is_hopeless = found.is_costly and not is_better and not worst.is_geared
        if is_done or is_hopeless or is_scripted or length >= longest:
            return found
        length, worst_before = min(length * GROWTH, longest), worst.misfit


def _period(mechanism: Mechanism, run: Running) -> Generator[float, None, float]:
    try:
        return (yield from _steady(mechanism, run)).period
    except TrunnionError:  # its drives cannot run apart
        return inf


def _advice(found: _Found) -> str:
    if found.motion.mechanism.drivers:
        return "Let it drive straight at a steady speed, on a road that is flat or repeats"
    if found.is_scripted:
        return "Give it inputs that repeat at least once in the frame range, and a run-up"
    if found.worst.is_geared:
        return "Give its wheels simpler ratios, or make each look the same after every tooth"
    return "Drive it at a steady speed, and damp what swings freely"


def _is_scripted(track: Trajectory, span: float) -> bool:
    """Whether it follows keys or a route, which would end if the run were longer."""
    tables = (each for _, each in track.builder.inputs.lookups if isinstance(each, Timetable))
    is_keyed = any(len(each.breaks) and each.breaks[-1] > 0.6 * span for each in tables)
    return is_keyed or bool(track.builder.mechanism.drivers)


def _recurrence(track: Trajectory, length: float, span: float, is_scripted: bool) -> Recurrence:
    found = []
    plain = plain_pulleys(track.builder.mechanism)
    slips = [set(), plain] if plain else [plain]
    for slipping, share in product(slips, ENDS if is_scripted else ENDS[:1]):
        found.append(Search(track, share * length, span, slipping).best())
        if found[-1].misfit <= 1.0 and not found[-1].cycle.is_still:
            return found[-1]
    return min(found, key=lambda each: each.misfit)


def _one_period(track: Trajectory, found: Recurrence) -> Trajectory:
    cycle = found.cycle
    first = max(int(track.starts.searchsorted(cycle.start - cycle.fade)) - 1, 0)
    kept = slice(first, int(track.starts.searchsorted(cycle.start + cycle.period)) + 1)
    ranks = ((0.0, track.ranks[-1][1]),)
    steps = track.starts[kept], track.lengths[kept], Polynomials(track.terms[kept].copy())
    return Trajectory(track.builder, ranks, *steps, cycle)


def loop_notes(motion: Motion) -> list[str]:
    notes = []
    for track in motion.tracks:
        if not (cycle := track.cycle):
            continue
        name, change = track.builder.mechanism.bodies[0].name, cycle.pace - 1.0
        if cycle.is_still:
            notes.append(
                f"{name!r} comes to rest, so its loop is still. Drive it, or take its damping away"
            )
            continue
        speed = f"{abs(change):.2%} {'faster' if change > 0 else 'slower'} than it truly is"
        speed = speed if abs(change) >= 5e-5 else "at its true speed"
        periods = f"{cycle.count:,} period{'s' * (cycle.count > 1)} of {cycle.period:.4g} s"
        notes.append(f"The loop of {name!r} holds {periods}, and runs {speed}")
        if abs(change) > 0.25:
            notes[-1] += ". To keep its speed, make the frame range a whole number of periods"
        shares = (abs(nudge / cycle.advances[c]) for c, nudge in cycle.nudges().items())
        if (most := max(shares, default=0.0)) >= 5e-5:
            notes[-1] += f". Its free wheels turn up to {most:.2%} faster or slower, to come round"
    return notes
