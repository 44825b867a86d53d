"""Which end of a vehicle is its front. No one clue holds for all, so each casts a weighted vote."""

import numpy as np

from ...geometry.mesh import SurfaceMesh
from ...geometry.sections import skyline
from ...geometry.shells import Shells
from ..axles import Stance
from .forks import front_votes
from .rounds import axes_of, round_through

STATIONS = 60


def symmetry_of(body: Shells, stance: Stance) -> np.ndarray | None:
    """The direction across a body that mirrors itself, in the world."""
    largest = np.argsort(-np.linalg.norm(body.boxes.sides, axis=1))[:1]
    if not len(largest):
        return None
    moments = body.moments(largest)
    across = np.linalg.eigh(moments.spreads[0, :2, :2])[1][:, 0]
    points = (body.points(largest) - moments.centres[0])[:, :2]
    sides, is_ahead = points @ across, points @ (across[1], -across[0]) > 0
    halves = (each for each in (sides[is_ahead], sides[~is_ahead]) if len(each))
    is_mirrored = all(abs(each.min() + each.max()) < 0.005 * np.ptp(sides) for each in halves)
    return stance.X_WC[:3, :2] @ across if is_mirrored and abs(across[1]) > np.cos(0.2) else None


def votes(body: Shells, stance: Stance) -> dict[str, float]:
    """For the stance's own forward, by clue. `body` is in the stance's frame. 1 is a good clue."""
    if stance.is_single_track:
        return front_votes(body, stance)
    found = _of_wheels(stance)
    if len(body):
        found |= _of_outline(body, stance) | _of_fittings(body, stance)
    return found


def _share(value: float, least: float, most: float) -> float:
    """From 0 for a value too small to mean anything to 1 for a clear one, with its sign."""
    return float(np.sign(value) * np.clip((abs(value) - least) / (most - least), 0.0, 1.0))


def _of_wheels(stance: Stance) -> dict[str, float]:
    front, rear, stations = stance.axles[0], stance.axles[-1], stance.stations
    steered = [abs(stance.angles(axle)[0].mean()) for axle in (front, rear)]
    middle = 0.5 * (stations[0] + stations[-1])
    is_alike, gaps = len(front) == len(rear), np.diff(stations)
    return {
        "steered": 3.0 * _share(steered[0] - steered[1], 0.03, 0.08),
        "taller at the rear": 2.0 * _share(np.log(rear[0].radius / front[0].radius), 0.01, 0.2),
        "wider at the rear": 2.0
        * is_alike
        * _share(np.log(rear[0].width / front[0].width), 0.03, 0.4),
        "tandem": 2.0 * _share((middle - stations.mean()) / np.ptp(stations), 0.01, 0.06),
        "twin steer": 2.0 * (len(gaps) > 2) * _share(np.log(gaps[0] / gaps[-1]), 0.05, 0.3),
        "single": 0.3 * (len(rear) - len(front)),
    }


