"""Mesh files as Blender meshes: Collada by Trunnion's reader, the rest by Blender's importers."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper

from ....formats.urdf.collada import Surface, read_collada
from ....formats.urdf.description import Material
from ....solver.errors import TrunnionError
from ....solver.mechanism.limits import MAX_FILE_BYTES
from ...shapes.modelling.solids import CREASE

_AS_DRAWN = {"forward_axis": "Y", "up_axis": "Z"}
_IMPORTERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    ".stl": ("wm", "stl_import", _AS_DRAWN),
    ".obj": ("wm", "obj_import", _AS_DRAWN),
    ".ply": ("wm", "ply_import", _AS_DRAWN),
    ".glb": ("import_scene", "gltf", {"loglevel": 40}),
    ".gltf": ("import_scene", "gltf", {"loglevel": 40}),
}
_KEPT = ("meshes", "materials", "images", "node_groups")
_DROPPED = ("objects", "collections", "actions", "armatures", "cameras", "lights")


class Library:
    """Adds every data-block that it makes to `created`."""

    def __init__(self, created: list[Any]) -> None:
        self.created = created
        self.materials: dict[Material, Any] = {}

    def load(self, path: Path) -> list[Any]:
        """In the file's own frame, each with at least one material slot."""
        suffix = path.suffix.lower()
        if suffix != ".dae" and suffix not in _IMPORTERS:
            raise TrunnionError(f"{path.name}: convert it to STL, OBJ, glTF or Collada")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TrunnionError(f"{path.name}: it is larger than {MAX_FILE_BYTES >> 20} MB")
        meshes = self._collada(path) if suffix == ".dae" else self._imported(path)
        if not meshes:
            raise TrunnionError(f"{path.name}: it is damaged, or has no faces")
        for mesh in meshes:
            if not mesh.materials:
                mesh.materials.append(None)
        return meshes

    def material(self, material: Material) -> Any:
        if material not in self.materials:
            made = self.materials[material] = bpy.data.materials.new(material.name)
            self.created.append(made)
            if made.node_tree is None:
                made.use_nodes = True
            shader: Any = PrincipledBSDFWrapper(made, is_readonly=False)  # type: ignore[call-arg]
            shader.base_color, shader.alpha = material.colour[:3], material.colour[3]
            made.diffuse_color = material.colour
            if material.texture:
                with suppress(RuntimeError):  # an image that cannot be read leaves the colour
                    image = bpy.data.images.load(str(material.texture), check_existing=True)
                    self.created += [] if image.users else [image]
                    shader.base_color_texture.image = image
        return self.materials[material]

    def _collada(self, path: Path) -> list[Any]:
        surfaces = read_collada(path)
        if not surfaces:
            return []
        mesh = bpy.data.meshes.new(path.stem)
        self.created.append(mesh)
        materials = list(dict.fromkeys(each.material for each in surfaces))
        for material in materials:
            mesh.materials.append(self.material(material) if material else None)
        _fill(mesh, surfaces, [materials.index(each.material) for each in surfaces])
        return [mesh]

    def _imported(self, path: Path) -> list[Any]:
        group, name, options = _IMPORTERS[path.suffix.lower()]
        if name not in dir(getattr(bpy.ops, group)):
            raise TrunnionError(f"{path.name}: enable Blender's glTF add-on in the Preferences")
        before = {kind: set(getattr(bpy.data, kind)) for kind in (*_KEPT, *_DROPPED)}

        def added(*kinds: str) -> list[Any]:
            return [b for kind in kinds for b in getattr(bpy.data, kind) if b not in before[kind]]

        meshes = []
        try:
            with suppress(RuntimeError):
                getattr(getattr(bpy.ops, group), name)(filepath=str(path), **options)
            bpy.context.view_layer.update()
            for each in added("objects"):
                if each.type == "MESH" and each.data.polygons:
                    meshes.append(_flattened(each))
        finally:
            bpy.data.batch_remove(added(*_DROPPED) + list(set(added("meshes")) - set(meshes)))
            self.created += added(*_KEPT)
        return meshes


def _flattened(each: Any) -> Any:
    """An object's mesh in the world's coordinates."""
    mesh = each.data.copy() if each.data.users > 1 else each.data
    mesh.transform(each.matrix_world)
    if each.matrix_world.is_negative:
        mesh.flip_normals()
    return mesh


def _fill(mesh: Any, surfaces: list[Surface], slots: list[int]) -> None:
    firsts = np.cumsum([0] + [len(each.vertices) for each in surfaces])
    corners = np.concatenate([s.corners + at for s, at in zip(surfaces, firsts, strict=False)])
    sizes = np.concatenate([each.sizes for each in surfaces])
    vertices = np.concatenate([each.vertices for each in surfaces])
    mesh.vertices.add(len(vertices))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.add(len(corners))
    mesh.loops.foreach_set("vertex_index", corners.astype(np.int32))
    mesh.polygons.add(len(sizes))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(sizes) - sizes).astype(np.int32))
    indices = np.repeat(slots, [len(each.sizes) for each in surfaces])
    mesh.polygons.foreach_set("material_index", indices.astype(np.int32))
    if any(each.uvs is not None for each in surfaces):
        uvs = [np.zeros((len(s.corners), 2)) if s.uvs is None else s.uvs for s in surfaces]
        mesh.uv_layers.new().uv.foreach_set("vector", np.vstack(uvs).astype(np.float32).ravel())
    mesh.update(calc_edges=True)
    mesh.validate()
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=CREASE)
