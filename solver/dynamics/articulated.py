"""The articulated-body algorithm, as a factorisation of the tree's mass matrix.

M⁻¹ = Uᵀ D⁻¹ U, where `gather` applies U and `spread` applies Uᵀ, each in one sweep over the links.
Everything is in the world's axes, or a base's, about each link's own origin. So a step to the
parent is mostly just a shift, and no precision is lost far from the world's origin.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..compiler.scalars import Scalar, is_zero
from ..spatial.frames import cross
from .flexing import Flexing
from .kinematics import IDENTITY, WORLD, Inertia, MovingLink, TreeLink
from .loads import Loads, passed_on

_UPPER = [(i, j) for i in range(6) for j in range(i, 6)]


@dataclass(frozen=True, eq=False)
class Mass:
    """A link's inertia in the axes of its frame."""

    mass: Scalar
    r: np.ndarray  # from the link's origin to the centre of mass
    tensor: np.ndarray


def placed(inertia: Inertia, R: np.ndarray) -> Mass:
    return Mass(inertia.mass, R @ inertia.p_LC, _turned_tensor(inertia.I_L, R))


def _turned_tensor(own: np.ndarray, R: np.ndarray) -> np.ndarray:
    # What is the same about every axis needs no turning.
    alike = own[2, 2]
    rest = own.copy()
    rest[0, 0], rest[1, 1], rest[2, 2] = rest[0, 0] - alike, rest[1, 1] - alike, 0.0
    half = R @ rest
    tensor = np.empty((3, 3), dtype=object)
    for i in range(3):
        for j in range(i, 3):
            tensor[i, j] = tensor[j, i] = half[i] @ R[j] + (alike if i == j else 0.0)
    return tensor


def lumped(links: tuple[TreeLink, ...]) -> tuple[TreeLink, ...]:
    """With each weld's inertia moved to its parent: the same motion, for less work."""
    inertias = [link.inertia for link in links]
    for index in reversed(range(len(links))):
        link, own = links[index], inertias[index]
        if link.kind == "weld" and own and link.parent != WORLD:
            mass, other = placed(own, link.R_PM), inertias[link.parent]
            moved = Inertia(mass.mass, link.p_PM + mass.r, mass.tensor)
            inertias[index], inertias[link.parent] = None, _joined(other, moved) if other else moved
    return tuple(replace(link, inertia=each) for link, each in zip(links, inertias, strict=True))


def _joined(a: Inertia, b: Inertia) -> Inertia:
    total, r = a.mass + b.mass, b.p_LC - a.p_LC
    share = b.mass / total
    apart = (IDENTITY * (r @ r) - np.outer(r, r)) * (a.mass * share)
    return Inertia(total, a.p_LC + r * share, a.I_L + b.I_L + apart)


def _spatial(mass: Mass | None) -> np.ndarray:
    """The 6 x 6 inertia about the link's origin: angular, then linear."""
    spatial = np.full((6, 6), 0.0, dtype=object)
    if mass is None:
        return spatial
    spatial[:3, :3] = mass.tensor
    spatial[3, 3] = spatial[4, 4] = spatial[5, 5] = mass.mass
    return _shift_inertia(spatial, mass.r)


def _shift_inertia(spatial: np.ndarray, r: np.ndarray) -> np.ndarray:
    """About a point from which the present one is `r` away."""
    if all(map(is_zero, r)):
        return spatial
    moved = spatial.copy()
    for j in range(3):
        moved[:3, 3 + j] = moved[3 + j, :3] = spatial[:3, 3 + j] + cross(r, spatial[3:, 3 + j])
    old, new = spatial[:3, 3:], moved[:3, 3:]
    for i in range(3):
        for j in range(i, 3):
            i1, i2, j1, j2 = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
            if i == j:
                change = r[i1] * (old[i, i2] + new[i, i2]) - r[i2] * (old[i, i1] + new[i, i1])
            else:
                change = r[j1] * old[i, j2] - r[j2] * old[i, j1]
                change = change + r[i1] * new[j, i2] - r[i2] * new[j, i1]
            moved[i, j] = moved[j, i] = spatial[i, j] + change
    return moved


