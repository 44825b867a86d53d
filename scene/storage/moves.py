"""How a baked part has been moved since its bake, so that its keys follow until the next.

Its world matrices are `shift @ baked @ origin`.
"""

import json
from typing import NamedTuple

import numpy as np

from ..host.parts import Part


class Move(NamedTuple):
    shift: np.ndarray = np.eye(4)  # in the world
    origin: np.ndarray = np.eye(4)  # the new origin, in the frame of the old one


def of(part: Part) -> Move:
    text = part.owner.trunnion_moved
    return Move(*np.array(json.loads(text))) if text else Move()


def add(part: Part, move: Move) -> None:
    before = of(part)
    matrices = np.array([move.shift @ before.shift, before.origin @ move.origin])
    part.owner.trunnion_moved = json.dumps(matrices.tolist())
