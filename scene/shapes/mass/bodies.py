"""Which shapes belong to which body, and the mass that they give it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...animation.sampling import Poses
from ...host.parts import Part
from ...host.slices import Slices
from ..changing import is_changing
from ..helpers import without_helpers
from . import moments, shapes

ROD_RADIUS = 1 / 20  # of a bare bone, as a share of its length
SPECK_RADIUS = 1e-3  # of an Empty, as a share of its display size


@dataclass
class Bulk:
    """In Blender units and world axes, about the body's origin."""

    moments: np.ndarray = field(default_factory=lambda: np.zeros((4, 4)))
    changing: list[Any] = field(default_factory=list)  # the objects that change with the frame


def shapes_in_slices(rest: Poses, bodies: set[Part], quick: bool) -> Slices[dict[Part, Bulk]]:
    """Each body's own geometry, its children's, and what is weighted to it."""
    weighed = set(filter(needs_shape, bodies))
    armatures = {body.object for body in weighed if body.object.pose}
    families: dict[Any, list[Any]] = defaultdict(list)
    for each in filter(has_mass, rest.animation.scene.objects if weighed else ()):
        if (body := Part(each).body) in weighed or shapes.skeleton(each) in armatures:
            families[body or shapes.skeleton(each)].append(each)
    sources = [each for family in families.values() for each in without_helpers(family)]
    found = {body: Bulk() for body in bodies}
    placed: dict[Part, list[shapes.Piece]] = defaultdict(list)
    yield from rest.preparing(map(Part, sources))
    for each, pieces in (yield from shapes.read_pieces(rest, sources, quick)).items():
        yield
        carriers = {Part(each).body}
        for piece in pieces:
            carrier, matrix = placed_piece(rest, each, piece.bone)
            carriers.add(body := carrier.body)
            if body in found:
                matrix[:3, 3] -= rest(body)[0, :3, 3]
                placed[body].append(piece.moved(matrix))
        for body in found.keys() & carriers if is_changing(rest.animation, each) else ():
            found[body].changing.append(each)
    for body, pieces in placed.items():
        yield
        found[body].moments = shapes.union_moments(pieces)
    return found


def mass_properties(
    body: Part, shape: Bulk, world: np.ndarray, metres: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """Mass (kg), centre from the origin (m) and inertia (kg m²), in world axes."""
    settings: Any = body.owner.trunnion_body
    volume_moments, by_density = shape.moments, settings.mass_from == "DENSITY"
    if volume_moments[3, 3] <= 0:
        linear = np.eye(4)
        linear[:3, :3] = world[:3, :3]
        volume_moments = moments.moved(_stand_in(body), linear)
        by_density &= bool(body.bone)
    volume = volume_moments[3, 3]
    mass = settings.density * volume * metres**3 if by_density else settings.mass
    centre = volume_moments[:3, 3] / volume
    spread = (volume_moments[:3, :3] / volume - np.outer(centre, centre)) * metres**2
    return float(mass), centre * metres, mass * (np.trace(spread) * np.eye(3) - spread)


def needs_shape(body: Part) -> bool:
    """Not if all is given, as for a robot's link, whose meshes can take minutes to weigh."""
    settings = body.owner.trunnion_body
    if settings.mass_from == "DENSITY" or not settings.use_centre:
        return True
    return settings.mass_from == "MASS" and not settings.use_inertia


def _stand_in(body: Part) -> np.ndarray:
    """A bone with no mesh is a slender rod. An Empty is a speck, which still has some inertia."""
    if body.bone:
        return moments.rod(body.owner.bone.length, ROD_RADIUS * body.owner.bone.length)
    return np.diag([*[(SPECK_RADIUS * body.object.empty_display_size) ** 2 / 5] * 3, 1.0])


def has_mass(each: Any) -> bool:
    """Not a ghost or a trail, nor what hangs on a joint or a spring, such as a coil."""
    nearest_role = next((part.role for part in Part(each).lineage() if part.role), "")
    is_prop = "trunnion_extra" in each
    return bool(shapes.has_shape(each)) and nearest_role in {"", "BODY"} and not is_prop


def placed_piece(rest: Poses, each: Any, bone: str) -> tuple[Part, np.ndarray]:
    """What carries a piece of an object, and the piece's world matrix."""
    world = rest(Part(each))[0].copy()
    armature = shapes.skeleton(each)
    if not (bone and armature):
        return Part(each), world
    carrier = Part(armature, bone)
    bound = rest(Part(armature))[0] @ np.array(carrier.owner.bone.matrix_local)
    return carrier, rest(carrier)[0] @ np.linalg.pinv(bound) @ world
