"""Open trees of links, as a Mechanism and as MuJoCo's XML."""

import numpy as np

from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Joint
from trunnion.solver.spatial.values import GROUND

X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def _body(name, com, mass=1.0, moments=(0.02, 0.03, 0.04)):
    inertia = tuple(tuple(map(float, row)) for row in mass * np.diag(moments))
    return Body(name, mass, tuple(map(float, com)), inertia)


def serial(axes):
    """Each link is off its joints' line, so that none of its terms vanishes."""
    bodies, joints = [], []
    for n, axis in enumerate(axes):
        point = (0.3 * n, 0.02 * n, 0.05 * n)
        bodies.append(_body(f"link{n}", np.add(point, (0.15, 0.03, 0.02))))
        parent = f"link{n - 1}" if n else GROUND
        joints.append(Joint(f"joint{n}", "revolute", parent, f"link{n}", point, axis))
    return Mechanism(bodies=tuple(bodies), joints=tuple(joints))


def car():
    """A free chassis, with travel, steer and spin at each corner: 18 coordinates."""
    bodies, joints = [_body("chassis", (0, 0, 0), 1200.0, (0.4, 1.6, 1.8))], []
    for n, (x, y) in enumerate([(1.4, 0.7), (1.4, -0.7), (-1.4, 0.7), (-1.4, -0.7)]):
        parent, point = "chassis", (x, y, -0.5)
        for name, kind, axis in (
            ("travel", "prismatic", Z),
            ("steer", "revolute", Z),
            ("spin", "revolute", Y),
        ):
            bodies.append(_body(f"{name}{n}", point, 15.0, (0.2, 0.33, 0.2)))
            joints.append(Joint(f"{name}{n}", kind, parent, f"{name}{n}", point, axis))
            parent = f"{name}{n}"
    return Mechanism(bodies=tuple(bodies), joints=tuple(joints))


TREES = {
    "Double pendulum": serial([Y, Y]),
    "Six-joint arm": serial([Z, Y, Y, X, Y, X]),
    "18-coordinate car": car(),
    "30-link chain": serial([Y, Z] * 15),
    "100-link chain": serial([Y, Z] * 50),
}
