"""Rigid bodies' collisions as contacts."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Any

import numpy as np

from ....solver.elements.contact.element import Contact
from ....solver.elements.contact.rolling import RESISTANCE
from ....solver.spatial.poses import placed_points
from ...host.parts import Part
from ...rig.builder import Builder
from ...rig.elements import contact
from ...rig.reader import tidy

MOST_PAIRS = 24  # with more, a bake takes minutes
FEW_PAIRS = 10  # loose bodies that make no more are no heap
EXACT_SHAPES = {"BOX", "SPHERE", "CAPSULE", "CYLINDER"}

Pair = tuple[Any, Any]  # the first is simulated


def colliding(active: list[Any], members: list[Any], constraints: list[Any]) -> list[Pair]:
    """The pairs that Blender lets collide: those with an obstacle first, and then the nearest."""
    settings = (each.rigid_body_constraint for each in constraints)
    exempt = {frozenset((s.object1, s.object2)) for s in settings if s.disable_collisions}
    layers = {each: _layers(each) for each in members}
    boxes = {each: bounds(each) for each in members if layers[each]}
    movers = [each for each in active if each in boxes]
    obstacles = [each for each in boxes if each not in set(active)]

    def nearest_first(pairs: Iterable[Pair]) -> list[Pair]:
        met = [
            (a, b) for a, b in pairs if layers[a] & layers[b] and frozenset((a, b)) not in exempt
        ]
        low, high = (
            np.array([(boxes[a], boxes[b]) for a, b in met]).reshape(-1, 2, 2, 3).T.swapaxes(0, 1)
        )
        gaps = np.linalg.norm((low.max(axis=1) - high.min(axis=1)).clip(0), axis=0)
        return [met[index] for index in np.argsort(gaps, kind="stable")]

    against = ((a, b) for a in movers for b in obstacles)
    return nearest_first(against) + nearest_first(combinations(movers, 2))


def bounds(each: Any) -> np.ndarray:
    X = np.array(each.matrix_world)
    corners = placed_points(X, np.array(each.bound_box))
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def write_contacts(pairs: list[Pair], carrier: Callable[[Any], str], builder: Builder) -> None:
    """One for each body and kind of surface that it meets. Bullet multiplies their values."""
    groups = defaultdict(list)
    for a, b in (pair for pair in pairs if carrier(pair[0]) != carrier(pair[1])):
        friction = tidy(a.rigid_body.friction * b.rigid_body.friction)
        bounce = min(tidy(a.rigid_body.restitution * b.rigid_body.restitution), 1.0)
        groups[a, friction, bounce].append(Part(b))
    for (a, friction, bounce), others in groups.items():
        made = Contact(
            f"{a.name} Contact",
            (),
            friction=friction,
            bounce=bounce,
            rolling=RESISTANCE,
            spinning=RESISTANCE,
        )
        name = f"{made.name} Others"
        side = others[0] if len(others) == 1 else contact.gathered(others, name, builder)
        contact.create(made, Part(a), side, builder)


def set_shapes(pairs: list[Pair]) -> None:
    for each in {each for pair in pairs for each in pair}:
        if each.trunnion_shape == "AUTO" and each.rigid_body.collision_shape in EXACT_SHAPES:
            each.trunnion_shape = each.rigid_body.collision_shape


def _layers(each: Any) -> set[int]:
    """The parts of a compound shape touch as its children."""
    above = each.parent and each.parent.rigid_body
    has_shape = each.rigid_body.collision_shape == "COMPOUND" or (
        each.type == "MESH" and each.data.polygons
    )
    if not has_shape or (above and above.collision_shape == "COMPOUND"):
        return set()
    return {index for index, is_in in enumerate(each.rigid_body.collision_collections) if is_in}
