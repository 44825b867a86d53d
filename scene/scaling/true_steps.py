"""Steps through the shot with everything, simulated bodies too, in its true pose."""

import math
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

from ..animation import stash
from ..animation.placing import place
from ..animation.sampling import Track
from ..animation.stepping import true_scene
from ..host.modifiers import SIMULATIONS
from ..host.parts import Part

if TYPE_CHECKING:
    from .study import Study


def true_steps(study: "Study", objects: list[Any]) -> Generator[Any, None, None]:
    """The depsgraph at each frame on show, with `objects` evaluated."""
    scene, frames = study.scene, study.true_frames(study.frames)
    with true_scene(scene, objects), _channels_kept(list(study.bodies)):
        # Blender's own simulations advance only by whole frames, from their start.
        starts = [cache.frame_start for each in objects for cache in _unbaked_caches(each)]
        if starts:
            last = math.ceil(frames[-1]) if study.slowed else scene.frame_start - 1
            for _ in _steps(scene, study.true_tracks, np.arange(min(starts), last + 1.0)):
                pass
        yield from _steps(scene, study.true_tracks, frames)


def posed_steps(
    scene: Any, tracks: Mapping[Part, Track], frames: np.ndarray, objects: list[Any]
) -> Iterator[Any]:
    """The depsgraph at each of these true frames, with the parts in `tracks` following those."""
    with true_scene(scene, objects), _channels_kept(list(tracks)):
        yield from _steps(scene, tracks, frames)


def posed_matrices(
    scene: Any, tracks: Mapping[Part, Track], parts: list[Part], frames: np.ndarray
) -> dict[Part, np.ndarray]:
    """The world matrices of `parts` in those steps."""
    rows = [
        [np.array(Part(part.object.evaluated_get(step), part.bone).matrix_world) for part in parts]
        for step in posed_steps(scene, tracks, frames, [part.object for part in parts])
    ]
    return dict(zip(parts, np.swapaxes(rows, 0, 1), strict=True))


def _steps(scene: Any, tracks: Mapping[Part, Track], frames: np.ndarray) -> Iterator[Any]:
    poses = {part: track(frames) for part, track in tracks.items()}
    for row, frame in enumerate(frames.tolist()):
        place(scene, {part: matrices[row] for part, matrices in poses.items()})
        scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))
        yield bpy.context.evaluated_depsgraph_get()


def _unbaked_caches(mesh_object: Any) -> list[Any]:
    caches = [each.point_cache for each in mesh_object.modifiers if each.type in SIMULATIONS]
    return [cache for cache in caches if not cache.is_baked]


@contextmanager
def _channels_kept(parts: list[Part]) -> Iterator[None]:
    values = {part: stash.present(part, stash.POSE) for part in parts}
    try:
        yield
    finally:
        for part in parts:
            stash.apply(part, values[part])
