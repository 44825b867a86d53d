"""What a bake leaves on objects and bones. See `scene.store`, `scene.stash` and `scene.keys`."""

import bpy

from . import fields
from .reference import PART_TYPES

_register_parts, _unregister_parts = fields.attach(
    PART_TYPES,
    trunnion_motion=fields.pointer("Motion", "Holds the simulated motion", bpy.types.Text),
    trunnion_baked_as=fields.text("Baked As", "This part's name in the simulated motion"),
    trunnion_stash=fields.text("Stash", "The values that the baked keys displace"),
)
_register_objects, _unregister_objects = fields.attach(
    [bpy.types.Object],
    trunnion_own_action=fields.pointer("Own Action", "Restored by Clear Bake", bpy.types.Action),
    trunnion_carried=fields.text("Carried", "Which of its own curves play beside the baked ones"),
)


def register() -> None:
    _register_parts()
    _register_objects()


def unregister() -> None:
    _unregister_objects()
    _unregister_parts()
