"""Bodies with shapes, for tests of contact."""

from dataclasses import replace

import numpy as np

from support.mechanisms import ORIGIN, G, Y, Z, hinge, lump, slider, tensor, vector
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.contact.element import Contact
from trunnion.solver.elements.contact.rolling import RESISTANCE
from trunnion.solver.elements.contact.shapes import Shape
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Drive, JointSpring
from trunnion.solver.spatial.values import GROUND, Mesh

FLOOR = Shape("floor", "plane")
SLAB = Shape("floor", "box", point=(0, 0, -0.5), size=(40.0, 40.0, 1.0))


def sheet(heights, width=40.0):
    """An open grid, whose rows are along X."""
    rows, columns = np.shape(heights)
    x, y = np.meshgrid(*(np.linspace(-width / 2, width / 2, n) for n in (columns, rows)))
    grid = np.arange(x.size).reshape(x.shape)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return Mesh(np.dstack([x, y, heights]), np.dstack([a, b, c, a, c, d]))


GRID = Shape("floor", "mesh", mesh=sheet(np.zeros((5, 41))))


def prism(outline, low, high):
    """Along Y. All of the (x, z) outline must be in sight from its mean."""
    count = len(outline)
    points = np.vstack([outline, np.mean(outline, axis=0)])
    vertices = np.vstack([np.insert(points, 1, y, axis=1) for y in (low, high)])
    i, j, k, up = np.arange(count), np.roll(np.arange(count), -1), np.full(count, count), count + 1
    corners = [k, i, j, k + up, j + up, i + up, j, i, i + up, j, i + up, j + up]
    return Mesh(vertices, np.column_stack(corners))


def on_floor(shape, floor=FLOOR, duration=1.0, gravity=(0, 0, -G), body=None, **settings):
    """The shape's body is named "part", and the contact "touch"."""
    return Mechanism(
        vector(gravity),
        duration,
        (body or lump("part", shape.point),),
        shapes=(replace(shape, body="part"), floor),
        contacts=(Contact("touch", (shape.name,), (floor.name,), **settings),),
    )


def ball(height, radius=0.1):
    return Shape("ball", "sphere", point=(0.0, 0.0, height + radius), radius=radius)


def slope(tangent):
    """Gravity, for a floor that falls towards +X."""
    return np.array([tangent, 0.0, -1.0]) * G / np.hypot(tangent, 1.0)


def bounce_heights(bounce, backend, floor=FLOOR, mass=1.0, radius=0.1, count=3):
    """From a drop of 1 m."""
    fall = np.sqrt(2 / G)
    peaks = fall * (1 + np.cumsum(2 * bounce ** np.arange(1, count + 1)))
    peaks -= fall * bounce ** np.arange(1, count + 1)
    shape = ball(1.0, radius)
    body = lump("part", shape.point, mass, 0.4 * mass * radius**2)
    motion = simulate(on_floor(shape, floor, peaks[-1], body=body, bounce=bounce), backend)
    sample = motion.at(peaks)
    height, rise = sample.position("part", shape.point), sample.velocity("part", shape.point)
    return height[:, 2] - radius + rise[:, 2] ** 2 / (2 * G)


def block_on_slope(tangent, floor=FLOOR, duration=1.0, **settings):
    shape = Shape("block", "box", point=(0.0, 0.0, 0.05), size=(0.3, 0.2, 0.1))
    return on_floor(shape, floor, duration, slope(tangent), **settings)


def roller_on_slope(tangent, floor=FLOOR, duration=1.0, **settings):
    shape = Shape("roller", "cylinder", point=(0.0, 0.0, 0.1), axis=Y, radius=0.1, length=0.3)
    body = Body("part", 1.0, shape.point, tensor(np.diag([0.01, 0.005, 0.01])))
    return on_floor(shape, floor, duration, slope(tangent), body, **settings)


def acceleration_along_x(mechanism, backend):
    """The mean over the second half of the run."""
    end = mechanism.duration
    sample = simulate(mechanism, backend).at(np.array([end / 2, end]))
    return np.diff(sample.velocity("part", mechanism.bodies[0].com)[:, 0])[0] / (end / 2)


