"""What the exports of Vicon, Motive, Qualisys and Xsens mean, which their headings do not say."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ...solver.errors import TrunnionError
from ..table_file import Column, Sheet
from .meanings import without_unit

IsPart = Callable[[str], bool]

_RATE = re.compile(
    r"\b(?:export frame rate|update rate|output ?rate|^frequency)\W+(\d+(?:[.,]\d+)?)",
    re.IGNORECASE | re.MULTILINE,
)
_VICON = re.compile(r"(?:Global Angle ?)?(?:\((.*?)\) ?)?(.*?) ?\b([RT]?[XYZW])", re.IGNORECASE)
_QUALISYS = re.compile(r"(?:(.+) )?(X|Y|Z|Roll|Pitch|Yaw)")
_XSENS = {
    **{f"Quat_q{index}": f"q{axis}" for index, axis in enumerate("wxyz")},
    "Euler_X": "roll",
    "Euler_Y": "pitch",
    "Euler_Z": "yaw",
    **{word: word for word in ("Roll", "Pitch", "Yaw", "Quat_W", "Quat_X", "Quat_Y", "Quat_Z")},
    "PacketCounter": "frame",
}
COUNTER_PERIOD = 1 << 16


@dataclass(frozen=True)
class Export:
    """What a file says of itself. Most say nothing."""

    headings: dict[str, str] = field(default_factory=dict)  # in our words, or "" to leave out
    columns: dict[str, Column] = field(default_factory=dict)  # mended
    units: dict[str, str] = field(default_factory=dict)  # by kind
    convention: str = ""
    rate: float | None = None
    is_y_up: bool = False
    note: str = ""


def export_of(sheet: Sheet, is_part: IsPart) -> Export:
    top = "\n".join("\t".join(row) for row in sheet.above)
    keys = {_plain(cell) for row in sheet.above for cell in row}
    if "sub frame" in keys:
        found = _vicon(sheet, is_part)
    elif "time (seconds)" in keys and not keys.isdisjoint({"length units", "format version"}):
        found = _motive(sheet)
    elif "no_of_frames" in keys:
        found = _qualisys(sheet)
    else:
        found = _xsens(sheet) if "PacketCounter" in sheet.columns else Export()
    stated = _RATE.search(top)
    return replace(found, rate=float(stated[1].replace(",", "."))) if stated else found


def _plain(cell: str) -> str:
    return " ".join(cell.lower().split())


def alone(heading: str) -> str:
    """Without the number that tells it from an earlier column's."""
    return re.sub(r" \(column \d+\)$", "", heading)


def _vicon(sheet: Sheet, is_part: IsPart) -> Export:
    """RX, RY and RZ are a turn's axis times its angle, or with RW a quaternion."""
    parsed = {h: _VICON.fullmatch(without_unit(h)[0]) for h in sheet.columns}
    with_w = {match[2] for match in parsed.values() if match and match[3].upper() == "RW"}
    headings = {heading: "" for heading in sheet.columns if _plain(heading) == "sub frame"}
    for heading, match in ((h, match) for h, match in parsed.items() if match):
        form, name, word = match[1], match[2], match[3].upper()
        turn = "q" if name in with_w else "rv"
        if word[0] == "R" and turn == "rv" and (form or "helical").lower() != "helical":
            headings[heading] = "?"  # angles in an order that the user must choose
            continue
        subject, _, segment = name.partition(":")
        if not is_part(name):
            name = segment if subject == segment or is_part(segment) else name
        word = (turn if word[0] == "R" else "") + word[-1].lower()
        headings[heading] = f"{name}.{word} ({without_unit(heading)[1]})".lstrip(".")
    rates = [row[0] for row in sheet.above if len(row) == 1 and re.fullmatch(r"\d+\.?\d*", row[0])]
    return Export(headings, units={"length": "mm"}, rate=float(rates[0]) if rates else None)


def _motive(sheet: Sheet) -> Export:
    """Its Euler angles are about the body's own axes: Blender's order is the reverse."""
    said = {_plain(key): value for row in sheet.above for key, value in pairwise(row)}
    if said.get("coordinate space") == "Local" and any("Bone" in row for row in sheet.above):
        raise TrunnionError("its bones are relative to their parents: export world coordinates")
    order, length = said.get("rotation type", ""), without_unit(f"({said.get('length units', '')})")
    # A marker is listed twice: where its body expects it, and then where it was seen.
    last = {alone(h): h for h in sheet.columns if "Error" not in h and not h.startswith("column ")}
    return Export(
        {h: alone(h) if h in last.values() else "" for h in sheet.columns},
        units={"angle": "deg", "length": length[1]},
        convention=f"EULER_{order[::-1]}" if sorted(order) == [*"XYZ"] else "",
        is_y_up=True,
    )


def _qualisys(sheet: Sheet) -> Export:
    """Only a body's X has its name, and one that is lost is at zero."""
    headings, name = dict.fromkeys(sheet.columns, ""), ""
    groups: dict[str, list[str]] = {}
    for heading in sheet.columns:
        if heading in ("Frame", "Time") or heading.startswith("column "):
            del headings[heading]
        elif match := _QUALISYS.fullmatch(alone(heading)):
            name = match[1] or name
            word = {"Roll": "rx", "Pitch": "ry", "Yaw": "rz"}.get(match[2], match[2])
            headings[heading] = f"{name}.{word}".lstrip(".")
            groups.setdefault(name, []).append(heading)
    columns: dict[str, Column] = {}
    for group in groups.values():
        own = [sheet.columns[heading] for heading in group]
        lost = ~np.any([each.values for each in own], axis=0)
        columns |= {e.heading: replace(e, values=np.where(lost, np.nan, e.values)) for e in own}
    note = "Roll, pitch and yaw are read as Qualisys's standard: about X, the new Y, the new Z"
    has_turns = any(text.endswith("rx") for text in headings.values())
    units = {"length": "mm", "angle": "deg", "time": "s"}
    return Export(headings, columns, units, "EULER_ZYX", note=note * has_turns)


def _xsens(sheet: Sheet) -> Export:
    """One sensor's orientation. Its counter starts again after 16 bits."""
    counter = sheet.columns["PacketCounter"]
    counted = replace(counter, values=np.unwrap(counter.values, period=COUNTER_PERIOD))
    has_quaternion = any(heading.startswith("Quat_") for heading in sheet.columns)
    headings = {heading: _XSENS.get(heading, "") for heading in sheet.columns}
    for heading, text in headings.items():
        if has_quaternion and text.lower() in ("roll", "pitch", "yaw"):
            headings[heading] = ""
    return Export(headings, {counter.heading: counted}, {"angle": "deg"})
