"""Says what each column of a motion file holds, from its heading or from the user's mapping."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...solver.errors import TrunnionError, suggestion
from ...solver.multibody.coordinates import LENGTH_COORDINATES
from .dialects import translated
from .vocabulary import CLOCKS, COORDINATE_WORDS, POSITION, SPELLINGS, TURNS

_WORDS = "|".join(sorted({*POSITION, *TURNS, *COORDINATE_WORDS, "tx", "ty", "tz"}))
_HEADING = re.compile(rf"(?:(.+?)\s*[._:/ ]\s*)??({_WORDS})", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*?)\s*[(\[]\s*([^()\[\]]*?)\s*[)\]]")
_FULL_WIDTH = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")  # as East Asian keyboards type them
_TIME = re.compile(r"(?:t|time|timestamp|seconds)(?:[_ ](s|sec|ms|us|ns))?", re.IGNORECASE)
_FRAME = re.compile(r"frames?[_ ]?(#|no\.?|number|index)?", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    name: str = ""  # of a part or a joint
    word: str = ""  # none, if the column is left out
    unit: str = ""  # none, if the file states none
    is_known: bool = True  # else it is left out only because its heading means nothing here

    @property
    def kind(self) -> str:
        """ "time", "length" or "angle". Nothing, for what has no unit."""
        if self.word in ("", "frame") or self.word.startswith("q"):
            return ""
        is_length = self.word in POSITION or COORDINATE_WORDS.get(self.word) in LENGTH_COORDINATES
        return "time" if self.word == "time" else "length" if is_length else "angle"


@dataclass(frozen=True)
class Names:
    """What the scene has. `coordinates_of` gives those of the joint of a name, or none."""

    coordinates_of: Callable[[str], Sequence[str]]
    is_part: Callable[[str], bool]


def without_unit(heading: str) -> tuple[str, str]:
    match = _WITH_UNIT.fullmatch(heading.translate(_FULL_WIDTH))
    unit = match[2].lower() if match else ""
    return match[1] if match else heading, SPELLINGS.get(unit, unit)


def meanings_of(headings: Mapping[str, str], names: Names) -> dict[str, Meaning]:
    """`headings` has the text to read for each column, which is empty to leave it out."""
    labels = (without_unit(text)[0] for text in headings.values())
    foreign = translated((each for each in labels if not names.coordinates_of(each)), names.is_part)
    return {column: _meaning(text, foreign, names) for column, text in headings.items()}


def mapped(
    found: dict[str, Meaning], mapping: Mapping[str, str | None], names: Names
) -> dict[str, Meaning]:
    """With the user's own headings. A unit alone, such as "(mm)", keeps the rest."""
    chosen = {}
    for heading, given in meanings_of({h: t or "" for h, t in mapping.items()}, names).items():
        if heading not in found:
            raise TrunnionError(f"there is no column {heading!r}{suggestion(heading, found)}")
        label, unit = without_unit(mapping[heading] or "")
        meaning = found[heading] if unit and not label else given
        if mapping[heading] and not meaning.word:
            raise TrunnionError(
                f"{heading!r} is mapped to {mapping[heading]!r}, which names no time, pose or"
                " joint. Write it like 'time (ms)', 'Arm.x (mm)' or 'Hinge.angle'"
            )
        stated = found[heading].unit if found[heading].kind in (meaning.kind, "") else ""
        chosen[heading] = replace(meaning, unit=(meaning.unit if label else unit) or stated)
    has_clock = any(each.word in CLOCKS for each in chosen.values())
    return {
        h: Meaning() if has_clock and m.word in CLOCKS else m for h, m in found.items()
    } | chosen


def _meaning(text: str, foreign: Mapping[str, tuple[str, str]], names: Names) -> Meaning:
    label, unit = (text, "") if names.coordinates_of(text) else without_unit(text)
    if unit.startswith("column "):  # the second of two with one heading
        return _meaning(label, foreign, names)
    if not text:
        return Meaning()
    if match := _TIME.fullmatch(label):
        suffix = (match[1] or "").lower()
        return Meaning("", "time", unit or SPELLINGS.get(suffix, suffix))
    if _FRAME.fullmatch(label):
        return Meaning("", "frame")
    if label in foreign:
        return Meaning(*foreign[label], unit)
    if own := names.coordinates_of(label):  # a joint's name alone is its first coordinate
        return Meaning(label, next(w for w, n in COORDINATE_WORDS.items() if n == own[0]), unit)
    if match := _HEADING.fullmatch(label):
        word = match[2].lower()
        return Meaning(match[1] or "", word[1] if word in ("tx", "ty", "tz") else word, unit)
    return Meaning(unit=unit, is_known=False)
