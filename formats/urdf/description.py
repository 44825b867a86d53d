"""What a URDF file says, in its own frames."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...solver.multibody.coordinates import JointType

Colour = tuple[float, float, float, float]

JOINT_TYPES: dict[str, JointType] = {
    "revolute": "revolute",
    "continuous": "revolute",
    "prismatic": "prismatic",
    "fixed": "fixed",
    "planar": "planar",
    "floating": "free",
    "spherical": "spherical",  # not in the specification, but some simulators write it
}


@dataclass(frozen=True)
class Material:
    name: str
    colour: Colour = (0.8, 0.8, 0.8, 1.0)
    texture: Path | None = None


@dataclass(frozen=True, eq=False)
class Visual:
    """A mesh file, or a shape that fits the unit cube, stretched by `scale`."""

    origin: np.ndarray  # (4, 4) in the link's frame
    shape: str  # box, cylinder, sphere or mesh
    scale: np.ndarray
    material: Material | None = None
    filename: str = ""  # as it is written
    path: Path | None = None  # where it was found


@dataclass(frozen=True, eq=False)
class Inertial:
    """In the link's frame."""

    mass: float
    centre: np.ndarray
    inertia: np.ndarray


@dataclass(frozen=True)
class Mimic:
    joint: str
    multiplier: float
    offset: float


@dataclass(frozen=True, eq=False)
class Connection:
    """A link's joint to its parent."""

    name: str
    type: JointType
    parent: str
    origin: np.ndarray  # (4, 4): the link's frame in its parent's, at zero
    axis: np.ndarray  # in the link's frame
    limits: tuple[float, float] | None = None
    effort: float = 0.0
    damping: float = 0.0
    friction: float = 0.0
    mimic: Mimic | None = None


@dataclass(frozen=True, eq=False)
class UrdfLink:
    name: str
    inertial: Inertial
    visuals: tuple[Visual, ...]
    joint: Connection | None = None


@dataclass(frozen=True, eq=False)
class Description:
    name: str
    links: tuple[UrdfLink, ...]  # the root first, and each after its parent
    notes: tuple[str, ...]
