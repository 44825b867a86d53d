"""Looks for the road wheels in ever more forgiving ways, and says what is wrong if it finds none."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...errors import TrunnionError, listed
from ...geometry.mesh import Mesh
from ...geometry.shells import Shells, joined, shells_of
from ..axles import WheelShape
from .rounds import fitted_round, rounds_in, with_axles_cut, with_twins_merged
from .stands import road_wheels

MOST_FITTED = 60  # meshes: someone who selects a body and its wheels selects few


class NoWheelsError(TrunnionError):
    """More objects might hold the wheels that are missing."""


@dataclass(frozen=True, eq=False)
class Wheeled:
    shells: Shells
    wheels: list[WheelShape]
    whole: dict[WheelShape, int] = field(default_factory=dict)  # fitted to all of this mesh


def find_wheels(meshes: Sequence[Mesh], names: Sequence[str], is_seen: np.ndarray) -> Wheeled:
    """A mesh that is not seen may ride along, but the vehicle does not stand on it."""
    shells = joined([shells_of(each) for each in meshes])
    rounds = rounds_in(shells, names, is_seen[shells.sources])
    if wheels := road_wheels(rounds):
        return Wheeled(shells, wheels)
    for loosely in (False, True):
        cut = with_axles_cut(joined([shells_of(m, True) for m in meshes]) if loosely else shells)
        if wheels := road_wheels(rounds_in(cut, names, is_seen[cut.sources])):
            return Wheeled(cut, wheels)
    tried = np.flatnonzero(is_seen & ~np.isin(names, [each.name for each in rounds]))
    fits = ((fitted_round(names[each], meshes[each]), int(each)) for each in tried[:MOST_FITTED])
    whole = {shape: number for shape, number in fits if shape}
    if wheels := road_wheels(with_twins_merged([*rounds, *whole])):
        return Wheeled(shells, wheels, whole)
    raise _no_wheels(rounds, names)


def _no_wheels(rounds: list[WheelShape], names: Sequence[str]) -> NoWheelsError:
    largest = [each for each in rounds if each.radius > 0.6 * rounds[0].radius]
    holders = list(dict.fromkeys(each.name for each in largest))
    if not largest:
        return NoWheelsError(
            f"There are no upright, round wheels in {listed(names)}. Select the whole vehicle and"
            " stand it on its wheels. If they are fused to its body, separate them in Edit Mode",
            names,
        )
    centres = np.array([each.centre for each in largest])
    if len(largest) > 2 and np.ptp(centres[:, 2]) > 2.0 * largest[0].radius:
        advice = "Turn the vehicle so that it stands on them"
    else:
        advice = "Select the whole vehicle: it needs a pair on one axle, and a third wheel or more"
    count = "one wheel" if len(largest) == 1 else f"{len(largest)} wheels"
    return NoWheelsError(
        f"A car cannot stand on the {count} in {listed(holders)}. {advice}", holders
    )
