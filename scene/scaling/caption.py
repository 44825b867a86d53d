"""A line in the camera's picture that says how much the motion is enlarged."""

from collections.abc import Collection
from typing import Any

import bpy
from mathutils import Vector

from ...solver.spatial.poses import Array
from . import extras

KIND = "CAPTION"
HEIGHT = 0.07  # of the picture's shorter side
LETTER_WIDTH = 0.46  # of the height, on average


def wording(factors: Collection[Array], speeds: Array) -> str:
    """`factors` holds the values that each factor in effect takes through the shot."""
    least = min((each.min() for each in factors), default=1.0)
    most = max((each.max() for each in factors), default=1.0)
    text = f"Motion {'' if _shown(least) == _shown(most) else 'up to '}×{_shown(most)}"
    if speeds.min() == speeds.max() != 1.0:
        return f"{text}, speed ×{speeds[0]:.3g}"
    changes = ["slowed"] * bool(speeds.min() < 1.0) + ["sped up"] * bool(speeds.max() > 1.0)
    return ", ".join([text, *changes])


def _shown(factor: float) -> str:
    return f"{factor:.0f}" if factor >= 100 else f"{factor:.3g}"


def has_camera(scene: Any) -> bool:
    return bool(scene.camera) and scene.camera.type == "CAMERA"


def show(scene: Any, text: str) -> None:
    """Puts `text` in the lower left corner, or takes the caption away."""
    extras.remove(scene, KIND)
    if not (text and has_camera(scene)):
        return
    camera = scene.camera
    letters: Any = bpy.data.curves.new("Caption", "FONT")
    letters.body = text
    letters.materials.append(extras.material("Caption", (1.0, 1.0, 1.0, 1.0)))
    plate = bpy.data.meshes.new("Caption Plate")
    right = LETTER_WIDTH * len(text) + 0.3
    corners = [(-0.3, -0.35, 0.0), (right, -0.35, 0.0), (right, 1.0, 0.0), (-0.3, 1.0, 0.0)]
    plate.from_pydata(corners, [], [(0, 1, 2, 3)])
    plate.materials.append(extras.material("Caption Plate", (0.01, 0.01, 0.01, 0.9)))
    for data, depth in ((letters, 1.5), (plate, 1.55)):
        _place(extras.add(scene, KIND, data.name, data), scene, depth * camera.data.clip_start)


def _place(caption: Any, scene: Any, depth: float) -> None:
    """Just beyond the near clipping plane, so that nothing comes in front of it."""
    camera = scene.camera
    frame = camera.data.view_frame(scene=scene)
    spread = 1.0 if camera.data.type == "ORTHO" else depth / -frame[0].z
    top_right, bottom_left = spread * frame[0], spread * frame[2]
    height = HEIGHT * min((top_right - bottom_left).xy)
    caption.parent = camera
    # A camera ignores its own scale, but its children do not.
    shrink = Vector([1.0 / (each or 1.0) for each in camera.matrix_world.to_scale()])
    caption.location = Vector((bottom_left.x + height, bottom_left.y + height, -depth)) * shrink
    caption.scale = height * shrink
