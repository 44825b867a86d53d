"""Joins a mechanism's expressions to the scene: the markers that they name, and their faults."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...solver.errors import TrunnionError
from ...solver.expressions import names_in
from ...solver.mechanism.description import Mechanism
from ...solver.mechanism.scope import Scope, expressions_in
from ...solver.multibody.bodies import Marker
from ...solver.multibody.items import BODY_FIELDS, element_lists
from ...solver.multibody.joints import joint_frames
from ...solver.spatial.frames import as_vector
from ...solver.spatial.poses import rigid
from ...solver.spatial.values import GROUND
from ..host.parts import Part
from ..properties.signals import part_named
from .builder import Builder
from .reader import Reader, direction


def read_markers(
    lists: Mapping[str, Any], elements: Mapping[str, Part], reader: Reader
) -> list[Marker]:
    """The objects, bones and joints that the expressions in these lists of elements measure."""
    items = [item for each in lists.values() for item in each]
    users = {n: item.name for item in items for role, n in _names_used(item) if role == "marker"}
    markers = []
    for name in sorted(users.keys() - {GROUND}):
        if part := part_named("marker", name):
            reader.turn_to(part.body or elements.get(users[name]))
            R = rigid(reader.rest(part))[0, :3, :3]
            axes = (as_vector(direction(R[:, column])) for column in (2, 0))
            markers.append(Marker(name, reader.carrier(part), reader.point(part), *axes))
    return markers


def without_faulty(mechanism: Mechanism) -> tuple[Mechanism, list[TrunnionError]]:
    """Leaves out each element with an expression that makes no sense, and says why."""
    problems: list[TrunnionError] = []
    while True:  # what is left out may be named by others
        scope, known = Scope(mechanism), len(problems)
        kept: dict[str, Any] = {}
        for field, items in element_lists(mechanism).items():
            faults = [_fault(item, scope) for item in items]
            problems += filter(None, faults)
            kept[field] = tuple(
                item for item, fault in zip(items, faults, strict=True) if not fault
            )
        if len(problems) == known:
            return mechanism, problems
        mechanism = replace(mechanism, **kept)


def without_unused(mechanism: Mechanism) -> Mechanism:
    """Variables and markers that only other mechanisms use are no part of this one."""
    lists = element_lists(mechanism)
    variables = {each.name: each for each in lists.pop("variables")}
    waiting = [item for items in lists.values() for item in items]
    used: set[tuple[str, str]] = set()
    while waiting:
        found = set(_names_used(waiting.pop())) - used
        waiting += [variables[name] for role, name in found if role == "variable"]
        used |= found
    return replace(
        mechanism,
        variables=tuple(each for each in mechanism.variables if ("variable", each.name) in used),
        markers=tuple(each for each in mechanism.markers if ("marker", each.name) in used),
    )


def bind_imported(
    mechanism: Mechanism, builder: Builder, made: Mapping[tuple[str, str], Any]
) -> None:
    """Points new expressions at what a file meant by its names. `made` is by list and name."""
    scope = Scope(mechanism)
    markers: dict[str, Part] = {}

    def find(role: str, name: str) -> Part | None:
        if role != "marker":
            fields = {"variable": ["variables"], "joint": ["joints"]}.get(role)
            fields = fields or [field for field, _ in made if field not in ("variables", "joints")]
            return next((Part(made[each, name]) for each in fields if (each, name) in made), None)
        if name not in markers and name != GROUND:
            markers[name] = _marker_part(scope.markers[name], mechanism, builder, made)
        return markers.get(name)

    for empty in made.values():
        for expression in empty.trunnion_expressions:
            expression.bind(find)


def _marker_part(
    marker: Marker, mechanism: Mechanism, builder: Builder, made: Mapping[tuple[str, str], Any]
) -> Part:
    """Bodies and probes are already where a file puts their markers. A joint's is on body B."""
    if marker not in mechanism.markers:
        if ("probes", marker.name) in made:
            return Part(made["probes", marker.name])
        if marker.name in builder.parts:
            return builder.parts[marker.name]
    axes = joint_frames(marker)[0][:3, :3]
    return Part(builder.empty(marker.name, "", marker.point, marker.body, axes=axes))


def _names_used(item: Any) -> Iterator[tuple[str, str]]:
    for _, text, _ in expressions_in(item):
        yield from ((role, word.text) for role, word in names_in(text))


def _fault(item: Any, scope: Scope) -> TrunnionError | None:
    for field, text, is_prescribed in expressions_in(item):
        try:
            scope.check(text, is_prescribed)
        except TrunnionError as error:
            bodies = [getattr(item, name) for name in BODY_FIELDS if hasattr(item, name)]
            message = f"{type(item).__name__} {item.name!r}: in its {field}, {error}"
            return TrunnionError(message, [item.name, *(b for b in bodies if b != GROUND)])
    return None
