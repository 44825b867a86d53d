"""What the names in a mechanism's expressions mean, and whether they make sense."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from functools import cache, cached_property
from typing import Any, get_args, get_type_hints

from ..elements.base import Element
from ..errors import TrunnionError, suggestion
from ..expressions.parser import Term, names_in, parse, refusal
from ..expressions.vocabulary import (
    ACCELERATIONS,
    FUNCTIONS,
    MEASURES,
    OF_JOINTS,
    OF_SPEED,
    REPORT,
    TIME,
)
from ..multibody.bodies import Marker
from ..multibody.coordinates import COORDINATES
from ..multibody.items import Item, unknown
from ..multibody.joints import Drive
from ..spatial.values import GROUND, ZERO, Table
from .description import Mechanism, Variable

MAX_DEPTH = 40  # of variables that use one another


@cache
def _fields_with_signals(kind: Any) -> list[str]:
    def holds(hint: Any) -> bool:
        members, is_record = get_args(hint), is_dataclass(hint)
        if Table in members and str in members:
            return True
        return bool(_fields_with_signals(hint)) if is_record else any(map(holds, members))

    return [name for name, hint in get_type_hints(kind).items() if holds(hint)]


def expressions_in(item: Any) -> Iterator[tuple[str, str, bool]]:
    """Each one's field and text, and whether it prescribes a motion exactly."""
    for field in _fields_with_signals(item.__class__):
        value = getattr(item, field)
        for member in value if isinstance(value, tuple) else (value,):
            if isinstance(member, str):
                yield field, member, isinstance(item, Drive) and item.max_effort is None
            elif is_dataclass(member):
                yield from expressions_in(member)


class Scope:
    def __init__(self, mechanism: Mechanism) -> None:
        self.mechanism = mechanism
        self.joints = {joint.name: joint for joint in mechanism.joints}
        self.variables = {variable.name: variable.value for variable in mechanism.variables}
        self._checked: set[tuple[str, bool, int]] = set()

    @cached_property
    def markers(self) -> dict[str, Marker]:
        """Also each body's centre, each joint's frame on `b`, and each probe."""
        mechanism = self.mechanism
        markers = [Marker(GROUND, GROUND, ZERO)]
        markers += [
            Marker(j.name, j.b, j.point_b or j.point, j.axis, j.axis2) for j in mechanism.joints
        ]
        markers += [Marker(body.name, body.name, body.com) for body in mechanism.bodies]
        markers += [Marker(probe.name, probe.body, probe.point) for probe in mechanism.probes]
        return {marker.name: marker for marker in (*markers, *mechanism.markers)}

    @cached_property
    def reporters(self) -> dict[str, Any]:
        return {each.name: each for each in self.mechanism.every(Element) if each.is_measurable}

    @cached_property
    def _by_role(self) -> dict[str, Mapping[str, Item]]:
        variables = self.mechanism.named(Variable)
        return {
            "variable": variables,
            "marker": self.markers,
            "joint": self.joints,
            "element": self.reporters,
        }

    def used(self, texts: Iterable[str]) -> list[Item]:
        """The variables, markers, joints and elements that they name, also through variables."""
        seen = set(texts)
        found, waiting = [], sorted(seen)
        while waiting:
            for role, name in names_in(waiting.pop()):
                found.append(item := self._by_role[role][name.text])
                if (
                    isinstance(item, Variable)
                    and isinstance(item.value, str)
                    and item.value not in seen
                ):
                    seen.add(item.value)
                    waiting.append(item.value)
        return found

    def check(self, text: str, is_prescribed: bool, users: tuple[str, ...] = ()) -> None:
        """`users` are the variables through which it was reached."""
        if (text, is_prescribed, len(users)) in self._checked:
            return
        for term in parse(text):
            if term.kind == "variable":
                self._check_variable(text, term, is_prescribed, users)
            elif term.kind == "measure":
                self._check_measure(text, term, is_prescribed)
        self._checked.add((text, is_prescribed, len(users)))

    def _check_variable(
        self, text: str, term: Term, is_prescribed: bool, users: tuple[str, ...]
    ) -> None:
        name, place = term.word.text, term.word.start
        if name not in self.variables:
            known = [*self.variables, *([*FUNCTIONS, *MEASURES] if term.count else [TIME, "pi"])]
            raise refusal(text, place, f"the name {name!r} is unknown{suggestion(name, known)}")
        value = self.variables[name]
        if term.count > isinstance(value, Table):
            raise refusal(
                text,
                place,
                f"{name!r} takes {'one argument' if isinstance(value, Table) else 'no arguments'}",
            )
        if name in users:
            raise refusal(text, place, f"{name!r} depends on itself")
        if len(users) >= MAX_DEPTH:
            raise refusal(text, place, f"variables use one another more than {MAX_DEPTH} deep")
        if isinstance(value, str):
            try:
                self.check(value, is_prescribed, (*users, name))
            except TrunnionError as error:
                named = str(error).startswith("through")
                raise TrunnionError(str(error) if named else f"through {name!r}, {error}") from None

    def _check_measure(self, text: str, term: Term, is_prescribed: bool) -> None:
        measure, place = term.word.text, term.word.start
        if measure in ACCELERATIONS:
            raise refusal(
                text, place, "a force or a drive cannot use an acceleration, which follows from it"
            )
        if is_prescribed and measure in OF_SPEED:
            problem = "an exact drive cannot depend on a speed or a force: give it a maximum effort"
            raise refusal(text, place, problem)
        role = "joint" if measure in OF_JOINTS else "element" if measure == REPORT else "marker"
        for name in term.names if role == "marker" else term.names[:1]:
            for problem in unknown(role, name.text, self._by_role[role]):
                raise refusal(text, name.start, problem)
        if measure in OF_JOINTS:
            joint = self.joints[term.names[0].text]
            own, last = COORDINATES[joint.type], term.names[-1]
            if not own or (len(term.names) > 1 and last.text not in own):
                raise refusal(
                    text,
                    last.start,
                    f"{joint.name!r} has no such coordinate{suggestion(last.text, own)}",
                )
