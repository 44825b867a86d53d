"""The one place where Blender's events and changes of settings come in."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..animation.actions import is_taken, plays_bake
from ..bake import applying
from ..host import collector, events, idle, memory, versioning
from ..host.memory import activity
from ..host.parts import RUNS, Owner, Part
from . import measures, reviewing, timer, vibrating
from .live import Live
from .status import Surveying


@persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    # Merely drawing a button that sets an operator's property gives an update with nothing in it.
    if depsgraph.mode == "RENDER" or activity.is_surveying or not depsgraph.updates:
        return
    for each in Surveying.every():  # scenes may share objects
        each.outdate()
    for update in depsgraph.updates if memory.shapes or memory.tints else ():
        if update.is_updated_geometry:
            memory.shapes.pop(update.id.original.session_uid, None)
            memory.tints.pop(update.id.original.session_uid, None)
    updated = {update.id.original for update in depsgraph.updates}
    if not activity.is_muted and memory.selected_empties and applying.put_back(updated):
        events.update_own()
    applying.watch(depsgraph.view_layer)
    for each in filter(_has_own_axes, updated):
        from ..bake.edits import follow_origin

        follow_origin(each)
    was_scaling, activity.has_rescaled = activity.has_rescaled, False
    if activity.is_muted:
        return
    has_keys = any(isinstance(each, bpy.types.Action) for each in updated)
    has_moved = any(u.is_updated_transform or u.is_updated_geometry for u in depsgraph.updates)
    if has_keys or (has_moved and not was_scaling):
        memory.forget_sampled()
    Live.of(scene).note_update(scene, set() if was_scaling and not has_keys else updated)


@persistent
def _before_frame(scene: Any, _depsgraph: Any) -> None:
    """A script may edit and then change frame, with no update between to report it."""
    activity.has_rescaled = False
    if activity.is_muted or idle.is_rendering() or idle.is_playing():
        return
    memory.untouched.clear()
    for part, mode in list(memory.keyed_modes.items()):
        with suppress(ReferenceError):
            if part.owner.rotation_mode != mode and plays_bake(part.object):
                from ..bake.edits import take_in_mode

                take_in_mode(scene, part, memory.keyed_modes.pop(part))


@persistent
def _after_frame(_scene: Any, depsgraph: Any) -> None:
    if depsgraph.mode != "RENDER" and memory.selected_empties:
        applying.watch(depsgraph.view_layer)


def _has_own_axes(each: Any) -> bool:
    """Whether it is an unbaked body with settings or takes that depend on its origin and axes."""
    if getattr(each, "trunnion_role", "") != "BODY" or is_taken(each) or each.library:
        return False
    settings = each.trunnion_body
    return bool(
        settings.use_centre or settings.use_inertia or settings.use_start or each.trunnion_takes
    )


@persistent
def _before_replacing(*_: Any) -> None:
    for each in timer.Task.every():
        each.drop()
    memory.forget()
    memory.selected_empties.clear()


@persistent
def _after_undo(*_: Any) -> None:
    for scene in bpy.data.scenes:
        Live.of(scene).note_edit(scene, by_undo=True)
    if memory.applied:
        applying.put_back_again(bpy.context.scene)
    if memory.taken_in and any(map(is_taken, bpy.context.scene.objects)):
        from ..bake.edits import after_undo

        after_undo(bpy.context.scene)


@persistent
def _after_load(*_: Any) -> None:
    collector.thaw()
    memory.tasks.clear()
    memory.responses.clear()
    memory.taken_in.clear()
    memory.applied.clear()
    for scene in bpy.data.scenes:
        versioning.migrate(scene)
        if any(map(is_taken, scene.objects)):
            from ..bake.edits import note_old_bakes

            note_old_bakes(scene)
        Live.of(scene).note_edit(scene)


def _edited(settings: Any, context: Any) -> None:
    """Any setting has changed. Blender reports few of them to handlers."""
    if not isinstance(settings, bpy.types.PropertyGroup | Owner):  # an operator's, set by a panel
        return
    if _has_own_axes(each := settings.id_data) and not each.trunnion_origin:
        each.update_tag()  # for `follow_origin` to hear of it
    for scene in () if activity.is_muted else bpy.data.scenes:
        Live.of(scene).note_edit(scene)


def _animated_switched(settings: Any, context: Any) -> None:
    if is_taken(settings.id_data) and not activity.is_muted:
        from ..bake.edits import catch_up

        catch_up(context.scene)
    _edited(settings, context)


def _ghost_switched(take: Any, context: Any) -> None:
    from ..bake.pipeline import rewrite

    if not activity.is_muted:
        rewrite(take.id_data)


def _picture_switched(settings: Any, context: Any) -> None:
    from ..bake.pipeline import rewrite

    for scene in () if activity.is_muted else settings.id_data.users_scene:
        if any(map(is_taken, scene.objects)):
            rewrite(scene)


def _frequencies(settings: Any, context: Any) -> list[float]:
    from ..rig.solid_modes import frequencies

    return frequencies(settings, context.scene)


def _run_changed(settings: Any, context: Any) -> None:
    from ..bake.pipeline import relay

    run = Part(settings.id_data)
    for scene in run.object.users_scene if run.role in RUNS and not activity.is_muted else ():
        relay(scene, run)
    _edited(settings, context)


def _live_switched(settings: Any, context: Any) -> None:
    Live.of(settings.id_data).drop()
    collector.thaw()
    _edited(settings, context)


def _scaling_changed(settings: Any, context: Any) -> None:
    """At once, so that the keys are in the undo step of a slider's drag."""
    from ..bake.pipeline import rescale
    from ..scaling.digest import plain_settings

    owner = settings.id_data
    is_scene = isinstance(owner, bpy.types.Scene)
    if activity.is_muted or not (
        scenes := [owner] if is_scene else settings.listed and owner.users_scene
    ):
        return
    typed = plain_settings(settings)
    rescale(context.scene if context.scene in scenes else scenes[0])
    with events.muted():  # a keyed value has been evaluated anew, but is yet to be keyed
        for name, value in plain_settings(settings).items():
            if value != typed[name]:
                setattr(settings, name, typed[name])
    activity.has_rescaled = True
    owner.update_tag()  # so that a report does come, and no later edit is taken for it


