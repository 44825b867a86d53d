"""The air's drag, side force and lift. The Empty's X is forward and its Z up."""

import bpy

from ..properties import fields
from ..properties.reference import PartReference
from .kind import ForceKind


class AeroSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Body", "What the air pushes. The Empty's X is forward", PartReference)
    area: fields.number("Area (m²)", "Seen from the front", default=2.2, min=0)
    drag: fields.number("Drag", "The coefficient against forward motion", default=0.3, min=0)
    side: fields.number("Side", "The coefficient against sideways motion", default=0.8, min=0)
    lift: fields.number("Lift", "The coefficient of lift. Negative presses down")
    density: fields.number("Density (kg/m³)", "Of the air", default=1.225, min=0)
    wind: fields.vector("Wind", "In the world's axes, in m/s", keyable=True)


KIND = ForceKind(
    "aero",
    "aeros",
    "Air",
    AeroSettings,
    "Add drag and lift to the selected body at the 3D cursor. Turn its X to the front",
    axes=("up", "axis"),
    first_values={"axis": (0, -1, 0)},  # the way that models face in Blender's front view
)
