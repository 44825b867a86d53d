"""The settings of a body."""

from typing import Any

import bpy

from ..host import events
from . import fields, numbers
from .reference import PART_TYPES

DENSITIES = {  # kg/m³
    "PLASTIC": 1000.0,
    "WOOD": 650.0,
    "RUBBER": 1100.0,
    "CONCRETE": 2400.0,
    "GLASS": 2500.0,
    "ALUMINIUM": 2700.0,
    "TITANIUM": 4500.0,
    "CAST_IRON": 7200.0,
    "STEEL": 7850.0,
    "BRASS": 8500.0,
    "LEAD": 11340.0,
}
MATERIALS: Any = [
    *((key, key.replace("_", " ").title(), f"{value:g} kg/m³") for key, value in DENSITIES.items()),
    ("CUSTOM", "Custom", "Any other density"),
]
MASS_SOURCES = (
    ("DENSITY", "Material", "Mass, centre and inertia all come from the shape and its density"),
    ("MASS", "Given Mass", "Spread a given mass evenly through the shape"),
    ("PARTICLE", "Particle", "A given mass at one point, with no inertia of its own"),
    ("MASSLESS", "Massless", "A link too light to matter"),
)


def _get_material(self: Any) -> int:
    densities = list(DENSITIES.values())
    return densities.index(self.density) if self.density in densities else len(densities)


def _set_material(self: Any, index: int) -> None:
    self.density = DENSITIES.get(MATERIALS[index][0], self.density)


class BodySettings(bpy.types.PropertyGroup):
    animated: fields.switch(
        "Animated",
        "Follow its own keys, constraints or path, and carry what is jointed to it",
        update=events.poster("animated"),
    )
    mass_from: fields.stored_choice(
        "Mass From", "How the mass is found", MASS_SOURCES, numbers.MASS_SOURCE
    )
    material: bpy.props.EnumProperty(
        name="Material",
        description="Set the density to that of a common material",
        items=MATERIALS,
        get=_get_material,
        set=_set_material,
        options=set(),
    )
    density: fields.number("Density", "In kg/m³", default=1000.0, min=0.0, precision=0, step=1000)
    mass: fields.number("Mass", "In kg", default=1.0, min=0.0)

    scale: fields.number(
        "Scale",
        "Real metres for each metre of the scene. All that is joined to the body is read likewise",
        default=1.0,
        min=1e-9,
        precision=4,
        update=events.poster("scale"),
    )
    solid: fields.switch(
        "Solid", "This vehicle's body hits the ground, walls and other solid vehicles"
    )

    use_centre: fields.switch("Set Centre", "Give the centre of mass instead of computing it")
    centre: fields.vector("Centre", "From the origin, along the body's own axes", unit="LENGTH")
    use_inertia: fields.switch("Set Inertia", "Give the inertia instead of computing it")
    moments: fields.vector(
        "Moments",
        "About the body's own axes through the centre of mass, in kg m²",
        default=(1.0, 1.0, 1.0),
        min=0.0,
    )
    products: fields.vector(
        "Products", "The XY, XZ and YZ entries of the inertia tensor, in kg m²", subtype="NONE"
    )

    use_velocity: fields.switch("Set Velocity", "Start with this velocity")
    velocity: fields.vector("Velocity", "Of the centre of mass, in world axes", unit="VELOCITY")
    use_spin: fields.switch("Set Spin", "Start with this angular velocity")
    spin: fields.vector("Spin", "Angle per second about the world's axes", unit="ROTATION")
    use_start: fields.switch("Displaced Start", "Start away from the rest pose")
    start_shift: fields.vector(
        "Shift", "How far the centre of mass has moved, along the body's own axes", unit="LENGTH"
    )
    start_turn: fields.vector(
        "Turn",
        "How the body has turned, about its own axes",
        subtype="QUATERNION",
        size=4,
        default=(1.0, 0.0, 0.0, 0.0),
    )


CLASSES = (BodySettings,)

register, unregister = fields.attach(
    PART_TYPES, trunnion_body=fields.pointer("Body", "Settings as a body", BodySettings)
)
