"""Keeps what is worked out from meshes: for many small ones, or a few large ones."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

Result = TypeVar("Result")
FEWEST, MOST, MOST_TRIANGLES = 3, 64, 2_000_000


def by_mesh(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `lru_cache`, with room that goes by the triangles among the arguments."""
    kept: dict[tuple[Any, ...], Result] = {}

    @wraps(function)
    def recall(*arguments: Any) -> Result:
        if arguments in kept:
            kept[arguments] = found = kept.pop(arguments)
            return found
        kept[arguments] = found = function(*arguments)
        while len(kept) > FEWEST and (len(kept) > MOST or _triangles(kept) > MOST_TRIANGLES):
            del kept[next(iter(kept))]
        return found

    return recall


def _triangles(kept: dict[tuple[Any, ...], Any]) -> int:
    return sum(len(getattr(each, "triangles", ())) for key in kept for each in key)
