"""What the user should know about a set of keys."""

import math
from dataclasses import dataclass

import numpy as np

from ...solver.errors import listed
from ..host.parts import Part
from .batch import Keys
from .stencil import CLOSEST_KEYS

VISIBLE = 1e-3  # as a share of a part's size
LARGEST_SAFE_TURN = 0.99 * math.pi  # between two samples, for a player that takes the short way


@dataclass(frozen=True)
class Quality:
    is_coarse: bool
    is_rough: bool
    fastest_turn: float

    @classmethod
    def of(cls, keys: Keys) -> "Quality":
        return cls(_is_coarse(keys), keys.miss > 10 * VISIBLE, keys.fastest_turn)


def warnings(keys: dict[Part, Quality]) -> list[str]:
    notes = []
    if names := [part.name for part, each in keys.items() if each.is_coarse]:
        notes.append(
            f"Blender's keys are too coarse for the motion of {listed(names)}: work nearer to the "
            "world's origin and to frame 0, or bake a shorter shot"
        )
    if names := [part.name for part, each in keys.items() if each.is_rough]:
        notes.append(
            f"Keys 1/{1 / CLOSEST_KEYS:g} of a frame apart cannot follow {listed(names)} between "
            "frames: for exact motion blur, raise the frame rate"
        )
    return notes


def samples_per_frame(fastest_turn: float) -> int:
    """The least power of two that keeps samples less than half a turn apart."""
    return 2 ** math.ceil(math.log2(max(1.0, fastest_turn / LARGEST_SAFE_TURN)))


def _is_coarse(keys: Keys) -> bool:
    location, turn, *_ = keys.channels.values()
    lowest, highest = location.values.min(axis=1).tolist(), location.values.max(axis=1).tolist()
    frame_step = _step(max(-keys.frames[0], keys.frames[-1]))
    place_step = _step(max(-min(lowest), *highest))
    position_step = place_step + frame_step * float(np.abs(location.slopes).max())
    angle_step = _step(np.abs(turn.values).max()) + frame_step * keys.fastest_turn
    travel = max(high - low for low, high in zip(lowest, highest, strict=True))
    in_stairs = 1e-5 * keys.size < travel < 8 * place_step
    return in_stairs or max(position_step / keys.size, angle_step * keys.reach) > VISIBLE


def _step(size: float) -> float:
    """Between neighbouring float32 numbers of this size."""
    return math.ulp(size) * 2.0**29
