"""Gears that mesh. Teeth are counted along the circle, or the line, through where they meet."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.fitting import across
from ..geometry.mesh import dots, unit
from .links import Link
from .shapes import Line, Shape
from .survey import Survey

FEWEST_TEETH, FEWEST_IN_A_ROW = 6, 4
FEWEST_ALONE, LEAST_WIDTH = 18, 0.1  # teeth, and radii: a star washer is no gear
UNEVEN = 0.12  # of the pitch
UNLIKE = 1.35  # two pitches that differ by more do not mesh


@dataclass(frozen=True, eq=False)
class Teeth:
    line: Line
    count: int
    radius: float

    @property
    def pitch(self) -> float:
        return 2.0 * np.pi * self.radius / self.count


def find_gears(survey: Survey) -> Iterator[None]:
    fitted = {frozenset((fit.a, fit.b)) for fit in survey.fits if fit.has_pin}
    for (a, b), touch in list(survey.touches.items()):
        if len(touch.near) < 3 or frozenset((a, b)) in fitted:
            continue
        yield
        order = np.argsort(np.linalg.norm(touch.near - np.median(touch.near, axis=0), axis=1))
        places = touch.near[order[[0, len(order) // 4, len(order) // 2]]]
        if link := _meshing(survey, a, b, places):
            survey.add(link)
            survey.forget(a, b)
            survey.rotors |= {link.a} if link.type == "rack" else {a, b}


def lone_gears(survey: Survey) -> dict[int, Teeth]:
    """Those that mesh with nothing that is modelled. They are sure to turn all the same."""
    found = {}
    for part, shape in enumerate(survey.shapes):
        for line in shape.own_axes[:1] if part not in survey.rotors else ():
            radii, heights = (
                np.abs(line.around(shape.mesh.vertices)),
                line.heights(shape.mesh.vertices),
            )
            tips = heights[radii > 0.97 * radii.max()]
            spoke = across(line.axis)[0] * 0.97 * radii.max()
            place = line.point + spoke + line.axis * (0.51 * tips.min() + 0.49 * tips.max())
            is_wheel = LEAST_WIDTH < np.ptp(tips) / radii.max() < 1.0
            if is_wheel and (teeth := _teeth(shape, place[None])) and teeth.count >= FEWEST_ALONE:
                found[part] = Teeth(
                    Line(place - spoke, line.axis, line.radius), teeth.count, teeth.radius
                )
    survey.rotors.update(found)
    return found


def plain_pinions(survey: Survey, gears: dict[int, Teeth]) -> Iterator[Link]:
    """A pinion is often drawn without its teeth, or left off the end of its shaft."""
    for gear, teeth in gears.items():
        turning = {survey.group(each) for each in survey.rotors} - {survey.group(gear)}
        for part in (each for group in sorted(turning) for each in survey.members[group]):
            shape = survey.shapes[part]
            for line in (each for each in shape.own_axes[:1] if each.is_parallel(teeth.line.axis)):
                apart = float(abs(teeth.line.around(line.point)))
                is_level = (
                    np.abs(teeth.line.heights(shape.mesh.vertices)).min() < 0.5 * teeth.radius
                )
                gap = apart - teeth.radius - shape.reaches(line).max()
                count = round(teeth.count * (apart / teeth.radius - 1.0))
                if is_level and abs(gap) < 0.6 * teeth.pitch and count >= FEWEST_TEETH:
                    reason = f"{teeth.count} teeth run beside a shaft that has room for {count}"
                    yield Link(
                        "gear",
                        gear,
                        part,
                        teeth.line.point,
                        line.axis,
                        reason,
                        True,
                        sizes=(teeth.count, count),
                    )


def _meshing(survey: Survey, a: int, b: int, places: np.ndarray) -> Link | None:
    first, second = (_teeth(survey.shapes[each], places) for each in (a, b))
    if first and second:
        return _pair(a, b, first, second, places[0])
    if not (wheel := first or second):
        return None
    a, b = (a, b) if first else (b, a)
    return _worm_or_rack(a, b, wheel, survey.shapes[b], places)


def _pair(a: int, b: int, first: Teeth, second: Teeth, place: np.ndarray) -> Link | None:
    if not 1.0 / UNLIKE < first.pitch / second.pitch < UNLIKE:
        return None
    kind, apart = "bevel", abs(first.line.around(second.line.point))
    if first.line.is_parallel(second.line.axis):
        if apart < 0.5 * first.pitch:  # a spline, or a dog clutch
            return None
        kind = "gear" if apart > max(first.radius, second.radius) else "internal_gear"
    reason = f"{first.count} teeth mesh with {second.count}"
    return Link(kind, a, b, place, first.line.axis, reason, sizes=(first.count, second.count))


def _teeth(shape: Shape, places: np.ndarray) -> Teeth | None:
    for line in shape.own_axes:
        for place in places:
            radius = float(abs(line.around(place)))
            angles = _on_circle(*shape.section(line, float(line.heights(place))), radius)
            pitch = _period(np.append(angles, angles[:2] + 2.0 * np.pi))
            count = round(2.0 * np.pi / pitch) if pitch else 0
            if pitch and count >= FEWEST_TEETH and _has_depth(shape, line, place, radius * pitch):
                is_whole = abs(len(angles) / 2 - count) < 0.1 * count
                return Teeth(line, len(angles) // 2 if is_whole else count, radius)
    return None


def _has_depth(shape: Shape, line: Line, place: np.ndarray, pitch: float) -> bool:
    """The facets of a plain cylinder cross a circle too."""
    radii = np.abs(np.concatenate(shape.section(line, float(line.heights(place)))))
    near = radii[np.abs(radii - abs(line.around(place))) < pitch]
    return bool(len(near) and np.ptp(near) > 0.25 * pitch)


def _on_circle(starts: np.ndarray, ends: np.ndarray, radius: float) -> np.ndarray:
    near, far = np.abs(starts) - radius, np.abs(ends) - radius
    crosses = (near > 0.0) != (far > 0.0)
    shares = near[crosses] / (near - far)[crosses]
    return np.sort(np.angle(starts[crosses] + shares * (ends - starts)[crosses]))


def _period(crossings: np.ndarray) -> float | None:
    """Of a row of teeth, from where their flanks are."""
    if len(crossings) < 2 * FEWEST_IN_A_ROW:
        return None
    steps = crossings[2:] - crossings[:-2]
    usual = np.median(steps)
    is_even = np.abs(steps - usual) < UNEVEN * usual
    return float(steps[is_even].mean()) if is_even.mean() > 0.75 else None


def _worm_or_rack(a: int, b: int, wheel: Teeth, shape: Shape, places: np.ndarray) -> Link | None:
    """Either has its teeth in a straight row, along the wheel's rim."""
    line = wheel.line
    worms = [each for each in shape.own_axes if abs(each.axis @ line.axis) < 0.1]
    along = worms[0].axis if worms else np.linalg.eigh(np.cov(shape.mesh.vertices.T))[1][:, 2]
    for place in places:
        spoke = unit(np.cross(line.axis, np.cross(place - line.point, line.axis)))
        if abs(along @ np.cross(line.axis, spoke)) < 0.8:
            continue
        side = Line(place, unit(np.cross(along, spoke)), 0.0)
        turn = np.conj(complex(*(across(side.axis) @ along)))
        starts, ends = (each * turn for each in shape.section(side, 0.0))
        crosses = (starts.imag > 0.0) != (ends.imag > 0.0)
        shares = starts.imag[crosses] / (starts - ends).imag[crosses]
        pitch = _period(np.sort((starts[crosses] + shares * (ends - starts)[crosses]).real))
        if not (pitch and 1.0 / UNLIKE < pitch / wheel.pitch < UNLIKE):
            continue
        if worms and (starts_of_worm := _starts(shape, worms[0], place, pitch)):
            sizes = (abs(starts_of_worm), wheel.count)
            reason = f"A worm of {sizes[0]} starts turns {wheel.count} teeth"
            return Link("worm", b, a, place, along, reason, sizes=sizes, reverse=starts_of_worm < 0)
        radius = wheel.count * pitch / (2.0 * np.pi)
        return Link(
            "rack", a, b, place, along, f"{wheel.count} teeth mesh with a rack", sizes=(radius,)
        )
    return None


def _starts(shape: Shape, line: Line, place: np.ndarray, pitch: float) -> int:
    """Negative for a left-handed worm, and 0 for a round rack. The flanks' slope tells the lead."""
    mesh = shape.mesh
    arms = np.cross(line.axis, mesh.centres - line.point)
    axial, is_near = (
        mesh.normals @ line.axis,
        np.abs(line.heights(mesh.centres) - line.heights(place)) < pitch,
    )
    is_flank = is_near & (np.abs(axial) > 0.5)
    if not is_flank.any():
        return 0
    lead = -2.0 * np.pi * np.median(dots(mesh.normals, arms)[is_flank] / axial[is_flank])
    return round(float(lead) / pitch)
