"""Draws objects again, in a see-through colour."""

from collections.abc import Iterator, Mapping
from typing import Any

from mathutils import Matrix

from ..host import memory
from ..shapes.glyphs import Color

NEARER = 0.0015  # of the distance from the eye, so that a tint covers its own surface
DEPTH_STEP = 2.0**-22  # four of the depth buffer's


def tint(
    context: Any,
    colors: Mapping[Any, Color],
    moves: Mapping[Any, Any] | None = None,
    in_front: bool = False,
) -> None:
    """`moves` are displacements in the world."""
    import gpu

    shader: Any = gpu.shader.from_builtin("UNIFORM_COLOR")
    view = context.region_data
    if view.is_perspective:
        # A model in millimetres is seen from far off, where depths are coarse.
        coarseness = DEPTH_STEP * view.view_distance / context.space_data.clip_start
        nearer = Matrix.Scale(1.0 - min(max(NEARER, coarseness), 0.05), 4)
    else:
        nearer = Matrix.Translation((0.0, 0.0, NEARER * view.view_distance))
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE" if in_front else "LESS_EQUAL")
    matrix: Any = gpu.matrix
    with matrix.push_pop():
        for batch, world, owner in _batches(context.evaluated_depsgraph_get(), colors, shader):
            move = Matrix(moves[owner].tolist()) if moves and owner in moves else Matrix()
            matrix.load_matrix(nearer @ view.view_matrix @ move @ world)
            shader.uniform_float("color", colors[owner])
            batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _batches(depsgraph: Any, colors: Mapping[Any, Color], shader: Any) -> Iterator[Any]:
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
            yield kept[key], each.matrix_world, owner
