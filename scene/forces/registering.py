"""Gives every object the settings of each kind of force."""

import bpy

from ..properties import fields
from . import FORCES

CLASSES = tuple(kind.settings for kind in FORCES)

register, unregister = fields.attach(
    [bpy.types.Object],
    **{kind.holder: fields.pointer(kind.label, "Its settings", kind.settings) for kind in FORCES},
)
