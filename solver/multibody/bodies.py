"""Rigid bodies, and the points and frames that are fixed in them."""

from dataclasses import dataclass

import numpy as np

from ..spatial.frames import as_vector, frame, matrix_quaternion, quaternion_matrix
from ..spatial.values import GROUND, ZERO, Path, Pose, Signals, Tensor, Vector
from .items import Item, Multibody, Problems, badly_sampled


@dataclass(frozen=True)
class Body(Item):
    """A rigid body. No inertia makes it a particle, and no mass either a massless link."""

    mass: float
    com: Vector
    inertia: Tensor = (ZERO, ZERO, ZERO)
    velocity: Vector | None = None
    angular_velocity: Vector | None = None
    start: Pose | None = None  # default: the rest pose
    path: Path | None = None  # if given, the body follows it, whatever the forces

    def problems(self) -> Problems:
        if self.name == GROUND:
            yield "that name means the fixed world: choose another"
        inertia = np.array(self.inertia)
        noise = 1e-5 * np.abs(inertia).max()
        if np.abs(inertia - inertia.T).max() > noise:
            yield "inertia is not symmetric"
        if np.linalg.eigvalsh(inertia)[0] < -noise:
            yield "inertia is negative about some axis"
        if path := self.path:
            problems = badly_sampled(path.times, path.positions, path.rotations)
            yield from (f"its path {each}" for each in problems)

    def touches(self, mechanism: Multibody) -> list[str]:
        return [self.name]

    @property
    def free_from(self) -> float | None:
        """The time from which it moves by its forces, if it ever does."""
        return self.path.release_time if self.path else 0.0


@dataclass(frozen=True)
class Goal(Item):
    """Makes a point of a body follow a position in the world as closely as the joints allow."""

    body: str
    point: Vector
    target: Signals


@dataclass(frozen=True)
class Probe(Item):
    """A point fixed in a body, whose path is reported."""

    body: str
    point: Vector


@dataclass(frozen=True)
class Marker(Item):
    """A frame fixed in a body and laid out as a joint's, for expressions to measure."""

    body: str
    point: Vector
    axis: Vector = (0.0, 0.0, 1.0)
    axis2: Vector | None = None


def pose_of(body: Body, D: np.ndarray) -> Pose:
    """Where a displacement from the rest pose takes it."""
    w, x, y, z = matrix_quaternion(D[:3, :3]).tolist()
    return Pose(as_vector(D[:3, :3] @ body.com + D[:3, 3]), (w, x, y, z))


def displacement_of(body: Body, pose: Pose) -> np.ndarray:
    R = quaternion_matrix(np.array(pose.rotation, dtype=float))
    return frame(R, pose.position - R @ body.com)
