"""Hangs a link's shapes and meshes on its bone."""

from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ....formats.urdf.description import Material, UrdfLink, Visual
from ....solver.errors import TrunnionError, listed
from ...host.parts import Part
from ...rig.builder import Builder
from ...shapes.modelling.solids import CREASE
from .meshes import Library

PLACEHOLDER = Material("Missing Mesh", (1.0, 0.0, 1.0, 1.0))
PLACEHOLDER_SIZE = 0.05  # as a share of the robot's size


class Visuals:
    def __init__(self, builder: Builder, size: float) -> None:
        self.builder, self.size = builder, size
        self.library = Library(builder.created)
        self.meshes: dict[Path | str, list[Any]] = {}
        self.missing: list[str] = []
        self.unread: list[str] = []

    def notes(self) -> list[str]:
        notes = [f"A box stands in for a mesh that cannot be read. {each}" for each in self.unread]
        if self.missing:
            notes.append(
                f"Boxes stand in for meshes that were not found: {listed(self.missing)}."
                " Choose the folder that holds their package as Packages"
            )
        return notes

    def add(self, link: UrdfLink, X_link: np.ndarray, bone: Part) -> None:
        for visual in link.visuals:
            meshes, scale, material = self._meshes(visual), visual.scale, visual.material
            if not meshes:
                meshes, material = self._shape("box"), PLACEHOLDER
                scale = np.full(3, PLACEHOLDER_SIZE * self.size)
            X = X_link @ visual.origin
            X[:3, 3] /= self.builder.scale
            for mesh in meshes:
                made = self.builder.new_object(link.name, mesh)
                _hang(made, bone, X)
                made.scale = scale / self.builder.scale
                # As in ROS, a mesh's own materials win over the robot's.
                for slot in made.material_slots if material else ():
                    if slot.material is None:
                        slot.link = "OBJECT"
                        slot.material = self.library.material(material)

    def _meshes(self, visual: Visual) -> list[Any]:
        if visual.shape != "mesh":
            return self._shape(visual.shape)
        if visual.path is None:
            self.missing.append(visual.filename)
            return []
        if visual.path not in self.meshes:
            try:
                self.meshes[visual.path] = self.library.load(visual.path)
            except TrunnionError as error:
                self.meshes[visual.path] = []
                self.unread.append(str(error))
        return self.meshes[visual.path]

    def _shape(self, kind: str) -> list[Any]:
        if kind not in self.meshes:
            mesh = bpy.data.meshes.new(kind.title())
            self.builder.created.append(mesh)
            _fill(mesh, kind)
            self.meshes[kind] = [mesh]
        return self.meshes[kind]


def _hang(made: Any, bone: Part, X: np.ndarray) -> None:
    """Its channels become the armature's coordinates in the rest pose."""
    made.parent, made.parent_type, made.parent_bone = bone.object, "BONE", bone.bone
    rest = bone.owner.bone
    tail = rest.matrix_local @ Matrix.Translation((0.0, rest.length, 0.0))
    made.matrix_parent_inverse = tail.inverted()
    made.matrix_basis = Matrix(X.tolist())


def _fill(mesh: Any, kind: str) -> None:
    editable = bmesh.new()
    editable.loops.layers.uv.new("UVMap")
    if kind == "box":
        bmesh.ops.create_cube(editable, size=1.0, calc_uvs=True)
    elif kind == "sphere":
        bmesh.ops.create_uvsphere(editable, u_segments=32, v_segments=16, radius=0.5, calc_uvs=True)
    else:
        bmesh.ops.create_cone(
            editable, cap_ends=True, segments=32, radius1=0.5, radius2=0.5, depth=1.0, calc_uvs=True
        )
    editable.to_mesh(mesh)
    editable.free()
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=CREASE)
    mesh.materials.append(None)
