"""The modifiers and objects that the picture adds. They stay for as long as they are wanted."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ..host.modifiers import PICTURE_MARK, is_picture
from ..scaling import extras

KIND = "PICTURE"
STORE = "trunnion_store"


class Additions:
    """One showing. What it has not asked for by the time of `prune` is taken away."""

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self.notes: list[str] = []
        self._kept: set[Any] = set()
        self._labels: list[tuple[Any, str, str]] = []  # new modifiers: owner, name now and to be
        self._names: dict[Any, str] = {}  # of new objects, which those they replace still hold

    def modifier(self, owner: Any, name: str, stamp: str, make: Callable[[], Any]) -> Any:
        """The last in the stack, whose group `make` gives. One with the same stamp is kept."""
        found = next((m for m in _ours(owner) if m.node_group[PICTURE_MARK] == stamp), None)
        if found is None or not _is_own(found.node_group):
            group = make()
            group[PICTURE_MARK] = stamp
            found = owner.modifiers.new(name, "NODES")
            found.node_group, found.show_in_editmode = group, False
            self._labels.append((owner, found.name, name))
        self._kept.add(found.node_group)
        return found

    def object(self, name: str, stamp: str, make: Callable[[], Any]) -> Any:
        """An object of its own, whose mesh `make` gives."""
        found = next((e for e in extras.find(self.scene, KIND) if e[PICTURE_MARK] == stamp), None)
        if found is None:
            found = extras.add(self.scene, KIND, name, make())
            found[PICTURE_MARK], self._names[found] = stamp, name
        self._kept.add(found)
        return found

    def prune(self) -> None:
        for each in (each for each in self.scene.objects if not each.library):
            for modifier in [m for m in _ours(each) if m.node_group not in self._kept]:
                group = modifier.node_group
                each.modifiers.remove(modifier)
                if not group.users:
                    store = store_of(group)
                    stored = (store, store.data) if store and store.users == 1 else ()
                    bpy.data.batch_remove([group, *stored])
        unwanted = [each for each in extras.find(self.scene, KIND) if each not in self._kept]
        extras.remove(self.scene, KIND, unwanted)
        for each, name in self._names.items():
            each.name = name
        for owner, now, name in self._labels:
            owner.modifiers[now].name = name


def _ours(owner: Any) -> list[Any]:
    return list(filter(is_picture, owner.modifiers))


def _is_own(group: Any) -> bool:
    """Whether it is whole, and no copy shares it or its store."""
    has_own_store = STORE not in group.nodes or ((store := store_of(group)) and store.users == 1)
    return bool(group.users == 1 and has_own_store)


def store_in(graph: Any, mesh: Any) -> Any:
    """Has the group hold a mesh that is in no scene. Returns its geometry."""
    store = bpy.data.objects.new(mesh.name, mesh)
    return graph.node("GeometryNodeObjectInfo", {"Object": store}, name=STORE)["Geometry"]


def store_of(group: Any) -> Any:
    node = group.nodes.get(STORE)
    return node and node.inputs["Object"].default_value


def new_mesh(name: str, points: np.ndarray, faces: np.ndarray) -> Any:
    """All the faces have as many corners."""
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(len(points))
    mesh.attributes["position"].data.foreach_set("vector", points.astype(np.float32).ravel())
    mesh.loops.add(faces.size)
    mesh.attributes[".corner_vert"].data.foreach_set("value", faces.astype(np.int32).ravel())
    mesh.polygons.add(len(faces))
    starts = np.arange(0, faces.size, faces.shape[1], dtype=np.int32)
    mesh.polygons.foreach_set("loop_start", starts)
    mesh.update(calc_edges=True)
    return mesh


def material(name: str, color: tuple[float, ...], alpha: str = "") -> Any:
    """Matt, and as opaque as the attribute `alpha`. The file's own is used, so that edits last."""
    found: Any = bpy.data.materials.get(f"Trunnion {name}")
    if found is None:
        found = bpy.data.materials.new(f"Trunnion {name}")
        found.diffuse_color, found.roughness = color, 0.8
        if found.node_tree is None:
            found.use_nodes = True
        tree = found.node_tree
        shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = (*color[:3], 1.0)
        shader.inputs["Roughness"].default_value = 0.8
        if alpha:
            found.surface_render_method = "BLENDED"
            shader.inputs["Specular IOR Level"].default_value = 0.1
            attribute = tree.nodes.new("ShaderNodeAttribute")
            attribute.attribute_name, attribute.location = alpha, (-300, 200)
            tree.links.new(attribute.outputs[2], shader.inputs["Alpha"])
    return found
