"""What a driver means to do along its route, worked out before it sets off."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import ceil
from typing import Any

import numpy as np

from ...geometry.remembering import by_mesh
from ...multibody.items import Multibody
from ...spatial.splines import table_pieces, values_at
from ...spatial.values import Signal, Table
from ..terrain.element import Terrain
from ..tyre.element import Tyre
from .abilities import Ability, ability_of
from .limits import FASTEST, FLAT_OUT, Limits, limits_of, share_of
from .lines import Line, line_of, measured
from .marks import ON_THE_MARK, PAUSE, Timing, feet, places_of, timing_of
from .relief import flights, relief_of

TICK = 0.04  # s between the rows of a forecast
MOST_TICKS, MOST_LAPS = 20_000, 200
UNKNOWN = 70.0  # m/s, that a speed which is an expression is taken to reach
HURRIED = 0.9  # the most of its grip that it takes to meet a mark, if its pace takes less
SLIDING = 0.55  # the most of its grip that a drifting car has for the bend
SETTING_OFF = 0.45  # likewise one that starts in a bend, since it is not yet turning


def values_of(speed: Signal | None, times: np.ndarray) -> np.ndarray:
    if isinstance(speed, Table):
        return values_at(table_pieces(speed), np.maximum(times, 0.0))[:, 0]
    return np.full(len(times), UNKNOWN if speed is None or isinstance(speed, str) else float(speed))


@dataclass(frozen=True, eq=False)
class Forecast:
    """A row for each moment of the shot."""

    times: np.ndarray
    distances: np.ndarray
    speeds: np.ndarray  # along the line
    is_limited: bool  # a bend or a crest keeps it from its speed


class Plan:
    """`pose` is where the driver's point starts, and the level direction in which it faces."""

    def __init__(
        self,
        driver: Any,
        ability: Ability,
        ground: tuple[Terrain | None, float],
        span: tuple[float, float],
        pose: tuple[float, ...],
    ) -> None:
        self.driver, self.ability, self.begins = driver, ability, span[0]
        self.times = np.linspace(*span, min(ceil((span[1] - span[0]) / TICK), MOST_TICKS) + 2)
        self.marks = sorted(driver.marks, key=lambda each: each.time)
        self.facing = -1 if driver.backs_away else 1
        self.wanted = self.facing * values_of(driver.speed, self.times)
        self.lap = float(measured(np.array(driver.route + driver.route[:1])[:, :2])[-1])
        behind, laps = self._laps() if driver.closed else (0, 0)
        self.line = line = line_of(
            driver.route,
            laps,
            driver.wheelbase,
            driver.lock,
            driver.reverses,
            tuple(each.point for each in self.marks),
        )
        self.station, self.start = _start(line, pose, self.facing, behind * self.lap)
        self.relief = relief_of(line, *ground, ability.half_track, self.station, round(pose[2], 2))
        most = SLIDING if driver.drift else FLAT_OUT
        self.share = min(most if driver.pace is None else share_of(driver.pace), most)
        self.most = max(self.share, min(most, HURRIED))

    def _laps(self) -> tuple[int, int]:
        """Those behind the start, and those in all."""
        covered = np.cumsum(self.wanted) * (self.times[1] - self.times[0])
        is_unknown = isinstance(self.driver.speed, str)
        behind = min(ceil((covered.max() if is_unknown else -covered.min()) / self.lap), MOST_LAPS)
        ahead = min(ceil(max(covered.max(), 0.0) / self.lap + 0.2), MOST_LAPS) + len(self.marks)
        behind = max(behind, 0)
        return behind + behind % 2, behind + behind % 2 + ahead + 1

    def limits(self, share: float) -> Limits:
        top = float(np.abs(self.wanted).max())
        return limits_of(self.line, self.relief, self.ability, share, self.facing, top)

    def _caps(self, share: float | None, way: int, stops: bool) -> np.ndarray:
        """Squares of speed. With no share, it slows only where it has to stop."""
        limits = self.limits(self.share if share is None else share)
        return _caps(limits, self.facing, share is not None, way, stops)

    def caps(self, way: int = 1) -> np.ndarray:
        """Those that it keeps to when it has no mark to meet, going along the line or back."""
        share = None if self.driver.pace is None else self.share
        return self._caps(share, way, way > 0 and self.stops)

    @cached_property
    def mark_caps(self) -> np.ndarray:
        return self._caps(self.most, 1, self.stops)

    @cached_property
    def stops(self) -> bool:
        """At the line's end, which it does only if it would get there within the shot."""
        if self.driver.speed is None or isinstance(self.driver.speed, str):
            return True
        return bool(self._unstopped.distances.max() >= self.line.distances[-1] - 1e-6)

    @cached_property
    def _unstopped(self) -> Forecast:
        share = None if self.driver.pace is None else self.share
        return self._forecast(self._caps(share, 1, False), self._timing(False))

    @cached_property
    def forecast(self) -> Forecast:
        return self._forecast(self.caps(), self.timing) if self.stops else self._unstopped

    @property
    def is_needed(self) -> bool:
        """Otherwise there is nothing to do but follow the route at the speed."""
        driver, has_legs = self.driver, self.line.legs[-1] > 0 or self.facing < 0
        return bool(
            self.marks
            or driver.drift
            or driver.wheelspin
            or has_legs
            or (driver.pace is not None and driver.speed is not None and self._unstopped.is_limited)
        )

    @cached_property
    def places(self) -> list[float]:
        """Of the marks, along the line."""
        lap_time = np.inf
        if self.driver.closed and self.marks:
            speeds = np.sqrt(np.clip(self._caps(self.most, 1, False), 1.0, UNKNOWN**2))
            lap_time = self.lap * float(np.mean(1.0 / speeds))
        return places_of(self.marks, self.line, self.start, lap_time)

    @cached_property
    def timing(self) -> Timing | None:
        return self._timing(self.stops)

    def _timing(self, stops: bool) -> Timing | None:
        """At its own pace if that will do, and otherwise no harder than it must."""
        due = [
            (p, m.time)
            for p, m in zip(self.places, self.marks, strict=True)
            if m.time > self.begins
        ]
        if not due:
            return None
        places, times = zip((self.start, self.begins), *due, strict=True)
        is_rolling = self.wanted[0] > 0.0 and not isinstance(self.driver.speed, str)
        parks = abs(values_of(self.driver.speed, np.array(times[-1:]))[0]) < 1e-6
        first, last = None if is_rolling else 0.0, 0.0 if parks else np.inf
        efforts = []
        for share in np.linspace(self.share, self.most, 1 + ceil((self.most - self.share) / 0.12)):
            caps = self._caps(float(share), 1, stops).copy()
            near = slice(max(self.station - 1, 0), self.station + 2)
            caps[near] = np.minimum(caps[near], self._setting_off**2)
            efforts.append((self.limits(float(share)), caps))
        levels, found = np.zeros(len(due), dtype=int), []
        while True:
            found.append(timing_of([efforts[each] for each in levels], places, times, first, last))
            is_missed, has_more = np.array(found[-1].fault[1]), levels < len(efforts) - 1
            # It tries harder on the way to a missed mark, and then before and after that.
            is_beside = np.convolve(is_missed, np.ones(3))[1:-1] > 0
            raised = has_more & (is_missed if (is_missed & has_more).any() else is_beside)
            if not raised.any():
                break
            levels += raised
        return min(found, key=lambda each: each.fault)

    @cached_property
    def _setting_off(self) -> float:
        squares = self.limits(min(SETTING_OFF, self.share)).steady(self.facing)
        return float(np.sqrt(squares[max(self.station - 3, 0) : self.station + 6].min()))

    def first_speed(self, wanted: float) -> float:
        """The vehicle's, forwards, if it is asked to start at `wanted`."""
        if not (wanted and self.is_needed):
            return wanted
        gear = -1.0 if self.line.legs[self.station] % 2 else 1.0
        if self.timing:
            return gear * self.facing * float(self.timing.speeds[0])
        way = 1 if wanted * self.facing > 0 else -1
        most = float(np.sqrt(np.interp(self.start, self.line.distances, self.caps(way))))
        most = most if self.driver.pace is None else min(most, self._setting_off)
        return gear * float(np.clip(wanted, -most, most))

    def _forecast(self, caps: np.ndarray, timing: Timing | None) -> Forecast:
        along, tick, limits = (
            self.line.distances,
            self.times[1] - self.times[0],
            self.limits(self.most),
        )
        drive, brake = limits.gain(False, engine=1.0), limits.gain(True)
        back = (
            self._caps(None if self.driver.pace is None else self.share, -1, False)
            if self.wanted.min() < 0
            else caps
        )
        cusps = along[1:][np.diff(self.line.legs) > 0].tolist()
        cusps = [each for each in cusps if each > self.start]
        place, speed, resumes, is_limited = self.start, float(self.wanted[0]), -np.inf, False
        rows: list[tuple[float, float]] = []
        timed = np.column_stack(timing.at(self.times)).tolist() if timing else []
        for time, wanted in zip(self.times.tolist(), self.wanted.tolist(), strict=True):
            at = min(int(np.searchsorted(along, place)), len(along) - 1)
            if timing and time <= timing.times[-1]:
                place, speed = timed[len(rows)]
                cusps = [each for each in cusps if each > place]
            else:
                gain = drive if (wanted - speed) * speed >= 0.0 else brake
                change = gain(at, speed * speed) * tick
                speed += min(max(wanted - speed, -abs(change)), change)
                most = max(float(np.interp(place, along, caps if speed >= 0 else back)) ** 0.5, 0.3)
                is_limited |= abs(speed) > most
                speed = min(max(speed, -most), most) * (time >= resumes and place < along[-1])
            rows.append((place, speed))
            place = min(place + speed * tick * np.cos(self.relief.slopes[at]), along[-1])
            if cusps and place >= cusps[0]:
                place, speed, resumes = cusps.pop(0) + 1e-6, 0.0, time + PAUSE
        distances, speeds = np.array(rows).T
        return Forecast(self.times, distances, speeds, is_limited)

    def misses(self) -> dict[str, float]:
        """By the name of each mark that it expects to miss, how far short of it it will be."""
        found = {}
        for mark, place in zip(self.marks, self.places, strict=True):
            reached = np.interp(mark.time, self.forecast.times, self.forecast.distances)
            if mark.time <= self.times[-1] and abs(place - reached) > ON_THE_MARK:
                found[mark.name] = float(place - reached)
        return found

    def preview(self) -> np.ndarray:
        """Rows of x, y, z, speed and height above the road, as far as it gets in a lap."""
        along, forecast = self.line.distances, self.forecast
        furthest = np.maximum.accumulate(np.abs(forecast.distances - self.start))
        is_new = (np.diff(furthest, prepend=-1.0) > 0) & (
            furthest <= (self.lap if self.driver.closed else np.inf)
        )
        order = np.argsort(forecast.distances[is_new])
        passed, speeds = forecast.distances[is_new][order], forecast.speeds[is_new][order]
        speeds = np.interp(along, passed, speeds)
        lifts = flights(
            self.line, self.relief, speeds, self.ability.gravity, self.ability.wheelbase
        )
        rows = np.column_stack(
            [self.line.points, self.relief.heights + lifts, np.abs(speeds), lifts]
        )
        return np.asarray(rows[(along >= passed[0]) & (along <= passed[-1])])


