"""Finds a table's headings among the titles, comments and units above its numbers."""

import re
from itertools import takewhile
from typing import NamedTuple

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_UNIT = re.compile(
    r"[(\[].*[)\]]|([mnuµμ]?s|sec(onds?)?|[cmk]?m|met(er|re)s?|in|inch(es)?|ft|deg(rees?)?|°"
    r"|rad(ians?)?|rpm|k?N[ ·.]?m?|lbf?|kg|-|%)(/\S+)?"
)
_CLOCK = re.compile(r"(time|timestamp|frames?)([_ ]\w?s)?\s*([(\[].*)?", re.IGNORECASE)
_NOT_NAMES = {"Type", "ID", "Parent"}  # label the rows in which trackers describe each body


class Row(NamedTuple):
    line: int
    cells: list[str]  # without blanks at the end, or the mark of a comment
    is_comment: bool

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def names_time(row: Row) -> bool:
    return any(map(_CLOCK.fullmatch, row.cells))


def main_row(candidates: list[Row]) -> Row:
    """The last whole row of headings. Comments and units count only if they have one for time."""
    whole = [row for row in candidates if row.cells[0] and not (row.is_comment or _has_units(row))]
    if whole:  # all above the last are titles or groups
        candidates = [row for row in candidates if row.line >= whole[-1].line or row.is_comment]
    return max(
        candidates,
        key=lambda row: (names_time(row), not _is_units(row), not row.is_comment, row.line),
    )


def headings(main: Row, above: list[Row], width: int) -> list[str]:
    """One for each column, or "" for none. `above` is all the rows above the numbers."""
    under = [row for row in above if row.line > main.line]
    units = next((row for row in under if _is_units(row) or _has_units(row)), Row(0, [], False))
    under = [row for row in under if row is not units and _continues(row)]
    rows = [main, *under]
    last = rows[-1].cells
    # Headings that are whole by themselves take nothing from a title.
    own = [cell for cell in last if cell and not re.search("(?i)time|frame", cell)]
    short = sum(len(cell.split()[0]) <= 2 for cell in own)
    if len(set(own)) < len(own) or short == len(own) or short >= 3:
        over = [row for row in above if row.line < main.line]
        groups = takewhile(lambda row: _groups(row, main), reversed(over))
        rows = [*reversed([row for row in groups if _NOT_NAMES.isdisjoint(row.cells[:2])]), *rows]
    spread = [_spread(row, width) for row in rows]
    found = []
    for column in range(width):
        words = [cells[column] for cells in spread[:-1]] + [rows[-1].cell(column)]
        if not words[-1] or _CLOCK.fullmatch(main.cell(column)):
            words = [main.cell(column)]
        name, unit = " ".join(filter(None, words)), units.cell(column).strip("()[]")
        name = name[1:] if name[:1] == "'" and name[1:].startswith(FORMULA_STARTS) else name
        is_new = unit.strip("-") and not name.endswith((f"({unit})", f"[{unit}]"))
        found.append(f"{name} ({unit})" if name and is_new else name)
    return found


def _spread(row: Row, width: int) -> list[str]:
    """A heading that spans columns is written over the first of them."""
    cells = [""]
    for column in range(width):
        cells.append(row.cell(column) or cells[-1])
    return cells[1:]


def _is_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row.cells if cell)


def _has_units(row: Row) -> bool:
    return not row.is_comment and any(map(_UNIT.fullmatch, row.cells))


def _continues(row: Row) -> bool:
    return not row.is_comment and len(row.cells) > 1


def _groups(row: Row, main: Row) -> bool:
    """A title starts over the first column, and does not repeat itself."""
    first = next(column for column, cell in enumerate(main.cells) if cell)
    filled = list(filter(None, row.cells))
    return not row.is_comment and (not row.cell(first) or len(set(filled)) < len(filled))
