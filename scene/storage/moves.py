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
    return parsed(part.owner.trunnion_moved)


def parsed(text: str) -> Move:
    return Move(*np.array(json.loads(text))) if text else Move()


def add(part: Part, move: Move) -> None:
    part.owner.trunnion_moved = _after(part.owner.trunnion_moved, move)


def add_to_takes(part: Part, origin: np.ndarray) -> None:
    """They stay where they were made, but must know of a new origin."""
    for share in part.owner.trunnion_takes:
        settings, rest = json.loads(share.settings)
        share.settings = json.dumps([settings, (rest @ origin).tolist()])
        share.moved = _after(share.moved, Move(origin=origin))


def _after(text: str, move: Move) -> str:
    before = parsed(text)
    return json.dumps(np.array([move.shift @ before.shift, before.origin @ move.origin]).tolist())
