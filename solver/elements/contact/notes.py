"""The pieces that a walk has found to be near, which serve for several steps. These are routines.

Each note knows a gap that its pieces had at least. Until A has moved that far, it costs nothing.
"""

from ...compiler.routines import Floats, pause_if_slow
from . import pad as at
from .ground import point_against_ground
from .pressing import is_clear
from .triangles import (
    core_corner,
    gap_as_parted,
    may_touch,
    part,
    round_against_triangle,
    stays_parted,
    triangle_against_triangle,
)


def note(pad: Floats, index: Floats, own: int, other: int) -> None:
    """A triangle of A, or all of a round A, and a triangle of B; or a corner over the ground."""
    pause_if_slow()
    if pad[at.NOTED_END] == pad[at.NOTES_END]:  # so the next search must walk again
        plan_from_notes(pad, index, 0.0)
        pad[at.NOTED_END], pad[at.IS_NOTED] = pad[at.NOTES], 0.0
    place = int(pad[at.NOTED_END])
    pad[place + at.OWN], pad[place + at.OTHER] = own, other
    pad[place + at.GAP], pad[place + at.LEVEL] = 0.0, 0.0
    if own > 0 and pad[at.KIND] == at.MESH:
        if not may_touch(pad, own, other):
            return
        distance = part(pad, place, pad[at.WIDTH])
        if is_far(pad, distance):
            return
        pad[place + at.GAP] = distance - pad[at.REACH]
    pad[at.NOTED_END] += at.NOTE_WORDS


def is_far(pad: Floats, distance: float) -> bool:
    """Whether things that are at least this far apart need no note."""
    gap = distance - pad[at.REACH]
    if gap > pad[at.WIDTH] and gap < pad[at.UNNOTED]:
        pad[at.UNNOTED] = gap
    return gap > pad[at.WIDTH]


def plan_from_notes(pad: Floats, index: Floats, moved: float) -> None:
    """A has moved so far since the gaps were noted. The nearest pieces' notes are put first."""
    near_end, rest, near = int(pad[at.NOTES]), 1e20, 0.5 * pad[at.MARGIN]
    for place in range(near_end, int(pad[at.NOTED_END]), at.NOTE_WORDS):
        gap = pad[place + at.GAP] - moved
        if gap <= pad[at.MARGIN]:
            gap = _look_closer(pad, index, place)
        elif gap < pad[at.CLEAR]:
            pad[at.CLEAR] = gap
        pad[place + at.GAP] = gap
        if gap > near:
            rest = gap if gap < rest else rest
            continue
        for word in range(at.NOTE_WORDS if place > near_end else 0):
            pad[place + word], pad[near_end + word] = pad[near_end + word], pad[place + word]
        near_end += at.NOTE_WORDS
    pad[at.NEAR_END], pad[at.NOT_NEAR] = near_end, rest


def press_from_notes(pad: Floats, index: Floats, moved: float) -> None:
    """Within a step, where only what touches matters."""
    end = pad[at.NEAR_END] if moved < pad[at.NOT_NEAR] else pad[at.NOTED_END]
    for place in range(int(pad[at.NOTES]), int(end), at.NOTE_WORDS):
        if pad[place + at.GAP] <= moved:
            _look_closer(pad, index, place)


def _look_closer(pad: Floats, index: Floats, place: int) -> float:
    """Returns the gap."""
    pause_if_slow()
    if pad[place + at.LEVEL] != 0.0:
        gap = gap_as_parted(pad, place)
        if is_clear(pad, gap + pad[at.REACH]) or stays_parted(pad, place, gap):
            return gap
    return _visit(pad, index, place)


def _visit(pad: Floats, index: Floats, place: int) -> float:
    own, other = int(pad[place + at.OWN]), int(pad[place + at.OTHER])
    deepest, clear = pad[at.DEEPEST], pad[at.CLEAR]
    pad[at.DEEPEST], pad[at.CLEAR] = -1e20, 1e20
    if pad[at.KIND] != at.MESH:
        x, y, z = core_corner(pad, own, other)
        point_against_ground(pad, index, x, y, z, 1.0)
    elif own == 0:
        round_against_triangle(pad, other, pad[place + at.GAP] < 0.0)
    else:
        triangle_against_triangle(pad, place)
    gap = min(pad[at.CLEAR], -pad[at.DEEPEST])
    pad[at.DEEPEST], pad[at.CLEAR] = max(pad[at.DEEPEST], deepest), min(pad[at.CLEAR], clear)
    return gap
