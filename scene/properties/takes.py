"""Bakes that are kept under a name. The scene lists them, and each part holds its share."""

import bpy

from ..host import events
from . import fields
from .reference import PART_TYPES


class TakeShare(bpy.types.PropertyGroup):
    """Its name is the take's `identifier`."""

    motion: fields.pointer("Motion", "Holds the simulated motion", bpy.types.Text)
    baked_as: fields.text("Baked As", "This part's name in that motion")
    moved: fields.text("Moved", "How the part has been moved since")
    settings: fields.text("Settings", "The part's settings and rest pose")
    inputs: fields.pointer("Inputs", "The keys of those settings", bpy.types.Action)


class Take(bpy.types.PropertyGroup):
    name: fields.text("Name", "The take's name")
    identifier: fields.text("Identifier", "By which its parts know it")
    settings: fields.text("Settings", "The scene's settings")
    ghost: fields.switch(
        "Ghost", "Show this take as see-through copies", update=events.poster("ghost")
    )
    plot: fields.switch(
        "Plot", "Lay this take's measures over the plot", update=events.poster("measure")
    )


class TakeList(bpy.types.PropertyGroup):
    entries: fields.collection("Takes", "The bakes that are kept", Take)
    active: fields.integer("Active", "The take that the buttons act on")


CLASSES = (TakeShare, Take, TakeList)

register, unregister = fields.together(
    fields.attach(
        PART_TYPES, trunnion_takes=fields.collection("Takes", "Its share of each", TakeShare)
    ),
    fields.attach(
        [bpy.types.Scene], trunnion_takes=fields.pointer("Takes", "The kept bakes", TakeList)
    ),
)
