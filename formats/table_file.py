"""Columns of numbers as CSV: written plainly, and read as people and spreadsheets save them."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..solver.errors import TrunnionError
from ..solver.mechanism.limits import MAX_MAGNITUDE
from .files import read_text, write_text
from .table_headings import FORMULA_STARTS, Row, headings, main_row, names_time

MAX_TABLE_BYTES = 64 << 20
ROWS_TO_JUDGE_BY = 200

_SEPARATORS = ("\t", ";", "|", ",", " ")
_SPACING = "' ’\u00a0\u202f"  # between thousands
_GAPS = {"", "-", "--", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
_COMMENT = re.compile(r"(#+(?!N/A|[A-Z/0]+[!?]|\d)|//|%)\s*")  # not a spreadsheet's error, nor #1


def _number_pattern(point: str, other: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{other}{_SPACING}]\d{{3}})+"
    return re.compile(rf"[-+−–]?(?:(?:{whole})[{point}]?|(?:{whole})?[{point}]\d+)([eE][-+]?\d+)?")


# By decimal mark.
_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {
    mark: str.maketrans({**dict.fromkeys(other + _SPACING), mark: ".", "−": "-", "–": "-"})
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True, eq=False)
class Column:
    """A fault counts only if the column is used, so it is kept until then."""

    heading: str
    values: np.ndarray  # NaN where a cell has no number
    lines: np.ndarray
    fault: str  # about the first cell that is neither a number nor a gap
    first: tuple[str, ...]  # cells, for a preview

    @property
    def is_text(self) -> bool:
        return bool(self.fault and np.isnan(self.values).all())

    def with_gaps(self) -> np.ndarray:
        if self.fault:
            raise TrunnionError(self.fault)
        return self.values

    def whole(self) -> np.ndarray:
        for line in self.lines[np.isnan(self.with_gaps())]:
            raise TrunnionError(f"line {line}, under {self.heading!r}: a value is missing")
        return self.values


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, Column]  # by heading. Without one it is "column 1", ...
    unheaded: str  # why a line that looks like headings could not be used
    above: list[list[str]]  # the cells of the titles, comments and headings

    @property
    def numeric(self) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if not column.is_text}


def write_columns(columns: Mapping[str, np.ndarray], path: str | os.PathLike[str]) -> None:
    """A heading that a spreadsheet would take for a formula gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        "'" + name if name.lstrip(" ").startswith(FORMULA_STARTS) else name for name in columns
    )
    writer.writerows((np.column_stack(list(columns.values())) + 0.0).tolist())
    write_text(path, text.getvalue())


def read_sheet(path: str | os.PathLike[str]) -> Sheet:
    """Headings over several rows are joined, and so is a row of units: "Arm x (mm)"."""
    text = read_text(path, MAX_TABLE_BYTES)
    try:
        return _sheet(re.split(r"\r\n|\r|\n", text.rstrip("\x1a")))
    except TrunnionError as error:
        raise TrunnionError(f"{Path(path).name}: {error}") from None


def _sheet(lines: list[str]) -> Sheet:
    separator, usual = _layout(lines)
    above, data = _sections(_rows(lines, separator), usual)
    unheaded, top = "", [row.cells for row in above]
    if separator == " ":
        above, unheaded = _fitted(above, lines, data)
    candidates = [row for row in above if _may_head(row, usual)]
    if candidates:
        main = main_row(candidates)
        width = max(len(row.cells) for row in above if _spans_columns(row, main))
        names = headings(main, above, width)
    else:
        names = [""] * (len(data[0].cells) if separator in ", " else _widest(data))
    for row in data:
        if any(map(_marks, row.cells[len(names) : len(names) + 1])):
            raise TrunnionError(
                f"line {row.line} has more values than the {len(names)} columns. "
                "With decimal commas, put semicolons between the values"
            )
    numeric = [c for c in range(len(names)) if any(_marks(row.cell(c)) for row in data)]
    for row in data if separator == " " else ():
        if len(row.cells) <= numeric[-1]:
            raise TrunnionError(
                f"line {row.line} lacks a value, and spaces do not show which. Write nan for it"
            )
    mark = _decimal_mark(data, numeric, separator)
    columns: dict[str, Column] = {}
    for index, heading in enumerate(names):
        if heading or index in numeric:
            name = heading or f"column {index + 1}"
            name = f"{name} (column {index + 1})" if name in columns else name
            columns[name] = _column(name, data, index, mark)
    return Sheet(columns, unheaded, top)


def _column(heading: str, data: list[Row], index: int, mark: str) -> Column:
    values, fault = np.full(len(data), np.nan), ""
    for place, row in enumerate(data):
        if _NUMBERS[mark].fullmatch(cell := row.cell(index)):
            values[place] = float(cell.translate(_PLAIN[mark]))
        elif not fault and cell.lower() not in _GAPS:
            fault = f"line {row.line}, under {heading!r}: {cell[:40]!r} is not a number"
    lines = np.array([row.line for row in data])
    for line in lines[np.abs(values) > MAX_MAGNITUDE][:1]:
        fault = fault or f"line {line}: a number is too large"
    return Column(heading, values, lines, fault, tuple(row.cell(index) for row in data[:3]))


