"""A mechanism, and which object or bone each of its names stands for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...solver.errors import TrunnionError
from ...solver.mechanism.description import Mechanism
from ...solver.spatial.poses import product
from ..host.parts import Part


@dataclass(frozen=True, eq=False)
class Rig:
    mechanism: Mechanism
    bodies: dict[str, Part]
    rest: dict[str, np.ndarray]  # each body's world matrix, in Blender units
    elements: dict[str, Part]
    scale: float  # metres per Blender unit
    body_notes: dict[str, list[str]] = field(default_factory=dict)
    problems: tuple[TrunnionError, ...] = ()  # about what could not be read, and so is left out
    scales: dict[str, float] = field(default_factory=dict)  # of the bodies that have their own
    # By the body or element that takes their shape: objects that a quick reading cannot see whole.
    changing: dict[Part, list[Any]] = field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for each in self.body_notes.values() for note in each))

    def scale_of(self, body: str) -> float:
        return self.scales.get(body, self.scale)

    def world(self, name: str, displacements: np.ndarray) -> np.ndarray:
        """A body's world matrices, from its displacements in metres."""
        if self.scale != 1.0:
            displacements = displacements.copy(order="K")
            displacements[..., :3, 3] /= self.scale
        return product(displacements, self.rest[name])
