"""A few materials that look alike in the viewport and in every render engine."""

from dataclasses import dataclass
from typing import Any

import bpy


@dataclass(frozen=True)
class Paint:
    name: str
    color: tuple[float, float, float]
    metallic: float = 0.0
    roughness: float = 0.4

    def material(self) -> bpy.types.Material:
        """The file's material of this name, made if there is none, so that users' edits last."""
        name = f"Trunnion {self.name}"
        material: Any = bpy.data.materials.get(name)
        if material is None:
            material = bpy.data.materials.new(name)
            material.diffuse_color = (*self.color, 1.0)
            material.metallic, material.roughness = self.metallic, self.roughness
            if material.node_tree is None:
                material.use_nodes = True
            shader = next(n for n in material.node_tree.nodes if n.type == "BSDF_PRINCIPLED")
            shader.inputs["Base Color"].default_value = material.diffuse_color
            shader.inputs["Metallic"].default_value = self.metallic
            shader.inputs["Roughness"].default_value = self.roughness
        return material


STEEL = Paint("Steel", (0.62, 0.65, 0.69), metallic=0.5, roughness=0.35)
IRON = Paint("Iron", (0.16, 0.18, 0.21), metallic=0.2, roughness=0.5)
BRASS = Paint("Brass", (0.85, 0.58, 0.2), metallic=0.5, roughness=0.35)
RUBBER = Paint("Rubber", (0.035, 0.035, 0.04), roughness=0.7)
RED = Paint("Red", (0.75, 0.05, 0.035))
YELLOW = Paint("Yellow", (0.95, 0.55, 0.03))
GREEN = Paint("Green", (0.03, 0.25, 0.13))
BLUE = Paint("Blue", (0.04, 0.25, 0.7))
WHITE = Paint("White", (0.8, 0.81, 0.83), roughness=0.6)
