"""The one place where a mechanism is checked."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import is_dataclass
from itertools import pairwise
from math import dist, hypot
from typing import Any, get_args
from weakref import WeakValueDictionary

import numpy as np

from ..errors import TrunnionError, suggestion
from ..spatial.frames import cross, unit
from ..spatial.values import GROUND, Mesh, Table
from . import limits
from .couplers import linear_form
from .description import (
    COORDINATES,
    Body,
    Coordinate,
    Coupler,
    CouplerType,
    Force,
    Joint,
    Mechanism,
    Path,
    Spring,
)
from .scope import Scope, expressions_in
from .topology import BODY_FIELDS, element_lists

Problems = Iterator[str]
_NEVER_NEGATIVE = frozenset(
    {"mass", "stiffness", "damping", "angular_stiffness", "angular_damping", "rest_length"}
    | {"release_time", "break_force", "break_torque"}
    | {"friction", "max_effort", "bounce", "noise", "position_noise", "rotation_noise"}
)
_DIRECTIONS = ("axis", "axis2", "axis_b", "rotation", "rotations")
# Items are frozen, so one that has passed need not be read through again.
_sound: WeakValueDictionary[int, Any] = WeakValueDictionary()


def validate(mechanism: Mechanism) -> None:
    """Raises a TrunnionError that names the first item at fault."""
    for problem in _settings(mechanism):
        raise TrunnionError(problem)
    bodies = {GROUND, *(body.name for body in mechanism.bodies)}
    joints = {joint.name: joint for joint in mechanism.joints}
    for kind, items in element_lists(mechanism).items():
        if len(items) > limits.MAX_ELEMENTS:
            raise TrunnionError(
                f"There are {len(items):,} {kind}; the limit is {limits.MAX_ELEMENTS:,}"
            )
        names: set[str] = set()
        for item in items:
            if item.name in names:
                raise _refusal(item, "there are two of that name: rename one")
            validate_item(item, bodies, joints)
            names.add(item.name)
    for coupler in mechanism.couplers:
        linear_form(coupler, mechanism)
    scope = Scope(mechanism)
    for item in (item for items in element_lists(mechanism).values() for item in items):
        for problem in item.problems(mechanism) if hasattr(item, "problems") else ():
            raise _refusal(item, problem)
        for field, text, is_prescribed in expressions_in(item):
            try:
                scope.check(text, is_prescribed)
            except TrunnionError as error:
                raise _refusal(item, f"in its {field}, {error}") from None


def validate_item(item: Any, bodies: Collection[str], joints: Mapping[str, Joint]) -> None:
    """One body, joint or other element, given the names (the ground's too) that it may refer to."""
    for problem in _problems(item, bodies, joints):
        raise _refusal(item, problem)
    _sound[id(item)] = item


def _refusal(item: Any, problem: str) -> TrunnionError:
    return TrunnionError(f"{type(item).__name__} {item.name!r}: {problem}", [item.name])


def _settings(mechanism: Mechanism) -> Problems:
    for name in ("gravity", "duration", "accuracy", "clearance"):
        yield from (f"The {each}" for each in _numbers(name, getattr(mechanism, name)))
    for name, lowest, highest in (
        ("duration", 1e-12, limits.MAX_DURATION),
        ("accuracy", 1e-9, 0.1),
        ("clearance", 1e-8, 0.02),
    ):
        if not lowest <= (value := getattr(mechanism, name)) <= highest:
            yield f"The {name} is {value:g}, but must be between {lowest:g} and {highest:g}"
    if not mechanism.bodies:
        yield "The mechanism has no bodies: add one"


def _problems(item: Any, bodies: Collection[str], joints: Mapping[str, Joint]) -> Problems:
    if not item.name:
        yield "it needs a name"
    for value in (getattr(item, field) for field in BODY_FIELDS if hasattr(item, field)):
        if value not in bodies:
            yield f"there is no body {value!r}{suggestion(value, bodies)}"
    if _sound.get(id(item)) is not item:
        yield from _own_problems(item)
    if isinstance(item, Coupler):
        yield from _coupler(item, joints)


def _own_problems(item: Any) -> Problems:
    for field, value in vars(item).items():
        yield from _numbers(field, value)
    if hasattr(item, "a") and item.a == item.b:
        yield f"both of its ends are on {item.a!r}: choose two different bodies"
    if getattr(item, "axis2", None) and hypot(*cross(unit(item.axis), unit(item.axis2))) < 1e-6:
        yield "its two axes are parallel"
    if isinstance(item, Body):
        yield from _body(item)
    elif isinstance(item, Joint):
        yield from _joint(item)
    elif isinstance(item, Spring):
        if item.point_a == item.point_b and (item.rest_length or item.preload):
            yield "its ends are at one point, so it has no direction: move one of them"
    elif isinstance(item, Force) and item.body == item.reaction:
        yield f"it acts and reacts on {item.body!r}, so it does nothing"


def _numbers(field: str, value: Any) -> Problems:
    """What holds for a field of this name wherever it stands."""
    if isinstance(value, (int, float)):
        if value != value:
            yield f"{field} is not a number (NaN)"
        elif abs(value) > limits.MAX_MAGNITUDE:
            yield f"{field} is too large ({value:g})"
        elif value < 0 and field in _NEVER_NEGATIVE:
            yield f"{field} is negative ({value:g})"
    elif isinstance(value, tuple):
        for member in () if _is_plainly_fine(field, value) else value:
            yield from _numbers(field, member)
        if field in _DIRECTIONS and value and not any(value):
            yield f"{field} is zero, so it has no direction"
    elif isinstance(value, Mesh):
        if not np.all(np.abs(value.vertices) <= limits.MAX_MAGNITUDE):
            yield f"{field} has a vertex that is not a finite number"
        if not np.all((value.triangles >= 0) & (value.triangles < len(value.vertices))):
            yield f"{field} has a triangle with a vertex that does not exist"
    elif is_dataclass(value):
        for name, member in vars(value).items():
            yield from _numbers(f"{field} {name}" if isinstance(value, Table) else name, member)
        if isinstance(value, Table):
            yield from (f"the table of {field} {each}" for each in _samples(value.x, value.y))


def _is_plainly_fine(field: str, values: tuple[Any, ...]) -> bool:
    """A quick way past the long lists of numbers in tables and paths."""
    if len(values) < 20 or is_dataclass(values[0]) or field in _NEVER_NEGATIVE:
        return False
    try:
        sizes = np.abs(np.array(values, dtype=float)).reshape(len(values), -1).max(axis=1)
    except (ValueError, TypeError, OverflowError):
        return False
    return bool(np.all(sizes <= limits.MAX_MAGNITUDE) and (field not in _DIRECTIONS or sizes.all()))


def _samples(x: tuple[float, ...], *columns: tuple[Any, ...]) -> Problems:
    if not x:
        yield "is empty"
    if any(len(column) != len(x) for column in columns):
        yield "has lists of different lengths"
    for before, after in pairwise(x):
        if after <= before:
            yield f"must be in increasing order, but {after:g} follows {before:g}"


def _body(body: Body) -> Problems:
    if body.name == GROUND:
        yield "that name means the fixed world: choose another"
    inertia = np.array(body.inertia)
    noise = 1e-5 * np.abs(inertia).max()
    if np.abs(inertia - inertia.T).max() > noise:
        yield "inertia is not symmetric"
    if np.linalg.eigvalsh(inertia)[0] < -noise:
        yield "inertia is negative about some axis"
    if body.path:
        yield from _path(body.path)


def _path(path: Path) -> Problems:
    yield from (f"its path {each}" for each in _samples(path.times, path.positions, path.rotations))


def _joint(joint: Joint) -> Problems:
    if joint.type not in COORDINATES:
        yield f"there is no joint type {joint.type!r}{suggestion(joint.type, COORDINATES)}"
    if joint.type == "universal":
        if joint.axis2 is None:
            yield "a universal joint needs axis2"
        elif abs(unit(joint.axis) @ unit(joint.axis2)) > 0.01:
            yield "the axes of a universal joint must be perpendicular"
    if joint.type == "distance":
        if joint.point2 is None:
            yield "a distance joint needs point2"
        elif dist(joint.point, joint.point2) == 0:
            yield "its ends are at one point: move one, or use a ball joint"
        if joint.length is not None and joint.length <= 0:
            yield f"length is {joint.length:g}, but must be above zero"
    if joint.type == "curve":
        yield from _curve(joint)
    names = [coordinate.name for coordinate in joint.coordinates]
    for coordinate in joint.coordinates:
        yield from _coordinate_name(joint, coordinate.name)
        if names.count(coordinate.name) > 1:
            yield f"its {coordinate.name} is described twice"
        yield from _coordinate(coordinate)


def _curve(joint: Joint) -> Problems:
    if len(set(joint.curve)) < (3 if joint.closed else 2):
        yield f"its curve needs at least {'three' if joint.closed else 'two'} different points"


def _coordinate_name(joint: Joint, name: str) -> Problems:
    if name not in COORDINATES[joint.type]:
        yield f"a {joint.type} joint has no {name!r}{suggestion(name, COORDINATES[joint.type])}"


def _coordinate(coordinate: Coordinate) -> Problems:
    drive, limit = coordinate.drive, coordinate.limit
    if drive and (drive.speed is None) == (drive.position is None):
        yield "a drive needs either a speed or a position"
    if limit:
        if limit.lower is not None and limit.upper is not None and limit.lower > limit.upper:
            yield f"the lower limit ({limit.lower:g}) is above the upper ({limit.upper:g})"
        if limit.bounce > 1:
            yield f"bounce is {limit.bounce:g}, but cannot be above 1"


def _coupler(coupler: Coupler, joints: Mapping[str, Joint]) -> Problems:
    if coupler.type not in get_args(CouplerType):
        yield f"there is no type {coupler.type!r}{suggestion(coupler.type, get_args(CouplerType))}"
    for name in coupler.joints:
        if name not in joints:
            yield f"there is no joint {name!r}{suggestion(name, joints)}"
        if joints[name].type == "fixed":
            yield f"joint {name!r} is fixed, so there is nothing to couple"
    if coupler.coordinates and len(coupler.coordinates) != len(coupler.joints):
        yield "it needs one coordinate for each joint"
    for name, coordinate in zip(coupler.joints, coupler.coordinates, strict=False):
        yield from _coordinate_name(joints[name], coordinate)
    if coupler.type == "linear":
        if len(coupler.coefficients) != len(coupler.joints):
            yield "it needs one coefficient for each joint"
        if not any(coupler.coefficients):
            yield "it needs a coefficient that is not zero"
        return
    if len(set(coupler.joints)) != 2 or len(coupler.joints) != 2:
        yield "it needs two different joints"
    if len(coupler.sizes) != (1 if coupler.type == "rack" else 2):
        yield "it needs the pinion's radius" if coupler.type == "rack" else "it needs two sizes"
    if min(coupler.sizes) <= 0:
        yield "tooth counts and radii must be above zero"
