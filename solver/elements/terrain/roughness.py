"""The roughness of ISO 8608, as a sum of waves."""

from typing import Any

import numpy as np

ROUGHNESS_CLASSES = tuple("ABCDEFGH")
# In cycles a metre. Longer waves are the mesh's to show, and shorter ones vanish under a tyre.
LONGEST, SHORTEST = 0.05, 2.83
WAVES = 40
CLASS_A = 16e-6  # m³: the spectral density at 0.1 cycles a metre. Each class has four times more

Waves = tuple[tuple[float, ...], ...]  # amplitude, radians a metre along X and Y, and phase


def waves_of(roughness: str, seed: int) -> Waves:
    """Waves in all directions, so that any line across them has the class's spectrum."""
    if not roughness:
        return ()
    random = np.random.RandomState(seed % 2**32)  # its stream is the same in every numpy
    edges = np.geomspace(LONGEST, SHORTEST, WAVES + 1)
    # Crossing a wave aslant stretches it, which leaves 2/π of the density.
    density = 0.5 * np.pi * CLASS_A * 4.0 ** ROUGHNESS_CLASSES.index(roughness)
    amplitudes = np.sqrt(2.0 * density * 0.1**2 * -np.diff(1.0 / edges))
    numbers = 2.0 * np.pi * np.sqrt(edges[1:] * edges[:-1])
    headings = np.pi * (random.uniform() + np.arange(WAVES) * (np.sqrt(5.0) - 1.0) / 2.0)
    phases = random.uniform(0.0, 2.0 * np.pi, WAVES)
    columns = amplitudes, numbers * np.cos(headings), numbers * np.sin(headings), phases
    return tuple(map(tuple, np.column_stack(columns).tolist()))


def roughened(
    waves: Waves, maths: Any, x: Any, y: Any, z: Any, dx: Any, dy: Any
) -> tuple[Any, ...]:
    """From a smooth road's height and slopes, the rough one's height and normal."""
    for amplitude, kx, ky, start in waves:
        phase = kx * x + ky * y + start
        z, slope = z + amplitude * maths.sin(phase), amplitude * maths.cos(phase)
        dx, dy = dx + kx * slope, dy + ky * slope
    nz = 1.0 / maths.sqrt(1.0 + dx * dx + dy * dy)
    return z, -dx * nz, -dy * nz, nz