class Articulated:
    def __init__(
        self,
        links: tuple[TreeLink, ...],
        moving: list[MovingLink],
        masses: list[Mass | None],
        flexings: dict[int, Flexing],
    ) -> None:
        self._links, self._moving = links, moving
        self.mobilities: dict[int, Scalar] = {}  # D⁻¹, by speed
        self._gains: dict[int, np.ndarray] = {}
        from_children: dict[int, np.ndarray] = {}
        for index in reversed(range(len(links))):
            link, spatial = links[index], _spatial(masses[index])
            if index in from_children:
                spatial = spatial + from_children.pop(index)
            if index in flexings:
                spatial[:3, :3], mobilities, gains = flexings[index].released()
                self.mobilities.update(enumerate(mobilities, link.speed))
                self._gains.update(enumerate(gains, link.speed))
            else:
                for speed, column in self._columns(index)[::-1]:
                    self._release(spatial, speed, column)
            if link.parent != WORLD:
                if base := moving[index].own_base:  # a ball, which has left only this block
                    spatial[3:, 3:] = _turned_tensor(spatial[3:, 3:], base.frame.R)
                spatial = _shift_inertia(spatial, moving[index].offset)
                from_children[link.parent] = spatial + from_children.get(link.parent, 0.0)

    def _columns(self, index: int) -> list[tuple[int, np.ndarray]]:
        """Of the link's own speeds. A solid's modes move only its patches, which have none."""
        link = self._links[index]
        columns = [np.zeros(6)] * link.speed_count if link.modal else self._moving[index].columns
        return list(enumerate(columns[: link.speed_count], link.speed))

    def _release(self, spatial: np.ndarray, speed: int, column: np.ndarray) -> None:
        """Leaves the inertia that is felt once this freedom gives way."""
        momentum = spatial @ column
        mobility = self.mobilities[speed] = 1.0 / (column @ momentum)
        gain = self._gains[speed] = momentum * mobility
        along = [i for i in range(6) if not is_zero(column[i])]
        for i, j in _UPPER:
            vanishes = len(along) == 1 and along[0] in (i, j)
            spatial[i, j] = spatial[j, i] = (
                0.0 if vanishes else spatial[i, j] - gain[i] * momentum[j]
            )

    def gather(self, loads: Loads) -> dict[int, Scalar]:
        """U times the loads' generalised forces, for the speeds that they reach."""
        gathered = {}
        wrenches, efforts = dict(loads.wrenches), dict(loads.efforts)
        for index in reversed(range(len(self._links))):
            columns = self._columns(index)
            if index not in wrenches and not any(speed in efforts for speed, _ in columns):
                continue
            wrench = wrenches.pop(index, np.zeros(6))
            if (link := self._links[index]).patch:
                for speed, column in enumerate(self._moving[index].columns, link.speed):
                    efforts[speed] = efforts.get(speed, 0.0) + column @ wrench
            if base := self._moving[index].speeds_base:
                given = np.array([efforts.pop(speed, 0.0) for speed, _ in columns])
                efforts.update(enumerate(base.seen(given), link.speed))
            for speed, column in columns[::-1]:
                gathered[speed] = efforts.get(speed, 0.0) + column @ wrench
                wrench = wrench - self._gains[speed] * gathered[speed]
            if (parent := link.parent) != WORLD:
                wrench = passed_on(wrench, self._moving[index])
                wrenches[parent] = wrench + wrenches.get(parent, 0.0)
        return gathered

    def spread(self, values: list[Scalar]) -> list[Scalar]:
        """Uᵀ times the values: accelerations, if they are D⁻¹ U times forces."""
        accelerations: list[Scalar] = []
        spatial = {WORLD: np.zeros(6)}
        for index, link in enumerate(self._links):
            alpha, a = spatial[link.parent][:3], spatial[link.parent][3:]
            own = np.concatenate([alpha, a + cross(alpha, self._moving[index].offset)])
            if base := self._moving[index].own_base:
                own = base.seen(own)
            for speed, column in self._columns(index):
                accelerations.append(values[speed] - self._gains[speed] @ own)
                own = own + column * accelerations[-1]
            if base := self._moving[index].speeds_base:
                accelerations[-3:] = base.to_world(np.array(accelerations[-3:]))
            spatial[index] = own
        return accelerations
