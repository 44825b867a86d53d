"""The choices that every CSV export offers: its axes and its rate."""

import math

import numpy as np

from ..errors import TrunnionError
from ..mechanism.limits import MAX_SAMPLES

AXES = ("blender", "sae")
FORWARD = ("x", "-x", "y", "-y")


def file_axes(axes: str, forward: str) -> np.ndarray:
    """A file's X, Y and Z, as columns. Those of SAE are forward, right and down."""
    if axes == "blender":
        return np.eye(3)
    ahead = np.eye(3)["xy".index(forward[-1])] * (-1.0 if forward[0] == "-" else 1.0)
    return np.column_stack([ahead, np.cross(ahead, (0, 0, 1)), (0, 0, -1)])


def times_at_rate(duration: float, rate: float) -> np.ndarray:
    """From zero, so many a second."""
    if not (rate > 0 and duration * rate < MAX_SAMPLES):
        raise TrunnionError(f"The rate must be above 0, and give under {MAX_SAMPLES:,} samples")
    return np.arange(math.floor(duration * rate + 1e-6) + 1) / rate
