"""The status line: what the rig is, and what is wrong with it."""

from typing import Any

from ..scene.session import status
from .base import Panel, draw_problem, draw_text

MOST_SHOWN = 3

STARTING = "Select the parts that move, and press Add Body or Detect Joints"
REVIEWING = "Check the proposals, and press Add Joints"


def counted(count: int, one: str, many: str = "") -> str:
    """In one piece when the line wraps."""
    return f"{count} {one if count == 1 else many or one + 's'}".replace(" ", "\N{NO-BREAK SPACE}")


class TRUNNION_PT_status(Panel):
    bl_label = "Mechanism"
    bl_order = 0

    def fill(self, layout: Any, context: Any) -> None:
        found = status.current(context.scene)
        if found and not (found.bodies or found.problems):
            is_reviewing = context.scene.trunnion_review.rows
            draw_text(layout, context, REVIEWING if is_reviewing else STARTING, "INFO")
        elif found:
            _draw_status(layout, context, found)


def _draw_status(layout: Any, context: Any, found: Any) -> None:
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
