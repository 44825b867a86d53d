"""The mechanism file: JSON that mirrors the dataclasses of `solver.mechanism`."""

import json
import os
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ..solver.errors import TrunnionError, suggestion
from ..solver.mechanism.description import Mechanism
from ..solver.mechanism.limits import MAX_FILE_BYTES
from ..solver.mechanism.validation import validate
from ..solver.multibody.coordinates import COORDINATES
from ..solver.multibody.joints import Coordinate, Joint
from ..solver.spatial.values import Mesh
from .files import read_text, write_text
from .mesh_json import mesh_from_json, mesh_to_json

Apart = Callable[[Mesh | np.ndarray], Any]

FORMAT = 1
LONG = 50  # items in a list
_COORDINATE_KEYS = [field.name for field in fields(Coordinate) if field.name != "name"]
_AXIS_FREE = ("fixed", "spherical", "distance", "free", "curve")
_hints = cache(get_type_hints)


def read_mechanism(path: str | os.PathLike[str]) -> Mechanism:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        return mechanism_from_json(_parse(text))
    except TrunnionError as error:
        raise TrunnionError(f"{Path(path).name}: {error}", error.items) from None


def write_mechanism(mechanism: Mechanism, path: str | os.PathLike[str]) -> None:
    """One line for each body, joint or other element."""
    validate(mechanism)
    lines = []
    for key, value in mechanism_to_json(mechanism).items():
        text = json.dumps(value, ensure_ascii=False)
        if isinstance(value, list) and isinstance(value[0], dict):
            items = ",\n    ".join(json.dumps(item, ensure_ascii=False) for item in value)
            text = f"[\n    {items}\n  ]"
        lines.append(f'  "{key}": {text}')
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def mechanism_to_json(mechanism: Mechanism, apart: Apart | None = None) -> dict[str, Any]:
    """`apart` may keep meshes and long lists of numbers elsewhere, and give a stand-in."""
    always = {"format": FORMAT, "gravity": list(mechanism.gravity), "duration": mechanism.duration}
    return always | _encode(mechanism, apart)


def mechanism_from_json(data: Any) -> Mechanism:
    if not isinstance(data, dict) or "format" not in data:
        raise TrunnionError("not a mechanism file: it has no 'format' key")
    _decode(float, data["format"], "The mechanism", "format")
    if data["format"] != FORMAT:
        raise TrunnionError(
            f"the format is {_shown(data['format'])}, but this Trunnion reads format {FORMAT}."
            " If the file is newer, update Trunnion"
        )
    content = {key: value for key, value in data.items() if key not in ("format", "reference")}
    mechanism: Mechanism = _decode_item(Mechanism, content, "The mechanism")
    validate(mechanism)
    return mechanism


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_unique_keys, parse_int=float)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        found = text[error.pos :].partition("\n")[0][:20]
        what = f", at {found!r}" if found else ", where the file ends"
        raise TrunnionError(f"not valid JSON at {place}: {error.msg}{what}") from None
    except RecursionError:
        raise TrunnionError("not a mechanism file: it is nested too deeply") from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            name = dict(pairs).get("name")
            raise TrunnionError(f"the key {key!r} stands twice" + (f" in {name!r}" if name else ""))
        result[key] = value
    return result


def by_key(item: Any) -> dict[str, Any]:
    """What a file holds of an item, under the file's keys. Defaults are left out."""
    required = _required(type(item), vars(item))
    members = ((field, getattr(item, field.name)) for field in fields(item))
    return {f.name: value for f, value in members if f.name in required or value != f.default}


def _encode(value: Any, apart: Apart | None) -> Any:
    if isinstance(value, tuple):
        if apart and len(value) > LONG and _is_of_numbers(value):
            return apart(np.array(value, "<f8"))
        return [each if each.__class__ is float else _encode(each, apart) for each in value]
    if isinstance(value, Mesh):
        return (apart or mesh_to_json)(value)
    if not is_dataclass(value):
        return value
    data = {key: _encode(member, apart) for key, member in by_key(value).items()}
    if isinstance(value, Joint) and "coordinates" in data:
        coordinates = {each.pop("name"): each for each in data.pop("coordinates")}
        single = len(COORDINATES[value.type]) == 1
        data |= coordinates.popitem()[1] if single else {"coordinates": coordinates}
    return data


def _is_of_numbers(values: tuple[Any, ...]) -> bool:
    """Whether they are floats, or equally long rows of floats."""
    if isinstance(values[0], tuple) and len(set(map(len, values))) == 1:
        values = tuple(chain.from_iterable(values))
    return bool(values) and all(issubclass(kind, float) for kind in set(map(type, values)))


