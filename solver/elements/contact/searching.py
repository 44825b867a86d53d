"""The routine that finds all that happens between two shapes."""

import numpy as np

from ...compiler.routines import Floats
from . import pad as at
from .pad import put
from .pressing import allow
from .resizing import resize
from .walking import CLOSE_GAP, visit, walk

LOOK_AHEAD = 6.0  # radians of the contact's vibration: what is nearer in time is looked at closely
WIDEST_MARGIN = 0.03  # of A's size
RESTING = 20.0  # sags: parts that start no deeper than this are only resting on each other
DRIFT = 0.7  # of the gap that counts as close: how far A may move before a new full search
TANGLED = -1.0


# fmt: off
def touch(
    data: Floats, start: float,
    xx: float, xy: float, xz: float, yx: float, yy: float, yz: float, zx: float, zy: float,
    zz: float, x: float, y: float, z: float,
    wx: float, wy: float, wz: float, vx: float, vy: float, vz: float,
    turn_x: float, turn_y: float, turn_z: float, shift_x: float, shift_y: float, shift_z: float,
    impact: float, shrink: float, gravity: float,
    ax: float, ay: float, az: float, adx: float, ady: float, adz: float,
    bx: float, by: float, bz: float, bdx: float, bdy: float, bdz: float,
) -> tuple[
    float, float, float, float, float, float, float, float, float, float, float, float,
    float, float, float, float, float, float, float, float, float, float, float, float,
]:
    """The pad is at `start`. Then come A's pose and velocity, what the pair remembers, and each
    shape's scale with its rates.

    `shrink` is how much smaller A is taken to be, or negative where that is yet to be found. The
    results are the wrench on A about its origin, the rates of the bend, the sum of the normal
    forces, and `pairs.Findings`.
    """
    pad = data[int(start):]
    put(pad, at.ROTATION, xx, xy, xz)
    put(pad, at.ROTATION + 3, yx, yy, yz)
    put(pad, at.ROTATION + 6, zx, zy, zz)
    put(pad, at.ORIGIN, x, y, z)
    put(pad, at.SPIN, wx, wy, wz)
    put(pad, at.VELOCITY, vx, vy, vz)
    put(pad, at.BEND, turn_x, turn_y, turn_z)
    put(pad, at.BEND + 3, shift_x, shift_y, shift_z)
    put(pad, at.ROUND_A, x, y, z)
    put(pad, at.ROUND_A + at.AXIS, xz, yz, zz)
    put(pad, at.ROUND_A + at.SIDE, xx, yx, zx)
    pad[at.IMPACT] = max(impact, pad[at.SLOWEST])
    pad[at.SWELLING] = 0.0
    resize(pad, at.SCALE_A, ax, ay, az, adx, ady, adz)
    resize(pad, at.SCALE_B, bx, by, bz, bdx, bdy, bdz)
    _bound_motion(pad, gravity)
    if shrink < 0.0:
        shrink = _least_shrink(pad, data)
    elif _is_as_noted(pad, shrink):
        _revisit(pad, data)
    else:
        _search(pad, data, shrink, False)
    wrench, rates, rubbing = pad[at.WRENCH:], pad[at.BEND_RATES:], pad[at.RUBBING:at.RUBBING + 3]
    per_load = 1.0 / (pad[at.LOAD] + 0.01 * pad[at.STIFFNESS] * pad[at.SAG])
    per_turn = per_load / (pad[at.SIZE] * pad[at.SIZE])
    return (
        wrench[0], wrench[1], wrench[2], wrench[3], wrench[4], wrench[5],
        rates[0] * per_turn, rates[1] * per_turn, rates[2] * per_turn,
        rates[3] * per_load, rates[4] * per_load, rates[5] * per_load,
        wrench[3] - rubbing[0], wrench[4] - rubbing[1], wrench[5] - rubbing[2],
        pad[at.LOAD], np.sqrt(rubbing @ rubbing), pad[at.ENERGY], pad[at.DEEPEST], pad[at.FASTEST],
        shrink, pad[at.SPEED], pad[at.TRAVEL], pad[at.LONGEST_STEP],
    )
# fmt: on


def _bound_motion(pad: Floats, gravity: float) -> None:
    """How fast A's surface can come nearer to anything. A round shape's own spin brings it none."""
    spin, velocity = pad[at.SPIN : at.SPIN + 3], pad[at.VELOCITY : at.VELOCITY + 3]
    turning = spin @ spin
    if pad[at.TREE_A] == 0.0:
        own = spin @ pad[at.ROUND_A + at.AXIS : at.ROUND_A + at.AXIS + 3]
        turning = max(turning - own * own, 0.0) if pad[at.HALF_LENGTH_A] > 0.0 else 0.0
    pad[at.SPEED] = (
        np.sqrt(velocity @ velocity) + np.sqrt(turning) * pad[at.SIZE] + pad[at.SWELLING]
    )
    pad[at.ACCELERATION] = gravity + turning * pad[at.SIZE]
    ahead = pad[at.SPEED] * LOOK_AHEAD / pad[at.FREQUENCY]
    pad[at.MARGIN] = max(min(ahead, WIDEST_MARGIN * pad[at.SIZE]), 2.0 * pad[at.GIVE])
    if pad[at.TREE_A] == 0.0 and (pad[at.KIND] == at.PLANE or pad[at.KIND] == at.ROUND):
        pad[at.MARGIN] = 1e20  # with no tree to walk, looking closely costs nothing


def _clear(pad: Floats) -> None:
    pad[at.CROSSED : at.TOTALS_END] = 0.0
    pad[at.DEEPEST] = -pad[at.MARGIN]
    pad[at.CLEAR : at.LONGEST_STEP + 1] = 1e20


