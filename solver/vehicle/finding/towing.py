"""Tells a vehicle from the trailers that it tows, by the drawbar or the fifth wheel between."""

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.mesh import SurfaceMesh
from ...geometry.sections import section
from ...geometry.shells import Shells
from ..axles import Hitch, Stance

DRAWBAR = 0.25  # of the track: a lorry's frame is wider
DECK = 1.7  # radii: a semi-trailer's underside is higher, to clear its tractor
STATIONS = 48


@dataclass(frozen=True, eq=False)
class Train:
    stance: Stance  # it faces the way that the vehicle tows, and has the hitches
    units: np.ndarray  # for each shell: 0 for the vehicle, and its number for a trailer


def train_of(body: Shells, stance: Stance, may_turn: bool = True) -> Train:
    """`body` is in the world. Without `may_turn`, the stance's front is known to be right."""
    found = [_train(body, each) for each in (stance, stance.flipped())[: 1 + may_turn]]
    # Where either end could tow, the one with the larger wheels or the longer overhang does.
    return max(found, key=lambda each: each[1])[0]


def _train(world: Shells, stance: Stance) -> tuple[Train, float]:
    """With how likely it is."""
    hitches: list[Hitch] = []
    units, first, score = np.zeros(len(world), dtype=int), 0, 0.0
    gaps = [each for each in range(1, len(stance.axles)) if not stance.is_tandem(each)]
    if len(gaps) < 2:
        return Train(stance, units), score
    body, stations = world.seen_from(stance.X_WC), stance.stations
    for at in gaps[1:]:
        chosen = np.flatnonzero(units == len(hitches))
        own = body.only(chosen)
        found = _drawbar(own, stance, at) or _fifth_wheel(own, stance, first, at)
        if not found and hitches and not hitches[-1].is_fifth_wheel:
            found = _turntable(own, stance, first, at)
        if found:
            point, is_fifth_wheel, is_towed = found
            overhang = (stations[at - 1] - point[0]) / (stations[at - 1] - stations[at])
            radii = [axle[0].radius for axle in stance.axles]
            score = score or 2.0 + overhang + 3.0 * max(radii[:at]) / max(radii)
            point = stance.X_WC[:3, :3] @ point + stance.X_WC[:3, 3]
            hitches.append(Hitch("", point, is_fifth_wheel))
            units[chosen[is_towed]], first = len(hitches), at
    return Train(replace(stance, hitches=tuple(hitches)), units), score


Coupling = tuple[np.ndarray, bool, np.ndarray]  # its place, if it is a fifth wheel, and the towed


def _cuts(body: Shells, places: np.ndarray) -> list[np.ndarray]:
    """The Y and Z of the points at which it crosses each of these X."""
    mesh = SurfaceMesh(body.vertices[:, [1, 0, 2]], body.triangles)
    return [section(mesh, each).reshape(-1, 2) for each in places]


def neck_of(body: Shells, stance: Stance, at: int) -> np.ndarray | None:
    """The front of the drawbar ahead of an axle, if there is one. All is in the stance's frame."""
    places = np.linspace(stance.stations[at - 1], stance.stations[at], STATIONS)
    cuts = _cuts(body, places)
    sizes = np.array([np.ptp(each, axis=0) if len(each) else (0.0, 0.0) for each in cuts])
    is_wide = sizes[:, 0] > DRAWBAR * stance.track
    narrow = np.flatnonzero(~is_wide & (np.cumsum(is_wide[::-1])[::-1] > 0))
    if not (is_wide[0] and len(narrow)):
        return None
    # The ball stands off from the bumper, as far as the bar stays narrow.
    clear = places[narrow[0]] - 0.1 * stance.track
    run = narrow[narrow - narrow[0] == np.arange(len(narrow))]
    heights = [np.median(cuts[each][:, 1]) for each in run if len(cuts[each])]
    height = heights[0] if heights else 1.3 * stance.axles[at][0].radius
    return np.array([max(clear, places[run].mean()), 0.0, height])


def _drawbar(body: Shells, stance: Stance, at: int) -> Coupling | None:
    point, boxes = neck_of(body, stance, at), body.boxes
    if point is None or _spans(body, stance.stations[at], stance.stations[at - 1]).any():
        return None
    return point, False, boxes.middles[:, 0] < point[0]


def _spans(body: Shells, rear: float, front: float) -> np.ndarray:
    return np.asarray((body.boxes.low[:, 0] < rear) & (body.boxes.high[:, 0] > front))


