"""The road under a line: its hills, banking and grip, and where a car flies off it."""

from dataclasses import dataclass

import numpy as np

from ...geometry.remembering import by_mesh
from ..terrain.element import Terrain
from ..terrain.road import Road, road_of
from .lines import Line, least_nearby, smoothed

SKY = 1e6  # m
SPRUNG = 1.8  # stations: the springs even out what is shorter
BREAK, KINK = 0.3, 0.1  # radians by which the road falls away at a lip, or at one that stands alone
DROOP = 0.045  # wheelbases that the body can rise before the wheels leave the road


@dataclass(frozen=True, eq=False)
class Relief:
    """A row for each station of a line."""

    heights: np.ndarray
    slopes: np.ndarray  # radians uphill
    banks: np.ndarray  # radians down to the left
    hollows: np.ndarray  # upward curvature, but for that of lips
    grips: np.ndarray
    lips: np.ndarray


@by_mesh
def relief_of(
    line: Line, terrain: Terrain | None, radius: float, half_track: float, start: int, level: float
) -> Relief:
    """The road is the one that is at about `level` at the station `start`."""
    road = road_of(terrain)
    seats, normals = road.seats(np.column_stack([line.points, 0.0 * line.distances + SKY]), radius)
    for way in (1, -1):
        rows = slice(start, None, way)
        _pass_under(road, radius, line.points[rows], seats[rows], normals[rows], level + radius)
    is_gap = seats <= road.bottom
    heights = seats - radius
    heights[is_gap] = heights[~is_gap].min(initial=level) - 4.0 * radius
    left = line.tangents[:, ::-1] * [-1.0, 1.0]
    steps = np.maximum(np.gradient(line.distances), 1e-6)
    chords = np.arctan2(np.diff(heights), np.maximum(np.diff(line.distances), 1e-6))
    chords[np.diff(line.legs) > 0] = 0.0
    falls = np.pad(-np.diff(chords), 1)
    is_near_cusp = least_nearby(-np.gradient(line.legs), 1) < 0
    falls[is_near_cusp] = 0.0
    lips = _lips(falls)
    is_broken = least_nearby(-1.0 * (lips | is_gap), 2) < 0
    slopes = np.where(is_broken | is_near_cusp, 0.0, np.append(chords, chords[-1]))
    banks = np.where(is_broken, 0.0, np.arctan2((normals[:, :2] * left).sum(axis=1), normals[:, 2]))
    tracks = (
        np.column_stack(
            [
                line.points + left * y,
                heights - y * np.tan(banks) + radius * (1.0 - 1.0 / normals[:, 2]),
            ]
        )
        for y in (-half_track, half_track)
    )
    grips = np.minimum(*(road.grips(each) for each in tracks))
    hollows = smoothed(np.where(is_broken, 0.0, -falls * np.cos(slopes) / steps), SPRUNG)
    return Relief(
        heights,
        smoothed(slopes, SPRUNG),
        smoothed(banks, SPRUNG),
        hollows,
        least_nearby(grips, 4),
        lips,
    )


def _pass_under(
    road: Road,
    radius: float,
    points: np.ndarray,
    seats: np.ndarray,
    normals: np.ndarray,
    first: float,
) -> None:
    """Lowers the seats that were found from the sky, where they are on a bridge or a roof."""
    tops, done = seats.copy(), 0
    rises = np.diff(tops, prepend=first)
    for step in np.flatnonzero(rises > 3.0 * radius).tolist():
        at, height = step, seats[step - 1] if step else first
        while done <= at < len(seats) and height > road.bottom:
            ahead = points[at : at + 32]
            found, facing = road.seats(np.column_stack([ahead, 0.0 * ahead[:, 0] + height]), radius)
            # These hold only as far as the road keeps near the height from which they were sought.
            is_off = (np.abs(found - height) > 0.5 * radius) | (found >= tops[at : at + 32] - 1e-6)
            count = int(np.argmax(is_off)) if is_off.any() else len(found)
            if found[0] <= road.bottom or found[0] >= tops[at] - 1e-6:
                break
            count = max(count, 1)
            seats[at : at + count], normals[at : at + count] = found[:count], facing[:count]
            done = at = at + count
            height = seats[at - 1]


def _lips(falls: np.ndarray) -> np.ndarray:
    """A ramp ends in a break, whereas the facets of a hill each take a part of its turn."""
    convex = np.maximum(falls, 0.0)
    here, around = (np.convolve(np.pad(convex, n), np.ones(2 * n + 1), "valid") for n in (1, 12))
    is_sharp = here > 0.7 * np.convolve(np.pad(convex, 3), np.ones(7), "valid")
    is_lip = (is_sharp & (here > BREAK)) | ((here > KINK) & (here > 0.8 * around))
    return np.asarray((is_lip & (convex > 0.3 * here)) | (convex > 2.0 * BREAK))


def flights(
    line: Line, relief: Relief, speeds: np.ndarray, gravity: float, wheelbase: float
) -> np.ndarray:
    """How high above the road a car is thrown at each station, at these speeds."""
    s, z, lifts = line.distances, relief.heights, np.zeros(len(speeds))
    climbs = (z - np.interp(s - wheelbase, s, z)) / wheelbase + 0.5 * wheelbase * relief.hollows
    falls = gravity * (1.0 + climbs * climbs) / (2.0 * np.maximum(speeds, 0.1) ** 2)
    steps = np.diff(s)
    leaves = z[:-1] + (climbs[:-1] - falls[:-1] * steps) * steps > z[1:] + 1e-6
    landed = 0
    for at in np.flatnonzero(leaves).tolist():
        if at >= landed:
            run = s[at + 1 : at + 400] - s[at]
            clear = z[at] + (climbs[at] - falls[at] * run) * run - z[at + 1 : at + 400]
            count = int(np.argmax(clear <= 0.0)) if clear.min() <= 0.0 else len(clear)
            if count and clear[:count].max() > DROOP * wheelbase:
                lifts[at + 1 : at + 1 + count], landed = clear[:count], at + count + 3
    return lifts
