"""See-through copies that show other takes beside the one that plays, scaled as it is."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...solver.spatial.poses import placed_points, rigid
from ..animation.sampling import true_matrices
from ..host.parts import Part
from ..host.slices import finished
from ..keys.shot import Shot, moved, shot_of_take
from ..shapes.meshes import evaluated_meshes
from . import apply, extras, ghost

KIND = "TAKE"
COLORS = ((0.9, 0.35, 0.03, 0.3), (0.1, 0.7, 0.15, 0.3), (0.65, 0.15, 0.8, 0.3))


def with_take_ghosts(scene: Any, shot: Shot) -> Shot:
    """Makes the ghosts that are missing, and removes those that are no longer wanted."""
    known = {each.get("of"): each for each in extras.find(scene, KIND)}
    tracks = dict(shot.tracks)
    for index, take in enumerate(scene.trunnion_takes.entries):
        if not take.ghost:
            continue
        shown = finished(apply.scale(scene, shot_of_take(scene, take))).shot
        riders = _riders(scene, shown)
        rest = true_matrices(scene, [*riders, *riders.values()], [scene.frame_start])
        for part, body in riders.items():
            key = f"{take.identifier} {part.name}"
            made = known.pop(key, None) or _ghost(scene, part, key, take.name, index, rest[part][0])
            offset = np.linalg.pinv(rest[body][0]) @ _unscaled(rest[part][0])
            tracks[Part(made)] = moved(np.eye(4), shown.tracks[body], offset)
    extras.remove(scene, KIND, list(known.values()))
    return replace(shot, tracks=tracks)


def _riders(scene: Any, shot: Shot) -> dict[Part, Part]:
    """Each object that renders, with the keyed part that it is or rides on."""
    bodies = {part for baked in shot.baked for part in baked.rig.bodies.values()} & {*shot.tracks}
    drawn = (
        part for part in ghost.drawn_parts(scene) if not part.object.constraints or part in bodies
    )
    found = {part: next((p for p in part.lineage() if p in bodies), None) for part in drawn}
    return {part: body for part, body in found.items() if body}


def _unscaled(X: np.ndarray) -> np.ndarray:
    return rigid(X[None])[0]


def _ghost(scene: Any, part: Part, key: str, take: str, index: int, rest: np.ndarray) -> Any:
    (mesh,), back = evaluated_meshes(scene, [part.object]), np.linalg.inv(_unscaled(rest))
    shape, color = bpy.data.meshes.new(f"{part.name} {take}"), COLORS[index % len(COLORS)]
    shape.from_pydata(placed_points(back, mesh.vertices), [], mesh.triangles.tolist())
    shape.materials.append(extras.material(f"Take {index % len(COLORS) + 1}", color))
    made = extras.add(scene, KIND, shape.name, shape)
    made["of"], made.color = key, color
    return made