def _fifth_wheel(body: Shells, stance: Stance, first: int, at: int) -> Coupling | None:
    """The tractor's frame ends under a deck, which goes on over its rear wheels."""
    stations, boxes, radius = stance.stations, body.boxes, stance.axles[at - 1][0].radius
    group = max(each for each in range(at) if not each or not stance.is_tandem(each))
    pin, last, towed = stations[group:at].mean(), stations[at - 1], stations[at]
    is_whole = _spans(body, towed, stations[first] - 0.25 * (stations[first] - pin))
    if group <= first or is_whole.any():
        return None
    places = np.linspace(last - 0.5 * radius, towed + radius, STATIONS)
    undersides = [each[:, 1].min() if len(each) else 0.0 for each in _cuts(body, places)]
    highest = np.argmax(np.array(undersides) > max(undersides) - 0.05 * radius)
    end, deck = places[highest], undersides[highest]
    is_over, is_deck = _spans(body, pin, pin), _spans(body, end, end)
    is_above = is_over & (is_deck | (boxes.low[:, 2] > deck - 0.1 * radius))
    is_frame = ~is_deck & _spans(body, pin, pin + radius) & (boxes.low[:, 2] < deck - 0.1 * radius)
    if deck < DECK * radius or not (is_above.any() and is_frame.any()):
        return None
    nose = boxes.high[is_above, 0].max() + 0.05 * stance.track
    is_towed = (boxes.middles[:, 0] < nose) & (boxes.middles[:, 2] > deck)
    is_towed &= boxes.high[:, 0] < nose + 0.25 * stance.track
    is_towed |= is_deck | (boxes.middles[:, 0] < end)
    return np.array([pin, 0.0, deck]), True, is_towed


def _turntable(body: Shells, stance: Stance, first: int, at: int) -> Coupling:
    """A trailer with an axle at each end steers by the front one, which turns with its drawbar."""
    boxes, pin = body.boxes, float(stance.stations[first:at].mean())
    height = 2.0 * stance.axles[first][0].radius
    is_dolly = (boxes.middles[:, 2] < height) & (boxes.low[:, 0] > pin - height)
    is_dolly &= (boxes.high[:, 2] < 1.25 * height) | (boxes.sides[:, 1] < 0.5 * stance.track)
    return np.array([pin, 0.0, height]), True, ~is_dolly


def with_drawbars_cut(shells: Shells, stance: Stance) -> Shells:
    """A vehicle, its drawbar and its trailer may be one shell, which becomes two."""
    gaps = [each for each in range(1, len(stance.axles)) if not stance.is_tandem(each)]
    if len(gaps) < 2:
        return shells
    own, parts = shells.seen_from(stance.X_WC), np.zeros(len(shells.triangles), dtype=int)
    is_near = np.abs([own.boxes.low[:, 1], own.boxes.high[:, 1]]).max(axis=0) < stance.track
    is_near &= own.boxes.low[:, 2] > 0.1 * stance.wheels[0].radius
    for at in gaps:
        fused = np.flatnonzero(is_near & _spans(own, *stance.stations[[at, at - 1]]))
        if (
            len(fused)
            and (neck := neck_of(own.only(np.flatnonzero(is_near)), stance, at)) is not None
        ):
            rows = own.rows(fused)
            parts[rows] += own.vertices[own.triangles[rows], 0].min(axis=1) < neck[0]
    return shells.cut(parts) if parts.any() else shells


def hitch_for(trailer: np.ndarray, stance: Stance) -> Hitch | None:
    """Given its vertices in the stance's frame. None if it leaves the vehicle too few axles."""
    gaps = [each for each in range(1, len(stance.axles)) if not stance.is_tandem(each)]
    if len(gaps) < 2:
        return None
    nose, stations = trailer[:, 0].max(), stance.stations
    pin, radius = stations[gaps[0] : gaps[1]].mean(), stance.axles[gaps[0]][0].radius
    is_fifth_wheel = bool(nose > pin)
    tip = trailer[trailer[:, 0] > nose - 0.5 * radius, 2]
    point = (pin, 0.0, tip.min()) if is_fifth_wheel else (nose, 0.0, np.median(tip))
    if point[0] < stations[gaps[1]] + radius:
        return None
    return Hitch("", stance.X_WC[:3, :3] @ point + stance.X_WC[:3, 3], is_fifth_wheel)
