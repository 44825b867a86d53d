"""From a Mechanism to its Motion."""

from collections.abc import Iterator
from time import perf_counter

from .assembly import Assembly
from .background import in_background
from .compiler.backends import choose_backend
from .errors import TrunnionError
from .goals import with_goals_driven
from .mechanism import Mechanism
from .motion import Motion, Track
from .releasing import Releases
from .running import Run
from .topology import separate
from .validation import validate
from .vehicle.routes import strayings

SLICE = 0.03  # seconds of work between chances to show progress or to cancel


class RunError(TrunnionError):
    """A run that failed on its way. `motion` is right up to `motion.end`."""

    def __init__(self, cause: TrunnionError, motion: Motion) -> None:
        super().__init__(str(cause), cause.items)
        self.motion = motion


def simulate(mechanism: Mechanism, backend: str = "auto") -> Motion:
    """From time zero to the mechanism's duration."""
    return Simulation(mechanism, backend).motion()


class Simulation:
    """A simulation that is worked on in slices. Dropping it cancels it."""

    def __init__(self, mechanism: Mechanism, backend: str = "auto") -> None:
        validate(mechanism)
        self._mechanism = mechanism
        self._tracks: list[Track] = []
        self._notes: list[str] = []
        self._fault: TrunnionError | None = None
        self._progress = self._work(backend)
        self._share = 0.0
        self._slice: Iterator[None] | None = None

    def advance(self) -> float:
        """Works for about one slice, and returns the share that is done: 1 only at the end.

        What takes longer, such as compiling, goes on in the background until the next call.
        """
        if self._mechanism.custom_forces:  # a user's function may touch Blender's data
            self._work_a_slice()
        else:
            self._slice = self._slice or in_background(self._work_a_slice)
            for _ in self._slice:
                return min(self._share, 0.999)
            self._slice = None
        return self._share

    def motion(self) -> Motion:
        """Finishes the work that is left."""
        for _ in self._slice or ():
            pass
        while self._share < 1.0:
            self._work_a_slice()
        return self._result()

    def _work_a_slice(self) -> None:
        deadline = perf_counter() + SLICE
        for share in self._progress:
            self._share = min(share, 0.999)
            if perf_counter() > deadline:
                return
        if self._fault:
            raise self._fault
        self._share = 1.0

    def _result(self) -> Motion:
        motion = Motion(self._mechanism, tuple(self._tracks), tuple(self._notes))
        remarks = [text for each in self._mechanism.drivers for text in strayings(each, motion)]
        return Motion(self._mechanism, tuple(self._tracks), (*self._notes, *remarks))

    def _work(self, backend: str) -> Iterator[float]:
        parts = separate(self._mechanism)
        end, failure = self._mechanism.duration, None
        try:
            backend = choose_backend(backend)  # the first time, this loads and checks wasmtime
            for index, part in enumerate(parts):
                assembly = Assembly(with_goals_driven(part, backend), backend)
                self._notes += assembly.notes
                run = Run(assembly.linkage, end)
                try:
                    yield from ((index + share) / len(parts) for share in _slices(run, self._notes))
                except TrunnionError as error:  # the other parts need only come as far
                    end, failure = float(run.linkage.work.time), error
                self._tracks.append(run.track())
        except TrunnionError as error:
            self._fault = error
        else:
            self._fault = failure and RunError(failure, self._result())


def _slices(run: Run, notes: list[str]) -> Iterator[float]:
    work, evaluations = run.linkage.work, 30.0
    releases = Releases(run)
    while not run.is_done:
        started, spent = perf_counter(), work.cost
        notes += releases.advance(evaluations)
        pace = (work.cost - spent + 1.0) / (perf_counter() - started)
        evaluations = min(0.5 * SLICE * pace, 10.0 * evaluations)
        yield float(work.time / run.end)
