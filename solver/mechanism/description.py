"""A mechanism as plain, frozen data in SI units.

Points, axes and inertias are in world coordinates in the *rest pose*, the pose in which the
mechanism is drawn. From there they move with their body.
"""

from dataclasses import dataclass
from typing import Literal

from ..elements.contact.description import Contact, Shape
from ..spatial.values import GROUND, ZERO, Quaternion, Signal, Signals, Table, Tensor, Vector
from ..vehicle.description import Aero, Driver, Terrain, Tyre

JointType = Literal[
    "fixed",
    "revolute",
    "prismatic",
    "cylindrical",
    "screw",
    "universal",
    "spherical",
    "planar",
    "free",
    "distance",
    "curve",
]
CouplerType = Literal["linear", "gear", "internal_gear", "bevel", "worm", "belt", "rack"]

# The joint's frame has Z along `axis` and X along `axis2`. Coordinates are zero in the rest pose.
COORDINATES: dict[str, tuple[str, ...]] = {
    "fixed": (),
    "revolute": ("angle",),
    "prismatic": ("travel",),
    "cylindrical": ("angle", "travel"),
    "screw": ("angle",),
    "universal": ("angle", "angle2"),
    "spherical": ("swing_x", "swing_y", "twist"),
    "planar": ("x", "y", "angle"),
    "free": ("x", "y", "z", "swing_x", "swing_y", "twist"),
    "distance": ("travel",),
    "curve": ("travel",),
}
LENGTH_COORDINATES = frozenset({"travel", "x", "y", "z"})


