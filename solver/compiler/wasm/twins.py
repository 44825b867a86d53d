"""Finds twins: two runs of like instructions, such as a car's left and right wheels make.

These are routines. Twins that do not need each other's results can share the two lanes of one run.
The search only estimates what that saves, so a poor choice costs time and never accuracy.
"""

from __future__ import annotations

from ..routines import Indices
from .registers import Code
from .script import ADD, DIVIDE, SQRT, SUBTRACT, WIDTH

LONGEST_RUN = 2000
LOOK_ALIKES, USERS = 4, 3  # how many of each kind of candidate are tried
# Roughly in bytes of machine code. They were fitted to a car, a walker, chains and ladders.
SAVED = 8  # by one pair of instructions
TO_SPREAD, TO_JOIN, TO_PART = 4, 16, 3  # to put a value in both lanes or beside another, or out
UNLIKE_ENDS = 12  # for a pair whose two values are last used in unlike code
LEAST_FRESH = 100  # the saving of a run that begins new pairs, which may need parting again
HOPELESS = 100  # a run is given up once it is this far behind its best


class Twins(Code):
    """Rows are counted from 1, so that 0 is none. A run's twin comes later in the code."""

    stop: int  # one past the last row
    next_users: Indices  # beside each address in `code`
    resumes: Indices  # by distance: before this row, no run with a twin that far away pays
    # By row:
    is_done: Indices
    look_alikes: Indices  # the next row at which code of the same form begins
    surroundings: Indices  # a hash of the form of the code around it
    # By address:
    makers: Indices
    first_users: Indices
    last_users: Indices
    mates: Indices  # the value that was worked out with it, in one pair
    is_second: Indices  # of that pair
    is_parted: Indices  # from it
    joined_to: Indices  # the second of the last pair that it was put in later
    spreads: Indices  # the pair that holds it twice
    trials: Indices  # the last trial that paired it, and with what
    tried_with: Indices
    trial: int
    way: int  # in that trial: 1 if the first run takes the first lane, -1 if its twin does, or 0

    # The best run that has been found:
    twin: int
    length: int
    saving: int
    is_swapped: bool  # the twin takes the first lane
    distance: int  # to the last twin


def note_users(work: Twins) -> None:
    code = work.code
    for row in range(work.stop - 1, 0, -1):
        at = WIDTH * row
        work.makers[code[at + 1]] = row if code[at + 1] >= work.first_value else 0
        for slot in range(at + 2, at + WIDTH):
            work.next_users[slot] = work.first_users[abs(code[slot])]
            if work.next_users[slot] == 0:
                work.last_users[abs(code[slot])] = row
        for slot in range(at + 2, at + WIDTH):
            work.first_users[abs(code[slot])] = row


def find_twin(work: Twins, row: int) -> None:
    """Of the run that begins at this row, when all before it are done."""
    work.twin, work.saving = 0, 0
    if not can_pair(work.code[WIDTH * row]):
        return
    _try(work, row, row + work.distance)
    for slot in range(WIDTH * row + 2, WIDTH * row + 4):
        mate = work.mates[abs(work.code[slot])]
        user = _first_user(work, mate) if mate > 0 else 0
        for _ in range(USERS):
            _try(work, row, user)
            user = _next_user(work, user, mate)
    other = row
    for _ in range(LOOK_ALIKES):
        other = work.look_alikes[other]
        _try(work, row, other)
    if work.twin > 0:
        work.distance = work.twin - row
    work.trial += 1  # so that no pair of a trial counts as made


def can_pair(kind: int) -> bool:
    return kind <= SUBTRACT or DIVIDE <= kind <= SQRT


def is_crossed(work: Twins, at: int, other: int) -> bool:
    """Whether the first operand of one instruction goes with the second of the other."""
    if work.code[at] > SUBTRACT:
        return False
    a, b, c, d = work.code[at + 2], work.code[at + 3], work.code[other + 2], work.code[other + 3]
    straight = _cost(work, a, c) + _cost(work, b, d)
    return straight > 0 and _cost(work, a, d) + _cost(work, b, c) < straight


