"""The frames at which a motion is studied, once, before it is scaled at any others."""

from dataclasses import dataclass

import numpy as np

from ..spatial.poses import Array, PoseFunction, turn_between

# Speeds are measured over this share of a frame. Blender's float32 clock holds its multiples.
TICK = 1.0 / 64.0
LARGEST_STEP = np.pi / 3.0  # rad between neighbouring frames of a grid
LOST_STEP = 0.9 * np.pi  # a turn this large might as well have gone the other way


@dataclass(frozen=True)
class Grid:
    frames: Array
    too_fast: Array  # frames at which even the finest step cannot count the turns


def probe_frames(whole_frames: Array) -> Array:
    """A frame inside each interval, placed unevenly so that no vibration keeps step with them."""
    golden = (np.sqrt(5.0) - 1.0) / 2.0
    shares = (np.arange(1, len(whole_frames)) * golden) % 1.0
    return whole_frames[:-1] + TICK * (1.0 + np.floor(shares * (1.0 / TICK - 2.0)))


def survey_frames(whole_frames: Array) -> Array:
    """The frames that every grid starts from: the whole ones, and a close pair between each two."""
    probes = probe_frames(whole_frames)
    return np.unique(np.concatenate([whole_frames, probes, probes + TICK]))


def turn_grid(poses: PoseFunction, whole_frames: Array) -> Grid:
    """Frames close enough together to count the turns of `poses`."""
    frames = survey_frames(whole_frames)
    if len(frames) < 2:
        return Grid(frames, frames[:0])
    steps = _steps(poses, frames)
    # A wheel that turns once between two frames seems to stand still, but not to the close pairs.
    pairs = np.diff(frames) == TICK
    speeds = np.pad(steps[pairs] / TICK, 1, mode="edge")
    nearby = np.maximum(speeds[:-1], speeds[1:])
    speed = nearby[np.cumsum(pairs) - pairs]
    frames = _subdivided(frames, np.maximum(steps, speed * np.diff(frames)))
    while len(finer := _subdivided(frames, steps := _steps(poses, frames))) > len(frames):
        frames = finer
    return Grid(frames, frames[:-1][steps > LOST_STEP])


def _steps(poses: PoseFunction, frames: Array) -> Array:
    R = poses(frames)[:, :3, :3]
    return turn_between(R[:-1], R[1:])


def _subdivided(frames: Array, steps: Array) -> Array:
    """`frames`, and whole ticks between them wherever the step is too large."""
    pieces = np.ceil(steps / LARGEST_STEP).clip(1, 1.0 / TICK).astype(int)
    interval = np.repeat(np.arange(len(pieces)), pieces)
    piece = np.arange(len(interval)) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    offsets = np.diff(frames)[interval] * piece / pieces[interval]
    return np.union1d(frames[interval] + TICK * np.round(offsets / TICK), frames[-1:])


def interpolated(frames: Array, grid: Array, rows: Array) -> Array:
    return np.array([np.interp(frames, grid, column) for column in rows.T]).T


def frame_ranges(frames: Array, most: int = 4) -> str:
    """Frames for a message: "frames 3-7, 12"."""
    whole = np.unique(np.round(frames)).astype(int)
    runs = np.split(whole, np.flatnonzero(np.diff(whole) > 1) + 1)
    words = [f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs]
    rest = f" and more, up to {whole[-1]}" if len(runs) > most else ""
    return f"frame{'s' if len(whole) > 1 else ''} {', '.join(words[:most])}{rest}"
