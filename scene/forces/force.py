"""An applied force and torque."""

import bpy

from ..properties import fields
from ..properties.reference import PartReference
from ..shapes.glyphs import globe
from .kind import ForceKind


class ForceSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Body", "The body that is pushed", PartReference)
    force: fields.vector("Force", "Along the Empty's axes in the rest pose, in N", keyable=True)
    torque: fields.vector("Torque", "About the Empty's axes in the rest pose, in N m", keyable=True)
    axes: fields.pointer("Turns With", "The body whose turning it follows", PartReference)
    reaction: fields.pointer("Reaction On", "The body that is pushed back", PartReference)


KIND = ForceKind(
    "force",
    "forces",
    "Force",
    ForceSettings,
    "Add a force and a torque on the selected body, at the 3D cursor",
    icon="FORCE_FORCE",
    glyph=globe(0.3),
    turned=("force", "torque"),
)
