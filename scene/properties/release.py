"""When a joint lets go, or an animated body passes from its keys to the simulation."""

import bpy

from ..host.parts import Part
from . import fields
from .reference import PART_TYPES


class ReleaseSettings(bpy.types.PropertyGroup):
    use_frame: fields.switch("Let Go", "Let go for good on a chosen frame")
    frame: fields.number(
        "Frame", "The frame on which it lets go", default=50, precision=1, step=100
    )
    use_force: fields.switch("Break by Force", "Break once the joint carries more than a force")
    force: fields.number("Force", "That breaks the joint, in N", default=1000.0, min=0.0)
    use_torque: fields.switch("Break by Torque", "Break once the joint carries more than a torque")
    torque: fields.number("Torque", "That breaks the joint, in N m", default=1000.0, min=0.0)


def is_animated_body(part: Part) -> bool:
    return part.role == "BODY" and part.owner.trunnion_body.animated


def is_released(part: Part) -> bool:
    """Whether an animated body is simulated from some frame on."""
    owner = part.owner
    return (
        is_animated_body(part)
        and owner.is_property_set("trunnion_release")
        and owner.trunnion_release.use_frame
    )


CLASSES = (ReleaseSettings,)

register, unregister = fields.attach(
    PART_TYPES, trunnion_release=fields.pointer("Let Go", "When it lets go", ReleaseSettings)
)
