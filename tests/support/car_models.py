"""Small models with the troubles of downloaded ones, and ways to judge how they drive.

A model faces +X, with its wheels on z = 0.
"""

import bpy
import numpy as np
from mathutils import Matrix

from support.cars import grid_mesh
from support.scenes import box, go_to, linked, mesh_object, select
from trunnion import api
from trunnion.scene.rig.reading import read_rig

R, WIDTH = 0.33, 0.22
HUBS = [(x, y, R) for x in (1.3, -1.4) for y in (0.75, -0.75)]
# A saloon from the side: bumper, bonnet, windscreen, roof and boot.
OUTLINE = [
    (2.0, 0.25),
    (2.0, 0.7),
    (0.9, 0.85),
    (0.2, 1.4),
    (-1.2, 1.4),
    (-1.5, 1.0),
    (-2.3, 0.95),
    (-2.3, 0.25),
]


def prism(name, outline, low, high, location=(0, 0, 0)):
    """An outline in X and Z, between two Y."""
    count = len(outline)
    vertices = [(x, y, z) for y in (low, high) for x, z in outline]
    walls = [(i, (i + 1) % count, count + (i + 1) % count, count + i) for i in range(count)]
    ends = [tuple(range(count))[::-1], tuple(range(count, 2 * count))]
    return mesh_object(name, vertices, walls + ends, location)


def circle(radius, sides=24, start=0.0, end=2 * np.pi):
    angles = np.linspace(start, end, sides, endpoint=end < 2 * np.pi)
    return [(radius * np.cos(each), radius * np.sin(each)) for each in angles]


def disc(name, hub, radius=R, width=WIDTH, sides=24):
    return prism(name, circle(radius, sides), -width / 2, width / 2, hub)


def saloon(hubs=HUBS):
    """The body and the wheels, with no parents."""
    body = prism("Body", OUTLINE, -0.6, 0.6)
    return body, [disc(f"Wheel {index}", hub) for index, hub in enumerate(hubs)]


def path_through(points):
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, each in zip(spline.points, points, strict=True):
        point.co = (*each, 1)
    return linked("Path", data)


def ground(height=lambda x, y: 0.0, xs=(-60, 60), ys=(-60, 60), name="Road"):
    mesh = grid_mesh(height, xs, ys)
    return mesh_object(name, mesh.vertices, mesh.triangles.tolist())


def parent(above, *children):
    bpy.context.view_layer.update()
    for each in children:
        each.parent, each.matrix_parent_inverse = above, above.matrix_world.inverted()
    return above


def join(*objects):
    select(*objects[::-1])
    bpy.ops.object.join()
    bpy.data.batch_remove([each for each in bpy.data.meshes if not each.users])
    return objects[0]


def move_all(matrix):
    bpy.context.view_layer.update()
    for each in bpy.context.scene.objects:
        if not each.parent:
            each.matrix_world = matrix @ each.matrix_world
    bpy.context.view_layer.update()


def press_make_car(**options):
    """With everything selected. Returns the car."""
    select(*bpy.context.scene.objects)
    assert bpy.ops.trunnion.make_car(**options) == {"FINISHED"}
    return bpy.context.active_object


def points_of(each, frame=None):
    """Its evaluated vertices in the world."""
    if frame is not None:
        go_to(frame)
    shown = each.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ v.co for v in shown.data.vertices]).reshape(-1, 3)


def rendered(frame, but=()):
    """The vertices of all that renders, instances too, in an order that lasts."""
    go_to(frame)
    found = [
        [each.matrix_world @ v.co for v in each.object.data.vertices]
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.object.type == "MESH" and not each.object.original.hide_render
        if each.object.original not in but
    ]
    return np.array([point for own in found for point in own])


def farthest_from(points, others):
    """The greatest distance from a point of either set to the nearest of the other."""
    gaps = np.linalg.norm(points[:, None] - others, axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max())


def tyre_count():
    return len(read_rig(bpy.context.scene).mechanism.tyres)


def assert_drives(hubs=HUBS, placed=None, but=(), speed=10.0, radius=R):
    """Bakes a second of a car that `placed` has moved, and checks every vertex that renders.

    What is within a wheel must roll with it, and all else must go straight ahead.
    """
    bpy.context.scene.frame_end = 25
    api.bake()
    back = np.linalg.inv(np.array(placed or Matrix.Identity(4)))

    def seen(frame):
        return rendered(frame, but) @ back[:3, :3].T + back[:3, 3]

    start, end = seen(1), seen(25)
    arms = start[:, None] - hubs
    is_within = (np.hypot(arms[..., 0], arms[..., 2]) < 1.01 * radius) & (
        np.abs(arms[..., 1]) < 0.14
    )
    rolls = is_within.any(axis=1)
    assert is_within.any(axis=0).all()
    assert np.abs((end - start)[~rolls] - (speed, 0, 0)).max() < 0.05
    before, after = seen(20), seen(20.5)
    for own in is_within.T:
        arm, turned = (each[own] - each[own].mean(axis=0) for each in (before, after))
        moved = np.linalg.norm((after[own] - before[own]).mean(axis=0))
        angle = np.arctan2(np.cross(arm, turned)[:, 1].sum(), (arm * turned)[:, ::2].sum())
        assert abs(angle * radius / moved - np.sign(speed)) < 0.02
        assert np.abs(arm[:, 1] - turned[:, 1]).max() < 0.01 * radius
        assert np.abs((end - start)[own].mean(axis=0) - (speed, 0, 0)).max() < 0.05


def state():
    """All that removing a car must give back."""
    go_to(1)
    found = {
        kind: sorted(getattr(bpy.data, kind).keys())
        for kind in ("meshes", "actions", "collections", "texts")
    }
    for each in bpy.data.objects:
        data = each.animation_data
        found[each.name] = (
            each.parent and each.parent.name,
            each.data and each.data.name,
            each.trunnion_role,
            each.instance_type,
            np.round(each.matrix_basis, 5).tolist(),
            np.round(each.matrix_world, 4).tolist(),
            [(m.show_viewport, m.show_render) for m in each.modifiers],
            [c.enabled for c in each.constraints],
            data and data.action and data.action.name,
            sorted(c.name for c in each.users_collection),
            [np.round(bone.matrix, 5).tolist() for bone in each.pose.bones] if each.pose else [],
        )
    return found


def door():
    return box("Door", (1.0, 0.04, 0.6), (0, 0.63, 0.6))
