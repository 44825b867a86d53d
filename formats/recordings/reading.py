"""Sorts a motion file's columns into poses and joint coordinates, in SI units."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...solver.errors import TrunnionError, listed, suggestion
from ...solver.multibody.coordinates import LENGTH_COORDINATES
from ..table_file import Column, Sheet, read_sheet
from .dialects import translated
from .mending import bridged, bridged_quaternions, unwrapped
from .vocabulary import (
    ANGLES,
    CONVENTIONS,
    COORDINATE_WORDS,
    LENGTHS,
    NUMBERED,
    POSITION,
    SPELLINGS,
    TIMES,
)

_TURNS = {*NUMBERED, *(word for words in CONVENTIONS.values() for word in words)}
_WORDS = "|".join(sorted({*POSITION, *_TURNS, *COORDINATE_WORDS}))
_HEADING = re.compile(rf"(?:(.+?)\s*[._:/ ]\s*)??({_WORDS})", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*?)\s*[(\[]\s*([^()\[\]]*?)\s*[)\]]")
_FULL_WIDTH = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")  # as East Asian keyboards type them
_TIME = re.compile(r"(?:t|time|timestamp|seconds)(?:[_ ](s|sec|ms|us|ns))?", re.IGNORECASE)
_FRAME = re.compile(r"frames?[_ ]?(#|no\.?|number|index)?", re.IGNORECASE)


@dataclass(frozen=True)
class Form:
    """What a file's numbers mean, where its headings do not say."""

    length_unit: str = "m"
    angle_unit: str = "rad"
    time_unit: str = "s"
    convention: str = "YAW_PITCH_ROLL"
    rate: float = 24.0  # frames a second, for a file that has frames and no time
    has_yaw: bool = True  # the file's axes are ones in which yaw, pitch and roll are agreed on


@dataclass
class RecordedPoses:
    """One body's columns."""

    positions: dict[int, np.ndarray] = field(default_factory=dict)  # by axis
    convention: str = ""  # none, if it has no rotation
    turns: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # a row for each time


@dataclass(frozen=True, eq=False)
class MotionRecording:
    times: np.ndarray  # increasing from zero
    poses: dict[str, RecordedPoses]  # by name, which is empty where the headings give none
    coordinates: dict[tuple[str, str], np.ndarray]  # by joint and coordinate
    notes: tuple[str, ...]


def read_recording(
    path: str | os.PathLike[str],
    form: Form,
    coordinates_of: Callable[[str], Sequence[str]],
    is_part: Callable[[str], bool],
) -> MotionRecording:
    """`coordinates_of` gives those of the joint that has a name, or none."""
    sheet = read_sheet(path)
    try:
        return _recording(sheet, form, coordinates_of, is_part)
    except TrunnionError as error:
        raise TrunnionError(f"{Path(path).name}: {error}", error.items) from None


def _recording(
    sheet: Sheet,
    form: Form,
    coordinates_of: Callable[[str], Sequence[str]],
    is_part: Callable[[str], bool],
) -> MotionRecording:
    if sheet.unheaded:
        raise TrunnionError(sheet.unheaded)
    columns = dict(sheet.columns)
    times, lines, notes = _take_times(columns, form)
    rows = _distinct(times, lines)
    bodies: dict[str, dict[str, np.ndarray]] = {}
    coordinates: dict[tuple[str, str], np.ndarray] = {}
    unused, empty, gaps = [], [], {}
    labels = (_without_unit(heading)[0] for heading in columns)
    foreign = translated((label for label in labels if not coordinates_of(label)), is_part)
    for heading, column in columns.items():
        label, unit = _without_unit(heading)
        if unit.startswith("column ") and _split(_without_unit(label)[0], coordinates_of)[1]:
            raise TrunnionError(f"there are two columns headed {label!r}: remove one")
        if coordinates_of(heading):  # a name can end in brackets too
            label, unit = heading, ""
        name, word = foreign.get(label) or _split(label, coordinates_of)
        if word and (lost := np.isnan(column.with_gaps()[rows])).any():
            if lost.all():
                empty.append(heading)
                continue
            gaps[heading] = column.lines[rows][lost][0]
        if word in POSITION or word in _TURNS:
            kind = "length" if word in POSITION else "pure" if word[0] == "q" else "angle"
            values = _in_si(column, unit, kind, form, times, rows)
            _put(bodies.setdefault(name, {}), word, values, heading)
        elif word:
            coordinate = _coordinate(heading, name, word, coordinates_of(name))
            kind = "length" if coordinate in LENGTH_COORDINATES else "angle"
            values = _in_si(column, unit, kind, form, times, rows)
            _put(coordinates, (name, coordinate), values, heading)
        elif not column.is_text:
            unused.append(heading)
    if not (bodies or coordinates):
        raise TrunnionError(
            f"there are no values under {listed(empty)}"
            if empty
            else f"none of {listed(unused)} is a pose or a joint of the scene."
            " Head the columns like 'Arm.x', 'Arm.yaw' or 'Hinge.angle'"
        )
    notes += _notes(unused, empty, gaps, times[0])
    poses = {name: _poses(name, found, form, times[rows]) for name, found in bodies.items()}
    return MotionRecording(times[rows] - times[0], poses, coordinates, tuple(notes))


def _notes(
    unused: list[str], empty: list[str], gaps: dict[str, int], start: float
) -> Iterator[str]:
    if unused:
        yield f"Columns that are no pose or joint are left out: {listed(unused)}"
    if empty:
        yield f"Columns with no values are left out: {listed(empty)}"
    if gaps:
        yield f"Gaps are bridged in {listed(gaps)}. The first is on line {min(gaps.values())}"
    if start:
        yield f"The file's first time, {start:g} s, is put on the start frame"


