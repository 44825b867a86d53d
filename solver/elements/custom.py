"""Force laws that users write in Python. A file holds only a law's name, never its code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..compiler.scalars import Scalar, clip, maximum, minimum, select
from ..dynamics.kinematics import Frame
from ..errors import TrunnionError
from ..mechanism.description import CustomForce

__all__ = ["PointState", "clip", "maximum", "minimum", "register_force", "select"]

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
class Law:
    """Without its function, a stored motion can still be played."""

    name: str
    owner: str = field(compare=False)
    function: Callable[..., Any] | None

    def __call__(
        self, time: Scalar, point: Frame, reaction: Frame, parameters: tuple[Scalar, ...]
    ) -> np.ndarray:
        """The torque and then the force."""
        if self.function is None:
            raise self._refusal("is not registered. Run the script that registers it")
        states = [
            PointState(*map(np.array, (each.p, each.R, each.v, each.w)))
            for each in (point, reaction)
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
        return np.concatenate([np.zeros(3), result] if result.ndim == 1 else result[::-1])

    def _refusal(self, problem: str) -> TrunnionError:
        return TrunnionError(f"Force {self.owner!r}: its law {self.name!r} {problem}", [self.owner])


def law_of(force: CustomForce) -> Law:
    return Law(force.law, force.name, _functions.get(force.law))