def _scale_changed(settings: Any, context: Any) -> None:
    from ..rig.sizes import share_scale

    if not activity.is_muted:
        with events.muted():
            share_scale(context.scene, settings)
    _edited(settings, context)


def _reference_changed(reference: Any, context: Any) -> None:
    from ..animation.riding import follow_reference

    follow_reference(context.scene, reference)


def _unless_muted(listener: Any) -> events.Listener:
    return lambda settings, _: None if activity.is_muted else listener(settings)


def _handlers() -> list[tuple[Any, Any]]:
    on = bpy.app.handlers
    return [
        (on.depsgraph_update_post, _after_update),
        *((at, _before_replacing) for at in (on.undo_pre, on.redo_pre, on.load_pre)),
        *((at, _after_undo) for at in (on.undo_post, on.redo_post)),
        (on.frame_change_pre, _before_frame),
        (on.frame_change_post, _after_frame),
        (on.load_post, _after_load),
    ]


def register() -> None:
    events.listeners |= {
        "edit": _edited,
        "animated": _animated_switched,
        "frequencies": _frequencies,
        "ghost": _ghost_switched,
        "picture": _picture_switched,
        "live": _live_switched,
        "scaling": _scaling_changed,
        "reference": _reference_changed,
        "measure": lambda settings, _: measures.Measuring.of(settings.id_data).outdate(),
        "reports": lambda entry, _: getattr(measures.result_of(entry), "reports", []),
        "run": _run_changed,
        "scale": _scale_changed,
        "review": _unless_muted(reviewing.changed),
        "mode": _unless_muted(vibrating.chosen),
        "loop": _unless_muted(vibrating.tuned),
        "rock": _unless_muted(reviewing.chosen),
        "clash": _unless_muted(reviewing.clash_chosen),
    }
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    timer.stop()
    collector.thaw()
    memory.tasks.clear()
    memory.forget()
    for handlers, handler in _handlers():
        handlers.remove(handler)
