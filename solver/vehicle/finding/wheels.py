"""Looks for the road wheels in ever more forgiving ways, and says why if it finds none."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...errors import TrunnionError, listed
from ...geometry.mesh import SurfaceMesh
from ...geometry.sections import heights_at
from ...geometry.shells import Shells, joined, shells_of
from ...spatial.frames import frame, inverse, rotation_between, unit
from ...spatial.values import ZERO
from ..axles import WheelShape
from .rounds import balls_in, fitted_round, rounds_in, with_axles_cut, with_twins_merged
from .stands import road_wheels
from .tandems import plane_of, tandem_among

MOST_FITTED = 60  # meshes: someone who selects a body and its wheels selects few
UPRIGHT = 0.01  # rad: a two-wheeler that leans by less was meant to be upright


class NoWheelsError(TrunnionError):
    """More objects might hold the wheels that are missing."""


@dataclass(frozen=True, eq=False)
class Wheeled:
    shells: Shells
    wheels: list[WheelShape]
    whole: dict[WheelShape, int] = field(default_factory=dict)  # fitted to all of this mesh
    # From the world to where the vehicle is upright. The shells and the wheels are seen so.
    X_UW: np.ndarray = field(default_factory=lambda: np.eye(4))


def find_wheels(
    meshes: Sequence[SurfaceMesh], names: Sequence[str], is_seen: np.ndarray
) -> Wheeled:
    """A mesh that is not seen may ride along, but is the last to be tried as a wheel."""
    found = _found(meshes, names, is_seen)
    return _off_its_stand(found) if len(found.wheels) == 2 else found


def _off_its_stand(found: Wheeled) -> Wheeled:
    """A two-wheeler that leans is turned upright about the line that it stands on."""
    X = plane_of(*found.wheels)
    if abs(X[2, 1]) < UPRIGHT:
        return found
    R = rotation_between(X[:3, 1], unit(np.cross((0.0, 0.0, 1.0), X[:3, 0])), X[:3, 0])
    foot = X[:3, 3] - X[:3, 2] * np.mean([each.radius for each in found.wheels])
    D = frame(R, foot - R @ foot)
    moved = {w: replace(w, centre=R @ w.centre + D[:3, 3], axis=R @ w.axis) for w in found.wheels}
    whole = {moved[each]: number for each, number in found.whole.items() if each in moved}
    return Wheeled(found.shells.seen_from(inverse(D)), list(moved.values()), whole, D @ found.X_UW)


def _found(meshes: Sequence[SurfaceMesh], names: Sequence[str], is_seen: np.ndarray) -> Wheeled:
    shells = joined([shells_of(each) for each in meshes])
    rounds = rounds_in(shells, names, is_seen[shells.sources])
    if wheels := _standing(shells, rounds):
        return Wheeled(shells, wheels)
    for loosely in (False, True):
        cut = with_axles_cut(joined([shells_of(m, True) for m in meshes]) if loosely else shells)
        if wheels := _standing(cut, rounds_in(cut, names, is_seen[cut.sources])):
            return Wheeled(cut, wheels)
    tried = np.flatnonzero(is_seen & ~np.isin(names, [each.name for each in rounds]))
    fits = ((fitted_round(names[each], meshes[each]), int(each)) for each in tried[:MOST_FITTED])
    whole = {shape: number for shape, number in fits if shape}
    if wheels := _standing(shells, with_twins_merged([*rounds, *whole])):
        return Wheeled(shells, wheels, whole)
    if wheels := _standing(shells, balls_in(shells, names, is_seen[shells.sources])):
        return Wheeled(shells, wheels)
    if not is_seen.all():  # a wheel may have been hidden to get at something
        wheels = _standing(shells, rounds_in(shells, names, np.ones(len(shells), dtype=bool)))
        if any(is_seen[list(names).index(each.name)] for each in wheels):
            return Wheeled(shells, wheels)
    if tipped := _tipped(shells, names, is_seen, rounds):
        return tipped
    raise _no_wheels(rounds, names)


def _standing(shells: Shells, rounds: list[WheelShape]) -> list[WheelShape]:
    """None if they are knobs or pulleys, deep inside a body whose own wheels were not found."""
    wheels = road_wheels(rounds)
    largest = max((each.radius for each in wheels), default=0.0)
    # The covers of a motorcycle's engine may stand in pairs.
    wheels = tandem_among(shells, [e for e in rounds if e.radius > 1.5 * largest]) or wheels
    if not wheels:
        return []
    centres, radius = np.array([each.centre for each in wheels]), wheels[0].radius
    boxes = shells.boxes
    is_around = (boxes.low < centres.min(axis=0) - 3 * radius).all(axis=1)
    is_around &= (boxes.high > centres.max(axis=0) + 3 * radius).all(axis=1)
    around = np.flatnonzero(is_around & (np.diff(shells.triangle_starts) > 100))
    spreads = shells.moments(around).spreads
    short, long = np.linalg.eigvalsh(spreads[:, :2, :2]).T
    # A sky is as wide as it is long, and a landscape is far wider than it is high.
    if not ((short < 0.8 * long) & (short < 12.0 * spreads[:, 2, 2])).any():
        return wheels
    ground = shells.mesh(np.flatnonzero(boxes.sides[:, :2].min(axis=1) > 10 * radius))
    gaps = (
        np.abs(heights_at(ground, x, y) - z + radius).min(initial=np.inf) for x, y, z in centres
    )
    return wheels if max(gaps) < radius else []


def _tipped(
    shells: Shells, names: Sequence[str], is_seen: np.ndarray, rounds: list[WheelShape]
) -> Wheeled | None:
    """A file whose up was not the importer's puts the vehicle on its nose, tail or side."""
    best, most = None, 0.0
    level = [*np.eye(3)[:2], *(unit(np.cross(each.axis, (0, 0, 1))) for each in rounds[:1])]
    for up in (*level, *np.negative(level)):
        X_WU = frame(rotation_between(np.eye(3)[2], up, up), ZERO)
        own = shells.seen_from(X_WU)
        if wheels := _standing(own, rounds_in(own, names, is_seen[own.sources])):
            centres = np.array([each.centre for each in wheels])
            reach = np.ptp(centres, axis=0).max()
            near = own.boxes[
                own.boxes.within(centres.min(axis=0) - reach, centres.max(axis=0) + reach)
            ]
            above = np.average(near.middles[:, 2], weights=near.sides.prod(axis=1) + 1e-300)
            if (rise := above - centres[:, 2].mean()) > 1.001 * most:
                best, most = Wheeled(own, wheels, X_UW=inverse(X_WU)), rise
    return best and _set_down(best)


