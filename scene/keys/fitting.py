"""Chooses key times and handles so that the curves are right between frames too.

Every whole frame gets a key, with the motion's own slope. Each span is then tested against the
motion and split while it misses. All parts are sampled together, once for each round of splitting.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .. import transforms
from ..parts import Part
from ..sampling import Animation, Poses, Track
from ..timing import frame_grid
from . import rotation
from .stencil import Channel, Stencil

TOLERANCE = 1e-4  # as a share of a part's size
SHARE_OF_MOTION = 3e-3  # so that a tiny motion is followed as well as a large one
TEST_SHARES = np.array([[1.0], [0.1]])  # how much of a span's miss shows at each of its tests
FLOAT32 = float(np.finfo(np.float32).eps)
LOCATION, SCALE, TURN = slice(0, 3), slice(3, 6), slice(6, 15)  # rows of the samples


@dataclass(frozen=True)
class Keys:
    frames: np.ndarray
    mode: str
    channels: dict[str, Channel]
    size: float  # of the part, in the units of its location
    reach: float  # from its origin to its furthest corner, in sizes
    miss: float  # the worst that is left, in sizes
    fastest_turn: float  # radians a frame


def fit_keys(
    animation: Animation, tracks: Mapping[Part, Track], parts: Iterable[Part]
) -> dict[Part, Keys]:
    modes = {part: animation.rest_values(part)["rotation_mode"] for part in parts}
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
    whole_frames = Stencil(frame_grid(animation.scene))
    fits = {part: _Fit(animation, part, mode, whole_frames) for part, mode in modes.items()}
    keys: dict[Part, Keys] = {}
    while fits:
        wanted = {each.stencil: each.missing() for each in fits.values()}
        poses = Poses(animation, np.unique(np.concatenate(list(wanted.values()))), tracks)
        if len(poses.frames):
            poses.prepare(filter(None, (part.parent for part in fits)))
        for part in list(fits):
            if len(poses.frames):
                fits[part].sample(poses)
            keys[part], finer = fits[part].refine()
            if finer:
                fits[part].stencil = finer
            else:
                del fits[part]
    return keys


class _Fit:
    """One part's samples, as its keys are being refined."""

    def __init__(self, animation: Animation, part: Part, mode: str, stencil: Stencil) -> None:
        self.part, self.mode, self.stencil = part, mode, stencil
        self.frames, self.samples = np.zeros(0), np.zeros((TURN.stop, 0))
        start = stencil.frames[:1]
        self.own_scale = animation.channel(part, start, "scale").T
        self.own_rotation = animation.channel(part, start, transforms.rotation_channel(mode))[0]

    def missing(self) -> np.ndarray:
        if not len(self.frames):
            return self.stencil.all
        return np.setdiff1d(self.stencil.all, self.frames, assume_unique=True)

    def sample(self, poses: Poses) -> None:
        part = self.part
        local = transforms.to_local(part, self.mode, poses.channels(part), poses, poses.once(part))
        samples = np.vstack([local.location.T, local.scale.T, _rows(local.rotation)])
        if len(self.frames):
            self.frames, first = np.unique(np.append(self.frames, poses.frames), True)
            self.samples = np.hstack([self.samples, samples]).take(first, axis=1)
        else:
            self.frames, self.samples = poses.frames, samples

    def refine(self) -> tuple[Keys, Stencil | None]:
        """The keys as they stand, and the next stencil if they are not good enough."""
        stencil, mode = self.stencil, self.mode
        columns = (np.searchsorted(self.frames, each) for each in stencil.groups)
        *around, tests = (self.samples.take(each, axis=1) for each in columns)
        R, R_a, R_b = (each[TURN].reshape(3, 3, -1).transpose(2, 0, 1) for each in around)
        values = rotation.continuous(mode, R, self.own_rotation)
        beside = (rotation.nearest(mode, each, values) for each in (R_a, R_b))
        turn = stencil.channel(*(np.ascontiguousarray(each.T) for each in (values, *beside)))
        shift = stencil.channel(*(each[LOCATION] for each in around))
        channels = {"location": shift, transforms.rotation_channel(mode): turn}

        lowest, highest = self.samples.min(axis=1), self.samples.max(axis=1)
        moved, largest = highest - lowest, np.maximum(highest, -lowest)
        size, reach = _extent(self.part, largest[SCALE])
        played = _rows(transforms.rotations(mode, stencil.played(turn).T))
        # For each kind of channel: its rows, what plays, its magnitude, and sizes to its unit.
        checks = [
            (LOCATION, stencil.played(shift), max(*largest[LOCATION], size), 1 / size),
            (TURN, played, 3.0, reach / np.sqrt(2)),  # matrices differ by √2 times the angle
        ]
        stretched = max(largest[SCALE]) or 1.0
        if np.abs(np.c_[lowest, highest][SCALE] - self.own_scale).max() > 2e-5 * stretched:
            channels["scale"] = stencil.channel(*(each[SCALE] for each in around))
            checks.append(
                (SCALE, stencil.played(channels["scale"]), 4 * stretched, reach / stretched)
            )

        excess, worst = np.zeros(len(stencil.spans)), 0.0
        for rows, found, magnitude, weight in checks:
            misses = _distances(found, tests[rows]).reshape(2, -1)
            allowed = TEST_SHARES * min(TOLERANCE / weight, SHARE_OF_MOTION * moved[rows].max())
            allowed = np.maximum(allowed, 4 * FLOAT32 * magnitude)
            excess = np.maximum(excess, (misses / allowed).max(axis=0))
            worst = max(worst, float(misses.max() * weight))
        chords = np.minimum(_distances(around[0][TURN], around[2][TURN]) / np.sqrt(8), 1.0)
        fastest = float((2 * np.arcsin(chords) / stencil.steps).max())
        keys = Keys(stencil.frames, mode, channels, size, reach, worst, fastest)
        return keys, stencil.split(excess)


def _rows(R: np.ndarray) -> np.ndarray:
    return R.transpose(1, 2, 0).reshape(9, -1)


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(a - b).sum(axis=0))


def _extent(part: Part, scale: np.ndarray) -> tuple[float, float]:
    """A part's size, and how many sizes it reaches from its origin."""
    if part.bone:
        return part.owner.bone.length * float(scale.max()) or 1.0, 1.0
    corners = np.array(part.object.bound_box) * scale
    size = float(np.linalg.norm(np.ptp(corners, axis=0)))
    if size == 0:
        return part.object.empty_display_size * float(scale.max()) or 1.0, 1.0
    return size, max(1.0, float(np.linalg.norm(corners, axis=1).max()) / size)
