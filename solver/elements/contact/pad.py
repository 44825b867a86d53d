"""Where things are in a pair's array, the pad: a header, and then the trees of its meshes."""

from itertools import accumulate

from ...compiler.routines import Floats

# What B is:
PLANE, TERRAIN, ROUND, MESH = range(4)

# A round shape is all that is near a cylinder, which may have shrunk to a line or a point.
CENTRE, AXIS, SIDE, HALF_LENGTH, CORE_RADIUS, ROUND_WORDS = 0, 3, 6, 9, 10, 11

# A triangle's corners come first. Its edge i runs from corner i to the next.
MITRES = 9  # each corner's way inwards, for a unit of skin
EDGE_SHARES, CORNER_SHARES = 18, 21  # see `triangles.point_against_triangle`
RIDGES, TIPS = 24, 27  # 1 for an edge or a corner that sticks out, in just one of its triangles
TRIANGLE_WORDS = 30

# A tree, whose boxes are numbered as in `geometry.trees`:
FIRST_LEAF, TRIANGLES, BOXES = 0, 1, 2
HALVES, BOX_WORDS = 3, 6  # a box's centre comes first

# Set once:
KIND, TREE_A, TREE_B = 0, 1, 2  # a tree's address is 0 where the shape is not a mesh
HALF_LENGTH_A, CORE_RADIUS_A, ROUNDING_A, ROUNDING_B, SIZE, SKIN, MOST_SHRINK = range(3, 10)
STIFFNESS, GIVE, SAG, FREQUENCY, DAMPING, SLOWEST, STATIC, SLIDING, ONSET = range(10, 19)
# For one search:
IMPACT, SPEED, ACCELERATION, MARGIN, INSET, SKIN_A, REACH, IS_STARTING = range(19, 27)
# What it finds. All from LOAD to TOTALS_END are sums.
DEEPEST, CLEAR, TRAVEL, LONGEST_STEP, CROSSED, FASTEST, LOAD, ENERGY = range(27, 35)
WRENCH, RUBBING, BEND_RATES, TOTALS_END = accumulate((35, 6, 3, 6))
# A's pose and velocity in B's frame, the bristle's turn and shift, and room to work in.
ROTATION, ORIGIN, SPIN, VELOCITY, BEND = accumulate((TOTALS_END, 9, 3, 3, 3))
ROUND_A, ROUND_B, ROUND_EDGE, PLACED, SEGMENT, NOTED = accumulate(
    (BEND + 6, ROUND_WORDS, ROUND_WORDS, ROUND_WORDS, 9, 6)
)
# What the last full search left: A's pose and velocity then, and the triangles that were close.
MOST_CLOSE = 400
NOTED_SHRINK, NOTED_STEP, NOTED_TRAVEL, NOTED_DEEPEST, IS_NOTED, CLOSE_COUNT, CLOSE = accumulate(
    (NOTED + BEND - ROTATION, 1, 1, 1, 1, 1, 1)
)
# For A and then B, if its scale is keyed: that scale along its own axes, the rates over that, the
# address of its numbers at scale 1, and how many words its tree has.
SWELL, UNSCALED, TREE_WORDS, SCALE_WORDS = 3, 6, 7, 8
SCALE_A = CLOSE + 2 * MOST_CLOSE
SCALE_B, SWELLING = (
    SCALE_A + SCALE_WORDS,
    SCALE_A + 2 * SCALE_WORDS,
)  # a bound on the speed it gives
HEADER_END = SWELLING + 1


def get(pad: Floats, at: int) -> tuple[float, float, float]:
    return pad[at], pad[at + 1], pad[at + 2]


def put(pad: Floats, at: int, x: float, y: float, z: float) -> None:
    pad[at], pad[at + 1], pad[at + 2] = x, y, z


def add(pad: Floats, at: int, x: float, y: float, z: float) -> None:
    pad[at] += x
    pad[at + 1] += y
    pad[at + 2] += z


def between(pad: Floats, start: int, end: int) -> tuple[float, float, float]:
    return pad[end] - pad[start], pad[end + 1] - pad[start + 1], pad[end + 2] - pad[start + 2]


def dot(pad: Floats, at: int, x: float, y: float, z: float) -> float:
    return pad[at] * x + pad[at + 1] * y + pad[at + 2] * z


def cross(
    ax: float, ay: float, az: float, bx: float, by: float, bz: float
) -> tuple[float, float, float]:
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


def twisted(pad: Floats, at: int, x: float, y: float, z: float) -> tuple[float, float, float]:
    """What a turn and then a shift, or their rates, come to at a point."""
    cx, cy, cz = cross(pad[at], pad[at + 1], pad[at + 2], x, y, z)
    return cx + pad[at + 3], cy + pad[at + 4], cz + pad[at + 5]


def placed(pad: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    """A point of A, in B's frame."""
    return (
        pad[ORIGIN] + dot(pad, ROTATION, x, y, z),
        pad[ORIGIN + 1] + dot(pad, ROTATION + 3, x, y, z),
        pad[ORIGIN + 2] + dot(pad, ROTATION + 6, x, y, z),
    )
