"""What an import leaves on the parts that it makes."""

import bpy

from . import fields

register, unregister = fields.attach(
    [bpy.types.PoseBone],
    trunnion_joint_name=fields.text("Joint Name", "What the robot's file calls this bone's joint"),
)
