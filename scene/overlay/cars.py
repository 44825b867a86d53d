"""Colours what Make Car has found, until the car is baked."""

from collections.abc import Iterator
from typing import Any

import bpy
from mathutils import Matrix

from ..host import memory
from ..host.parts import Part
from ..shapes.glyphs import Color
from ..storage import store
from ..tools.vehicles.listing import groups_of
from ..tools.vehicles.members import is_car

COLORS: dict[str, Color] = {
    "BODY": (0.15, 0.5, 1.0, 0.35),
    "WHEEL": (1.0, 0.45, 0.05, 0.6),
    "CALLIPER": (1.0, 0.9, 0.1, 0.7),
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
NEARER = 0.9985  # of the distance from the eye, so that a tint covers its own surface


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
    shader: Any = gpu.shader.from_builtin("UNIFORM_COLOR")
    colors = {each: color for car in cars for each, color in tints(context.scene, car).items()}
    view = context.region_data
    if view.is_perspective:
        nearer = Matrix.Scale(NEARER, 4)
    else:
        nearer = Matrix.Translation((0.0, 0.0, (1.0 - NEARER) * view.view_distance))
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    matrix: Any = gpu.matrix
    with matrix.push_pop():
        for batch, world, color in _batches(context.evaluated_depsgraph_get(), colors, shader):
            matrix.load_matrix(nearer @ view.view_matrix @ world)
            shader.uniform_float("color", color)
            batch.draw(shader)
        gpu.state.depth_test_set("NONE")
        for car in cars:
            matrix.load_matrix(view.view_matrix @ arrow_matrix(car))
            shader.uniform_float("color", ARROW)
            batch_for_shader(shader, "TRIS", {"pos": ARROW_CORNERS}).draw(shader)
    gpu.state.blend_set("NONE")


def _batches(depsgraph: Any, colors: dict[Any, Color], shader: Any) -> Iterator[Any]:
    import numpy as np
    from gpu_extras.batch import batch_for_shader

    from ..host.arrays import column

    for each in depsgraph.object_instances:
        owner, shown = (each.parent if each.is_instance else each.object).original, each.object
        if owner in colors and shown.type == "MESH" and shown.data.polygons:
            kept, key = (
                memory.tints.setdefault(shown.original.session_uid, {}),
                shown.data.as_pointer(),
            )
            if key not in kept:
                corners = {
                    "pos": column(shown.data.attributes["position"].data, "vector", np.float32, 3)
                }
                triangles = column(shown.data.loop_triangles, "vertices", np.int32, 3)
                kept[key] = batch_for_shader(shader, "TRIS", corners, indices=triangles)
            yield kept[key], each.matrix_world, colors[owner]
