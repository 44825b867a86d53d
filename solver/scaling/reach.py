"""Finds how far a linkage lets an enlarged coordinate go, and eases it towards that limit."""

from dataclasses import replace

import numpy as np

from ..analysis.posing import Posed, Poser
from ..multibody.coordinates import LENGTH_COORDINATES
from ..multibody.targets import CoordinateTarget
from ..spatial.poses import Array, turn_between
from .aims import PoseAim
from .grid import frame_ranges, survey_frames
from .simulated import Simulated

# As shares of the way from the baseline to the limit. At the limit itself the other links whip.
KNEE, CEILING = 0.6, 0.97
PUSH = 0.1  # how much further an aim is pushed, to see whether the linkage has stalled
RUNG = 0.05  # rad, in the search for a flip
FLIP = 12.0  # a link flips where it turns this many times faster than any did at first


def within_reach(
    simulated: Simulated, poser: Poser, asked: list[PoseAim]
) -> tuple[list[PoseAim], list[str]]:
    """Tries each enlarged coordinate at its two extremes, and eases those that go too far."""
    grid = survey_frames(simulated.whole_frames)
    found = list(asked)
    too_far: dict[str, list[Array]] = {}
    for index, aim in enumerate(asked):
        if aim.baseline is None:
            continue
        wanted = aim.wanted(grid)[:, 0]
        # What the true motion passes through is within reach, however abrupt.
        goes_round = bool(np.ptp(aim.true(grid)) > np.pi)
        low, high = (
            _Trial(simulated, poser, asked, index, grid[row]).limit(side, goes_round)
            for side, row in ((-1.0, wanted.argmin()), (1.0, wanted.argmax()))
        )
        if len(beyond := grid[(wanted < low) | (wanted > high)]):
            found[index] = _limited(aim, low, high)
            too_far.setdefault(aim.body, []).append(beyond)
    return found, [reach_note(body, np.concatenate(at)) for body, at in too_far.items()]


class _Trial:
    """Moves one coordinate at one frame, while the other aims stay as they are."""

    def __init__(
        self, simulated: Simulated, poser: Poser, asked: list[PoseAim], index: int, frame: float
    ) -> None:
        self.simulated, self.poser, self.index = simulated, poser, index
        self.frames = np.array([frame])
        self.columns = [aim.wanted(self.frames) for aim in asked]
        self.true = float(asked[index].true(self.frames)[0, 0])
        self.wanted = float(self.columns[index][0, 0])
        target = asked[index].target
        assert isinstance(target, CoordinateTarget)
        self.target = target

    def limit(self, side: float, goes_round: bool) -> float:
        """Where the linkage stalls or a link flips, on the way to what is wanted. Else infinite."""
        away = side * (self.wanted - self.true)
        if away <= 0:
            return side * np.inf
        reached, pushed = self._reached(
            self._posed(self.wanted + side * away * np.array([0, PUSH]))
        )
        short = side * (self.wanted - reached) > 1e-6 * away + 1e-9
        stalled = short and abs(pushed - reached) < 0.02 * PUSH * away
        if not goes_round and self.target.coordinate not in LENGTH_COORDINATES:
            flip = self._first_flip(side, min(abs(reached - self.true), np.pi))
            if flip is not None:
                return flip
        return float(reached if stalled else side * np.inf)

    def _first_flip(self, side: float, distance: float) -> float | None:
        """A rod that passes over its universal joint's axis, say, spins half a turn at once."""
        rungs = np.arange(0.0, distance, RUNG)
        if len(rungs) < 3:
            return None
        posed = self._posed(self.true + side * rungs)
        turns = [
            posed.displacement(body.name)[:, :3, :3] for body in self.simulated.mechanism.bodies
        ]
        steps = np.max([turn_between(R[:-1], R[1:]) for R in turns], axis=0)
        flips = np.flatnonzero(steps > FLIP * max(steps[0], RUNG))
        return float(self._reached(posed)[flips[0]]) if len(flips) else None

    def _posed(self, values: Array) -> Posed:
        columns = [np.repeat(each, len(values), axis=0) for each in self.columns]
        columns[self.index] = values[:, None]
        sample = self.simulated.sample(np.repeat(self.frames, len(values)))
        return self.poser.follow(np.hstack(columns), sample)

    def _reached(self, posed: Posed) -> Array:
        return posed.coordinate(self.target.joint, self.target.coordinate)


def _limited(aim: PoseAim, low: float, high: float) -> PoseAim:
    baseline = aim.baseline or aim.true
    return replace(aim, wanted=lambda at: eased(aim.wanted(at), baseline(at), low, high))


def eased(wanted: Array, start: Array | float, low: float, high: float) -> Array:
    """Unchanged from `start` as far as the knee, and then ever nearer to the ceiling."""
    away = wanted - start
    room = np.abs(np.where(away < 0, low, high) - start)
    bounded = np.isfinite(room)
    room = np.maximum(np.where(bounded, room, 1.0), 1e-12)
    beyond = np.maximum(np.abs(away) - KNEE * room, 0.0)
    bend = (CEILING - KNEE) * room
    return wanted - bounded * np.sign(away) * (beyond - bend * np.tanh(beyond / bend))


def reach_note(body: str, frames: Array) -> str:
    return (
        f"'{body}' would pass the reach of its linkage at {frame_ranges(frames)}, "
        "so its motion eases to the limit. Lower its factor to keep the proportions"
    )
