"""Where a wheel stands: on one surface of a terrain, or across the seam of several."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...compiler.scalars import Scalar, maximum, minimum, sqrt
from ...dynamics.forces import Forces
from ...dynamics.instant import Instant
from ...dynamics.kinematics import Frame, Site
from ...spatial.frames import cross
from ..terrain.road import Surface


@dataclass(frozen=True, eq=False)
class Footing:
    """The ground under a wheel at one instant. Each surface has a share in carrying it."""

    depth: Scalar  # of a ball of the wheel's radius
    normal: np.ndarray
    below: Scalar  # how far the wheel's centre is under all of the terrain
    parts: list[tuple[Frame, Surface, Scalar]]

    def velocity(self, point: np.ndarray) -> np.ndarray:
        return sum((X.v + cross(X.w, point - X.p)) * share for X, _, share in self.parts)  # type: ignore[return-value]

    @property
    def spin(self) -> np.ndarray:
        return sum(X.w * share for X, _, share in self.parts)  # type: ignore[return-value]

    def grip(self, point: np.ndarray) -> Scalar:
        if not any(surface.patches for _, surface, _ in self.parts):
            return 1.0
        return sum(surface.grip((point - X.p) @ X.R) * share for X, surface, share in self.parts)

    def react(self, forces: Forces, point: np.ndarray, wrench: np.ndarray) -> None:
        for X, _, share in self.parts:
            forces.loads.add_at(X.link, point, -wrench * share)


def footing(
    instant: Instant,
    surfaces: tuple[tuple[Site, Surface], ...],
    wheel: int,
    centre: np.ndarray,
    radius: Scalar,
    up: np.ndarray,
) -> Footing:
    """Each site is the world's frame as its surface's body carries it. `up` is the vehicle's."""
    frames = [instant.frame(site) for site, _ in surfaces]
    depths, normals, belows = [], [], []
    for X, (_, surface) in zip(frames, surfaces, strict=True):
        own = (centre - X.p) @ X.R
        depth, normal = surface.depth(wheel, own, radius, up @ X.R[:, 2])
        depths.append(depth)
        normals.append(X.R @ normal)
        belows.append(surface.bottom - own[2])
    deepest, shares, normal = reduce(maximum, depths), [1.0], normals[0]
    if len(surfaces) > 1:
        # Those within a twentieth of the radius of the highest share the load, with no jump.
        nearness = [maximum(1.0 + (each - deepest) * (20.0 / radius), 0.0) for each in depths]
        total = sum(each * each for each in nearness)
        shares = [each * each / total for each in nearness]
        normal = np.array(shares) @ np.array(normals)
        normal = normal * (1.0 / sqrt(normal @ normal + 1e-30))
    parts = list(zip(frames, (each for _, each in surfaces), shares, strict=True))
    return Footing(deepest, normal, reduce(minimum, belows), parts)
