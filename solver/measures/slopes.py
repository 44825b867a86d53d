"""The slope of one measure against another."""

import numpy as np

from ..errors import TrunnionError

STRIDES = np.arange(1, 4)  # to the neighbours on each side
LEAST_STEP = 1e-3  # of the range of x: closer neighbours would differ mostly by noise
LEAST_RANGE = 1e-7  # of x, or of one unit
MISFIT = 0.01  # a cubic in x that misses by this share does not describe y
SLOWEST = 1e-3  # of the greatest rate of x


def slopes(times: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """dy/dx for each column of y.

    Where x reverses or dwells, the ratio of two rates is 0/0. So y is fitted as a cubic in x,
    through samples that are some way along the path of x. The rates serve where y is no function
    of x, as with a damper's force.
    """
    if np.ptp(x) <= LEAST_RANGE * max(np.abs(x).max(), 0.01):
        raise TrunnionError("The horizontal axis does not change, so there is no slope against it")
    rows, path = np.arange(len(x))[:, None], np.append(0.0, np.abs(np.diff(x)).cumsum())
    goals = path[:, None] + LEAST_STEP * np.ptp(x) * np.append(-STRIDES, STRIDES)
    near = np.searchsorted(path, goals)
    # Each neighbour is at least one row beyond the last.
    back, on = near[:, :3] - 1, near[:, 3:]
    back = np.minimum.accumulate(np.minimum(back + STRIDES, rows), axis=1) - STRIDES
    on = np.maximum.accumulate(np.maximum(on - STRIDES, rows), axis=1) + STRIDES
    near = np.hstack([back, on]).clip(0, len(x) - 1)
    dx, dy = x[near] - x[:, None], y[near] - y[:, None]
    reach = np.maximum(np.abs(dx).max(axis=1, keepdims=True), 1e-300)
    powers = (dx / reach)[..., None] ** np.arange(1, 4)
    cubics = np.linalg.pinv(powers, 1e-6) @ dy
    misfit = np.linalg.norm(powers @ cubics - dy, axis=1) > MISFIT * np.linalg.norm(dy, axis=1)
    rate = np.gradient(x, times)[:, None]
    by_rates = misfit & (np.abs(rate) > SLOWEST * np.abs(rate).max())
    ratios = np.gradient(y, times, axis=0) / np.where(by_rates, rate, 1.0)
    return np.where(by_rates, ratios, cubics[:, 0] / reach)


def unit_of_slope(of: str, against: str) -> str:
    if of == against:
        return ""
    if of.startswith("rad") and against.startswith("rad"):  # so that degrees leave it alone
        of, against = of.replace("rad", "1", 1), against.replace("rad", "1", 1)
    if against in ("", "1"):
        return of
    return f"{of or 1}/{against if against.isalpha() else f'({against})'}"
