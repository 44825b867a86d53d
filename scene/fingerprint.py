"""Tells whether a rig is still the one that was baked. Names and the current frame play no part."""

import hashlib
from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

import numpy as np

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
    for kind in KINDS:
        for item in getattr(mechanism, kind.field) if kind.role != "PROBE" else ():
            ends = [bodies.get(getattr(item, name)) for name in kind.bodies]
            ends += [joints.get(name) for name in getattr(item, "joints", ())]
            found.append(_hashed(_plain(item, (*kind.bodies, "joints")), ends))
            if kind.role == "JOINT":
                joints[item.name] = found[-1]
    seen: set[Part] = set()
    for part in (*rig.bodies.values(), *rig.elements.values()):
        found += _hidden_causes(part, animation, seen)
    settings = [getattr(mechanism, name) for name in ("gravity", "duration", "settle")]
    return _hashed(sorted(found), _plain([*settings, mechanism.accuracy, mechanism.clearance]))


def _hidden_causes(start: Part, animation: Animation, seen: set[Part]) -> Iterator[str]:
    """What a quick reading cannot see: the keys and settings behind constraints and drivers."""
    target = Part.referred(start.owner.trunnion_goal.target) if start.role == "GOAL" else None
    pending = [(part, False) for part in (start, target) if part]
    while pending:
        part, is_cause = pending.pop()
        if part in seen:
            continue
        seen.add(part)
        is_cause = is_cause or animation.is_indirect(part)
        if part.parent:
            pending.append((part.parent, is_cause))
        data = part.object.animation_data
        drivers = [
            each
            for each in (data.drivers if data else ())
            if "trunnion_scaling" not in each.data_path
        ]
        yield from (each.driver.expression for each in drivers)
        if not is_cause:
            continue
        keyed = [
            each for each in own_curves(part.object) if "trunnion_scaling" not in each.data_path
        ]
        moving = {each.data_path for each in (*keyed, *drivers)}
        yield from map(curves.digest, keyed)
        if not (data and data.nla_tracks):
            still = [name for name in stash.TRANSFORMS if part.path(name) not in moving]
            yield _hashed(_plain([animation.rest_values(part)[name] for name in still]))
        for track in data.nla_tracks if data else ():
            yield _hashed(track.mute, [(s.frame_start, s.frame_end, s.mute) for s in track.strips])
        for constraint in part.owner.constraints:
            yield constraint.type
            if aim := getattr(constraint, "target", None):
                bone = getattr(constraint, "subtarget", "")
                pending.append(
                    (Part(aim, bone if aim.pose and bone in aim.pose.bones else ""), True)
                )


def _plain(value: Any, skipped: tuple[str, ...] = ()) -> Any:
    if is_dataclass(value):
        own = (*skipped, "name") if type(value).__name__ != "Coordinate" else ()
        return [_plain(member) for name, member in vars(value).items() if name not in own]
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
