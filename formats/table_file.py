"""Columns of numbers as CSV: written plainly, and read as people and spreadsheets save them."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..solver.errors import TrunnionError
from ..solver.mechanism.limits import MAX_MAGNITUDE
from .files import read_text, write_text

MAX_TABLE_BYTES = 64 << 20
ROWS_TO_JUDGE_BY = 200

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SEPARATORS = ("\t", ";", ",", "|", " ")
_SPACING = "' ’\u00a0\u202f"  # between thousands
_UNIT = re.compile(r"[(\[].*[)\]]|(m?s|sec|[cm]?m|deg|°|rad|rpm|k?N[ ·.]?m?|kg|-|%)(/\S+)?|")


def _number_pattern(point: str, other: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{other}{_SPACING}]\d{{3}})+"
    return re.compile(rf"[-+−–]?(?:(?:{whole})[{point}]?|(?:{whole})?[{point}]\d+)([eE][-+]?\d+)?")


# By decimal mark.
_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {
    mark: str.maketrans({**dict.fromkeys(other + _SPACING), mark: ".", "−": "-", "–": "-"})
    for mark, other in (".,", ",.")
}


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def numeric(self) -> tuple[int, ...]:
        return tuple(column for column, cell in enumerate(self.cells) if _marks(cell))


def write_columns(columns: Mapping[str, np.ndarray], path: str | os.PathLike[str]) -> None:
    """A heading that a spreadsheet would take for a formula gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        "'" + name if name.lstrip(" ").startswith(_FORMULA_STARTS) else name for name in columns
    )
    writer.writerows((np.column_stack(list(columns.values())) + 0.0).tolist())
    write_text(path, text.getvalue())


def read_columns(path: str | os.PathLike[str]) -> dict[str, np.ndarray]:
    """The file's columns of numbers, two or more, by heading. Without one it is "column 1", ...

    Columns of text are left out. A row of units joins the headings: "time (s)".
    """
    text = read_text(path, MAX_TABLE_BYTES)
    try:
        return _columns(re.split(r"\r\n|\r|\n", text.rstrip("\x1a")))
    except TrunnionError as error:
        raise TrunnionError(f"{Path(path).name}: {error}") from None


def _columns(lines: list[str]) -> dict[str, np.ndarray]:
    separator, columns = _layout(lines)
    rows = _rows(lines, separator)
    headings, data = _sections(rows, columns)
    names = _names(headings, columns)
    width = max(len(row.cells) for row in headings or data[:1])
    for row in data:
        if len(row.cells) > width and _marks(row.cells[width]):
            raise TrunnionError(
                f"line {row.line} has more values than the {width} columns. "
                "With decimal commas, put semicolons between the values"
            )
        for column, name in zip(columns, names, strict=True):
            if not _marks(cell := row.cell(column)):
                fault = f"{cell[:40]!r} is not a number" if cell else "a value is missing"
                raise TrunnionError(f"line {row.line}, under {name!r}: {fault}")
    plain = _PLAIN[_decimal_mark(data, columns, separator)]
    values = np.array([[float(row.cells[c].translate(plain)) for c in columns] for row in data])
    for index in np.flatnonzero((np.abs(values) > MAX_MAGNITUDE).any(axis=1)):
        raise TrunnionError(f"line {data[index].line}: a number is too large")
    return dict(zip(names, values.T, strict=True))


