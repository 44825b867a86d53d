"""The plain values that mechanisms are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # w, x, y, z
Tensor = tuple[Vector, Vector, Vector]

STANDARD_GRAVITY = 9.81
GROUND = "ground"
ZERO: Vector = (0.0, 0.0, 0.0)
UP: Vector = (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Table:
    """A function given by samples at increasing `x`."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    interpolation: Literal["smooth", "linear"] = "smooth"
    outside: Literal["hold", "extrapolate"] = "hold"
    # Samples are known only to within this much, so a smooth curve need not pass through them.
    noise: float = 0.0


# A value that may change: a constant, a table whose `x` is the time, or an expression.
Signal = float | Table | str
Signals = tuple[Signal, Signal, Signal]
Keyed = tuple[float | Table, float | Table, float | Table]  # a vector that depends on time alone


def largest(value: float | Table) -> float:
    return max(map(abs, value.y)) if isinstance(value, Table) else abs(value)


class Mesh:
    """Triangles, in arrays since there may be millions. Meshes are equal if their content is."""

    def __init__(self, vertices: Any, triangles: Any) -> None:
        import numpy as np  # only here, so that enabling the add-on stays quick

        self.vertices = np.array(vertices, dtype="<f8").reshape(-1, 3)
        self.triangles = np.array(triangles, dtype="<i4").reshape(-1, 3)
        self.vertices.flags.writeable = self.triangles.flags.writeable = False

    @cached_property
    def digest(self) -> str:
        content = blake2b(self.vertices.tobytes(), digest_size=16)
        content.update(self.triangles.tobytes())
        return f"{len(self.vertices)}:{content.hexdigest()}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Mesh({self.digest})"


@dataclass(frozen=True)
class Pose:
    """Where a body's centre of mass is, and how the body has turned from the rest pose."""

    position: Vector
    rotation: Quaternion = (1.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Guide:
    """Keyed poses at increasing times, less than a quarter turn apart."""

    times: tuple[float, ...]
    positions: tuple[Vector, ...]
    rotations: tuple[Quaternion, ...]  # from the rest pose
    # How far the positions (m) and the rotations (rad) may be off, as in `Table.noise`.
    position_noise: float = 0.0
    rotation_noise: float = 0.0


@dataclass(frozen=True)
class Path(Guide):
    """Of an animated body's centre of mass."""

    release_time: float | None = None  # from then on the body is simulated


def joined(meshes: Sequence[Any], scale: float = 1.0) -> Mesh:
    import numpy as np

    firsts = np.cumsum([0, *(len(each.vertices) for each in meshes)])
    vertices = [np.zeros((0, 3)), *(each.vertices * scale for each in meshes)]
    triangles = [each.triangles + first for each, first in zip(meshes, firsts, strict=False)]
    return Mesh(np.vstack(vertices), np.vstack([np.zeros((0, 3), dtype=int), *triangles]))
