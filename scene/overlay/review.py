"""Colours the rigid groups that Detect Joints proposes, rocks the chosen one, and shows a clash."""

from colorsys import hsv_to_rgb
from typing import Any

import bpy

from ..shapes.glyphs import Color
from .tinting import tint

GROUND: Color = (0.5, 0.55, 0.6, 0.25)
CLASHING: Color = (1.0, 0.25, 0.1, 0.14)
GOLDEN = 0.381966  # of the colour wheel, so that no two groups look alike


def group_colors(settings: Any) -> dict[Any, Color]:
    groups = {
        p: g
        for row in settings.rows
        if row.use
        for p, g in zip((row.a, row.b), row.groups, strict=True)
        if p
    }
    still = groups.get(settings.ground)
    return {
        part: GROUND if group == still else (*hsv_to_rgb(group * GOLDEN % 1.0, 0.85, 1.0), 0.55)
        for part, group in groups.items()
    }


def draw() -> None:
    context: Any = bpy.context
    settings = context.scene.trunnion_review
    if not (context.space_data.overlay.show_overlays and context.scene.trunnion_overlay.show):
        return
    if 0 <= settings.clash < len(settings.clashes):
        row = settings.clashes[settings.clash]
        if context.scene.frame_current == row.frame:
            tint(context, dict.fromkeys((row.a, row.b), CLASHING), in_front=True)
    if settings.rows:
        from ..tools.assemblies import rocking

        colors, now = group_colors(settings), rocking.displacements()
        tint(context, colors)
        # Most of what moves is inside its housing.
        moves = {each: now[each.name_full] for each in colors if each.name_full in now}
        if 0 <= settings.active < len(settings.rows):
            row = settings.rows[settings.active]
            shown = moves or [each for each in (row.a, row.b) if colors.get(each, GROUND) != GROUND]
            faint = {e: (*(colors[e] if colors[e] != GROUND else CLASHING)[:3], 0.3) for e in shown}
            tint(context, faint, moves, in_front=True)
