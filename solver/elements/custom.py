"""Force laws that users write in Python. A file holds only a law's name, never its code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..compiler.inputs import floats
from ..compiler.scalars import clip, maximum, minimum, select
from ..dynamics.forces import WRENCH_REPORTS, Forces
from ..dynamics.instant import Instant
from ..dynamics.kinematics import Site
from ..errors import TrunnionError
from ..spatial.frames import frame_at
from ..spatial.values import GROUND, Vector
from .base import Element
from .planner import Planner

__all__ = ["CustomForce", "PointState", "clip", "maximum", "minimum", "register_force", "select"]

_functions: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True, eq=False)
class PointState:
    """Of a point of a body, in the world's axes. `rotation` is the body's, from the rest pose."""

    position: np.ndarray
    rotation: np.ndarray
    velocity: np.ndarray
    angular_velocity: np.ndarray


def register_force(name: str, function: Callable[..., Any]) -> None:
    """`function(time, point, reaction, *parameters)` returns a force, or a force and a torque.

    `point` and `reaction` are the PointStates of the two bodies. The function is called once, on
    symbols, so it cannot branch on a value: it uses `select`, `minimum`, `maximum` and `clip`.
    """
    if not isinstance(name, str) or not name or not callable(function):
        raise TrunnionError("A force law needs a name and a function")
    _functions[name] = function


@dataclass(frozen=True)
class CustomForce(Element):
    """Acts at a point of `body`, by the function that `register_force` knows as `law`."""

    law: str
    body: str
    point: Vector
    reaction: str = GROUND
    parameters: tuple[float, ...] = ()

    runs_user_code = True

    def plan(self, planner: Planner) -> None:
        X_WF = frame_at(self.point)
        planner.add(
            _UserLaw(self.law, self.name, _functions.get(self.law)),
            (planner.site(self.reaction, X_WF), planner.site(self.body, X_WF)),
            floats(*self.parameters),
            planner.report(self.name, *WRENCH_REPORTS),
        )


@dataclass(frozen=True)
class _UserLaw:
    """Without its function, a stored motion can still be played."""

    name: str
    owner: str = field(compare=False)
    function: Callable[..., Any] | None

    def __call__(
        self,
        instant: Instant,
        forces: Forces,
        ends: tuple[Site, Site],
        parameters: tuple[float, ...],
        reports: tuple[int, ...],
    ) -> None:
        if self.function is None:
            raise self._refusal("is not registered. Run the script that registers it")
        pair, time = instant.between(*ends), instant.time.value
        states = [
            PointState(*map(np.array, (each.p, each.R, each.v, each.w)))
            for each in (pair.b, pair.a)
        ]
        try:
            result = np.array(self.function(time, *states, *parameters), dtype=object) + 0.0
        except Exception as error:
            hint = (
                ". Use select, minimum, maximum or clip to compare" if "Node" in str(error) else ""
            )
            raise self._refusal(f"failed: {type(error).__name__}: {error}{hint}") from error
        if result.shape not in ((3,), (2, 3)):
            raise self._refusal("must return a force of three numbers, or a force and a torque")
        wrench = np.concatenate([np.zeros(3), result] if result.ndim == 1 else result[::-1])
        forces.add_wrench(pair, wrench, reports)

    def _refusal(self, problem: str) -> TrunnionError:
        return TrunnionError(f"Force {self.owner!r}: its law {self.name!r} {problem}", [self.owner])
