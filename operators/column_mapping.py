"""The table in which a user says what a motion file's columns hold."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..scene.properties.columns import NONE, UNITS, MappedColumn

WIDTHS = {"Column": 0.26, "First Rows": 0.33, "Holds": 0.36, "Of": 0.62, "Unit": 1.0}


class TRUNNION_UL_columns(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, name: Any
    ) -> None:
        heading, first, word, part, unit = _cells(layout)
        is_open = item.doubt and item.text == item.found
        heading.label(text=item.heading, icon="QUESTION" if is_open else "BLANK1")
        first.label(text=item.first)
        word.prop(item, "word", text="")
        if item.has_part:
            part.prop(item, "part", text="")
        if item.has_unit:
            unit.prop(item, "unit", text="")


def _cells(layout: Any) -> list[Any]:
    cells = []
    for share in WIDTHS.values():
        layout = layout.split(factor=share)
        cells.append(layout.row())
        cells[-1].separator(factor=0.01)  # an empty cell would take no room
    return cells


def fill(rows: Any, previews: Iterable[Any]) -> None:
    rows.clear()
    for each in previews:
        row = rows.add()
        row.heading, row.first, row.doubt = each.heading, ",  ".join(each.first), each.doubt
        row.part, row.word = each.name, each.word or NONE
        row.unit = each.unit if any(each.unit == unit for unit, *_ in UNITS) else NONE
        row.found = row.text


def mapping(rows: Any) -> dict[str, str | None]:
    """What the user has changed."""
    return {row.heading: row.text or None for row in rows if row.text != row.found}


def copied(rows: Any) -> list[dict[str, str]]:
    """As an operator takes them."""
    names = ("name", *MappedColumn.__annotations__)
    return [{name: getattr(row, name) for name in names} for row in rows]


def draw(layout: Any, operator: Any) -> None:
    for cell, title in zip(_cells(layout), WIDTHS, strict=True):
        cell.label(text=title, icon="BLANK1" if title == "Column" else "NONE")
    rows = operator.columns
    layout.template_list(
        "TRUNNION_UL_columns", "", operator, "columns", operator, "active", rows=min(len(rows), 12)
    )
    for doubt in dict.fromkeys(row.doubt for row in rows if row.doubt and row.text == row.found):
        layout.label(text=doubt, icon="QUESTION")


CLASSES = (TRUNNION_UL_columns,)
