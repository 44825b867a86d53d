"""What a bake leaves on objects and bones. See `storage.store` and `animation.stash`."""

import bpy

from . import fields
from .reference import PART_TYPES

register, unregister = fields.together(
    fields.attach(
        PART_TYPES,
        trunnion_motion=fields.pointer("Motion", "Holds the simulated motion", bpy.types.Text),
        trunnion_baked_as=fields.text("Baked As", "This part's name in the simulated motion"),
        trunnion_stash=fields.text("Stash", "The values that the baked keys displace"),
        trunnion_space=fields.text("Space", "What the baked keys are relative to"),
        trunnion_anchor=fields.pointer("Anchor", "The moving parent in that", bpy.types.Object),
        trunnion_moved=fields.text("Moved", "How the part has been moved since its bake"),
        trunnion_set_keys=fields.text("Set Keys", "The user's keys, until it is made Animated"),
    ),
    fields.attach(
        [bpy.types.Object],
        trunnion_own_action=fields.pointer(
            "Own Action", "Restored by Clear Bake", bpy.types.Action
        ),
        trunnion_origin=fields.text("Origin", "Where a body and its shape last were"),
        trunnion_carried=fields.text(
            "Carried", "Which of its own curves play beside the baked ones"
        ),
    ),
)
