"""Which shapes belong to which body, and the mass that they give it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....solver.errors import listed
from ...animation.sampling import Poses
from ...host.parts import Part
from ...host.slices import Slices
from ..changing import is_changing
from . import moments, shapes

ROD_RADIUS = 1 / 20  # of a bare bone, as a share of its length
SPECK_RADIUS = 1e-3  # of an Empty, as a share of its display size
ASSUMPTIONS = {
    "open": "{}: the mesh is open, so its mass is that of the shape with its holes filled",
    "flat": "{}: there is no volume, so the mass is that of a thin sheet or wire",
}


@dataclass
class Shape:
    """In Blender units and world axes, about the body's origin."""

    moments: np.ndarray = field(default_factory=lambda: np.zeros((4, 4)))
    assumed: dict[str, list[str]] = field(default_factory=dict)
    changing: list[Any] = field(default_factory=list)  # the objects that change with the frame

    @property
    def notes(self) -> list[str]:
        return [ASSUMPTIONS[kind].format(listed(names)) for kind, names in self.assumed.items()]


def shapes_in_slices(rest: Poses, bodies: set[Part], quick: bool) -> Slices[dict[Part, Shape]]:
    """Each body's own geometry, its children's, and what is weighted to it."""
    weighed = set(filter(needs_shape, bodies))
    armatures = {body.object for body in weighed if body.object.pose}
    sources = [
        each
        for each in (rest.animation.scene.objects if weighed else ())
        if _has_mass(each) and (Part(each).body in weighed or shapes.skeleton(each) in armatures)
    ]
    found = {body: Shape() for body in bodies}
    yield from rest.preparing(map(Part, sources))
    for each, pieces in (yield from shapes.read_pieces(rest, sources, quick)).items():
        yield
        carriers = {Part(each), *(_placed(rest, each, piece.bone)[0] for piece in pieces)}
        if is_changing(rest.animation, each):
            for body in found.keys() & {carrier.body for carrier in carriers}:
                found[body].changing.append(each)
        for piece in pieces:
            carrier, matrix = _placed(rest, each, piece.bone)
            if (body := carrier.body) in found:
                matrix[:3, 3] -= rest(body)[0, :3, 3]
                found[body].moments += moments.moved(piece.moments, matrix)
                if piece.assumed and piece.moments.any():
                    found[body].assumed.setdefault(piece.assumed, []).append(each.name)
    return found


def mass_properties(
    body: Part, shape: Shape, world: np.ndarray, metres: float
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


def _has_mass(each: Any) -> bool:
    """Boolean cutters have none, nor has what hangs on a joint or a spring, such as a coil."""
    nearest_role = next((part.role for part in Part(each).lineage() if part.role), "")
    is_cutter = each.display_type in {"WIRE", "BOUNDS"} and each.trunnion_role != "BODY"
    is_prop = is_cutter or "trunnion_extra" in each  # such as a ghost or a caption
    return bool(shapes.has_shape(each)) and nearest_role in {"", "BODY"} and not is_prop


def _placed(rest: Poses, each: Any, bone: str) -> tuple[Part, np.ndarray]:
    """What carries a piece of an object, and the piece's world matrix."""
    world = rest(Part(each))[0].copy()
    armature = shapes.skeleton(each)
    if not (bone and armature):
        return Part(each), world
    carrier = Part(armature, bone)
    bound = rest(Part(armature))[0] @ np.array(carrier.owner.bone.matrix_local)
    return carrier, rest(carrier)[0] @ np.linalg.pinv(bound) @ world
