"""Plans each pair of shapes, with a stiffness that follows from their masses and sizes."""

from __future__ import annotations

from dataclasses import dataclass
from math import hypot, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np

from ...compiler.inputs import Blob
from ...dynamics.laws import bounce_damping
from ...errors import TrunnionError, listed
from ...geometry.index import index_of
from ...spatial.frames import axes_along, frame
from . import pad as at
from .description import Contact, Shape, body_of, free_from
from .fitting import box_mesh
from .pairs import QUANTITIES, TANGLED_OVERLAP, ShapePair, Touching
from .trees import ShapeTree, tree_of

if TYPE_CHECKING:
    from ...model.planner import ElementPlanner

GIVE = 5e-3  # of the smaller shape's radius
SAG = 1e-3  # of the give: how far a body's own weight presses it in
FACETED_SAG = 2e-2  # softer, or every facet would set the parts ringing
STANDARD_GRAVITY = 9.81
LEAST_BOUNCE = 0.02
STRAINS = ("twist_x", "twist_y", "twist_z", "shear_x", "shear_y", "shear_z")
DISCRETES = ("impact", "shrink", "time", "speed", "travel")  # as `pairs.Discretes` has them


@dataclass(frozen=True, eq=False)
class _Surface:
    name: str
    body: str
    kind: int
    X_WS: np.ndarray
    rank: int  # of two, the lower is A
    size: float = np.inf
    thickness: float = np.inf
    half_length: float = 0.0
    core_radius: float = 0.0
    rounding: float = 0.0
    tree: ShapeTree | None = None
    index: Blob | None = None


def plan(planner: ElementPlanner) -> None:
    for contact in planner.mechanism.contacts:
        pairs = [_pair(planner, contact, *each) for each in contact.pairs(planner.mechanism)]
        reports = tuple(planner.report(contact.name, each) for each in QUANTITIES)
        planner.planned.append(Touching(tuple(pairs), reports))


def overlap_notes(reports: dict[tuple[str, str], int], values: np.ndarray) -> list[str]:
    """About the start, given the values of the reports there."""
    overlaps = {name: values[index] for (name, kind), index in reports.items() if kind == "overlap"}
    tangled = [name for name, depth in overlaps.items() if depth >= TANGLED_OVERLAP]
    sunk = {name: depth for name, depth in overlaps.items() if 0.0 < depth < TANGLED_OVERLAP}
    notes = []
    if sunk:
        notes.append(
            f"{listed(sunk)} overlap at the start, by up to about {max(sunk.values()):.2g} m."
            " They keep that overlap until they part: move them apart to be rid of it"
        )
    if tangled:
        notes.append(
            f"{listed(tangled)} start deep inside each other, so they pass through each other"
            " until they are nearly apart: move them apart"
        )
    return notes


def _surface(given: Any, is_on_terrain: bool) -> _Surface:
    name, body = given.name, body_of(given)
    if not isinstance(given, Shape):
        if given.mesh is None:
            return _Surface(name, body, at.PLANE, frame(np.eye(3), (0.0, 0.0, given.height)), 5)
        return _Surface(name, body, at.TERRAIN, np.eye(4), 5, index=index_of(given.mesh))
    X_WS = frame(axes_along(given.axis, given.axis2), given.point)
    radius, half = given.radius, 0.5 * given.length
    if given.type == "plane":
        return _Surface(name, body, at.PLANE, X_WS, 5)
    if given.type == "sphere":
        return _Surface(name, body, at.ROUND, X_WS, 0, radius, 2 * radius, rounding=radius)
    if given.type == "capsule":
        return _Surface(name, body, at.ROUND, X_WS, 1, radius + half, 2 * radius, half, 0.0, radius)
    if given.type == "cylinder":
        thickness = 2 * min(radius, half)
        return _Surface(name, body, at.ROUND, X_WS, 2, hypot(radius, half), thickness, half, radius)
    if given.type == "box":
        tree = tree_of(box_mesh(given.size), is_on_terrain)
    else:
        tree = tree_of(given.mesh, is_on_terrain)
    if tree is None:
        raise TrunnionError(f"Shape {name!r}: its faces have no area", [name])
    if given.type == "mesh":
        X_WS = frame(np.eye(3), tree.centre)
    thickness = min(given.size) if given.type == "box" else tree.thickness
    rank = 3 if thickness else 4
    return _Surface(name, body, at.MESH, X_WS, rank, tree.size, thickness or np.inf, tree=tree)


