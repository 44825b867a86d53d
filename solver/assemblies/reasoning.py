"""Works out an assembly's joints, from what touches what."""

from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.cylinders import find_cylinders
from ..geometry.mesh import SurfaceMesh
from .axles import join_axles
from .bearings import find_bearings, with_idle_races_held
from .fits import fits_between, without_shoulders
from .followers import find_followers, is_lobe
from .links import GEARS, MOVING, Link
from .loose_ends import attach_loose, needed_links
from .mobility import Mobility, with_gears_kept_in_mesh, with_loops_freed
from .rigid import join_rigid
from .shapes import Line, Shape
from .survey import Survey
from .teeth import find_gears, lone_gears, plain_pinions
from .touches import NEAR, Nearest, neighbours, touches


@dataclass(frozen=True)
class Found:
    links: list[Link]  # the doubtful ones first
    ground: int


def shape_of(mesh: SurfaceMesh) -> Shape:
    mesh = mesh.cleaned()
    return Shape(mesh, find_cylinders(mesh))


def find_links(shapes: Sequence[Shape], nearest: Nearest) -> Generator[float, None, Found]:
    """Yields the share that is done."""
    survey = Survey(list(shapes))
    boxes, sizes = np.array([each.box for each in shapes]), np.array([each.size for each in shapes])
    pairs = neighbours(boxes, NEAR * sizes)
    meshes = [each.mesh for each in shapes]
    for done, (a, b, touch) in enumerate(touches(meshes, boxes, sizes, pairs, nearest)):
        if len(touch.near):
            survey.touches[a, b] = touch
        survey.fits += fits_between(a, b, shapes[a], shapes[b], touch)
        yield 0.8 * done / len(pairs)
    survey.fits = without_shoulders(survey.fits)
    find_bearings(survey)
    yield from (0.8 for _ in find_gears(survey))
    lone = lone_gears(survey)
    find_followers(survey, pairs)
    for step in (join_rigid, join_axles, attach_loose):
        yield 0.9
        step(survey)
    survey.links += plain_pinions(survey, lone)
    links = with_idle_races_held(survey, needed_links(survey))
    links = with_loops_freed(links, len(shapes), _sleeves(survey))
    links = with_gears_kept_in_mesh(links, len(shapes))
    mobility = Mobility(links, len(shapes))
    ground = _ground(survey, mobility)
    cams, rockers = _pushers(survey, mobility, ground)
    links = _with_idlers_held([*links, *cams], len(shapes), ground)
    links = _with_input([*links, *rockers], len(shapes), ground)
    return Found(
        sorted(links, key=lambda each: (not each.is_doubtful, each.type == "fixed")), ground
    )


def _sleeves(survey: Survey) -> set[Link]:
    """The hinges that are not held at both ends."""
    pairs = {pair: own for pair, _, own in survey.between_groups()}
    found = set()
    for link in (each for each in survey.links if each.type == "revolute"):
        first, second = sorted(map(survey.group, (link.a, link.b)))
        if not survey.touch_of(pairs.get((first, second), [])).stops(link.axis):
            found.add(link)
    return found


def _ground(survey: Survey, mobility: Mobility) -> int:
    """The largest part of the bulkiest group. One that is lowest counts double, a wheel hardly."""
    members = defaultdict(list)
    for part in set(range(len(survey.shapes))) - survey.shown_only:
        members[mobility.groups[part]].append(part)
    boxes = np.array([each.box for each in survey.shapes])
    low, height = boxes[:, 0, 2].min(), np.ptp(boxes[:, :, 2])

    def bulk(parts: list[int]) -> float:
        is_lowest = boxes[parts, 0, 2].min() <= low + 0.01 * height
        area = sum(survey.shapes[each].area for each in parts)
        return area * (1.0 + 2.0 * is_lowest) * (1.0 if survey.rotors.isdisjoint(parts) else 1e-3)

    return max(sorted(max(members.values(), key=bulk)), key=lambda each: survey.shapes[each].area)


