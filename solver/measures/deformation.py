"""What a flexible solid's modal coordinates come to at its vertices."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..elements.solid import Solid
from ..mechanism.description import Mechanism
from ..multibody.joints import Joint
from ..solids.elastic import rigid_motions
from ..solids.library import Reduced
from ..spatial.frames import inverse, quaternion_matrix
from ..spatial.poses import placed_points
from ..spatial.values import GROUND
from .frame_motion import FrameMotion

WORDS_AT_ONCE = 1 << 22
NEAR = 12  # vertices that a marker follows
# The length of this times a stress is its von Mises stress.
_ROOT = np.sqrt(3.0)
DEVIATOR = np.zeros((5, 6), dtype=np.float32)
DEVIATOR[0, :3], DEVIATOR[1, :3] = (1.0, -0.5, -0.5), (0.0, _ROOT / 2, -_ROOT / 2)
DEVIATOR[2:, 3:] = _ROOT * np.eye(3)


class Deformation:
    """A field is (modes, vertices, components), in the mesh's axes and in SI units."""

    def __init__(self, mechanism: Mechanism, solid: Solid, reduced: Reduced) -> None:
        self.mechanism, self.solid, self._reduced = mechanism, solid, reduced
        self.displacements = reduced.displacements  # from the mean axes

    @cached_property
    def stresses(self) -> np.ndarray:
        """As vectors whose length is the von Mises stress."""
        return np.asarray(self._reduced.stresses @ (DEVIATOR.T * np.float32(self.solid.modulus)))

    @cached_property
    def deflections(self) -> np.ndarray:
        """From where the part would be if it were rigid, on the joints that hold it."""
        rigid = rigid_motions(self.solid.mesh.vertices) @ self.held
        return (self.displacements - rigid.transpose(2, 0, 1)).astype(np.float32)

    @cached_property
    def held(self) -> np.ndarray:
        """For each mode, the turn and shift at the mesh's origin that its joints see as rigid.

        A clamp decides alone. Two pins give the line between them.
        """
        modes, body = self._reduced.modes, self.solid.body
        joints = [each for each in self.mechanism.joints if body in (each.a, each.b)]
        clamps = [each for each in joints if each.type == "fixed"]
        holders = [each for each in clamps if self._is_base(each)] or joints
        if not holders:
            return np.zeros((6, len(modes.eigenvalues)))
        chosen = sorted(set(map(self._patch_of, holders)))
        centres, shapes = np.array(modes.patches)[chosen], modes.array("patch_linear")[chosen]
        weak = 1e-3 * np.ptp(self.solid.mesh.vertices, axis=0).max()
        rows = [np.vstack([weak * np.eye(3, 6), each]) for each in rigid_motions(centres)]
        wanted = shapes * np.repeat([weak, 1.0], 3)[:, None]
        return np.linalg.lstsq(np.vstack(rows), np.vstack(list(wanted)), rcond=None)[0]

    def fitted(self, weights: np.ndarray) -> np.ndarray:
        """Likewise, the one that best fits the weighted vertices."""
        used, roots = np.flatnonzero(weights), np.sqrt(weights[weights > 0])[:, None, None]
        points = self.solid.mesh.vertices[used]
        middle = np.average(points, axis=0, weights=weights[used])
        moves = self.displacements[:, used].transpose(1, 2, 0) * roots
        rows = (rigid_motions(points - middle) * roots).reshape(-1, 6)
        fit = np.linalg.lstsq(rows, moves.reshape(len(rows), -1), rcond=1e-6)[0]
        return np.vstack([fit[:3], rigid_motions(-middle[None])[0] @ fit])

    def carrying(self, marker: FrameMotion, *motion: np.ndarray) -> FrameMotion:
        """A marker of the rest pose, moved as the surface near it is by q, q' and q''."""
        vertices, R_WS = self.solid.mesh.vertices, self.solid.X_WS[:3, :3]
        point = placed_points(inverse(self.solid.X_WS), marker.p[:1])
        distances = np.linalg.norm(vertices - point, axis=1)
        reach = max(1.5 * np.sort(distances)[min(NEAR, len(distances)) - 1], 1e-300)
        node = self.fitted(np.maximum(1.0 - distances / reach, 0.0) ** 2)
        turns, shifts = R_WS @ node[:3], R_WS @ rigid_motions(point)[0] @ node
        (turn, w, alpha), (p, v, a) = ([q @ each.T for q in motion] for each in (turns, shifts))
        R = quaternion_matrix(np.vstack([np.full(len(turn), 2.0), turn.T])).transpose(2, 0, 1)
        rates = (marker.v + v, marker.a + a, marker.w + w, marker.alpha + alpha)
        return FrameMotion(R @ marker.R, marker.p + p, *rates)

    def nearest_vertex(self, point: np.ndarray) -> int:
        """To a point of the rest pose."""
        own = placed_points(inverse(self.solid.X_WS), point[None])
        return int(np.linalg.norm(self.solid.mesh.vertices - own, axis=1).argmin())

    def _is_base(self, clamp: Joint) -> bool:
        """Whether what it is fixed to holds the part, and is not merely carried by it."""
        other = clamp.a if clamp.b == self.solid.body else clamp.b
        is_held = any(other in (j.a, j.b) for j in self.mechanism.joints if j is not clamp)
        is_keyed = any(each.name == other and each.path for each in self.mechanism.bodies)
        return other == GROUND or is_held or is_keyed

    def _patch_of(self, joint: Joint) -> int:
        point = (joint.point2 or joint.point) if joint.b == self.solid.body else joint.point
        own = placed_points(inverse(self.solid.X_WS), np.array([point]))
        return int(np.linalg.norm(np.array(self._reduced.modes.patches) - own, axis=1).argmin())


def condensed(q: np.ndarray, field: np.ndarray, error: float) -> tuple[np.ndarray, np.ndarray]:
    """Fewer coordinates and their field, which miss at most this share of it over the rows of q."""
    flat = field.reshape(len(field), -1)
    squares, axes = np.linalg.eigh((flat @ flat.T).astype(float))
    motion = q @ axes * np.sqrt(np.maximum(squares, 0.0))
    # Not by its SVD, which on a busy computer waits on its threads for a fifth of a second.
    shares, ways = np.linalg.eigh(motion.T @ motion)
    rank = max(1, int(np.sum(np.cumsum(shares) > error**2 * shares.sum())))
    left = np.linalg.qr(motion @ ways[:, ::-1][:, :rank])[0]
    shapes = (left.T @ q).astype(np.float32) @ flat
    return left, shapes.reshape(len(shapes), *field.shape[1:])


def sizes_of(q: np.ndarray, field: np.ndarray) -> Iterator[np.ndarray]:
    """The length of the field at each vertex, for some rows of q at a time."""
    group, flat = 1 + WORDS_AT_ONCE // field[0].size, field.reshape(len(field), -1)
    for start in range(0, len(q), group):
        values = (q[start : start + group].astype(np.float32) @ flat).reshape(-1, *field.shape[1:])
        yield np.sqrt(np.einsum("tvc,tvc->tv", values, values))
