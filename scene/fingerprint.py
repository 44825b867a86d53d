"""Tells whether a rig is still the one that was baked. Names and the current frame play no part."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

from ..solver.expressions import names_in
from ..solver.expressions.scope import Scope, expressions_in
from ..solver.mechanism import Coordinate
from ..solver.topology import BODY_FIELDS
from . import curves, stash
from .elements import KINDS
from .keys.actions import own_curves
from .parts import Part
from .rig import Rig
from .sampling import Animation

DIGITS = 6  # other machines and Blender versions round the last ones differently


def fingerprint(rig: Rig, animation: Animation) -> str:
    """`rig` must come from a quick reading."""
    mechanism = rig.mechanism
    bodies = {
        body.name: _hashed(_plain(body), _plain(rig.rest[body.name].tolist()))
        for body in mechanism.bodies
    }
    joints: dict[str, str] = {}
    found = list(bodies.values())
    meaning = _meanings(Scope(mechanism), bodies)
    for kind in KINDS:
        for item in getattr(mechanism, kind.field) if kind.role != "PROBE" else ():
            ends = [bodies.get(getattr(item, name)) for name in kind.bodies]
            ends += [joints.get(name) for name in getattr(item, "joints", ())]
            meanings = {text: meaning(text) for _, text, _ in expressions_in(item)}
            found.append(_hashed(_swapped(_plain(item, (*kind.bodies, "joints")), meanings), ends))
            if kind.role == "JOINT":
                joints[item.name] = found[-1]
    seen: set[Any] = set()
    for part in (*rig.bodies.values(), *rig.elements.values()):
        found += _hidden_causes(part, animation, seen)
    settings = [getattr(mechanism, name) for name in ("gravity", "duration", "settle")]
    return _hashed(sorted(found), _plain([*settings, mechanism.accuracy, mechanism.clearance]))


def _meanings(scope: Scope, bodies: dict[str, str]) -> Callable[[str], str]:
    """Hashes an expression with what each name stands for, in place of the name."""

    @cache
    def meaning(text: str) -> str:
        pieces, start = [], 0
        for role, word in sorted(names_in(text), key=lambda each: each[1].start):
            if role == "variable":
                value = scope.variables[word.text]
                named = meaning(value) if isinstance(value, str) else _plain(value)
            else:
                items: Any = {"marker": scope.markers, "joint": scope.joints}
                held = vars(items.get(role, scope.reporters)[word.text])
                named = [bodies.get(held.get(name)) for name in BODY_FIELDS]
                named += [_plain(held.get(name)) for name in ("point", "point_a", "axis", "axis2")]
            pieces += [text[start : word.start], named]
            start = word.stop
        return _hashed(pieces, text[start:])

    return meaning


def _swapped(plain: Any, texts: dict[str, str]) -> Any:
    if texts and isinstance(plain, list | tuple | dict):
        return [
            _swapped(each, texts) for each in (plain.items() if isinstance(plain, dict) else plain)
        ]
    return texts.get(plain, plain) if isinstance(plain, str) else plain


def _hidden_causes(start: Part, animation: Animation, seen: set[Any]) -> Iterator[str]:
    """What a quick reading cannot see: the keys and settings behind constraints and drivers."""
    yield from (each.driver.expression for each in _drivers(start) if "trunnion_" in each.data_path)
    target = Part.referred(start.owner.trunnion_goal.target) if start.role == "GOAL" else None
    pending = [(part, False) for part in (start, target) if part]
    while pending:
        part, is_cause = pending.pop()
        is_cause = is_cause or animation.is_indirect(part)
        if (part, is_cause) in seen:
            continue
        seen.add((part, is_cause))
        pending += [(part.parent, is_cause)] if part.parent else []
        if is_cause:
            yield from _movers(part, animation)
            pending += [(each, True) for each in _targets(part)]


def _movers(part: Part, animation: Animation) -> Iterator[str]:
    """All that moves a part by itself, but for values that depend on the current frame."""
    paths = tuple(map(part.path, (*stash.TRANSFORMS, "constraints")))
    keyed = {path: each for path, each in own_curves(part.object).items() if path.startswith(paths)}
    driven = [each for each in _drivers(part) if each.data_path.startswith(paths)]
    yield from (curves.digest(curve) for each in keyed.values() for curve in each)
    yield from (each.driver.expression for each in driven)
    yield from (constraint.type for constraint in part.owner.constraints)
    tracks = part.object.animation_data.nla_tracks if part.object.animation_data else ()
    for track in tracks:
        yield _hashed(track.mute, [(s.frame_start, s.frame_end, s.mute) for s in track.strips])
    moving = {*keyed, *(each.data_path for each in driven)}
    if not tracks:
        values = animation.rest_values(part).items()
        yield _hashed([_plain(value) for name, value in values if part.path(name) not in moving])


def _drivers(part: Part) -> list[Any]:
    data = part.object.animation_data
    return [
        each for each in (data.drivers if data else ()) if "trunnion_scaling" not in each.data_path
    ]


def _targets(part: Part) -> Iterator[Part]:
    for constraint in part.owner.constraints:
        if aim := getattr(constraint, "target", None):
            bone = getattr(constraint, "subtarget", "")
            yield Part(aim, bone if aim.pose and bone in aim.pose.bones else "")


def _plain(value: Any, skipped: tuple[str, ...] = ()) -> Any:
    if is_dataclass(value):
        skipped = () if isinstance(value, Coordinate) else (*skipped, "name")
        # Defaults are left out, so that a later version's new fields outdate nothing.
        members = ((each, getattr(value, each.name)) for each in fields(value))
        given = (
            (each.name, member)
            for each, member in members
            if each.default is MISSING or member != each.default
        )
        return sorted((name, _plain(member)) for name, member in given if name not in skipped)
    if isinstance(value, np.ndarray):
        return hashlib.sha1(value.astype(np.float32).tobytes()).hexdigest()
    if isinstance(value, float):
        return f"{value:.{DIGITS}g}"
    if not isinstance(value, tuple | list):
        return value
    if value and isinstance(value[0], float | tuple | list):
        try:
            numbers = np.array(value, dtype=float)
        except (TypeError, ValueError):
            return [_plain(each) for each in value]
        largest = np.abs(numbers).max(initial=0.0) or 1.0
        shares = np.round(numbers / largest, DIGITS) + 0.0
        return _plain(float(largest)), hashlib.sha1(shares.tobytes()).hexdigest()
    return [_plain(each) for each in value]


def _hashed(*values: Any) -> str:
    return hashlib.sha1(repr(values).encode()).hexdigest()