@dataclass(frozen=True)
class Pose:
    """Where a body's centre of mass is, and how the body has turned from the rest pose."""

    position: Vector
    rotation: Quaternion = (1.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Path:
    """Poses of an animated body at increasing times, less than a quarter turn apart."""

    times: tuple[float, ...]
    positions: tuple[Vector, ...]
    rotations: tuple[Quaternion, ...]
    # How far the positions (m) and the rotations (rad) may be off, as in `Table.noise`.
    position_noise: float = 0.0
    rotation_noise: float = 0.0
    release_time: float | None = None  # from then on the body is simulated


@dataclass(frozen=True)
class Body:
    """A rigid body. No inertia makes it a particle, and no mass either a massless link."""

    name: str
    mass: float
    com: Vector
    inertia: Tensor = (ZERO, ZERO, ZERO)
    velocity: Vector | None = None
    angular_velocity: Vector | None = None
    start: Pose | None = None  # default: the rest pose
    path: Path | None = None  # if given, the body follows it, whatever the forces


@dataclass(frozen=True)
class JointSpring:
    """effort = -stiffness (q - rest) - damping q'. With no stiffness it is a viscous damper."""

    stiffness: float = 0.0
    damping: float = 0.0
    rest: float = 0.0


@dataclass(frozen=True)
class Drive:
    """Prescribes either the position or the speed. With `max_effort` it is a servo."""

    speed: Signal | None = None
    position: Signal | None = None
    max_effort: float | None = None


@dataclass(frozen=True)
class Limit:
    """End stops. `bounce` is the speed after hitting one, over the speed before."""

    lower: float | None = None
    upper: float | None = None
    bounce: float = 0.0


@dataclass(frozen=True)
class Coordinate:
    """What acts on one coordinate of a joint, and how it starts."""

    name: str
    position: float | None = None
    speed: float | None = None
    spring: JointSpring | None = None
    effort: Signal | None = None
    drive: Drive | None = None
    limit: Limit | None = None
    friction: Signal | None = None  # the effort that it takes to slide


@dataclass(frozen=True)
class Joint:
    """What body `b` may do relative to body `a`.

    A distance joint is rigid unless something acts on its travel or couples it: then it is a ram.
    """

    name: str
    type: JointType
    a: str
    b: str
    point: Vector
    axis: Vector = (0.0, 0.0, 1.0)
    axis2: Vector | None = None
    pitch: float = 0.0  # screw: metres a turn
    point2: Vector | None = None  # distance: the end on `b`
    length: float | None = None  # distance: default is the length as drawn
    # Where the joint is on `b`, if that is drawn apart from `a`. Assembly brings the two together.
    point_b: Vector | None = None
    axis_b: Vector | None = None
    coordinates: tuple[Coordinate, ...] = ()
    curve: tuple[Vector, ...] = ()  # curve: `point` on `b` runs on a spline through these on `a`
    closed: bool = False
    # The joint lets go for good at this time, or once its reaction passes one of these.
    release_time: float | None = None
    break_force: float | None = None
    break_torque: float | None = None

    @property
    def may_let_go(self) -> bool:
        return (self.release_time, self.break_force, self.break_torque) != (None, None, None)

    def coordinate(self, name: str) -> Coordinate:
        return next((each for each in self.coordinates if each.name == name), Coordinate(name))


@dataclass(frozen=True)
class Coupler:
    """Ties joint coordinates together.

    A linear coupler keeps the sum of coefficient times coordinate at zero. The other types join two
    joints, take the ratio from `sizes` and the direction from the geometry. Sizes are tooth counts
    or radii; a worm's is its number of starts, and a rack has only the pinion's pitch radius.
    """

    name: str
    joints: tuple[str, ...]
    coefficients: tuple[float, ...] = ()
    type: CouplerType = "linear"
    sizes: tuple[float, ...] = ()
    reverse: bool = False  # a crossed belt, a left-handed worm, an idler that is not modelled
    coordinates: tuple[str, ...] = ()  # default: each joint's first
    # With a stiffness the sum is sprung towards zero, as by an anti-roll bar, and not held there.
    stiffness: float | None = None
    damping: float = 0.0


@dataclass(frozen=True)
class Spring:
    """tension = preload + stiffness e + damping e' + curve(e) + damping_curve(e').

    The extension e is the distance between the points less the rest length (default: as drawn).
    """

    name: str
    a: str
    b: str
    point_a: Vector
    point_b: Vector
    stiffness: float = 0.0
    damping: float = 0.0
    rest_length: float | None = None
    preload: float = 0.0
    curve: Table | None = None
    damping_curve: Table | None = None


@dataclass(frozen=True)
class Bushing:
    """A spring and a damper along and about each axis of a frame, laid out as a joint's."""

    name: str
    a: str
    b: str
    point: Vector
    axis: Vector = (0.0, 0.0, 1.0)
    axis2: Vector | None = None
    stiffness: Vector = ZERO
    damping: Vector = ZERO
    angular_stiffness: Vector = ZERO
    angular_damping: Vector = ZERO


@dataclass(frozen=True)
class Force:
    """A force at a point of `body`, and a torque. Their directions turn with the body `axes`."""

    name: str
    body: str
    point: Vector
    force: Signals = ZERO
    torque: Signals = ZERO
    axes: str = GROUND
    reaction: str = GROUND


@dataclass(frozen=True)
class Goal:
    """Makes a point of a body follow a position in the world as closely as the joints allow."""

    name: str
    body: str
    point: Vector
    target: Signals


@dataclass(frozen=True)
class Probe:
    """A point fixed in a body, whose path is reported."""

    name: str
    body: str
    point: Vector


@dataclass(frozen=True)
class Marker:
    """A frame fixed in a body and laid out as a joint's, for expressions to measure."""

    name: str
    body: str
    point: Vector
    axis: Vector = (0.0, 0.0, 1.0)
    axis2: Vector | None = None


@dataclass(frozen=True)
class Variable:
    """A name for expressions: a parameter, another expression, or a table to call as name(x)."""

    name: str
    value: Signal


@dataclass(frozen=True)
class CustomForce:
    """Acts at a point of `body`, by the function that `custom.register_force` knows as `law`."""

    name: str
    law: str
    body: str
    point: Vector
    reaction: str = GROUND
    parameters: tuple[float, ...] = ()


@dataclass(frozen=True)
class Mechanism:
    gravity: Vector = (0.0, 0.0, -9.81)
    duration: float = 1.0
    bodies: tuple[Body, ...] = ()
    joints: tuple[Joint, ...] = ()
    couplers: tuple[Coupler, ...] = ()
    springs: tuple[Spring, ...] = ()
    bushings: tuple[Bushing, ...] = ()
    forces: tuple[Force, ...] = ()
    goals: tuple[Goal, ...] = ()
    probes: tuple[Probe, ...] = ()
    markers: tuple[Marker, ...] = ()
    variables: tuple[Variable, ...] = ()
    custom_forces: tuple[CustomForce, ...] = ()
    terrains: tuple[Terrain, ...] = ()
    tyres: tuple[Tyre, ...] = ()
    aeros: tuple[Aero, ...] = ()
    drivers: tuple[Driver, ...] = ()
    shapes: tuple[Shape, ...] = ()
    contacts: tuple[Contact, ...] = ()
    settle: bool = False  # start from static equilibrium
    accuracy: float = 1e-5  # the error aimed for, as a share of the mechanism's size
    clearance: float = 1e-3  # the play that carries a linkage through a flat pose, likewise
    name: str = ""
    about: str = ""
    source: str = ""
