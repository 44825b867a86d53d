"""Tells whether a rig is still the one that was baked. Names and the current frame play no part."""

import hashlib
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache, lru_cache
from itertools import islice, takewhile
from typing import Any

import numpy as np

from ...formats.mechanism_file import by_key
from ...solver.expressions import names_in
from ...solver.mechanism.scope import Scope, expressions_in
from ...solver.multibody.bodies import Body
from ...solver.multibody.items import BODY_FIELDS
from ...solver.multibody.joints import Coordinate
from ...solver.spatial.values import Mesh
from ..animation import clock
from ..animation.causes import Causes
from ..animation.sampling import Animation
from ..host.modifiers import own_modifiers
from ..host.parts import RUNS, Part
from ..host.slices import Slices
from ..host.timing import frame_at
from ..rig import gravity
from ..rig.elements import KINDS
from ..rig.elements.body import is_simulated
from ..storage.rig import Rig

DIGITS = 6  # other machines and Blender versions round the last ones differently
MOST_KEPT = 2048


def fingerprint(rig: Rig, animation: Animation) -> Slices[str]:
    """`rig` must come from a quick reading."""
    mechanism = rig.mechanism
    bodies = {}
    for body in mechanism.bodies:
        bodies[body.name] = _body_hash(body, rig.rest[body.name].tobytes())
        yield
    joints: dict[str, str] = {}
    vehicles: dict[str, str] = {}
    shapes = {s.name: _hashed(_plain(s, ("body",)), bodies.get(s.body)) for s in mechanism.shapes}
    found = list(bodies.values())
    meaning = _meanings(Scope(mechanism), bodies)
    for kind in KINDS:
        for item in getattr(mechanism, kind.field) if kind.role != "PROBE" else ():
            ends = [bodies.get(getattr(item, name)) for name in kind.bodies]
            ends += [joints.get(name) for name in getattr(item, "joints", ())]
            meanings = {text: meaning(text) for _, text, _ in expressions_in(item)}
            meanings |= joints | vehicles if kind.role in {"TYRE", "DRIVER"} else {}
            meanings |= bodies if kind.role in {"TERRAIN", *RUNS} else {}
            sides = ("shapes", "against") if kind.role == "CONTACT" else ()
            ends += [_hashed(sorted(shapes.get(n, "") for n in getattr(item, s))) for s in sides]
            plain = _plain_item(item, (*kind.bodies, "joints", "pinned", *sides))
            found.append(_hashed(_swapped(plain, meanings), ends))
            if kind.role == "JOINT":
                joints[item.name] = found[-1]
            elif kind.role in {"TERRAIN", "TYRE"}:
                vehicles[item.name] = found[-1]
            yield
    found += [_hashed(bodies[each.body], each.mesh) for each in mechanism.hulls]
    found += [_hashed(bodies[each.body], _plain(each, ("body",))) for each in mechanism.solids]
    causes = Causes(animation)
    carried = {part for part in rig.bodies.values() if _has_moving_parent(animation, part)}
    for part in (*rig.bodies.values(), *rig.elements.values()):
        causes.gather(part, with_lineage=part in carried)
        for each in dict.fromkeys(rig.changing.get(part, ())):
            causes.gather(Part(each))
            causes.gather_shape(each, own_modifiers(each))
        yield
    for path in [*gravity.indirect_paths(animation), *[clock.PATH] * clock.is_indirect(animation)]:
        causes.gather_value(animation.scene, path)
    found += map(_hashed, causes.found)
    if (start := animation.scene.frame_start) != 1:  # Blender's default
        found.append(_hashed(start))
    if (rate := f"{frame_at(animation.scene, 1.0) - start:.{DIGITS}g}") != "24":  # likewise
        found.append(_hashed(rate))
    found += [
        _hashed(name, _plain(value))
        for name in ("run_up", "until_steady", "as_drawn", "loop")
        if (value := getattr(mechanism, name))
    ]
    settings = [getattr(mechanism, name) for name in ("gravity", "duration", "settle")]
    return _hashed(sorted(found), _plain([*settings, mechanism.accuracy, mechanism.clearance]))


def _has_moving_parent(animation: Animation, part: Part) -> bool:
    """A body's keys are relative to its parent, so they hold only while that moves as it did."""
    above = takewhile(lambda each: not is_simulated(each), islice(part.lineage(), 1, None))
    return any(animation.is_indirect(each) or not animation.is_still(each) for each in above)


@lru_cache(maxsize=MOST_KEPT)
def _body_hash(body: Body, rest: bytes) -> str:
    return _hashed(_plain(body), _plain(np.frombuffer(rest).reshape(4, 4).tolist()))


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


def _plain(value: Any, skipped: tuple[str, ...] = ()) -> Any:
    if is_dataclass(value):
        skipped = () if isinstance(value, Coordinate) else (*skipped, "name")
        # The file's keys last, and leave out defaults, so a later version outdates nothing.
        members = by_key(value).items()
        return sorted((key, _plain(member)) for key, member in members if key not in skipped)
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


_kept_plain = lru_cache(maxsize=MOST_KEPT)(_plain)


def _plain_item(item: Any, skipped: tuple[str, ...]) -> Any:
    """One with a mesh is not kept, or every state of an edited road would stay in memory."""
    has_mesh = any(isinstance(each, Mesh) for each in vars(item).values())
    return (_plain if has_mesh else _kept_plain)(item, skipped)


def _hashed(*values: Any) -> str:
    return hashlib.sha1(repr(values).encode()).hexdigest()
