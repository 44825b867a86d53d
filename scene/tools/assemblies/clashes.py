"""Which parts of a baked mechanism pass through each other."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....solver.assemblies.clashing import deepest
from ....solver.assemblies.touches import neighbours
from ....solver.errors import TrunnionError
from ....solver.geometry.mesh import SurfaceMesh
from ....solver.spatial.frames import as_vector
from ....solver.spatial.poses import affine_inverse
from ....solver.spatial.values import Vector
from ...animation import clock
from ...animation.sampling import Animation, Poses
from ...host.parts import Part
from ...host.slices import Slices
from ...keys.shot import Baked, true_shot
from ...properties.joint import joints
from ...shapes.helpers import without_helpers
from ...shapes.mass.bodies import has_mass
from ...shapes.nearness import Trees
from ...shapes.sources import sources_of

SLIGHT = 0.01  # of the smaller part's size: facets of a pin and its hole overlap by so much
STILL = 1e-5


@dataclass(frozen=True)
class Clash:
    a: Any
    b: Any
    frames: tuple[int, ...]
    depth: float  # m, at the worst
    frame: int  # on which it is worst
    point: Vector  # where, in the world on that frame


def find_clashes(scene: Any) -> Slices[list[Clash]]:
    """In the true motion, the deepest first. An overlap in the rest pose counts as meant."""
    baked = true_shot(scene).baked
    if not baked:
        raise TrunnionError("There is no baked motion to check: bake first")
    frames = np.arange(scene.frame_start, scene.frame_end + 1)
    true_frames = clock.true_clock(scene, clock.speeds(scene))(frames.astype(float))
    moved = {part: (each, name) for each in baked for name, part in each.rig.bodies.items()}
    objects, meshes = _solids(scene, moved)
    motions = {
        part: _displacements(*moved[part], true_frames)
        for part in {Part(e).body for e in objects} & moved.keys()
    }
    D = [motions.get(Part(each).body, np.eye(4)[None]) for each in objects]
    boxes = np.array([_swept(mesh, each) for mesh, each in zip(meshes, D, strict=True)]).reshape(
        -1, 2, 3
    )
    pairs, trees = neighbours(boxes, np.zeros(len(boxes))).tolist(), Trees(meshes)
    found = []
    for done, (a, b) in enumerate(pairs):
        yield done / len(pairs)
        relative = affine_inverse(D[b]) @ D[a]
        size = min(np.linalg.norm(np.ptp(meshes[each].vertices, axis=0)) for each in (a, b))
        if np.ptp(relative[:, :3] / (1.0, 1.0, 1.0, size), axis=0).max() < STILL:
            continue
        depths, points = deepest(
            meshes,
            a,
            b,
            np.concatenate([np.eye(4)[None], relative]),
            trees.nearest,
            trees.is_inside,
        )
        is_clash = depths[1:] > depths[0] + SLIGHT * size
        if is_clash.any():
            worst = int(depths[1:].argmax())
            point = (D[b][min(worst, len(D[b]) - 1)] @ [*points[worst + 1], 1.0])[:3]
            metres = next(
                moved[p][0].rig.scale for p in (Part(objects[n]).body for n in (a, b)) if p in moved
            )
            when = tuple(frames[is_clash].tolist())
            found.append(
                Clash(
                    objects[a],
                    objects[b],
                    when,
                    float(depths[worst + 1] * metres),
                    int(frames[worst]),
                    as_vector(point),
                )
            )
    return sorted(found, key=lambda each: -each.depth)


def _solids(scene: Any, moved: dict[Part, Any]) -> tuple[list[Any], list[SurfaceMesh]]:
    """What rides on the baked bodies, and the ground's objects that their joints name."""
    ends = (
        Part.referred(getattr(j.owner.trunnion_joint, end)) for j in joints(scene) for end in "ab"
    )
    grounds = {each for each in ends if each and not each.body}
    families = defaultdict(list)
    for each in filter(has_mass, scene.objects):
        body = Part(each).body
        if body in moved or (not body and not grounds.isdisjoint(Part(each).lineage())):
            families[body].append(each)
    chosen = [each for family in families.values() for each in without_helpers(family)]
    sources = sources_of(Poses(Animation(scene), scene.frame_start), chosen)
    solids = [
        (each.object, mesh) for each in sources if len((mesh := each.mesh.cleaned()).triangles)
    ]
    return [each for each, _ in solids], [mesh for _, mesh in solids]


def _displacements(baked: Baked, name: str, frames: np.ndarray) -> np.ndarray:
    return np.asarray(baked.track(name)(frames) @ np.linalg.pinv(baked.rig.rest[name]))


def _swept(mesh: SurfaceMesh, D: np.ndarray) -> np.ndarray:
    middle, halves = (
        0.5 * (mesh.vertices.max(axis=0) + mesh.vertices.min(axis=0)),
        0.5 * np.ptp(mesh.vertices, axis=0),
    )
    centres, reaches = D[:, :3, :3] @ middle + D[:, :3, 3], np.abs(D[:, :3, :3]) @ halves
    return np.array([(centres - reaches).min(axis=0), (centres + reaches).max(axis=0)])
