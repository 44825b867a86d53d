"""The pieces of skinned meshes that touch, which are those that the bones are weighed by."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....solver.spatial.poses import placed_points
from ....solver.spatial.values import Mesh
from ...host.parts import Part
from ...host.slices import finished
from ...shapes.helpers import without_helpers
from ...shapes.mass.bodies import has_mass, placed_piece
from ...shapes.mass.shapes import read_pieces, skeleton
from ..reader import Reader


def body_bones(armature: Any) -> list[Part]:
    bones = armature.pose.bones if armature and armature.pose else ()
    return [Part(armature, bone.name) for bone in bones if bone.trunnion_role == "BODY"]


def is_skin(each: Any) -> bool:
    """Whether bodies move it by its weights."""
    return bool(body_bones(skeleton(each)))


def skins_on(armature: Any, reader: Reader) -> list[Any]:
    found = [each for each in reader.scene.objects if skeleton(each) == armature and has_mass(each)]
    return without_helpers(found)


def pieces_of(skin: Any, reader: Reader) -> Iterator[tuple[Part, Mesh]]:
    """In metres in the rest pose, each with its bone, or with the skin if that is no body."""
    if skin not in reader.skins:
        reader.skins |= finished(read_pieces(reader.rest, [skin], reader.quick))
    for piece in reader.skins[skin]:
        if surface := piece.solid.hull or piece.solid.sheet:
            carrier, X = placed_piece(reader.rest, skin, piece.bone)
            X = X @ piece.matrix * reader.scale
            used, corners = np.unique(surface.triangles, return_inverse=True)
            triangles = corners.reshape(-1, 3)[:, :: -1 if np.linalg.det(X[:3, :3]) < 0 else 1]
            mesh = Mesh(placed_points(X, surface.vertices[used]), triangles)
            yield (carrier if carrier.role == "BODY" else Part(skin)), mesh