def _marks(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number."""
    return [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)]


def _rows(lines: list[str], separator: str) -> list[_Row]:
    """Without blank rows, nor blank cells at a row's end."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip("# ") for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for found in reader:
            cells = [cell.strip().strip("\ufeff\u200b") for cell in found]
            while cells and not cells[-1]:
                cells.pop()
            rows += [_Row(reader.line_num, cells)] if cells else []
    except csv.Error:
        raise TrunnionError(f"line {reader.line_num} is too long, or lacks a quote") from None
    return rows


def _layout(lines: list[str]) -> tuple[str, tuple[int, ...]]:
    """The separator that makes most rows of numbers, and the columns that hold them."""
    sample = [line for line in lines if line.strip(" \t;,")][:ROWS_TO_JUDGE_BY]
    best: tuple[float, str, tuple[int, ...]] = (0.0, "", ())
    for separator in _SEPARATORS:
        rows = [(row, row.numeric()) for row in _rows(sample, separator)]
        rows = [(row, numeric) for row, numeric in rows if len(numeric) > 1]
        score = sum(len(numeric) / sum(map(bool, row.cells)) for row, numeric in rows)
        if score > best[0]:
            counts = Counter(column for _, numeric in rows for column in numeric)
            usual = sorted(column for column, count in counts.items() if 2 * count >= len(rows))
            best = score, separator, tuple(usual)
    if len(best[2]) < 2:
        raise TrunnionError("found no table: it needs two or more columns of numbers")
    return best[1:]


def _sections(rows: list[_Row], columns: tuple[int, ...]) -> tuple[list[_Row], list[_Row]]:
    """The headings and the data. Titles above, comments between and notes below are dropped."""

    def count(row: _Row) -> int:
        return sum(bool(_marks(row.cell(column))) for column in columns)

    def is_heading(row: _Row) -> bool:
        return not count(row) and sum(bool(row.cell(column)) for column in columns) > 1

    first = next((i for i, row in enumerate(rows) if count(row) == len(columns)), None)
    if first is None:
        raise TrunnionError("no row has a number in every column")
    above = [index for index in range(first) if is_heading(rows[index])]
    headings = [rows[index] for index in above[-2:]]
    if not (len(headings) == 2 and all(_UNIT.fullmatch(headings[1].cell(c)) for c in columns)):
        headings = headings[-1:]
    # A faulty first row of data must not pass for a title.
    start = above[-1] + 1 if above else 0
    start = next(i for i in range(start, first + 1) if count(rows[i]) >= len(columns) - 1)
    end = next(i for i in range(len(rows), 0, -1) if count(rows[i - 1]))
    repeated = [row.cells for row in headings]
    return headings, [
        row
        for row in rows[start:end]
        if not (row.cells in repeated or re.match(r"#(\s|$)|//|%", row.cells[0]))
    ]


def _names(headings: list[_Row], columns: tuple[int, ...]) -> list[str]:
    names: list[str] = []
    for column in columns:
        name, unit = [*(row.cell(column) for row in headings), "", ""][:2]
        name = name.lstrip("# ") or f"column {column + 1}"
        name = name[1:] if name[0] == "'" and name[1:].startswith(_FORMULA_STARTS) else name
        name += f" ({unit.strip('()[]')})" if unit.strip("()[]-") else ""
        names.append(f"{name} (column {column + 1})" if name in names else name)
    return names


def _decimal_mark(data: list[_Row], columns: tuple[int, ...], separator: str) -> str:
    """The one that all the numbers agree on. 1,234 alone does not tell."""
    needed: dict[str, tuple[int, str]] = {}
    doubtful: dict[str, tuple[int, str]] = {}
    for row in data:
        for cell in map(row.cell, columns):
            if used := [mark for mark in ".," if mark in cell]:
                marks = _marks(cell)
                found, mark = (needed, marks[0]) if len(marks) == 1 else (doubtful, used[0])
                found.setdefault(mark, (row.line, cell))
    if len(needed) == 2:
        (first, one), (line, other) = sorted(needed.values())
        raise TrunnionError(
            f"line {line} has {other!r} but line {first} has {one!r}: use one decimal mark"
        )
    usual = "," if separator == ";" else "."
    for mark in doubtful.keys() - {usual} if not needed else ():
        line, cell = doubtful[mark]
        raise TrunnionError(
            f"line {line}: {cell!r} may have a decimal mark or a thousands mark. "
            f"Write {cell}0 or {cell.replace(mark, '')}"
        )
    return next(iter(needed), usual)
