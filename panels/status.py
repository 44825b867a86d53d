"""The status line, and the buttons that add elements."""

from typing import Any

from ..scene import status
from .base import Panel, draw_problem, draw_text

MOST_SHOWN = 3
ELEMENTS = {
    "spring": "MOD_SCREW",
    "coupler": "PREFERENCES",
    "bushing": "MESH_TORUS",
    "force": "FORCE_FORCE",
    "goal": "TRACKER",
    "probe": "EMPTY_AXIS",
    "contact": "MOD_PHYSICS",
    "curve_joint": "CON_FOLLOWPATH",
}


def counted(count: int, one: str, many: str = "") -> str:
    """In one piece when the line wraps."""
    return f"{count} {one if count == 1 else many or one + 's'}".replace(" ", "\N{NO-BREAK SPACE}")


class TRUNNION_PT_status(Panel):
    bl_label = "Mechanism"
    bl_order = 0

    def fill(self, layout: Any, context: Any) -> None:
        found = status.current(context.scene)
        if found and not (found.bodies or found.problems):
            draw_text(layout, context, "Select the parts that move, and press Add Body", "INFO")
        elif found:
            _draw_status(layout, context, found)
        column = layout.column(align=True)
        column.operator("trunnion.add_body", icon="MESH_CUBE")
        if context.active_object and context.active_object.type == "ARMATURE":
            column.operator("trunnion.mechanism_from_armature", icon="ARMATURE_DATA")
        grid = column.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        for kind, icon in ELEMENTS.items():
            grid.operator(f"trunnion.add_{kind}", icon=icon)


def _draw_status(layout: Any, context: Any, found: status.Status) -> None:
    counts = [counted(found.bodies, "body", "bodies")]
    if found.checked and not found.problems:
        counts.append(counted(found.freedoms, "degree of freedom", "degrees of freedom"))
        counts.append(counted(found.loops, "loop"))
    if found.problems:
        counts.append(counted(len(found.problems), "problem"))
    draw_text(layout, context, ", ".join(counts), "ERROR" if found.problems else "CHECKMARK")
    if not found.checked:
        layout.operator("trunnion.check", icon="VIEWZOOM")
    for message, names in found.problems[:MOST_SHOWN]:
        draw_problem(layout, context, message, names)
    quiet = layout.column()
    quiet.active = False
    for note in found.notes[:MOST_SHOWN]:
        draw_text(quiet, context, note, "INFO")


CLASSES = (TRUNNION_PT_status,)
