"""How the links of the tree move. Each joint of the tree is a short chain of links."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..compiler.scalars import Scalar, cos, is_zero, sin, sqrt
from ..spatial.frames import cross, quaternion_matrix

LinkKind = Literal["weld", "turn", "slide", "ball", "modes", "patch"]
POSITION_COUNTS = {"weld": 0, "turn": 1, "slide": 1, "ball": 4, "patch": 0}
SPEED_COUNTS = POSITION_COUNTS | {"ball": 3}
WORLD = -1  # the link of the ground
NOTHING = np.zeros(3)
IDENTITY = np.eye(3)
LEAST_ON_BASE = 3  # hinges and slides: for fewer, changing axes costs more than it saves


@dataclass(frozen=True, eq=False)
class Inertia:
    mass: float
    p_LC: np.ndarray  # the centre of mass
    I_L: np.ndarray  # about it


@dataclass(frozen=True, eq=False)
class Modal:
    """The inertia of a solid's modes, in the terms of `flexing`. The lowest are coupled in full."""

    masses: np.ndarray
    linear: np.ndarray  # ΔJ is (linear + quadratic @ q) @ q, for each of its six entries
    quadratic: np.ndarray
    gyroscopic: np.ndarray  # G is gyroscopic @ q
    units: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class PatchShapes:
    """A patch turns and then shifts by (linear + ½ quadratic @ q) @ q, in its solid's axes.

    The second part draws the ends of a bent bar together, and so makes tension stiffen it.
    """

    linear: np.ndarray
    quadratic: np.ndarray


@dataclass(frozen=True, eq=False)
class TreeLink:
    """A frame L that moves in one simple way from its mount M on the parent P.

    A ball's position is the quaternion of R_ML. Its speeds are the relative angular velocity in
    the world's axes, which makes its columns constant.

    A flexible solid's link carries a "modes" link, which holds the modal coordinates and does not
    move. That carries a "patch" for each place where something is attached. Patches move by the
    same coordinates, and carry no links.
    """

    parent: int
    kind: LinkKind
    axis: int
    sign: int
    R_PM: np.ndarray
    p_PM: np.ndarray
    lead: float | None  # a screw's travel for each radian
    position: int  # where its first position and speed are, among all links'
    speed: int
    inertia: Inertia | None
    modal: Modal | None = None
    patch: PatchShapes | None = None

    @property
    def speed_count(self) -> int:
        return len(self.modal.masses) if self.modal else SPEED_COUNTS[self.kind]


@dataclass(frozen=True, eq=False)
class Site:
    """A frame F fixed on a link."""

    link: int
    R_LF: np.ndarray
    p_LF: np.ndarray


@dataclass(frozen=True, eq=False)
class Frame:
    """A frame's pose, velocity and acceleration, in the world's axes unless it has a `base`."""

    link: int
    R: np.ndarray
    p: np.ndarray
    w: np.ndarray
    v: np.ndarray
    alpha: np.ndarray
    a: np.ndarray
    base: Base | None = field(default=None, kw_only=True)

    def carry(self, r: np.ndarray, R: np.ndarray) -> Frame:
        """The frame that moves with this one, `r` away from it and oriented as `R`."""
        if all(map(is_zero, r)):
            return Frame(self.link, R, self.p, self.w, self.v, self.alpha, self.a, base=self.base)
        v, a = self.v + cross(self.w, r), self.a + self._field @ r
        return Frame(self.link, R, self.p + r, self.w, v, self.alpha, a, base=self.base)

    @cached_property
    def _field(self) -> np.ndarray:
        """Takes r to alpha x r + w x (w x r), which pays from the second point on."""
        (x, y, z), (dx, dy, dz) = self.w.tolist(), self.alpha.tolist()
        xx, yy, zz, xy, xz, yz = x * x, y * y, z * z, x * y, x * z, y * z
        return np.array(
            [
                [-(yy + zz), xy - dz, xz + dy],
                [xy + dz, -(xx + zz), yz - dx],
                [xz - dy, yz + dx, -(xx + yy)],
            ]
        )


@dataclass(frozen=True, eq=False)
class Base:
    """A tumbling link, such as a car's body, in whose axes all that it carries is worked out.

    There its hinges keep their zeros. Points are from its origin, but all rates are the true ones.
    """

    frame: Frame

    def seen(self, vectors: np.ndarray) -> np.ndarray:
        """From the world's axes: one vector, or the two of a wrench."""
        return (vectors.reshape(-1, 3) @ self.frame.R).ravel()

    def to_world(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors.reshape(-1, 3) @ self.frame.R.T).ravel()


