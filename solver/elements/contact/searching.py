"""The routine that finds all that happens between two shapes."""

import numpy as np

from ...compiler.routines import Floats
from . import pad as at
from .notes import plan_from_notes, press_from_notes
from .pad import put
from .pressing import allow
from .resizing import resize
from .walking import walk

LOOK_AHEAD = 6.0  # radians of the contact's vibration: what is nearer in time is looked at closely
WIDEST_MARGIN = 0.02  # of A's size
RESTING = 20.0  # sags: parts that start no deeper than this are only resting on each other
TANGLED = -1.0


# fmt: off
def touch(
    data: Floats, start: float,
    xx: float, xy: float, xz: float, yx: float, yy: float, yz: float, zx: float, zy: float,
    zz: float, x: float, y: float, z: float,
    wx: float, wy: float, wz: float, vx: float, vy: float, vz: float,
    turn_x: float, turn_y: float, turn_z: float, shift_x: float, shift_y: float, shift_z: float,
    impact: float, shrink: float, gravity: float, horizon: float,
    ax: float, ay: float, az: float, adx: float, ady: float, adz: float,
    bx: float, by: float, bz: float, bdx: float, bdy: float, bdz: float,
) -> tuple[
    float, float, float, float, float, float, float, float, float, float, float, float,
    float, float, float, float, float, float, float, float, float, float, float, float,
]:
    """The pad is at `start`. Then come A's pose and velocity, what the pair remembers, how far
    ahead in time to look, and each shape's scale with its rates.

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
    _bound_motion(pad, gravity, LOOK_AHEAD / pad[at.FREQUENCY] if shrink < 0.0 else horizon)
    if shrink < 0.0:
        shrink = _least_shrink(pad, data)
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


def _bound_motion(pad: Floats, gravity: float, horizon: float) -> None:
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
    time = min(horizon, LOOK_AHEAD / pad[at.FREQUENCY])
    ahead = (pad[at.SPEED] + 0.5 * pad[at.ACCELERATION] * time) * time
    widest = max(WIDEST_MARGIN * pad[at.SIZE], 2.0 * pad[at.GIVE])
    pad[at.HORIZON], pad[at.MARGIN] = time, min(ahead, widest)
    if pad[at.SWELLING] > 0.0:  # no note outlasts a change of size
        pad[at.WIDTH] = pad[at.MARGIN]
    elif horizon > 0.0:
        pad[at.WIDTH] = min(5.0 * ahead, 4.5 * widest) + pad[at.GIVE]
    if pad[at.TREE_A] == 0.0 and (pad[at.KIND] == at.PLANE or pad[at.KIND] == at.ROUND):
        pad[at.MARGIN] = 1e20  # with no tree to walk, looking closely costs nothing


def _clear(pad: Floats) -> None:
    pad[at.CROSSED : at.TOTALS_END] = 0.0
    pad[at.DEEPEST] = -1e20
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
    is_planning = pad[at.HORIZON] > 0.0
    # Planning a step takes room for all of it. Within one, the notes need only hold what touches.
    beyond = pad[at.UNNOTED] - _moved(pad, at.WALKED)
    needed = min(2.0 * pad[at.MARGIN], pad[at.MARGIN] + 0.1 * pad[at.WIDTH])
    is_noted = pad[at.IS_NOTED] > 0.0 and pad[at.NOTED_SHRINK] == shrink and not is_starting
    if is_noted and beyond > (max(needed, 0.3 * pad[at.UNNOTED]) if is_planning else 0.0):
        if is_planning:
            plan_from_notes(pad, index, _moved(pad, at.MEASURED))
        else:
            press_from_notes(pad, index, _moved(pad, at.MEASURED))
    else:
        walk(pad, index)
        beyond, pad[at.NOTED_SHRINK], is_planning = pad[at.UNNOTED], shrink, True
        pad[at.WALKED : at.MEASURED] = pad[at.ROTATION : at.SPIN]
    if is_planning:
        pad[at.MEASURED : at.UNNOTED] = pad[at.ROTATION : at.SPIN]
    clear = min(pad[at.CLEAR], beyond)
    allow(pad, clear + 0.5 * pad[at.GIVE], pad[at.SPEED])
    pad[at.DEEPEST] = max(pad[at.DEEPEST], -clear)


def _moved(pad: Floats, since: int) -> float:
    """How far any of A's surface can have gone from an earlier pose."""
    turn, shift = pad[at.ROTATION : at.ORIGIN], pad[at.ORIGIN : at.SPIN]
    turned, shifted = pad[since : since + 9], pad[since + 9 : since + 12]
    if pad[at.TREE_A] > 0.0:
        squared = 0.5 * ((turn - turned) @ (turn - turned))
    else:  # only its axis matters, but the points of its rims that touch also slide round
        x, y, z = turn[2] - turned[2], turn[5] - turned[5], turn[8] - turned[8]
        squared = 2.0 * (x * x + y * y + z * z) if pad[at.HALF_LENGTH_A] > 0.0 else 0.0
    return np.sqrt((shift - shifted) @ (shift - shifted)) + np.sqrt(squared) * pad[at.SIZE]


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
