"""Blender's idle time, in which keys and the status are brought up to date."""

from typing import Any

import bpy

QUIET_SECONDS = 0.2
SLICE_SECONDS = 0.02
# While these run, the scene is halfway through a change or is being rendered.
BUSY_OPERATORS = ("TRANSFORM_OT", "TRUNNION_OT", "RENDER_OT_opengl")


def is_rendering() -> bool:
    return bpy.app.is_job_running("RENDER") or bpy.context.window_manager.is_interface_locked


def is_busy() -> bool:
    """Whether the scene must be left alone for now."""
    windows: Any = bpy.context.window_manager.windows
    running = (each.bl_idname for window in windows for each in window.modal_operators)
    is_editing = bpy.context.mode.startswith("EDIT")
    return is_rendering() or is_editing or any(name.startswith(BUSY_OPERATORS) for name in running)


def is_playing() -> bool:
    return any(each.screen.is_animation_playing for each in bpy.context.window_manager.windows)


def redraw(only_sidebar: bool = False) -> None:
    areas = (area for each in bpy.context.window_manager.windows for area in each.screen.areas)
    for area in (area for area in areas if area.type == "VIEW_3D"):
        for region in area.regions:
            if region.type == "UI" or not only_sidebar:
                region.tag_redraw()