def _pushers(survey: Survey, mobility: Mobility, ground: int) -> tuple[list[Link], list[Link]]:
    """What turns may push: a lobe touches its follower, and a rocker has a rod to a sprung stem.

    The rod stands for a touch that never opens, and is far quicker to bake than two fine meshes.
    """
    groups, cams, rockers = mobility.groups, {}, {}
    explained = {frozenset(mobility.ends(each)) for each in mobility.links}
    hinges = {
        end: each
        for each in mobility.links
        if each.type == "revolute"
        for end in mobility.ends(each)
    }
    sprung = {groups[each.b]: each for each in mobility.links if each.coil}
    for (a, b), touch in sorted(survey.touches.items(), key=lambda each: len(each[1].near)):
        pair = frozenset((groups[a], groups[b]))
        if (
            pair in explained
            or len(pair) < 2
            or groups[ground] in pair
            or survey.shown_only & {a, b}
        ):
            continue
        for turning, pushed in ((a, b), (b, a)):
            if hinge := hinges.get(groups[turning]):
                line, place = Line(hinge.point, hinge.axis, 0.0), np.median(touch.near, axis=0)
                is_rim = len(touch.points) and np.abs(touch.normals @ line.axis).max() < 0.3
                if is_rim and is_lobe(survey.shapes[turning], line, place):
                    cams[pair] = Link(
                        "contact", turning, pushed, place, line.axis, "A cam and its follower"
                    )
                elif groups[pushed] in sprung:
                    coil = sprung[groups[pushed]]
                    down = coil.axis * np.sign(coil.axis @ (coil.point - place))
                    reason = "A rocker pushes its valve"
                    rockers[pair] = Link(
                        "distance", turning, pushed, place, down, reason, sizes=coil.sizes[:1]
                    )
    return list(cams.values()), list(rockers.values())


def _with_idlers_held(links: list[Link], count: int, ground: int) -> list[Link]:
    """Beside a machine that runs, a lone lever on the frame would only flop about."""
    mobility = Mobility(links, count)
    if not (mobility.loops or any(each.type in GEARS for each in links)):
        return links
    still = mobility.groups[ground]
    uses = Counter(end for each in links if each.type != "fixed" for end in mobility.ends(each))
    reason = "It could {}, but nothing that is modelled moves it"
    return [
        replace(
            each,
            type="fixed",
            reason=reason.format("slide" if each.type == "prismatic" else "turn"),
            is_doubtful=True,
        )
        if each.type in MOVING
        and still in (ends := mobility.ends(each))
        and uses[sum(ends) - still] == 1
        else each
        for each in links
    ]


def _with_input(links: list[Link], count: int, ground: int) -> list[Link]:
    """A hinge on the frame: the shortest crank's, or else the smallest gear's."""
    mobility = Mobility(links, count)
    still, looped = mobility.groups[ground], {name for loop in mobility.loops for name, _ in loop}

    def merit(index: int) -> tuple[float, float]:
        hinge = links[index]
        moved, line = sum(mobility.ends(hinge)) - still, Line(hinge.point, hinge.axis, 0.0)
        others = [
            e for e in links if e is not hinge and e.type != "fixed" and moved in mobility.ends(e)
        ]
        teeth = [
            e.sizes[mobility.ends(e).index(moved) % len(e.sizes)] for e in others if e.type in GEARS
        ]
        throws = [float(abs(line.around(e.point))) for e in others if e.type in MOVING]
        if str(index) in looped:
            return 2.0, -min(throws, default=np.inf)
        return float(bool(teeth)), -max(teeth, default=0.0)

    hinges = [n for n, e in enumerate(links) if e.type == "revolute" and still in mobility.ends(e)]
    chosen = max(hinges, key=merit, default=None)
    return [replace(each, is_input=True) if n == chosen else each for n, each in enumerate(links)]
