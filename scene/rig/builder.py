"""What creating any element needs: Empties that ride on bodies, and values written as keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...solver.errors import TrunnionError
from ...solver.spatial import angles
from ...solver.spatial.values import Mesh, Signal, Table, Vector
from ..animation.riding import ride_on
from ..animation.tables import write_table
from ..host import curves, units, versioning
from ..host.parts import Part
from ..properties.signals import set_expression

GLYPH_SHARE = 0.15  # of the smaller body's size


class Builder:
    """`parts` holds the Part behind each name that the elements use. Others mean the ground."""

    def __init__(self, scene: bpy.types.Scene, parts: Mapping[str, Part]) -> None:
        self.scene = scene
        self.scale = units.metres_per_unit(scene)
        self.parts = dict(parts)
        self.joints: dict[str, Part] = {}
        self.collection: Any = None  # default: that of the body it rides on
        self.created: list[Any] = []

    def new_object(self, name: str, data: Any, near: Part | None = None) -> Any:
        if not isinstance(name, str):
            raise TrunnionError(f"A name must be a string, not {name!r}")
        made = bpy.data.objects.new(name, data)
        self.created += [made, data] if data else [made]
        (self.collection or self._collection_of(near)).objects.link(made)
        return made

    def mesh_object(self, name: str, mesh: Mesh, near: Part | None = None) -> Any:
        data = bpy.data.meshes.new(name)
        data.from_pydata((mesh.vertices / self.scale).tolist(), [], mesh.triangles.tolist())
        return self.new_object(name, data, near)

    def empty(
        self,
        name: str,
        role: str,
        point: Vector,
        *bodies: str,
        axes: np.ndarray | None = None,
        display: str = "PLAIN_AXES",
    ) -> Any:
        """An Empty at a point of the rest pose (m), riding on the first of `bodies`."""
        near = [self.parts[body] for body in bodies if body in self.parts]
        made = self.new_object(name, None, near[-1] if near else None)
        made.trunnion_role = role
        made.empty_display_type = display
        made.empty_display_size = GLYPH_SHARE * min(map(_size, near), default=1.0)
        made.show_in_front = True  # it is usually inside a mesh, where no click could reach it
        ride_on(self.scene, made, self.parts.get(bodies[0]) if bodies else None)
        made.location = np.divide(point, self.scale)
        if axes is not None:
            made.rotation_euler = angles.accumulated(axes[None], "XYZ")[0]
        return made

    def refer(self, reference: Any, name: str) -> None:
        reference.point_to(self.parts.get(name))

    def set_signal(
        self, part: Part, path: str, signal: Signal, factor: float = 1.0, index: int | None = None
    ) -> None:
        """Set a keyable property, in place of any keys that it has."""
        set_expression(part, path, index or 0, signal if isinstance(signal, str) else None)
        if isinstance(signal, str):
            return
        if curve := curves.find_curve(part.object, part.path(path), index or 0):
            curves.remove_curve(curves.active_bag(part.object), curve)
        value = (signal.y[0] if isinstance(signal, Table) else signal) * factor
        inner, _, name = path.rpartition(".")
        settings = part.owner.path_resolve(inner) if inner else part.owner
        if index is None:
            setattr(settings, name, value)
        else:
            getattr(settings, name)[index] = value
        if isinstance(signal, Table):
            write_table(self.scene, part, path, index or 0, signal, factor)

    def _collection_of(self, part: Part | None) -> Any:
        within = {self.scene.collection, *self.scene.collection.children_recursive}
        found = part.object.users_collection if part else ()
        editable = (c for c in found if c in within and not (c.library or c.override_library))
        return next(editable, self.scene.collection)


@contextmanager
def building(scene: bpy.types.Scene, parts: Mapping[str, Part]) -> Iterator[Builder]:
    """All or nothing."""
    versioning.stamp(scene)
    builder = Builder(scene, parts)
    try:
        yield builder
    except BaseException:
        bpy.data.batch_remove(builder.created)
        raise


def unsupported(name: str, what: str) -> TrunnionError:
    """For what a file may hold but a scene cannot, and so must not be dropped silently."""
    message = f"{name!r} needs {what}, which a scene cannot hold: run it with trunnion simulate"
    return TrunnionError(message, [name])


def _size(part: Part) -> float:
    if part.bone:
        return part.owner.bone.length * max(map(abs, part.object.scale))
    return max(part.object.dimensions) or part.object.empty_display_size
