"""Where a tyre has met the road, how far it was pressed in, and how hard it slid."""

from dataclasses import dataclass

import numpy as np

from ..elements.terrain.nearest import nearest_points
from ..elements.terrain.road import Road, Surface
from ..elements.terrain.roughness import Waves, roughened
from ..elements.tyre.element import Tyre
from ..results.sampling import Sample
from ..spatial.poses import Array
from ..spatial.values import ZERO
from .bumps import FINEST

# Of the slip at which a tyre grips best: a mark begins at the first, and is whole at the second.
FAINT, BLACK = 0.8, 2.5
SLIDING = 0.3, 1.5  # m/s, likewise
LIFT, LAYER = 0.004, 0.0002  # m that a mark lies above the road
ACROSS = np.array([-0.5, -0.36, 0.0, 0.36, 0.5])  # of a mark's width
EDGES = np.array([0.0, 1.0, 0.8, 1.0, 0.0])  # its darkness there


@dataclass(frozen=True, eq=False)
class Tread:
    """A row for each time, in metres. `body` is an index into the road's surfaces."""

    tyre: Tyre
    road: Road
    deflection: Array  # below zero in the air
    height: Array  # of the wheel's centre above the road
    centre: Array  # in the world, as is the next
    normal: Array
    body: np.ndarray
    foot: Array  # in the rest pose of that body, as are the next two
    up: Array
    axle: Array
    darkness: Array  # of its mark, from 0 to 1


def tread_of(tyre: Tyre, road: Road, sample: Sample) -> Tread:
    centres = sample.position(tyre.body, tyre.point)
    axles = sample.displacement(tyre.body)[:, :3, :3] @ np.array(tyre.axis)
    velocities = sample.velocity(tyre.body, tyre.point)
    found, distances = [], []
    for body, surface in road.surfaces.items():
        D = sample.displacement(body)
        own, axle = np.einsum("kni,nij->knj", [centres - D[:, :3, 3], axles], D[:, :3, :3])
        up, distance = _towards(surface, own, 3.0 * tyre.radius)
        carried = sample.velocity(body, ZERO)
        carried = carried + np.cross(sample.angular_velocity(body), centres - D[:, :3, 3])
        found.append([own, up, axle, (D[:, :3, :3] @ up[..., None])[..., 0], velocities - carried])
        distances.append(distance)
    nearest = np.argmin(distances, axis=0)
    chosen = np.array(found)[nearest, :, np.arange(len(nearest))]
    own, up, axle, normal, velocity = chosen.swapaxes(0, 1)
    deflection, lean = (sample.report(tyre.name, each) for each in ("deflection", "inclination"))
    height = tyre.radius - deflection - tyre.upright_loss(np.cos(lean))
    # A wheel that leans touches to one side of its centre.
    spoke = _unit(up - axle * np.sum(up * axle, axis=1, keepdims=True))
    foot = own - spoke * (tyre.radius - tyre.crown_radius)
    foot -= up * (tyre.crown_radius - deflection)[:, None]
    speed = np.sum(velocity * _unit(np.cross(axles, normal)), axis=1)
    darkness = _darkness(tyre, sample, speed, road.grips(foot))
    return Tread(tyre, road, deflection, height, centres, normal, nearest, foot, up, axle, darkness)


def wave_heights(waves: Waves, points: Array) -> Array:
    level = np.zeros(len(points))
    return np.asarray(roughened(waves, np, points[:, 0], points[:, 1], level, level, level)[0])


