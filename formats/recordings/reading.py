"""Sorts a motion file's columns into poses and joint coordinates, in SI units."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...solver.errors import TrunnionError, listed, suggestion
from ..table_file import Column, read_sheet
from .layout import Form, Layout, Preview, layout_of
from .meanings import Meaning, Names
from .mending import bridged, bridged_quaternions, unwrapped
from .trackers import alone
from .vocabulary import (
    ANGLES,
    CONVENTIONS,
    COORDINATE_WORDS,
    EULER,
    LENGTHS,
    NUMBERED,
    POSITION,
    TIMES,
    TURNS,
)

MAP_THEM = "Or map the columns (`columns` in Python)"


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
    is_y_up: bool  # as the program that wrote it usually has it


def read_recording(path: str | os.PathLike[str], form: Form, names: Names) -> MotionRecording:
    sheet = read_sheet(path)
    with _naming(path):
        if sheet.unheaded and not form.columns:
            raise TrunnionError(f"{sheet.unheaded}. {MAP_THEM}")
        return _recording(layout_of(sheet, form, names), names)


def preview_recording(path: str | os.PathLike[str], form: Form, names: Names) -> list[Preview]:
    sheet = read_sheet(path)
    with _naming(path):
        return layout_of(sheet, form, names).previews()


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except TrunnionError as error:
        raise TrunnionError(f"{Path(path).name}: {error}", error.items) from None


def _recording(layout: Layout, names: Names) -> MotionRecording:
    form = layout.form
    if layout.vague_turns:
        raise TrunnionError(
            f"{listed(layout.vague_turns)} may be Euler angles, or an axis and angle as Vicon"
            " writes them. Choose which under Rotation (`convention`)"
        )
    times, lines, notes = _times(layout)
    rows = _distinct(times, lines)
    bodies: dict[str, dict[str, np.ndarray]] = {}
    coordinates: dict[tuple[str, str], np.ndarray] = {}
    unused, empty, gaps = [], [], {}
    for heading, meaning in layout.meanings.items():
        column, name, word = layout.columns[heading], meaning.name, meaning.word
        if not word or heading == layout.clock:
            unused += [] if meaning.is_known or column.is_text else [heading]
            continue
        if (lost := np.isnan(column.with_gaps()[rows])).all():
            empty.append(heading)
            continue
        if lost.any():
            gaps[heading] = column.lines[rows][lost][0]
        values = _in_si(column, meaning, form, times, rows)
        if word in POSITION or word in TURNS:
            _put(bodies.setdefault(name, {}), word, values, heading)
        else:
            coordinate = _coordinate(heading, name, word, names.coordinates_of(name))
            _put(coordinates, (name, coordinate), values, heading)
    if not (bodies or coordinates):
        raise TrunnionError(
            f"there are no values under {listed(empty)}"
            if empty
            else f"none of {listed(unused or layout.columns)} is a pose or a joint of the scene."
            f" Head the columns like 'Arm.x', 'Arm.yaw' or 'Hinge.angle'. {MAP_THEM}"
        )
    notes += filter(None, [layout.export.note, *_notes(unused, empty, gaps, times[0])])
    poses = {name: _poses(name, found, form, times[rows]) for name, found in bodies.items()}
    elapsed = times[rows] - times[0]
    return MotionRecording(elapsed, poses, coordinates, tuple(notes), layout.export.is_y_up)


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


def _factor(heading: str, meaning: Meaning, form: Form) -> float:
    units = {"length": LENGTHS, "angle": ANGLES, "time": TIMES}[meaning.kind]
    unit = meaning.unit or getattr(form, f"{meaning.kind}_unit")
    if unit not in units:
        raise TrunnionError(f"the unit of {heading!r} must be one of {', '.join(units)}")
    return units[unit]


def _times(layout: Layout) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Seconds, their lines and notes. With a rate, rows may stand for frames."""
    form, clock = layout.form, layout.clock
    if not (clock or form.rate):
        raise TrunnionError(
            f"there is no column headed 'time' or 'frame', only {listed(layout.columns)}."
            f" Give the rate of its rows. {MAP_THEM}"
        )
    column = layout.columns[clock or next(iter(layout.columns))]
    if clock and layout.meanings[clock].word == "time":
        return column.whole() * _factor(clock, layout.meanings[clock], form), column.lines, []
    frames, rate = (
        column.whole() if clock else np.arange(len(column.lines)),
        form.rate or form.scene_rate,
    )
    note = f"The file has frames and no time, and is read at {rate:g} frames a second"
    return frames / rate, column.lines, [note]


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


def _coordinate(heading: str, joint: str, word: str, own: Sequence[str]) -> str:
    if not own:
        raise TrunnionError(f"{heading!r} needs a joint named {joint!r} in the scene", [joint])
    if COORDINATE_WORDS[word] not in own:
        words = [each for each, name in COORDINATE_WORDS.items() if name in own]
        raise TrunnionError(f"joint {joint!r} has no {word!r}{suggestion(word, words)}", [joint])
    return COORDINATE_WORDS[word]


def _in_si(
    column: Column, meaning: Meaning, form: Form, times: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The parts of a quaternion or of a rotation vector are bridged together, later."""
    values, times = column.values[rows], times[rows]
    values = values * _factor(column.heading, meaning, form) if meaning.kind else values
    is_vector = form.convention == "AXIS_ANGLE" and meaning.word in (*EULER, *NUMBERED)
    if is_vector or meaning.word.startswith(("q", "rv")):
        return values
    if meaning.kind == "angle":
        known = ~np.isnan(values)
        lines = column.lines[rows][known]
        values[known] = unwrapped(values[known], times[known], lines, column.heading)
    return bridged(values, times)


def _put(holder: dict, key: object, values: np.ndarray, heading: str) -> None:
    if holder.setdefault(key, values) is not values:
        fault = f"{heading!r} gives the same as an earlier column"
        if alone(heading) != heading:
            fault = f"there are two columns headed {alone(heading)!r}"
        raise TrunnionError(f"{fault}: remove one. {MAP_THEM}")


def _poses(name: str, found: dict[str, np.ndarray], form: Form, times: np.ndarray) -> RecordedPoses:
    positions = {axis: found[word] for axis, word in enumerate(POSITION) if word in found}
    given, owner = found.keys() - POSITION, f"the rotation of {name or 'the body'!r}"
    if not given:
        return RecordedPoses(positions)
    options = [(form.convention, CONVENTIONS[form.convention]), *CONVENTIONS.items()]
    if form.convention == "AXIS_ANGLE":
        options.insert(0, (form.convention, EULER))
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
    if convention == "AXIS_ANGLE":
        half = np.linalg.norm(turns, axis=1, keepdims=True) / 2
        convention, turns = (
            "QUATERNION",
            np.hstack([np.cos(half), turns * np.sinc(half / np.pi) / 2]),
        )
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
