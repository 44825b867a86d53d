"""Parts cut from plate. Outlines are (x, z) points, and `depth` is the plate's two values of y."""

from collections.abc import Sequence

import numpy as np
from mathutils import geometry
from numpy.typing import ArrayLike

from ...scene.shapes.modelling.paints import Paint
from ...scene.shapes.modelling.solids import Shell, Solid, rod, whole_turn

Point = Sequence[float] | np.ndarray
Circle = tuple[Point, float]
Depth = tuple[float, float]

Y = (0.0, 1.0, 0.0)
PRESSURE_ANGLE = np.radians(20)


def at(point: Point, y: float = 0.0) -> np.ndarray:
    return np.array([point[0], y, point[1]])


def polar(radius: ArrayLike, angle: ArrayLike) -> np.ndarray:
    return np.transpose([np.cos(angle) * radius, np.sin(angle) * radius])


def circle(centre: Point, radius: float) -> np.ndarray:
    return polar(radius, whole_turn(40)) + centre


def around(*circles: Circle) -> np.ndarray:
    """The outline of a band stretched round the circles."""
    points = np.concatenate([circle(*each) for each in circles])
    return points[geometry.convex_hull_2d(points.tolist())]


def plate(outline: ArrayLike, depth: Depth, paint: Paint, holes: Sequence[Circle] = ()) -> Solid:
    loops = [np.array(outline, dtype=float), *(circle(*hole) for hole in holes)]
    points = np.concatenate(loops)
    count = len(points)
    front = np.array(geometry.tessellate_polygon([loop.tolist() for loop in loops]))
    faces = [*front.tolist(), *(front + count).tolist()]
    for loop in np.split(np.arange(count), np.cumsum([len(loop) for loop in loops[:-1]])):
        after = np.roll(loop, -1)
        faces += np.column_stack([loop, after, after + count, loop + count]).tolist()
    return [Shell(np.concatenate([np.insert(points, 1, y, axis=1) for y in depth]), faces, paint)]


def pin(centre: Point, radius: float, depth: Depth, paint: Paint) -> Solid:
    return rod(at(centre, depth[0]), at(centre, depth[1]), radius, paint)


def link(start: Circle, end: Circle, depth: Depth, paint: Paint, bore: float = 0.5) -> Solid:
    """A bar with an eye at each end. `bore` is the share of each eye that is its hole."""
    eyes = [(centre, bore * radius) for centre, radius in (start, end)]
    inset = 0.2 * (depth[1] - depth[0])
    web = around(*((centre, (0.3 + 0.7 * bore) * radius) for centre, radius in (start, end)))
    solid = plate(web, (depth[0] + inset, depth[1] - inset), paint, eyes)
    for boss, eye in zip((start, end), eyes, strict=True):
        solid += plate(circle(*boss), depth, paint, [eye])
    return solid


def involute_teeth(centre: Point, teeth: int, module: float, phase: float) -> np.ndarray:
    """A spur gear's outline, with a tooth at the angle `phase`."""
    pitch = module * teeth / 2
    base, root = pitch * np.cos(PRESSURE_ANGLE), pitch - 1.25 * module
    radii = np.array([root, *np.linspace(max(base, pitch - module), pitch + module, 5)])
    pressure = np.arccos(np.minimum(base / radii, 1.0))
    unwound = np.tan(pressure) - pressure - (np.tan(PRESSURE_ANGLE) - PRESSURE_ANGLE)
    half_widths = 0.96 * np.pi / (2 * teeth) - unwound
    angles = phase + whole_turn(teeth)[:, None] + [*-half_widths, *half_widths[::-1]]
    return polar(np.tile([*radii, *radii[::-1]], teeth), angles.ravel()) + centre
