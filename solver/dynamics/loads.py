"""Forces on links, and what they come to at the joints of the tree."""

from collections.abc import Callable

import numpy as np

from ..compiler.scalars import Scalar
from ..spatial.frames import cross
from .gauges import Gauge, Pair
from .kinematics import WORLD, Base, MovingLink, TreeLink

StandIn = Callable[[int, np.ndarray], np.ndarray]  # for the wrench that a link carries


def shift_wrench(wrench: np.ndarray, r: np.ndarray) -> np.ndarray:
    """About a point from which the present one is `r` away. A wrench is torque, then force."""
    return np.concatenate([wrench[:3] + cross(r, wrench[3:]), wrench[3:]])


def _on_link(
    link: MovingLink, point: np.ndarray, wrench: np.ndarray, base: Base | None
) -> np.ndarray:
    """About its origin, and in its frame's axes."""
    if link.frame.base and not base:
        return link.frame.base.seen(shift_wrench(wrench, point - link.world_frame.p))
    return shift_wrench(wrench, point - link.frame.p)


def passed_on(wrench: np.ndarray, link: MovingLink) -> np.ndarray:
    """To its parent."""
    return shift_wrench(link.own_base.to_world(wrench) if link.own_base else wrench, link.offset)


class Loads:
    def __init__(self, links: tuple[TreeLink, ...], moving: list[MovingLink]) -> None:
        self._links, self._moving = links, moving
        self.wrenches: dict[int, np.ndarray] = {}  # by link, as its frame has its axes and origin
        self.efforts: dict[int, Scalar] = {}  # by speed

    def add(self, link: int, wrench: np.ndarray) -> None:
        self.wrenches[link] = wrench + self.wrenches.get(link, 0.0)

    def add_at(
        self, link: int, point: np.ndarray, wrench: np.ndarray, base: Base | None = None
    ) -> None:
        """They are in the world's axes, or else in those of the link's base."""
        if link != WORLD:
            self.add(link, _on_link(self._moving[link], point, wrench, base))

    def add_between(self, pair: Pair, wrench: np.ndarray) -> None:
        self.add_at(pair.b.link, pair.b.p, wrench, pair.b.base)
        self.add_at(pair.a.link, pair.b.p, -wrench, pair.b.base)

    def push(self, gauge: Gauge, effort: Scalar) -> None:
        for key, each in gauge.gradient.items():
            if isinstance(key, Pair):
                self.add_between(key, each * effort)
            else:
                self.efforts[key] = self.efforts.get(key, 0.0) + each * effort

    def carried(self, stand_in: StandIn | None = None) -> dict[int, np.ndarray]:
        """For each link that carries any, the sum of the wrenches on it and beyond it."""
        totals = dict(self.wrenches)
        for index in reversed(range(len(self._links))):
            if index in totals and stand_in:
                totals[index] = stand_in(index, totals[index])
            if index in totals and (parent := self._links[index].parent) != WORLD:
                passed = passed_on(totals[index], self._moving[index])
                totals[parent] = passed + totals.get(parent, 0.0)
        return totals

    def generalised(self, stand_in: StandIn | None = None) -> dict[int, Scalar]:
        forces = dict(self.efforts)
        for index, wrench in self.carried(stand_in).items():
            for speed, effort in enumerate(
                self._moving[index].efforts(wrench), self._links[index].speed
            ):
                forces[speed] = forces.get(speed, 0.0) + effort
        return forces


def jacobian_row(
    gauge: Gauge, links: tuple[TreeLink, ...], moving: list[MovingLink]
) -> dict[int, Scalar]:
    """The gauge's rate for each unit of each speed. Links that carry both frames do not count."""
    row: dict[int, Scalar] = {}
    for key, each in gauge.gradient.items():
        if not isinstance(key, Pair):
            row[key] = row.get(key, 0.0) + each
            continue
        a, b = key.a.link, key.b.link
        while a != b:
            index = max(a, b)
            wrench = _on_link(moving[index], key.b.p, each if index == b else -each, key.b.base)
            for speed, effort in enumerate(moving[index].efforts(wrench), links[index].speed):
                row[speed] = row.get(speed, 0.0) + effort
            a, b = (a, links[b].parent) if index == b else (links[a].parent, b)
    return row
