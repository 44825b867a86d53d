"""Which shells are round about a level axis, as wheels are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.mesh import SurfaceMesh
from ...geometry.shells import Boxes, Moments, Shells
from ...spatial.frames import axes_along
from ..axles import WheelShape, fit_wheel

ANGLES = np.linspace(0.0, 2.0 * np.pi, 64, endpoint=False)
AROUND = np.array([np.cos(ANGLES), np.sin(ANGLES)])
ROUND = 0.85  # the least radius over the greatest. A hexagon has 0.87, and a square 0.71
STEEPEST = 0.5  # the sine of the angle between an axis and the level
WIDEST = 3.0  # radii
MOST_TRIED = 200  # the tallest. A detailed model has thousands of bolts
TREAD = 0.8  # of the radius: all that is farther out tells how wide a tyre is


def rounds_in(shells: Shells, names: Sequence[str], seen: np.ndarray) -> list[WheelShape]:
    """The outermost of each nest of round shells, among those `seen`. `names` are their meshes'."""
    sides = shells.boxes.sides
    heights, lengths = sides[:, 2], sides[:, :2].max(axis=1)
    is_upright = (lengths > 0.55 * heights) & (lengths < 2.0 * heights) & (heights > 0)
    tried = np.flatnonzero(seen & is_upright & (np.diff(shells.triangle_starts) >= 4))
    tried = tried[np.argsort(-heights[tried], kind="stable")]
    moments = shells.moments(tried)
    axes, is_even = axes_of(moments)
    is_due = is_even & (np.abs(axes[:, 2]) < STEEPEST)
    boxes, found = shells.boxes[tried], []
    for _ in range(MOST_TRIED):
        if not is_due.any():
            break
        is_due[at := int(is_due.argmax())] = False
        points, name = shells.points(tried[at : at + 1]), names[shells.sources[tried[at]]]
        if shape := round_through(name, points, moments.centres[at], axes[at]):
            found.append(shape)
            is_due &= ~_nested(boxes, moments.centres, shape)
    return with_twins_merged(found)


def balls_in(shells: Shells, names: Sequence[str], seen: np.ndarray) -> list[WheelShape]:
    """The largest. They have no axes of their own, so take the narrower way across them all."""
    sides, middles, found = shells.boxes.sides, shells.boxes.middles, []
    tried = np.flatnonzero(seen & (sides.min(axis=1) > ROUND * sides.max(axis=1)))
    for at in tried[np.argsort(-sides[tried, 2], kind="stable")][:MOST_TRIED]:
        mesh = shells.mesh(np.array([at]))
        radius = np.linalg.norm(mesh.vertices[mesh.triangles] - middles[at], axis=2).max()
        if np.linalg.norm(mesh.centres - middles[at], axis=1).min() > ROUND * radius:
            found.append((at, float(radius)))
    found = [(at, radius) for at, radius in found if radius > 0.5 * found[0][1]]
    if len(found) < 3:
        return []
    across = np.linalg.eigh(np.cov(middles[[at for at, _ in found], :2].T))[1][:, 0]
    axis = np.append(across, 0.0)
    return [WheelShape(names[shells.sources[n]], middles[n], axis, r, 2.0 * r) for n, r in found]


def with_axles_cut(shells: Shells) -> Shells:
    """Two wheels and the axle between them may be one shell, which becomes three."""
    sides, parts = shells.boxes.sides, np.zeros(len(shells.triangles), dtype=int)
    tried = np.flatnonzero(sides[:, :2].max(axis=1) > 1.2 * sides[:, 2])
    tried = tried[np.argsort(-sides[tried, 2], kind="stable")][:MOST_TRIED]
    moments = shells.moments(tried)
    axes, is_even = axes_of(moments)
    for at in np.flatnonzero(is_even & (np.abs(axes[:, 2]) < STEEPEST)):
        rows = shells.rows(tried[at : at + 1])
        own = (shells.vertices[shells.triangles[rows]] - moments.centres[at]) @ axes_along(axes[at])
        radii, along = np.hypot(own[..., 0], own[..., 1]), own[..., 2]
        is_wide = radii.max(axis=1) > 0.6 * radii.max()
        inner = np.abs(along[is_wide].mean(axis=1)).min() - 0.5 * radii.max()
        if inner > 0:
            parts[rows] = (along > inner).all(axis=1) + 2 * (along < -inner).all(axis=1)
    return shells.cut(parts)


def fitted_round(name: str, mesh: SurfaceMesh) -> WheelShape | None:
    """Of a whole mesh, which may have holes and stray vertices."""
    if not mesh.areas.sum() > 0:
        return None
    shape = fit_wheel(name, mesh.vertices, mesh.triangles)
    own = (mesh.vertices - shape.centre) @ axes_along(shape.axis)
    is_sound = np.hypot(own[:, 0], own[:, 1]) < 1.001 * shape.radius
    reach = (own[is_sound, :2] @ AROUND).max(axis=0, initial=0.0)
    is_round = is_sound.mean() > 0.8 and np.quantile(reach, 0.1) > 0.8 * shape.radius
    is_level = abs(shape.axis[2]) < STEEPEST and shape.width < WIDEST * shape.radius
    return shape if is_round and is_level else None


