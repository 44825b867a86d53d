"""The settings of what sits at one point of a body: Goals and probes."""

import bpy

from . import fields
from .reference import PartReference


class GoalSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Body", "The body whose point follows the target", PartReference)
    target: fields.pointer("Target", "The animated object or bone to follow", PartReference)


class ProbeSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Body", "The body whose point is reported", PartReference)


CLASSES = (GoalSettings, ProbeSettings)

register, unregister = fields.attach(
    [bpy.types.Object],
    trunnion_goal=fields.pointer("Goal", "Settings as a Goal", GoalSettings),
    trunnion_probe=fields.pointer("Probe", "Settings as a probe", ProbeSettings),
)