def _marks(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number."""
    return [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)]


def _count(row: Row, columns: list[int]) -> int:
    return sum(bool(_marks(row.cell(column))) for column in columns)


def _widest(rows: list[Row]) -> int:
    return max(len(row.cells) for row in rows)


def _may_head(row: Row, usual: list[int]) -> bool:
    return not _count(row, usual) and sum(map(bool, row.cells)) > 1


def _spans_columns(row: Row, main: Row) -> bool:
    """A last column may be headed only in the row of groups above the headings."""
    is_groups = row.line == main.line - 1 and not row.cells[0]
    return row is main or (not row.is_comment and (is_groups or row.line > main.line))


def _rows(lines: list[str], separator: str) -> list[Row]:
    """Without blank rows."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for found in reader:
            cells = [cell.strip().strip("\ufeff\u200b") for cell in found]
            if comment := cells and _COMMENT.match(cells[0]):
                rest = cells[0][comment.end() :]
                cells[:1] = [rest] if rest or separator != " " else []
            while cells and not cells[-1]:
                cells.pop()
            rows += [Row(reader.line_num, cells, bool(comment))] if cells else []
    except csv.Error:
        raise TrunnionError(f"line {reader.line_num} is too long, or lacks a quote") from None
    return rows


def _layout(lines: list[str]) -> tuple[str, list[int]]:
    """The separator that makes most rows of numbers, and the columns that usually hold them."""
    sample = [line for line in lines if line.strip(" \t;,")]
    sample = sample[:: len(sample) // ROWS_TO_JUDGE_BY + 1]
    best: tuple[float, str, list[int]] = (0.0, "", [])
    for separator in _SEPARATORS:
        rows = [row for row in _rows(sample, separator) if not row.is_comment]
        found = [(row, [c for c, cell in enumerate(row.cells) if _marks(cell)]) for row in rows]
        found = [(row, numeric) for row, numeric in found if len(numeric) > 1]
        score = sum(len(numeric) / sum(map(bool, row.cells)) for row, numeric in found)
        # Commas and spaces are found within cells too, so they are weaker evidence.
        score /= 2 if separator in ", " else 1
        if score > best[0]:
            counts = Counter(column for _, numeric in found for column in numeric)
            best = score, separator, sorted(c for c, n in counts.items() if 2 * n >= len(found))
    if not best[2]:
        raise TrunnionError("found no table: it needs two or more columns of numbers")
    return best[1:]


def _sections(rows: list[Row], usual: list[int]) -> tuple[list[Row], list[Row]]:
    """The rows above the data, and the data. Comments between and notes below are dropped."""

    def is_sound(row: Row) -> bool:
        filled = sum(row.cell(column).lower() not in _GAPS for column in usual)
        return not row.is_comment and _count(row, usual) == filled >= min(2, len(usual))

    def is_data(row: Row) -> bool:
        is_nearly = _count(row, usual) >= max(len(usual) - 1, 1)
        return not row.is_comment and (is_nearly or bool(_count(row, usual[:1])))

    first = next((index for index, row in enumerate(rows) if is_sound(row)), None)
    if first is None:
        raise TrunnionError("no row has a number in every column")
    # First rows with faults or gaps must not pass for titles.
    heads = [i for i in range(first) if _may_head(rows[i], usual)]
    top = max([i for i in heads if not rows[i].is_comment] or heads or [0])
    start = next((i for i in range(top, first) if is_data(rows[i])), first)
    repeated = [row.cells for row in rows[:start]]
    data = [row for row in rows[start:] if not (row.is_comment or row.cells in repeated)]
    while not _count(data[-1], usual):
        data.pop()
    return rows[:start], data


def _fitted(above: list[Row], lines: list[str], data: list[Row]) -> tuple[list[Row], str]:
    """Spaces part words as well as columns, so only rows with a cell for each column are kept.

    Also gives the reason, if that loses the headings.
    """
    widths, kept, lost = {len(row.cells) for row in data}, [], ""
    for row in above:
        words: list[str] = []
        for cell in row.cells:
            if words and cell.startswith(("(", "[")) and not words[-1].endswith((")", "]")):
                words[-1] += f" {cell}"
            else:
                words.append(cell)
        aligned = re.split(r"\s{2,}|\t", lines[row.line - 1].strip().lstrip("#%/ \t"))
        if cells := next((each for each in (words, aligned) if len(each) in widths), None):
            kept.append(row._replace(cells=cells))
        elif names_time(row):
            lost = (
                f"line {row.line} has {len(words)} headings for {_widest(data)} columns."
                " Put quotes round a heading of several words"
            )
    return ([], lost) if lost and not any(map(names_time, kept)) else (kept, "")


def _decimal_mark(data: list[Row], columns: list[int], separator: str) -> str:
    """The one that all the numbers agree on. 1,234 alone does not tell."""
    needed: dict[str, tuple[int, str]] = {}
    doubtful: dict[str, tuple[int, str]] = {}
    for row in data:
        for cell in map(row.cell, columns):
            if (used := [mark for mark in ".," if mark in cell]) and (marks := _marks(cell)):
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
