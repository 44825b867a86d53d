"""Has Blender evaluate the user's own animation, for what cannot be read from F-curves."""

import math
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import bpy

from .keys.actions import lifted
from .memory import stepped
from .parts import Part

if TYPE_CHECKING:
    import numpy as np


_passes: Counter[str] = Counter()


def passes() -> int:
    """How many times the scene has been stepped through."""
    return _passes.total()


def forget() -> None:
    """Drop the matrices kept from earlier stepping."""
    stepped.clear()


@contextmanager
def true_scene(scene: bpy.types.Scene, objects: Iterable[Any] = ()) -> Iterator[None]:
    """The scene without its bake, and with `objects` evaluated even if they are hidden."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        with lifted(scene.objects), revealed(scene, objects):
            yield
    finally:
        scene.frame_set(frame, subframe=subframe)


@contextmanager
def revealed(scene: bpy.types.Scene, objects: Iterable[Any]) -> Iterator[None]:
    """Blender does not evaluate an object that is disabled, or in a disabled collection."""
    objects = set(objects)
    shown = set(_enabled_objects(bpy.context.view_layer.layer_collection)) if objects else set()
    with ExitStack() as undo:
        for each in objects:
            if each.hide_viewport and not each.library:
                each.hide_viewport = False
                undo.callback(setattr, each, "hide_viewport", True)
            if each not in shown:
                scene.collection.objects.link(each)
                undo.callback(scene.collection.objects.unlink, each)
        yield


def stepping(
    scene: bpy.types.Scene, frames: Iterable[float], objects: Iterable[Any] = ()
) -> Generator[Any, None, None]:
    """The evaluated true scene at each frame."""
    _passes[scene.name] += 1
    frames = list(frames)
    with true_scene(scene, objects):
        world = scene.rigidbody_world
        if world and world.enabled and not world.point_cache.is_baked and frames:
            # Blender's own simulation advances only by whole frames, from its start.
            for whole in range(world.point_cache.frame_start, math.ceil(max(frames)) + 1):
                scene.frame_set(whole)
        for frame in frames:
            scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))
            yield bpy.context.evaluated_depsgraph_get()


def stepped_matrices(
    scene: bpy.types.Scene, parts: list[Part], frames: "np.ndarray"
) -> dict[Part, "np.ndarray"]:
    import numpy as np

    keys = {part: (part.key, frames.tobytes()) for part in parts}
    missing: dict[Part, list[Any]] = {part: [] for part in parts if keys[part] not in stepped}
    if missing:
        for depsgraph in stepping(scene, frames.tolist(), (part.object for part in missing)):
            for part, found in missing.items():
                found.append(Part(part.object.evaluated_get(depsgraph), part.bone).matrix_world)
        stepped.update({keys[part]: np.array(found) for part, found in missing.items()})
    return {part: stepped[key] for part, key in keys.items()}


def _enabled_objects(layer: Any) -> Iterator[Any]:
    if not (layer.exclude or layer.collection.hide_viewport):
        yield from layer.collection.objects
        for child in layer.children:
            yield from _enabled_objects(child)
