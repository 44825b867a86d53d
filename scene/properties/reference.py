"""A stored pointer to an object or a bone, and the role that each plays."""

from typing import Any

import bpy

from ..host import events
from ..host.parts import Part
from ..host.versioning import stamp_part
from . import fields

PART_TYPES = (bpy.types.Object, bpy.types.PoseBone)


def _remember_object(self: Any, context: bpy.types.Context) -> None:
    self.object_name = self.object.name if self.object else ""
    _move_empties(self, context)


def _move_empties(self: Any, context: bpy.types.Context) -> None:
    if getattr(self.id_data, "trunnion_role", "") not in {"", "BODY"}:
        events.listeners["reference"](self, context)


def _get_bone(self: Any) -> str:
    if not (self.bone_tag and self.object and self.object.pose):
        return self.bone_name
    bones = self.object.pose.bones
    named = bones.get(self.bone_name)
    if named and named.trunnion_tag == self.bone_tag:
        return self.bone_name
    return next((bone.name for bone in bones if bone.trunnion_tag == self.bone_tag), self.bone_name)


def _set_bone(self: Any, name: str) -> None:
    exists = self.object and self.object.pose and name in self.object.pose.bones
    self.bone_name = name
    self.bone_tag = Part(self.object, name).tagged() if exists else ""


class PartReference(bpy.types.PropertyGroup):
    object: fields.pointer("Object", "The object", bpy.types.Object, update=_remember_object)
    bone: bpy.props.StringProperty(
        name="Bone",
        description="The bone. Leave empty for the armature itself",
        get=_get_bone,
        set=_set_bone,
        update=_move_empties,
        options=set(),
    )
    object_name: fields.text("Object Name", "Tells a deleted object from an empty field")
    bone_name: fields.text("Bone Name", "The bone's name when it was chosen")
    bone_tag: fields.text("Bone Tag", "Finds the bone after it is renamed")

    def point_to(self, part: Part | None) -> None:
        """Sets the bone first, so that the reference never stands for the whole armature."""
        self.bone_name = part.bone if part else ""
        self.bone_tag = part.tagged() if part and part.bone else ""
        self.object = part.object if part else None


CLASSES = (PartReference,)

register, unregister = fields.attach(
    PART_TYPES,
    trunnion_role=fields.text(
        "Role", "What this is in a mechanism: BODY, JOINT, SPRING, ...", update=stamp_part
    ),
    trunnion_version=fields.integer("Version", "The format of Trunnion's data on this part"),
    trunnion_tag=fields.text("Tag", "Identifies a bone whatever its name"),
)
