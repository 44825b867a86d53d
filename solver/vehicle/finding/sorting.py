"""Gives each shell its role, once the wheels are known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ...geometry.shells import Shells
from ..axles import Stance, WheelShape
from .hubs import Hub
from .yard import Clues, Yard


class Role(IntEnum):
    SCENERY = 0
    ROAD = 1
    BODY = 2
    WHEEL = 3
    STEERED = 4  # it steers and bounces with a wheel, but does not spin


@dataclass(frozen=True, eq=False)
class Sorted:
    wheels: list[WheelShape]
    roles: np.ndarray  # for each shell
    hubs: np.ndarray  # for each shell, the number of its wheel, or -1
    hull: np.ndarray  # the numbers of the shells that make the body's shape


def sorted_out(
    shells: Shells, stance: Stance, clues: Clues, whole: Mapping[WheelShape, int]
) -> Sorted:
    """`whole` holds the wheels that were fitted to a whole mesh, and the numbers of those."""
    roles, owners = np.full(len(shells), Role.SCENERY), np.full(len(shells), -1)
    hubs = [
        Hub(shells, replace(wheel, axis=stance.outwards(wheel)), len(axle) == 1)
        for axle in stance.axles
        for wheel in axle
    ]
    is_even = np.zeros(len(shells), dtype=bool)
    for number, (wheel, hub) in enumerate(zip(stance.wheels, hubs, strict=True)):
        owners[hub.near[hub.inside]] = number
        roles[hub.near[hub.inside]] = Role.STEERED
        roles[hub.near[hub.spinning()]] = Role.WHEEL
        own = shells.sources == whole.get(wheel, -1)
        roles[own], owners[own] = Role.WHEEL, number
        is_even[hub.near[hub.inside & hub.is_even]] = True
    _keep_objects_whole(shells, clues, roles, owners, is_even)

    wheels = [hub.wheel for hub in hubs]
    yard = Yard(shells.seen_from(stance.X_WC), stance, wheels, owners >= 0, clues)
    is_body = yard.body()
    roles[is_body | yard.hangers_on(is_body)] = Role.BODY
    route = None if clues.route is None else stance.local(clues.route)
    roles[yard.road(is_body, roles == Role.SCENERY, route)] = Role.ROAD
    for number, hub in enumerate(hubs):
        guards = hub.mudguards(is_body)
        if len(guards) < is_body.sum():
            roles[guards], owners[guards] = Role.STEERED, number
    return Sorted(wheels, roles, owners, np.flatnonzero(is_body & (roles == Role.BODY)))


def _keep_objects_whole(
    shells: Shells, clues: Clues, roles: np.ndarray, hubs: np.ndarray, is_even: np.ndarray
) -> None:
    """A mesh is split only where it must be."""
    sources, areas = shells.sources, np.linalg.norm(shells.boxes.sides, axis=1) ** 2
    for source in np.unique(sources[hubs >= 0]):
        own = sources == source
        spins = own & (roles == Role.WHEEL)
        if (hubs[own] < 0).any():
            if not is_even[own].any():  # the knuckles of a whole suspension stay with its arms
                roles[own], hubs[own] = Role.SCENERY, -1
        elif (
            clues.is_calliper[source] and areas[spins].max(initial=0) < 0.3 * areas[hubs >= 0].max()
        ):
            roles[own] = Role.STEERED
        elif np.ptp(hubs[own]) == 0:
            is_mostly_wheel = areas[spins].max(initial=0) >= areas[own].max()
            roles[own] = Role.WHEEL if is_mostly_wheel else Role.STEERED
