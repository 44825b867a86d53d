"""Points, round shapes and other triangles against a triangle. These are routines."""

import numpy as np

from ...compiler.routines import Floats
from ...geometry.trees import normal_of
from . import pad as at
from .pad import between, cross, dot, get, in_axes_of_a, placed, put
from .pressing import allow, is_clear
from .rounds import edge_against, edge_as_round, feeler, feeler_count, feeler_weight, press_from


def point_against_triangle(
    pad: Floats, x: float, y: float, z: float, corners: int, record: int, side: float, weight: float
) -> None:
    """The force from the face, less shares of those from its edges, plus shares for its corners.

    Summed over a mesh, all that neighbours count twice cancels. So seams cannot be felt, and both
    walls of a groove push.
    """
    nx, ny, nz = normal_of(pad, corners)
    height = (x - pad[corners]) * nx + (y - pad[corners + 1]) * ny + (z - pad[corners + 2]) * nz
    reach = pad[at.REACH]
    if is_clear(pad, abs(height)):
        return
    wx, wy, wz, least, within = 0.0, 0.0, 0.0, 1e300, 0
    for edge in range(3):
        start = corners + 3 * edge
        ex, ey, ez = between(pad, start, corners + 3 * ((edge + 1) % 3))
        px, py, pz = x - pad[start], y - pad[start + 1], z - pad[start + 2]
        cx, cy, cz = cross(ex, ey, ez, px, py, pz)
        if cx * nx + cy * ny + cz * nz > 0.0:
            within += 1
        if px * px + py * py + pz * pz < reach * reach:
            _press_by(
                pad, x, y, z, px, py, pz, side, weight * pad[record + at.CORNER_SHARES + edge]
            )
        share = (px * ex + py * ey + pz * ez) / (ex * ex + ey * ey + ez * ez + 1e-200)
        share = min(max(share, 0.0), 1.0)
        px, py, pz = px - share * ex, py - share * ey, pz - share * ez
        squared = px * px + py * py + pz * pz
        if squared < reach * reach:
            _press_by(pad, x, y, z, px, py, pz, side, -weight * pad[record + at.EDGE_SHARES + edge])
        if squared < least:
            wx, wy, wz, least = px, py, pz, squared
    if within == 3:
        wx, wy, wz = height * nx, height * ny, height * nz
    _press_by(pad, x, y, z, wx, wy, wz, side, weight)


def _press_by(
    pad: Floats,
    x: float,
    y: float,
    z: float,
    wx: float,
    wy: float,
    wz: float,
    side: float,
    weight: float,
) -> None:
    """Given the way from the other shape to the point."""
    distance = np.sqrt(wx * wx + wy * wy + wz * wz) + 1e-100
    press_from(pad, x, y, z, wx / distance, wy / distance, wz / distance, distance, side, weight)


def _lowest(pad: Floats, shape: int, x: float, y: float, z: float) -> float:
    """How far back along a unit direction a triangle, or A's round core, reaches."""
    if shape != at.ROUND_A:
        least = min(dot(pad, shape, x, y, z), dot(pad, shape + 3, x, y, z))
        return min(least, dot(pad, shape + 6, x, y, z))
    along = dot(pad, shape + at.AXIS, x, y, z)
    across = np.sqrt(max(1.0 - along * along, 0.0)) * pad[shape + at.CORE_RADIUS]
    return dot(pad, shape, x, y, z) - abs(along) * pad[shape + at.HALF_LENGTH] - across


def _widest_gap(
    pad: Floats, shape: int, corners: int, enough: float
) -> tuple[float, float, float, float]:
    """From a triangle's plane or one of its sides to a shape, and the direction of that."""
    nx, ny, nz = normal_of(pad, corners)
    level = dot(pad, corners, nx, ny, nz)
    side = 1.0 if dot(pad, shape, nx, ny, nz) > level else -1.0
    bx, by, bz = side * nx, side * ny, side * nz
    widest = _lowest(pad, shape, bx, by, bz) - side * level
    for edge in range(3):
        if widest > enough:
            break
        start = corners + 3 * edge
        ex, ey, ez = between(pad, start, corners + 3 * ((edge + 1) % 3))
        x, y, z = cross(ex, ey, ez, nx, ny, nz)
        scale = 1.0 / (np.sqrt(x * x + y * y + z * z) + 1e-100)
        x, y, z = scale * x, scale * y, scale * z
        gap = _lowest(pad, shape, x, y, z) - dot(pad, start, x, y, z)
        if gap > widest:
            widest, bx, by, bz = gap, x, y, z
    return widest, bx, by, bz


