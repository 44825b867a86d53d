"""The one place where Blender's events and changes of settings come in."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..host import events, memory, versioning
from ..host.memory import activity
from . import measures, timer
from .live import Live
from .status import Surveying


@persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    if depsgraph.mode == "RENDER" or activity.is_surveying:
        return
    for each in Surveying.every():  # scenes may share objects
        each.outdate()
    for update in depsgraph.updates if memory.shapes or memory.tints else ():
        if update.is_updated_geometry:
            memory.shapes.pop(update.id.original.session_uid, None)
            memory.tints.pop(update.id.original.session_uid, None)
    if activity.is_muted:
        return
    if scene.is_property_set("trunnion_scaling"):
        is_own, activity.expects_own_update = activity.expects_own_update, False
        if not is_own and any(map(_may_move_things, depsgraph.updates)):
            memory.forget_sampled()
    Live.of(scene).note_update(scene)


def _may_move_things(update: Any) -> bool:
    moved = update.is_updated_transform or update.is_updated_geometry
    return moved or isinstance(update.id, bpy.types.Action)


@persistent
def _before_replacing(*_: Any) -> None:
    for each in timer.Task.every():
        each.drop()
    memory.forget()


@persistent
def _after_undo(*_: Any) -> None:
    for scene in bpy.data.scenes:
        Live.of(scene).note_edit(scene, by_undo=True)


@persistent
def _after_load(*_: Any) -> None:
    memory.tasks.clear()
    for scene in bpy.data.scenes:
        versioning.migrate(scene)
        Live.of(scene).note_edit(scene)


def _edited(settings: Any, context: Any) -> None:
    """Any setting has changed. Blender reports few of them to handlers."""
    for scene in () if activity.is_muted else bpy.data.scenes:
        Live.of(scene).note_edit(scene)


def _live_switched(settings: Any, context: Any) -> None:
    Live.of(settings.id_data).drop()
    _edited(settings, context)


def _scaling_changed(settings: Any, context: Any) -> None:
    """At once, so that the keys are in the undo step of a slider's drag."""
    from ..bake.pipeline import rescale

    owner = settings.id_data
    if isinstance(owner, bpy.types.Scene):
        rescale(owner)
    elif settings.listed and (scenes := owner.users_scene):
        rescale(context.scene if context.scene in scenes else scenes[0])


def _reference_changed(reference: Any, context: Any) -> None:
    from ..animation.riding import follow_reference

    follow_reference(context.scene, reference)


def _handlers() -> list[tuple[Any, Any]]:
    on = bpy.app.handlers
    return [
        (on.depsgraph_update_post, _after_update),
        *((at, _before_replacing) for at in (on.undo_pre, on.redo_pre, on.load_pre)),
        *((at, _after_undo) for at in (on.undo_post, on.redo_post)),
        (on.load_post, _after_load),
    ]


def register() -> None:
    events.listeners |= {
        "edit": _edited,
        "live": _live_switched,
        "scaling": _scaling_changed,
        "reference": _reference_changed,
        "measure": lambda settings, _: measures.Measuring.of(settings.id_data).outdate(),
        "reports": lambda entry, _: getattr(measures.result_of(entry), "reports", []),
    }
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    timer.stop()
    memory.tasks.clear()
    memory.forget()
    for handlers, handler in _handlers():
        handlers.remove(handler)
