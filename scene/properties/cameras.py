"""What a camera's mount films, and from where. `api.add_camera` fills it in."""

import bpy

from . import fields
from .reference import PartReference

KINDS = (
    ("CHASE", "Chase", "Follows behind, with a level horizon"),
    ("WHEEL_ARCH", "Wheel Arch", "Travels beside a wheel, to show the suspension at work"),
    ("TRACKSIDE", "Trackside", "Stands beside the road, and pans and zooms as the car passes"),
)


class MountSettings(bpy.types.PropertyGroup):
    """Lengths are in tyre radii, so that they hold when the vehicle is resized."""

    job: fields.text("Job", "Chase, wheel_arch, stand or aim")
    body: fields.pointer("Body", "Of the vehicle that is filmed", PartReference)
    length: fields.number("Length", "Of the vehicle with its trailers")
    width: fields.number("Width", "Of the vehicle")
    height: fields.number("Height", "Of the vehicle")
    tail: fields.number("Tail", "How far it reaches behind its last body's wheels")
    distance: fields.number("Distance", "Over the usual one", default=1.0)
    is_right: fields.switch("Right", "Whether it is on the vehicle's right")
    is_rear: fields.switch("Rear", "Whether it is beside a rear wheel")
    time: fields.number("Time", "The seconds of true motion after which the vehicle passes it")


CLASSES = (MountSettings,)

register, unregister = fields.attach(
    [bpy.types.Object], trunnion_mount=fields.pointer("Mount", "What it films", MountSettings)
)
