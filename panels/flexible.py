"""The material and section of the flexible part that holds the active bone."""

from typing import Any

from ..scene.host.parts import active_part
from ..scene.rig.chains import beam_of
from .base import Panel, draw_text


class TRUNNION_PT_flexible(Panel):
    bl_label = "Flexible Part"
    bl_order = 25
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.mode == "POSE" and context.active_pose_bone is not None

    def fill(self, layout: Any, context: Any) -> None:
        chain = beam_of(active_part(context))
        if not chain:
            layout.operator("trunnion.make_flexible", icon="MOD_SIMPLEDEFORM")
            return
        settings = chain[0].owner.trunnion_flexible
        layout.prop(settings, "enabled")
        layout.prop(settings, "segments")
        layout.prop(settings, "material")
        column = layout.column(align=True)
        column.prop(settings, "modulus")
        column.prop(settings, "density", text="Density (kg/m³)")
        layout.prop(settings, "section")
        column = layout.column(align=True)
        is_round = settings.section == "ROUND"
        column.prop(settings, "width", text="Diameter" if is_round else "Width")
        if not is_round:
            column.prop(settings, "height")
        column.prop(settings, "wall")
        layout.prop(settings, "damping")
        reach = f"From {chain[0].bone} to {chain[-1].bone}"
        draw_text(layout, context, f"{reach}. The section sets these bones' mass", "INFO")


CLASSES = (TRUNNION_PT_flexible,)
