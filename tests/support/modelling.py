"""Parts with real pins and holes, and selections on them."""

import bpy
import numpy as np
from mathutils import Matrix

from trunnion.examples.kit.plates import around, pin, plate
from trunnion.scene.shapes.modelling.paints import STEEL
from trunnion.scene.shapes.modelling.solids import new_mesh, transformed


def part(name, solid, matrix=None):
    """An object that shows the solid where it was drawn, whatever its own matrix is."""
    matrix = matrix or Matrix()
    made = bpy.data.objects.new(name, new_mesh(name, transformed(solid, matrix.inverted())))
    made.matrix_basis = matrix
    bpy.context.scene.collection.objects.link(made)
    bpy.context.view_layer.update()
    return made


def bar(name, hole, stud, y=0.0, matrix=None):
    """A bar in the XZ plane, with a hole of radius 0.05 at one end and a stud at the other."""
    solid = plate(around((hole, 0.1), (stud, 0.1)), (y - 0.02, y + 0.02), STEEL, [(hole, 0.05)])
    return part(name, solid + pin(stud, 0.05, (y - 0.2, y + 0.2), STEEL), matrix)


def vertices(each):
    """As evaluated, in the world."""
    shown = each.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


def select_vertices(each, where):
    chosen = where(vertices(each))
    each.data.vertices.foreach_set("select", chosen)
    for elements in (each.data.edges, each.data.polygons):
        for element in elements:
            element.select = bool(chosen[list(element.vertices)].all())


def select_round(each, centre, radius=0.05):
    """Selects the wall of a hole or a stud along Y."""
    select_vertices(
        each, lambda p: np.abs(np.linalg.norm(p[:, ::2] - centre, axis=1) - radius) < 1e-4
    )


def select_objects(*objects):
    """The last is the active one."""
    bpy.context.view_layer.update()
    for each in bpy.context.scene.objects:
        each.select_set(each in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def carried(each, rest, point):
    """Where a point is now, given where it was when the object had the world matrix `rest`."""
    bpy.context.view_layer.update()
    return np.array(each.matrix_world) @ np.linalg.inv(rest) @ [*point, 1.0] @ np.eye(4, 3)