def _without_unit(heading: str) -> tuple[str, str]:
    match = _WITH_UNIT.fullmatch(heading.translate(_FULL_WIDTH))
    return (match[1], match[2].lower()) if match else (heading, "")


def _factor(heading: str, unit: str, units: Mapping[str, float]) -> float:
    unit = SPELLINGS.get(unit, unit)
    if unit not in units:
        raise TrunnionError(f"the unit of {heading!r} must be one of {', '.join(units)}")
    return units[unit]


def _take_times(columns: dict[str, Column], form: Form) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Seconds, their lines and notes. Frames count only where there is no time in numbers."""
    clocks = [each for each in columns if _TIME.fullmatch(_without_unit(each)[0])]
    frames = [each for each in columns if _FRAME.fullmatch(_without_unit(each)[0])]
    if not (clocks or frames):
        raise TrunnionError(f"there is no column headed 'time' or 'frame', only {listed(columns)}")
    column = columns.pop(min(clocks + frames, key=lambda each: columns[each].is_text))
    label, unit = _without_unit(column.heading)
    if match := _TIME.fullmatch(label):
        unit = unit or (match[1] or "").lower() or form.time_unit
        return column.whole() * _factor(column.heading, unit, TIMES), column.lines, []
    note = f"The file has frames and no time, and is read at {form.rate:g} frames a second"
    return column.whole() / form.rate, column.lines, [note]


def _distinct(times: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Which rows to use. Solvers write a time twice at an event, and the later row stands."""
    steps = np.diff(times)
    for row in np.flatnonzero(steps < 0):
        raise TrunnionError(
            f"line {lines[row + 1]}: time must increase,"
            f" but {times[row + 1]:.10g} s follows {times[row]:.10g} s"
        )
    if not steps.any():
        raise TrunnionError("motion needs rows for two or more times")
    return np.append(steps > 1e-6 * steps.mean(), True)


def _split(label: str, coordinates_of: Callable[[str], Sequence[str]]) -> tuple[str, str]:
    """The name and the word in a heading. A joint's name alone stands for its first coordinate."""
    if own := coordinates_of(label):
        return label, next(word for word, name in COORDINATE_WORDS.items() if name == own[0])
    match = _HEADING.fullmatch(label)
    return (match[1] or "", match[2].lower()) if match else (label, "")


def _coordinate(heading: str, joint: str, word: str, own: Sequence[str]) -> str:
    if not own:
        raise TrunnionError(f"{heading!r} needs a joint named {joint!r} in the scene", [joint])
    if COORDINATE_WORDS[word] not in own:
        words = [each for each, name in COORDINATE_WORDS.items() if name in own]
        raise TrunnionError(f"joint {joint!r} has no {word!r}{suggestion(word, words)}", [joint])
    return COORDINATE_WORDS[word]


def _in_si(
    column: Column, unit: str, kind: str, form: Form, times: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    values, heading, times = column.values[rows], column.heading, times[rows]
    if kind == "length":
        return bridged(values * _factor(heading, unit or form.length_unit, LENGTHS), times)
    if kind == "angle":
        angles, known = (
            values * _factor(heading, unit or form.angle_unit, ANGLES),
            ~np.isnan(values),
        )
        angles[known] = unwrapped(angles[known], times[known], column.lines[rows][known], heading)
        return bridged(angles, times)
    return values  # a quaternion's parts are bridged together


def _put(holder: dict, key: object, values: np.ndarray, heading: str) -> None:
    if holder.setdefault(key, values) is not values:
        raise TrunnionError(f"{heading!r} gives the same as an earlier column: remove one")


def _poses(name: str, found: dict[str, np.ndarray], form: Form, times: np.ndarray) -> RecordedPoses:
    positions = {axis: found[word] for axis, word in enumerate(POSITION) if word in found}
    given, owner = found.keys() - POSITION, f"the rotation of {name or 'the body'!r}"
    if not given:
        return RecordedPoses(positions)
    options = [(form.convention, CONVENTIONS[form.convention]), *CONVENTIONS.items()]
    if form.convention != "QUATERNION":
        order = form.convention.removeprefix("EULER_")
        is_euler = order != form.convention
        numbered = tuple(NUMBERED[order.index(axis)] for axis in "XYZ") if is_euler else NUMBERED
        options.append((form.convention, numbered))
    convention, words = next((each for each in options if given <= {*each[1]}), ("", ()))
    if not convention:
        raise TrunnionError(f"{owner} has {listed(sorted(given), 8)}, which fit no one convention")
    if convention == "YAW_PITCH_ROLL" and not form.has_yaw:
        raise TrunnionError(
            f"{owner} is yaw, pitch and roll, which programs with these axes define in different"
            " ways. Head the columns rx, ry and rz, and choose their Euler order"
        )
    zeros = np.zeros(len(next(iter(found.values()))))
    turns = np.column_stack([found.get(word, zeros) for word in words])
    if convention == "QUATERNION":
        lengths = np.linalg.norm(turns, axis=1)
        for row in np.flatnonzero(np.abs(lengths - 1) > 0.05):
            raise TrunnionError(
                f"{owner} is a quaternion of length {lengths[row]:.3g}, not 1, in row {row + 1}"
            )
        if np.isnan(lengths).all():
            raise TrunnionError(f"{owner} has a gap in every row")
        turns = bridged_quaternions(turns, times)
    return RecordedPoses(positions, convention, turns)
