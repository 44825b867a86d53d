"""Where cameras go to film a vehicle. They know only its true motion, and so no factor moves them.

A camera looks along its -Z, with Y up. Poses are functions of the time, in metres.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..elements.tyre.alignment import chassis_axes
from ..results.motion import Motion
from ..scaling.baselines import Smoothed, cubic, smoothed
from ..spatial.poses import Array, PoseFunction, ValueFunction, compose
from .exaggeration import towed_by

RATE = 24  # samples a second
BUMPS, BENDS = 1.0, 1.5  # s: a camera does not follow what comes and goes faster
LAG = 0.2  # s by which a chase camera turns after its vehicle
LIFTING = 12  # samples either side over which a rise for the ground is spread
Z = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Framing:
    size: tuple[float, float, float]  # the length, width and height of it all, in tyre radii
    tail: float  # how far it reaches behind the middle of its last body's wheels, likewise
    distance: float = 1.0  # over the usual one
    side: float = 1.0  # 1 is left
    is_rear: bool = False


class Subject:
    """A vehicle with its trailers, as its wheels carry it: they do not bounce with the body."""

    def __init__(self, motion: Motion, body: str, framing: Framing) -> None:
        mechanism, self.framing = motion.mechanism, framing
        self.times = np.linspace(0.0, max(motion.end, 1e-3), max(round(motion.end * RATE), 3) + 1)
        self._sample = motion.at(np.minimum(self.times, motion.end))
        train = [body, *towed_by(mechanism, body)]
        tyres = [[each for each in mechanism.tyres if each.chassis == name] for name in train]
        self.radius, self._road = tyres[0][0].radius, tyres[0][0].road(mechanism)
        self.length, self.width, self.height = self.radius * np.array(framing.size)
        axes = chassis_axes(mechanism, tyres[0][0])
        hubs = [np.array([self._sample.position(t.body, t.point) for t in own]) for own in tyres]
        rests = [np.array([each.point for each in own]) @ axes for own in tyres]
        last = int(np.argmin([each[:, 0].mean() for each in rests]))
        self.hubs, self.arms = hubs[0], rests[0] - rests[0].mean(axis=0)
        self.middle, self.rear = hubs[0].mean(axis=0), hubs[last].mean(axis=0)
        self.axes = self._sample.displacement(body)[:, :3, :3] @ axes
        self.along = _unit(self.middle - self.rear) if last else self.axes[:, :, 0]

    def steadied(self, values: Array, period: float, slack: float = np.inf) -> Array:
        """Their slow part, which in a leap or a crash stays within `slack` of them."""
        rows = np.arange(len(values), dtype=float)
        slow = smoothed(lambda _: values, 0, rows[-1], Smoothed(period * RATE, 1.0))(rows)
        if np.isinf(slack):
            return slow
        off = np.linalg.norm(slow - values, axis=1, keepdims=True) / slack
        return np.asarray(values + (slow - values) / (1.0 + off**4) ** 0.25)

    def level(self, points: Array, slack: float) -> Array:
        return np.hstack([points[:, :2], self.steadied(points[:, 2:], BUMPS, slack)])

    def centre(self) -> Array:
        ahead = 0.5 * self.length - self.framing.tail * self.radius
        along = self.along * (1, 1, 0) + self.steadied(self.along * Z, BUMPS, 0.2)
        centre = self.level(self.rear, 0.4 * self.height) + ahead * along
        return np.asarray(centre + (0.5 * self.height - self.radius) * Z)

    def heading(self) -> Array:
        """Level unit vectors. Through a loop or a rollover they keep their course."""
        is_upright = self.axes[:, 2, 2] > 0.5
        is_upright[0] = True
        angles = np.unwrap(np.arctan2(self.along[:, 1], self.along[:, 0])[is_upright])
        late = np.interp(self.times - LAG, self.times[is_upright], angles)
        slow = self.steadied(late[:, None], BENDS)
        return np.hstack([np.cos(slow), np.sin(slow), 0.0 * slow])

    def lift(
        self, eyes: Array, targets: Array, clearance: float, steps: int, row: int | None = None
    ) -> Array:
        """How far each eye must rise to be over the terrain, and to see its target past it.

        The ground is followed outwards from the vehicle, so a bank counts and a bridge does not.
        """
        rows = slice(None) if row is None else slice(row, row + 1)
        stride = np.linalg.norm((eyes - targets)[:, :2], axis=1) / steps
        lift, ground = np.zeros(len(eyes)), targets[:, 2] - self.height
        for share in np.arange(1, steps + 1) / steps:
            points = targets + share * (eyes - targets)
            reach = np.maximum(points[:, 2] + share * lift, ground + 1.5 * stride)
            ground, _ = self._road.seats(
                np.column_stack([points[:, :2], reach]),
                clearance,
                lambda body: self._sample.displacement(body)[rows],
            )
            lift = np.maximum(lift, (ground - points[:, 2]) / share)
        return lift

    def through(self, values: Array) -> ValueFunction:
        rows = np.pad(values, ((1, 2), (0, 0)), mode="reflect", reflect_type="odd")
        return lambda times: cubic(rows, np.clip(times / self.times[1], 0, len(values) - 1) + 1.0)

    def looking(self, eyes: Array, targets: Array, ups: Array) -> PoseFunction:
        values = self.through(np.hstack([eyes, eyes - targets, np.broadcast_to(ups, eyes.shape)]))

        def poses(times: Array) -> Array:
            eye, back, up = np.split(values(times), 3, axis=1)
            right, back = _unit(np.cross(up, back)), _unit(back)
            return compose(np.stack([right, np.cross(back, right), back], axis=2), eye)

        return poses


def chase(subject: Subject) -> PoseFunction:
    """Behind, above and a little to one side, with a level horizon."""
    targets, forward, framing = subject.centre(), subject.heading(), subject.framing
    gap = framing.distance * max(2.6 * subject.height, 1.9 * subject.width, 0.6 * subject.length)
    back = 0.5 * subject.length + gap
    aside = 0.22 * back * framing.side * np.cross(Z, forward)
    eyes = targets - back * forward + aside + (0.3 * subject.height + 0.1 * back) * Z
    lift = subject.lift(eyes, targets, subject.radius, 5)
    return subject.looking(eyes + np.outer(_eased(lift), Z), targets, Z)


def wheel_arch(subject: Subject) -> PoseFunction:
    """Beside a wheel, tilted as the road is, so that both wheel and body are seen to move."""
    framing, radius, arms = subject.framing, subject.radius, subject.arms
    way = -1.0 if framing.is_rear else 1.0
    arm = arms[np.argmax(way * arms[:, 0] + 0.1 * framing.side * arms[:, 1])]
    # The plane of the hubs. With a single axle or a single track, the rest is taken to be level.
    along, across = np.einsum("kw,wni->kni", np.linalg.pinv(arms[:, :2], rcond=0.02), subject.hubs)
    spread = np.ptp(arms, axis=0)
    along = along if spread[0] > 0.5 * radius else subject.axes[:, :, 0]
    across = across if spread[1] > 0.5 * radius else np.cross(Z, along)
    up = _unit(subject.steadied(_unit(np.cross(along, across)), BENDS, 0.15))
    left = _unit(np.cross(up, along))
    forward = np.cross(left, up)
    targets = subject.level(subject.middle, 0.5 * radius) + arm[0] * forward + arm[1] * left
    targets += 0.45 * radius * up
    out = max(0.5 * subject.width - abs(arm[1]), 0.0) + 3.8 * radius * framing.distance
    eyes = targets + out * (framing.side * left - 0.6 * way * forward) + 0.2 * radius * up
    lift = subject.lift(eyes, targets, 0.5 * radius, 3)
    return subject.looking(eyes + np.outer(_eased(lift), Z), targets, up)


def stand(subject: Subject, time: float) -> PoseFunction:
    """A fixed place beside where the vehicle is at that time, and out of its way at any other."""
    row, centres = int(np.abs(subject.times - time).argmin()), subject.centre()
    reach = subject.framing.distance * (1.2 * subject.length + 2.0 * subject.height)
    left = subject.framing.side * np.cross(Z, subject.heading()[row])
    eye = centres[row] + (0.5 * subject.width + reach) * left + 0.3 * subject.height * Z
    eye[2] += subject.lift(eye[None], centres[row][None], 2 * subject.radius, 16, row)[0]
    is_near = np.linalg.norm((centres - eye)[:, :2], axis=1) < 0.6 * subject.length + subject.width
    eye[2] = (centres[is_near, 2] + 1.5 * subject.height).max(initial=eye[2])
    return lambda times: compose(np.tile(np.eye(3), (len(times), 1, 1)), eye)


def aim(subject: Subject) -> PoseFunction:
    """What a camera on a stand looks at. Its scale is the width of the picture there."""
    centres = subject.through(subject.centre())
    size = max(1.6 * subject.length, 3.2 * subject.height) * np.eye(3)
    return lambda times: compose(np.tile(size, (len(times), 1, 1)), centres(times))


def _eased(lift: Array) -> Array:
    """Smooth, and nowhere less."""
    reach = LIFTING
    highest = sliding_window_view(np.pad(lift, 2 * reach, mode="edge"), 2 * reach + 1).max(axis=1)
    weights = np.hanning(2 * reach + 1)
    return np.convolve(highest, weights / weights.sum(), mode="valid")


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))
