"""Colours what Make Car has found, until the car is baked."""

from typing import Any

import bpy
from mathutils import Matrix

from ..host.parts import Part
from ..shapes.glyphs import Color
from ..storage import store
from ..tools.vehicles.listing import groups_of
from ..tools.vehicles.members import is_car
from .tinting import tint

COLORS: dict[str, Color] = {
    "BODY": (0.15, 0.5, 1.0, 0.35),
    "WHEEL": (1.0, 0.45, 0.05, 0.6),
    "CALLIPER": (1.0, 0.9, 0.1, 0.7),
    "FORK": (1.0, 0.2, 0.5, 0.6),
    "TRAILER": (0.55, 0.35, 0.2, 0.5),
    "STRUT": (0.7, 0.3, 1.0, 0.7),
    "ROAD": (0.15, 0.8, 0.3, 0.22),
}
ARROW: Color = (1.0, 0.15, 0.15, 0.9)
# In lengths of the car, from the middle of its wheels.
ARROW_CORNERS = [
    (x, y, 0.01)
    for x, y in (
        *((0.6, -0.03), (0.85, -0.03), (0.85, 0.03), (0.6, -0.03), (0.85, 0.03), (0.6, 0.03)),
        *((0.85, -0.1), (1.05, 0.0), (0.85, 0.1)),
    )
]


def shown_cars(scene: Any) -> list[Any]:
    cars = (each for each in scene.objects if each.trunnion_role == "DRIVER" and is_car(each))
    shown = scene.trunnion_overlay.show and scene.trunnion_overlay.cars
    return [each for each in cars if not store.is_stamped(Part(each))] if shown else []


def tints(scene: Any, car: Any) -> dict[Any, Color]:
    groups = groups_of(scene, car)
    return {
        each: COLORS[group.role] for group in groups for each in group.objects if each.visible_get()
    }


def arrow_matrix(car: Any) -> Matrix:
    ahead = Matrix.Translation((0.5 * car.trunnion_driver.wheelbase, 0.0, 0.0))
    return car.matrix_world @ ahead @ Matrix.Scale(car.trunnion_car.length, 4)


def draw() -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    context: Any = bpy.context
    if not (context.space_data.overlay.show_overlays and (cars := shown_cars(context.scene))):
        return
    tint(
        context, {each: color for car in cars for each, color in tints(context.scene, car).items()}
    )
    shader: Any = gpu.shader.from_builtin("UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    matrix: Any = gpu.matrix
    with matrix.push_pop():
        for car in cars:
            matrix.load_matrix(context.region_data.view_matrix @ arrow_matrix(car))
            shader.uniform_float("color", ARROW)
            batch_for_shader(shader, "TRIS", {"pos": ARROW_CORNERS}).draw(shader)
    gpu.state.blend_set("NONE")
