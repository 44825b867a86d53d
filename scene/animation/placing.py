"""Poses objects and bones from world matrices, without keys."""

from collections.abc import Generator, Mapping
from contextlib import ExitStack, closing
from typing import Any

import bpy
import numpy as np

from ..host.parts import Part
from . import rotation, stash, transforms
from .sampling import Animation, Poses, Track
from .stepping import evaluated_matrix, stepping


def place(
    scene: bpy.types.Scene, matrices: Mapping[Part, np.ndarray], frame: float | None = None
) -> None:
    """Set location and rotation, whatever the parents, deltas and rotation modes.

    Keyed parents are taken as on `frame`, or else at the playhead.
    """
    stacks = {part: np.asarray(matrix, dtype=float)[None] for part, matrix in matrices.items()}
    tracks = {part: lambda _, stack=stack: stack for part, stack in stacks.items()}
    frame = scene.frame_current + scene.frame_subframe if frame is None else frame
    poses = Poses(Animation(scene), frame, tracks, lambda part: np.array(part.matrix_world))
    found = {}
    for part, X in stacks.items():
        basis = part, poses.channels(part), transforms.basis_of(part, poses, X)
        found[part] = transforms.to_local(part.owner.rotation_mode, [basis])
    for part, local in found.items():
        part.owner.location = local.location[0]
        mode = part.owner.rotation_mode
        near = np.array(getattr(part.owner, name := transforms.rotation_channel(mode)))
        setattr(part.owner, name, rotation.channel_values(mode, local.rotation, near))


def posed_steps(
    scene: Any, tracks: Mapping[Part, Track], frames: np.ndarray, objects: list[Any]
) -> Generator[Any, None, None]:
    """The depsgraph at each of these true frames, with the parts in `tracks` following those."""

    def posing(at: list[float]) -> Generator[float, None, None]:
        poses = {part: track(np.array(at, dtype=float)) for part, track in tracks.items()}
        channels = {part: stash.present(part, stash.POSE) for part in tracks}
        try:
            for row, frame in enumerate(at):
                place(scene, {part: matrices[row] for part, matrices in poses.items()}, frame)
                yield frame
        finally:
            for part, values in channels.items():
                stash.apply(part, values)

    steps, animation = stepping(scene, frames.tolist(), objects, posing), Animation(scene)
    # A change of frame plays a part's own keys over its pose, and moves a constrained parent.
    above = {each for part in tracks for each in part.lineage()}
    if all(map(animation.is_still, tracks)) and not any(map(animation.is_indirect, above)):
        return steps
    shape = (len(frames), 4, 4)
    return reposed(scene, steps, {p: np.broadcast_to(X(frames), shape) for p, X in tracks.items()})


def reposed(
    scene: Any, steps: Generator[Any, None, None], matrices: Mapping[Part, np.ndarray]
) -> Generator[Any, None, None]:
    """Each of the `steps`, with these parts at their rows, whatever else animates them."""
    animation = Animation(scene)
    with closing(steps):
        for row, _ in enumerate(steps):
            with ExitStack() as undo:
                for part in matrices:
                    undo.callback(stash.apply, part, stash.present(part, stash.POSE))
                    for holder, silent in animation.rivals(part, stash.POSE).items():
                        undo.callback(stash.apply, holder, stash.present(holder, silent))
                        stash.apply(holder, silent)
                bpy.context.view_layer.update()  # it may play the keys again
                place(scene, {part: X[row] for part, X in matrices.items()})
                yield bpy.context.evaluated_depsgraph_get()


def posed_matrices(
    scene: Any, tracks: Mapping[Part, Track], parts: list[Part], frames: np.ndarray
) -> dict[Part, np.ndarray]:
    """The world matrices of `parts` in those steps."""
    steps = posed_steps(scene, tracks, frames, [part.object for part in parts])
    rows = [[evaluated_matrix(part, step) for part in parts] for step in steps]
    return dict(zip(parts, np.swapaxes(rows, 0, 1), strict=True))
