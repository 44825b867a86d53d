"""Finds a car, its road and its path among objects. It changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...solver.errors import TrunnionError, listed
from ...solver.geometry.shells import Boxes, Shells, joined, shells_of
from ...solver.vehicle.axles import Stance, stance_of
from ...solver.vehicle.finding.sorting import Clues, Role, sorted_out
from ...solver.vehicle.finding.wheels import NoWheelsError, Wheeled, find_wheels
from ..reader import Reader
from .paths import points_of
from .selection import Family, ancestors, free_objects, path_among, root_of
from .sources import Source, box_of, has_instances, sources_of
from .survey import CALLIPER


@dataclass(frozen=True, eq=False)
class Found:
    """In Blender units. The stance may face either way."""

    sources: list[Source]
    shells: Shells
    roles: np.ndarray  # for each shell
    hubs: np.ndarray  # for each shell, the number of its wheel in the stance, or -1
    stance: Stance
    others: list[Any]  # the free objects that show no faces
    path: Any

    def objects(self, *roles: Role) -> list[Any]:
        numbers = np.unique(self.shells.sources[np.isin(self.roles, roles)])
        return list(dict.fromkeys(self.sources[each].object for each in numbers))


def recognise(
    reader: Reader, given: Sequence[Any], callipers: Sequence[Any], path: Any, road: Sequence[Any]
) -> Found:
    """The scene must be on its start frame, without its bake. `path` and `road` may be known."""
    free, family = free_objects(reader.scene), Family(reader.scene)
    free = [each for each in free if each != path and each not in road]
    chosen = _among(free, family.below(given))
    sources = sources_of(reader.rest, chosen)
    if not sources:
        raise _nothing_in(given, chosen)
    try:
        wheeled = _wheels(sources)
    except NoWheelsError:  # they may be siblings of what is selected
        kin = _among(free, family.below(map(root_of, chosen)))
        if not (more := sources_of(reader.rest, [each for each in kin if each not in set(chosen)])):
            raise
        wheeled = _wheels(sources := sources + more)

    stance = stance_of(wheeled.wheels, np.array([0.5, -1.0, 0.0]))
    centres, radius = np.array([w.centre for w in stance.wheels]), stance.wheels[0].radius
    low, high = centres.min(axis=0) - radius, centres.max(axis=0) + radius
    unread = set(free) - {each.object for each in sources} - set(chosen)
    more = sources_of(reader.rest, _near(reader, _among(free, unread), low, high))
    sources, shells = sources + more, wheeled.shells
    shells = joined([shells, *(shells_of(each.mesh) for each in more)]) if more else shells

    holders = [
        each.object for each in sources if each.object.name in {w.name for w in stance.wheels}
    ]
    model = [above for each in holders for above in (each, *ancestors(each))]
    path = path or path_among(reader, chosen, model, low, high)
    roots: dict[Any, int] = {}
    clues = Clues(
        np.isin(
            [each.object.session_uid for each in sources], [each.session_uid for each in chosen]
        ),
        np.array([roots.setdefault(root_of(each.object), len(roots)) for each in sources]),
        np.array(
            [
                each.object in callipers or bool(CALLIPER.search(each.object.name))
                for each in sources
            ]
        ),
        points_of(reader, path)[0] / reader.scale if path else None,
    )
    result = sorted_out(shells, stance, clues, wheeled.whole)
    wheels = iter(result.wheels)
    stance = replace(
        stance, axles=tuple(tuple(next(wheels) for _ in axle) for axle in stance.axles)
    )
    shown = {each.object for each in sources}
    others = [each for each in free if each not in shown and each != path]
    return Found(sources, shells, result.roles, result.hubs, stance, others, path)


def _among(ordered: list[Any], wanted: Any) -> list[Any]:
    wanted = set(wanted)
    return [each for each in ordered if each in wanted]


def _wheels(sources: list[Source]) -> Wheeled:
    is_seen = np.array([each.is_seen for each in sources])
    names = [each.object.name for each in sources]
    return find_wheels([each.mesh for each in sources], names, is_seen | ~is_seen.any())


def _near(reader: Reader, objects: list[Any], low: np.ndarray, high: np.ndarray) -> list[Any]:
    """Those that could be part of a car whose wheels fill this box."""
    if not objects:
        return []
    boxes = Boxes(*np.array([box_of(reader.rest, each) for each in objects]).swapaxes(0, 1))
    reach = 2.0 * np.linalg.norm(high - low)
    is_near = boxes.within(low - reach, high + reach)
    return [
        each for each, near in zip(objects, is_near, strict=True) if near or has_instances(each)
    ]


def _nothing_in(given: Sequence[Any], chosen: list[Any]) -> TrunnionError:
    names = [each.name for each in given]
    if given and not chosen:
        return TrunnionError(
            f"{listed(names)} is part of a car or a mechanism already: change that, or remove it first",
            names,
        )
    where = f" in {listed(names)}" if names else ""
    return TrunnionError(f"There is no mesh{where} to make a car of: select the whole model", names)