def ribbon(tread: Tread, body: int, is_rough: bool, layer: int) -> tuple[np.ndarray, ...]:
    """Its marks on one surface: points, quads, and each point's row and darkness.

    Each `layer` lies a little above the last, so that marks which cross do not flicker.
    """
    surface = list(tread.road.surfaces.values())[body]
    is_down = (tread.body == body) & (tread.deflection > -0.1 * tread.tyre.radius)
    is_dark = tread.darkness > 0.0
    starts = np.flatnonzero(is_down[:-1] & is_down[1:] & (is_dark[:-1] | is_dark[1:]))
    rows = np.union1d(starts, starts + 1)
    up, axle = tread.up[rows], tread.axle[rows]
    # A tyre that slides sideways marks with the length of its patch, and not with its width.
    moved = np.gradient(tread.foot, axis=0)[rows] + 1e-4 * np.cross(axle, up)
    across = _unit(np.cross(up, moved))
    square = np.abs(np.sum(across * axle, axis=1))
    patch = 2.0 * np.sqrt(2.0 * tread.tyre.radius * np.maximum(tread.deflection[rows], 0.0))
    width = np.hypot(0.9 * tread.tyre.width * square, patch * np.sqrt(np.abs(1.0 - square**2)))
    turns = np.r_[1.0, np.where(np.sum(across[1:] * across[:-1], axis=1) < 0, -1.0, 1.0)]
    across *= (width * np.cumprod(turns)[: len(rows)])[:, None]  # so that reversing twists nothing
    points = (tread.foot[rows, None] + across[:, None] * ACROSS[:, None]).reshape(-1, 3)
    points[:, 2] -= wave_heights(surface.waves, points)
    points = _laid_on(surface, points, tread.tyre.radius)
    lifts, count = np.full(len(rows), LIFT + LAYER * layer), len(ACROSS)
    if is_rough and surface.waves:
        points[:, 2] += wave_heights(surface.waves, points)
        lifts += _crests(surface.waves, np.maximum(np.linalg.norm(moved, axis=1), FINEST))
    points += np.repeat(up * lifts[:, None], count, axis=0)
    firsts = (np.searchsorted(rows, starts)[:, None] * count + np.arange(count - 1)).reshape(-1, 1)
    quads = firsts + np.array([0, count, count + 1, 1])
    return points, quads, np.repeat(rows, count), np.outer(tread.darkness[rows], EDGES).ravel()


def _crests(waves: Waves, steps: Array) -> Array:
    """About how far the bumps rise above straight edges of these lengths."""
    amplitudes, kx, ky, _ = np.transpose(waves)
    shares = np.minimum(np.outer(steps, np.hypot(kx, ky)) ** 2 / 8.0, 1.0)
    return np.asarray(np.linalg.norm(amplitudes * shares, axis=1))


def _darkness(tyre: Tyre, sample: Sample, speed: Array, grips: Array) -> Array:
    ratio, angle, load = (
        sample.report(tyre.name, each) for each in ("slip_ratio", "slip_angle", "load")
    )
    demand = np.hypot(tyre.longitudinal_stiffness * ratio, tyre.cornering_stiffness * np.tan(angle))
    peak = tyre.shape * np.tan(0.5 * np.pi / max(tyre.shape, 1.3)) * tyre.grip * grips
    # The slips are shares of the speed along the wheel, which is never taken as less than 1 cm/s.
    sliding = np.hypot(ratio, np.tan(angle)) * np.hypot(speed, 0.01)
    pressed = np.sqrt(np.clip(load * grips / tyre.rated_load, 0.0, 1.0))
    shares = np.interp(demand / peak, (FAINT, BLACK), (0, 1)), np.interp(sliding, SLIDING, (0, 1))
    return np.asarray(shares[0] * shares[1] * pressed)


def _towards(surface: Surface, centres: Array, reach: float) -> tuple[Array, Array]:
    """The road's normal where it is nearest to each, and how far that is."""
    x, y, z = centres.T
    rise, *tilted = roughened(surface.waves, np, x, y, 0.0 * x, 0.0 * x, 0.0 * x)
    up, distance = np.tile([0.0, 0.0, 1.0], (len(x), 1)), z - rise - surface.height
    if surface.index is not None:
        *point, _, _, _, distance = nearest_points(
            surface.index.breaks, x, y, z - rise, np.full(len(x), reach)
        )
        is_near = distance < 0.99 * reach
        up[is_near] = _unit(np.column_stack([x, y, z - rise]) - np.column_stack(point))[is_near]
    return _unit(up + np.column_stack(tilted) - (0.0, 0.0, 1.0)), distance


def _laid_on(surface: Surface, points: Array, reach: float) -> Array:
    """A wheel feels a smoothed road, but its mark must lie on the faces."""
    if surface.index is None:
        return np.column_stack([points[:, :2], np.full(len(points), surface.height)])
    x, y, z = points.T
    *point, _, _, _, distance = nearest_points(
        surface.index.breaks, x, y, z, np.full(len(x), reach)
    )
    return np.where((distance < 0.99 * reach)[:, None], np.column_stack(point), points)


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30)
