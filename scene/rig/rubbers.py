"""A bushing's rubber. It rides on the bushing, and a Hook ties its far side to the other body.

Blender's own modifier deforms it, so it follows the keys, scaled or not, without the add-on.
"""

from typing import Any

import numpy as np
from mathutils import Matrix

from ...solver.spatial.poses import placed_points, rigid
from ..animation.riding import ride_on
from ..animation.sampling import true_matrices
from ..host.parts import Part, with_role
from ..shapes.modelling import rubbers
from ..shapes.modelling.solids import transformed
from ..shapes.modelling.struts import child
from .builder import building

HOOK = "Trunnion Rubber"
RADIUS_SHARE = 0.08  # of the smaller body's length


def usual_radius(scene: Any, bushing: Part) -> float:
    lengths = [np.ptp(_box(scene, each), axis=0).max() for each in _bodies(bushing) if each]
    return RADIUS_SHARE * float(min(filter(None, lengths), default=1.0))


def attach(scene: Any, bushing: Part, is_sleeve: bool, radius: float, height: float) -> Any:
    solid, weights = (rubbers.sleeve if is_sleeve else rubbers.mount)(radius, height)
    own, other = _bodies(bushing)
    X = _at_rest(scene, bushing)
    heights = [
        (_box(scene, each).mean(axis=0) - X[:3, 3]) @ X[:3, 2] if each else 0.0
        for each in (own, other)
    ]
    # Each plate faces its own body, and the Empty's scale does not size the mesh.
    side = -1.0 if heights[1] < heights[0] else 1.0
    placed = np.linalg.pinv(X) @ rigid(X[None])[0] @ np.diag([1.0, side, side, 1.0])
    with building(scene, {}) as builder:
        rubber = child(bushing.object, "Rubber", transformed(solid, placed))
        builder.created += [rubber, rubber.data]
        anchor = builder.new_object(f"{bushing.name} Anchor", None, bushing)
        anchor.empty_display_size, anchor.hide_select = 0.1 * radius, True
        group = rubber.vertex_groups.new(name="Follows")
        for weight in np.unique(weights):
            group.add(np.flatnonzero(weights == weight).tolist(), float(weight), "REPLACE")
        hook = rubber.modifiers.new(HOOK, "HOOK")
        hook.object, hook.vertex_group, hook.falloff_type = anchor, group.name, "NONE"
        _fit(scene, bushing, hook)
    return rubber


def refit(scene: Any) -> None:
    """A bushing is unloaded in the rest pose, however it or its bodies have been edited."""
    for bushing in with_role(scene, "BUSHING"):
        for each in bushing.object.children:
            hook = each.modifiers.get(HOOK)
            if hook and hook.object and Part(each).is_editable and Part(hook.object).is_editable:
                _fit(scene, bushing, hook)


def _fit(scene: Any, bushing: Part, hook: Any) -> None:
    anchor, other = hook.object, _bodies(bushing)[1]
    X = _at_rest(scene, Part(hook.id_data))
    if Part(anchor).parent != other:
        ride_on(scene, anchor, other)
        anchor.location = X[:3, 3]
    unbent = np.linalg.pinv(_at_rest(scene, Part(anchor))) @ X
    if not np.allclose(unbent, hook.matrix_inverse, atol=1e-7):
        hook.matrix_inverse = Matrix(unbent.tolist())


def _bodies(bushing: Part) -> tuple[Part | None, Part | None]:
    """The one that the bushing rides on, and the other. None is the ground."""
    settings = bushing.owner.trunnion_bushing
    a, b = Part.referred(settings.a), Part.referred(settings.b)
    carrier = bushing.parent and bushing.parent.body
    return (b, a) if carrier == (b and b.body) != (a and a.body) else (a, b)


def _at_rest(scene: Any, part: Part) -> np.ndarray:
    return true_matrices(scene, [part], [scene.frame_start])[part][0]


def _box(scene: Any, part: Part) -> np.ndarray:
    """The lowest and the highest corner of a body's own shape, in the world at rest."""
    if part.bone:
        points = np.array([(0.0, 0.0, 0.0), (0.0, part.owner.bone.length, 0.0)])
    elif part.object.type == "MESH" and len(part.object.data.vertices):
        points = np.empty((len(part.object.data.vertices), 3), dtype=np.float32)
        part.object.data.vertices.foreach_get("co", points.ravel())
    else:
        points = part.object.empty_display_size * np.vstack([np.eye(3), -np.eye(3)]) / 2
    X = _at_rest(scene, part)
    placed = placed_points(X, points)
    return np.array([placed.min(axis=0), placed.max(axis=0)])
