"""Chooses key times and handles so that the curves are right between frames too.

Every whole frame gets a key, with the motion's own slope. Each span is then tested against the
motion and split while it misses. All parts are sampled together, once for each round of splitting.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...solver.scaling.poses import turn_between
from .. import transforms
from ..parts import Part
from ..sampling import Animation, Poses, Track
from ..timing import frame_grid
from . import rotation

TOLERANCE = 1e-4  # as a share of a part's size
SHARE_OF_MOTION = 3e-3  # so that a tiny motion is followed as well as a large one
CLOSEST_KEYS = 1 / 64  # Blender merges keys a hundredth of a frame apart
SLOPE_STEP = 1 / 16  # of a span
TEST_AT = 49 / 128  # of a span: off centre, where no whole number of turns can hide
NEAR_A_KEY = 0.1  # the share of a span's miss that shows one slope step from its start
FLOAT32 = float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Channel:
    values: np.ndarray  # (K, length)
    slopes: np.ndarray  # per frame

    def between(self, spans: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """What Blender plays at shares (n, K - 1) of the spans, as n (K - 1) rows."""
        s = shares[:, :, None]
        ease = s * s * (3 - 2 * s)
        bend = s * (1 - s) * ((1 - s) * self.slopes[:-1] - s * self.slopes[1:])
        played = (1 - ease) * self.values[:-1] + ease * self.values[1:] + spans[:, None] * bend
        return played.reshape(-1, self.values.shape[1])


@dataclass(frozen=True)
class Keys:
    frames: np.ndarray
    mode: str
    channels: dict[str, Channel]
    size: float  # of the part, in the units of its location
    reach: float  # from its origin to its furthest corner, in sizes
    miss: float  # the worst that is left, in sizes
    fastest_turn: float  # radians a frame


def fit_keys(animation: Animation, tracks: Mapping[Part, Track]) -> dict[Part, Keys]:
    modes = {part: animation.rest_values(part)["rotation_mode"] for part in tracks}
    # An axis and an angle cannot pass smoothly through no rotation, nor Euler angles near a pole.
    modes = {part: mode.replace("AXIS_ANGLE", "QUATERNION") for part, mode in modes.items()}
    keys = _fit(animation, tracks, modes)
    rough = [part for part, each in keys.items() if each.miss > 2 * TOLERANCE]
    retried = {part: "QUATERNION" for part in rough if modes[part] != "QUATERNION"}
    for part, other in _fit(animation, tracks, retried).items():
        if other.miss < keys[part].miss / 2:
            keys[part] = other
    return keys


def _fit(
    animation: Animation, tracks: Mapping[Part, Track], modes: dict[Part, str]
) -> dict[Part, Keys]:
    whole_frames = _Stencil(frame_grid(animation.scene))
    fits = [_Fit(animation, part, mode, whole_frames) for part, mode in modes.items()]
    keys = {}
    while fits:
        wanted = {each.stencil: each.missing() for each in fits}
        poses = Poses(animation, np.unique(np.concatenate(list(wanted.values()))), tracks)
        if len(poses.frames):
            poses.prepare(filter(None, (each.part.parent for each in fits)))
            for each in fits:
                each.sample(poses)
        keys |= {each.part: each.refine() for each in fits}
        fits = [each for each in fits if not each.done]
    return keys


class _Stencil:
    """Key frames, and where to sample for their slopes and for testing the spans."""

    def __init__(self, frames: np.ndarray) -> None:
        self.frames = frames if len(frames) > 1 else np.append(frames, frames + 1)
        self.spans = np.diff(self.frames)
        step = SLOPE_STEP * np.minimum(np.append(self.spans, 1.0), np.append(1.0, self.spans))
        self.a, self.b = -step, step.copy()
        self.a[0], self.b[-1] = 2 * step[0], -2 * step[-1]  # stay inside the frame range
        tests = self.frames[:-1] + TEST_AT * self.spans
        self.groups = (self.frames, self.frames + self.a, self.frames + self.b, tests)
        # One test could fall where the error crosses zero, so a slope's sample is a second.
        self.shares = np.array([np.full(len(tests), TEST_AT), self.b[:-1] / self.spans])
        self.all = np.unique(np.concatenate(self.groups))

    def channel(self, values: np.ndarray, at_a: np.ndarray, at_b: np.ndarray) -> Channel:
        """With the slopes of the parabolas through each key's three samples."""
        a, b = self.a[:, None], self.b[:, None]
        return Channel(values, ((at_a - values) * (b / a) - (at_b - values) * (a / b)) / (b - a))


