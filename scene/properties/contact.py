"""The settings of a contact, and the shape that an object touches with."""

import bpy

from . import fields, numbers
from .reference import PartReference

SHAPES = (
    ("AUTO", "Automatic", "The exact shape that the mesh is a model of, or else the mesh"),
    ("MESH", "Mesh", "Its faces as they are, with every hollow and facet"),
    ("SPHERE", "Sphere", "An exact sphere around it"),
    ("CYLINDER", "Cylinder", "The smallest exact cylinder around it"),
    ("CAPSULE", "Capsule", "An exact cylinder with round ends, as long and as wide as it"),
    ("BOX", "Box", "A box around it"),
    ("PLANE", "Endless Plane", "Its top, facing its own Z, with no edges"),
    ("NONE", "None", "It touches nothing"),
)
SIDES = (
    ("PART", "Part", "An object or a bone, with what rides on it"),
    ("COLLECTION", "Collection", "Each part in a collection"),
)
OTHER_SIDES = (
    *SIDES,
    ("FLOOR", "Floor", "An endless level floor"),
    ("EACH_OTHER", "Each Other", "The collection's own parts, but for those that a joint joins"),
)


class ContactSettings(bpy.types.PropertyGroup):
    between: fields.stored_choice("Contact Of", "What touches", SIDES, numbers.CONTACT_SIDE)
    part: fields.pointer("Part", "The object or bone that touches", PartReference)
    collection: fields.pointer("Collection", "The parts that touch", bpy.types.Collection)
    against: fields.stored_choice(
        "Against", "What it touches", OTHER_SIDES, numbers.CONTACT_SIDE, default="FLOOR"
    )
    other_part: fields.pointer("Other Part", "The object, bone or terrain it meets", PartReference)
    other_collection: fields.pointer("Collection", "The parts that it meets", bpy.types.Collection)
    floor: fields.number("Height", "Of the floor", unit="LENGTH")

    friction: fields.number(
        "Friction", "Sliding force over pressing force", default=0.5, min=0.0, soft_max=2.0
    )
    use_static_friction: fields.switch("Set Static", "It takes more to start sliding than to go on")
    static_friction: fields.number(
        "Static", "The friction before it slides", default=0.7, min=0.0, soft_max=2.0
    )
    # A new contact is given its resistances: one from an older file has none.
    rolling: fields.number(
        "Rolling",
        "Resistance to rolling: the steepest slope, as rise over run, on which a ball stays",
        min=0.0,
        soft_max=0.3,
        step=0.1,
        precision=3,
    )
    spinning: fields.number(
        "Spinning",
        "Resistance to spinning on the spot: the torque, over the pressing force and the radius",
        min=0.0,
        soft_max=0.3,
        step=0.1,
        precision=3,
    )
    bounce: fields.number(
        "Bounce",
        "Restitution: the speed after an impact, over the speed before",
        default=0.2,
        min=0.0,
        max=1.0,
        subtype="FACTOR",
    )
    use_give: fields.switch("Set Give", "Make it softer or harder than suits the parts' size")
    give: fields.number(
        "Give", "The deepest that the parts can sink in", unit="LENGTH", default=0.001, min=1e-9
    )


CLASSES = (ContactSettings,)

register, unregister = fields.attach(
    [bpy.types.Object],
    trunnion_contact=fields.pointer("Contact", "Settings as a contact", ContactSettings),
    trunnion_shape=fields.stored_choice(
        "Shape", "What it touches other parts with", SHAPES, numbers.CONTACT_SHAPE
    ),
)
