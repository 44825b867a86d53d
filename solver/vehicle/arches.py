"""How far a wheel can rise before it meets its arch."""

from collections.abc import Sequence

import numpy as np

from ..geometry.mesh import SurfaceMesh
from ..geometry.sections import crossings, section
from .axles import Stance, WheelShape

SLICES, STATIONS = 9, 41
SUNK = 0.97  # of the radius: a body that comes nearer to the hub cuts through the tyre as it is


def room_in_arches(body: Sequence[SurfaceMesh], stance: Stance) -> float:
    """The least of any wheel's, or infinity. `body` is in the stance's frame."""
    boxes = [(each.vertices.min(axis=0), each.vertices.max(axis=0)) for each in body]
    least = np.inf
    for wheel in stance.wheels:
        centre, reach = stance.local(wheel.centre), np.array([wheel.radius, 0.5 * wheel.width, 0.0])
        above = [
            _above(mesh, centre, wheel)
            for mesh, (low, high) in zip(body, boxes, strict=True)
            if (high >= centre - reach).all() and (low <= centre + reach)[:2].all()
        ]
        corners = np.concatenate([np.zeros((0, 3, 3)), *above]).reshape(-1, 3)
        least = min(
            least, _room(SurfaceMesh(corners, np.arange(len(corners)).reshape(-1, 3)), wheel)
        )
    return least


def _above(body: SurfaceMesh, centre: np.ndarray, wheel: WheelShape) -> np.ndarray:
    """The corners of the faces over a wheel, from its centre. Those within it are its own."""
    points, sides = body.vertices - centre, np.array([wheel.radius, 0.5 * wheel.width])
    radii = np.hypot(points[:, 0], points[:, 2]) / wheel.radius
    bulge = np.where(radii < SUNK, 0.3, 0.01) * wheel.radius
    is_within = (radii < 1.001) & (np.abs(points[:, 1]) < sides[1] + bulge)
    # A bit for each way in which a vertex is out of the way. All corners of a face may share one.
    ways = [points[:, :2] > sides, points[:, :2] < -sides, points[:, 2] < 0, is_within]
    a, b, c = np.packbits(np.column_stack(ways), axis=1)[body.triangles.T, 0]
    return np.asarray(points[body.triangles[a & b & c == 0]])


def _room(near: SurfaceMesh, wheel: WheelShape) -> float:
    radius, side = wheel.radius, 0.5 * wheel.width
    stations, least = np.linspace(-0.95, 0.95, STATIONS) * radius, np.inf
    # The lip of a wing may hang between two slices, so its corners count too.
    slices = np.linspace(-0.98, 0.98, SLICES) * side
    corners = near.vertices[(np.abs(near.vertices[:, :2]) < (0.95 * radius, side)).all(axis=1)]
    nearest = np.abs(corners[:, 1:2] - slices).argmin(axis=1)
    for number, y in enumerate(slices):
        at, heights = crossings(section(near, y), stations)
        x, z = stations[at], heights
        distances = np.hypot(x, z)
        if ((z > 0) & (distances > 0.8 * radius) & (distances < SUNK * radius)).any():
            # There is no arch, so only the outer skin can be broken.
            z = np.full(STATIONS, -np.inf)
            np.maximum.at(z, at, heights)
            x, z = stations[z > radius], z[z > radius]
        else:
            own = corners[nearest == number]
            x, z = np.concatenate([x, own[:, 0]]), np.concatenate([z, own[:, 2]])
        is_over = (z > 0) & (np.hypot(x, z) >= SUNK * radius)
        least = (z - np.sqrt(radius**2 - x**2))[is_over].min(initial=least)
    return max(float(least), 0.0)
