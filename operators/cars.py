"""Making cars, and adding their elements to other mechanisms."""

from typing import Any

import bpy

from ..scene.parts import Part, active_part, select_only, selected_parts, with_role
from ..scene.properties import fields
from ..scene.properties.vehicles import DRIVES, PRESETS, ROUGHNESS, SUSPENSIONS, TUNES
from ..scene.units import metres_per_unit
from ..scene.vehicles.finding import chassis_in
from .base import Operator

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
    collide: fields.switch(
        "Body Hits Ground", "Let the body scrape and roll over on the terrain. It bakes more slowly"
    )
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
        if context.mode == "OBJECT":
            select_only(context, [Part(car)])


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


class _AddingToActive(Operator):
    """Subclasses define `add`."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        part = active_part(context)
        return None if part and part.body else "Select a body"

    def add(self, api: Any, scene: Any, body: Part, point: Any) -> Any:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        from .. import api
        from ..scene.suggestions import rest_point

        body = active_part(context).body
        point = rest_point(context.scene, body, context.scene.cursor.location)
        made = self.add(api, context.scene, body, point)
        if context.mode == "OBJECT":
            select_only(context, [Part(made)])


class TRUNNION_OT_add_tyre(_AddingToActive):
    bl_idname = "trunnion.add_tyre"
    bl_label = "Tyre"
    bl_description = "Put a tyre on the selected wheel, sized from its mesh"

    def add(self, api: Any, scene: Any, body: Part, point: Any) -> Any:
        terrain = next((each.object for each in with_role(scene, "TERRAIN")), None)
        return api.add_tyre(body, terrain=terrain)


class TRUNNION_OT_add_aero(_AddingToActive):
    bl_idname = "trunnion.add_aero"
    bl_label = "Air"
    bl_description = (
        "Add drag and lift to the selected body at the 3D cursor. Turn its X to the front"
    )

    def add(self, api: Any, scene: Any, body: Part, point: Any) -> Any:
        return api.add_aero(body, point=point, forward=(0, -1, 0))


class TRUNNION_OT_add_driver(_AddingToActive):
    bl_idname = "trunnion.add_driver"
    bl_label = "Driver"
    bl_description = (
        "Give the selected body a driver. Put the 3D cursor on the road between the rear wheels, "
        "and turn the driver's X to the front"
    )

    def add(self, api: Any, scene: Any, body: Part, point: Any) -> Any:
        tyres = [each.object for each in with_role(scene, "TYRE")]
        own = [each for each in tyres if Part.referred(each.trunnion_tyre.chassis) == body]
        return api.add_driver(body, point=point, forward=(0, -1, 0), wheelbase=2.7, tyres=own)


class TRUNNION_OT_add_terrain(Operator):
    bl_idname = "trunnion.add_terrain"
    bl_label = "Terrain"
    bl_description = "Make the selected meshes a terrain for tyres. With none selected, it is flat"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        made = api.add_terrain([each for each in selected_parts(context) if not each.body])
        if context.mode == "OBJECT":
            select_only(context, [Part(made)])


CLASSES = (
    TRUNNION_OT_make_car,
    TRUNNION_OT_exaggerate_suspension,
    TRUNNION_OT_add_tyre,
    TRUNNION_OT_add_aero,
    TRUNNION_OT_add_driver,
    TRUNNION_OT_add_terrain,
)
