"""Reading and writing text files, with errors that are fit to show."""

import codecs
import os
from pathlib import Path

from ..solver.errors import TrunnionError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_text(path: str | os.PathLike[str], most_bytes: int) -> str:
    """Unicode in any of the forms that editors save, or else Windows' Western code page."""
    try:
        with Path(path).open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > most_bytes
            data = b"" if too_large else file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        raise TrunnionError(f"Cannot read {os.fspath(path)!r}: {_reason(error)}") from None
    name = Path(path).name
    if too_large or len(data) > most_bytes:
        raise TrunnionError(f"{name}: the file is larger than the limit of {most_bytes >> 20} MB")
    marked = [encoding for mark, encoding in _MARKS.items() if data.startswith(mark)]
    for encoding in marked[:1] or ["utf-8-sig", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise TrunnionError(f"{name}: this is not a text file. Save it as UTF-8")


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """All or nothing: a file that is there already stays whole if writing fails."""
    target = Path(os.path.realpath(path))
    in_place = Path(path).exists() and not Path(path).is_file()  # a pipe or a terminal
    draft = Path(path) if in_place else target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(text.encode("utf-8", "replace"))
        if not in_place:
            draft.replace(target)
    except OSError as error:
        if not in_place and draft.exists():
            draft.unlink()
        raise TrunnionError(f"Cannot write {os.fspath(path)!r}: {_reason(error)}") from None


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
