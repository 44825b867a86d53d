"""A measure's values through time."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Series:
    times: np.ndarray
    values: np.ndarray  # a row for each time
    columns: tuple[str, ...]
    unit: str
    notes: tuple[str, ...] = ()

    def labels(self, name: str) -> list[str]:
        return [f"{name} {column}".strip() for column in self.columns]

    def in_degrees(self) -> "Series":
        if not self.unit.startswith("rad"):
            return self
        return replace(
            self, values=np.degrees(self.values), unit=self.unit.replace("rad", "deg", 1)
        )

    def statistics(self) -> np.ndarray:
        """For each column: the minimum, the maximum, and the root of the mean square over time."""
        weights = np.convolve(np.diff(self.times), [1.0, 1.0]) if len(self.times) > 1 else None
        rms = np.sqrt(np.average(self.values**2, axis=0, weights=weights))
        return np.column_stack([self.values.min(axis=0), self.values.max(axis=0), rms])


def with_magnitude(vectors: np.ndarray) -> np.ndarray:
    return np.column_stack([vectors, np.linalg.norm(vectors, axis=1)])
