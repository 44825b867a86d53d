"""A material's grip."""

import bpy

from . import fields

CLASSES = ()

register, unregister = fields.attach(
    [bpy.types.Material],
    trunnion_grip=fields.number(
        "Grip",
        "Multiplies tyres' grip on the faces of a terrain that have this material",
        default=1.0,
        min=1e-4,
    ),
)
