"""XML that knows its line numbers, and that is refused if it defines entities."""

import os
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from ..solver.errors import TrunnionError
from ..solver.mechanism.limits import MAX_MAGNITUDE
from .files import read_text

DEEPEST = 200
MOST_ELEMENTS = 1_000_000


class XmlElement(ElementTree.Element):
    place = ""  # the file and the line

    def refusal(self, problem: str) -> TrunnionError:
        return TrunnionError(f"{self.place}: {problem}")

    def first(self, path: str) -> "XmlElement | None":
        return cast(Any, self.find(path))

    def every(self, path: str) -> "list[XmlElement]":
        return cast(Any, self.findall(path))

    def child(self, tag: str) -> "XmlElement":
        if (found := self.first(tag)) is None:
            raise self.refusal(f"<{self.tag}> needs a <{tag}>")
        return found

    def attribute(self, name: str) -> str:
        if not (found := self.get(name, "").strip()):
            raise self.refusal(f"<{self.tag}> needs the attribute {name!r}")
        return found

    def numbers(self, text: str | None, what: str, count: int | None = None) -> np.ndarray:
        words = (text or "").split()
        try:
            found = np.array(words, dtype=float)
        except ValueError:
            found = np.array([np.nan])
        if count in (None, len(found)) and (np.abs(found) <= MAX_MAGNITUDE).all():
            return found
        wanted = "a number" if count == 1 else f"{count or 'only'} numbers"
        shown = " ".join(words[:16])[:80]
        advice = ": use decimal points, and spaces between numbers" if "," in shown else ""
        raise self.refusal(f"{what} must be {wanted}, not {shown!r}{advice}")


def read_xml(path: str | os.PathLike[str], most_bytes: int) -> XmlElement:
    """Prefixes stay in the tags as they are written, since robots often leave them undeclared."""
    name, text = Path(path).name, read_text(path, most_bytes)
    document = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(document))
    builder = ElementTree.TreeBuilder(element_factory=XmlElement)
    parser = expat.ParserCreate()
    depth = count = 0

    def place() -> str:
        return f"{name}, line {parser.CurrentLineNumber + skipped}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > DEEPEST or count > MOST_ELEMENTS:
            raise TrunnionError(f"{place()}: there are too many elements, or they nest too deeply")
        cast(XmlElement, builder.start(tag, attributes)).place = place()

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(entity: str, *_: Any) -> None:
        raise TrunnionError(
            f"{place()}: XML entity definitions are not allowed. Write {entity!r} out in full"
        )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code) if document else "the file is empty"
        raise TrunnionError(f"{place()}: this is not valid XML ({problem})") from None
    return cast(XmlElement, builder.close())
