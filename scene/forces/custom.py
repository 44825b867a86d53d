"""A force whose law a script has registered. The scene holds only the law's name."""

import bpy

from ..properties import fields
from ..properties.reference import PartReference
from ..shapes.glyphs import globe
from .kind import ForceKind, Parameter


class CustomForceSettings(bpy.types.PropertyGroup):
    law: fields.text("Law", "The name that a script gave to api.register_force")
    body: fields.pointer("Body", "The body that is pushed", PartReference)
    reaction: fields.pointer("Reaction On", "The body that is pushed back", PartReference)
    parameters: fields.collection("Parameter", "Passed to the law after the two states", Parameter)


KIND = ForceKind(
    "custom",
    "custom_forces",
    "Custom Force",
    CustomForceSettings,
    "Push the selected body at the 3D cursor, by a law that a script registers",
    glyph=globe(0.3),
    first_values={"law": "law"},
    operator="add_custom_force",
)
