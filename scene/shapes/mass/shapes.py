"""The evaluated geometry of objects, as moments in each object's own coordinates."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ....solver.geometry.mesh import SurfaceMesh
from ...animation.causes import Causes
from ...animation.sampling import Poses
from ...animation.stepping import true_scene
from ...host.arrays import column
from ...host.memory import shapes as remembered
from ...host.memory import solids
from ...host.modifiers import is_cache, own_modifiers
from ...host.parts import SHAPED, Part
from ...host.slices import PAUSE, Slices
from ..changing import held, is_changing
from . import moments

MOST_SOLIDS = 20_000


@dataclass(frozen=True)
class Piece:
    moments: np.ndarray
    assumed: str = ""  # "open" or "flat"
    bone: str = ""  # the bone that it is weighted to


def has_shape(each: Any) -> bool:
    return each.type in SHAPED or (each.instance_type == "COLLECTION" and each.instance_collection)


def skeleton(each: Any) -> Any:
    """The armature that deforms a mesh by its weights, if any."""
    found = [modifier.object for modifier in _skinning(each) if modifier.use_vertex_groups]
    return found[0] if found and each.type == "MESH" else None


def read_pieces(rest: Poses, objects: list[Any], quick: bool) -> Slices[dict[Any, list[Piece]]]:
    """A quick reading trusts earlier ones, and leaves out what changes a shape with the frame."""
    found, evaluated = {}, {}
    for each in objects:
        yield
        conditions = _conditions(rest, each), quick and is_changing(rest.animation, each)
        known = remembered.get(each.session_uid)
        if quick and known and known[0] == conditions:
            found[each] = known[1]
        elif needs_evaluating(each):
            evaluated[each] = conditions
        else:
            found[each] = list(_pieces(rest, each, None))
            remembered[each.session_uid] = conditions, found[each]
    if evaluated:
        yield PAUSE
        found |= _evaluated_pieces(rest, list(evaluated), quick)
        remembered.update({e.session_uid: (how, found[e]) for e, how in evaluated.items()})
    return {each: found[each] for each in objects}


def _evaluated_pieces(rest: Poses, evaluated: list[Any], quick: bool) -> dict[Any, list[Piece]]:
    scene = rest.animation.scene
    with ExitStack() as undo:
        if not (quick or any(is_changing(rest.animation, each) for each in evaluated)):
            undo.enter_context(true_scene(scene))
            scene.frame_set(scene.frame_start)
        undo.enter_context(held(rest.animation, evaluated, quick))
        for each in evaluated:
            # Mass belongs to the mesh as it was bound, not as the current pose bends it.
            for modifier in [] if each.library else _posing(each):
                modifier.show_viewport = False
                undo.callback(setattr, modifier, "show_viewport", True)
            if _has_instances(each) and each.hide_get():
                each.hide_set(False)
                undo.callback(each.hide_set, True)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        found = {each: list(_pieces(rest, each, depsgraph)) for each in evaluated}
    bpy.context.view_layer.update()  # now, or it would count as an edit to what was just read
    return found


def _conditions(rest: Poses, each: Any) -> Any:
    armature = skeleton(each)
    bones = [(bone.name, bone.trunnion_role) for bone in armature.pose.bones] if armature else []
    return _stretch(rest, each).astype(np.float32).round(5).tolist(), bones, made_of(rest, each)


def made_of(rest: Poses, each: Any) -> list[Any]:
    """Blender reports no edit to a disabled or instanced object, nor one before a frame change."""
    causes = Causes(rest.animation)
    causes.gather_shape(each, (m for m in own_modifiers(each) if m.type != "ARMATURE"))
    found = causes.found
    if each.instance_type == "COLLECTION" and (collection := each.instance_collection):
        found.append(collection.instance_offset[:])
        for member in filter(has_shape, collection.all_objects):
            found += [rest(Part(member)).tobytes(), made_of(rest, member)]
    return found


def _stretch(rest: Poses, each: Any) -> np.ndarray:
    return np.linalg.norm(rest(Part(each))[0, :3, :3], axis=0)


def _skinning(each: Any) -> list[Any]:
    return [m for m in each.modifiers if m.type == "ARMATURE" and m.object]


def _posing(each: Any) -> list[Any]:
    return [m for m in (*_skinning(each), *filter(is_cache, each.modifiers)) if m.show_viewport]


def needs_evaluating(each: Any) -> bool:
    if each.type != "MESH" or each.data.is_editmode or each.data.shape_keys:
        return True
    modifiers = [modifier for modifier in each.modifiers if modifier.show_viewport]
    return len(modifiers) > len(_posing(each)) or _has_instances(each)


def _has_instances(each: Any) -> bool:
    nodes = any(modifier.type == "NODES" for modifier in own_modifiers(each))
    return each.type == "MESH" and (nodes or each.instance_type in {"VERTS", "FACES"})


def _pieces(rest: Poses, each: Any, depsgraph: Any) -> Iterator[Piece]:
    if each.type in SHAPED:
        stretch = np.diag([*_stretch(rest, each), 1.0])
        if needs_evaluating(each):
            source = each.evaluated_get(depsgraph)
            pieces = list(_mesh_pieces(each, source.to_mesh(), stretch))
            source.to_mesh_clear()
        else:
            pieces = list(_mesh_pieces(each, each.data, stretch))
        unstretch = np.diag([1 / size if size else 0.0 for size in stretch.diagonal()])
        yield from (_moved(piece, unstretch) for piece in pieces)
    if _has_instances(each):
        unplaced = np.linalg.pinv(np.array(each.evaluated_get(depsgraph).matrix_world))
        for instance in depsgraph.object_instances:
            is_ours = instance.is_instance and instance.parent.original == each
            if is_ours and instance.object.type == "MESH":
                matrix = unplaced @ np.array(instance.matrix_world)
                yield from _mesh_pieces(None, instance.object.data, matrix)
    elif each.instance_type == "COLLECTION" and each.instance_collection:
        for member in filter(has_shape, each.instance_collection.all_objects):
            matrix = rest(Part(member))[0].copy()
            matrix[:3, 3] -= each.instance_collection.instance_offset
            yield from (_moved(piece, matrix) for piece in _pieces(rest, member, depsgraph))


def _moved(piece: Piece, matrix: np.ndarray) -> Piece:
    return Piece(moments.moved(piece.moments, matrix), piece.assumed, piece.bone)


def _mesh_pieces(each: Any, data: Any, matrix: np.ndarray) -> Iterator[Piece]:
    if data is None or not data.edges:
        return
    vertices = (
        column(data.attributes["position"].data, "vector", np.float32, 3) @ matrix[:3, :3].T
        + matrix[:3, 3]
    )
    if not data.polygons:
        yield Piece(moments.wire(vertices, column(data.edges, "vertices", np.int32, 2)), "flat")
        return
    triangles = column(data.loop_triangles, "vertices", np.int32, 3).astype(np.int64)
    whole, assumed = _solid(vertices, triangles)
    if not (each and skeleton(each)):
        yield Piece(whole, assumed)
        return
    bones, owners = _heaviest_bones(each, data, triangles)
    for index in np.unique(owners):
        yield Piece(_solid(vertices, triangles[owners == index])[0], assumed, bones[index])


def _solid(vertices: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, str]:
    """Blender reports any change of a setting as one of geometry, so go by the content."""
    content = hashlib.sha1(vertices.tobytes() + triangles.tobytes()).digest()
    if content not in solids:
        if len(solids) >= MOST_SOLIDS:
            solids.clear()
        solids[content] = moments.solid(SurfaceMesh(vertices, triangles))
    return solids[content]


def _heaviest_bones(each: Any, data: Any, triangles: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Names of the bones that move as one, and which of them each triangle is weighted to most."""
    armature = skeleton(each)
    bones, columns = [""], {}
    for group in each.vertex_groups:
        if group.name in armature.pose.bones and armature.data.bones[group.name].use_deform:
            body = Part(armature, group.name).body
            name = body.bone if body and body.object == armature and body.bone else group.name
            bones += [] if name in bones else [name]
            columns[group.index] = bones.index(name)
    weights = np.zeros((len(data.vertices), len(bones)), dtype=np.float32)
    for vertex in data.vertices:
        for member in vertex.groups:
            if member.group in columns:
                weights[vertex.index, columns[member.group]] += member.weight
    return bones, weights[triangles].sum(axis=1).argmax(axis=1)
