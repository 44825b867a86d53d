"""Trailers, lorries and two-wheelers with no Blender in them, and what theory says of them."""

from dataclasses import replace

import numpy as np

from support.cars import G, driven, wheel_shapes
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.tyre.element import Tyre
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Coordinate, Joint
from trunnion.solver.vehicle.axles import Head, Hitch, WheelShape, stance_of
from trunnion.solver.vehicle.cars import lay_out_car
from trunnion.solver.vehicle.cycles import lay_out_cycle
from trunnion.solver.vehicle.presets import PRESETS

AHEAD, LEFT = np.eye(3)[:2]
# The preset, the axles, and the hitches with whether each is a fifth wheel.
TRAINS = {
    "caravan": ("saloon", (1.4, -1.4, -5.5), [(-2.4, False)]),
    "semi": ("truck", (3.6, 0.0, -7.5), [(0.3, True)]),
    "drawbar": ("truck", (4.5, 0.0, -4.5, -9.5), [(-1.8, False), (-4.5, True)]),
}
CYCLES = {"motorcycle": (1.42, 0.31, 0.15), "bicycle": (1.05, 0.34, 0.04)}


def train(kind, **tune):
    preset, stations, places = TRAINS[kind]
    hitches = tuple(
        Hitch(f"Trailer {n}", np.array([x, 0.0, 0.8 if is_fifth else 0.45]), is_fifth)
        for n, (x, is_fifth) in enumerate(places)
    )
    stance = replace(stance_of(wheel_shapes(stations), AHEAD), hitches=hitches)
    return lay_out_car("Car", stance, replace(PRESETS[preset], **tune)).mechanism


def cycle(preset, terrain=None, width=None, **tune):
    wheelbase, radius, usual = CYCLES[preset]
    wheels = [
        WheelShape(name, np.array([x, 0.0, radius]), LEFT, radius, width or usual)
        for name, x in (("Front", wheelbase), ("Rear", 0.0))
    ]
    axis = np.array([-np.sin(0.4), 0.0, np.cos(0.4)])
    head = Head(wheels[0].centre + 0.6 * axis - 0.04 * AHEAD, axis)
    stance = replace(stance_of(wheels, AHEAD), head=head)
    return lay_out_cycle("Bike", stance, replace(PRESETS[preset], **tune), terrain).mechanism


def radius_of(points):
    """Of the circle through them, seen from above."""
    x, y = points[:, :2].T
    a, b, c = np.linalg.lstsq(np.column_stack([2 * x, 2 * y, x**0]), x * x + y * y, rcond=None)[0]
    return np.sqrt(c + a * a + b * b)


def off_tracking(kind, speed=0.5, steer=0.3, distance=90.0):
    """How far the last axle runs inside the vehicle's rear one, over geometry's figure, less 1."""
    _, stations, hitches = TRAINS[kind]
    duration = distance / speed
    motion = simulate(driven(train(kind), duration, speed=speed, steer=steer))
    sample = motion.at(np.linspace(0.85 * duration, duration, 30))
    outer = radius_of(sample.position("Car", (stations[1], 0, 0)))
    inner = radius_of(sample.position(f"Trailer {len(hitches) - 1}", (stations[-1], 0, 0)))
    square = outer**2
    for ahead, (hitch, _), behind in zip(stations[1:], hitches, stations[2:], strict=False):
        square += (hitch - ahead) ** 2 - (hitch - behind) ** 2
    return abs((outer - inner) / (outer - np.sqrt(square)) - 1.0)


def lean_of(sample):
    """To the left."""
    return -np.arcsin(sample.displacement("Bike")[:, 2, 1])


