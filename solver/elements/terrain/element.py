"""The ground that tyres roll on: flat or a mesh, with the roughness of ISO 8608 on top."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...compiler import scalars
from ...compiler.inputs import Blob
from ...compiler.scalars import Scalar, query
from ...geometry.trees import FAR
from ...multibody.items import Problems, above_zero, not_negative
from ...spatial.values import Mesh
from ..base import Element
from .index import BOTTOM, NOTEBOOK_COUNT, index_of
from .seats import seat, seats

ROUGHNESS_CLASSES = tuple("ABCDEFGH")
# In cycles a metre. Longer waves are the mesh's to show, and shorter ones vanish under a tyre.
LONGEST, SHORTEST = 0.05, 2.83
WAVES = 40
CLASS_A = 16e-6  # m³: the spectral density at 0.1 cycles a metre. Each class has four times more


@dataclass(frozen=True)
class Terrain(Element):
    """What tyres roll on. With no mesh it is flat, at `height`."""

    mesh: Mesh | None = None
    height: float = 0.0
    roughness: str = ""  # a class of ISO 8608, from "A" to "H"
    seed: int = 0
    grip: float = 1.0  # multiplies that of the tyres

    def problems(self) -> Problems:
        yield from above_zero(self, "grip")
        if self.mesh is not None and not len(self.mesh.triangles):
            yield "its mesh has no faces"
        if self.roughness not in ("", *ROUGHNESS_CLASSES):
            yield f"roughness is {self.roughness!r}, but must be a class from A to H"
        yield from not_negative(self, "seed")


@dataclass(frozen=True, eq=False)
class RoadSurface:
    """A terrain as the equations need it."""

    index: Blob | None
    height: float
    bottom: float  # a wheel's centre that is lower has left the terrain
    waves: tuple[tuple[float, ...], ...]  # amplitude, radians a metre along X and Y, and phase
    grip: float

    def seat(self, wheel: int, centre: np.ndarray, radius: Scalar) -> tuple[Scalar, np.ndarray]:
        """The height at which a wheel's centre would rest unloaded here, and the road's normal."""
        x, y, z = centre
        found = [self.height + radius, 0.0, 0.0]
        if self.index is not None:
            found = query(seat, self.index, float(wheel % NOTEBOOK_COUNT), x, y, z, radius)
        height, *normal = self._roughened(scalars, x, y, *found)
        return height, np.array(normal)

    def seats(self, centres: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
        """Likewise for rows of centres, outside the equations."""
        x, y, z = centres.T
        found = np.full(len(x), self.height + radius), 0.0 * x, 0.0 * x
        if self.index is not None:
            found = seats(self.index.breaks, 0.0, x, y, z, radius)
        height, *normal = self._roughened(np, x, y, *found)
        return height, np.column_stack(normal)

    def _roughened(self, maths: Any, x: Any, y: Any, z: Any, dx: Any, dy: Any) -> tuple[Any, ...]:
        for amplitude, kx, ky, start in self.waves:
            phase = kx * x + ky * y + start
            z, slope = z + amplitude * maths.sin(phase), amplitude * maths.cos(phase)
            dx, dy = dx + kx * slope, dy + ky * slope
        nz = 1.0 / maths.sqrt(1.0 + dx * dx + dy * dy)
        return z, -dx * nz, -dy * nz, nz


def road_of(terrain: Terrain | None) -> RoadSurface:
    terrain = terrain or Terrain("")
    index = index_of(terrain.mesh) if terrain.mesh else None
    bottom = float(index.breaks[BOTTOM]) if index else -FAR
    return RoadSurface(index, float(terrain.height), bottom, _waves(terrain), float(terrain.grip))


def _waves(terrain: Terrain) -> tuple[tuple[float, ...], ...]:
    """Waves in all directions, so that any line across them has the class's spectrum."""
    if not terrain.roughness:
        return ()
    random = np.random.RandomState(terrain.seed % 2**32)  # its stream is the same in every numpy
    edges = np.geomspace(LONGEST, SHORTEST, WAVES + 1)
    # Crossing a wave aslant stretches it, which leaves 2/π of the density.
    density = 0.5 * np.pi * CLASS_A * 4.0 ** ROUGHNESS_CLASSES.index(terrain.roughness)
    amplitudes = np.sqrt(2.0 * density * 0.1**2 * -np.diff(1.0 / edges))
    numbers = 2.0 * np.pi * np.sqrt(edges[1:] * edges[:-1])
    headings = np.pi * (random.uniform() + np.arange(WAVES) * (np.sqrt(5.0) - 1.0) / 2.0)
    phases = random.uniform(0.0, 2.0 * np.pi, WAVES)
    columns = amplitudes, numbers * np.cos(headings), numbers * np.sin(headings), phases
    return tuple(map(tuple, np.column_stack(columns).tolist()))
