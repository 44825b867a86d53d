"""Turns an object that holds several parts of a car into an object for each."""

from collections.abc import Iterator
from typing import Any

import bmesh
import bpy
import numpy as np

from ....solver.geometry.mesh import SurfaceMesh
from ....solver.geometry.shells import shells_of
from ...animation.stepping import revealed
from ...host.arrays import column
from ...host.modifiers import as_rendered
from ...host.parts import Part
from ...shapes.meshes import world_mesh
from ...shapes.sources import ON_MESH, instances, originals_of
from . import loans
from .edits import is_edited, seal
from .members import enlist

# They leave each loose part where it is, so they can stay live on the pieces.
FINISHES = {"SUBSURF", "BEVEL", "WEIGHTED_NORMAL", "EDGE_SPLIT", "TRIANGULATE", "SOLIDIFY", "WELD"}


def targets_of(each: Any) -> set[Any]:
    """The objects that its shape depends on the places of."""
    return {target for modifier in each.modifiers for target in _targets(modifier)}


def _targets(modifier: Any) -> Iterator[Any]:
    values = [
        getattr(modifier, each.identifier)
        for each in modifier.bl_rna.properties
        if each.type == "POINTER"
    ]
    if modifier.type == "NODES":
        nodes = modifier.node_group.nodes if modifier.node_group else ()
        values += [getattr(each, "default_value", None) for node in nodes for each in node.inputs]
        values += _inputs(modifier)
    for value in values if modifier.show_viewport or modifier.show_render else ():
        if isinstance(value, bpy.types.Object):
            yield value
        elif isinstance(value, bpy.types.Collection):
            yield from value.all_objects


def _inputs(modifier: Any) -> list[Any]:
    if not hasattr(modifier, "properties"):  # before Blender 5.2 they are custom properties
        return list(modifier.values())
    inputs = modifier.properties.inputs if modifier.properties else None
    names = inputs.bl_rna.properties.keys() if inputs else ()
    return [getattr(getattr(inputs, name), "value", None) for name in names]


def divide(
    car: Any, whole: Any, shown: SurfaceMesh, labels: np.ndarray, kept: int
) -> dict[int, Any]:
    """By the label of each triangle that it shows. The object itself is left with those `kept`.

    The pieces depend on no other object. Materials, UVs and normals go with the faces.
    """
    applied, was_edited = _to_apply(whole), is_edited(whole)
    base = _evaluated(whole, applied) if applied else whole.data.copy()
    faces = _face_labels(base, np.array(whole.matrix_world), shown, labels)
    is_rest_live = applied and len(whole.data.polygons) == len(faces) and (faces != kept).any()
    meshes = _divided(base, faces, kept)
    if is_rest_live:  # such as a skinned body, whose doors still open
        bpy.data.batch_remove([meshes.pop(kept)] if kept in meshes else [])
        meshes[kept] = _only(whole.data.copy(), faces == kept, with_loose=True)
    pieces = {}
    for label, mesh in meshes.items():
        pieces[label] = whole if label == kept else _copy_of(car, whole, whole)
        if label != kept:
            pieces[label].data = mesh
            for modifier in pieces[label].modifiers[:applied]:
                pieces[label].modifiers.remove(modifier)
    if kept not in meshes:
        meshes[kept] = bpy.data.meshes.new(whole.data.name)
    loans.swap_mesh(car, whole, meshes[kept], 0 if is_rest_live else applied)
    for each in {*pieces.values(), whole} - {whole if was_edited else None}:
        seal(each)
    return pieces


def realise(car: Any, owner: Any) -> dict[int, Any]:
    """An object for each instance, by its number. The owner no longer shows them."""
    made: dict[int, Any] = {}
    meshes: dict[int, Any] = {}
    originals = originals_of(owner)
    with (
        revealed(bpy.context.scene, [owner]),
        as_rendered([m for e in originals for m in e.modifiers]),
    ):
        for _, number, each in instances(bpy.context.evaluated_depsgraph_get(), [owner]):
            original, data = each.object.original, None
            if each.object.type == "MESH" and (original.type != "MESH" or original.modifiers):
                key = each.object.data.as_pointer()
                data = meshes[key] = meshes.get(key) or each.object.data.copy()
            if each.object.type in {"MESH", "LIGHT"}:
                made[number] = original, data, each.matrix_world.copy()
        own = _evaluated(owner, len(owner.modifiers)) if owner.modifiers else None
    for number, (original, data, world) in made.items():
        is_mesh = original.type == "MESH" or not data
        model = original if is_mesh else bpy.data.objects.new(original.name, data)
        piece = made[number] = _copy_of(car, model, owner, world)
        piece.data = data or piece.data
        piece.modifiers.clear()
        bpy.data.batch_remove([] if is_mesh else [model])
    if owner.instance_type in ON_MESH:
        for each in originals:
            loans.override(car, Part(each), {"hide_render": True, "hide_viewport": True})
            each.trunnion_member.whole = owner
        if not owner.show_instancer_for_render:
            loans.override(car, Part(owner), {"hide_render": True})
    loans.override(car, Part(owner), {"instance_type": "NONE"})
    if own:
        loans.swap_mesh(car, owner, own, len(owner.modifiers))
    for each in (*made.values(), owner):
        seal(each)
    return made


