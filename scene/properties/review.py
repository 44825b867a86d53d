"""What Detect Joints has proposed, and the clashes that a check has found."""

from typing import Any

import bpy

from ..host import events
from . import fields, numbers
from .joint import JOINT_TYPES

TIES = (
    ("GEAR", "Gears", "External teeth"),
    ("INTERNAL_GEAR", "Internal Gears", "A pinion inside a ring"),
    ("BEVEL", "Bevel Gears", "Their axes cross"),
    ("WORM", "Worm", "A worm and its wheel"),
    ("RACK", "Rack", "A pinion and its rack"),
    ("CONTACT", "Contact", "One pushes the other, as a cam does"),
    ("SPRING", "Spring", "It holds a part that slides"),
)
CHANGED, CHOSEN = ({"update": events.poster(each)} for each in ("review", "rock"))
QUIET: dict[str, Any] = {"update": lambda settings, context: None}


class ReviewPart(bpy.types.PropertyGroup):
    object: fields.pointer("Part", "A piece of a coil", bpy.types.Object)


class ReviewRow(bpy.types.PropertyGroup):
    use: fields.switch("Use", "Add this one", default=True, **CHANGED)
    type: fields.stored_choice(
        "Type",
        "What is between the parts",
        (*(each for each in JOINT_TYPES if each[0] != "CURVE"), *TIES),
        numbers.JOINT_TYPE | numbers.TIE,
        **CHANGED,
    )
    a: fields.pointer("Part A", "The part that holds", bpy.types.Object)
    b: fields.pointer("Part B", "The part that moves in it", bpy.types.Object)
    point: fields.vector("Point", "Where the joint is", **QUIET)
    axis: fields.vector("Axis", "The joint's axis", **QUIET)
    reason: fields.text("Reason", "Why it is proposed")
    is_doubtful: fields.switch("Doubtful", "The meshes leave this open", **QUIET)
    is_input: fields.switch("Input", "The joint that is likeliest to be driven", **QUIET)
    sizes: fields.vector(
        "Sizes", "Of gears or of a coil", size=4, subtype="NONE", precision=1, **QUIET
    )
    reverse: fields.switch("Reverse", "The gears turn the other way", **QUIET)
    coil: fields.collection("Coil", "The parts that show the spring", ReviewPart)
    groups: bpy.props.IntVectorProperty(name="Groups", description="Of the two parts", size=2)


class ClashRow(bpy.types.PropertyGroup):
    a: fields.pointer("Part A", "One of the parts", bpy.types.Object)
    b: fields.pointer("Part B", "The other", bpy.types.Object)
    frames: fields.text("Frames", "On which they overlap")
    depth: fields.number("Depth", "The most that they do, in metres", **QUIET)
    frame: fields.integer("Frame", "On which it is worst", **QUIET)
    point: fields.vector("Point", "Where it is worst", **QUIET)


class ReviewSettings(bpy.types.PropertyGroup):
    rows: fields.collection("Proposals", "What was found", ReviewRow)
    active: fields.integer("Proposal", "Choose one to see its parts move", default=-1, **CHOSEN)
    show_fixed: fields.switch("Fixed", "List the parts that are fixed to each other too", **QUIET)
    ground: fields.pointer("Ground", "The part that stays still", bpy.types.Object)
    size: fields.number(
        "Real Length (m)", "Of the assembly's longest side", min=1e-6, precision=4, **QUIET
    )
    length: fields.number("Length", "The same, in the scene's metres", **QUIET)
    freedoms: fields.integer("Freedoms", "That the proposals leave", **QUIET)
    groups: fields.integer("Rigid Groups", "That the proposals make", **QUIET)
    clashes: fields.collection("Clashes", "The parts that pass through each other", ClashRow)
    clash: fields.integer(
        "Clash", "Choose one to go to it", default=-1, update=events.poster("clash")
    )


CLASSES = (ReviewPart, ReviewRow, ClashRow, ReviewSettings)

register, unregister = fields.attach(
    [bpy.types.Scene],
    trunnion_review=fields.pointer("Review", "Proposals and clashes", ReviewSettings),
)
