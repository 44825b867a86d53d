"""Moving a linkage by one of its parts, before it is baked."""

from collections.abc import Sequence

import bpy

from ..scene.host.parts import Owner
from ..scene.tools.rigging.dragging import Drag
from . import arguments

__all__ = ["drag"]


def drag(body: Owner, *, point: Sequence[float], to: Sequence[float]) -> tuple[float, ...]:
    """Pull a point of a body as near to another as the joints allow, and return where it ends up.

    The new pose becomes the rest pose. Limits and springs stay where they were on the parts.
    """
    start, target = arguments.vector(point, "point"), arguments.vector(to, "to")
    pull = Drag(bpy.context.scene, arguments.editable(body), start)
    pull.move(target)
    pull.finish()
    return tuple(pull.point.tolist())