def steady_lean(preset, speed, radius):
    """In degrees: the lean, and theory's for a round tread and spinning wheels."""
    mechanism = cycle(preset)
    mechanism = driven(mechanism, 8.0, speed=speed, steer=np.arctan(CYCLES[preset][0] / radius))
    sample = simulate(mechanism).at(np.linspace(6.0, 8.0, 21))
    masses = [each.mass for each in mechanism.bodies]
    centres = np.average([sample.position(b.name, b.com) for b in mechanism.bodies], 0, masses)
    radius = radius_of(centres)
    speed = 20 * radius * np.arcsin(np.linalg.norm(centres[1] - centres[0]) / (2 * radius))
    height = np.average([each.com[2] for each in mechanism.bodies], weights=masses)
    tyre = mechanism.tyres[0]
    crown = tyre.crown_radius - tyre.radius + tyre.loaded_radius
    ideal = np.arctan(speed**2 / (G * radius))
    lean = ideal + np.arcsin(crown * np.sin(ideal) / (height - crown))
    spin = sum(each.inertia[1][1] for each in mechanism.bodies if each.name in ("Front", "Rear"))
    gyroscopic = spin / CYCLES[preset][1] * speed**2 / radius * np.cos(lean)
    lean += gyroscopic * np.cos(ideal) / (sum(masses) * G * (height - crown))
    return np.degrees(lean_of(sample).mean()), np.degrees(lean)


def benchmark_bicycle(speed, duration):
    """Of Meijaard, Papadopoulos, Ruina and Schwab (2007), with Z up. It starts with a nudge.

    Its wheels are knife edges that do not slip, so its tyres are thin and very stiff.
    """
    wheelbase, trail, tilt = 1.02, 0.08, np.pi / 10
    rear, front = (0.0, 0.0, 0.3), (wheelbase, 0.0, 0.35)

    def body(name, mass, com, xx, yy, zz, xz=0.0):
        return Body(name, mass, com, ((xx, 0.0, -xz), (0.0, yy, 0.0), (-xz, 0.0, zz)))

    def spin(name, holder, hub):
        rolling = Coordinate("angle", speed=speed / hub[2])
        return Joint(
            f"{name} Spin", "revolute", holder, name, hub, (0, 1, 0), coordinates=(rolling,)
        )

    def tyre(name, hub, load):
        stiff = {"longitudinal_stiffness": 2e3, "cornering_stiffness": 2e3, "grip": 100.0}
        ideal = {"camber_stiffness": 0.0, "rolling_resistance": 0.0, "relaxation_length": 0.01}
        sizes = hub[2] + load / 1e7, 1e-4, 1e7, 1e4
        return Tyre(f"{name} Tyre", name, hub, (0, 1, 0), *sizes, chassis="Bike", **stiff, **ideal)

    frame = body("Bike", 85.0, (0.3, 0.0, 0.9), 9.2, 11.0, 2.8, 2.4)
    head = (wheelbase + trail, 0.0, 0.0), (-np.sin(tilt), 0.0, np.cos(tilt))
    nudge = 1e-3
    return Mechanism(
        gravity=(0.0, 0.0, -G),
        bodies=(
            replace(frame, velocity=(speed, -0.9 * nudge, 0.0), angular_velocity=(nudge, 0.0, 0.0)),
            body("Fork", 4.0, (0.9, 0.0, 0.7), 0.05892, 0.06, 0.00708, -0.00756),
            body("Rear", 2.0, rear, 0.0603, 0.12, 0.0603),
            body("Front", 3.0, front, 0.1405, 0.28, 0.1405),
        ),
        joints=(
            Joint("Steer", "revolute", "Bike", "Fork", *head),
            spin("Rear", "Bike", rear),
            spin("Front", "Fork", front),
        ),
        tyres=(tyre("Rear", rear, 612.8), tyre("Front", front, 309.3)),
        duration=duration,
    )


def growth(speed):
    """The real part of the benchmark's least stable eigenvalue, from three fitted to its lean."""
    step = 0.2
    lean = lean_of(simulate(benchmark_bicycle(speed, 6.0)).at(np.arange(1.2, 6.0, step)))
    past = np.column_stack([lean[2:-1], lean[1:-2], lean[:-3]])
    roots = np.roots([1.0, *-np.linalg.lstsq(past, lean[3:], rcond=None)[0]])
    return np.log(np.abs(roots).max()) / step


def stable_speeds():
    """Where the growth passes zero, between speeds 2% either side of the published ones."""
    found = []
    for published in (4.292, 6.024):
        slow, fast = published * 0.98, published * 1.02
        before, after = growth(slow), growth(fast)
        found.append(slow + (fast - slow) * before / (before - after))
    return found
