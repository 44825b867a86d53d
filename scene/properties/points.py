"""The settings of what sits at one point of a body: forces, Goals and probes."""

import bpy

from . import fields
from .reference import PartReference


class ForceSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Body", "The body that is pushed", PartReference)
    force: fields.vector("Force", "Along the Empty's axes in the rest pose, in N", keyable=True)
    torque: fields.vector("Torque", "About the Empty's axes in the rest pose, in N m", keyable=True)
    axes: fields.pointer("Turns With", "The body whose turning it follows", PartReference)
    reaction: fields.pointer("Reaction On", "The body that is pushed back", PartReference)


class GoalSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Body", "The body whose point follows the target", PartReference)
    target: fields.pointer("Target", "The animated object or bone to follow", PartReference)


class ProbeSettings(bpy.types.PropertyGroup):
    body: fields.pointer("Body", "The body whose point is reported", PartReference)


CLASSES = (ForceSettings, GoalSettings, ProbeSettings)

register, unregister = fields.attach(
    [bpy.types.Object],
    trunnion_force=fields.pointer("Force", "Settings as a force", ForceSettings),
    trunnion_goal=fields.pointer("Goal", "Settings as a Goal", GoalSettings),
    trunnion_probe=fields.pointer("Probe", "Settings as a probe", ProbeSettings),
)
