"""The keys of several parts with one rotation mode, tested and refined together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..animation import rotation, transforms
from ..animation.bezier import Channel
from ..host.parts import Part
from .aims import TOLERANCE, Aim
from .stencil import Stencil, rises

TEST_SHARES = (1.0, 0.1)  # how much of a span's miss shows at each of its tests


@dataclass(frozen=True)
class Keys:
    frames: np.ndarray
    mode: str
    channels: dict[str, Channel]
    size: float  # of the part, in the units of its location
    reach: float  # from its origin to its furthest corner, in sizes
    miss: float  # the worst that is left, in sizes
    fastest_turn: float  # radians a frame


def channel_rows(mode: str, local: transforms.Local) -> list[np.ndarray]:
    """Of location, principal rotation and scale."""
    return [*local.location.T, *rotation.principal(mode, local.rotation).T, *local.scale.T]


class Batch:
    """`samples` holds `channel_rows` at the frames of `stencil.sampled`.

    Making one works out the channels, each part's worst miss, and how to split each span.
    """

    def __init__(self, mode: str, aims: list[Aim], stencil: Stencil, samples: np.ndarray) -> None:
        self.mode, self.aims, self.stencil, self.samples = mode, aims, stencil, samples
        self._turn = slice(3, 7 if mode == "QUATERNION" else 6)
        rows = [slice(3), self._turn, slice(self._turn.stop, None)]
        found = [self._fitted(each) for each in rows if len(samples[each])]
        self._channels = [channel for channel, _ in found]
        limits = np.array([aim.limits for aim in aims]).transpose(1, 2, 0)
        excess, self.misses = np.zeros(len(stencil.frames)), np.zeros(len(aims))
        for (_, tests), (allowed, hidden, weight) in zip(found, limits, strict=False):
            for misses, share in zip(tests, TEST_SHARES, strict=True):
                misses[stencil.lasts] = 0.0
                worst, limit = stencil.largest(misses), np.maximum(share * allowed, hidden)
                self.misses = np.maximum(self.misses, worst * weight)
                if (worst > limit).any():
                    excess = np.maximum(excess, misses / stencil.each_key(limit))
        self._pieces = stencil.pieces(excess)
        self.counts = np.add.reduceat(self._pieces, stencil.firsts)  # of keys, once they are split

    def keys(self, index: int) -> Keys:
        aim, own = (
            self.aims[index],
            slice(self.stencil.firsts[index], self.stencil.lasts[index] + 1),
        )
        names = ["location", transforms.rotation_channel(self.mode), *["scale"] * aim.is_stretched]
        channels = {
            name: Channel(each.values[:, own], each.slopes[:, own])
            for name, each in zip(names, self._channels, strict=False)
        }
        miss, fastest = float(self.misses[index]), float(self._fastest[index])
        return Keys(
            self.stencil.frames[own], self.mode, channels, aim.size, aim.reach, miss, fastest
        )

    def finer(self, parts: list[int], most_keys: int) -> Iterator["Finer"]:
        """These parts with their spans split, in batches of about so many keys."""
        groups = np.cumsum(self.counts[parts]) // most_keys
        sampled = self.stencil.sampled()
        for group in np.unique(groups):
            chosen = np.compress(groups == group, parts).tolist()
            stencil, sources = self.stencil.split(chosen, self._pieces)
            missing = stencil.sampled() != sampled.take(sources, axis=1)
            aims = [self.aims[index] for index in chosen]
            yield Finer(self.mode, aims, stencil, self.samples.take(sources, axis=2), missing)

    def better_as_quaternions(self) -> list[int]:
        """Euler angles swing wildly near a pole."""
        before = self.stencil.counts
        is_final = self.counts == before
        doubtful = (self.misses > 2 * TOLERANCE) & (is_final | (self.counts > 2 * before))
        if self.mode == "QUATERNION" or not doubtful.any():
            return []
        values = self._channels[1].values
        turning = self.stencil.largest(values) + self.stencil.largest(-values) > 1e-6
        parts = np.flatnonzero(doubtful & (turning.sum(axis=0) > 1))
        if not len(parts):
            return []
        other = self._as_quaternions(parts.tolist())
        is_closer, is_fewer = (
            other.misses < self.misses[parts] / 2,
            other.counts < self.counts[parts] / 2,
        )
        return parts[np.where(is_final[parts], is_closer, is_fewer)].tolist()

    def _as_quaternions(self, parts: list[int]) -> "Batch":
        stencil, sources = self.stencil.split(parts, np.ones_like(self._pieces))
        rows = self.samples.take(sources, axis=2).reshape(len(self.samples), -1)
        R = transforms.rotations(self.mode, rows[3:6].T)
        rows = np.vstack([rows[:3], rotation.principal("QUATERNION", R).T, rows[6:]])
        aims = [replace(self.aims[index], start=np.eye(4)[0]) for index in parts]
        return Batch("QUATERNION", aims, stencil, rows.reshape(len(rows), 4, -1))

    def _fitted(self, rows: slice) -> tuple[Channel, list[np.ndarray]]:
        """And how far it misses at each of the two tests."""
        mode, stencil, is_turn = self.mode, self.stencil, rows == self._turn
        at_key, at_a, at_b, at_test = self.samples[rows].swapaxes(0, 1)
        if is_turn:
            starts = np.array([aim.start for aim in self.aims])
            values = rotation.unwound(mode, at_key.T, stencil.counts, starts).T
        else:
            values = at_key.copy()

        def offsets(samples: np.ndarray, guess: np.ndarray | None = None) -> np.ndarray:
            if is_turn:
                return _single(rotation.offsets(mode, samples.T, at_key.T, values.T, guess).T)
            return _single(samples - values)

        def size(at: np.ndarray, change: np.ndarray) -> np.ndarray:
            if is_turn:
                return rotation.turn_by(mode, (values + at).T, change.T.astype(float))
            return np.sqrt(np.einsum("in,in->n", change, change))

        to_b, to_next = offsets(at_b), _single(rises(values))
        slopes = stencil.slopes(offsets(at_a), to_b, to_next)
        if is_turn:
            turns = rotation.turn_by(mode, values.T, to_b.T.astype(float))
            self._fastest = stencil.largest(turns / stencil.steps)
        first, second = stencil.played(slopes, to_next)
        to_test = offsets(at_test, first.T)
        first -= to_test
        second -= to_b
        return Channel(values, slopes), [size(to_test, first), size(to_b, second)]


def _single(offsets: np.ndarray) -> np.ndarray:
    """Float32 takes half the time, and holds an offset from a key far better than the key."""
    return offsets.astype(np.float32)


@dataclass(frozen=True)
class Finer:
    """A batch that waits for the samples that are `missing`."""

    mode: str
    aims: list[Aim]
    stencil: Stencil
    samples: np.ndarray
    missing: np.ndarray

    def gaps(self, turn: int, turns: int) -> tuple[np.ndarray, dict[Part, np.ndarray]]:
        """Their places and frames, near every so many whole frames."""
        stencil, missing = self.stencil, self.missing
        if turns > 1:
            missing = missing & (stencil.frames.astype(int) % turns == turn)
        found = np.flatnonzero(missing.T)  # key by key, and so part by part
        keys = found >> 2
        places = (found & 3) * len(stencil.frames) + keys
        frames = np.split(stencil.sampled().take(places), keys.searchsorted(stencil.firsts[1:]))
        return places, {a.part: own for a, own in zip(self.aims, frames, strict=True) if len(own)}

    def fill(self, places: np.ndarray, local: transforms.Local) -> None:
        for samples, values in zip(self.samples, channel_rows(self.mode, local), strict=False):
            samples.ravel()[places] = values

    def filled(self) -> Batch:
        return Batch(self.mode, self.aims, self.stencil, self.samples)
