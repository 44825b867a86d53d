"""Chooses key times and handles so that the curves are right between frames too.

Every whole frame gets a key, with the motion's own slope. Each span is then tested against the
motion and split while it misses. All parts are sampled together, once for each round of splitting.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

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
    return {part: keys for part, keys in fit_in_steps(animation, tracks, parts) if keys}


def fit_in_steps(
    animation: Animation, tracks: Mapping[Part, Track], parts: Iterable[Part]
) -> Iterator[tuple[Part, Keys | None]]:
    """Yields a part after each step of work on it, with its keys once they are done."""
    modes = {part: animation.rest_values(part)["rotation_mode"] for part in parts}
    # An axis and an angle cannot pass smoothly through no rotation.
    modes = {part: mode.replace("AXIS_ANGLE", "QUATERNION") for part, mode in modes.items()}
    whole_frames = Stencil(frame_grid(animation.scene))
    fits = {part: _Fit(animation, part, mode, whole_frames) for part, mode in modes.items()}
    while fits:
        wanted = {part: each.missing() for part, each in fits.items()}
        distinct = {id(each): each for each in wanted.values()}.values()
        poses = Poses(animation, np.unique(np.concatenate(list(distinct))), tracks)
        if len(poses.frames):
            poses.prepare(filter(None, (part.parent for part in fits)))
        for part, frames in wanted.items():
            if len(frames):
                fits[part].sample(poses, frames)
            keys, finer = fits[part].refine()
            if finer:
                fits[part].stencil = finer
            else:
                del fits[part]
            yield part, None if finer else keys


class _Fit:
    """One part's samples, as its keys are being refined."""

    def __init__(self, animation: Animation, part: Part, mode: str, stencil: Stencil) -> None:
        self.part, self.mode = part, mode
        self.whole_frames = self.stencil = stencil
        self.frames, self.samples = np.zeros(0), np.zeros((TURN.stop, 0))
        start = stencil.frames[:1]
        self.own_scale = animation.channel(part, start, "scale").T
        self.own_rotation = lambda mode: animation.channel(
            part, start, transforms.rotation_channel(mode)
        )[0]

    def missing(self) -> np.ndarray:
        wanted = self.stencil.all
        if not len(self.frames):
            return wanted
        return wanted[self.frames.take(np.searchsorted(self.frames, wanted), mode="clip") != wanted]

    def sample(self, poses: Poses, frames: np.ndarray) -> None:
        """At `frames`, which are among those of `poses`."""
        part, is_all = self.part, len(frames) == len(poses.frames)
        rows = slice(None) if is_all else np.searchsorted(poses.frames, frames)

        def picked(X: np.ndarray) -> np.ndarray:
            return X[rows] if len(X) > 1 else X

        channels = partial(poses.animation.channel, part, frames)
        world = picked(poses.once(part))
        local = transforms.to_local(part, self.mode, channels, lambda p: picked(poses(p)), world)
        samples = np.vstack([local.location.T, local.scale.T, _rows(local.rotation)])
        if len(self.frames):
            frames = np.append(self.frames, frames)
            order = np.argsort(frames, kind="stable")
            frames, samples = frames[order], np.hstack([self.samples, samples]).take(order, axis=1)
        self.frames, self.samples = frames, samples

    def refine(self) -> tuple[Keys, Stencil | None]:
        """The keys as they stand, and the next stencil if they are not good enough."""
        keys, finer = self._keys(self.mode)
        if self.mode == "QUATERNION" or keys.miss <= 2 * TOLERANCE or _is_about_one_axis(keys):
            return keys, finer
        # Euler angles swing wildly near a pole.
        other, its_finer = self._keys("QUATERNION")
        if finer is None:
            is_better = other.miss < keys.miss / 2
        else:
            is_better = len((its_finer or self.stencil).frames) < len(finer.frames) / 2
        if is_better:
            # The samples cannot be kept, as a quaternion has its own delta rotation.
            self.mode, self.frames = "QUATERNION", np.zeros(0)
            return keys, self.whole_frames
        return keys, finer

    def _keys(self, mode: str) -> tuple[Keys, Stencil | None]:
        stencil = self.stencil
        columns = _columns(stencil, self.frames)
        *around, tests = (self.samples.take(each, axis=1) for each in columns)
        R, R_a, R_b = (each[TURN].reshape(3, 3, -1).transpose(2, 0, 1) for each in around)
        values = rotation.continuous(mode, R, self.own_rotation(mode))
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


def _columns(stencil: Stencil, frames: np.ndarray) -> list[np.ndarray]:
    if frames is stencil.all:
        return stencil.places
    return [np.searchsorted(frames, each) for each in stencil.groups]


def _is_about_one_axis(keys: Keys) -> bool:
    return bool((np.ptp(keys.channels["rotation_euler"].values, axis=1) > 1e-6).sum() <= 1)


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
