"""Adding springs and the other force elements. `elements` says what the arguments mean."""

from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields
from typing import Any, get_type_hints

from ..scene.forces import FORCES
from ..scene.host.parts import Owner, Part
from ..scene.rig.elements.forces import dataclass_of
from ..solver.errors import TrunnionError, listed, suggestion
from ..solver.spatial.values import ZERO, Signal, Signals, Table, Vector
from . import arguments
from .arguments import Pairs, Triple, Value
from .elements import add_item

__all__ = ["add_aero", "add_bushing", "add_custom_force", "add_element", "add_force", "add_spring"]

CONVERSIONS: dict[Any, Callable[[Any, str], Any]] = {
    float: arguments.number,
    float | None: arguments.optional_number,
    Vector: arguments.vector,
    Vector | None: arguments.optional_vector,
    Table | None: arguments.optional_curve,
    Signal: arguments.signal,
    Signals: arguments.signals,
    tuple[float, ...]: lambda v, what: tuple(arguments.numbers(v, what, (-1,), "numbers").tolist()),
    str: lambda value, _: str(value),
    bool: lambda value, _: bool(value),
}


@arguments.naming
def add_element(kind: str, /, *, name: str | None = None, **values: Any) -> Any:
    """A force element of any kind, by the names that its values have in a mechanism file."""
    kinds = {each.name: each for each in FORCES}
    chosen = kinds[arguments.choice(kind, "kind of force", kinds)]
    made, parts = dataclass_of(chosen), arguments.NamedParts()
    defaults = {each.name: each.default for each in fields(made) if each.name != "name"}
    for key in values.keys() - defaults.keys():
        raise TrunnionError(f"The {chosen.label} has no {key!r}{suggestion(key, list(defaults))}")
    if missing := [key for key in defaults if key not in values and defaults[key] is MISSING]:
        raise TrunnionError(f"The {chosen.label} needs {listed(missing)}")
    types = get_type_hints(made)
    for key, value in values.items():
        if key in chosen.bodies:
            values[key] = parts.name(Part.of(value) if key == "body" else value)
        else:
            convert = arguments.position if key.startswith("point") else CONVERSIONS[types[key]]
            values[key] = convert(value, key)
    return add_item(chosen.listed_in, made(name or chosen.label, **values), parts)


def add_spring(
    a: Owner | None,
    b: Owner | None,
    *,
    point_a: Triple,
    point_b: Triple,
    stiffness: float,
    damping: float = 0.0,
    rest_length: float | None = None,
    preload: float = 0.0,
    curve: Pairs | None = None,
    damping_curve: Pairs | None = None,
    name: str | None = None,
) -> Any:
    """A spring and damper. The curves add tension, as (extension, N) and (speed, N) pairs."""
    return add_element("spring", **locals())


def add_bushing(
    a: Owner | None,
    b: Owner | None,
    *,
    point: Triple,
    axis: Triple = (0, 0, 1),
    axis2: Triple | None = None,
    stiffness: Triple = ZERO,
    damping: Triple = ZERO,
    angular_stiffness: Triple = ZERO,
    angular_damping: Triple = ZERO,
    name: str | None = None,
) -> Any:
    """A spring and a damper along and about each axis. Z is `axis`, and X is `axis2`."""
    return add_element("bushing", **locals())


def add_force(
    body: Owner,
    *,
    point: Triple,
    force: Sequence[Value] = ZERO,
    torque: Sequence[Value] = ZERO,
    axes: Owner | None = None,
    reaction: Owner | None = None,
    name: str | None = None,
) -> Any:
    """A force at a point, and a torque. They turn with the body `axes`, and push on `reaction`."""
    return add_element("force", **locals())


def add_custom_force(
    law: str,
    body: Owner,
    *,
    point: Sequence[float],
    reaction: Owner | None = None,
    parameters: Sequence[float] = (),
    name: str | None = None,
) -> Any:
    """A force at a point by a law that `register_force` knows. Returns its Empty."""
    return add_element("custom", **locals())


@arguments.naming
def add_aero(body: Owner, *, point: Triple, forward: Triple, **values: Any) -> Any:
    """Drag, side force and lift: `area`, `drag`, `side`, `lift`, `density`, `wind` and `name`."""
    axis = arguments.vector(forward, "forward")
    return add_element("aero", body=body, point=point, axis=axis, **values)
