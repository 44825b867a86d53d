"""What the viewport shows of a rig."""

import bpy

from . import fields


class OverlaySettings(bpy.types.PropertyGroup):
    show: fields.switch("Overlays", "Draw the rig over the viewport, faults in red", default=True)
    joints: fields.switch("Joints", "Draw each joint's type and axis", default=True)
    limits: fields.switch("Limits", "Draw the range between a joint's limits", default=True)
    springs: fields.switch("Springs and Others", "Draw springs and other elements", default=True)
    centres: fields.switch("Centres of Mass", "Mark each body's centre of mass", default=True)
    cars: fields.switch("Cars", "Colour what Make Car has found, until it is baked", default=True)
    plans: fields.switch(
        "Planned Speed", "Colour each driver's path by its speed, until it is baked", default=True
    )
    size: fields.integer(
        "Size", "The radius of a glyph on screen", default=16, min=4, max=100, subtype="PIXEL"
    )


CLASSES = (OverlaySettings,)

register, unregister = fields.attach(
    [bpy.types.Scene],
    trunnion_overlay=fields.pointer("Overlays", "What the viewport shows", OverlaySettings),
)
