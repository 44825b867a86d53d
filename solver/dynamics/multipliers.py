"""The solve for the rows' multipliers, unrolled so that each of their zeros costs nothing."""

from ..compiler.scalars import Scalar, divide, is_zero, select

Sparse = dict[int, Scalar]


def dot(a: Sparse, b: Sparse) -> Scalar:
    return sum((each * b[column] for column, each in a.items() if column in b), 0.0)


def first_neighbours(rows: list[Sparse]) -> list[int]:
    """For each row, the first one with which it shares a column."""
    firsts: dict[int, int] = {}
    return [
        min((firsts.setdefault(column, index) for column in row), default=index)
        for index, row in enumerate(rows)
    ]


def unrolled_size(rows: list[Sparse]) -> int:
    """No fewer operations than `Factors` takes."""
    bands = (index - first + 1 for index, first in enumerate(first_neighbours(rows)))
    return sum(band * (2 * len(row) + band) for band, row in zip(bands, rows, strict=True))


class Factors:
    """L D Lᵀ = A W Aᵀ, for the rows of A that are enforced. `weighted` is A W."""

    def __init__(self, rows: list[Sparse], weighted: list[Sparse], enforced: list[Scalar]) -> None:
        self._weighted = weighted
        self._lower: list[Sparse] = []
        self._inverses: list[Scalar] = []
        self.pivots: list[Scalar] = []
        for index, first in enumerate(first_neighbours(rows)):
            scaled: Sparse = {}
            for other in range(first, index):
                entry = dot(rows[index], weighted[other]) - dot(self._lower[other], scaled)
                if not is_zero(entry):
                    scaled[other] = entry
            self._lower.append(
                {other: each * self._inverses[other] for other, each in scaled.items()}
            )
            self.pivots.append(dot(rows[index], weighted[index]) - dot(self._lower[-1], scaled))
            self._inverses.append(select(enforced[index], divide(1.0, self.pivots[-1]), 0.0))

    def least_change(self, misses: list[Scalar]) -> Sparse:
        """The x of least xᵀ W⁻¹ x for which A x is the misses."""
        reduced: Sparse = {}
        for index, miss in enumerate(misses):
            reduced[index] = miss - dot(self._lower[index], reduced)
        multipliers = [each * self._inverses[index] for index, each in reduced.items()]
        change: Sparse = {}
        for index in reversed(range(len(misses))):
            for other, each in self._lower[index].items():
                multipliers[other] = multipliers[other] - each * multipliers[index]
            for column, each in self._weighted[index].items():
                change[column] = each * multipliers[index] + change.get(column, 0.0)
        return change
