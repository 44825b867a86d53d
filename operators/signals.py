"""The buttons for expressions, variables, tables and custom forces."""

from pathlib import Path

import bpy
from bpy.props import IntProperty, StringProperty

from ..scene.host.parts import Part
from ..scene.properties import fields
from ..scene.properties.signals import expression_of, set_expression
from .base import (
    Operator,
    ReadFile,
    file_filter,
    select_new,
    setting_at,
)


def _free_name(stem: str) -> str:
    names = (f"{stem}{number or ''}" for number in range(len(bpy.data.objects) + 1))
    return next(name for name in names if name not in bpy.data.objects)


class TRUNNION_OT_toggle_expression(Operator):
    bl_idname = "trunnion.toggle_expression"
    bl_label = "Expression"
    bl_description = "Give this value by an expression or a table, or go back to the number"
    bl_options = {"UNDO", "INTERNAL"}

    object: StringProperty(description="The object's name")
    bone: StringProperty(description="The bone's name, if it holds the value")
    path: StringProperty(description="The value's data path from the object or bone")
    index: IntProperty(description="The component of a vector")
    text: StringProperty(description="The expression to begin with", default="0")

    def run(self, context: bpy.types.Context) -> None:
        part = Part(context.scene.objects.get(self.object), self.bone)
        setting_at(part.object, part.path(self.path))
        is_set = expression_of(part, self.path, self.index)
        set_expression(part, self.path, self.index, None if is_set else self.text)


class TRUNNION_OT_add_variable(Operator):
    bl_idname = "trunnion.add_variable"
    bl_label = "Variable"
    bl_description = "Add a named number, expression or table, for expressions to use"

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        api.set_variable(_free_name("value"), 1.0)


class TRUNNION_OT_load_table(ReadFile):
    bl_idname = "trunnion.load_table"
    bl_label = "Load Table"
    bl_description = "Read a table for expressions from two columns of a CSV file"

    filter_glob: file_filter("*.csv;*.tsv;*.txt;*.dat")
    variable: StringProperty(
        name="Name",
        description="The table's name in expressions. Empty names it after the file",
        options={"SKIP_SAVE"},
    )
    x: fields.text("Input Column", "Its heading, or its number from 1", default="1")
    y: fields.text("Output Column", "Its heading, or its number from 1", default="2")
    smooth: fields.switch("Smooth", "Join the points by a smooth curve, not by straight lines")
    extrapolate: fields.switch("Extrapolate", "Carry on past the ends instead of holding the value")

    def run(self, context: bpy.types.Context) -> None:
        from .. import api

        name = self.variable or _free_name(Path(self.filepath).stem.replace(" ", "_")[:30])
        options = {each: getattr(self, each) for each in ("x", "y", "smooth", "extrapolate")}
        select_new(context, api.load_table(name, self.filepath, **options))


CLASSES = (
    TRUNNION_OT_toggle_expression,
    TRUNNION_OT_add_variable,
    TRUNNION_OT_load_table,
)