def _first_user(work: Twins, address: int) -> int:
    while work.is_done[work.first_users[address]] > 0:
        work.first_users[address] = _next_user(work, work.first_users[address], address)
    return work.first_users[address]


def _next_user(work: Twins, row: int, address: int) -> int:
    for slot in range(WIDTH * row + 2, WIDTH * row + WIDTH):
        if abs(work.code[slot]) == address:
            return work.next_users[slot]
    return 0


def _try(work: Twins, row: int, twin: int) -> None:
    """Keeps the run from these two rows on, as far as it pays, if it is the best so far."""
    distance = twin - row
    if not row < twin < work.stop or twin == work.twin or work.resumes[distance] > row:
        return
    work.trial += 1
    work.way = 0
    saving, best, worst, length = 0, 0, 0, 0
    for own in range(row, row + min(distance, work.stop - twin, LONGEST_RUN)):
        if saving < best - HOPELESS or not _go_together(work, own, row, twin):
            break
        if can_pair(work.code[WIDTH * own]):
            saving += SAVED - _pair_on_trial(work, WIDTH * own, WIDTH * (own + distance))
            if saving > best:
                best, length = saving, own - row + 1
            if saving < worst:
                worst, work.resumes[distance] = saving, own + 1
    if best <= (LEAST_FRESH if work.way == 0 else 0):
        work.resumes[distance] = max(work.resumes[distance], row + length)
    elif best > work.saving:
        work.twin, work.length, work.saving, work.is_swapped = twin, length, best, work.way < 0


def _go_together(work: Twins, own: int, row: int, twin: int) -> bool:
    """The twin's instruction may need only what is done, and the twin's own results."""
    other = own + twin - row
    if _family(work.code[WIDTH * own]) != _family(work.code[WIDTH * other]):
        return False
    for slot in range(WIDTH * other + 2, WIDTH * other + WIDTH):
        maker = work.makers[abs(work.code[slot])]
        if row <= maker < twin and work.is_done[maker] == 0:
            return False
    return work.is_done[own] + work.is_done[other] == 0


def _family(kind: int) -> int:
    return ADD if kind == SUBTRACT else kind


def _pair_on_trial(work: Twins, at: int, other: int) -> int:
    """Returns the cost."""
    code, crossed = work.code, 1 if is_crossed(work, at, other) else 0
    cost = _join_on_trial(work, abs(code[at + 2]), abs(code[other + 2 + crossed]))
    cost += _join_on_trial(work, abs(code[at + 3]), abs(code[other + 3 - crossed]))
    x, y = code[at + 1], code[other + 1]
    work.trials[x], work.tried_with[x] = work.trial, y
    end, other_end = work.last_users[x], work.last_users[y]
    is_alike = end != other_end and work.surroundings[end] == work.surroundings[other_end]
    return cost if is_alike else cost + UNLIKE_ENDS


def _join_on_trial(work: Twins, a: int, b: int) -> int:
    """Returns the cost. The first pair that a run uses settles which way round it goes."""
    cost = _cost(work, a, b)
    if a > 0 and work.mates[a] == b:
        way = 1 - 2 * work.is_second[a]
        work.way = way if work.way == 0 else work.way
        if way != work.way and work.trials[a] != work.trial:
            cost += TO_JOIN + TO_PART
    work.trials[a], work.tried_with[a] = work.trial, b
    return cost


def _cost(work: Twins, a: int, b: int) -> int:
    """Of having two values in one pair."""
    if work.trials[a] == work.trial and work.tried_with[a] == b:
        return 0
    if work.mates[a] == b or work.joined_to[a] == b or work.is_fixed[a] * work.is_fixed[b] > 0:
        return 0
    if a == b:
        return 0 if work.spreads[a] > 0 else TO_SPREAD + _parting_cost(work, a)
    return TO_JOIN + _parting_cost(work, a) + _parting_cost(work, b)


def _parting_cost(work: Twins, address: int) -> int:
    return TO_PART * work.is_second[address] * (1 - work.is_parted[address])
