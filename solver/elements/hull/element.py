"""A vehicle's body, which hits its terrain, walls and other vehicles.

Most shots touch nothing, so a hull has no forces until a run has shown what it meets.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...geometry.mesh import SurfaceMesh
from ...geometry.remembering import by_mesh
from ...multibody.items import Multibody, Problems, unknown
from ...multibody.joints import Joint
from ...spatial.poses import inverse
from ...spatial.values import GROUND, Mesh
from ..base import Element
from ..contact.element import Contact, pair_of
from ..contact.pairs import CONTACT_REPORTS, press_together
from ..contact.shapes import Shape
from ..planner import Planner
from ..terrain.element import Terrain

GIVE, MOST_GIVE = 2.5e-3, 0.012  # of its length, and in metres
FRICTION, BOUNCE = 0.5, 0.1
VAST = 1000.0  # m: triangles so long are kept apart, or the others would be welded as specks


@dataclass(frozen=True)
class Hull(Element):
    body: str
    mesh: Mesh  # convex
    terrain: str = ""  # default: flat ground at z = 0
    touching: tuple[str, ...] = ()  # the names of the `obstacles` that it has forces for

    def problems(self) -> Problems:
        if self.body == GROUND:
            yield "it must be on a vehicle, not on the ground"
        if len(self.mesh.triangles) < 4:
            yield "its mesh must be a closed solid"

    def conflicts(self, mechanism: Multibody) -> Problems:
        if self.terrain:
            yield from unknown("terrain", self.terrain, mechanism.named(Terrain))

    def touches(self, mechanism: Multibody) -> list[str]:
        own = mechanism.named(Terrain).get(self.terrain)
        met = (each.body for each in mechanism.every(Hull) if each.name in self.touching)
        return [*met, *(own.touches(mechanism) if own else ())]

    @property
    def shape(self) -> Shape:
        return Shape(self.name, "mesh", self.body, mesh=self.mesh)

    def obstacles(self, mechanism: Multibody) -> Iterator[Shape]:
        """Of two hulls, the first by name has the other as one."""
        terrain = mechanism.named(Terrain).get(self.terrain) or Terrain("The Ground")
        if terrain.is_flat:
            yield Shape(terrain.name, "plane", point=(0.0, 0.0, terrain.height))
        near, far = _near_and_far(terrain.mesh) if terrain.mesh else (None, None)
        for word, mesh in (("", near), (" (level)", far), (" (walls)", terrain.walls)):
            if mesh:
                yield Shape(terrain.name + word, "mesh", mesh=mesh)
        for deck in (each for each in terrain.decks if each.body != self.body):
            yield Shape(f"{deck.body} ({terrain.name})", "mesh", deck.body, mesh=deck.mesh)
        yield from (each.shape for each in mechanism.every(Hull) if self._may_hit(each, mechanism))

    def _may_hit(self, other: "Hull", mechanism: Multibody) -> bool:
        return other.name > self.name and other.body not in _jointed(mechanism, self.body)

    def starts_inside(self, motion: Any) -> Iterator["Hull"]:
        """Of the hulls among its obstacles, those too deep in it ever to be pushed out."""
        mechanism = motion.mechanism
        for other in (each for each in mechanism.every(Hull) if self._may_hit(each, mechanism)):
            start = motion.at(np.zeros(1), mended=False)
            X = inverse(start.displacement(self.body)) @ start.displacement(other.body)
            if _holds_middle(self.mesh, other.mesh, X[0]) or _holds_middle(
                other.mesh, self.mesh, inverse(X)[0]
            ):
                yield other

    def run_notes(self, motion: Any) -> Iterator[str]:
        for other in self.starts_inside(motion):
            yield (
                f"{self.body!r} and {other.body!r} start inside each other, so they do not collide."
                " Stand them apart, and on their path if they have one, or switch off Solid"
            )

    def plan(self, planner: Planner) -> None:
        if not self.touching:
            return
        give = min(GIVE * float(np.ptp(self.mesh.vertices, axis=0).max()), MOST_GIVE)
        contact = Contact(self.name, (), friction=FRICTION, bounce=BOUNCE, give=give)
        met = (each for each in self.obstacles(planner.mechanism) if each.name in self.touching)
        pairs = tuple(pair_of(planner, contact, self.shape, each, is_soft=True) for each in met)
        planner.add(press_together, pairs, planner.report(f"{self.name} (hull)", *CONTACT_REPORTS))


def _holds_middle(hull: Mesh, other: Mesh, X: np.ndarray) -> bool:
    """`X` takes the other to where it is seen from the hull."""
    middle = 0.5 * (other.vertices.min(axis=0) + other.vertices.max(axis=0))
    solid = SurfaceMesh(hull.vertices, hull.triangles)
    offsets = X[:3, :3] @ middle + X[:3, 3] - solid.centres
    return bool(np.sum(offsets * solid.normals, axis=1).max() <= 0.0)


def _jointed(mechanism: Multibody, body: str) -> set[str]:
    """A trailer's hull is over its tractor's, and convex hulls leave no room for that."""
    found, joints = {body}, mechanism.every(Joint)
    while (
        more := {end for j in joints if {j.a, j.b} & found for end in (j.a, j.b)} - found - {GROUND}
    ):
        found |= more
    return found


@by_mesh
def _near_and_far(mesh: Mesh) -> tuple[Mesh | None, Mesh | None]:
    if np.ptp(mesh.vertices, axis=0).max() < VAST:
        return mesh, None
    is_vast = np.ptp(mesh.vertices[mesh.triangles], axis=1).max(axis=1) > VAST
    near, far = (_only(mesh, each) if each.any() else None for each in (~is_vast, is_vast))
    return near, far


def _only(mesh: Mesh, is_kept: np.ndarray) -> Mesh:
    used, triangles = np.unique(mesh.triangles[is_kept], return_inverse=True)
    return Mesh(mesh.vertices[used], triangles)
