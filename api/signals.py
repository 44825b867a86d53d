"""Variables and tables for expressions, and forces whose laws are written in Python."""

import os
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy
import numpy as np

from ..formats.table_file import Sheet, read_sheet
from ..scene.host.parts import Part
from ..scene.properties.fields import LONGEST_NAME
from ..scene.rig.builder import building
from ..scene.rig.elements import variable
from ..solver.elements import custom as laws
from ..solver.elements.custom import register_force
from ..solver.errors import TrunnionError, suggestion
from ..solver.mechanism.description import Variable
from ..solver.mechanism.validation import validate_item
from ..solver.spatial.values import Signal, Table
from . import arguments
from .arguments import Pairs

__all__ = ["load_table", "register_force", "set_variable", "traced"]

MOST_ROWS = 50_000

# What a law uses where plain Python would branch on a value.
traced = SimpleNamespace(
    select=laws.select, minimum=laws.minimum, maximum=laws.maximum, clip=laws.clip
)


def set_variable(
    name: str, value: float | str | Pairs, *, smooth: bool = False, extrapolate: bool = False
) -> Any:
    """Give a name to a number, an expression, or a table of (x, y) pairs. Returns its Empty."""
    signal: Signal = arguments.signal(value, f"The value of {name!r}")
    if isinstance(signal, Table):
        signal = _table(np.array(signal.x), np.array(signal.y), smooth, extrapolate)
    if not (isinstance(name, str) and 0 < len(name.encode()) <= LONGEST_NAME):
        raise TrunnionError(f"{name!r} cannot name a variable: use 1 to {LONGEST_NAME} letters")
    named = Variable(name, signal)
    validate_item(named, (), {})
    holder: Any = bpy.data.objects.get(name)
    if holder and Part(holder).role != "VARIABLE":
        raise TrunnionError(f"An object is already named {name!r}: choose another name", [name])
    with building(bpy.context.scene, {}) as builder:
        if holder is None:
            return variable.write(named, builder)
        if not holder.users_collection:  # deleted, but an expression still points to it
            builder.scene.collection.objects.link(holder)
        variable.assign(arguments.editable(holder), named, builder)
        holder.update_tag()
        return holder


def load_table(
    name: str,
    path: str | os.PathLike[str],
    *,
    x: str | int = 1,
    y: str | int = 2,
    smooth: bool = False,
    extrapolate: bool = False,
) -> Any:
    """A table variable from two columns of a CSV file, each by its heading or its number from 1."""
    sheet = read_sheet(arguments.file_path(path))
    try:
        pairs = np.column_stack([_column(sheet, each) for each in (x, y)]).tolist()
        return set_variable(name, pairs, smooth=smooth, extrapolate=extrapolate)
    except TrunnionError as error:
        raise TrunnionError(f"{Path(path).name}: {error}", error.items) from None


def _table(x: np.ndarray, y: np.ndarray, smooth: bool, extrapolate: bool) -> Table:
    if len(x) > MOST_ROWS:
        raise TrunnionError(f"A table can have at most {MOST_ROWS:,} rows, not {len(x):,}")
    order = np.argsort(x)
    x, y = x[order], y[order]
    for repeated in x[1:][np.diff(x.astype(np.float32)) == 0][:1]:
        raise TrunnionError(
            f"Two rows have the input {repeated:.7g}: inputs must differ in their first 7 digits"
        )
    return Table(
        tuple(x.tolist()),
        tuple(y.tolist()),
        "smooth" if smooth else "linear",
        "extrapolate" if extrapolate else "hold",
    )


def _column(sheet: Sheet, wanted: str | int) -> np.ndarray:
    """A heading matches in any letter case, with or without its unit."""
    word, columns = str(wanted).strip().lower(), sheet.numeric
    for keys in (
        [each.lower() for each in columns],
        [each.partition("(")[0].partition("[")[0].strip().lower() for each in columns],
        [str(number + 1) for number in range(len(columns))],
    ):
        if word in keys:
            return list(columns.values())[keys.index(word)].whole()
    raise TrunnionError(
        sheet.unheaded or f"there is no column of numbers {wanted!r}{suggestion(word, columns)}"
    )
