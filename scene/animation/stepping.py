"""Has Blender evaluate the user's own animation, for what cannot be read from F-curves."""

import math
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import bpy

from ..host.idle import SLICE_SECONDS
from ..host.memory import stepped
from ..host.modifiers import SIMULATIONS
from ..host.parts import Part
from ..host.slices import PAUSE, Slices, defer, finished, may_defer
from .actions import lifted

if TYPE_CHECKING:
    import numpy as np

STEPPING_TO_SETUP = 3  # a slice steps at least so many times as long as lifting the bake took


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
def at_rest(scene: bpy.types.Scene) -> Iterator[None]:
    """The scene on its start frame, without its bake."""
    forget()
    with true_scene(scene):
        scene.frame_set(scene.frame_start)
        yield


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
    def read(part: Part, depsgraph: Any) -> Any:
        return Part(part.object.evaluated_get(depsgraph), part.bone).matrix_world

    readers = {part.key: partial(read, part) for part in parts}
    found = _sampled(scene, readers, frames, [part.object for part in parts])
    return {part: found[part.key] for part in parts}


def stepped_values(
    scene: bpy.types.Scene, owner: Any, path: str, frames: "np.ndarray"
) -> "np.ndarray":
    """Of any property of a data-block, a row a frame."""
    import numpy as np

    def read(depsgraph: Any) -> Any:
        return np.array(owner.evaluated_get(depsgraph).path_resolve(path), dtype=float).ravel()

    shown, key = [owner] if isinstance(owner, bpy.types.Object) else [], (path, owner.session_uid)
    found = _sampled(scene, {key: read}, frames, shown)[key]
    if not may_defer():  # only a reading is sure to end before the next edit
        del stepped[key, frames.tobytes()]
    return found


def _sampled(
    scene: bpy.types.Scene, readers: dict[Any, Any], frames: "np.ndarray", objects: list[Any]
) -> dict[Any, "np.ndarray"]:
    at = frames.tobytes()
    if missing := {key: read for key, read in readers.items() if (key, at) not in stepped}:
        if may_defer() and len(frames) > 1 and not _simulates(scene):
            defer(_steps(scene, missing, frames, objects, may_pause=True))
        finished(_steps(scene, missing, frames, objects, may_pause=False))
    return {key: stepped[key, at] for key in readers}


def _steps(
    scene: bpy.types.Scene,
    readers: dict[Any, Any],
    frames: "np.ndarray",
    objects: list[Any],
    may_pause: bool,
) -> Slices[None]:
    """In a pause, the scene is as the user had it."""
    import numpy as np

    rows: list[list[Any]] = []
    while len(rows) < len(frames):
        yield PAUSE
        started, until = time.monotonic(), math.inf
        with closing(stepping(scene, frames[len(rows) :].tolist(), objects)) as steps:
            for depsgraph in steps:
                rows.append([read(depsgraph) for read in readers.values()])
                now = time.monotonic()
                until = min(until, now + max(SLICE_SECONDS, STEPPING_TO_SETUP * (now - started)))
                if may_pause and now > until:
                    break
    for key, found in zip(readers, zip(*rows, strict=True), strict=True):
        stepped[key, frames.tobytes()] = np.array(found, dtype=float)


def _simulates(scene: bpy.types.Scene) -> bool:
    """Blender's own simulations must have their frames in order, with no others between."""
    world = scene.rigidbody_world
    modifiers = (modifier.type for each in scene.objects for modifier in each.modifiers)
    is_unbaked = world and world.enabled and not world.point_cache.is_baked
    return bool(is_unbaked) or not SIMULATIONS.isdisjoint(modifiers)


def _enabled_objects(layer: Any) -> Iterator[Any]:
    if not (layer.exclude or layer.collection.hide_viewport):
        yield from layer.collection.objects
        for child in layer.children:
            yield from _enabled_objects(child)
