"""The settings of terrain and tyres."""

from typing import Any

import bpy

from ...solver.vehicle.presets import CYCLES
from ...solver.vehicle.presets import PRESETS as TUNES
from ..host import events
from . import fields, numbers
from .reference import PartReference

_ROADS = ("Motorway", "Good road", "Average road", "Poor road", "Very poor road", *["Off-road"] * 3)
ROUGHNESS = (
    ("NONE", "None", "As smooth as the mesh"),
    *(
        (name, f"{name}: {road}", f"Class {name} of ISO 8608")
        for name, road in zip("ABCDEFGH", _ROADS, strict=True)
    ),
)
PRESETS = tuple(
    (name.upper(), name.replace("_", "-").title(), f"{tune.mass:g} kg, {tune.ride_frequency:g} Hz")
    for name, tune in TUNES.items()
)
TWO_WHEELERS = tuple(each.upper() for each in CYCLES)
DRIVES = (
    ("FRONT", "Front", "Front-wheel drive, through an open differential"),
    ("REAR", "Rear", "Rear-wheel drive, through an open differential"),
    ("ALL", "All", "All-wheel drive, with the same torque on each wheel"),
)
SUSPENSIONS = (
    ("SIMPLE", "Simple", "Each wheel slides straight up and down. The quickest to bake"),
    ("DOUBLE_WISHBONE", "Double Wishbone", "Two arms, a knuckle and a tie rod"),
    ("MACPHERSON", "MacPherson", "One arm, a strut and a tie rod"),
    ("SOLID_AXLE", "Solid Axle", "A beam on radius arms, with a Panhard rod"),
)
TINY = 1e-4
LENGTH: dict[str, Any] = {"unit": "LENGTH", "min": TINY}


class TerrainSource(bpy.types.PropertyGroup):
    object: fields.pointer("Mesh", "An object of the terrain", bpy.types.Object)


class TerrainSettings(bpy.types.PropertyGroup):
    sources: fields.collection("Meshes", "The objects that wheels roll on", TerrainSource)
    collection: fields.pointer("Collection", "Further objects to roll on", bpy.types.Collection)
    walls: fields.collection("Walls", "Objects that solid vehicles hit", TerrainSource)
    use_floor: fields.switch(
        "Level Ground",
        "Where the meshes end, a driven vehicle that starts low goes on over level ground",
    )
    roughness: fields.stored_choice(
        "Roughness", "Fine bumps on top of the mesh", ROUGHNESS, numbers.ROUGHNESS
    )
    show_roughness: fields.switch(
        "Show Roughness",
        "After a bake, put the bumps that the wheels felt on the road's meshes",
        update=events.poster("picture"),
    )
    show_marks: fields.switch(
        "Tyre Marks",
        "After a bake, tyres leave marks where they slide",
        update=events.poster("picture"),
    )
    seed: fields.integer("Seed", "Chooses another set of bumps", min=0)
    grip: fields.number(
        "Grip", "Multiplies the tyres' grip: about 0.6 when wet, 0.1 on ice", default=1, min=TINY
    )


class TyreSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Wheel", "The body that the tyre is on", PartReference)
    chassis: fields.pointer(
        "Chassis", "What travel, camber and toe are measured from", PartReference
    )
    terrain: fields.pointer(
        "Terrain", "The terrain's Empty. Empty: flat, at Z = 0", bpy.types.Object
    )
    radius: fields.number("Radius", "With no load on it", default=0.3, **LENGTH)
    width: fields.number("Width", "Across the tread", default=0.2, **LENGTH)
    stiffness: fields.number("Stiffness", "Vertical, in N/m", default=250e3, min=TINY, precision=1)
    damping: fields.number("Damping", "Vertical, in N s/m", default=300.0, min=0)
    grip: fields.number("Grip", "The peak friction coefficient", default=1.0, min=TINY)
    longitudinal_stiffness: fields.number(
        "Longitudinal",
        "Force over load, for each unit of slip ratio",
        default=20.0,
        min=TINY,
    )
    cornering_stiffness: fields.number(
        "Cornering",
        "Force over load, for each radian of slip angle",
        default=16.0,
        min=TINY,
    )
    camber_stiffness: fields.number(
        "Camber", "Force over load, for each radian of lean", default=0.8
    )
    shape: fields.number(
        "Shape C", "Higher loses more grip past the peak", default=1.4, min=1, max=2
    )
    curvature: fields.number("Curvature E", "Higher moves the peak to more slip", min=-10, max=1)
    trail: fields.number(
        "Trail", "How far behind the middle the side force acts", unit="LENGTH", min=0.0
    )
    rated_load: fields.number(
        "Rated Load", "The load, in N, at which the rest holds", default=4000.0, min=TINY
    )
    load_sensitivity: fields.number(
        "Load Sensitivity",
        "About the share of grip that is lost as the load doubles",
        default=0.1,
        min=0,
        max=0.5,
    )
    relaxation_length: fields.number(
        "Relaxation Length",
        "How far it rolls while its force builds up",
        default=0.3,
        **LENGTH,
    )
    rolling_resistance: fields.number(
        "Rolling Resistance", "Force over load", default=0.012, min=0, max=1
    )
    strain: fields.vector("Strain", "The slips that its tread starts with", size=2, subtype="NONE")


CLASSES = (
    TerrainSource,
    TerrainSettings,
    TyreSettings,
)

register, unregister = fields.attach(
    [bpy.types.Object],
    trunnion_terrain=fields.pointer("Terrain", "Settings as a terrain", TerrainSettings),
    trunnion_tyre=fields.pointer("Tyre", "Settings as a tyre", TyreSettings),
)
