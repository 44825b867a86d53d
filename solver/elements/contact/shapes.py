"""Shapes, and the form that one takes in a pair."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from math import hypot
from typing import Any, Literal, get_args

import numpy as np

from ...compiler.inputs import Blob
from ...errors import TrunnionError
from ...geometry.remembering import by_mesh
from ...multibody.items import Problems, unknown
from ...spatial.frames import as_vector, frame_at
from ...spatial.values import GROUND, ZERO, Keyed, Mesh, Table, Vector
from ..base import Element
from ..terrain.element import Terrain
from ..terrain.index import index_of
from . import pad as at
from .trees import ShapeTree, tree_of

ShapeType = Literal["sphere", "capsule", "cylinder", "box", "mesh", "plane"]
ENDLESS = 1e9
UNSCALED = (1.0, 1.0, 1.0)
ROUND_AXES = {"sphere": 3, "capsule": 3, "cylinder": 2}  # so many axes must scale alike
BOX_TRIANGLES = [(0, 1, 3), (0, 3, 2), (4, 6, 7), (4, 7, 5), (0, 4, 5), (0, 5, 1)]
BOX_TRIANGLES += [(2, 3, 7), (2, 7, 6), (0, 2, 6), (0, 6, 4), (1, 5, 7), (1, 7, 3)]


@dataclass(frozen=True)
class Shape(Element):
    """`point` is its centre and `axis` its Z. A plane has no edges, and is solid below."""

    type: ShapeType
    body: str = GROUND
    point: Vector = ZERO
    axis: Vector = (0.0, 0.0, 1.0)
    axis2: Vector | None = None  # a box's X
    radius: float = 0.0
    length: float = 0.0  # of a cylinder, or between the centres of a capsule's ends
    size: Vector = ZERO  # a box's sides
    mesh: Mesh | None = None  # in world coordinates in the rest pose
    scale: Keyed = UNSCALED  # along its own axes, about `point`
    shift: Keyed = ZERO  # of `point`, along the world's axes in the rest pose

    @property
    def is_resized(self) -> bool:
        return (self.scale, self.shift) != (UNSCALED, ZERO)

    def problems(self) -> Problems:
        yield from unknown("type", self.type, get_args(ShapeType))
        if self.type in ("sphere", "capsule", "cylinder") and self.radius <= 0:
            yield "it needs a radius above zero"
        if self.type in ("capsule", "cylinder") and self.length <= 0:
            yield "it needs a length above zero"
        if self.type == "box" and min(self.size) <= 0:
            yield "it needs three sides above zero"
        if self.type == "mesh" and not (self.mesh and len(self.mesh.triangles)):
            yield "it needs a mesh with faces"
        if any(min(each.y if isinstance(each, Table) else [each]) <= 0 for each in self.scale):
            yield "its scale must stay above zero"
        if len(set(self.scale[: ROUND_AXES.get(self.type, 1)])) > 1:
            yield "its scale would take it out of round: make it a mesh"


def body_of(surface: Shape | Terrain) -> str:
    """Of a shape or a terrain."""
    return surface.body if isinstance(surface, Shape) else GROUND


def is_endless(surface: Shape | Terrain) -> bool:
    return not isinstance(surface, Shape) or surface.type == "plane"


@dataclass(frozen=True, eq=False)
class Collider:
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
    radius: float = np.inf  # that it would roll on
    is_flat: bool = False  # a box or the ground
    bounds: Vector = (ENDLESS, ENDLESS, ENDLESS)  # half the sides of a box that holds a mesh

    @property
    def core(self) -> Vector:
        """Half the sides of a box whose nearest points are where it would touch."""
        if self.kind == at.ROUND:
            return 0.0, 0.0, self.half_length
        return (ENDLESS, ENDLESS, 0.0) if self.kind == at.PLANE else self.bounds


def collider_of(given: Any, is_on_terrain: bool) -> Collider:
    name, body = given.name, body_of(given)
    if not isinstance(given, Shape):
        if given.mesh is None:
            return Collider(
                name, body, at.PLANE, frame_at((0.0, 0.0, given.height)), 5, is_flat=True
            )
        return Collider(
            name, body, at.TERRAIN, np.eye(4), 5, index=index_of(given.mesh), is_flat=True
        )
    X_WS = frame_at(given.point, given.axis, given.axis2)
    radius, half = given.radius, 0.5 * given.length
    if given.type == "plane":
        return Collider(name, body, at.PLANE, X_WS, 5, is_flat=True)
    rounded = partial(Collider, name, body, at.ROUND, X_WS, radius=radius)
    if given.type == "sphere":
        return rounded(0, radius, 2 * radius, rounding=radius)
    if given.type == "capsule":
        return rounded(1, radius + half, 2 * radius, half, 0.0, radius)
    if given.type == "cylinder":
        thickness = 2 * min(radius, half)
        return rounded(2, hypot(radius, half), thickness, half, radius)
    if given.type == "box":
        tree = tree_of(box_mesh(given.size), is_on_terrain)
    elif given.mesh and given.is_resized:  # in its own frame, whose axes the scale is along
        own = (given.mesh.vertices - X_WS[:3, 3]) @ X_WS[:3, :3]
        tree = tree_of(Mesh(own, given.mesh.triangles), is_on_terrain)
    else:
        tree = tree_of(given.mesh, is_on_terrain)
    if tree is None:
        raise TrunnionError(f"Shape {name!r}: its faces have no area", [name])
    if given.type == "mesh":
        X_WS = X_WS @ frame_at(tree.centre) if given.is_resized else frame_at(tree.centre)
    thickness = min(given.size) if given.type == "box" else tree.thickness
    rank = 3 if thickness else 4
    radius = _middle_radius(given.mesh) if given.type == "mesh" else 0.5 * sorted(given.size)[1]
    sizes = (tree.size, thickness or np.inf)
    is_flat = given.type == "box"
    own = (given.mesh.vertices - X_WS[:3, 3]) @ X_WS[:3, :3] if given.mesh else None
    bounds = as_vector(np.multiply(given.size, 0.5) if own is None else np.abs(own).max(axis=0))
    meshed = partial(Collider, name, body, at.MESH, X_WS, rank, *sizes)
    return meshed(tree=tree, radius=radius, is_flat=is_flat, bounds=bounds)


@by_mesh
def _middle_radius(mesh: Mesh) -> float:
    """Half of the middle one of its three widths: the radius of a ball, a wheel or a pencil."""
    points = mesh.vertices - mesh.vertices.mean(axis=0)
    axes = np.linalg.eigh(points.T @ points)[1]
    return float(0.5 * np.median(np.ptp(points @ axes, axis=0)))


def pad_header(a: Collider, b: Collider, give: float) -> np.ndarray:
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


def with_unscaled(pad: np.ndarray, own: int, collider: Collider) -> np.ndarray:
    """With what `resizing` needs of one of its shapes."""
    words = collider.tree.words if collider.tree else np.zeros(0)
    pad[own : own + 3], pad[own + at.UNSCALED], pad[own + at.TREE_WORDS] = 1.0, len(pad), len(words)
    size = collider.size if np.isfinite(collider.size) else 0.0
    sizes = [collider.half_length, collider.core_radius, collider.rounding, size]
    return np.concatenate([pad, sizes, words])


def with_room_for_notes(pad: np.ndarray, a: Collider, b: Collider) -> np.ndarray:
    own, other = (len(each.tree.words) // at.TRIANGLE_WORDS if each.tree else 0 for each in (a, b))
    count = min(own * other, 8 * (own + other) + 200) if own and other else 3 * own + other
    pad[at.NOTES], pad[at.NOTES_END] = len(pad), len(pad) + at.NOTE_WORDS * count
    return np.concatenate([pad, np.zeros(at.NOTE_WORDS * count)])


def box_mesh(size: Vector) -> Mesh:
    return Mesh(np.array(list(product((-0.5, 0.5), repeat=3))) * size, BOX_TRIANGLES)
