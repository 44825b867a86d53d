"""Rewrites a kernel so that `twins` run side by side. These are routines.

Each lane does the very arithmetic of its instruction, so the results are the interpreter's. The
second lane may hold minus its value, which lets a sum pair with a difference.
"""

from __future__ import annotations

from ..routines import Indices
from .registers import FIRST, FLIP, JOIN, MINUS_SECOND, PAIRED, SECOND, SPREAD
from .script import ADD, SQRT, SUBTRACT, WIDTH
from .twins import Twins, can_pair, find_twin, is_crossed

ROWS_AT_ONCE = 10_000


class Pairing(Twins):
    """A pair has an address past the script's. It is negated if its second lane is."""

    # By address:
    sources: Indices  # the pair that it was worked out in
    joins: Indices  # the pair of it and `joined_to`

    start: int
    written: Indices
    written_count: int
    end: int  # of the addresses


def pair_twins(work: Pairing) -> None:
    """From the row `start` on, for a few milliseconds."""
    for row in range(work.start, min(work.start + ROWS_AT_ONCE, work.stop)):
        if work.is_done[row] == 0:
            find_twin(work, row)
            if work.twin > 0:
                _write_twins(work, row)
            else:
                _write_single(work, row)


def _write_twins(work: Pairing, start: int) -> None:
    """What cannot be paired goes in whole stretches, since a query's copies must stay with it."""
    behind = start
    for row in range(start, start + work.length):
        if not can_pair(work.code[WIDTH * row]):
            _write_single(work, row)
            continue
        for single in range(behind, row):
            _write_single(work, single + work.distance)
        behind = row + 1
        if work.is_swapped:
            _write_pair(work, row + work.distance, row)
        else:
            _write_pair(work, row, row + work.distance)


def _write_single(work: Pairing, row: int) -> None:
    code, at = work.code, WIDTH * row
    for slot in range(at + 2, at + WIDTH):
        _part(work, abs(code[slot]))
    _write(work, code[at], code[at + 1], code[at + 2], code[at + 3])
    work.written[work.written_count - 1] = code[at + 4]
    work.is_done[row] = 1


def _write_pair(work: Pairing, first: int, second: int) -> None:
    code, at, other = work.code, WIDTH * first, WIDTH * second
    kind, a, b, c, d = code[at], code[at + 2], code[at + 3], code[other + 2], code[other + 3]
    d = -d if code[other] == SUBTRACT else d
    if is_crossed(work, at, other):
        c, d = d, c
    # What the second lanes must hold, for the first row's instruction to serve the second too.
    c, d = c * _sign(a), (-d if kind == SUBTRACT else d) * _sign(b)
    left, right, is_sum = 0, 0, ADD <= kind <= SUBTRACT
    if kind == SQRT:
        left = _signed_pair(work, abs(a), c)
    elif not is_sum:
        left, right = _any_pair(work, abs(a), c), _any_pair(work, abs(b), d)
    elif work.is_fixed[a] == 0:  # a fixed operand is the one to flip, since that is prepared
        left = _any_pair(work, a, c)
        right = _signed_pair(work, b, d * _sign(left))
    else:
        right = _any_pair(work, b, d)
        left = _signed_pair(work, a, c * _sign(right)) * _sign(right)
    pair = _new(work, PAIRED + kind, abs(left) * _sign(a), abs(right) * _sign(b))
    pair *= _sign(left) * (1 if is_sum else _sign(right))
    x, y = code[at + 1], code[other + 1]
    work.mates[x], work.mates[y], work.is_second[y] = y, x, 1
    work.sources[x], work.sources[y] = pair, pair
    work.is_done[first], work.is_done[second] = 1, 1


def _any_pair(work: Pairing, x: int, y: int) -> int:
    """The pair of x and y, where y may be negated. It is negative if it holds x and -y."""
    if work.mates[x] == abs(y) and work.is_second[x] == 0:
        return work.sources[x] * _sign(y)
    if x == abs(y):
        return _spread(work, x) * _sign(y)
    if work.joined_to[x] != abs(y):
        _part(work, abs(y))
        work.joined_to[x] = abs(y)
        work.joins[x] = _new(work, JOIN, _spread(work, x), abs(y))
    return work.joins[x] * _sign(y)


def _signed_pair(work: Pairing, x: int, y: int) -> int:
    pair = _any_pair(work, x, y)
    return pair if pair > 0 else _new(work, FLIP, -pair, 0)


def _spread(work: Pairing, x: int) -> int:
    if work.spreads[x] == 0:
        _part(work, x)
        work.spreads[x] = _new(work, SPREAD, x, 0)
    return work.spreads[x]


def _part(work: Pairing, x: int) -> None:
    pair = work.sources[x]
    if pair != 0 and work.is_parted[x] == 0:
        kind = FIRST if work.is_second[x] == 0 else SECOND if pair > 0 else MINUS_SECOND
        _write(work, kind, x, abs(pair), 0)
        work.is_parted[x] = 1


def _new(work: Pairing, kind: int, a: int, b: int) -> int:
    _write(work, kind, work.end, a, b)
    work.end += 1
    return work.end - 1


def _write(work: Pairing, kind: int, target: int, a: int, b: int) -> None:
    row = work.written[work.written_count :]
    row[0], row[1], row[2], row[3], row[4] = kind, target, a, b, 0
    work.written_count += WIDTH


def _sign(number: int) -> int:
    return -1 if number < 0 else 1
