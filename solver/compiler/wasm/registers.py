"""Turns instructions into wasm code, and plans its registers. These are routines.

Straight-line code runs as fast as the processor can fetch it, so what counts is its length. Knowing
the whole kernel, this plans the registers better than wasmtime would: never more than `REGISTERS`
locals are alive, and all else waits in globals, which take one instruction to reach.
"""

from __future__ import annotations

from ..routines import STAGE_END, Indices, Workspace
from .script import FETCH, LOCATE, QUERY, SIN, WIDTH

REGISTERS = 15
STORE = 19  # a kind of instruction: a copy to an address that is no value's
PAIRED = 20  # the kind of two instructions side by side is this far past that of one
SPREAD, JOIN, FLIP, FIRST, SECOND, MINUS_SECOND, KINDS_END = range(26, 33)  # see `pairing`
TAIL_WIDTH = 24
NEVER = 1 << 30
GET_LOCAL, SET_LOCAL, GET_GLOBAL, SET_GLOBAL = 0x20, 0x21, 0x23, 0x24
LOAD_FLOAT, STORE_FLOAT, INT_CONSTANT, NEGATE = 0x2B, 0x39, 0x41, 0x9A
OF_PAIRS, NEGATE_PAIR = 0xFD, 237


class Code(Workspace):
    code: Indices
    count: int  # of its numbers that are in use
    first_value: int
    is_fixed: Indices  # by address


class Plan(Code):
    """Globals and registers are counted from 1 here, so that 0 is none.

    A sine stands for the sines and cosines of two angles. Its target is the first of four globals.
    """

    first_pair: int  # from this address on, each has two floats
    next_uses: Indices  # beside each address in `code`: where the one after this is
    tails: Indices  # for each kind: a length, and the bytes that follow the operands
    # By address:
    upcoming: Indices
    homes: Indices  # the global that has it
    destinations: Indices  # the global that other kernels will look for it in
    is_borrowing: Indices
    places: Indices  # the register that has it
    # By register:
    holders: Indices
    dues: Indices

    spare: Indices  # by global: the next that is free again, of the same type
    first_spare: Indices  # for floats, and for pairs
    global_count: int
    written: Indices  # a byte in each
    length: int
    start: int
    stop: int


def mark_fixed(work: Code) -> None:
    """The values that follow from fixed ones alone."""
    code, is_fixed = work.code, work.is_fixed
    for at in range(0, work.count, WIDTH):
        if code[at + 1] >= work.first_value and not FETCH <= code[at] <= QUERY:
            both = is_fixed[abs(code[at + 2])] * is_fixed[abs(code[at + 3])]
            is_fixed[code[at + 1]] = both * is_fixed[abs(code[at + 4])]


def find_next_uses(work: Plan) -> None:
    code, next_uses, upcoming = work.code, work.next_uses, work.upcoming
    upcoming[:] = NEVER
    for at in range(work.count - WIDTH, -1, -WIDTH):
        if _gives_value(code[at]):
            next_uses[at + 1] = upcoming[code[at + 1]]
        for slot in range(at + 2, at + WIDTH):
            next_uses[slot] = upcoming[abs(code[slot])]
        for slot in range(at + 2, at + WIDTH):
            upcoming[abs(code[slot])] = at


def share_addresses(work: Plan) -> None:
    """Moves each value to an address that is no longer needed, so that they all stay in the cache.

    It is for a kernel that no other follows. `global_count` is then the number of addresses.
    """
    find_next_uses(work)
    code, homes, before = work.code, work.homes, work.first_value - 1
    for at in range(0, work.count, WIDTH):
        for slot in range(at + 2, at + WIDTH):
            address = abs(code[slot])
            if address > before:
                code[slot] = (before + homes[address]) * (1 if code[slot] > 0 else -1)
                if work.next_uses[slot] == NEVER:
                    _give_up(work, address)
        if code[at + 1] > before:
            code[at + 1] = before + _borrow(work, code[at + 1])


def write_function(work: Plan) -> None:
    """Of the instructions from `start` to `stop`."""
    code = work.code
    work.length = 0
    for at in range(work.start, work.stop, WIDTH):
        kind, target = code[at], code[at + 1]
        is_call = LOCATE <= kind < STORE
        for slot in range(at + 2, at if is_call else at + WIDTH):
            _hold_if_wanted_again(work, abs(code[slot]), at, work.next_uses[slot])
        if kind == STORE:
            _write(work, INT_CONSTANT, 0)
        for slot in range(at + 2, at + WIDTH):
            _push(work, code[slot])
        for slot in range(at + 2, at + WIDTH):
            _finish_with(work, abs(code[slot]), work.next_uses[slot])
        if is_call:
            _empty_registers(work)
        for place in range(work.tails[kind * TAIL_WIDTH]):
            _byte(work, work.tails[kind * TAIL_WIDTH + 1 + place])
        if kind == STORE:
            _access(work, STORE_FLOAT, target)
        elif kind == SIN:
            for result in range(target + 3, target - 1, -1):
                _write(work, SET_GLOBAL, result - 1)
        elif kind != QUERY:
            _keep(work, target, work.next_uses[at + 1])
    _empty_registers(work)


