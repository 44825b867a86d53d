"""The settings of a rubber mount: a spring and a damper along and about each axis."""

import bpy

from . import fields
from .reference import PartReference


class BushingSettings(bpy.types.PropertyGroup):
    a: fields.pointer("Body A", "The body that holds it. Empty is the ground", PartReference)
    b: fields.pointer("Body B", "The body mounted in it. Empty is the ground", PartReference)
    stiffness: fields.vector("Stiffness", "Along the Empty's axes, in N/m", min=0.0)
    damping: fields.vector("Damping", "Along the Empty's axes, in N s/m", min=0.0)
    angular_stiffness: fields.vector("Turn Stiffness", "About its axes, in N m/rad", min=0.0)
    angular_damping: fields.vector("Turn Damping", "About its axes, in N m s/rad", min=0.0)


CLASSES = (BushingSettings,)

register, unregister = fields.attach(
    [bpy.types.Object],
    trunnion_bushing=fields.pointer("Bushing", "Settings as a bushing", BushingSettings),
)