GROUND_FRAME = Frame(WORLD, IDENTITY, NOTHING, NOTHING, NOTHING, NOTHING, NOTHING)


@dataclass(frozen=True, eq=False)
class MovingLink:
    frame: Frame
    offset: np.ndarray  # from the parent's origin, in the axes of the parent's frame
    R_WM: np.ndarray  # in the axes of its own frame, like the next
    columns: list[np.ndarray]  # angular then linear velocity for each unit of a speed
    speeds_base: Base | None = None  # for a ball on one: the columns are for speeds in its axes

    @property
    def own_base(self) -> Base | None:
        """If it is one."""
        base = self.frame.base
        return base if base and base.frame.link == self.frame.link else None

    @cached_property
    def world_frame(self) -> Frame:
        own = self.frame
        if not own.base:
            return own
        base = own.base.frame
        if self.own_base:
            return base
        rates = (base.R @ each for each in (own.w, own.v, own.alpha, own.a))
        return Frame(own.link, base.R @ own.R, base.p + base.R @ own.p, *rates)

    def efforts(self, wrench: np.ndarray) -> list[Scalar]:
        """What a wrench about its origin comes to along each speed."""
        if self.speeds_base:
            return list(self.speeds_base.to_world(wrench[:3]))
        return [column @ wrench for column in self.columns]


def bases_of(links: tuple[TreeLink, ...]) -> set[int]:
    """The links that are worth being a `Base`. None is on another."""
    if any(link.modal for link in links):
        return set()
    hinges = Counter(link.parent for link in links if link.kind in ("turn", "slide"))
    bases, carried = set[int](), set[int]()
    for index, link in enumerate(links):
        if link.parent in bases or link.parent in carried:
            carried.add(index)
        elif link.kind == "ball" and hinges[index] >= LEAST_ON_BASE:
            bases.add(index)
    return bases


def move_links(
    links: tuple[TreeLink, ...],
    positions: np.ndarray,
    speeds: np.ndarray,
    accelerations: np.ndarray,
    stand_in: Callable[[Frame], Frame] | None = None,
    bases: Collection[int] = (),
) -> list[MovingLink]:
    moving: list[MovingLink] = []
    for index, link in enumerate(links):
        parent = GROUND_FRAME if link.parent == WORLD else moving[link.parent].frame
        move = deform if link.patch else move_link
        moving.append(move(index, link, parent, positions, speeds, accelerations))
        if stand_in:
            moving[index] = replace(moving[index], frame=stand_in(moving[index].frame))
        if index in bases:
            moving[index] = _as_base(moving[index])
    return moving


def _as_base(ball: MovingLink) -> MovingLink:
    own, base = ball.frame, Base(ball.frame)
    w, v, alpha, a = map(base.seen, (own.w, own.v, own.alpha, own.a))
    frame = Frame(own.link, IDENTITY, NOTHING, w, v, alpha, a, base=base)
    frame._field  # noqa: B018 - now, or the first limb's code would differ from its twin's
    return MovingLink(frame, ball.offset, own.R.T @ ball.R_WM, ball.columns, base)


def move_link(
    index: int, link: TreeLink, parent: Frame, q: np.ndarray, u: np.ndarray, u_dot: np.ndarray
) -> MovingLink:
    R_WL = R_WM = parent.R @ link.R_PM
    offset = parent.R @ link.p_PM
    columns = []
    if link.kind == "ball":
        R_WL = R_WM @ quaternion_matrix(q[link.position : link.position + 4])
        columns = list(np.eye(6)[:3])
    elif link.kind in ("turn", "slide"):
        axis = R_WM[:, link.axis] * link.sign
        spin, advance = NOTHING, axis
        if link.kind == "turn":
            R_WL = _turned(R_WM, link.axis, link.sign, q[link.position])
            spin, advance = axis, NOTHING if link.lead is None else axis * link.lead
        offset = offset + advance * q[link.position]
        columns = [np.concatenate([spin, advance])]
    u, u_dot = u[link.speed :], u_dot[link.speed :]
    if speeds_base := parent.base if link.kind == "ball" else None:
        u, u_dot = speeds_base.seen(u[:3]), speeds_base.seen(u_dot[:3])
    velocity, acceleration = combined(columns, u), combined(columns, u_dot)
    held = parent.carry(offset, R_WL)
    alpha = held.alpha + acceleration[:3]
    if link.kind == "turn":
        alpha = alpha + cross(parent.w, velocity[:3])
    a = held.a + acceleration[3:] + 2.0 * cross(parent.w, velocity[3:])
    w, v = held.w + velocity[:3], held.v + velocity[3:]
    frame = Frame(index, R_WL, held.p, w, v, alpha, a, base=parent.base)
    return MovingLink(frame, offset, R_WM, columns, speeds_base)


