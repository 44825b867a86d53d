"""Moving a linkage by one of its parts."""

from collections.abc import Sequence

import bpy

from ..scene.bake.edits import catch_up
from ..scene.host.parts import Owner
from ..scene.tools.rigging.dragging import Drag
from . import arguments

__all__ = ["drag"]


def drag(body: Owner, *, point: Sequence[float], to: Sequence[float]) -> tuple[float, ...]:
    """Pull a point of a body as near to another as the joints allow, and return where it ends up.

    The new pose becomes the rest pose. Limits and springs stay where they were on the parts, and
    a bake of the mechanism is cleared.
    """
    catch_up(bpy.context.scene)
    start, target = arguments.vector(point, "point"), arguments.vector(to, "to")
    pull = Drag(bpy.context.scene, arguments.editable(body), start)
    try:
        pull.move(target)
    finally:
        pull.cancel()
    pull.finish()
    return tuple(pull.point.tolist())
