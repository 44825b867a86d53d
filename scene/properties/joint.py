"""The settings of a joint: an Empty whose Z is the axis, or a bone's link to its parent."""

from typing import Any

import bpy
from mathutils import Matrix

from ...solver.multibody.coordinates import COORDINATES, LENGTH_COORDINATES
from ..host.parts import Part, scene_parts
from . import fields, numbers
from .coordinate import LABELS, AngleSettings, TravelSettings
from .reference import PART_TYPES, PartReference

JOINT_TYPES = (
    ("REVOLUTE", "Hinge", "Revolute: turns about Z"),
    ("PRISMATIC", "Slider", "Prismatic: slides along Z"),
    ("SPHERICAL", "Ball", "Spherical: turns freely about a point"),
    ("FIXED", "Fixed", "Welds two bodies together"),
    ("CYLINDRICAL", "Sleeve", "Cylindrical: turns about Z and slides along it"),
    ("SCREW", "Screw", "Helical: advances along Z as it turns"),
    ("UNIVERSAL", "Universal", "Cardan: turns about Z on body A and about X on body B"),
    ("PLANAR", "Planar", "Slides in the XY plane and turns about Z"),
    ("DISTANCE", "Rod", "Distance: keeps two points apart. With a drive it is a ram"),
    ("FREE", "Free", "Holds nothing, but its six coordinates take drives, springs and limits"),
    ("CURVE", "On Curve", "Point on curve: a point of body B runs along a curve, and turns freely"),
)
# The others need a second point or a curve.
ONE_POINT_TYPES = tuple(each for each in JOINT_TYPES if each[0] not in {"DISTANCE", "CURVE"})
BONE_AXES = tuple((axis, axis, f"The bone's own {axis} axis") for axis in "XYZ")


class JointSettings(bpy.types.PropertyGroup):
    type: fields.stored_choice(
        "Type", "What body B may do relative to body A", JOINT_TYPES, numbers.JOINT_TYPE
    )
    a: fields.pointer("Body A", "The body that holds the joint. Empty is the ground", PartReference)
    b: fields.pointer("Body B", "The body that moves in it. Empty is the ground", PartReference)
    end: fields.pointer(
        "End on B",
        "An Empty on body B: a rod's other end, or a feature to pull onto the joint",
        bpy.types.Object,
    )
    pitch: fields.number("Pitch", "Advance per turn. Negative is left-handed", unit="LENGTH")
    use_length: fields.switch("Set Length", "Give the length instead of taking it as drawn")
    length: fields.number("Length", "The distance to keep", unit="LENGTH", min=0.0, default=1.0)

    to_parent: fields.switch("Joint to Parent", "Joint this bone to its parent, at its head")
    bone_axis: fields.stored_choice("Axis", "The joint's Z axis", BONE_AXES, numbers.BONE_AXIS)
    bone_axis2: fields.stored_choice(
        "Second Axis", "The joint's X axis", BONE_AXES, numbers.BONE_AXIS, default="Z"
    )

    @property
    def coordinates(self) -> tuple[str, ...]:
        return COORDINATES[self.type.lower()]


for _name, _label in LABELS.items():
    JointSettings.__annotations__[_name] = fields.pointer(
        _label,
        "What acts on this coordinate",
        TravelSettings if _name in LENGTH_COORDINATES else AngleSettings,
    )


def is_joint(part: Part) -> bool:
    if part.bone and part.role == "BODY":
        return part.owner.trunnion_joint.to_parent and not part.owner.trunnion_body.animated
    return part.role == "JOINT"


def joints(scene: bpy.types.Scene) -> list[Part]:
    return sorted(filter(is_joint, scene_parts(scene)), key=lambda part: part.name)


def joint_offset(part: Part) -> Matrix:
    """The joint's frame within that of the Empty or the bone which holds it."""
    if not part.bone:
        return Matrix.Identity(4)
    settings: Any = part.owner.trunnion_joint
    first = "XYZ".index(settings.bone_axis)
    second = "XYZ".index(settings.bone_axis2)
    second = second if second != first else (first + 1) % 3
    offset = Matrix.Diagonal((0.0, 0.0, 0.0, 1.0))
    offset[first][2] = offset[second][0] = 1.0
    offset[3 - first - second][1] = 1.0 if (second - first) % 3 == 1 else -1.0
    return offset


def joint_matrix(part: Part) -> Matrix:
    """The joint's frame in the pose on show."""
    return part.matrix_world @ joint_offset(part)


CLASSES = (JointSettings,)

register, unregister = fields.attach(
    PART_TYPES, trunnion_joint=fields.pointer("Joint", "Settings as a joint", JointSettings)
)
