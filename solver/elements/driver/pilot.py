"""A driver with a plan: the curvature and the speed that keep it to that plan."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...compiler.inputs import Lookup
from ...compiler.scalars import Scalar, atan2, clip, cos, maximum, minimum, select, sqrt
from ...dynamics.forces import Forces
from ...dynamics.gauges import Gauge
from ...dynamics.instant import Instant
from ...dynamics.kinematics import Frame
from ...dynamics.signals import Piecewise
from ...spatial.splines import spline_pieces
from ..planner import Planner
from . import rider
from .limits import FLAT_OUT, rounded
from .lines import RUN_ON, smoothed
from .marks import PAUSE, Timing
from .plans import Plan
from .wishes import Going, Wish, saturated, sign

TRACKING = 10.0  # 1/s: how fast the driver's place on the line follows the car
CLOSING = 2.8  # rad/s at which it closes on the line
DAMPING = 1.0
FORESIGHT = 0.055  # s that the vehicle takes to answer its steering
LAGGING = 24.0  # m/s, up to which it takes longer with speed, as its tyres' slip builds up
LIFTING = 2.8  # m/s that it gives up for each metre that it runs wide, and more at speed
UNDERSTEER = 0.5  # and the share of its grip that it then takes to be lost
BRISK = 5.0  # m/s: below this, and in reverse, it goes by where the car points
LEAD = 0.4  # wheelbases ahead of its point, where it feels which way the car is going
APPROACH = 0.7  # rad: the steepest at which it heads back to the line
CATCHING_UP, HURRY = 2.0, 3.0  # 1/s and m/s, when it is off its timetable
EASING = 3.0  # m/s², from the last mark's speed to the driver's own
APART = 1e4  # m between the legs in the table, so that each runs on by itself
ARRIVED = 0.06  # m from a cusp


def _least(a: Gauge, b: Gauge, side: float = 1.0) -> Gauge:
    """Or the greatest, if `side` is -1. The rate passes over with no jolt."""
    width = 0.02 + 0.04 * sqrt(b.value * b.value + 1e-6)
    share = clip(side * (a.value - b.value) / width + 1.0, 0.0, 1.0)
    value = side * minimum(side * a.value, side * b.value)
    return Gauge(value, a.rate + share * (b.rate - a.rate))


def _cap(square: Gauge, pace: Scalar) -> Gauge:
    """The speed, which comes to a stop in proportion to the distance that is left."""
    value = maximum(square.value, 0.0)
    root = sqrt(value + 0.5)
    slope = select(square.value, (0.5 * value + 0.5) / (root * root * root), 0.0)
    return Gauge(value / root, slope * square.rate * pace)


@dataclass(frozen=True, eq=False)
class Shifting:
    """The discrete states of a driver who changes direction."""

    leg: int  # how many cusps it has turned at
    resumes: int  # when it sets off from the last of them
    steer: int  # with which it arrived there


@dataclass(frozen=True, eq=False)
class Pilot:
    table: Piecewise  # by distance: see `_table`
    timetable: Piecewise | None  # the distance and the speed by time, up to the last mark
    last_mark: float  # s
    last_speed: float
    start: float
    first_leg: float
    last_leg: float
    facing: float
    wheelbase: float
    slip_lag: float  # s for each m/s
    auxiliary: int  # how far it has come
    shifting: Shifting | None
    foresight: float
    closing: float

    def wish(
        self, instant: Instant, forces: Forces, car: Frame, speed: Gauge | None, loose: Scalar = 0.0
    ) -> Wish:
        """`speed` is the one that it is asked for. `loose` is 1 if the tail is meant to swing."""
        leg = self.first_leg + (instant.discrete(self.shifting.leg) if self.shifting else 0.0)
        gear = self.facing * cos(np.pi * leg)
        distance = self.start + instant.auxiliary(self.auxiliary)
        place = distance + APART * leg
        x, y, _, left, onwards, back, hurried, *road = self.table.channels(Gauge(place, 1.0), place)
        tangent = np.array([x.rate, y.rate]) * (1.0 / sqrt(x.rate * x.rate + y.rate * y.rate))
        offset, velocity = car.p[:2] - np.array([x.value, y.value]), car.v[:2]
        pace = velocity @ tangent
        forces.auxiliary_rates[self.auxiliary] = pace + TRACKING * (offset @ tangent)

        forwards, square = car.v @ car.R[:, 0], car.v @ car.v
        ahead = (
            place
            + (self.foresight + self.slip_lag * saturated(sqrt(square + 1e-6), LAGGING)) * pace
        )
        bend = gear * self.table.channels(Gauge(ahead), ahead)[2].value
        nose = tangent * gear
        miss = nose[0] * offset[1] - nose[1] * offset[0]
        grip, rest, rising, lean, use = (each.value for each in road)
        use = use * square
        swinging = (LEAD + loose * (0.6 - LEAD)) * self.wheelbase * (car.w[2] - bend * pace * gear)
        leading = velocity + car.R[:2, 1] * swinging
        # Running wide at the limit, more steering is no help.
        wide = -sign(bend, 1e-3) * (miss + 0.5 * (nose[0] * leading[1] - nose[1] * leading[0]))
        lift = LIFTING * clip(wide, 0.0, 1.5) * minimum(use * use, 1.0)
        lifted = 1.0 - lift / saturated(sqrt(square + 50.0), LAGGING)
        heading = gear
        if speed is not None:
            speed = _least(speed * self.facing, _cap(onwards, pace) * lifted)
            speed = _least(speed, _cap(back, pace) * -1.0, -1.0)
            if self.timetable:
                speed = self._on_time(instant, distance, speed, _cap(hurried, pace) * lifted)
            speed = speed * gear
            heading = sign(speed.value + 0.02 * gear, 0.01)
        if self.shifting:
            has_arrived = minimum(
                minimum(ARRIVED - left.value, 0.04 - square), self.last_leg - leg - 0.5
            )
            self._shift(instant, forces, self.shifting, has_arrived)
            forces.limit_step(
                0.05 + maximum(left.value, 0.0) + 10.0 * maximum(leg + 1.0 - self.last_leg, 0.0)
            )
            if speed is not None:
                speed = speed * clip(8.0 * self._turned(instant, self.shifting) - 7.0, 0.0, 1.0)

        # Where the car is going counts, and not where it points, once it is fast enough to tell.
        way = sign(forwards + 0.3 * heading, 0.1)
        brisk = maximum(forwards, 0.0) * (1.0 / BRISK)
        fast = brisk * brisk * brisk * brisk * (1.0 / BRISK + 4.0 * loose)
        course = car.R[:2, 0] + leading * fast
        astray = atan2(nose[0] * course[1] - nose[1] * course[0], nose @ course)
        reach = sqrt(
            0.36 * self.wheelbase * self.wheelbase + square * (1.0 / (self.closing * self.closing))
        )
        reach = reach * (1.0 + 0.7 * loose + 0.2 * (1.0 - way))
        closing = saturated(miss / (2.0 * DAMPING * reach), APPROACH)
        curvature = bend - 2.0 * DAMPING * (way * astray + closing) / reach
        load = maximum(rest + rising * square, 0.3 * rest)
        going = Going(
            bend,
            maximum(grip, 0.01),
            load,
            lean * gear,
            use + UNDERSTEER * maximum(wide, 0.0) * use,
        )
        return Wish(curvature, speed, miss * gear, going)

    def _on_time(self, instant: Instant, distance: Scalar, own: Gauge, most: Gauge) -> Gauge:
        assert self.timetable
        due, speed = self.timetable.channels(instant.time, instant.time.value)
        timely = speed + saturated(CATCHING_UP * (due.value - distance), HURRY)
        timely = _least(timely, Gauge(0.0), -1.0)
        since = instant.time - self.last_mark
        own = _least(own, since * EASING + self.last_speed)
        own = _least(own, since * -EASING + self.last_speed, -1.0)
        chosen = Gauge(
            select(since.value, own.value, timely.value), select(since.value, own.rate, timely.rate)
        )
        return _least(chosen, most)

    def _shift(self, instant: Instant, forces: Forces, states: Shifting, is_due: Scalar) -> None:
        is_due = minimum(is_due, instant.time.rate)
        leg, resumes = instant.discrete(states.leg), instant.discrete(states.resumes)
        forces.next_discretes[states.leg] = select(is_due, leg + 1.0, leg)
        forces.next_discretes[states.resumes] = select(is_due, instant.time.value + PAUSE, resumes)

    def _turned(self, instant: Instant, states: Shifting) -> Scalar:
        """The share of the pause at a cusp that has passed."""
        share = clip(
            1.0 + (instant.time.value - instant.discrete(states.resumes)) / PAUSE, 0.0, 1.0
        )
        return select(instant.discrete(states.leg) - 0.5, share, 1.0)

    def eased(self, instant: Instant, forces: Forces, steer: Scalar) -> Scalar:
        """The steering, wound over from one leg's to the next's while the vehicle stands."""
        if not (states := self.shifting):
            return steer
        share, before = self._turned(instant, states), instant.discrete(states.steer)
        steer = before + (steer - before) * share * share * (3.0 - 2.0 * share)
        is_due = forces.next_discretes[states.leg] - instant.discrete(states.leg) - 0.5
        forces.next_discretes[states.steer] = select(is_due, steer, before)
        return steer


def pilot_of(planner: Planner, name: str, plan: Plan, auxiliary: int) -> Pilot:
    legs, timing, shifting = plan.line.legs, plan.timing, None
    if legs[-1]:
        states = ("leg", "resumes", "steer")
        shifting = Shifting(*(planner.discrete("drivers", name, each) for each in states))
    return Pilot(
        _table(plan),
        _timetable(timing) if timing else None,
        float(timing.times[-1]) if timing else 0.0,
        float(timing.speeds[-1]) if timing else 0.0,
        plan.start,
        float(legs[plan.station]),
        float(legs[-1]),
        float(plan.facing),
        plan.ability.wheelbase,
        1.0 / (plan.ability.rear.cornering * plan.ability.gravity),
        auxiliary,
        shifting,
        *((FORESIGHT, CLOSING) if plan.ability.half_track else (rider.LEANING_TIME, rider.CLOSING)),
    )


def _table(plan: Plan) -> Piecewise:
    """x, y, curvature, the distance left in the leg, three caps, and then the going."""
    line, limits = plan.line, plan.limits(FLAT_OUT)
    onwards = plan.caps()
    caps = onwards, plan.caps(-1), plan.mark_caps if plan.marks else onwards
    use = 1.0 / limits.steady(0)
    road = np.column_stack([plan.relief.grips, *limits.down, limits.across[0], use])
    legs = []
    for number, rows in enumerate(line.extended):
        own, distances = line.legs == number, rows[:, 0]
        columns = [rows[:, 1:3], smoothed(rows[:, 3], 1.0), distances[-RUN_ON - 1] - distances]
        columns += [rounded(_run_on(each[own])) for each in caps]
        columns += [smoothed(np.pad(road[own], ((RUN_ON, RUN_ON), (0, 0)), "edge"), 1.5)]
        legs.append(spline_pieces(distances + APART * number, np.column_stack(columns)))
    breaks = [legs[0].breaks]
    for before, after in pairwise(legs):
        breaks += [np.array([0.5 * (before.breaks[-1] + after.breaks[0])]), after.breaks]
    return Piecewise(Lookup(np.concatenate(breaks), np.vstack([each.rows for each in legs])))


def _run_on(squares: np.ndarray) -> np.ndarray:
    """Level beyond an end, or on through zero where the vehicle stops there."""
    level, odd = (
        np.pad(squares, RUN_ON, "edge"),
        np.pad(squares, RUN_ON, "reflect", reflect_type="odd"),
    )
    # Mirrored in the stop, so that rounding leaves it where it is.
    return np.where(level == 0.0, np.minimum(odd, 0.0), level)


def _timetable(timing: Timing) -> Piecewise:
    span = timing.times[0], min(timing.times[-1], timing.times[0] + 3600.0)
    times = np.linspace(*span, int((span[1] - span[0]) / 0.04) + 5)
    return Piecewise(spline_pieces(times, smoothed(np.column_stack(timing.at(times)), 1.5)))
