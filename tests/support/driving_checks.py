"""Circuits, and how a driver fares on them, for the tests and the validation."""

import numpy as np

from support.cars import G, car, driven
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.driver.marks import Mark
from trunnion.solver.vehicle.presets import PRESETS

DRIVER = "Car Driver"
STEP = 0.25  # m between a route's points


def track(*pieces):
    """From the origin along +X. Each piece is a length, or a radius and the degrees to the left."""
    turns = []
    for each in pieces:
        radius, angle = (np.inf, 0.0) if np.isscalar(each) else (each[0], np.radians(each[1]))
        length = abs(angle) * radius if angle else each
        count = max(round(length / STEP), 1)
        turns += [(length / count, angle / count)] * count
    steps, angles = np.array(turns).T
    chords = steps * np.exp(1j * (np.cumsum(angles) - 0.5 * angles))
    points = np.concatenate([[0.0], np.cumsum(chords)]) - 1.4
    return tuple((each.real, each.imag, 0.0) for each in points.tolist())


def _kidney():
    turn = np.linspace(0.0, 2.0 * np.pi, 2400, endpoint=False)
    x, y = 130.0 * np.sin(turn), -45.0 * np.cos(turn) + 22.0 * np.cos(2.0 * turn)
    return tuple(zip(x.tolist(), (y + 23.0).tolist(), [0.0] * len(x), strict=True))


# Each half of the first three, turned by 180°, is the other half.
CIRCUITS = {
    "paperclip": track(60, (12, 180), 150, (12, 180), 90)[:-1],
    "chicanes": track(*[80, (20, -50), (20, 50), 30, (9, 150), 25, (45, -60), (70, 90)] * 2)[:-1],
    "sweeper": track(*[200, (150, 45), 60, (15, 135)] * 2)[:-1],
    "kidney": _kidney(),
}


def off_route(route, points):
    """The distance of each point from a closed route, and how far along it that is."""
    line = np.array(route + route[:1])[:, :2]
    chords = np.diff(line, axis=0)
    lengths = np.linalg.norm(chords, axis=1)
    arms = points[:, None, :2] - line[:-1]
    shares = np.clip((arms * chords).sum(axis=2) / lengths**2, 0.0, 1.0)
    misses = np.linalg.norm(arms - shares[..., None] * chords, axis=2)
    best, rows = misses.argmin(axis=1), np.arange(len(points))
    along = np.cumsum(lengths)[best] - (1.0 - shares[rows, best]) * lengths[best]
    return misses[rows, best], np.unwrap(along, period=lengths.sum()), lengths.sum()


def least_lap_time(route, preset, top):
    """Of a point with the preset's grip in a circle, and the car's engine and drag."""
    tune, mechanism = PRESETS[preset], car(preset)
    air, driver = mechanism.aeros[0], mechanism.drivers[0]
    drag = 0.5 * air.density * air.area * air.drag / tune.mass
    points = np.array(route)[:, 0] + 1j * np.array(route)[:, 1]
    chords = np.roll(points, -1) - points
    steps, grip = np.abs(chords), tune.grip * G
    bends = np.abs(np.angle(chords / np.roll(chords, 1))) / steps + 1e-9
    speeds, count = np.minimum(np.sqrt(grip / bends), top), len(points)
    for way in (1, -1):
        for at in (way * each % count for each in range(2 * count)):
            v, then = speeds[at], (at + way) % count
            spare = np.sqrt(max(grip**2 - (v * v * bends[at]) ** 2, 0.0))
            engine = min(driver.traction, driver.power / v) / tune.mass
            gain = (min(spare, engine) if way > 0 else spare) - way * drag * v * v
            speeds[then] = min(speeds[then], np.sqrt(v * v + 2.0 * gain * steps[at]))
    return float((steps / speeds).sum())


def lap(circuit, preset, pace=1.0, **build):
    """The most that it strays, a flying lap's time over the least, and its most tilt."""
    route = CIRCUITS[circuit]
    least = least_lap_time(route, preset, 50.0)
    duration = least * (1.6 + 1.3 * (1.0 - pace))
    orders = {"route": route, "closed": True, "speed": 50.0, "pace": pace}
    mechanism = driven(car(preset, **build), duration, **orders)
    times = np.arange(0.0, duration, 0.05)
    sample = simulate(mechanism).at(times)
    misses, along, length = off_route(route, sample.position("Car", mechanism.drivers[0].point))
    taken = times[-1] - np.interp(along[-1] - length, along, times)
    return misses.max(), taken / least, np.arccos(sample.displacement("Car")[:, 2, 2].min())


def drift(preset, radius, speed, degrees=30.0, duration=10.0, side=1, **build):
    """Round a circle, after 4 s: the most that the angle is out, in degrees, and that it strays."""
    route = track((radius, 360 * side))[:-1]
    orders = {"route": route, "closed": True, "speed": speed, "pace": 0.6}
    mechanism = driven(car(preset, **build), duration, drift=np.radians(degrees), **orders)
    sample = simulate(mechanism).at(np.arange(4.0, duration, 0.05))
    velocity, nose = sample.velocity("Car", mechanism.bodies[0].com), sample.displacement("Car")
    angles = np.angle((nose[:, 0, 0] + 1j * nose[:, 1, 0]) / (velocity[:, 0] + 1j * velocity[:, 1]))
    misses = off_route(route, sample.position("Car", mechanism.drivers[0].point))[0]
    return np.abs(side * np.degrees(angles) - degrees).max(), misses.max()


def three_point_turn(radius=8.0):
    """Out along +X, forwards, back and forwards round a sixth of a circle each, and home."""
    points, arc = list(np.arange(-1.4, 10.0, STEP) + 0j), np.linspace(0.0, np.pi / 3, 34)[1:]
    for leg, gear in enumerate((1, -1, 1)):
        turned = np.exp(1j * leg * np.pi / 3)
        points += list(points[-1] + gear * radius * turned * (np.exp(1j * arc) - 1.0) / 1j)
    points += list(points[-1] - np.arange(STEP, 8.0, STEP))
    return tuple((each.real, each.imag, 0.0) for each in map(complex, points))


def mark_misses(preset, route, due, duration, **orders):
    """How far it is from each mark, given as a distance along the route and a time; and notes."""
    marks = tuple(Mark(f"At {s:g}", route[round(s / STEP) % len(route)], time) for s, time in due)
    mechanism = driven(car(preset), duration, route=route, marks=marks, **{"pace": 0.6} | orders)
    motion = simulate(mechanism)
    found = motion.at([each.time for each in marks]).position("Car", mechanism.drivers[0].point)
    return np.linalg.norm((found - [each.point for each in marks])[:, :2], axis=1), motion.notes