def deform(
    index: int, link: TreeLink, parent: Frame, q: np.ndarray, u: np.ndarray, u_dot: np.ndarray
) -> MovingLink:
    assert link.patch
    linear, quadratic = link.patch.linear, link.patch.quadratic
    count, coupled = linear.shape[1], quadratic.shape[1]
    q, u, u_dot = q[link.position :][:count], u[link.speed :][:count], u_dot[link.speed :][:count]
    slopes = linear.astype(object)
    slopes[:, :coupled] += (bent := quadratic @ q[:coupled])
    turn, shift = np.split(slopes @ q - 0.5 * (bent @ q[:coupled]), 2)
    rates = slopes @ u
    changes = slopes @ u_dot + (quadratic @ u[:coupled]) @ u[:coupled]
    # The turn is twice Gibbs's vector, and this takes its rate to an angular velocity.
    scale = 1.0 / (1.0 + 0.25 * (turn @ turn))
    to_spin = parent.R @ np.array([(e + cross(0.5 * turn, e)) * scale for e in IDENTITY]).T
    spin, velocity = to_spin @ rates[:3], parent.R @ rates[3:]
    offset = parent.R @ (link.p_PM + shift)
    base = parent.carry(offset, parent.R @ quaternion_matrix(np.array([2.0, *turn])))
    alpha = base.alpha + to_spin @ changes[:3] - spin * (0.5 * scale * (turn @ rates[:3]))
    a = base.a + parent.R @ changes[3:] + 2.0 * cross(parent.w, velocity)
    alpha = alpha + cross(parent.w, spin)
    frame = Frame(index, base.R, base.p, base.w + spin, base.v + velocity, alpha, a)
    columns = np.vstack([to_spin @ slopes[:3], parent.R @ slopes[3:]]).T
    return MovingLink(frame, offset, parent.R, list(columns))


def combined(columns: list[np.ndarray], amounts: np.ndarray) -> np.ndarray:
    total = np.zeros(6)
    for column, amount in zip(columns, amounts, strict=False):
        total = total + column * amount
    return total


def _turned(R: np.ndarray, axis: int, sign: int, angle: Scalar) -> np.ndarray:
    """R, turned about one of its own axes."""
    c, s = cos(angle), sin(angle) * sign
    i, j = (axis + 1) % 3, (axis + 2) % 3
    columns = {axis: R[:, axis], i: R[:, i] * c + R[:, j] * s, j: R[:, j] * c - R[:, i] * s}
    return np.array([columns[0], columns[1], columns[2]]).T


def position_rates(
    links: tuple[TreeLink, ...], moving: list[MovingLink], positions: np.ndarray, speeds: np.ndarray
) -> list[Scalar]:
    rates: list[Scalar] = []
    for link, state in zip(links, moving, strict=True):
        if link.kind == "ball":
            spin = speeds[link.speed : link.speed + 3]
            half = 0.5 * (
                state.R_WM.T @ (state.speeds_base.seen(spin) if state.speeds_base else spin)
            )
            scalar, vector = positions[link.position], positions[link.position + 1 :][:3]
            rates += [-(half @ vector), *(half * scalar + cross(half, vector))]
        else:
            rates += list(speeds[link.speed :][: link.speed_count])
    return rates


def shifted(
    links: tuple[TreeLink, ...], moving: list[MovingLink], positions: np.ndarray, shift: np.ndarray
) -> list[Scalar]:
    """The positions after moving at the speeds `shift` for one unit of time, to first order."""
    moved = [
        q + dq
        for q, dq in zip(positions, position_rates(links, moving, positions, shift), strict=False)
    ]
    for link in links:
        if link.kind == "ball":
            quaternion = np.array(moved[link.position : link.position + 4])
            moved[link.position : link.position + 4] = quaternion * (
                1.0 / sqrt(quaternion @ quaternion)
            )
    return moved
