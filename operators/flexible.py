"""The button that makes a bone chain an elastic beam."""

import bpy

from ..scene.host.parts import selected_parts
from .base import Operator


class TRUNNION_OT_make_flexible(Operator):
    bl_idname = "trunnion.make_flexible"
    bl_label = "Make Flexible"
    bl_description = (
        "Make the selected chain of bones an elastic beam. One bone stands for its whole chain"
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        chosen = context.mode == "POSE" and selected_parts(context)
        return None if chosen else "Select a chain of bones in Pose Mode"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        bones = sorted(selected_parts(context), key=lambda part: len(list(part.lineage())))
        api.make_flexible(bones[0].owner, bones[-1].owner if len(bones) > 1 else None)


CLASSES = (TRUNNION_OT_make_flexible,)