def _required(kind: type, data: dict[str, Any]) -> list[str]:
    keys = [field.name for field in fields(kind) if field.default is MISSING]
    if kind is Mechanism:
        keys += ["gravity", "duration"]
    if kind is Joint and isinstance(data.get("type"), str) and data["type"] in COORDINATES:
        keys += ["axis"] * (data["type"] not in _AXIS_FREE) + ["pitch"] * (data["type"] == "screw")
    return keys


def _shown(value: Any) -> str:
    text = f"{value:g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else text[:37] + "..."


def _decode_item(kind: type, data: dict[str, Any], owner: str) -> Any:
    hints = _hints(kind)
    data = {key: _as_listed(hints.get(key), value) for key, value in data.items()}
    if kind is Joint:
        data = _with_coordinates(data, owner)
    for key in data:
        if key not in hints:
            keys = [*hints, *_COORDINATE_KEYS] if kind is Joint else hints
            raise TrunnionError(f"{owner}: there is no key {key!r}{suggestion(key, keys)}")
    for key in _required(kind, data):
        if key not in data:
            raise TrunnionError(f"{owner}: the key {key!r} is missing")
    return kind(**{key: _decode(hints[key], value, owner, key) for key, value in data.items()})


def _as_listed(kind: Any, value: Any) -> Any:
    """A word from a fixed list may be typed in any case."""
    if not isinstance(value, str):
        return value
    choices = (each for each in (kind, *get_args(kind)) if get_origin(each) is Literal)
    word = value.strip().lower()
    return word if any(word in get_args(each) for each in choices) else value


def _with_coordinates(data: dict[str, Any], owner: str) -> dict[str, Any]:
    """A joint with one coordinate holds that coordinate's keys itself."""
    rest = {key: value for key, value in data.items() if key not in _COORDINATE_KEYS}
    own = {key: value for key, value in data.items() if key in _COORDINATE_KEYS}
    named = data.get("coordinates", {})
    if not isinstance(named, dict) or not all(isinstance(each, dict) for each in named.values()):
        raise TrunnionError(f"{owner}: coordinates must hold an object for each coordinate's name")
    coordinates = [each | {"name": name} for name, each in named.items()]
    names = COORDINATES.get(str(data.get("type")), ("angle",))
    if own and len(names) != 1:
        advice = (
            f"put it under 'coordinates', in one of {', '.join(names)}" if names else "remove it"
        )
        raise TrunnionError(
            f"{owner}: a {data['type']} joint takes no {next(iter(own))!r}: {advice}"
        )
    return rest | {"coordinates": coordinates + ([own | {"name": names[0]}] if own else [])}


def _decode(kind: Any, value: Any, owner: str, key: str) -> Any:
    options = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    for option in options:
        origin, members = get_origin(option), get_args(option)
        if option is float and type(value) in (int, float):
            return float(value)
        if option in (str, bool, NoneType, Mesh) and type(value) is option:
            return value
        if option is Mesh and isinstance(value, dict):
            return mesh_from_json(value, f"{owner}, {key}")
        if (
            option is int
            and isinstance(value, (int, float))
            and abs(value) < 2**53
            and value % 1 == 0
        ):
            return int(value)
        if origin is Literal and isinstance(value, str):
            if value not in members:
                raise TrunnionError(
                    f"{owner}: there is no {key} {value!r}{suggestion(value, members)}"
                )
            return value
        if origin is tuple and isinstance(value, list):
            if members[-1] is ...:
                return _decode_list(members[0], value, owner, key)
            if len(value) == len(members):
                return tuple(_decode(members[0], each, owner, key) for each in value)
        if isinstance(option, type) and is_dataclass(option) and isinstance(value, dict):
            return _decode_item(option, value, f"{owner}, {key}" if key else owner)
    wanted = " or ".join(_description(option) for option in options if option is not NoneType)
    raise TrunnionError(f"{owner}: {key or 'it'} has {_shown(value)} where {wanted} belongs")


def _decode_list(kind: Any, values: list[Any], owner: str, key: str) -> tuple[Any, ...]:
    if not is_dataclass(kind) or kind is Coordinate:
        return tuple(
            _decode(kind, each, owner, "" if kind is Coordinate else key) for each in values
        )
    items = []
    for number, each in enumerate(values, 1):
        name = each.get("name") if isinstance(each, dict) else None
        label = repr(name) if isinstance(name, str) else f"number {number}"
        items.append(_decode(kind, each, f"{kind.__name__} {label}", ""))  # type: ignore[union-attr]
    return tuple(items)


def _description(kind: Any) -> str:
    if get_origin(kind) is tuple:
        return "a list" if get_args(kind)[-1] is ... else f"a list of {len(get_args(kind))}"
    if is_dataclass(kind) or kind is Mesh:
        return "an object {...}"
    return {float: "a number", int: "a whole number", bool: "true or false"}.get(
        kind, "text in quotes"
    )
