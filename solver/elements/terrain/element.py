"""The ground that tyres roll on: flat or a mesh, parts of which may move."""

from dataclasses import dataclass, replace

from ...multibody.bodies import Body
from ...multibody.items import Multibody, Problems, above_zero, not_negative, unknown
from ...spatial.values import GROUND, Mesh, joined
from ..base import Element
from .roughness import ROUGHNESS_CLASSES


@dataclass(frozen=True)
class Deck:
    """The part of a terrain that one body carries, such as a lift or a see-saw."""

    body: str
    mesh: Mesh


@dataclass(frozen=True)
class Patch:
    """Faces of a terrain that have a grip of their own."""

    mesh: Mesh
    grip: float
    body: str = GROUND


@dataclass(frozen=True)
class Terrain(Element):
    """What tyres roll on. With no mesh and no decks it is flat, at `height`."""

    mesh: Mesh | None = None
    height: float = 0.0
    roughness: str = ""  # a class of ISO 8608, from "A" to "H"
    seed: int = 0
    grip: float = 1.0  # multiplies that of the tyres
    decks: tuple[Deck, ...] = ()
    patches: tuple[Patch, ...] = ()
    walls: Mesh | None = None  # what hulls hit, and tyres do not feel

    @property
    def is_flat(self) -> bool:
        return not (self.mesh or self.decks)

    def at_rest(self) -> "Terrain":
        """Its shape in the rest pose, on no bodies."""
        meshes = [*([self.mesh] if self.mesh else []), *(each.mesh for each in self.decks)]
        return replace(self, mesh=joined(meshes), decks=(), patches=()) if self.decks else self

    def touches(self, mechanism: Multibody) -> list[str]:
        return [each.body for each in self.decks]

    def problems(self) -> Problems:
        yield from above_zero(self, "grip")
        meshes = [
            self.mesh,
            self.walls,
            *(e.mesh for e in self.decks),
            *(e.mesh for e in self.patches),
        ]
        if any(each is not None and not len(each.triangles) for each in meshes):
            yield "its mesh has no faces"
        if any(each.grip <= 0 for each in self.patches):
            yield "the grip of a patch must be above zero"
        if len({each.body for each in self.decks}) < len(self.decks):
            yield "two of its decks are on one body: join their meshes"
        if self.roughness not in ("", *ROUGHNESS_CLASSES):
            yield f"roughness is {self.roughness!r}, but must be a class from A to H"
        yield from not_negative(self, "seed")

    def conflicts(self, mechanism: Multibody) -> Problems:
        for deck in self.decks:
            yield from unknown("body", deck.body, mechanism.named(Body))
        for patch in self.patches:
            yield from unknown("deck on", patch.body, {GROUND, *self.touches(mechanism)})
