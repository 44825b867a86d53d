"""Scenes for Blender's Rigid Body World."""

import bpy

from .scenes import box, linked


def rigid_box(name, location=(0, 0, 0), size=(1, 1, 1), kind="ACTIVE", mass=2.0):
    """With no damping, and a box's own inertia, so that Bullet and Trunnion simulate the same."""
    made = bpy.context.view_layer.objects.active = box(name, size, location)
    bpy.ops.rigidbody.object_add(type=kind)
    settings = made.rigid_body
    settings.mass, settings.collision_shape = mass, "BOX"
    settings.linear_damping = settings.angular_damping = 0.0
    settings.collision_collections = [False] * 20
    return made


def constraint(kind, first, second, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    made = bpy.context.view_layer.objects.active = linked(kind.title(), None, location)
    made.rotation_euler = rotation
    bpy.ops.rigidbody.constraint_add(type=kind)
    for name, value in {"object1": first, "object2": second, **settings}.items():
        setattr(made.rigid_body_constraint, name, value)
    return made
