"""What Keep Joints Closed asks of a linkage: scaled coordinates, and poses in the world."""

from dataclasses import dataclass

from ..multibody.coordinates import COORDINATES, LENGTH_COORDINATES
from ..multibody.joints import Joint
from ..multibody.targets import CoordinateTarget, PointTarget, Target, TurnTarget
from ..spatial.angles import wrapped
from ..spatial.frames import matrix_quaternion
from ..spatial.poses import Array, PoseFunction, ValueFunction, inverse
from .entries import Entry
from .simulated import Simulated

# Weights on squared misses. A loose aim decides only what no other does; a firm one holds.
LOOSE, NORMAL, FIRM = 1e-9, 1.0, 1e7
# Which of an entry's six factors acts on a coordinate. The joint's axis is its Z.
FACTOR_OF = {"x": 0, "y": 1, "z": 2, "travel": 2, "angle": 5, "angle2": 3}
FACTOR_OF |= {"swing_x": 3, "swing_y": 4, "twist": 5}


@dataclass(frozen=True)
class PoseAim:
    body: str
    target: Target
    wanted: ValueFunction
    true: ValueFunction
    baseline: ValueFunction | None = None  # of an enlarged coordinate


def held_coordinate(
    simulated: Simulated, body: str, joint: Joint, name: str, weight: float = LOOSE
) -> PoseAim:
    true = simulated.coordinate(joint.name, name)
    return PoseAim(body, CoordinateTarget(joint.name, name, weight), true, true)


def coordinate_aims(simulated: Simulated, body: str, joint: Joint, entry: Entry) -> list[PoseAim]:
    """A coordinate whose factor is 1 stays true only as far as the enlarged ones let it."""
    return [
        _scaled_coordinate(simulated, body, joint, name, entry, factor)
        if entry.changed[factor := _factor_of(joint, name, entry)]
        else held_coordinate(simulated, body, joint, name)
        for name in COORDINATES[joint.type]
    ]


def world_aims(
    simulated: Simulated,
    body: str,
    X_Wc: PoseFunction,
    change: PoseFunction,
    weights: tuple[float, float],
) -> list[PoseAim]:
    """Aims for the origin and the axes of a frame on `body`, as `change` corrects them."""
    true, first = simulated.displacement(body), simulated.whole_frames[:1]
    origin = (inverse(true(first)) @ X_Wc(first))[0, :, 3]

    def wanted(frames: Array) -> Array:
        return change(frames) @ true(frames)

    def point(poses: PoseFunction) -> ValueFunction:
        return lambda frames: (poses(frames) @ origin)[:, :3] * simulated.unit

    def turn(poses: PoseFunction) -> ValueFunction:
        return lambda frames: matrix_quaternion(poses(frames)[:, :3, :3])

    x, y, z = (origin[:3] * simulated.unit).tolist()
    return [
        PoseAim(body, PointTarget(body, (x, y, z), weights[0]), point(wanted), point(true)),
        PoseAim(body, TurnTarget(body, weights[1]), turn(wanted), turn(true)),
    ]


def _factor_of(joint: Joint, name: str, entry: Entry) -> int:
    # A screw's travel is its angle, so either factor serves.
    by_travel = joint.type == "screw" and not entry.changed[FACTOR_OF[name]]
    return FACTOR_OF["travel" if by_travel else name]


def _scaled_coordinate(
    simulated: Simulated, body: str, joint: Joint, name: str, entry: Entry, factor: int
) -> PoseAim:
    true = simulated.coordinate(joint.name, name)
    baseline = simulated.coordinate_baseline(joint.name, name, entry.baseline)
    wraps = name not in LENGTH_COORDINATES and not entry.departure.split.accumulate

    def wanted(frames: Array) -> Array:
        away = true(frames) - baseline(frames)
        scaled = entry.factors(frames)[:, factor, None] * (wrapped(away) if wraps else away)
        return baseline(frames) + scaled

    return PoseAim(body, CoordinateTarget(joint.name, name, NORMAL), wanted, true, baseline)