def _set_down(turned: Wheeled) -> Wheeled:
    """At a height of zero, over where its wheels were."""
    middle = np.mean([each.centre - (0.0, 0.0, each.radius) for each in turned.wheels], axis=0)
    shift = middle @ turned.X_UW[:3, :3] * (1.0, 1.0, 0.0) - middle
    return Wheeled(
        turned.shells.seen_from(frame(np.eye(3), -shift)),
        [replace(each, centre=each.centre + shift) for each in turned.wheels],
        X_UW=frame(turned.X_UW[:3, :3], shift),
    )


def _no_wheels(rounds: list[WheelShape], names: Sequence[str]) -> NoWheelsError:
    radius = max((each.radius for each in rounds), default=0.0)
    largest = [each for each in rounds if each.radius > 0.6 * radius]
    holders = list(dict.fromkeys(each.name for each in largest))
    if not largest:
        return NoWheelsError(
            f"There are no upright, round wheels in {listed(names)}. Select the whole vehicle and"
            " stand it on its wheels. If they are fused to its body, separate them in Edit Mode",
            names,
        )
    if len(largest) == 2:
        a, b = largest
        if min(abs(unit(a.centre - b.centre) @ each.axis) for each in largest) < 0.1:
            return NoWheelsError(
                f"The 2 wheels in {listed(holders)} are one behind the other, but no frame is"
                " between them. Select the whole vehicle, with all its wheels",
                holders,
            )
    advice = (
        "Select the whole vehicle: it needs a pair on one axle, and a third wheel or more."
        " In Edit Mode, separate any that are fused to other parts"
    )
    count = "one wheel" if len(largest) == 1 else f"{len(largest)} wheels"
    return NoWheelsError(
        f"A car cannot stand on the {count} in {listed(holders)}. {advice}", holders
    )
