"""A rubber mount: a spring and a damper along and about each axis."""

import bpy

from ..properties import fields
from ..properties.reference import PartReference
from ..shapes.glyphs import drum
from .kind import ForceKind


class BushingSettings(bpy.types.PropertyGroup):
    a: fields.pointer("Body A", "The body that holds it. Empty is the ground", PartReference)
    b: fields.pointer("Body B", "The body mounted in it. Empty is the ground", PartReference)
    stiffness: fields.vector("Stiffness", "Along the Empty's axes, in N/m", min=0.0)
    damping: fields.vector("Damping", "Along the Empty's axes, in N s/m", min=0.0)
    angular_stiffness: fields.vector("Turn Stiffness", "About its axes, in N m/rad", min=0.0)
    angular_damping: fields.vector("Turn Damping", "About its axes, in N m s/rad", min=0.0)


KIND = ForceKind(
    "bushing",
    "bushings",
    "Bushing",
    BushingSettings,
    "Add a rubber mount at the 3D cursor, between two parts or one and the ground",
    icon="MESH_TORUS",
    glyph=drum("z", 0.9, 0.5) + drum("z", 0.4, 0.7),
    axes=("axis", "axis2"),
    hertz=5.0,
    buttons=[("trunnion.add_rubber_mesh", "MESH_TORUS")],
)