def _pair(planner: ElementPlanner, contact: Contact, first: Any, second: Any) -> ShapePair:
    is_on_terrain = not isinstance(second, Shape) and second.mesh is not None
    surfaces = (_surface(each, is_on_terrain) for each in (first, second))
    a, b = sorted(surfaces, key=lambda each: (each.rank, each.size))
    size = min(a.size, b.size)
    give = min(contact.give or GIVE * size, 0.2 * a.thickness)
    gravity = float(np.linalg.norm(planner.mechanism.gravity))
    is_faceted = is_on_terrain or any(each.tree and each.tree.is_faceted for each in (a, b))
    sag = (FACETED_SAG if is_faceted else SAG) * give
    frequency = sqrt(max(gravity, STANDARD_GRAVITY) / sag)
    damping = bounce_damping(max(contact.bounce, LEAST_BOUNCE))
    slowest = 2.0 * max(damping, 1.0) * sag * frequency  # so at rest it is damped, but not stiff
    static = contact.friction if contact.static_friction is None else contact.static_friction

    pad = _header(a, b, give)
    pad[at.STIFFNESS] = _mass(planner, a.body, b.body) * frequency**2
    pad[[at.GIVE, at.SAG, at.FREQUENCY, at.SLOWEST]] = give, sag, frequency, slowest
    pad[at.DAMPING] = damping
    pad[[at.STATIC, at.SLIDING]] = static, contact.friction
    index = b.index.breaks if b.index else np.zeros(0)
    trees = [each.tree.words for each in (a, b) if each.tree]
    problem = (
        f"{a.name!r} and {b.name!r} are forced into each other. Make room between them, raise the"
        f" give of contact {contact.name!r}, or give the drive a maximum effort to stall at"
    )
    name = "contacts", contact.name, first.name, second.name
    units = [100.0 * sag / a.size] * 3 + [100.0 * sag] * 3 if static > 0 else []
    return ShapePair(
        planner.skeleton.site(a.body, a.X_WS),
        planner.skeleton.site(b.body, b.X_WS),
        Blob(np.concatenate([index, pad, *trees])),
        float(len(index)),
        float(give),
        frequency,
        float(slowest),
        gravity,
        float(min(free_from(planner.mechanism).get(each.body, np.inf) for each in (a, b))),
        tuple(
            planner.auxiliary(unit, *name, each) for unit, each in zip(units, STRAINS, strict=False)
        ),
        tuple(planner.discrete(*name, each) for each in DISCRETES),
        planner.guard(contact.name, problem),
        1 if a.name == first.name else -1,
        tuple(planner.report(each.name, "overlap") for each in (first, second)),
    )


def _header(a: _Surface, b: _Surface, give: float) -> np.ndarray:
    pad = np.zeros(at.HEADER_END)
    pad[at.KIND] = b.kind
    if a.tree:
        pad[at.TREE_A] = at.HEADER_END
    if b.tree:
        pad[at.TREE_B] = at.HEADER_END + (len(a.tree.words) if a.tree else 0)
    pad[[at.HALF_LENGTH_A, at.CORE_RADIUS_A, at.SIZE]] = a.half_length, a.core_radius, a.size
    pad[[at.ROUNDING_A, at.ROUNDING_B]] = a.rounding, b.rounding
    pad[at.ROUND_B : at.ROUND_EDGE] = 0, 0, 0, 0, 0, 1, 1, 0, 0, b.half_length, b.core_radius
    # The ground has an inside, so against it a shape needs no skin, and any overlap is known.
    is_on_ground = b.kind in (at.PLANE, at.TERRAIN)
    pad[at.SKIN] = 0.0 if is_on_ground or a.rounding else give
    pad[at.MOST_SHRINK] = 1e20 if is_on_ground else 0.48 * min(a.thickness, 2 * a.size) - give
    return pad


def _mass(planner: ElementPlanner, *bodies: str) -> float:
    """That of the lighter body. If more rests on it, as on a foot, the contact hardens."""
    free = free_from(planner.mechanism)
    masses = {body.name: body.mass for body in planner.mechanism.bodies if body.name in free}
    total = sum(masses.values()) or planner.skeleton.typical_mass
    own = min(masses[name] for name in bodies if name in masses)
    return max(own, 0.02 * total)
