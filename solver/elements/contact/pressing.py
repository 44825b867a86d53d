"""What one point of contact adds to its pair's wrench. These are routines."""

import numpy as np

from ...compiler.routines import Floats
from . import pad as at
from .pad import add, cross, twisted
from .resizing import swelling

LEAST_ROOM = 1e-4  # of the give: the force stops growing here, so that trial steps stay finite
SPARE = 0.25
STICKING = 3.0  # sags for each radian of the contact's vibration: friction is static below this


def press(
    pad: Floats,
    x: float,
    y: float,
    z: float,
    nx: float,
    ny: float,
    nz: float,
    distance: float,
    weight: float,
) -> None:
    """A point of A's core is `distance` from B's, along a normal that points at A.

    Hunt and Crossley's bounce holds for any spring, so this one can harden without bound.
    """
    depth, give, skin = pad[at.REACH] - distance, pad[at.GIVE], pad[at.SKIN_A]
    if is_clear(pad, distance):
        return
    x, y = x - skin * nx - pad[at.ORIGIN], y - skin * ny - pad[at.ORIGIN + 1]
    z = z - skin * nz - pad[at.ORIGIN + 2]
    vx, vy, vz = twisted(pad, at.SPIN, x, y, z)
    if pad[at.SWELLING] > 0.0:
        sx, sy, sz = swelling(pad, x, y, z)
        vx, vy, vz = vx + sx, vy + sy, vz + sz
    approach = -(vx * nx + vy * ny + vz * nz)
    pad[at.DEEPEST] = max(pad[at.DEEPEST], depth)
    if depth <= 0.0:
        allow(pad, 0.5 * give - depth, max(approach, 0.0))
        return
    pad[at.LONGEST_STEP] = min(pad[at.LONGEST_STEP], give / max(approach, 1e-20))
    room = max(1.0 - depth / give, LEAST_ROOM)
    onset = depth / (depth + pad[at.ONSET])  # a gentle start, which steps can pass over
    squeeze, stiffness = depth * onset / room, weight * pad[at.STIFFNESS]
    spring = stiffness * squeeze * (onset * (2.0 - onset) + squeeze / give) / room
    impact = max(pad[at.IMPACT], approach)
    force = spring * max(1.0 + pad[at.DAMPING] * approach / impact, 0.0)
    pad[at.FASTEST] = max(pad[at.FASTEST], abs(approach))
    pad[at.ENERGY] += 0.5 * stiffness * squeeze * squeeze
    pad[at.LOAD] += force
    _add_at(pad, at.WRENCH, x, y, z, force * nx, force * ny, force * nz)
    if pad[at.STATIC] > 0.0:
        vx, vy, vz = vx + approach * nx, vy + approach * ny, vz + approach * nz
        _rub(pad, x, y, z, nx, ny, nz, vx, vy, vz, force, depth)


def is_clear(pad: Floats, distance: float) -> bool:
    """Whether things that are at least this far apart need no closer look."""
    gap = distance - pad[at.REACH]
    if gap > pad[at.MARGIN]:
        pad[at.CLEAR] = min(pad[at.CLEAR], gap)
    return gap > pad[at.MARGIN]


def allow(pad: Floats, travel: float, speed: float) -> None:
    """No step may be long enough to go farther than this, with some of it to spare."""
    pad[at.TRAVEL] = min(pad[at.TRAVEL], travel)
    travel *= 1.0 - SPARE
    final = np.sqrt(speed * speed + 2.0 * pad[at.ACCELERATION] * travel)
    pad[at.LONGEST_STEP] = min(pad[at.LONGEST_STEP], 2.0 * travel / (speed + final + 1e-30))


def _rub(
    pad: Floats,
    x: float,
    y: float,
    z: float,
    nx: float,
    ny: float,
    nz: float,
    vx: float,
    vy: float,
    vz: float,
    force: float,
    depth: float,
) -> None:
    """Friction is a bristle that is elastic until it slides, so it never creeps.

    All of a pair's points share one bend, a turn and a shift. Each pulls on it by its load.
    """
    # With a play that grows with the depth, it is about as stiff sideways as it is to press.
    play, lag = 0.5 * pad[at.SAG] + depth, 1.5 / pad[at.FREQUENCY]
    bx, by, bz = twisted(pad, at.BEND, x, y, z)
    along = bx * nx + by * ny + bz * nz
    bx, by, bz = bx - along * nx, by - along * ny, bz - along * nz
    sx, sy, sz = bx + lag * vx, by + lag * vy, bz + lag * vz
    bent, speed = np.sqrt(sx * sx + sy * sy + sz * sz), np.sqrt(vx * vx + vy * vy + vz * vz)
    # What is past the play is given up, but only while it moves: else a loose point would creep.
    lost = min(max(bent - play, 0.0) / lag, 2.0 * speed) / max(bent, play)
    rx, ry, rz = vx - lost * sx, vy - lost * sy, vz - lost * sz
    _add_at(pad, at.BEND_RATES, x, y, z, force * rx, force * ry, force * rz)

    slip = speed / (STICKING * pad[at.SAG] * pad[at.FREQUENCY])
    loose = min(max(slip - 1.0, 0.0), 1.0)
    fall = (pad[at.STATIC] - pad[at.SLIDING]) * loose * loose * (3.0 - 2.0 * loose)
    drag = (fall - pad[at.STATIC]) * force / max(bent, play)
    _add_at(pad, at.WRENCH, x, y, z, drag * sx, drag * sy, drag * sz)
    add(pad, at.RUBBING, drag * sx, drag * sy, drag * sz)


def _add_at(
    pad: Floats, wrench: int, x: float, y: float, z: float, fx: float, fy: float, fz: float
) -> None:
    tx, ty, tz = cross(x, y, z, fx, fy, fz)
    add(pad, wrench, tx, ty, tz)
    add(pad, wrench + 3, fx, fy, fz)
