"""Simulating the scene into keys, and taking them away again."""

from collections.abc import Generator, Iterable
from typing import Any

import bpy

from ..scene import baking, restarting, survey
from ..scene.keys.warnings import samples_per_frame
from ..scene.parts import Owner
from ..scene.properties.simulation import settings_of
from . import arguments

__all__ = ["bake", "clear_bake", "export_options", "is_outdated", "reset_start", "start_from"]

Selection = Owner | Iterable[Owner] | None


def bake(parts: Selection = None, *, until_failure: bool = False) -> list[str]:
    """Simulate the frame range, apply scaling and write keys. Returns notes for the user.

    With `parts`, only their mechanisms are simulated. A run that fails midway changes nothing,
    unless `until_failure` asks for the motion up to there.
    """
    slices = bake_in_slices(parts, until_failure=until_failure)
    while True:
        try:
            next(slices)
        except StopIteration as finished:
            return finished.value


def bake_in_slices(
    parts: Any = None, *, until_failure: bool = False
) -> Generator[float, None, list[str]]:
    """`bake`, yielding the share done. Dropping it midway leaves the scene as it was."""
    notes = yield from baking.bake_in_slices(
        bpy.context.scene, arguments.parts(parts), until_failure
    )
    bpy.context.view_layer.update()
    return notes


def clear_bake(parts: Selection = None) -> None:
    """Restore the rest pose and the user's animation: of all, or of the mechanisms of `parts`."""
    baking.clear(bpy.context.scene, arguments.parts(parts))
    bpy.context.view_layer.update()


def is_outdated() -> bool:
    """Whether the rig has changed since it was baked."""
    bpy.context.view_layer.update()
    return survey.is_outdated(bpy.context.scene)


def start_from(frame: float | None = None) -> None:
    """Make the baked positions and speeds on a frame (default: the last) the next bake's start."""
    restarting.start_from(bpy.context.scene, arguments.optional_number(frame, "frame"))


def reset_start() -> None:
    """Start every body and joint from the rest pose, with no given speeds."""
    restarting.reset(bpy.context.scene)


def export_options(format: str) -> dict[str, Any]:
    """Arguments for Blender's "gltf" or "fbx" exporter that give the bake as one clip."""
    if arguments.choice(format, "format", ["gltf", "fbx"]) == "gltf":
        return {"export_animation_mode": "SCENE", "export_anim_scene_split_object": False}
    return {
        "bake_anim_use_all_actions": False,
        "bake_anim_use_nla_strips": False,
        "bake_anim_simplify_factor": 0.0,
        "bake_anim_step": 1 / samples_per_frame(settings_of(bpy.context.scene).fastest_turn),
    }
