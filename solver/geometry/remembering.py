"""Keeps what is worked out from meshes: for many small ones, or a few large ones."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any, TypeVar

Result = TypeVar("Result")
FEWEST, MOST, MOST_TRIANGLES = 3, 64, 2_000_000


def by_mesh(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `lru_cache`, with room that goes by the triangles in the arguments, or in their fields.

    Those of the latest call are in memory anyway, so many cars on one large road are all kept.
    """
    kept: dict[tuple[Any, ...], tuple[Result, set[Any]]] = {}

    @wraps(function, updated=())
    def recall(*arguments: Any) -> Result:
        if entry := kept.pop(arguments, None):
            kept[arguments] = entry
            return entry[0]
        kept[arguments] = found, latest = function(*arguments), _meshes_in(arguments)
        while len(kept) > FEWEST:
            older = set().union(*(meshes for _, meshes in kept.values())) - latest
            if len(kept) <= MOST and sum(len(each.triangles) for each in older) <= MOST_TRIANGLES:
                break
            del kept[next(iter(kept))]
        return found

    return recall


def _meshes_in(value: Any) -> set[Any]:
    if hasattr(value, "triangles"):
        return {value}
    if is_dataclass(value):
        value = tuple(vars(value).values())
    if isinstance(value, tuple) and set(map(type, value)) != {float}:
        return set().union(*map(_meshes_in, value))
    return set()