def round_against_triangle(pad: Floats, record: int, was_near: bool) -> None:
    if not was_near:
        widest, _, _, _ = _widest_gap(pad, at.ROUND_A, record, pad[at.REACH] + pad[at.MARGIN])
        if is_clear(pad, widest):
            return
    nx, ny, nz = normal_of(pad, record)
    x, y, z = between(pad, record, at.ROUND_A)
    if x * nx + y * ny + z * nz < 0.0:
        nx, ny, nz = -nx, -ny, -nz
    count = feeler_count(pad, at.ROUND_A, nx, ny, nz)
    for number in range(count):
        x, y, z = feeler(pad, at.ROUND_A, number, nx, ny, nz)
        point_against_triangle(pad, x, y, z, record, record, 1.0, feeler_weight(count))
        if pad[at.IS_STARTING] > 0.0:
            put(pad, at.SEGMENT, x, y, z)
            _note_crossing(pad, at.ROUND_A, at.SEGMENT, record)
    if count > 1:
        for edge in range(3):
            if pad[record + at.RIDGES + edge] > 0.0:
                edge_against(
                    pad, record + 3 * edge, record + 3 * ((edge + 1) % 3), at.ROUND_A, -1.0
                )


def core_corner(pad: Floats, record: int, corner: int) -> tuple[float, float, float]:
    """Of a triangle of A, in B's frame."""
    x, y, z = get(pad, record + 3 * corner)
    mx, my, mz = get(pad, record + at.MITRES + 3 * corner)
    inset = pad[at.INSET]
    x, y, z = placed(pad, x + inset * mx, y + inset * my, z + inset * mz)
    return x, y, z


def gap_as_parted(pad: Floats, note: int) -> float:
    """Along the direction that parted two triangles before."""
    nx, ny, nz = get(pad, note + at.PARTING)
    least = _lowest_of_a(pad, int(pad[note + at.OWN]), nx, ny, nz)
    return least + dot(pad, at.ORIGIN, nx, ny, nz) - pad[note + at.LEVEL] - pad[at.REACH]


def _lowest_of_a(pad: Floats, own: int, nx: float, ny: float, nz: float) -> float:
    """The least product of a vector in B's frame with a core corner, taken from A's origin."""
    x, y, z = in_axes_of_a(pad, nx, ny, nz)
    first, second = _height(pad, own, x, y, z), _height(pad, own + 3, x, y, z)
    return min(first, second, _height(pad, own + 6, x, y, z))


def _height(pad: Floats, corner: int, x: float, y: float, z: float) -> float:
    return dot(pad, corner, x, y, z) + pad[at.INSET] * dot(pad, corner + at.MITRES, x, y, z)


def stays_parted(pad: Floats, note: int, gap: float) -> bool:
    """Until the horizon. So most of what only slides past needs no closer look."""
    if not gap > 0.0:
        return False
    nx, ny, nz = get(pad, note + at.PARTING)
    wx, wy, wz = get(pad, at.SPIN)
    x, y, z = cross(nx, ny, nz, wx, wy, wz)
    parting = _lowest_of_a(pad, int(pad[note + at.OWN]), x, y, z) + dot(
        pad, at.VELOCITY, nx, ny, nz
    )
    approach = max(-parting, 0.0) + pad[at.SWELLING]
    travel, time = gap + 0.5 * pad[at.GIVE], pad[at.HORIZON]
    if (approach + 0.5 * pad[at.ACCELERATION] * time) * time > travel:
        return False
    allow(pad, travel, approach)
    pad[at.DEEPEST] = max(pad[at.DEEPEST], -gap)
    return True


