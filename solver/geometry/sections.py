"""Where a mesh crosses planes of constant Y, and how high it is there."""

import numpy as np

from .mesh import SurfaceMesh


def section(mesh: SurfaceMesh, y: float) -> np.ndarray:
    """(N, 2, 2): the X and Z of both ends of each line in which it crosses the plane."""
    is_beyond = mesh.vertices[:, 1] > y
    a, b, c = is_beyond[mesh.triangles.T]
    starts = mesh.vertices[mesh.triangles[(a != b) | (b != c)]]
    ends = starts[:, [1, 2, 0]]
    crosses = (starts[..., 1] > y) != (ends[..., 1] > y)
    starts, ends = starts[crosses], ends[crosses]
    shares = (y - starts[:, 1:2]) / (ends - starts)[:, 1:2]
    return np.asarray((starts + shares * (ends - starts))[:, ::2].reshape(-1, 2, 2))


def crossings(lines: np.ndarray, stations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wherever a line passes one of these X: the station's number, and the height."""
    (x0, z0), (x1, z1) = lines.transpose(1, 2, 0)
    line, station = np.nonzero((x0[:, None] > stations) != (x1[:, None] > stations))
    shares = (stations[station] - x0[line]) / (x1 - x0)[line]
    return station, z0[line] + shares * (z1 - z0)[line]


def skyline(mesh: SurfaceMesh, y: float, stations: np.ndarray) -> np.ndarray:
    """The greatest height at each station, or minus infinity."""
    found = np.full(len(stations), -np.inf)
    np.maximum.at(found, *crossings(section(mesh, y), stations))
    return found


def heights_at(mesh: SurfaceMesh, x: float, y: float) -> np.ndarray:
    """Of every surface over and under a point."""
    return crossings(section(mesh, y), np.array([x]))[1]
