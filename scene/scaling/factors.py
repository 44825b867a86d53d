"""Factors and Strength as functions of the frame."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...solver.spatial.poses import Array, ValueFunction, remembered
from ..animation.sampling import Animation
from .curves import place_of, setting_curves, settings_of


def keyed(scene: Any, holder: Any, *names: str) -> ValueFunction:
    """Settings of a Part or a scene, side by side. If none is animated, one row serves all."""
    settings = settings_of(holder)
    block, prefix = place_of(holder)
    data = block.animation_data
    if not (data and (data.drivers or data.nla_tracks or setting_curves(holder))):
        row = np.array([numbers_of(settings, names)])
        return lambda frames: row
    animation = Animation(scene)

    def values(frames: Array) -> Array:
        columns = [animation.values(block, prefix + name, frames) for name in names]
        rows = max(map(len, columns))
        return np.hstack([np.broadcast_to(each, (rows, each.shape[1])) for each in columns])

    return remembered(values)


def numbers_of(settings: Any, names: Iterable[str]) -> list[float]:
    values = (getattr(settings, name) for name in names)
    return [
        each for value in values for each in ([value] if isinstance(value, float) else value[:])
    ]


def with_strength(factors: ValueFunction, strength: ValueFunction) -> ValueFunction:
    def blended(frames: Array) -> Array:
        rows = 1.0 + np.maximum(strength(frames), 0.0) * (factors(frames) - 1.0)
        return np.broadcast_to(rows, (len(frames), rows.shape[1]))

    return blended
