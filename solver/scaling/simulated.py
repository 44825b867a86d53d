"""A simulated Motion, seen by frame and in the scene's units, as the scaling needs it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ..analysis.posing import Poser
from ..analysis.simulation import solving_in_background
from ..errors import TrunnionError
from ..mechanism.description import Mechanism
from ..multibody.joints import joint_frames
from ..results.motion import Motion
from ..results.sampling import Sample
from ..simulator.assembly import assemble, start_of
from ..spatial.poses import Array, PoseFunction, ValueFunction, attached, inverse, rigid, world
from ..spatial.values import GROUND
from .baselines import AtFrame, Baseline, Rest, Static, smoothed
from .displacements import Displacements
from .tree import InboardLink


class Simulated:
    """`rest_matrices` holds each body's world matrix in the rest pose. A unit is `unit` metres."""

    def __init__(
        self,
        motion: Motion,
        times: Callable[[Array], Array],
        whole_frames: Array,
        rest_matrices: Mapping[str, Array],
        unit: float = 1.0,
        backend: str = "auto",
    ) -> None:
        self.motion, self.mechanism = motion, motion.mechanism
        self.whole_frames, self._times = whole_frames, times
        self.rest_matrices = rest_matrices
        self.unit, self.backend = unit, backend
        self.poser = lru_cache(maxsize=2)(
            partial(Poser, _linear(motion.mechanism), backend=backend)
        )
        self.displacements = Displacements(motion, times, kept=16)
        self.sample = self.displacements.sample
        self._settled: Sample | None = None

    def in_units(self, X_metres: Array) -> Array:
        if self.unit == 1.0:
            return X_metres
        X = X_metres.copy(order="K")
        X[..., :3, 3] /= self.unit
        return X

    def displacement(self, body: str) -> PoseFunction:
        if body == GROUND:
            return world
        return lambda frames: self.in_units(self.displacements.of(body, frames))

    def inboard_frames(self, body: str, link: InboardLink) -> tuple[PoseFunction, PoseFunction]:
        """The frames `c` on the body and `r` on its parent."""
        if link.joint is None:
            return attached(self.displacement(body), rigid(self.rest_matrices[body][None])), world
        X_a, X_b = map(self.in_units, joint_frames(link.joint))
        X_c, X_r = (X_b, X_a) if body == link.joint.b else (X_a, X_b)
        return attached(self.displacement(body), X_c), attached(self.displacement(link.parent), X_r)

    def coordinate(self, joint: str, name: str) -> ValueFunction:
        return lambda frames: self.sample(frames).coordinate(joint, name)[:, None]

    def modal(self, body: str) -> ValueFunction:
        return lambda frames: self.motion.modal(body, self._times(frames))

    def coordinate_baseline(self, joint: str, name: str, baseline: Baseline) -> ValueFunction:
        coordinate = self.coordinate(joint, name)
        if isinstance(baseline, AtFrame):
            fixed = coordinate(np.array([baseline.frame]))[0, 0]
        elif isinstance(baseline, Static):
            fixed = self.settled.coordinate(joint, name)[0]
        elif isinstance(baseline, Rest):
            fixed = 0.0
        else:
            return smoothed(coordinate, self.whole_frames[0], self.whole_frames[-1], baseline)
        return lambda frames: np.full((len(frames), 1), fixed)

    def at_baseline(self, body: str, poses: PoseFunction, baseline: Static | Rest) -> Array:
        """Where a frame that `body` carries is in that pose of the mechanism, as (1, 4, 4)."""
        first = self.whole_frames[:1]
        if body == GROUND:
            return poses(first)
        X_rest = inverse(self.displacement(body)(first)) @ poses(first)
        if isinstance(baseline, Rest):
            return X_rest
        return self.in_units(self.settled.displacement(body)) @ X_rest

    @property
    def settled(self) -> Sample:
        # Not a `cached_property`, which before Python 3.12 would hold a lock through a pause.
        if self._settled is None:
            self._settled = start_of(assemble(replace(self.mechanism, settle=True), self.backend))
        return self._settled

    def settle_ahead(self) -> Iterator[None]:
        """Whoever asks for `settled` hears if there is no equilibrium."""
        if self._settled is None:
            with suppress(TrunnionError):
                yield from solving_in_background(self.mechanism, lambda: self.settled)


def _linear(mechanism: Mechanism) -> Mechanism:
    """With patches that move as shape keys do: in proportion to the modal coordinates."""
    solids = [
        replace(each, modes=replace(m, patch_quadratic=(0.0,) * len(m.patch_quadratic)))
        for each in mechanism.solids
        if (m := each.modes)
    ]
    return replace(mechanism, solids=tuple(solids))
