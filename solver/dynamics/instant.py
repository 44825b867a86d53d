"""A mechanism at one time and state: its frames and coordinates, worked out on demand."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..compiler.scalars import Scalar
from .articulated import Articulated, Mass, placed
from .flexing import Flexing
from .gauges import Gauge, Pair
from .joints import measure
from .kinematics import GROUND_FRAME, WORLD, Frame, Site, move_links
from .loads import Loads
from .model import CoordinateKey, MultibodyModel


def _on(link: Frame, site: Site) -> Frame:
    return link.carry(link.R @ site.p_LF, link.R @ site.R_LF)


class Instant:
    """Without `accelerations`, those of frames and gauges are the part that the speeds cause.

    The clock is the time, a time inside the same piece of every table, and the pace at which time
    passes: 0 holds all signals still.
    """

    horizon: Scalar = 0.0  # how far ahead the next step is being planned, if it is

    def __init__(
        self,
        model: MultibodyModel,
        clock: np.ndarray,
        state: np.ndarray,
        accelerations: np.ndarray | None = None,
        bases: Collection[int] = (),
    ) -> None:
        self.model = model
        self.time = Gauge(clock[0], clock[2])
        self.piece_time = clock[1]
        self._take(state, accelerations)
        self.moving = move_links(
            model.links, self.positions, self.speeds, self._accelerations, bases=bases
        )

    def with_links(
        self, moving: Any, state: np.ndarray | None = None, accelerations: np.ndarray | None = None
    ) -> Self:
        """The same instant with its links elsewhere, and perhaps in another state."""
        other = object.__new__(self.__class__)
        other.model, other.time, other.piece_time = self.model, self.time, self.piece_time
        other._take(
            self.state if state is None else state,
            self._accelerations if accelerations is None else accelerations,
        )
        other.moving = moving
        return other

    def _take(self, state: np.ndarray, accelerations: np.ndarray | None) -> None:
        self.state = state
        self.positions = state[: self.model.state.turns]
        self.speeds = state[self.model.state.speeds :]
        self._accelerations = np.zeros(len(self.speeds)) if accelerations is None else accelerations
        self.reports: dict[int, Scalar] = {}  # from the elements that have acted so far
        self._variables: dict[int, Gauge] = {}
        self._pairs: dict[int, Pair] = {}
        self._coordinates: dict[CoordinateKey, Gauge] = {}

    @cached_property
    def gravity(self) -> np.ndarray:
        return np.array([each(self).value for each in self.model.gravity])

    def frame(self, site: Site) -> Frame:
        return _on(GROUND_FRAME if site.link == WORLD else self.moving[site.link].world_frame, site)

    def between(self, a: Site, b: Site) -> Pair:
        return Pair(self.frame(a), self.frame(b))

    def gauged(self, a: Site, b: Site) -> Pair:
        """As `between`, but in whichever axes cost least. So only its gauges mean anything."""
        if WORLD not in (a.link, b.link):
            A, B = self.moving[a.link].frame, self.moving[b.link].frame
            if A.base is B.base:
                return Pair(_on(A, a), _on(B, b))
        return self.between(a, b)

    def pair(self, joint: int) -> Pair:
        if joint not in self._pairs:
            self._pairs[joint] = self.gauged(self.model.joints[joint].a, self.model.joints[joint].b)
        return self._pairs[joint]

    def coordinate(self, key: CoordinateKey) -> Gauge:
        if key not in self._coordinates:
            self._coordinates[key] = self._coordinate(*key)
        return self._coordinates[key]

    def link_coordinate(self, index: int, which: int = 0) -> Gauge:
        link = self.model.links[index]
        position, speed = self.positions[link.position + which], link.speed + which
        return Gauge(position, self.speeds[speed], self._accelerations[speed], {speed: 1.0})

    def _coordinate(self, index: int, name: str) -> Gauge:
        joint = self.model.joints[index]
        links, turns = dict(joint.links), dict(joint.turns)
        if name in links:
            return self.link_coordinate(links[name])
        if joint.type == "distance":
            return self.pair(index).distance() - joint.length
        near = self.state[self.model.state.turns + turns[name]] if name in turns else None
        if joint.rail:
            return joint.rail.travel(self.pair(index), near)
        return measure(self.pair(index), name, near)

    def turn_gauges(self) -> list[Gauge]:
        """The coordinates that the state accumulates, in its order."""
        joints = enumerate(self.model.joints)
        keys = [(index, name) for index, joint in joints for name, _ in joint.turns]
        return [self.coordinate(key) * self.joint_holding(key) for key in keys]

    def holding(self, release: int | None) -> Scalar:
        """1 until the joint or path with this discrete state lets go, and then 0."""
        return 1.0 if release is None else 1.0 - self.discrete(release)

    def joint_holding(self, key: CoordinateKey) -> Scalar:
        return self.holding(self.model.joints[key[0]].release)

    def variable(self, index: int) -> Gauge:
        if index not in self._variables:
            self._variables[index] = self.model.variables[index](self)
        return self._variables[index]

    def auxiliary(self, index: int) -> Scalar:
        return self.state[self.model.state.auxiliaries + index]

    def discrete(self, index: int) -> Scalar:
        return self.state[self.model.state.discretes + index]

    def no_loads(self) -> Loads:
        return Loads(self.model.links, self.moving)

    @cached_property
    def masses(self) -> list[Mass | None]:
        pairs = zip(self.model.links, self.moving, strict=True)
        return [
            placed(link.inertia, each.frame.R) if link.inertia else None for link, each in pairs
        ]

    @cached_property
    def centres(self) -> list[tuple[Mass, Frame]]:
        """Each inertia, with the frame at its centre."""
        pairs = zip(self.masses, self.moving, strict=True)
        return [(mass, each.frame.carry(mass.r, each.frame.R)) for mass, each in pairs if mass]

    def modal_state(self, index: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The coordinates of a solid's "modes" link, their speeds and their accelerations."""
        link = self.model.links[index]
        own = slice(link.speed, link.speed + link.speed_count)
        positions = self.positions[link.position :][: link.speed_count]
        return positions, self.speeds[own], self._accelerations[own]

    @cached_property
    def flexings(self) -> dict[int, Flexing]:
        """By link."""
        return {
            index: Flexing(link.modal, self.moving[index].frame, *self.modal_state(index))
            for index, link in enumerate(self.model.links)
            if link.modal
        }

    @cached_property
    def articulated(self) -> Articulated:
        return Articulated(self.model.links, self.moving, self.masses, self.flexings)

    def kinetic_energy(self) -> Scalar:
        return sum(each.kinetic_energy() for each in self.flexings.values()) + 0.5 * sum(
            mass.mass * (centre.v @ centre.v) + centre.w @ (mass.tensor @ centre.w)
            for mass, centre in self.centres
        )
