"""Finds what a car is made of, and which way it faces, from its objects or bones."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...solver.errors import TrunnionError
from ...solver.geometry.mesh import Mesh
from ...solver.vehicle.axles import WheelShape, fit_wheel, sideways
from ..arrays import column
from ..mass.shapes import skeleton
from ..parts import SHAPED, Part, scene_parts
from ..reader import Reader, body_name
from ..rigging.meshes import evaluated_meshes

CALLIPER = re.compile(r"call?iper", re.IGNORECASE)
FRONT = re.compile(r"front|(?<![a-z])(f[lr]|[lr]f|f)(?![a-z])", re.IGNORECASE)
LOPSIDED = 0.02  # of its length: a cabin that is this far from the middle marks the rear


@dataclass(frozen=True)
class Selection:
    body: Part
    wheels: list[Part]
    terrain: list[Any]
    path: Any


def sorted_out(parts: list[Part]) -> Selection:
    """What is what among selected parts, by size. Of bones, the active one is the body."""
    path = next((each.object for each in parts if each.object.type == "CURVE"), None)
    parts = [each for each in parts if each.object != path and not CALLIPER.search(each.name)]
    if len(parts) < 2:
        raise TrunnionError("Select the car's body and all of its wheels, and any road and path")
    if any(each.bone for each in parts):
        body = min(reversed(parts), key=lambda each: len(list(each.lineage())))
        return Selection(body, [each for each in parts if each != body], [], path)
    sizes = {each: _size(each.object) for each in parts}
    wheel = np.quantile(list(sizes.values()), 0.3)
    large = sorted((each for each in parts if sizes[each] > 2.2 * wheel), key=lambda p: sizes[p])
    body, *terrain = large or parts[-1:]
    wheels = [each for each in parts if each != body and each not in large]
    # A wheel's own rim and nuts may be selected too.
    wheels = [each for each in wheels if not set(wheels) & {*list(each.lineage())[1:]}]
    return Selection(body, wheels, [each.object for each in terrain], path)


def _size(each: Any) -> float:
    own = max(each.dimensions)
    return float(
        own or max((max(child.dimensions) for child in each.children_recursive), default=0)
    )


def surface(reader: Reader, part: Part, others: Collection[Part]) -> Mesh:
    """All that rides on a part and not on one of the `others`, in metres."""

    def is_ours(rider: Part) -> bool:
        return (
            next((each for each in rider.lineage() if each == part or each in others), None) == part
        )

    shaped = [each for each in reader.scene.objects if each.type in SHAPED]
    skinned = [each for each in shaped if part.bone and skeleton(each) == part.object]
    riding = [each for each in shaped if each not in skinned and is_ours(Part(each))]
    corners = [mesh.vertices[mesh.triangles] for mesh in evaluated_meshes(reader.scene, riding)]
    for each in skinned:
        bones = {
            g.index: Part(part.object, g.name)
            for g in each.vertex_groups
            if g.name in part.object.pose.bones
        }
        corners.append(
            _weighted(reader, each, part, {i for i, bone in bones.items() if is_ours(bone)})
        )
    vertices = np.concatenate([np.zeros((0, 3, 3)), *corners]).reshape(-1, 3) * reader.scale
    return Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3))


def _weighted(reader: Reader, each: Any, bone: Part, groups: set[int]) -> np.ndarray:
    """The triangles that are weighted mostly to these groups, as the bone poses them."""
    data = each.data
    weights = [
        sum(m.weight for m in vertex.groups if m.group in groups) for vertex in data.vertices
    ]
    triangles = column(data.loop_triangles, "vertices", np.int32, 3)
    bound = reader.rest(Part(bone.object))[0] @ np.array(bone.owner.bone.matrix_local)
    X = reader.rest(bone)[0] @ np.linalg.inv(bound) @ reader.rest(Part(each))[0]
    vertices = column(data.vertices, "co", np.float32, 3) @ X[:3, :3].T + X[:3, 3]
    return np.asarray(vertices[triangles[np.array(weights)[triangles].min(axis=1) > 0.5]])


def named_callipers(reader: Reader) -> list[Part]:
    found = [each for each in scene_parts(reader.scene) if CALLIPER.search(each.bone or each.name)]
    return [each for each in found if not each.role and each.parent not in found]


def measure_wheels(reader: Reader, wheels: Sequence[Part], others: set[Part]) -> list[WheelShape]:
    surfaces = {body_name(each): surface(reader, each, others) for each in wheels}
    return [fit_wheel(name, mesh.vertices, mesh.triangles) for name, mesh in surfaces.items()]


def find_forward(
    wheels: list[WheelShape], shell: Mesh, heading: np.ndarray | None, route: np.ndarray | None
) -> np.ndarray:
    """Along `heading`, else by the wheels' names, the body's shape, or the route."""
    along = np.cross(sideways(wheels), (0.0, 0.0, 1.0))
    centres = np.array([each.centre for each in wheels])
    middle, stations = centres.mean(axis=0), (centres - centres.mean(axis=0)) @ along
    named = [bool(FRONT.search(each.name.rpartition("/")[2])) for each in wheels]
    clues: list[Any] = [
        0.0 if heading is None else heading @ along,
        stations[named].mean() if any(named) and not all(named) else 0.0,
        -_cabin(shell, along),
        0.0 if route is None else _course(route, middle) @ along,
        along @ (0.5, -1.0, 0.0),  # Blender's front is -Y, and engineers' is +X
    ]
    return np.asarray(along * next((each for each in clues if abs(each) > 1e-6), 1.0))


def _cabin(shell: Mesh, along: np.ndarray) -> float:
    """Where the roof is, from the middle of the body. Zero if that tells nothing."""
    if not shell.areas.sum() > 0:
        return 0.0
    stations, heights = shell.centres @ along, shell.centres[:, 2]
    ends = np.quantile(shell.vertices @ along, [0.005, 0.995])
    low, high = np.quantile(shell.vertices[:, 2], [0.005, 0.995])
    roof = shell.areas * (heights >= high - 0.2 * (high - low))
    offset = float(roof @ stations / roof.sum() - ends.mean()) if roof.any() else 0.0
    return offset if abs(offset) > LOPSIDED * np.ptp(ends) else 0.0


def _course(route: np.ndarray, point: np.ndarray) -> np.ndarray:
    chords = np.diff(route, axis=0)
    squares = np.sum(chords[:, :2] ** 2, axis=1)
    starts, chords, squares = route[:-1][squares > 0], chords[squares > 0], squares[squares > 0]
    shares = np.clip(np.sum((point - starts)[:, :2] * chords[:, :2], axis=1) / squares, 0.0, 1.0)
    misses = np.linalg.norm((starts + shares[:, None] * chords - point)[:, :2], axis=1)
    return np.asarray(chords[misses.argmin()] / np.sqrt(squares[misses.argmin()]))
