"""The shapes of bushings about their Z, with how far each vertex follows the second body."""

import numpy as np

from .paints import RUBBER, STEEL
from .solids import Solid, lathe, ring, rod

ORIGIN, Z = np.zeros(3), np.array([0.0, 0.0, 1.0])
RINGS = 13


def mount(radius: float, height: float) -> tuple[Solid, np.ndarray]:
    """A waisted block between two plates. The plate at +Z follows."""
    plate = min(0.08 * height, 0.15 * radius)
    half = height / 2 - plate
    profile = [(radius * (0.7 + 0.22 * u**2), half * u) for u in np.linspace(-1, 1, RINGS)]
    solid = lathe(profile, ORIGIN, Z, RUBBER)
    for side in (-Z, Z):
        solid += rod(half * side, height / 2 * side, radius, STEEL)
        solid += rod(height / 2 * side, (height / 2 + 1.5 * plate) * side, 0.3 * radius, STEEL, 6)
    return solid, _eased(_vertices(solid)[:, 2], -half, half)


def sleeve(radius: float, height: float) -> tuple[Solid, np.ndarray]:
    """A ring with dished faces between a tube and a pin. The pin follows."""
    inner, outer, half = 0.3 * radius, 0.88 * radius, height / 2
    face = [
        (inner + (outer - inner) * u, half * (1.05 - 0.12 * u - 0.16 * np.sin(np.pi * u)))
        for u in np.linspace(0, 1, RINGS)
    ]
    solid = ring([*face, *((r, -z) for r, z in reversed(face))], ORIGIN, Z, RUBBER)
    tube = [(outer, half), (radius, half), (radius, -half), (outer, -half)]
    solid += ring(tube, ORIGIN, Z, STEEL) + rod(-1.3 * half * Z, 1.3 * half * Z, inner, STEEL, 48)
    return solid, 1.0 - _eased(np.linalg.norm(_vertices(solid)[:, :2], axis=1), inner, outer)


def _vertices(solid: Solid) -> np.ndarray:
    return np.vstack([shell.vertices for shell in solid])


def _eased(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """From 0 to 1, and slower at the ends, where rubber is bonded to metal."""
    share = np.clip((values - low) / (high - low), 0.0, 1.0)
    return np.asarray(share - 0.08 * np.sin(2 * np.pi * share))
