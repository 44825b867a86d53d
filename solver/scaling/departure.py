"""The one operation: how a frame `c` has moved about a frame `r`, and that motion enlarged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..spatial import angles
from ..spatial.poses import (
    Array,
    PoseFunction,
    compose,
    inverse,
    product,
    remembered,
    stack,
    steady,
    world,
)
from .baselines import AtFrame, Smoothed, smoothed
from .grid import Grid, interpolated, turn_grid

ROUNDING = 1e-13  # a component that stays below this does not move


@dataclass(frozen=True)
class Angles:
    """How rotation is split into three angles."""

    order: str = "AUTO"
    accumulate: bool = True
    reference_axes: bool = False  # about the axes of `r`, not the baseline axes of `c`


class Departure:
    """The true motion of `c` about `r`, as six components that are zero at the baseline.

    It knows no factors, so it can be kept while they change. A baseline that is an array is a
    fixed pose of `c` in `r`.
    """

    def __init__(
        self,
        X_Wc: PoseFunction,
        X_Wr: PoseFunction,
        whole_frames: Array,
        baseline: AtFrame | Smoothed | Array,
        split: Angles,
    ) -> None:
        self.X_Wc, self.X_Wr = X_Wc, X_Wr
        self.X_rc = remembered(lambda frames: product(inverse(X_Wr(frames)), X_Wc(frames)), calls=1)
        self._ends: dict[PoseFunction, Callable[[Array], tuple[Array, Array]]] = {}
        self.whole_frames = whole_frames
        self.components = remembered(self._components)
        self._moving = remembered(lambda frames: np.abs(self.components(frames)).max(0) > ROUNDING)
        self._baseline, self.split = baseline, split
        self._anchor = baseline.frame if isinstance(baseline, AtFrame) else whole_frames[0]

    def scaled(self, frames: Array, factors: Array) -> Array:
        """The scaled pose of `c` in its carrier. `factors`: translation then rotation, (N, 6)."""
        X_baseline = self._X_baseline(frames)
        enlarged = np.multiply(factors, self.components(frames), order="F")
        return self._moved(X_baseline, X_baseline[:, :3, 3], enlarged, self.order)

    def change(self, frames: Array, factors: Array, poses: PoseFunction = world) -> Array:
        """The rigid motion in the world that takes `c` to its scaled pose about the true `r`.

        It is applied to `poses`. What the factors leave alone is multiplied out once, and kept.
        """
        if poses not in self._ends:
            self._ends[poses] = remembered(partial(self._around, poses))
        before, after = self._ends[poses](frames)
        components, Q0 = self.components(frames), self._X_baseline(frames)[:, :3, :3]
        Q0 = np.eye(3)[None] if self.split.reference_axes else Q0
        moving = np.flatnonzero(self._moving(frames)).tolist()
        if len(before) == len(after) == len(Q0) == 1 and sum(each >= 3 for each in moving) <= 1:
            own = {each: factors[:, each] * components[:, each] for each in moving}
            return _hinged(before[0], Q0[0], own, after[0], len(frames))
        enlarged = np.multiply(factors, components, order="F")
        X, shift = stack(len(frames)), enlarged[:, :3]
        angles.rotation(enlarged[:, 3:], self.order, out=X[:, :3, :3])
        shift = (Q0[0].T @ shift.T).T if len(Q0) == 1 else np.einsum("nji,nj->ni", Q0, shift)
        X[:, :3, 3], X[:, 3] = shift, (0.0, 0.0, 0.0, 1.0)
        return product(product(before, X), after)

    def _around(self, poses: PoseFunction, frames: Array) -> tuple[Array, Array]:
        """What stands before and after the enlarged turn and shift."""
        X0, after = self._X_baseline(frames), product(inverse(self.X_Wc(frames)), poses(frames))
        if self.split.reference_axes:
            after = product(compose(X0[:, :3, :3], np.zeros(3)), after)
            X0 = compose(world(X0)[:, :3, :3], X0[:, :3, 3])
        return steady(product(self.X_Wr(frames), X0)), steady(after)

    @cached_property
    def grid(self) -> Grid:
        return turn_grid(self.X_rc, self.whole_frames)

    @cached_property
    def order(self) -> str:
        return self._order_for(self._turn(self.grid.frames, self._X_baseline))

    def _components(self, frames: Array) -> Array:
        shift = self.X_rc(frames)[:, :3, 3] - self._X_baseline(frames)[:, :3, 3]
        turned = self._counted_angles(frames)
        turned = turned if self.split.accumulate else angles.wrapped(turned)
        return np.array([*shift.T, *turned.T]).T  # each component's values adjacent

    def _moved(self, X: Array, origin: Array | float, components: Array, order: str) -> Array:
        Q0, turn = X[:, :3, :3], angles.rotation(components[:, 3:], order)
        Q = product(turn, Q0) if self.split.reference_axes else product(Q0, turn)
        return compose(Q, origin + components[:, :3])

    @cached_property
    def _counted_angles(self) -> Callable[[Array], Array]:
        return self._angles_since(self._X_baseline, self.order)

    @cached_property
    def _X_baseline(self) -> PoseFunction:
        if isinstance(self._baseline, np.ndarray):
            X_fixed = self._baseline[None]
            return lambda frames: X_fixed
        X_anchor = self.X_rc(np.array([self._anchor]))
        if isinstance(self._baseline, AtFrame):
            return lambda frames: X_anchor
        return remembered(self._slow_poses(X_anchor, self._baseline))

    def _slow_poses(self, X_first: Array, baseline: Smoothed) -> PoseFunction:
        """Angles are smoothed, not matrices, so that a steady spin is slow motion however fast."""
        order = self._order_for(self._turn(self.grid.frames, lambda frames: X_first))
        turned = self._angles_since(lambda frames: X_first, order)
        slow = smoothed(
            lambda frames: np.hstack([self.X_rc(frames)[:, :3, 3], turned(frames)]),
            self.whole_frames[0],
            self.whole_frames[-1],
            baseline,
        )
        return lambda frames: self._moved(X_first, 0.0, slow(frames), order)

    def _turn(self, frames: Array, X_baseline: PoseFunction) -> Array:
        Q, Q0_inverse = self.X_rc(frames)[:, :3, :3], X_baseline(frames)[:, :3, :3].swapaxes(1, 2)
        return product(Q, Q0_inverse) if self.split.reference_axes else product(Q0_inverse, Q)

    def _order_for(self, turns: Array) -> str:
        order = self.split.order
        return angles.best_order(turns, self._anchor_index) if order == "AUTO" else order

    def _angles_since(self, X_baseline: PoseFunction, order: str) -> Callable[[Array], Array]:
        """Turns are counted once on the grid, which then guides the angles at any frame."""
        grid = self.grid.frames
        counted = angles.accumulated(self._turn(grid, X_baseline), order, self._anchor_index)
        return lambda frames: angles.angles_near(
            self._turn(frames, X_baseline), order, interpolated(frames, grid, counted)
        )

    @property
    def _anchor_index(self) -> int:
        return int(np.abs(self.grid.frames - self._anchor).argmin())


def _hinged(before: Array, Q0: Array, moving: dict[int, Array], after: Array, count: int) -> Array:
    """`Departure.change` with one angle at most, as a sum of a few matrices times their weights."""
    terms, weights = np.zeros((len(moving) + 2, 4, 4)), np.zeros((len(moving) + 2, count))
    terms[0], weights[0] = np.eye(4), 1.0
    for row, (component, values) in enumerate(moving.items(), 1):
        if component < 3:
            terms[row, :3, 3], weights[row] = Q0[component], values
        else:  # the angle is the last
            i, j = (component + 1) % 3, (component + 2) % 3
            terms[0, i, i] = terms[0, j, j] = 0.0
            terms[row, i, i] = terms[row, j, j] = terms[-1, j, i] = 1.0
            terms[-1, i, j] = -1.0
            np.cos(values, out=weights[row])
            np.sin(values, out=weights[-1])
    summed = (before @ terms @ after).reshape(-1, 16).T @ weights
    return summed.reshape(4, 4, count).transpose(2, 0, 1)
