"""Whether a rig is the mechanism that a stored motion holds, but for names and rounding."""

import re
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from ...solver.multibody.items import element_lists
from ...solver.spatial.values import Mesh
from ..host import curves
from ..keys.shot import Baked
from ..storage.rig import Rig

ROUNDING = 1e-4  # of the largest number in a list. Versions of Blender differ by far less


def is_as_baked(rig: Rig, baked: Baked) -> bool:
    named = (*rig.elements.items(), *rig.bodies.items())
    old = {name: part.owner.trunnion_baked_as or name for name, part in named}
    rests = [(X, baked.rig.rest.get(old[name])) for name, X in rig.rest.items()]
    now, then = (element_lists(each) for each in (rig.mechanism, baked.motion.mechanism))
    old |= dict(zip(*(map(_name, each["terrains"]) for each in (now, then)), strict=False))
    lists = [
        (
            sorted(items, key=lambda each: old.get(each.name, each.name)),
            sorted(then[key], key=_name),
        )
        for key, items in now.items()
    ]
    settings = vars(rig.mechanism).keys() - {*now, "name", "about", "source"}
    pairs = [
        (getattr(rig.mechanism, key), getattr(baked.motion.mechanism, key)) for key in settings
    ]
    return _is_timed_as_keyed(rig, baked) and all(
        _alike(*each, old) for each in (*rests, *lists, *pairs)
    )


def _name(item: Any) -> str:
    return str(item.name)


def _is_timed_as_keyed(rig: Rig, baked: Baked) -> bool:
    """A mechanism does not know on which frames its time starts and ends, but its keys do."""
    keyed = (
        curves.find_curve(part.object, part.path("location"), 0)
        for part in rig.bodies.values()
        if part.owner.trunnion_stash
    )
    spans = [each.range()[:] for each in keyed if each and len(each.keyframe_points) > 1]
    shot = baked.scene.frame_start, baked.scene.frame_end
    return not spans or np.allclose((np.min(spans), np.max(spans)), shot, 0.0, 0.49)


def _alike(now: Any, then: Any, old: dict[str, str]) -> bool:
    if isinstance(now, str):
        return now == then or old.get(now) == then or _renamed(now, old) == _renamed(then, {})
    if type(now) is not type(then) and not all(isinstance(x, int | float) for x in (now, then)):
        return False
    if isinstance(now, Mesh) or is_dataclass(now):
        keys: Any = ("vertices", "triangles") if isinstance(now, Mesh) else vars(now)
        # How coarse float32 is at some value is itself a coarse number. The others are hints.
        keys = [key for key in keys if "noise" not in key and key not in {"pinned", "touching"}]
        pairs = ((key, getattr(now, key), getattr(then, key)) for key in keys)
        return all(_alike(_comparable(k, a), _comparable(k, b), old) for k, a, b in pairs)
    try:
        a, b = np.array(now, dtype=float), np.array(then, dtype=float)
    except (TypeError, ValueError):
        return len(now) == len(then) and all(
            _alike(*each, old) for each in zip(now, then, strict=True)
        )
    tolerance = ROUNDING * (np.abs(np.nan_to_num(a)).max(initial=0.0) + 0.01)
    return a.shape == b.shape and np.allclose(a, b, 0.0, tolerance, equal_nan=True)


def _comparable(key: str, value: Any) -> Any:
    """Each version of Blender samples a curve at other places."""
    if not (key in {"curve", "route"} and isinstance(value, tuple) and value):
        return value
    along = np.append(0.0, np.linalg.norm(np.diff(value, axis=0), axis=1).cumsum())
    return [
        np.interp(np.linspace(0.0, along[-1], 200), along, each) for each in np.transpose(value)
    ]


def _renamed(text: Any, old: dict[str, str]) -> Any:
    """An expression's words, with the names that its parts were baked under."""
    words = re.findall(r"'[^']*'|\"[^\"]*\"|\w+|\S", text) if isinstance(text, str) else []
    return [old.get(each, each) for each in (word.strip("'\"") for word in words)]
