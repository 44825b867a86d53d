"""The solve for the rows' multipliers, unrolled so that each of their zeros costs nothing."""

from abc import ABC, abstractmethod
from itertools import accumulate, combinations_with_replacement
from typing import Any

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
    """No fewer operations than `factorised` takes."""
    return min(BandFactors.size(rows), FrontFactors.size(rows))


def factorised(rows: list[Sparse], weights: Any, enforced: list[Scalar]) -> "Factors":
    kind = FrontFactors if FrontFactors.size(rows) < BandFactors.size(rows) else BandFactors
    return kind(rows, weights, enforced)


class Factors(ABC):
    """L D Lᵀ = A W Aᵀ, for the rows of A that are enforced and a diagonal W."""

    pivots: list[Scalar]
    inverses: Sparse  # of the pivots, or 0 for a row that is not enforced

    @abstractmethod
    def reduced(self, misses: list[Scalar]) -> Sparse:
        """L⁻¹ times them."""

    @abstractmethod
    def change_for(self, reduced: Sparse) -> Sparse:
        """The rest of `least_change`."""

    def least_change(self, misses: list[Scalar]) -> Sparse:
        """The x of least xᵀ W⁻¹ x for which A x is the misses."""
        return self.change_for(self.reduced(misses))


class BandFactors(Factors):
    """For rows that each share columns with only a few before them."""

    @staticmethod
    def size(rows: list[Sparse]) -> int:
        counts = list(accumulate(map(bool, rows), initial=0))
        bands = (counts[index + 1] - counts[n] for index, n in enumerate(first_neighbours(rows)))
        return sum(band * (2 * len(row) + band) for band, row in zip(bands, rows, strict=True))

    def __init__(self, rows: list[Sparse], weights: Any, enforced: list[Scalar]) -> None:
        weighted = [
            {column: each * weights[column] for column, each in row.items()} for row in rows
        ]
        self._weighted = weighted
        self._lower: list[Sparse] = []
        self.inverses, self.pivots = {}, []
        for index, first in enumerate(first_neighbours(rows)):
            scaled: Sparse = {}
            for other in range(first, index):
                entry = dot(rows[index], weighted[other]) - dot(self._lower[other], scaled)
                if not is_zero(entry):
                    scaled[other] = entry
            self._lower.append(
                {other: each * self.inverses[other] for other, each in scaled.items()}
            )
            self.pivots.append(dot(rows[index], weighted[index]) - dot(self._lower[-1], scaled))
            self.inverses[index] = select(enforced[index], divide(1.0, self.pivots[-1]), 0.0)

    def reduced(self, misses: list[Scalar]) -> Sparse:
        reduced: Sparse = {}
        for index, miss in enumerate(misses):
            reduced[index] = miss - dot(self._lower[index], reduced)
        return reduced

    def change_for(self, reduced: Sparse) -> Sparse:
        multipliers = [each * self.inverses[index] for index, each in reduced.items()]
        change: Sparse = {}
        for index in reversed(range(len(reduced))):
            for other, each in self._lower[index].items():
                multipliers[other] = multipliers[other] - each * multipliers[index]
            for column, each in self._weighted[index].items():
                change[column] = each * multipliers[index] + change.get(column, 0.0)
        return change


class FrontFactors(Factors):
    """For many rows that share a few columns, as a walker's legs share its body and its crank.

    Each row in turn is taken out of W, which need only be kept for the columns of rows to come.
    """

    @staticmethod
    def _fronts(rows: list[Sparse]) -> list[tuple[int, list[int]]]:
        """The rows in an order that keeps few columns open, each with those that stay so."""
        order = sorted(range(len(rows)), key=lambda index: max(rows[index], default=-1))
        lasts = {column: index for index in order for column in rows[index]}
        fronts: list[tuple[int, list[int]]] = []
        front: list[int] = []
        for index in order:
            front = [each for each in dict.fromkeys([*front, *rows[index]]) if lasts[each] != index]
            fronts.append((index, front))
        return fronts

    @classmethod
    def size(cls, rows: list[Sparse]) -> int:
        sizes = ((len(rows[index]), len(front)) for index, front in cls._fronts(rows))
        return sum((2 * own + front) * (front + 3) for own, front in sizes)

    def __init__(self, rows: list[Sparse], weights: Any, enforced: list[Scalar]) -> None:
        self._rows, self._weights = rows, weights
        self._gains: dict[int, Sparse] = {}  # by row, in their order
        self.inverses, self.pivots = {}, [0.0] * len(rows)
        left: dict[int, Sparse] = {}
        for index, front in self._fronts(rows):
            left |= {each: {each: weights[each]} for each in rows[index] if each not in left}
            image = {column: dot(rows[index], entries) for column, entries in left.items()}
            self.pivots[index] = dot(rows[index], image)
            inverse = select(enforced[index], divide(1.0, self.pivots[index]), 0.0)
            gains = {column: image[column] * inverse for column in front}
            self.inverses[index], self._gains[index] = inverse, gains
            before, left = left, {column: {} for column in front}
            for i, j in combinations_with_replacement(front, 2):
                left[i][j] = left[j][i] = before[i].get(j, 0.0) - gains[i] * image[j]

    def reduced(self, misses: list[Scalar]) -> Sparse:
        so_far: Sparse = {}
        reduced = {}
        for index, gains in self._gains.items():
            reduced[index] = miss = misses[index] - dot(self._rows[index], so_far)
            so_far |= {each: so_far.get(each, 0.0) + gain * miss for each, gain in gains.items()}
        return reduced

    def change_for(self, reduced: Sparse) -> Sparse:
        pushes: Sparse = {}
        for index, gains in reversed(self._gains.items()):
            multiplier = reduced[index] * self.inverses[index] - dot(gains, pushes)
            for column, each in self._rows[index].items():
                pushes[column] = pushes.get(column, 0.0) + each * multiplier
        return {column: each * self._weights[column] for column, each in pushes.items()}
