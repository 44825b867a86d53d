"""Make Car and Exaggerate Suspension."""

from typing import Any

import bpy

from ..scene.parts import selected_parts
from ..scene.properties import fields
from ..scene.properties.vehicles import DRIVES, PRESETS, ROUGHNESS, SUSPENSIONS, TUNES
from ..scene.units import metres_per_unit
from ..scene.vehicles.finding import chassis_in
from .base import Operator, select_new

TUNED = ("mass", "ride_frequency", "damping_ratio", "travel", "grip")


def _take_preset(self: Any, context: bpy.types.Context) -> None:
    tune = TUNES[self.preset.lower()]
    for name in TUNED:
        setattr(self, name, getattr(tune, name))
    self.drive = tune.drive.upper()


class TRUNNION_OT_make_car(Operator):
    bl_idname = "trunnion.make_car"
    bl_label = "Make Car"
    bl_description = (
        "Rig the selected body and wheels as a car. Select a road mesh and a curve too, "
        "and it drives along them"
    )

    preset: fields.choice("Preset", "Sets the values below", PRESETS, update=_take_preset)
    speed: fields.number("Speed", "At the start. Key it later", unit="VELOCITY", default=10)
    mass: fields.number("Mass (kg)", "With the wheels", default=TUNES["saloon"].mass, min=0.01)
    ride_frequency: fields.number(
        "Ride Frequency (Hz)",
        "How fast the body bounces: 1 is soft, 2 is firm",
        default=TUNES["saloon"].ride_frequency,
        min=0.2,
    )
    damping_ratio: fields.number(
        "Damping Ratio",
        "0.2 floats, 0.7 hardly bounces",
        default=TUNES["saloon"].damping_ratio,
        min=0.01,
    )
    travel: fields.number(
        "Travel (m)",
        "From the ride height to either stop",
        default=TUNES["saloon"].travel,
        min=1e-3,
    )
    grip: fields.number("Grip", "The tyres' friction", default=TUNES["saloon"].grip, min=0.01)
    drive: fields.choice("Drive", "The wheels that are driven", DRIVES)
    front: fields.choice("Front", "The front suspension", SUSPENSIONS)
    rear: fields.choice("Rear", "The rear suspension", SUSPENSIONS)
    roughness: fields.choice("Roughness", "Fine bumps on top of the road's mesh", ROUGHNESS)
    collide: fields.switch("Body Hits Ground", "Let the body scrape and roll over on the terrain")
    flip: fields.switch("Flip Front and Rear", "For a car that comes out facing backwards")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        if len(selected_parts(context)) < 2:
            return "Select the car's body and its wheels, and any road and path"
        return None

    def run(self, context: bpy.types.Context) -> None:
        from .. import api
        from ..scene.vehicles.survey import sorted_out

        found = sorted_out(selected_parts(context))
        car = api.make_car(
            found.body.owner,
            [each.owner for each in found.wheels],
            terrain=found.terrain,
            path=found.path,
            speed=self.speed * metres_per_unit(context.scene),
            preset=self.preset,
            suspension=(self.front, self.rear),
            drive=self.drive,
            roughness=None if self.roughness == "NONE" else self.roughness,
            flip=self.flip,
            collide=self.collide,
            **{name: getattr(self, name) for name in TUNED},
        )
        select_new(context, car)


class TRUNNION_OT_exaggerate_suspension(Operator):
    bl_idname = "trunnion.exaggerate_suspension"
    bl_label = "Exaggerate Suspension"
    bl_description = "Enlarge the car's heave, pitch and roll, and keep its wheels on the road"

    factor: fields.number("Factor", "1 is true", default=3, soft_min=0, soft_max=10)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if chassis_in(context) else "Make a car, and select it"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.exaggerate_suspension(chassis_in(context).owner, self.factor)


CLASSES = (TRUNNION_OT_make_car, TRUNNION_OT_exaggerate_suspension)
