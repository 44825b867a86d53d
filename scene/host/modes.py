"""Going into a mode and back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy


def set_mode(mode: Any) -> None:
    active = bpy.context.view_layer.objects.active
    if active and active.mode != mode:
        bpy.ops.object.mode_set(mode=mode)


@contextmanager
def editing_bones(armature: Any) -> Iterator[Any]:
    """The edit bones of a visible armature. The mode and the active object come back afterwards."""
    objects = bpy.context.view_layer.objects
    active, mirrors = objects.active, armature.data.use_mirror_x
    mode = active.mode if active else "OBJECT"
    try:
        set_mode("OBJECT")
        objects.active, armature.data.use_mirror_x = armature, False
        set_mode("EDIT")
        yield armature.data.edit_bones
    finally:
        set_mode("OBJECT")
        objects.active, armature.data.use_mirror_x = active, mirrors
        set_mode(mode)