def _of_outline(body: Shells, stance: Stance) -> dict[str, float]:
    low, high = body.boxes.around()
    length, mesh = high[0] - low[0], SurfaceMesh(body.vertices, body.triangles)
    x = low[0] + length * (np.arange(STATIONS) + 0.5) / STATIONS
    lines = [skyline(mesh, share * stance.track, x) for share in (-0.27, -0.13, 0.03, 0.17, 0.31)]
    top = np.maximum(np.median(lines, axis=0), 0.0)
    if not top.any():
        return {}
    floor = np.quantile(top[top > 0], 0.15)
    height, rise = top.max(), top.max() - floor
    places = np.linspace(-0.5, 0.5, STATIONS)
    roof = np.flatnonzero(top >= height - 0.25 * rise)
    tenth = STATIONS // 10
    ends = top[tenth // 3 : 2 * tenth].mean() - top[-2 * tenth : -(tenth // 3)].mean()
    slopes = np.diff(top) / (x[1] - x[0])
    is_glass = (np.abs(slopes) > 0.3) & (np.abs(slopes) < 2.5)
    is_glass &= np.minimum(top[1:], top[:-1]) > floor + 0.1 * rise
    raked = -np.sum(slopes * is_glass) * (x[1] - x[0]) / height
    overhangs = stance.stations[-1] - low[0] - (high[0] - stance.stations[0])
    cabin = float(places[roof].mean())
    # A cab at one end, with a long, low bed behind it.
    bed = top[np.sign(cabin) * places < -0.1]
    is_cab = abs(cabin) > 0.15 and height > 1.2 * stance.track and np.median(bed) < 0.55 * height
    is_cab &= np.ptp(stance.stations) > 3.3 * 2.0 * max(each.radius for each in stance.wheels)
    return {
        "roof": _share(cabin, 0.02, 0.1) * (1.5 if is_cab else -0.8),
        "low nose": (0.0 if is_cab else 1.0) * _share(ends / height, 0.01, 0.15),
        "windscreen": 1.0 * _share(raked, 0.03, 0.2),
        "overhang": 1.0 * _share(overhangs / length, 0.015, 0.1),
        "mirrors": _of_mirrors(body.vertices, x[roof].mean(), height, length),
    }


def _of_mirrors(points: np.ndarray, roof: float, height: float, length: float) -> float:
    """They stand out from the upper half, ahead of the roof's middle."""
    x, y, _ = points[points[:, 2] > 0.55 * height].T
    if not len(x):
        return 0.0
    y = np.abs(y)
    tips = x[y > 0.98 * y.max()]
    place = float(np.median(tips))
    others = y[np.abs(x - place) > 0.06 * length].max(initial=0.0)
    return (
        1.5
        * _share(1.0 - others / y.max(), 0.02, 0.08)
        * _share((place - roof) / length, 0.03, 0.1)
    )


def _of_fittings(body: Shells, stance: Stance) -> dict[str, float]:
    radius = min(each.radius for each in stance.wheels)
    sides, middles = body.boxes.sides, body.boxes.middles
    is_wide = (sides[:, 1] > 0.13 * stance.track) & (sides[:, 1] < 0.7 * stance.track)
    slant = np.hypot(sides[:, 0], sides[:, 2]) / (sides[:, 1] + 1e-300)
    tried = np.flatnonzero(is_wide & (slant > 0.85) & (slant < 1.35) & (middles[:, 2] > radius))
    if not len(tried):
        return {}
    moments = body.moments(tried)
    axes, is_even = axes_of(moments)
    x, y, z = (axes * np.where(axes[:, 2:] < 0, -1.0, 1.0)).T
    values = np.linalg.eigvalsh(moments.spreads)
    widths, places = sides[tried, 1], middles[tried, 0]
    is_disc = (np.abs(y) < 0.1) & (values[:, 1] > 0.7 * values[:, 2])
    # Most of a steering wheel is its rim, and its column rises towards the driver.
    is_ring = (values[:, 2] > 0.07 * widths**2) & (values[:, 0] < 0.15 * values[:, 2])
    is_helm = is_disc & is_ring & (z > 0.12) & (z < 0.95) & (widths < 0.36 * stance.track)
    # Lamps and the backs of seats come in pairs.
    mirrored = np.linalg.norm(middles[tried, None] - middles[tried][is_helm] * (1, -1, 1), axis=2)
    is_paired = (mirrored < 0.1 * widths[:, None]).any(axis=1) & (
        np.abs(middles[tried, 1]) > 0.1 * widths
    )
    for at in np.flatnonzero(is_helm := is_helm & ~is_paired):
        is_helm[at] = bool(
            round_through("", body.points(tried[at : at + 1]), moments.centres[at], axes[at])
        )
    is_spare = is_disc & is_even & (np.abs(widths / (2.0 * radius) - 1.0) < 0.15)
    is_spare &= np.abs(places) > 0.5 * np.ptp(stance.stations)
    return {
        "steering wheel": 2.0 * float(np.sign(-np.sign(x) @ (is_helm * widths))),
        "spare": 1.5 * float(np.sign(-np.sign(places) @ is_spare)),
    }