THROW, CAM_RADIUS, FOLLOWER_MASS, SPRING, SQUEEZE = 0.02, 0.06, 0.5, 400.0, 0.03
# At the top of the lift, the spring and the weight can just give the acceleration e w².
LIFT_OFF = np.sqrt((SPRING * (SQUEEZE + 2 * THROW) / FOLLOWER_MASS + G) / THROW)


def cam_and_follower(speed, turns=1.0):
    """An eccentric disc under a flat face, which rises by e (1 - cos wt) while it follows."""
    centre, face = (0.0, 0.0, -THROW), (0.0, 0.0, CAM_RADIUS - THROW + 0.01)
    spring = JointSpring(SPRING, rest=-SQUEEZE)
    return Mechanism(
        duration=turns * 2 * np.pi / speed,
        bodies=(lump("cam", centre), lump("follower", face, FOLLOWER_MASS)),
        joints=(
            hinge("shaft", GROUND, "cam", ORIGIN, drive=Drive(speed=float(speed))),
            slider("guide", GROUND, "follower", face, Z, spring=spring),
        ),
        shapes=(
            Shape("cam", "cylinder", "cam", centre, Y, radius=CAM_RADIUS, length=0.02),
            Shape("face", "box", "follower", face, size=(0.1, 0.04, 0.02)),
        ),
        contacts=(Contact("touch", ("face",), ("cam",), friction=0.1, bounce=0.0),),
    )


def follower_gap(speed, backend):
    """The most that it rises above the cam, and the least force between them, near the top."""
    motion = simulate(cam_and_follower(speed, 0.75), backend)
    times = np.linspace(0.3, 0.7, 41) * 2 * np.pi / speed
    sample = motion.at(times)
    gap = sample.coordinate("guide") - THROW * (1 - np.cos(speed * times))
    return gap.max(), sample.report("touch", "normal_force").min()


def row_of_balls(count=5, struck=1, gaps=0.0, hanging=True, speed=1.0, radius=0.05, **settings):
    """Along X, named by number. The first `struck` come at the rest from 2 mm away."""
    steps = 2 * radius + np.broadcast_to(gaps, count) + 0.002 * (np.arange(count) == struck)
    centres = {str(n): (float(x), 0.0, radius) for n, x in enumerate(np.cumsum(steps))}
    bodies = tuple(
        lump(name, at, 1.0, 0.4 * radius**2, velocity=(speed * (int(name) < struck), 0.0, 0.0))
        for name, at in centres.items()
    )
    shapes = tuple(Shape(name, "sphere", name, at, radius=radius) for name, at in centres.items())
    resistances = {"rolling": RESISTANCE, "spinning": RESISTANCE}
    contacts = (Contact("knock", tuple(centres), **resistances | {"bounce": 1.0} | settings),)
    row = Mechanism(duration=0.02 / speed, bodies=bodies, shapes=shapes, contacts=contacts)
    if not hanging:
        lying = Contact("lying", tuple(centres), ("floor",), **resistances)
        return replace(row, shapes=(*shapes, FLOOR), contacts=(*contacts, lying))
    spun = (replace(b, angular_velocity=(0.0, -b.velocity[0] / 2.0, 0.0)) for b in bodies)
    pivots = (hinge(f"{n} pivot", GROUND, n, np.add(at, (0, 0, 2.0))) for n, at in centres.items())
    return replace(row, bodies=tuple(spun), joints=tuple(pivots))


def speeds_of_row(row, backend):
    end = simulate(row, backend).at(row.duration)
    return np.array([end.velocity(body.name, body.com)[0, 0] for body in row.bodies])


def coasting(shape, floor=FLOOR, speed=0.0, spin=0.0, tangent=0.0, duration=1.0, **settings):
    """A ball or a roller of radius 0.1 m, which starts rolling along X or spinning about Z."""
    inertia = 0.005 if shape.type == "cylinder" else 0.004
    moving = {"velocity": (speed, 0.0, 0.0), "angular_velocity": (0.0, speed / 0.1, spin)}
    body = lump("part", (0.0, 0.0, 0.1), 1.0, inertia, **moving)
    resistances = {"rolling": RESISTANCE, "spinning": RESISTANCE}
    return on_floor(shape, floor, duration, slope(tangent), body, **resistances | settings)
