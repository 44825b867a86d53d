"""A row of the table in which a user maps a motion file's columns. Files do not hold it."""

from typing import Any

import bpy

from ...formats.recordings.vocabulary import (
    ANGLES,
    CLOCKS,
    CONVENTIONS,
    COORDINATE_WORDS,
    LENGTHS,
    NUMBERED,
    POSITION,
    TIMES,
)
from ..host.parts import scene_parts

NONE = "NONE"
_GROUPS = {
    "{}": CLOCKS,
    "Position {}": POSITION,
    "Rotation {}": [*dict.fromkeys(w for words in CONVENTIONS.values() for w in words), *NUMBERED],
    "Joint {}": COORDINATE_WORDS,
}


def _label(word: str) -> str:
    return (
        word.upper()
        if word.endswith(("x", "y", "z", "qw")) and "_" not in word
        else word.replace("_", " ").title()
    )


WORDS = [
    (NONE, "Leave Out", "Do not read this column"),
    *((word, label.format(_label(word)), "") for label, words in _GROUPS.items() for word in words),
]
UNITS = [
    (NONE, "Default", "The unit that is chosen for all such columns"),
    *((unit, unit, "") for unit in (*LENGTHS, *ANGLES, *TIMES)),
]


def _names(self: Any, context: Any, text: str) -> list[str]:
    return [part.name for part in scene_parts(context.scene)]


class MappedColumn(bpy.types.PropertyGroup):
    heading: bpy.props.StringProperty(name="Heading", description="As the file has it")
    first: bpy.props.StringProperty(name="First Rows", description="The column's first values")
    doubt: bpy.props.StringProperty(name="Doubt", description="What the file leaves unclear")
    found: bpy.props.StringProperty(name="Found", description="How it is read unless changed")
    part: bpy.props.StringProperty(
        name="Of",
        description="The object, bone or joint. A new name makes an Empty",
        search=_names,
    )
    word: bpy.props.EnumProperty(name="Holds", description="What the column holds", items=WORDS)
    unit: bpy.props.EnumProperty(name="Unit", description="The unit of its numbers", items=UNITS)

    @property
    def has_part(self) -> bool:
        return self.word not in (NONE, *CLOCKS)

    @property
    def has_unit(self) -> bool:
        return self.word not in (NONE, "frame") and not self.word.startswith("q")

    @property
    def text(self) -> str:
        """As a heading."""
        if self.word == NONE:
            return ""
        name = f"{self.part}." if self.part and self.has_part else ""
        return name + self.word + (f" ({self.unit})" if self.has_unit and self.unit != NONE else "")


CLASSES = (MappedColumn,)
