"""A terrain as wheels feel it: its surfaces, their roughness and their grip."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...compiler import scalars
from ...compiler.inputs import Blob
from ...compiler.scalars import Scalar, clip, query, select, sqrt
from ...geometry.trees import FAR
from ...spatial.values import GROUND
from .element import Terrain
from .index import BOTTOM, NOTEBOOK_COUNT, index_of
from .nearest import nearest_point, nearest_points
from .roughness import Waves, roughened, waves_of
from .seats import seat, seats

# Cosines of a slope: between them, heights give way to distances, which hold at any angle.
LEVEL, STEEP = 0.87, 0.74
PATCH_NEAR, PATCH_FAR = 0.02, 0.15  # m from a patch, over which its grip fades


@dataclass(frozen=True, eq=False)
class Surface:
    """All that one body carries of a terrain. Points are in that body's rest pose."""

    index: Blob | None
    height: float
    bottom: float  # a wheel's centre that is lower has left it
    waves: Waves
    patches: tuple[tuple[Blob, float], ...]  # with their grips

    def depth(
        self, wheel: int, centre: np.ndarray, radius: Scalar, upright: Scalar
    ) -> tuple[Scalar, np.ndarray]:
        """How far a ball at a wheel's centre is pressed into it, and along which normal.

        `upright` is the cosine of the vehicle's tilt.
        """
        x, y, z = centre
        found = [self.height + radius, 0.0, 0.0]
        if self.index is not None:
            found = query(seat, self.index, float(wheel % NOTEBOOK_COUNT), x, y, z, radius)
        height, *parts = roughened(self.waves, scalars, x, y, *found)
        depth, normal = (height - z) * parts[2], np.array(parts)
        if self.index is None:
            return depth, normal
        # Far from it, the seat is under its foot, which may still be above the wheel.
        depth = select(self.bottom - 0.5 * radius - z, -radius, depth)
        reach = select(LEVEL - upright, 3.0 * radius, 0.0)
        *point, _, _, _, distance = query(nearest_point, self.index, x, y, z, reach)
        away = (centre - point) * (1.0 / (distance + 1e-12))
        share = _eased((LEVEL - scalars.maximum(upright, away[2])) * (1.0 / (LEVEL - STEEP)))
        normal = normal + (away - normal) * share
        return depth + (radius - distance - depth) * share, normal * (
            1.0 / sqrt(normal @ normal + 1e-30)
        )

    def grip(self, point: np.ndarray) -> Scalar:
        distances = [query(nearest_point, index, *point, PATCH_FAR)[6] for index, _ in self.patches]
        return self.grip_at(distances, _eased)

    def grip_at(self, distances: list[Any], eased: Callable[[Any], Any]) -> Any:
        grip = 1.0
        for distance, (_, own) in zip(distances, self.patches, strict=True):
            grip = grip + (own - grip) * eased(
                (PATCH_FAR - distance) * (1.0 / (PATCH_FAR - PATCH_NEAR))
            )
        return grip

    def seats(self, centres: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
        x, y, z = centres.T
        found = np.full(len(x), self.height + radius), 0.0 * x, 0.0 * x
        if self.index is not None:
            found = seats(self.index.breaks, 0.0, x, y, z, radius)
        height, *normal = roughened(self.waves, np, x, y, *found)
        return height, np.column_stack(normal)


def _eased(share: Scalar) -> Scalar:
    share = clip(share, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@dataclass(frozen=True, eq=False)
class Road:
    """For use outside the equations. `moved` gives a body's displacements, a row for each point."""

    surfaces: dict[str, Surface]  # by the body that carries each
    grip: float

    def seats(
        self, centres: np.ndarray, radius: float, moved: Callable[[str], np.ndarray] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The heights at which wheels' centres would rest unloaded here, and the road's normals.

        Where there is no road, a height is below `bottom`.
        """
        best = np.full(len(centres), self.bottom - radius)
        normals = np.tile([0.0, 0.0, 1.0], (len(centres), 1))
        for body, surface in self.surfaces.items():
            D = moved(body) if moved and body != GROUND else np.eye(4)[None]
            own = ((centres - D[:, :3, 3])[:, None] @ D[:, :3, :3])[:, 0]
            heights, facing = surface.seats(own, radius)
            turned = (D[:, :3, :3] @ facing[..., None])[..., 0]
            rise = (heights - own[:, 2]) * facing[:, 2] / np.maximum(turned[:, 2], 0.1)
            is_over = (heights > surface.bottom) | (len(self.surfaces) == 1)
            is_over &= centres[:, 2] + rise > best
            best[is_over], normals[is_over] = (centres[:, 2] + rise)[is_over], turned[is_over]
        return best, normals

    @property
    def bottom(self) -> float:
        return min(each.bottom for each in self.surfaces.values())

    def grips(self, points: np.ndarray) -> np.ndarray:
        """What multiplies a tyre's grip at these points of the road, in its rest pose."""
        grips = np.full(len(points), self.grip)
        for surface in self.surfaces.values():
            (x, y, z), reach = points.T, np.full(len(points), PATCH_FAR)
            distances = [
                nearest_points(index.breaks, x, y, z, reach)[6] for index, _ in surface.patches
            ]
            grips *= surface.grip_at(distances, np.vectorize(_eased, otypes=[float]))
        return grips


def road_of(terrain: Terrain | None) -> Road:
    terrain = terrain or Terrain("")
    meshes = {GROUND: terrain.mesh} if terrain.mesh or terrain.is_flat else {}
    meshes |= {deck.body: deck.mesh for deck in terrain.decks}
    surfaces, waves = {}, waves_of(terrain.roughness, terrain.seed)
    for body, mesh in meshes.items():
        index = index_of(mesh) if mesh else None
        bottom = float(index.breaks[BOTTOM]) if index else -FAR
        own = (each for each in terrain.patches if each.body == body)
        patches = tuple((index_of(each.mesh), float(each.grip)) for each in own)
        surfaces[body] = Surface(index, float(terrain.height), bottom, waves, patches)
    return Road(surfaces, float(terrain.grip))
