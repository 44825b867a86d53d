"""Add > Mechanism."""

from typing import Any

import bpy

from ..operators.base import Operator
from ..scene.host.parts import Part, select_only
from . import EXAMPLES, add_example

ITEMS: Any = [(name.upper(), label, about) for name, (_, label, about) in EXAMPLES.items()]


class TRUNNION_OT_add_example(Operator):
    bl_idname = "trunnion.add_example"
    bl_label = "Mechanism"
    bl_description = "Add a rigged machine at the 3D cursor, ready to bake"

    example: bpy.props.EnumProperty(name="Example", description="Which machine", items=ITEMS)

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.mode == "OBJECT" else "Go to Object Mode"

    def run(self, context: Any) -> None:
        collection = add_example(self.example.lower(), location=context.scene.cursor.location)
        select_only(context, [Part(each) for each in collection.objects if each.type == "MESH"])


def draw_entry(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.operator_menu_enum(TRUNNION_OT_add_example.bl_idname, "example", icon="PREFERENCES")


CLASSES = (TRUNNION_OT_add_example,)


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(draw_entry)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(draw_entry)