@lru_cache(maxsize=32)
def _caps(limits: Limits, facing: int, slows: bool, way: int, stops: bool) -> np.ndarray:
    steady = limits.steady(facing)
    return limits.caps(steady if slows else np.full(len(steady), FASTEST**2), way, stops)


def _start(line: Line, pose: tuple[float, ...], facing: int, least: float) -> tuple[int, float]:
    """The station and the distance, on a stretch that runs the way that the vehicle faces."""
    along, misses = feet(line, pose)
    agreement = line.tangents @ pose[3:] * np.where(line.legs % 2, -facing, facing)
    spacing = np.diff(line.distances).max()
    costs = np.where(along < least - spacing, np.inf, misses - agreement * spacing)
    near = np.flatnonzero(costs < costs.min() + 0.1)
    near = near[near < near[0] + 3]  # of the first lap
    at = int(near[costs[near].argmin()])
    return at, float(line.distances[at] + (pose[:2] - line.points[at]) @ line.tangents[at])


def plan_of(
    driver: Any, mechanism: Multibody, point: np.ndarray, forward: np.ndarray
) -> Plan | None:
    """For a `Driver` whose point starts here. There is none without a route and two axles."""
    if not (route := driver.followed_route) or route.overhangs:
        return None
    if (ability := ability_of(driver, mechanism)) is None:
        return None
    tyre = mechanism.named(Tyre)[driver.wheels[0].tyre]
    terrain = _smooth(mechanism.named(Terrain).get(tyre.terrain))
    span = -float(getattr(mechanism, "run_up", 0.0)), float(mechanism.duration)
    pose = tuple(np.round([*point, *forward[:2]], 6).tolist())
    return _plan(driver, ability, (terrain, float(tyre.radius)), span, pose)


_plan = by_mesh(Plan)


def _smooth(terrain: Terrain | None) -> Terrain | None:
    return replace(terrain, roughness="") if terrain and terrain.roughness else terrain