def _search(pad: Floats, index: Floats, shrink: float, is_starting: bool) -> None:
    _clear(pad)
    is_skinned = pad[at.SKIN] > 0.0
    inset = pad[at.SKIN] + shrink if is_skinned else 0.0
    pad[at.INSET] = inset
    pad[at.SKIN_A] = pad[at.SKIN] if is_skinned else pad[at.ROUNDING_A] - shrink
    pad[at.REACH] = pad[at.SKIN_A] + pad[at.ROUNDING_B]
    pad[at.ROUND_A + at.HALF_LENGTH] = pad[at.HALF_LENGTH_A] - inset
    pad[at.ROUND_A + at.CORE_RADIUS] = pad[at.CORE_RADIUS_A] - inset
    pad[at.IS_STARTING] = 1.0 if is_starting else 0.0
    pad[at.CLOSE_COUNT] = 0.0
    walk(pad, index)
    allow(pad, pad[at.CLEAR], pad[at.SPEED])
    if pad[at.DEEPEST] == -pad[at.MARGIN]:
        pad[at.DEEPEST] = -pad[at.CLEAR]
    pad[at.NOTED : at.NOTED_SHRINK] = pad[at.ROTATION : at.BEND]
    pad[at.NOTED_SHRINK], pad[at.NOTED_STEP] = shrink, pad[at.LONGEST_STEP]
    pad[at.NOTED_TRAVEL], pad[at.NOTED_DEEPEST] = pad[at.TRAVEL], pad[at.DEEPEST]
    has_tree = pad[at.TREE_A] + pad[at.TREE_B] > 0.0
    is_whole = has_tree and not is_starting and pad[at.CLOSE_COUNT] <= at.MOST_CLOSE
    pad[at.IS_NOTED] = 1.0 if is_whole else 0.0


def _change(pad: Floats, start: int, count: int, stride: int) -> float:
    """Of a part of A's pose or velocity, since the last full search."""
    squared = 0.0
    for i in range(count):
        change = pad[start + i * stride] - pad[start + i * stride + at.NOTED - at.ROTATION]
        squared += change * change
    return np.sqrt(squared)


def _is_as_noted(pad: Floats, shrink: float) -> bool:
    """Whether only the triangles that were close can touch now. It is so for most evaluations."""
    if pad[at.IS_NOTED] == 0.0 or pad[at.NOTED_SHRINK] != shrink:
        return False
    turn, spin = _change(pad, at.ROTATION, 9, 1), _change(pad, at.SPIN, 3, 1)
    if pad[at.TREE_A] == 0.0:  # only its axis matters
        turn = _change(pad, at.ROTATION + 2, 3, 3) if pad[at.HALF_LENGTH_A] > 0.0 else 0.0
    moved = _change(pad, at.ORIGIN, 3, 1) + turn * pad[at.SIZE]
    swerve = _change(pad, at.VELOCITY, 3, 1) + spin * pad[at.SIZE]
    is_steady = swerve * pad[at.NOTED_STEP] < 0.2 * pad[at.NOTED_TRAVEL]
    # A wild trial step leaves a tiny allowance, beside which any change of speed would be steady.
    is_steady = is_steady and swerve < 2.0 * pad[at.SPEED] + pad[at.SLOWEST]
    return is_steady and moved < DRIFT * CLOSE_GAP * pad[at.GIVE]


def _revisit(pad: Floats, index: Floats) -> None:
    _clear(pad)
    for i in range(int(pad[at.CLOSE_COUNT])):
        visit(pad, index, int(pad[at.CLOSE + 2 * i]), int(pad[at.CLOSE + 2 * i + 1]))
    close = CLOSE_GAP * pad[at.GIVE]
    unseen = min(pad[at.NOTED_DEEPEST], -close) + DRIFT * close
    pad[at.DEEPEST] = max(pad[at.DEEPEST], unseen) if pad[at.CLOSE_COUNT] > 0.0 else unseen
    pad[at.LONGEST_STEP] = min(pad[at.LONGEST_STEP], 0.7 * pad[at.NOTED_STEP])
    pad[at.TRAVEL] = min(pad[at.TRAVEL], pad[at.NOTED_TRAVEL])


def _least_shrink(pad: Floats, index: Floats) -> float:
    """That frees parts which start inside each other. If none does, they do not touch for now."""
    _search(pad, index, 0.0, True)
    if pad[at.CROSSED] == 0.0 and pad[at.DEEPEST] < min(RESTING * pad[at.SAG], 0.05 * pad[at.GIVE]):
        return 0.0
    shrink = 0.0
    while shrink < pad[at.MOST_SHRINK]:
        too_little, is_exact = shrink, pad[at.CROSSED] == 0.0
        more = pad[at.DEEPEST] if is_exact else shrink + pad[at.GIVE]
        shrink = min(shrink + max(more, 0.1 * pad[at.SAG]), pad[at.MOST_SHRINK])
        if _is_free(pad, index, shrink):
            while not is_exact and shrink - too_little > pad[at.GIVE]:
                middle = 0.5 * (shrink + too_little)
                if _is_free(pad, index, middle):
                    shrink = middle
                else:
                    too_little = middle
            _search(pad, index, shrink, True)
            return shrink
    _clear(pad)
    allow(pad, 0.5 * pad[at.SIZE], pad[at.SPEED])
    return TANGLED


def _is_free(pad: Floats, index: Floats, shrink: float) -> bool:
    _search(pad, index, shrink, True)
    return pad[at.CROSSED] == 0.0 and pad[at.DEEPEST] < 0.1 * pad[at.SAG]
