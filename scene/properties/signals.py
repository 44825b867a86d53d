"""Expressions in place of keyable values, and the variables that they use."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import bpy

from ...solver.errors import TrunnionError
from ...solver.expressions.parser import Word, names_in
from ...solver.expressions.vocabulary import CONSTANTS, FUNCTIONS, MEASURES, TIME
from ..host.parts import Part, is_in_scene, scene_parts
from . import fields
from .reference import PART_TYPES, PartReference

Finder = Callable[[str, str], Part | None]  # by a name's role in an expression, and the name


def part_named(role: str, name: str) -> Part | None:
    """An object, "armature/bone", or a bone whose name no other has."""
    scene: Any = bpy.context.scene
    if found := scene.objects.get(name):
        return Part(found)
    parts = [each for each in scene_parts(scene) if name in (each.name, each.bone)]
    return parts[0] if len(parts) == 1 else None


def spelled(name: str) -> str:
    """A name as an expression must write it."""
    is_taken = name.lower() in (*CONSTANTS, *FUNCTIONS, *MEASURES, TIME)
    if re.fullmatch(r"[^\W\d]\w*(\.\w+)*", name) and not is_taken:
        return name
    return f"'{name}'" if '"' in name else f'"{name}"'


def _names(text: str) -> list[tuple[str, Word]]:
    try:
        return sorted(names_in(text), key=lambda each: each[1].start)
    except TrunnionError:  # reading the rig reports it
        return []


def with_full_names(text: str) -> str:
    """A bone's joint is "armature/bone" in a mechanism, though an expression may say "bone"."""
    for role, word in reversed(_names(text)):
        part = part_named(role, word.text) if role == "joint" else None
        if part and part.bone == word.text:
            text = text[: word.start] + spelled(part.name) + text[word.stop :]
    return text


def _get_text(self: Any) -> str:
    text = self.source
    for (_, word), reference in reversed(list(zip(_names(text), self.parts, strict=False))):
        part = Part.referred(reference)
        is_here = part and is_in_scene(part.object, bpy.context.scene)
        if is_here and part != part_named("", word.text):
            text = text[: word.start] + spelled(part.name) + text[word.stop :]
    return text


def _set_text(self: Any, text: str) -> None:
    self.source = text
    self.bind(part_named)


class Expression(bpy.types.PropertyGroup):
    """It points to the parts that it names, so it follows them through renaming and copying."""

    name: fields.text("Value", "The data path and the component of the value that it replaces")
    text: bpy.props.StringProperty(
        name="Expression",
        description="In SI units and radians, such as 2*sin(5*time) or -40*Q(Hinge) - 3*QD(Hinge)",
        get=_get_text,
        set=_set_text,
        options=set(),
    )
    source: fields.text("Source", "The expression as it was typed")
    parts: fields.collection("Parts", "What each name in the source stood for", PartReference)

    def bind(self, find: Finder) -> None:
        self.parts.clear()
        for role, word in _names(self.source):
            self.parts.add().point_to(find(role, word.text))


def expression_of(part: Part, path: str, index: int = 0) -> Any:
    """The Expression that replaces a value, or None."""
    if not part.owner.is_property_set("trunnion_expressions"):
        return None
    return part.owner.trunnion_expressions.get(f"{path}[{index}]")


def set_expression(part: Part, path: str, index: int, text: str | None) -> None:
    """None goes back to the value itself."""
    rows, row = part.owner.trunnion_expressions, expression_of(part, path, index)
    if text is not None:
        row = row or rows.add()
        row.name, row.text = f"{path}[{index}]", text
    elif row:
        rows.remove(rows.find(row.name))
    part.object.update_tag()


def variables(scene: bpy.types.Scene) -> Iterator[Any]:
    return (each for each in scene.objects if Part(each).role == "VARIABLE")


class TablePoint(bpy.types.PropertyGroup):
    x: fields.number("Input", "The time in seconds, or whatever the table is called with")
    y: fields.number("Output", "The table's value there")


class TableSettings(bpy.types.PropertyGroup):
    points: fields.collection("Points", "The table's rows, in any order", TablePoint)
    active: fields.integer("Active Row", "The chosen row")
    smooth: fields.switch("Smooth", "Join the points by a smooth curve, not by straight lines")
    extrapolate: fields.switch("Extrapolate", "Carry on past the ends instead of holding the value")
    noise: fields.number("Noise", "How far a smooth curve may miss the points", min=0.0)


class VariableSettings(bpy.types.PropertyGroup):
    value: fields.number("Value", "What the name stands for in expressions", keyable=True)
    use_table: fields.switch("Table", "Look the value up: name(x) by x, or the bare name by time")
    table: fields.pointer("Table", "The values to look up", TableSettings)


CLASSES = (Expression, TablePoint, TableSettings, VariableSettings)

register, unregister = fields.together(
    fields.attach(
        PART_TYPES,
        trunnion_expressions=fields.collection("Expressions", "In place of values", Expression),
    ),
    fields.attach(
        [bpy.types.Object],
        trunnion_variable=fields.pointer("Variable", "Settings as a variable", VariableSettings),
    ),
)
