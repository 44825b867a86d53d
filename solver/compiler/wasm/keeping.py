"""Keeps compiled routines on disk beside Python's own compiled files, and trusts them as much."""

import os
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import cache_from_source
from pathlib import Path

from ... import LOADED_AT

SOLVER = Path(__file__).parents[2]


@cache
def _sources_digest() -> bytes:
    """Routines take in constants and other routines from anywhere in the solver."""
    return sha256(b"".join(path.read_bytes() for path in _sources())).digest()


@cache
def _sources() -> list[Path]:
    return sorted(SOLVER.rglob("*.py"))


def _is_as_loaded() -> bool:
    """After an update under a running Blender, old modules would be mixed with new sources."""
    return all(max(each.st_mtime, each.st_ctime) < LOADED_AT for each in map(os.stat, _sources()))


def _path(name: str) -> Path:
    return Path(cache_from_source(__file__)).with_name(
        f"{sha256(name.encode()).hexdigest():.16}.bin"
    )


def _seal(code: bytes) -> bytes:
    return sha256(_sources_digest() + code).digest()


def read(name: str) -> bytes | None:
    """Unless it is missing, damaged or made from other sources."""
    with suppress(OSError):
        content = _path(name).read_bytes()
        if _is_as_loaded() and content[:32] == _seal(content[32:]):
            return content[32:]
    return None


def write(name: str, code: bytes) -> None:
    """Where that cannot be done, each process compiles for itself."""
    path = _path(name)
    unfinished = path.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        if not _is_as_loaded():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_bytes(_seal(code) + code)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
