"""What an element is, and what it may ask for."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol, Self, TypeVarTuple

import numpy as np

from ..dynamics.forces import Forces
from ..dynamics.gauges import Gauge
from ..dynamics.instant import Instant
from ..dynamics.kinematics import Site
from ..dynamics.model import CoordinateKey
from ..dynamics.signals import SignalSource
from ..multibody.coordinates import CoordinateName
from ..multibody.items import Item, Multibody
from ..spatial.values import Signal, Vector

Arguments = TypeVarTuple("Arguments")


class Planner(Protocol):
    """Gives an element its places in the model. Points and frames are those of the rest pose."""

    @property
    def mechanism(self) -> Multibody: ...

    typical_mass: float

    def add(
        self, law: Callable[[Instant, Forces, *Arguments], None], *arguments: *Arguments
    ) -> None:
        """A force law. It is traced once, with each float in its arguments as a symbol."""

    def constrain(self, owner: "Element", law: Callable[..., Gauge], *arguments: Any) -> None:
        """Holds `law(instant, *arguments)`, which has no unit, at zero."""

    def site(self, body: str, X_WF: np.ndarray) -> Site:
        """A frame fixed in a body."""

    def point(self, body: str, point: Vector) -> Site:
        """Likewise, where the axes do not matter."""

    def coordinate(self, name: CoordinateName) -> CoordinateKey:
        """One that the element acts on."""

    def unit(self, name: CoordinateName) -> float:
        """What counts as one along a coordinate: a radian, or the mechanism's size."""

    def signal(self, signal: Signal, owner: str) -> SignalSource: ...

    def auxiliary(self, unit: float, *name: str) -> int:
        """A state that is integrated from zero. Each step's error is held to 1/1000 of the unit.

        Stored motion knows it by its `name`, which therefore never changes.
        """

    def discrete(self, *name: str) -> int:
        """A state that starts at zero, and changes only between steps. It is named likewise."""

    def guard(self, owner: str, problem: str) -> int:
        """A reason to stop the run. The problem ends a sentence that begins "At 1.5 s, "."""

    def report(self, owner: str, *quantities: str) -> tuple[int, ...]:
        """Results that `Sample.report` gives by name."""


class Element(Item):
    """An item that acts on the motion. A kind is a frozen dataclass with a list in `Mechanism`."""

    is_measurable = False  # expressions may read its reports
    runs_user_code = False  # which may call Blender, and so must stay on the main thread

    def plan(self, planner: Planner) -> None:
        """Asks for what its law needs, and adds the law."""

    def restarted(self, state: Callable[..., float]) -> Self:
        """Set to start where a run left it. `state(*name)` is the value of one of its states."""
        return self

    @staticmethod
    def start_notes(reported: Callable[[], dict[tuple[str, str], float]]) -> list[str]:
        """What the user should know of how all of this kind start, by the reports there."""
        return []

    def run_notes(self, motion: Any) -> Iterator[str]:
        """What the user should know of how it fared in a `Motion`."""
        yield from ()
