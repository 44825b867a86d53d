"""Joins the groups that plainly cannot move against each other, and finds guides and sockets."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..geometry.fitting import across, fit_round, upright
from ..geometry.mesh import dots, unit
from .fits import FEWEST_POINTS, Fit, Hold, distinct
from .links import Link
from .survey import Pair, Survey
from .touches import Touch

MOST_HOSTS = 12  # of one pin, that are compared in pairs
LONGER = 1.3  # a guide is so much longer than what slides on it


def join_rigid(survey: Survey) -> None:
    shared, gliding = _through_pins(survey)
    seen: set[tuple[Pair, int, int]] = set()
    while True:
        groups, through = len(survey.members), defaultdict(list)
        for fit in shared:
            first, second = sorted((survey.group(fit.a), survey.group(fit.b)))
            through[first, second].append(fit)
        meetings = {pair: (fits, pairs) for pair, fits, pairs in survey.between_groups()}
        for pair in sorted({*meetings, *through}):
            fits, pairs = meetings.get(pair, ([], []))
            fits = fits + through[pair]
            if (key := (pair, len(fits), len(pairs))) not in seen and survey.group(
                pair[0]
            ) != survey.group(pair[1]):
                seen.add(key)
                if not survey.are_apart(*pair):
                    _judge(survey, fits, pairs, gliding)
        if len(survey.members) == groups:
            return


def _through_pins(survey: Survey) -> tuple[list[Fit], dict[Fit, int]]:
    """Parts on one loose pin share its axis. Also the fits along which a part could glide."""
    hosts: dict[int, list[Fit]] = defaultdict(list)
    for fit in (each for each in survey.fits if each.has_pin):
        hosts[fit.a].append(fit)
    shared, gliding = [], {}
    for pin, fits in hosts.items():
        strung = {pin, *(each.b for each in fits)}
        for fit in (each for each in fits if each.is_threaded_on):
            if not any(survey.touch(fit.b, other).stops(fit.axis) for other in strung - {fit.b}):
                gliding[fit] = fit.b
        if (
            len(distinct(fits)) == 1
            and survey.shapes[pin].reaches(fits[0]).max() < 3.0 * fits[0].radius
        ):
            by_host = {each.b: each for each in sorted(fits, key=lambda each: each.strength)}
            for first, second in combinations(list(by_host.values())[-MOST_HOSTS:], 2):
                moving = first if first in gliding else second
                shared.append(replace(moving, a=first.b + second.b - moving.b))
                if moving in gliding:
                    gliding[shared[-1]] = moving.b
    return shared, gliding


def _judge(survey: Survey, fits: list[Fit], pairs: list[Pair], gliding: dict[Fit, int]) -> None:
    touch, lines = survey.touch_of(pairs), distinct(fits)
    a, b = max(pairs, key=lambda each: survey.touch(*each).area, default=(0, 0))
    is_touching = len(touch.points) >= FEWEST_POINTS
    pinned = [each for each in lines if each[0].hold > Hold.ENDS]
    if is_touching and (socket := _socket(a, b, touch)):
        survey.add(socket)
    elif len(pinned) > 1:
        main = pinned[0][0]
        rails = [each for line in pinned for each in line if each.has_pin]
        is_guide = bool(rails) and all(
            each in gliding and main.is_parallel(each.axis) for each in rails
        )
        if is_guide and len(distinct(rails)) > 1 and not touch.stops(main.axis):
            survey.add(
                Link(
                    "prismatic", main.a, main.b, main.point, main.axis, "It runs on parallel rails"
                )
            )
        else:
            survey.fix(main.a, main.b, f"They are pinned or bolted in {len(pinned)} places", main)
    elif len(lines) > 1 and not pinned:
        survey.fix(lines[0][0].a, lines[0][0].b, "They stand on each other in several places")
    elif lines:
        main = lines[0][0]
        if touch.stops_turning(main.point, main.axis) == 2:
            survey.fix(main.a, main.b, "A key or a flat keeps them from turning", main)
        elif (
            main.has_pin
            and min(main.room) > 0.05 * main.radius
            and sum(main.room) > 0.5 * main.span
        ):
            _piston(survey, main, touch)
    elif is_touching and (guide := _guide(survey, a, b, touch)):
        survey.add(guide)


def _piston(survey: Survey, fit: Fit, touch: Touch) -> None:
    """It has room at both ends of its bore, and is in no other."""
    bores = {each.b for each in survey.fits if each.has_pin and each.a == fit.a and fit.holds(each)}
    if bores == {fit.b} and not touch.stops(fit.axis) and survey.is_slim(fit.a, fit):
        survey.add(
            Link("prismatic", fit.b, fit.a, fit.point, fit.axis, "It has room to slide in its bore")
        )


def _socket(a: int, b: int, touch: Touch) -> Link | None:
    centre, _, miss = fit_round(touch.points)
    outwards = dots(unit(touch.points - centre), touch.normals)
    is_cupped = np.linalg.eigvalsh(np.cov(touch.normals.T))[0] > 0.03
    if miss < 0.02 and abs(outwards.mean()) > 0.96 and is_cupped:
        return Link("spherical", a, b, centre, reason="A ball sits in a socket")
    return None


def _guide(survey: Survey, a: int, b: int, touch: Touch) -> Link | None:
    """Faces that hold it on every side, and all run one way."""
    axis = upright(np.linalg.eigh(touch.normals.T @ touch.normals)[1][:, 0])
    if np.abs(touch.normals @ axis).max() > 0.2:
        return None
    angles = np.sort(np.arctan2(*(across(axis) @ touch.normals.T)))
    is_held = np.diff(angles, append=angles[0] + 2.0 * np.pi).max() < 0.9 * np.pi
    spans = [np.ptp(survey.shapes[each].mesh.vertices @ axis) for each in (a, b)]
    middle = touch.points.mean(axis=0)
    # A hub on a square shaft turns with that, and is not meant to slide.
    is_shaft = any(
        fit.has_pin
        and fit.a in (a, b)
        and fit.is_parallel(axis)
        and abs(fit.around(middle)) < fit.radius
        for fit in survey.fits
    )
    if not is_held or is_shaft or max(spans) < LONGER * min(spans):
        return None
    a, b = (a, b) if spans[0] > spans[1] else (b, a)
    return Link("prismatic", a, b, middle, axis, "It slides in a guide")
