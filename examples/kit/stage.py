"""Camera, light, backdrop and captions for a picture of some examples."""

from typing import Any

import bpy
from mathutils import Euler, Vector

from ...scene.shapes.modelling.paints import Paint

BACKDROP = (0.3, 0.37, 0.46)
DISTANCE = 2.2  # of the camera from its target, in widths of the picture there
LETTERS = Paint("Letters", (0.005, 0.007, 0.012), roughness=1.0)


def add_camera(scene: Any, target: Vector, view: Euler, width: float) -> Any:
    """With a long lens, so that things side by side are seen from much the same angle."""
    camera: Any = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.lens = camera.data.sensor_width * DISTANCE
    camera.data.clip_start, camera.data.clip_end = 0.1 * width, 30 * width
    camera.rotation_euler = view
    camera.location = target + view.to_matrix() @ Vector((0, 0, DISTANCE * width))
    scene.collection.objects.link(camera)
    scene.camera = camera
    return camera


def follow(scene: Any, leader: Any) -> None:
    """Keeps the camera's place beside an object that starts at the origin, at a steady height."""
    constraint = scene.camera.constraints.new("COPY_LOCATION")
    constraint.target, constraint.use_z, constraint.use_offset = leader, False, True


def add_caption(scene: Any, text: str, x: float, y: float, size: float) -> None:
    """`x`, `y` and `size` are shares of the picture's width, from its centre."""
    width = scene.camera.data.clip_start
    letters: Any = bpy.data.curves.new(text, "FONT")
    letters.body, letters.size, letters.align_x = text, size * width, "CENTER"
    letters.materials.append(LETTERS.material())
    caption: Any = bpy.data.objects.new(text, letters)
    caption.parent, caption.location = scene.camera, (x * width, y * width, -DISTANCE * width)
    caption.visible_shadow = caption.display.show_shadows = False
    scene.collection.objects.link(caption)


def light(scene: Any) -> None:
    """The same look for Workbench, which is quick, and for the engines that trace light."""
    scene.view_settings.view_transform = "Standard"
    scene.view_settings.exposure = 1.0
    world: Any = bpy.data.worlds.new("Backdrop")
    scene.world, world.color = world, BACKDROP
    if world.node_tree is None:
        world.use_nodes = True
    background = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*BACKDROP, 1.0)

    sun: Any = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.angle = 1.2, 0.2
    sun.rotation_euler = (0.9, 0.0, -0.7)
    scene.collection.objects.link(sun)

    shading = scene.display.shading
    shading.light, shading.color_type = "STUDIO", "MATERIAL"
    shading.show_cavity, shading.cavity_type = True, "SCREEN"
    shading.show_object_outline = True
