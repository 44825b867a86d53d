"""What a motion is measured from. Only its departure from the baseline is enlarged."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..spatial.poses import Array, ValueFunction
from .grid import TICK

KNOTS_PER_WIDTH = 4
WINDOW_WIDTHS = 5  # the Gaussian is cut off this far from its centre


@dataclass(frozen=True)
class AtFrame:
    frame: float


@dataclass(frozen=True)
class Static:
    """The mechanism's static equilibrium."""


@dataclass(frozen=True)
class Rest:
    """The pose in which the mechanism was rigged, before any load has deflected it."""


@dataclass(frozen=True)
class Smoothed:
    """The slow motion. What repeats within `period` frames is left out of it, and so grows."""

    period: float
    step: float = 4 * TICK  # frames between the samples that are averaged


Baseline = AtFrame | Static | Rest | Smoothed


def smoothed(values: ValueFunction, first: float, last: float, baseline: Smoothed) -> ValueFunction:
    """The slow part of `values`: a parabola fitted under a moving Gaussian window.

    Unlike a moving average, that neither lags at the ends of the shot nor cuts corners.
    """
    samples = values(np.arange(first, last + baseline.step / 2, baseline.step))
    width = max(baseline.period / 2 / baseline.step, 1.0)  # in samples
    stride = max(int(width / KNOTS_PER_WIDTH), 1)
    reach = int(np.ceil(WINDOW_WIDTHS * width))
    # One knot before the first sample and two after the last serve the cubic between knots.
    knots = (len(samples) - 1) // stride + 4
    padding = (reach + stride, reach + 3 * stride)

    def windows(rows: Array) -> Array:
        padded = np.pad(rows, (padding, (0, 0)))
        return sliding_window_view(padded, 2 * reach + 1, axis=0)[::stride][:knots]

    x = np.arange(-reach, reach + 1) / width
    powers = x[:, None] ** np.arange(5) * np.exp(-0.5 * x**2)[:, None]
    moments = windows(np.ones((len(samples), 1)))[:, 0] @ powers
    normal_matrices = moments[:, np.add.outer(np.arange(3), np.arange(3))]
    weights = np.linalg.pinv(normal_matrices)[:, 0] @ powers[:, :3].T
    slow = samples[0] + np.einsum("nkw,nw->nk", windows(samples - samples[0]), weights)
    return lambda frames: cubic(
        slow, (np.clip(frames, first, last) - first) / (stride * baseline.step) + 1.0
    )


def cubic(rows: Array, places: Array) -> Array:
    """Catmull-Rom interpolation at fractional row numbers."""
    index = np.clip(np.floor(places).astype(int), 1, len(rows) - 3)
    t, columns = places - index, np.ascontiguousarray(rows.T)  # so that each pass is a long one
    ease, bend = t * t * (3.0 - 2.0 * t), 0.5 * t * (1.0 - t)
    leaving, arriving = bend * (1.0 - t), bend * t
    weights = np.array([-leaving, 1.0 - ease + arriving, ease + leaving, -arriving])
    nearby = columns.take(index + np.arange(-1, 3)[:, None], axis=1)
    return np.asarray(np.einsum("ckn,kn->cn", nearby, weights).T)
