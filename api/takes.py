"""Keeping bakes under names, to switch between them and compare them."""

from typing import Any

import bpy

from ..scene.bake import takes
from ..scene.bake.changes import is_outdated
from ..scene.bake.edits import catch_up
from ..scene.session.live import Live
from ..solver.errors import TrunnionError

__all__ = ["keep_take", "remove_take", "show_take"]


def keep_take(name: str) -> Any:
    """Keep the bake and its settings, in place of any take of that name.

    Returns the take, whose switches `ghost` and `plot` show it beside the others.
    """
    if not (isinstance(name, str) and name.strip()):
        raise TrunnionError(f"A take needs a name, not {name!r}")
    catch_up(bpy.context.scene)
    return takes.keep(bpy.context.scene, name)


def show_take(name: str, *, settings: bool = False) -> list[str]:
    """Play a take, and with `settings` also bring back those that made it. Returns notes."""
    scene: Any = bpy.context.scene
    catch_up(scene)
    Live.of(scene).drop()
    notes = takes.show(scene, name, bool(settings))
    if (settings or scene.trunnion.live) and is_outdated(scene):
        scene.trunnion.live = False  # it would bake over the take at once
        if settings:
            notes.append(
                f"The rig is not as it was in {name!r}: parts, shapes or their keys differ"
            )
    return notes


def remove_take(name: str) -> None:
    """The bake on show stays, even if it is this take."""
    catch_up(bpy.context.scene)
    takes.remove(bpy.context.scene, name)
