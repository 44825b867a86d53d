"""Shapes, and which of them touch, as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, Literal, get_args

from ...errors import suggestion
from ...spatial.values import GROUND, ZERO, Mesh, Vector

ShapeType = Literal["sphere", "capsule", "cylinder", "box", "mesh", "plane"]
MOST_PAIRS = 300  # for one contact


@dataclass(frozen=True)
class Shape:
    """`point` is its centre and `axis` its Z. A plane has no edges, and is solid below."""

    name: str
    type: ShapeType
    body: str = GROUND
    point: Vector = ZERO
    axis: Vector = (0.0, 0.0, 1.0)
    axis2: Vector | None = None  # a box's X
    radius: float = 0.0
    length: float = 0.0  # of a cylinder, or between the centres of a capsule's ends
    size: Vector = ZERO  # a box's sides
    mesh: Mesh | None = None  # in world coordinates in the rest pose

    def problems(self, mechanism: Any) -> Iterator[str]:
        if self.type not in get_args(ShapeType):
            yield f"there is no type {self.type!r}{suggestion(self.type, get_args(ShapeType))}"
        if self.type in ("sphere", "capsule", "cylinder") and self.radius <= 0:
            yield "it needs a radius above zero"
        if self.type in ("capsule", "cylinder") and self.length <= 0:
            yield "it needs a length above zero"
        if self.type == "box" and min(self.size) <= 0:
            yield "it needs three sides above zero"
        if self.type == "mesh" and not (self.mesh and len(self.mesh.triangles)):
            yield "it needs a mesh with faces"


@dataclass(frozen=True)
class Contact:
    """Each of `shapes` touches each of `against`, which may also name terrains.

    With nothing `against` them, the shapes touch one another, unless a joint joins their bodies.
    """

    name: str
    shapes: tuple[str, ...]
    against: tuple[str, ...] = ()
    friction: float = 0.5  # while sliding
    static_friction: float | None = None  # default: the same
    bounce: float = 0.2  # the speed after an impact, over the speed before
    give: float | None = None  # the deepest that the parts can sink in. Default: by their size

    def touches(self, mechanism: Any) -> list[str]:
        names = {*self.shapes, *self.against}
        return [shape.body for shape in mechanism.shapes if shape.name in names]

    def pairs(self, mechanism: Any) -> list[tuple[Any, Any]]:
        """Those in which something can be pushed."""
        known = {each.name: each for each in (*mechanism.terrains, *mechanism.shapes)}
        free = set(free_from(mechanism))
        jointed = {frozenset((joint.a, joint.b)) for joint in mechanism.joints}
        named = product(self.shapes, self.against) if self.against else combinations(self.shapes, 2)
        found: dict[frozenset[str], tuple[Any, Any]] = {}
        for names in named:
            first, second = (known[name] for name in names)
            bodies = frozenset((body_of(first), body_of(second)))
            if len(bodies) == 2 and bodies & free and (self.against or bodies not in jointed):
                found.setdefault(frozenset(names), (first, second))
        return list(found.values())

    def problems(self, mechanism: Any) -> Iterator[str]:
        shapes = [shape.name for shape in mechanism.shapes]
        terrains = [terrain.name for terrain in mechanism.terrains]
        for names, known in ((self.shapes, shapes), (self.against, shapes + terrains)):
            for name in names:
                if name not in known:
                    yield f"there is no shape {name!r}{suggestion(name, known)}"
        yield from self.problems_of_numbers()
        pairs = self.pairs(mechanism)
        if len(pairs) > MOST_PAIRS:
            yield (
                f"it makes {len(pairs):,} pairs of parts; the limit is {MOST_PAIRS}. Choose the"
                " parts that meet, or leave heaps to Blender's own physics"
            )
        for first, second in pairs:
            if is_endless(first) and is_endless(second):
                yield f"{first.name!r} and {second.name!r} are both endless: give one another shape"

    def problems_of_numbers(self) -> Iterator[str]:
        if self.bounce > 1:
            yield f"bounce is {self.bounce:g}, but cannot be above 1"
        if self.static_friction is not None and self.static_friction < self.friction:
            yield "its static friction is below its sliding friction: raise it"
        if self.give is not None and self.give <= 0:
            yield "its give must be above zero"


def free_from(mechanism: Any) -> dict[str, float]:
    """The time from which each body moves by its forces, if it ever does."""
    times = {body.name: body.path.release_time if body.path else 0.0 for body in mechanism.bodies}
    return {name: time for name, time in times.items() if time is not None}


def body_of(surface: Any) -> str:
    """Of a shape or a terrain."""
    return surface.body if isinstance(surface, Shape) else GROUND


def is_endless(surface: Any) -> bool:
    return not isinstance(surface, Shape) or surface.type == "plane"
