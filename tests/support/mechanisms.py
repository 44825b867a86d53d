"""Small mechanisms, built in code."""

from dataclasses import replace

import numpy as np

from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Coordinate, Drive, Joint
from trunnion.solver.results.restarting import starting_from
from trunnion.solver.simulator.assembly import assemble, start_of
from trunnion.solver.spatial.values import GROUND

G = 9.81
Y = (0.0, 1.0, 0.0)
Z = (0.0, 0.0, 1.0)
ORIGIN = (0.0, 0.0, 0.0)
WEIGHTLESS = (0.0, 0.0, 0.0)


def vector(values):
    return tuple(float(each) for each in values)


def tensor(matrix):
    return tuple(map(vector, matrix))


def rod(name, start, end, mass=1.0, **more):
    span = np.subtract(end, start)
    inertia = mass / 12 * (span @ span * np.eye(3) - np.outer(span, span))
    inertia += 1e-4 * mass * (span @ span) * np.eye(3)
    return Body(name, mass, vector(np.add(start, end) / 2), tensor(inertia), **more)


def lump(name, at=ORIGIN, mass=1.0, inertia=0.01, **more):
    return Body(name, mass, vector(at), tensor(inertia * np.eye(3)), **more)


def joint(name, kind, a, b, point, axis=Y, on="angle", **settings):
    coordinates = (Coordinate(on, **settings),) if settings else ()
    return Joint(name, kind, a, b, vector(point), vector(axis), coordinates=coordinates)


def hinge(name, a, b, point, axis=Y, **settings):
    return joint(name, "revolute", a, b, point, axis, **settings)


def slider(name, a, b, point, axis=Z, **settings):
    return joint(name, "prismatic", a, b, point, axis, "travel", **settings)


def changed(mechanism, name, **settings):
    """With one of a joint's coordinates (`on`, or else the angle) set anew."""
    coordinates = (Coordinate(settings.pop("on", "angle"), **settings),)
    joints = [
        replace(j, coordinates=coordinates) if j.name == name else j for j in mechanism.joints
    ]
    return replace(mechanism, joints=tuple(joints))


def block(mass=2.0, axis=Z, duration=1.0, gravity=(0.0, 0.0, -G), **settings):
    """On a slider named "slide"."""
    slide = slider("slide", GROUND, "block", ORIGIN, axis, **settings)
    return Mechanism(gravity, duration, (lump("block", mass=mass),), (slide,))


def linkage(links, pins, duration=1.0, noise=0.0, seed=0, **more):
    """In the XZ plane. `pins` maps a name to (x, z), and `links` a name to its pins' names.

    The first link that has a pin holds it; each later one is hinged there, as "<pin>:<link>".
    """
    random = np.random.default_rng(seed)
    points = {name: np.array([x, 0.0, z]) for name, (x, z) in pins.items()}
    bodies, joints, holders = [], [], {}
    for name, own in links.items():
        if name != GROUND:
            bodies.append(rod(name, points[own[0]], points[own[-1]]))
        for pin in own:
            if holders.setdefault(pin, name) != name:
                point = points[pin] + noise * random.uniform(-1, 1, 3)
                joints.append(hinge(f"{pin}:{name}", holders[pin], name, point))
    return Mechanism(duration=duration, bodies=tuple(bodies), joints=tuple(joints), **more)


def four_bar(crank=0.3, coupler=1.0, rocker=0.7, base=0.9, angle=1.0, **more):
    """The crank turns on "A:crank", and the rocker on "D:rocker"."""
    B = crank * np.array([np.cos(angle), np.sin(angle)])
    pins = {"A": (0, 0), "B": B, "C": meet(B, coupler, (base, 0), rocker), "D": (base, 0)}
    return linkage({GROUND: "AD", "crank": "AB", "rocker": "DC", "coupler": "BC"}, pins, **more)


def meet(first, first_radius, second, second_radius):
    """Where two circles cross, to the left of the line from the first to the second."""
    span = np.subtract(second, first)
    distance = np.linalg.norm(span, axis=-1, keepdims=True)
    along = (distance**2 + first_radius**2 - second_radius**2) / (2 * distance)
    left = np.stack([-span[..., 1], span[..., 0]], axis=-1)
    return first + (along * span + np.sqrt(first_radius**2 - along**2) * left) / distance


def coupled_cranks(count, angle=1.0, crank=0.3, one_rod=False, **more):
    """A parallelogram, or a locomotive's coupling rods. Crank n turns on "An:crankn"."""
    pins, links = {}, {GROUND: [f"A{n}" for n in range(count)]}
    for n in range(count):
        pins[f"A{n}"] = (n, 0.0)
        pins[f"B{n}"] = (n + crank * np.cos(angle), crank * np.sin(angle))
        links[f"crank{n}"] = [f"A{n}", f"B{n}"]
    if one_rod:
        links["rod"] = [f"B{n}" for n in range(count)]
    else:
        links |= {f"rod{n}": [f"B{n}", f"B{n + 1}"] for n in range(count - 1)}
    return linkage(links, pins, **more)


def chain(count, length=1.0, **more):
    """Level, and hinged to the ground at one end."""
    pins = {f"P{n}": (length * n / count, 0.0) for n in range(count + 1)}
    links = {GROUND: ["P0"]} | {f"link{n}": [f"P{n}", f"P{n + 1}"] for n in range(count)}
    return linkage(links, pins, **more)


def driven(mechanism, name, speed):
    return changed(mechanism, name, drive=Drive(speed=speed))


def widest_gap(sample, mechanism):
    return max(sample.gap(each.name).max() for each in mechanism.joints)


def settled(mechanism, backend="auto"):
    """Set to start from its equilibrium."""
    start = start_of(assemble(replace(mechanism, settle=True), backend))
    return replace(starting_from(mechanism, start), settle=False)


def taut_chain(count=2, kind="revolute", sag=0.0, slant=0.0, **more):
    """Of 1 kg and 1 m in all, between two anchors. Link n starts at joint "pin n"."""
    along = np.linspace(0.0, 1.0, count + 1)
    points = np.outer(along, (np.cos(slant), 0.0, np.sin(slant)))
    points[:, 2] -= 4 * sag * along * (1 - along)
    names = [GROUND, *(f"link {n}" for n in range(count)), GROUND]
    bodies = (rod(names[n + 1], points[n], points[n + 1], 1 / count) for n in range(count))
    pins = (joint(f"pin {n}", kind, *names[n : n + 2], points[n]) for n in range(count + 1))
    return Mechanism(bodies=tuple(bodies), joints=tuple(pins), **more)
