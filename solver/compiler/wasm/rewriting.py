"""Readies a script for compiling: finds what is fixed, and has `pairing` rewrite the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..background import pause
from .engine import tool
from .pairing import ROWS_AT_ONCE, Pairing, pair_twins
from .registers import Code, mark_fixed
from .script import ADD, SUBTRACT, WIDTH, Script
from .twins import LONGEST_RUN, note_users

# In rows:
ALIKE = 16  # runs are tried as twins if they begin with so many of the same form
AROUND = 4  # on either side of one, that make its surroundings
NEAR = 4  # how far back an operand's maker counts as part of a row's form
MOST_WRITTEN = 6  # for one
_CARRIED = ("mates", "is_second", "sources", "is_parted")  # from a kernel to those that follow it
_FRESH = ("makers", "first_users", "last_users", "joined_to", "spreads")


def fixed_addresses(work: Code, script: Script, constant: range) -> np.ndarray:
    """For each address, whether its value is the same at every call."""
    work.is_fixed[0] = work.is_fixed[constant.start : constant.stop] = 1
    work.is_fixed[script.first : work.first_value] = 1
    for table in script.kernels.values():
        work.code[: table.size], work.count = table.ravel(), table.size
        work.call(mark_fixed)
    return work.is_fixed > 0


def prepared_rows(table: np.ndarray, script: Script, is_fixed: np.ndarray) -> np.ndarray:
    return np.asarray(is_fixed[table[:, 1]] & (table[:, 1] >= script.first))


def with_pairs(script: Script, constant: range) -> Script:
    """The addresses past the old end are those of pairs."""
    rows = 1 + max(map(len, script.kernels.values()))
    by_address = ("is_fixed", "joins", "trials", "tried_with", *_CARRIED, *_FRESH)
    shapes = dict.fromkeys(by_address, (script.end,))
    shapes |= dict.fromkeys(("is_done", "look_alikes", "surroundings", "resumes"), (rows,))
    shapes |= dict.fromkeys(("code", "next_users"), (WIDTH * rows,))
    shapes["written"] = (WIDTH * MOST_WRITTEN * min(rows, 2 * (ROWS_AT_ONCE + LONGEST_RUN)),)
    work = tool(Pairing, (mark_fixed, note_users, pair_twins), shapes)
    work.first_value, work.end = script.first + len(script.constants), script.end
    is_fixed, kernels = fixed_addresses(work, script, constant), dict(script.kernels)
    for family in script.families:
        carried: dict[str, np.ndarray] = {}
        for name in family:
            for field in (*_CARRIED, *_FRESH):
                getattr(work, field)[:] = carried.get(field, 0)
            is_prepared = prepared_rows(table := kernels[name], script, is_fixed)
            kernels[name] = np.vstack([table[is_prepared], *_paired(work, table[~is_prepared])])
            carried = carried or {field: getattr(work, field).copy() for field in _CARRIED}
    return replace(script, kernels=kernels, end=work.end)


def _paired(work: Pairing, table: np.ndarray) -> Iterator[np.ndarray]:
    pause()
    work.stop, forms = 1 + len(table), _forms(table, work.is_fixed)
    work.code[:WIDTH], work.code[WIDTH:][: table.size] = 0, table.ravel()
    work.is_done[:] = work.resumes[:] = 0
    work.look_alikes[1 : work.stop] = _next_equal(_hashes(forms, 0, ALIKE))
    work.surroundings[1 : work.stop] = _hashes(forms, -AROUND, AROUND + 1) >> 32
    work.distance = 0
    work.call(note_users)
    for start in range(1, work.stop, ROWS_AT_ONCE):
        pause()
        work.start, work.written_count = start, 0
        work.call(pair_twins)
        yield work.written[: work.written_count].reshape(-1, WIDTH).copy()


def _forms(table: np.ndarray, is_fixed: np.ndarray) -> np.ndarray:
    """A number for each row, which twins share: its kind, and where its operands come from."""
    rows, operands = np.arange(len(table)), np.abs(table[:, 2:4]).T
    makers = np.full(len(is_fixed), -NEAR)
    makers[table[:, 1]] = rows
    a, b = np.clip(rows - makers[operands], 0, NEAR) + is_fixed[operands]
    kinds = np.where(table[:, 0] == SUBTRACT, ADD, table[:, 0])
    return np.asarray(kinds + 32 * (np.minimum(a, b) + 16 * np.maximum(a, b)))


def _hashes(forms: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Of the forms in a window that goes with each row."""
    padded, hashes = np.pad(forms, (-start, stop)), np.zeros(len(forms), dtype=np.int64)
    for step in range(stop - start):
        hashes = (hashes + padded[step:][: len(forms)]) * 0x2545F4914F6CDD1D
    return hashes


def _next_equal(hashes: np.ndarray) -> np.ndarray:
    """Counted from 1."""
    order = np.argsort(hashes, kind="stable")
    is_equal = hashes[order[1:]] == hashes[order[:-1]]
    following = np.zeros(len(hashes), dtype=int)
    following[order[:-1][is_equal]] = order[1:][is_equal] + 1
    return following