def _gives_value(kind: int) -> bool:
    return kind != STORE and kind != SIN and kind != QUERY


def _hold_if_wanted_again(work: Plan, address: int, now: int, due: int) -> None:
    if address >= STAGE_END and work.places[address] == 0 and due < NEVER:
        register = _register_before(work, due)
        if register > 0:
            _push(work, address)
            _hold(work, address, register, now)


def _keep(work: Plan, address: int, due: int) -> None:
    """The value on the stack."""
    home = work.destinations[address]
    register = _register_before(work, due) if due < NEVER else 0
    if register > 0:
        _hold(work, address, register, due)
        if home == 0:
            return
        _write(work, GET_LOCAL, _local(work, address, register))
    work.homes[address] = home
    _write(work, SET_GLOBAL, (home if home > 0 else _borrow(work, address)) - 1)


def _register_before(work: Plan, due: int) -> int:
    """A free one, or else that of the value which is needed last, if that is later than `due`."""
    latest = 0
    for register in range(1, REGISTERS + 1):
        if work.holders[register] == 0:
            return register
        if work.dues[register] > due:
            latest, due = register, work.dues[register]
    if latest > 0:
        _release(work, latest)
    return latest


def _hold(work: Plan, address: int, register: int, due: int) -> None:
    work.places[address], work.holders[register], work.dues[register] = register, address, due
    _write(work, SET_LOCAL, _local(work, address, register))


def _local(work: Plan, address: int, register: int) -> int:
    return register - 1 + (REGISTERS if address >= work.first_pair else 0)


def _release(work: Plan, register: int) -> None:
    address = work.holders[register]
    work.holders[register], work.places[address] = 0, 0
    if work.homes[address] == 0 and address >= work.first_value:
        _write(work, GET_LOCAL, _local(work, address, register))
        _write(work, SET_GLOBAL, _borrow(work, address) - 1)


def _empty_registers(work: Plan) -> None:
    for register in range(1, REGISTERS + 1):
        if work.holders[register] > 0:
            _release(work, register)


def _finish_with(work: Plan, address: int, due: int) -> None:
    register = work.places[address]
    work.dues[register] = due
    if due == NEVER:
        work.holders[register], work.places[address] = 0, 0
        _give_up(work, address)


def _borrow(work: Plan, address: int) -> int:
    kind = 1 if address >= work.first_pair else 0
    if work.first_spare[kind] > 0:
        work.homes[address] = work.first_spare[kind]
        work.first_spare[kind] = work.spare[work.homes[address]]
    else:
        work.global_count += 1
        work.homes[address] = work.global_count
    work.is_borrowing[address] = 1
    return work.homes[address]


def _give_up(work: Plan, address: int) -> None:
    if work.is_borrowing[address] > 0:
        work.is_borrowing[address], kind = 0, 1 if address >= work.first_pair else 0
        work.spare[work.homes[address]] = work.first_spare[kind]
        work.first_spare[kind] = work.homes[address]


def _push(work: Plan, operand: int) -> None:
    address = abs(operand)
    if work.places[address] > 0:
        _write(work, GET_LOCAL, _local(work, address, work.places[address]))
    elif work.homes[address] > 0:
        _write(work, GET_GLOBAL, work.homes[address] - 1)
    elif address > 0:
        _write(work, INT_CONSTANT, 0)
        _access(work, LOAD_FLOAT, address)
    if operand <= -work.first_pair:
        _write(work, OF_PAIRS, NEGATE_PAIR)
    elif operand < 0:
        _byte(work, NEGATE)


def _access(work: Plan, opcode: int, address: int) -> None:
    _byte(work, opcode)
    _write(work, 3, 8 * address)  # the alignment, and the offset


def _write(work: Plan, opcode: int, number: int) -> None:
    _byte(work, opcode)
    while number > 0x7F:
        _byte(work, 0x80 + number % 0x80)
        number //= 0x80
    _byte(work, number)


def _byte(work: Plan, value: int) -> None:
    work.written[work.length] = value
    work.length += 1