def may_touch(pad: Floats, own: int, other: int) -> bool:
    """Two triangles do so at a tip of either or at ridges of both. At the start they may cross."""
    tips = pad[at.IS_STARTING] + np.sum(pad[own + at.TIPS : own + at.TRIANGLE_WORDS])
    if tips + np.sum(pad[other + at.TIPS : other + at.TRIANGLE_WORDS]) > 0.0:
        return True
    ridges = np.sum(pad[own + at.RIDGES : own + at.TIPS])
    return ridges * np.sum(pad[other + at.RIDGES : other + at.TIPS]) > 0.0


def part(pad: Floats, note: int, enough: float) -> float:
    """Places A's triangle, notes a direction to it from B's, and returns their distance along that.

    It stops looking at a gap that is enough.
    """
    other, enough = int(pad[note + at.OTHER]), enough + pad[at.REACH]
    for corner in range(3):
        x, y, z = core_corner(pad, int(pad[note + at.OWN]), corner)
        put(pad, at.PLACED + 3 * corner, x, y, z)
    widest, x, y, z = _widest_gap(pad, at.PLACED, other, enough)
    if widest <= enough:
        gap, gx, gy, gz = _widest_gap(pad, other, at.PLACED, enough)
        if gap > widest:
            widest, x, y, z = gap, -gx, -gy, -gz
    put(pad, note + at.PARTING, x, y, z)
    pad[note + at.LEVEL] = 1e-300 - _lowest(pad, other, -x, -y, -z)  # zero would mean none
    return widest


def triangle_against_triangle(pad: Floats, note: int) -> None:
    own, other = int(pad[note + at.OWN]), int(pad[note + at.OTHER])
    widest = part(pad, note, pad[at.MARGIN])
    if is_clear(pad, widest) or stays_parted(pad, note, widest - pad[at.REACH]):
        return
    for i in range(3):
        here, there, onward = at.PLACED + 3 * i, other + 3 * i, 3 * ((i + 1) % 3)
        if pad[own + at.TIPS + i] > 0.0:
            x, y, z = get(pad, here)
            point_against_triangle(pad, x, y, z, other, other, 1.0, 1.0)
        if pad[other + at.TIPS + i] > 0.0:
            x, y, z = get(pad, there)
            point_against_triangle(pad, x, y, z, at.PLACED, own, -1.0, 1.0)
        if pad[own + at.RIDGES + i] > 0.0:
            for j in range(3):
                if pad[other + at.RIDGES + j] > 0.0:
                    start, end = other + 3 * j, other + 3 * ((j + 1) % 3)
                    if _may_meet(pad, here, at.PLACED + onward, start, end):
                        edge_as_round(pad, start, end)
                        edge_against(pad, here, at.PLACED + onward, at.ROUND_EDGE, 1.0)
        if pad[at.IS_STARTING] > 0.0:
            _note_crossing(pad, here, at.PLACED + onward, other)
            _note_crossing(pad, there, other + onward, at.PLACED)


def _may_meet(pad: Floats, a: int, a_end: int, b: int, b_end: int) -> bool:
    """By the boxes around two edges."""
    squared = 0.0
    for i in range(3):
        above = min(pad[a + i], pad[a_end + i]) - max(pad[b + i], pad[b_end + i])
        below = min(pad[b + i], pad[b_end + i]) - max(pad[a + i], pad[a_end + i])
        apart = max(above, below)
        if apart > 0.0:
            squared += apart * apart
    return not is_clear(pad, np.sqrt(squared))


def _note_crossing(pad: Floats, start: int, end: int, corners: int) -> None:
    nx, ny, nz = normal_of(pad, corners)
    px, py, pz = between(pad, corners, start)
    ex, ey, ez = between(pad, start, end)
    height, rise = px * nx + py * ny + pz * nz, ex * nx + ey * ny + ez * nz
    if height * (height + rise) >= 0.0:
        return
    for edge in range(3):
        corner = corners + 3 * edge
        px, py, pz = between(pad, start, corner)
        qx, qy, qz = between(pad, start, corners + 3 * ((edge + 1) % 3))
        cx, cy, cz = cross(px, py, pz, qx, qy, qz)
        if (cx * ex + cy * ey + cz * ez) * rise < 0.0:
            return
    pad[at.CROSSED] = 1.0
