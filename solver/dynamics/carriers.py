"""The solve for loops that ride on a moving body, as a car's wishbones and a walker's legs do.

Every row reaches the speeds of that carrier, which would make their system dense. Without those
speeds it falls into small blocks, so they are solved for apart, by Woodbury's identity.
"""

from collections import Counter
from itertools import combinations_with_replacement
from typing import Any

from ..compiler.scalars import Scalar, divide, is_zero
from .multipliers import Sparse, dot, factorised

SHARED_BY = 8  # rows: a speed that fewer reach is cheaper to leave among the rest


def carriers_of(rows: list[Sparse], jacobian: list[Sparse]) -> set[int]:
    """Speeds that move none of the gaps, so that the rows are as independent without them."""
    counts, moving = Counter(speed for row in rows for speed in row), set[int]().union(*jacobian)
    found = {speed for speed, count in counts.items() if count >= SHARED_BY} - moving
    return found if 2 * len(found) <= len(rows) else set()


def least_change(
    rows: list[Sparse],
    weights: Any,
    enforced: list[Scalar],
    misses: list[Scalar],
    carriers: set[int],
) -> Sparse:
    """As `Factors.least_change`."""
    own = [{speed: each for speed, each in row.items() if speed not in carriers} for row in rows]
    factors = factorised(own, weights, enforced)
    left = factors.reduced(misses)
    reaches: list[Sparse] = [{} for _ in rows]  # what the carriers' columns reduce to
    for speed in sorted(carriers):
        for index, each in factors.reduced([row.get(speed, 0.0) for row in rows]).items():
            reaches[index] |= {} if is_zero(each) else {speed: each}
    system = {speed: {speed: divide(1.0, weights[speed])} for speed in sorted(carriers)}
    wanted: Sparse = dict.fromkeys(carriers, 0.0)
    for index, reach in enumerate(reaches):
        scaled = {speed: each * factors.inverses[index] for speed, each in reach.items()}
        for i, j in combinations_with_replacement(reach, 2):
            system[i][j] = system[i].get(j, 0.0) + scaled[i] * reach[j]
        wanted |= {speed: wanted[speed] + each * left[index] for speed, each in scaled.items()}
    change = _solved(system, wanted)
    left = {index: miss - dot(reaches[index], change) for index, miss in left.items()}
    return factors.change_for(left) | change


def _solved(upper: dict[int, Sparse], right: Sparse) -> Sparse:
    """Given the upper half of a positive definite matrix. It overwrites both."""
    gains: dict[int, Sparse] = {}
    for i, row in upper.items():
        inverse = divide(1.0, row.pop(i))
        gains[i] = {j: each * inverse for j, each in row.items()}
        for j, k in combinations_with_replacement(sorted(row), 2):
            upper[j][k] = upper[j].get(k, 0.0) - gains[i][j] * row[k]
        right |= {j: right[j] - gain * right[i] for j, gain in gains[i].items()}
        right[i] = right[i] * inverse
    for i in reversed(upper):
        right[i] = right[i] - dot(gains[i], right)
    return right