class _Fit:
    """One part's keys, as they are being refined."""

    def __init__(self, animation: Animation, part: Part, mode: str, stencil: _Stencil) -> None:
        self.part, self.mode, self.stencil = part, mode, stencil
        self.done = False
        self.sampled = np.zeros(0)
        self.rows = np.zeros((0, 15))  # location, scale and rotation matrix
        start = stencil.frames[:1]
        self.own_scale = animation.channel(part, start, "scale")[0]
        self.own_rotation = animation.channel(part, start, transforms.rotation_channel(mode))[0]

    def missing(self) -> np.ndarray:
        if not len(self.sampled):
            return self.stencil.all
        return np.setdiff1d(self.stencil.all, self.sampled, assume_unique=True)

    def sample(self, poses: Poses) -> None:
        part = self.part
        local = transforms.to_local(part, self.mode, poses.channels(part), poses, poses(part))
        rows = np.hstack([local.location, local.scale, local.rotation.reshape(-1, 9)])
        if len(self.sampled):
            self.sampled, first = np.unique(np.append(self.sampled, poses.frames), True)
            self.rows = np.vstack([self.rows, rows])[first]
        else:
            self.sampled, self.rows = poses.frames, rows

    def refine(self) -> Keys:
        """The keys as they stand. Spans that miss are split for the next round."""
        stencil, mode = self.stencil, self.mode
        *rows, tests = (self.rows[np.searchsorted(self.sampled, each)] for each in stencil.groups)
        tests = np.vstack([tests, rows[2][:-1]])
        R, R_a, R_b, R_tests = (each[:, 6:].reshape(-1, 3, 3) for each in (*rows, tests))
        values = rotation.continuous(mode, R, self.own_rotation)
        turn = stencil.channel(values, *(rotation.nearest(mode, M, values) for M in (R_a, R_b)))
        shift = stencil.channel(*(each[:, :3] for each in rows))
        stretch = stencil.channel(*(each[:, 3:6] for each in rows))
        channels = {"location": shift, transforms.rotation_channel(mode): turn}

        size, reach = _extent(self.part, np.abs(stretch.values).max(axis=0))
        played = transforms.rotations(mode, turn.between(stencil.spans, stencil.shares))
        moved = np.ptp(self.rows, axis=0)
        # For each kind of channel: how far each span misses, the whole motion, noise, and weight.
        far = np.abs(shift.values).max()
        checks = [
            (_misses(shift, stencil, tests[:, :3]), moved[:3].max(), max(far, size), 1 / size),
            (turn_between(played, R_tests), moved[6:].max(), 2.0, reach),
        ]
        largest = np.abs(stretch.values).max() or 1.0
        if np.abs(self.rows[:, 3:6] - self.own_scale).max() > 2e-5 * largest:
            channels["scale"] = stretch
            misses = _misses(stretch, stencil, tests[:, 3:6])
            checks.append((misses, moved[3:6].max(), 4 * largest, reach / largest))

        excess = np.zeros(len(stencil.spans))
        for misses, motion, magnitude, weight in checks:
            allowed = min(TOLERANCE / weight, SHARE_OF_MOTION * motion)
            for miss, share in zip(misses.reshape(2, -1), (1.0, NEAR_A_KEY), strict=True):
                excess = np.maximum(excess, miss / max(share * allowed, 4 * FLOAT32 * magnitude))
        self._split(excess)
        worst = max(misses.max() * weight for misses, _, _, weight in checks)
        fastest = (turn_between(R, R_b) / np.abs(stencil.b)).max()
        return Keys(stencil.frames, mode, channels, size, reach, float(worst), float(fastest))

    def _split(self, excess: np.ndarray) -> None:
        frames, spans = self.stencil.frames, self.stencil.spans
        closest = max(CLOSEST_KEYS, 4 * float(np.spacing(np.float32(np.abs(frames).max()))))
        # Halving a span leaves a sixteenth of its miss.
        halvings = np.minimum(np.ceil(np.log2(np.maximum(excess, 1.0)) / 4), 3)
        pieces = np.clip(spans / closest, 1, 2**halvings).astype(int)
        self.done = pieces.max() == 1
        if not self.done:
            steps = np.repeat(spans / pieces, pieces)
            self.stencil = _Stencil(frames[0] + np.append(0.0, np.cumsum(steps)))


def _misses(channel: Channel, stencil: _Stencil, true: np.ndarray) -> np.ndarray:
    return np.linalg.norm(channel.between(stencil.spans, stencil.shares) - true, axis=1)


def _extent(part: Part, scale: np.ndarray) -> tuple[float, float]:
    """A part's size, and how many sizes it reaches from its origin."""
    if part.bone:
        return part.owner.bone.length * float(scale.max()) or 1.0, 1.0
    corners = np.array(part.object.bound_box) * scale
    size = float(np.linalg.norm(np.ptp(corners, axis=0)))
    if size == 0:
        return part.object.empty_display_size * float(scale.max()) or 1.0, 1.0
    return size, max(1.0, float(np.linalg.norm(corners, axis=1).max()) / size)