def _copy_of(car: Any, original: Any, beside: Any, world: Any = None) -> Any:
    """One that stands still, in the collections of `beside` and as its child."""
    piece = original.copy()
    piece.property_unset("trunnion_member")
    piece.trunnion_role, piece.instance_type = "", "NONE"
    piece.animation_data_clear()
    piece.constraints.clear()
    piece.parent, piece.parent_type = beside, "OBJECT"
    piece.matrix_parent_inverse = beside.matrix_world.inverted_safe() @ (
        world or beside.matrix_world
    )
    piece.delta_location, piece.delta_rotation_euler, piece.delta_scale = (
        (0, 0, 0),
        (0, 0, 0),
        (1, 1, 1),
    )
    piece.delta_rotation_quaternion = (1, 0, 0, 0)
    piece.matrix_basis.identity()
    enlist(car, Part(piece), is_made=True).whole = beside
    for collection in piece.users_collection:  # Blender puts a rigid body's copy in its world
        collection.objects.unlink(piece)
    for collection in beside.users_collection:
        collection.objects.link(piece)
    piece.hide_set(beside.hide_get())
    return piece


def _to_apply(each: Any) -> int:
    """How many of its modifiers must be built into the pieces."""

    def is_finish(modifier: Any) -> bool:
        name = getattr(getattr(modifier, "node_group", None), "name", "")
        return modifier.type in FINISHES or name.startswith(("Smooth by Angle", "Auto Smooth"))

    shaping = (n for n, m in enumerate(each.modifiers, 1) if m.show_viewport and not is_finish(m))
    return max(shaping, default=0)


def _evaluated(each: Any, applied: int) -> Any:
    stack = list(each.modifiers)
    with revealed(bpy.context.scene, [each]), as_rendered(stack[:applied], stack[applied:]):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        return bpy.data.meshes.new_from_object(
            each.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )


def _face_labels(base: Any, X: np.ndarray, shown: SurfaceMesh, labels: np.ndarray) -> np.ndarray:
    if len(base.loop_triangles) != len(labels):
        labels = _matched(world_mesh(base, X), shown, labels)
    faces = np.zeros(len(base.polygons), dtype=int)
    faces[column(base.loop_triangle_polygons, "value", np.int32)[:, 0]] = labels
    return faces


def _matched(coarse: SurfaceMesh, fine: SurfaceMesh, labels: np.ndarray) -> np.ndarray:
    """Each shell takes the label of the finished shell whose box is most like its own."""
    own, theirs = shells_of(coarse), shells_of(fine)
    corners = np.hstack([theirs.boxes.low, theirs.boxes.high])
    boxes = np.hstack([own.boxes.low, own.boxes.high])
    nearest = [np.abs(corners - each).sum(axis=1).argmin() for each in boxes]
    by_shell = labels[theirs.origins[theirs.triangle_starts[nearest]]]
    found = np.empty(len(coarse.triangles), dtype=int)
    found[own.origins] = np.repeat(by_shell, np.diff(own.triangle_starts))
    return found


def _divided(mesh: Any, faces: np.ndarray, kept: int) -> dict[int, Any]:
    """By halves, with the largest part off first, so that a heavy mesh is copied only once."""
    labels, counts = np.unique(faces, return_counts=True)
    if len(labels) < 2:
        return {int(next(iter(labels), kept)): mesh}
    is_first = np.isin(faces, kept if kept in labels else labels[: len(counts) // 2])
    found: dict[int, Any] = {}
    for half, chosen in ((mesh.copy(), ~is_first), (mesh, is_first)):
        found |= _divided(_only(half, chosen, kept in faces[chosen]), faces[chosen], kept)
    return found


def _only(mesh: Any, faces: np.ndarray, with_loose: bool) -> Any:
    """`with_loose` keeps the edges and vertices that are part of no face."""
    starts = column(mesh.polygons, "loop_start", np.int32)[:, 0]
    corners = np.repeat(faces, np.diff(starts, append=len(mesh.loops)))
    normals = column(mesh.corner_normals, "vector", np.float32, 3)[corners]
    editable = bmesh.new()
    editable.from_mesh(mesh)
    unwanted = [face for face, keep in zip(editable.faces, faces.tolist(), strict=True) if not keep]
    bmesh.ops.delete(editable, geom=unwanted, context="FACES")
    if not with_loose:
        bmesh.ops.delete(editable, geom=[each for each in editable.verts if not each.link_faces])
    editable.to_mesh(mesh)
    editable.free()
    # A vertex that the pieces shared has lost some of the faces that shaded it.
    now = column(mesh.corner_normals, "vector", np.float32, 3)
    if np.abs(now - normals).max(initial=0.0) > 0.02:
        mesh.normals_split_custom_set(normals)
    return mesh
