"""The keys of several parts with one rotation mode, tested and refined together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..animation import rotation, transforms
from ..animation.bezier import Channel
from ..host.parts import Part
from .aims import TOLERANCE, Aim
from .stencil import Stencil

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
    """`samples` holds `channel_rows` at the frames of `stencil.sampled`, but for the `missing`."""

    def __init__(
        self,
        mode: str,
        aims: list[Aim],
        stencil: Stencil,
        samples: np.ndarray,
        missing: np.ndarray | None = None,
    ) -> None:
        self.mode, self.aims, self.stencil, self.samples = mode, aims, stencil, samples
        self._turn = slice(3, 7 if mode == "QUATERNION" else 6)
        self.has_scale = len(samples) > self._turn.stop
        if missing is not None:
            self._gaps = tuple(np.nonzero(missing.T)[::-1])  # part by part

    @cached_property
    def wanted(self) -> dict[Part, np.ndarray]:
        """The frames that are missing."""
        frames = self.stencil.sampled[self._gaps]
        ends = np.searchsorted(self._gaps[1], self.stencil.lasts, side="right").tolist()
        spans = zip(self.aims, [0, *ends], ends, strict=False)
        return {aim.part: frames[start:end] for aim, start, end in spans}

    def fill(self, local: transforms.Local) -> None:
        """With the poses that are `wanted`."""
        self.samples[(slice(None), *self._gaps)] = channel_rows(self.mode, local, self.has_scale)

    def test(self) -> None:
        """Works out the channels, each part's worst miss, and how to split each span."""
        stencil, samples = self.stencil, self.samples
        found = [self._straight(samples[:3]), self._turning()]
        found += [self._straight(samples[self._turn.stop :])] if self.has_scale else []
        self._channels = [channel for channel, _ in found]
        limits = np.array([aim.limits for aim in self.aims]).transpose(1, 2, 0)
        excess, self.misses = np.zeros(len(stencil.frames)), np.zeros(len(self.aims))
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

    def finer(self, parts: list[int], most_keys: int) -> Iterator["Batch"]:
        """These parts with their spans split, in batches of about so many keys."""
        groups = np.cumsum(self.counts[parts]) // most_keys
        for group in np.unique(groups):
            chosen = np.compress(groups == group, parts).tolist()
            stencil, sources = self.stencil.split(chosen, self._pieces)
            missing = stencil.sampled != self.stencil.sampled.take(sources, axis=1)
            aims = [self.aims[index] for index in chosen]
            yield Batch(self.mode, aims, stencil, self.samples.take(sources, axis=2), missing)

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
        other.test()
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

    def _straight(self, samples: np.ndarray) -> tuple[Channel, list[np.ndarray]]:
        at_key, at_a, at_b, at_test = samples.swapaxes(0, 1)
        channel = self.stencil.channel(at_key.copy(), at_a, at_b)
        tests = zip(self.stencil.played(channel), (at_test, at_b), strict=True)
        apart = (played - true for played, true in tests)
        return channel, [np.sqrt(np.einsum("in,in->n", each, each)) for each in apart]

    def _turning(self) -> tuple[Channel, list[np.ndarray]]:
        mode, stencil = self.mode, self.stencil
        at_key, at_a, at_b, at_test = self.samples[self._turn].transpose(1, 2, 0)
        starts = np.array([aim.start for aim in self.aims])
        at_key = rotation.unwound(mode, at_key, stencil.counts, starts)
        at_a, at_b = (rotation.nearest(mode, each, at_key) for each in (at_a, at_b))
        channel = stencil.channel(at_key.T, at_a.T, at_b.T)
        self._fastest = stencil.largest(rotation.turn_apart(mode, at_key, at_b) / stencil.steps)
        first, second = (each.T for each in stencil.played(channel))
        tests = (rotation.nearest(mode, at_test, first), first), (at_b, second)
        return channel, [rotation.turn_apart(mode, *each) for each in tests]
