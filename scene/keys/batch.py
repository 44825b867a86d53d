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


def channel_rows(mode: str, local: transforms.Local, with_scale: bool) -> np.ndarray:
    """Location, principal rotation and scale, one above the other."""
    turn = rotation.principal(mode, local.rotation)
    return np.concatenate([local.location.T, turn.T, *[local.scale.T] * with_scale])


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
            missing = (frames := stencil.sampled()) != sampled.take(sources, axis=1)
            gaps = np.flatnonzero(missing.T)  # key by key, and so part by part
            keys, rows = gaps >> 2, gaps & 3
            gaps = rows * len(sources) + keys
            places = (sources + len(sampled[0]) * np.arange(4)[:, None]).astype(np.int32)
            places.ravel()[gaps] = sampled.size + np.arange(len(gaps))
            aims = [self.aims[index] for index in chosen]
            own = np.split(frames.take(gaps), keys.searchsorted(stencil.firsts[1:]))
            wanted = {aim.part: each for aim, each in zip(aims, own, strict=True)}
            yield Finer(self.mode, aims, stencil, wanted, self.samples, places)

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
        rows = channel_rows("QUATERNION", transforms.Local(rows[:3].T, R, rows[6:].T), True)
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
                return rotation.offsets(mode, samples.T, at_key.T, values.T, guess).T
            return samples - values

        def size(at: np.ndarray, change: np.ndarray) -> np.ndarray:
            if is_turn:
                return rotation.turn_by(mode, (values + at).T, change.T)
            return np.sqrt(np.einsum("in,in->n", change, change))

        to_b, to_next = offsets(at_b), rises(values)
        slopes = stencil.slopes(offsets(at_a), to_b, to_next)
        if is_turn:
            turns = rotation.turn_by(mode, values.T, to_b.T)
            self._fastest = stencil.largest(turns / stencil.steps)
        first, second = stencil.played(slopes, to_next)
        to_test = offsets(at_test, first.T)
        first -= to_test
        second -= to_b
        return Channel(values, slopes), [size(to_test, first), size(to_b, second)]


@dataclass(frozen=True)
class Finer:
    """A batch that waits for each part's poses at the frames that are `wanted`."""

    mode: str
    aims: list[Aim]
    stencil: Stencil
    wanted: dict[Part, np.ndarray]
    known: np.ndarray  # the samples of the coarser batch
    places: np.ndarray  # of its own samples, among those and then the new ones

    def filled(self, local: transforms.Local) -> Batch:
        known = self.known.reshape(len(self.known), -1)
        new = channel_rows(self.mode, local, with_scale=len(known) > 7)
        samples = np.concatenate([known, new], axis=1).take(self.places, axis=1)
        return Batch(self.mode, self.aims, self.stencil, samples)
