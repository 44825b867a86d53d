"""How a motion file will be read: what each column means, and what is left to choose."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..table_file import Column, Sheet
from .meanings import Meaning, Names, mapped, meanings_of, without_unit
from .trackers import Export, export_of
from .vocabulary import CLOCKS, EULER


@dataclass(frozen=True)
class Form:
    """What a file's numbers mean, where the file does not say."""

    length_unit: str = "m"
    angle_unit: str = "rad"
    time_unit: str = "s"
    convention: str = "YAW_PITCH_ROLL"
    rate: float | None = None  # frames a second, which goes before the file's own
    scene_rate: float = 24.0  # for a file that has frames, and no time or rate
    has_yaw: bool = True  # the file's axes are ones in which yaw, pitch and roll are agreed on
    columns: Mapping[str, str | None] = field(default_factory=dict)  # the user's own headings


@dataclass(frozen=True)
class Preview:
    """One column of a motion file, as it would be read."""

    heading: str
    first: tuple[str, ...]  # its first cells
    name: str
    word: str  # empty if it is left out
    unit: str  # empty if nothing states one
    doubt: str  # why the user should look at it


@dataclass(frozen=True)
class Layout:
    columns: dict[str, Column]
    meanings: dict[str, Meaning]  # one of them at most is a clock
    export: Export
    form: Form
    vague_turns: list[str]  # headings of angles that may be Euler angles or an axis and angle

    @property
    def clock(self) -> str | None:
        return next((h for h, each in self.meanings.items() if each.word in CLOCKS), None)

    def previews(self) -> list[Preview]:
        return [
            Preview(h, self.columns[h].first, each.name, each.word, each.unit, self._doubt(h))
            for h, each in self.meanings.items()
        ]

    def _doubt(self, heading: str) -> str:
        meaning = self.meanings[heading]
        if not (meaning.is_known or self.columns[heading].is_text):
            return "Its heading names no time, pose or joint"
        if heading in self.vague_turns:
            return "It may be an Euler angle, or part of an axis and angle"
        if meaning.word == "frame" and not self.form.rate:
            return "The file does not state its frame rate"
        return "The file does not state its unit" if meaning.kind and not meaning.unit else ""


def layout_of(sheet: Sheet, form: Form, names: Names) -> Layout:
    export = export_of(sheet, names.is_part)
    columns = sheet.columns | export.columns
    texts = {heading: export.headings.get(heading, heading) for heading in columns}
    found = mapped(meanings_of(texts, names), form.columns, names)
    clocks = [heading for heading, each in found.items() if each.word in CLOCKS]
    # Frames count only where there is no time in numbers.
    clocks.sort(key=lambda heading: (columns[heading].is_text, found[heading].word == "frame"))
    found |= dict.fromkeys(clocks[1:], Meaning())
    found = {h: replace(m, unit=m.unit or export.units.get(m.kind, "")) for h, m in found.items()}
    convention = export.convention or form.convention
    # Trackers and animation programs both write TX beside RX, and mean different things by RX.
    shifted = {found[h].name for h, text in texts.items() if without_unit(text)[0][-2:] == "TX"}
    is_chosen = convention.startswith("EULER") or convention == "AXIS_ANGLE"
    vague = [h for h, m in found.items() if m.word in EULER and m.name in shifted and not is_chosen]
    form = replace(form, convention=convention, rate=form.rate or export.rate)
    return Layout(columns, found, export, form, vague)