def axes_of(moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    """Each shell's odd axis, and whether it is alike all round that one.

    A wheel of a certain width spreads its points evenly in all directions, but not its normals too.
    """
    values, vectors = np.linalg.eigh(np.stack([moments.spreads, moments.facings]))
    gaps = np.diff(values) / (values[..., 2:] + 1e-300)
    axes = np.where(gaps[..., :1] > gaps[..., 1:], vectors[..., 0], vectors[..., 2])
    odd, uneven = gaps.max(axis=-1), gaps.min(axis=-1)
    by_points = odd[0] > 0.2
    is_even = (uneven[0] < 0.2) & np.where(by_points, True, odd[1] > 0.1 + 2.0 * uneven[1])
    return np.where(by_points[:, None], *axes), is_even


def round_through(
    name: str, points: np.ndarray, centre: np.ndarray, axis: np.ndarray
) -> WheelShape | None:
    """By its outline, so that spokes, valves and a flat where it stands have no say."""
    axes = axes_along(_trued(points - centre, axis))
    own = (points - centre) @ axes
    radii = np.hypot(own[:, 0], own[:, 1])
    reach = (own[radii > 0.5 * radii.max(), :2] @ AROUND).max(axis=0)
    terms = np.column_stack([AROUND.T, np.ones(len(ANGLES))])
    misses = reach - terms @ (circle := np.linalg.lstsq(terms, reach, rcond=None)[0])
    if (kept := misses > -2.5 * np.quantile(np.abs(misses), 0.7) - 1e-6 * circle[2]).any():
        circle = np.linalg.lstsq(terms[kept], reach[kept], rcond=None)[0]
    # The outline of a polygon is sampled unevenly, but the middle of its surface is exact.
    shift = circle[:2] * (np.hypot(*circle[:2]) > 1e-3 * circle[2])
    reach = reach - shift @ AROUND
    radii = np.hypot(*(own[:, :2] - shift).T)
    radius = float(radii.max())
    if np.quantile(reach, 0.03) < ROUND * radius or np.ptp(own[:, 2]) > WIDEST * radius:
        return None
    tread = own[radii > TREAD * radius, 2]
    middle = centre + axes @ [*shift, 0.5 * (tread.min() + tread.max())]
    return WheelShape(name, middle, axes[:, 2], radius, max(float(np.ptp(tread)), 0.1 * radius))


def _trued(arms: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """A valve or a missing face tilts a shell's moments, but leaves its two sides flat."""
    axes = axes_along(axis)
    own = arms @ axes
    radii = np.hypot(own[:, 0], own[:, 1])
    own = own[radii > 0.6 * radii.max()]
    sectors = (np.arctan2(own[:, 1], own[:, 0]) * (3 / np.pi) + 0.1) // 1 % 6
    order = np.lexsort([own[:, 2], sectors])
    starts = np.flatnonzero(np.diff(sectors[order], prepend=-1))
    sides = (own[order[each]] for each in (starts, starts - 1))
    rim = np.concatenate([each - each.mean(axis=0) for each in sides])
    trued = np.append(-np.linalg.lstsq(rim[:, :2], rim[:, 2], rcond=None)[0], 1.0)
    is_thinner = np.ptp(own @ trued) < np.ptp(own[:, 2]) - 1e-3 * radii.max()
    return axes @ trued if is_thinner else axis


def with_twins_merged(wheels: list[WheelShape]) -> list[WheelShape]:
    """Those side by side on one axle become one: twin tyres, or the rings of a single one."""
    merged: list[WheelShape] = []
    for ring in sorted(wheels, key=lambda each: -each.radius):
        wheel = ring
        while twin := next((each for each in merged if are_twins(each, wheel)), None):
            merged.remove(twin)
            wheel = _both(*sorted([twin, wheel], key=lambda each: -each.radius))
        merged.append(wheel)
    return merged


def are_twins(a: WheelShape, b: WheelShape) -> bool:
    radius, apart = max(a.radius, b.radius), b.centre - a.centre
    along = float(apart @ a.axis)
    return bool(
        abs(along) < 0.5 * (a.width + b.width) + 0.45 * radius
        and apart @ apart - along**2 < (0.15 * radius) ** 2
        and min(a.radius, b.radius) > 0.3 * radius
        and abs(a.axis @ b.axis) > 0.95
    )


def _both(larger: WheelShape, other: WheelShape) -> WheelShape:
    if other.radius < TREAD * larger.radius:
        return larger
    along = float((other.centre - larger.centre) @ larger.axis)
    low = min(-0.5 * larger.width, along - 0.5 * other.width)
    high = max(0.5 * larger.width, along + 0.5 * other.width)
    centre = larger.centre + larger.axis * 0.5 * (low + high)
    return replace(larger, centre=centre, width=high - low)


def _nested(boxes: Boxes, centres: np.ndarray, shape: WheelShape) -> np.ndarray:
    arms = centres - shape.centre
    is_near = np.linalg.norm(arms, axis=1) < 0.5 * shape.width + 0.7 * shape.radius
    is_between = np.abs(arms @ shape.axis) < 0.5 * shape.width + 0.1 * shape.radius
    return np.asarray(is_near & is_between & (boxes.sides[:, 2] < 2 * TREAD * shape.radius))
