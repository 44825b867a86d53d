"""The one place where Blender's events come in. They only note what has changed: timers work."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..host import idle, memory, versioning
from . import live, measures, scaling, status


@persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    if depsgraph.mode == "RENDER" or status.is_surveying():
        return
    status.outdate()
    for update in depsgraph.updates if memory.shapes or memory.tints else ():
        if update.is_updated_geometry:
            memory.shapes.pop(update.id.original.session_uid, None)
            memory.tints.pop(update.id.original.session_uid, None)
    if not scaling.is_paused():
        live.note_update(scene, scaling.after_update(scene, depsgraph))


@persistent
def _before_replacing(*_: Any) -> None:
    """Work in progress holds objects, which Undo and loading replace."""
    live.drop()
    status.outdate()
    status.note_failure(None)
    measures.forget()
    memory.forget()


@persistent
def _after_undo(*_: Any) -> None:
    live.note_replaced(by_undo=True)


@persistent
def _after_load(*_: Any) -> None:
    status.forget()
    for scene in bpy.data.scenes:
        versioning.migrate(scene)
    live.note_replaced(by_undo=False)


def _handlers() -> list[tuple[Any, Any]]:
    on = bpy.app.handlers
    return [
        (on.depsgraph_update_post, _after_update),
        *((at, _before_replacing) for at in (on.undo_pre, on.redo_pre, on.load_pre)),
        *((at, _after_undo) for at in (on.undo_post, on.redo_post)),
        (on.load_post, _after_load),
    ]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    idle.stop_all()
    _before_replacing()
    for handlers, handler in _handlers():
        handlers.remove(handler)
