"""Which objects a selection stands for, and which curve among them is the path."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any

import numpy as np

from ....solver.errors import TrunnionError, listed
from ....solver.geometry.shells import Boxes
from ...animation.sampling import Poses
from ...host.parts import SHAPED, Part, scene_parts, with_role
from ...properties.joint import is_joint
from ...rig.paths import points_of
from ...rig.reader import Reader
from ...rig.sizes import joined_by
from ...shapes.sources import ON_MESH, Source, box_of, originals_of, sources_of
from .members import Duty, car_of, job_of

SHORTEST_PATH = 1.3  # lengths of the car: a shorter curve is a pipe or a seam
GAP = 0.03  # of their sizes: objects that are so near hang together


class Family:
    """Blender searches the whole file for each object's children."""

    def __init__(self, scene: Any) -> None:
        self._children: dict[Any, list[Any]] = defaultdict(list)
        for each in scene.objects:
            self._children[each.parent].append(each)

    def below(self, objects: Iterable[Any]) -> list[Any]:
        """These and their descendants."""
        found = dict.fromkeys(objects)
        waiting = list(found)
        while waiting:
            new = [each for each in self._children[waiting.pop()] if each not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return list(found)


def ancestors(each: Any) -> Iterator[Any]:
    while each := each.parent:
        yield each


def root_of(each: Any) -> Any:
    return [each, *ancestors(each)][-1]


def free_objects(scene: Any) -> list[Any]:
    """Those that are part of no car or other mechanism, and that stand where they are seen."""
    elements = [p for p in scene_parts(scene) if p.role not in {"", "BODY", "END"} or is_joint(p)]
    taken = {*elements, *(each for element in elements for each in joined_by(element))}
    taken |= {
        part for part in scene_parts(scene) if part.role == "END" or job_of(part) == Duty.CHASSIS
    }
    taken |= {Part(part.object) for part in taken}
    shapes = {bone.custom_shape for each in scene.objects if each.pose for bone in each.pose.bones}
    instanced = (each.instance_collection for each in scene.objects if each.instance_collection)
    originals = {each for collection in set(instanced) for each in collection.all_objects}
    patterns = (originals_of(each) for each in scene.objects if each.instance_type in ON_MESH)
    shapes.update(*patterns)
    return [
        each
        for each in sorted(scene.objects, key=lambda each: each.name_full)
        if each not in shapes and "trunnion_extra" not in each
        if each not in originals or each.visible_get()
        if taken.isdisjoint(Part(each).lineage()) and not _is_made(each)
    ]


def _is_made(each: Any) -> bool:
    return bool(car_of(Part(each)) and each.trunnion_member.is_made)


def neighbourhoods(rest: Poses, start: list[Source], objects: list[Any]) -> Iterator[list[Any]]:
    """Those that hang together with these meshes, as ever larger ones are let in.

    So a wheel leads to its body and the other wheels before it leads to the road and other cars.
    """
    placed = sources_of(rest, [each for each in objects if each.instance_type != "NONE"])
    corners = {each: [box_of(rest, each)] for each in objects if each.type in SHAPED}
    for source in placed:
        corners.setdefault(source.object, []).append(source.mesh.vertices)
    points = list(map(np.concatenate, corners.values()))
    boxes = Boxes(*(np.array([end(each, axis=0) for each in points]) for end in (np.min, np.max)))
    sizes = np.linalg.norm(boxes.sides, axis=1)
    boxes = Boxes(boxes.low - GAP * sizes[:, None], boxes.high + GAP * sizes[:, None])
    is_in = np.isin([each.name_full for each in corners], [s.object.name_full for s in start])
    is_tile = np.array(
        [np.ptp(each[:, 2]) < 0.1 * np.ptp(each[:, :2], axis=0).min() for each in points]
    )
    low, high = boxes[is_in].around()
    for reach in np.linalg.norm(high - low) * 2.0 ** np.arange(6):
        is_open = ~is_tile & boxes.within(low - reach, high + reach)
        while (is_new := is_open & ~is_in & boxes.touch(*boxes[is_in].around())).any():
            is_in |= is_new
        yield list(compress(corners, is_in))


def path_among(reader: Reader, objects: list[Any], model: list[Any], low: Any, high: Any) -> Any:
    """The curve that leads away from the box around the car, if there is one."""
    followed = {getattr(c, "target", None) for each in model for c in each.constraints}
    curves = [
        each for each in objects if each.type == "CURVE" and each not in followed.union(model)
    ]
    tools = {tool for each in curves for tool in (each.data.bevel_object, each.data.taper_object)}
    distances, length = {}, float(np.linalg.norm((high - low)[:2]))
    for curve in (each for each in curves if each not in tools):
        try:
            points = points_of(reader, curve)[0][:, :2] / reader.scale
        except TrunnionError:
            continue
        is_on_car = (points > low[:2] - 0.4 * length).all() and (
            points < high[:2] + 0.4 * length
        ).all()
        if not is_on_car or (np.ptp(points, axis=0).max() > SHORTEST_PATH * length):
            distances[curve] = (
                np.linalg.norm(points - 0.5 * (low + high)[:2], axis=1).min() / length
            )
    used = {each.owner.trunnion_driver.path for each in with_role(reader.scene, "DRIVER")}
    # A bare line goes before a kerb or a cable, and an unused one before another car's path.
    kinds = {
        each: (
            bool(each.data.bevel_depth or each.data.extrude or each.data.bevel_object),
            each in used,
        )
        for each in distances
    }
    best = sorted(
        (each for each in kinds if kinds[each] == min(kinds.values())), key=distances.__getitem__
    )
    if len(best) > 1 and distances[best[1]] < 2.0 * distances[best[0]] + 0.5:
        names = [each.name for each in best]
        raise TrunnionError(f"The car could follow {listed(names)}: select only one of them", names)
    return best[0] if best else None
