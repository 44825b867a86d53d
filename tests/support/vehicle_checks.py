"""Experiments on cars. Each returns how far the result is from theory."""

from dataclasses import replace

import numpy as np

from support.mechanisms import settled
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.tyre.element import Tyre
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body
from trunnion.solver.multibody.joints import Coordinate, Drive, Joint, JointSpring
from trunnion.solver.spatial.values import GROUND, Table

from .cars import RADIUS, G, car, driven, ground, loads, with_tyres

WHEELBASE, MASS = 2.8, 1500.0


def centre_of_mass(mechanism, sample):
    moments = sum(body.mass * sample.position(body.name, body.com) for body in mechanism.bodies)
    return moments / sum(body.mass for body in mechanism.bodies)


def laden(**tune):
    """With 300 kg that the springs were not made for, well to the rear."""
    plain = car(**tune)
    x, y, z = plain.bodies[0].com
    chassis = replace(plain.bodies[0], mass=plain.bodies[0].mass + 300, com=(x - 0.3, y, z))
    return replace(plain, bodies=(chassis, *plain.bodies[1:]), duration=0.01)


def lever_rule():
    mechanism = laden()
    sample = simulate(mechanism).at([0.0])
    front, rear = (sample.position(each.body, each.point)[0, 0] for each in mechanism.tyres[::2])
    share = (centre_of_mass(mechanism, sample)[0, 0] - rear) / (front - rear)
    expected = 0.5 * (MASS + 300) * G * np.repeat([share, 1 - share], 2)
    return np.abs(loads(sample)[0] / expected - 1).max()


def resettling(slope):
    """In metres."""
    hill = ground(lambda x, y: slope * (0.8 * x + 0.6 * y), (-6, 6))
    once = settled(driven(laden(terrain=hill, front="macpherson"), 1.0))
    pairs = zip(once.bodies, settled(once).bodies, strict=True)
    return max(np.linalg.norm(np.subtract(a.start.position, b.start.position)) for a, b in pairs)


def quarter_car(frequencies):
    """A body and a wheel on a slider, towed over a road that is a sine wave."""
    body, wheel, k, c, kt, ct, wave, height = 350.0, 40.0, 22e3, 1800.0, 200e3, 300.0, 8.0, 0.003
    road = ground(lambda x, y: height * np.sin(2 * np.pi * x / wave), np.arange(-2, 560, 0.1))
    inertia, centre, errors = ((1, 0, 0), (0, 1, 0), (0, 0, 1)), (0, 0, RADIUS), []
    for frequency in frequencies:
        towing = Coordinate("travel", drive=Drive(speed=frequency * wave))
        spring = Coordinate("travel", spring=JointSpring(k, c))
        mechanism = Mechanism(
            duration=3.0 + 1 / frequency,
            bodies=tuple(
                Body(n, m, centre, inertia)
                for n, m in (("Tow", 1), ("Body", body), ("Wheel", wheel))
            ),
            joints=(
                Joint(
                    "Along", "prismatic", GROUND, "Tow", centre, (1, 0, 0), coordinates=(towing,)
                ),
                Joint("Heave", "prismatic", "Tow", "Body", centre),
                Joint("Travel", "prismatic", "Body", "Wheel", centre, coordinates=(spring,)),
            ),
            terrains=(road,),
            tyres=(
                Tyre("Tyre", "Wheel", centre, (0, 1, 0), RADIUS, 0.2, kt, ct, 1e-3, terrain="Road"),
            ),
            settle=True,
        )
        times = 3.0 + np.arange(64) / 64 / frequency
        heave = simulate(mechanism).at(times).coordinate("Heave")
        s = 2j * np.pi * frequency
        found = 2j * np.mean(heave * np.exp(-s * times)) / height
        strut, tyre = k + c * s, kt + ct * s
        theory = strut * tyre / ((body * s * s + strut) * (wheel * s * s + strut + tyre) - strut**2)
        errors.append(abs(found / theory - 1))
    return max(errors)


def yaw_gain(speeds):
    """The bicycle model has no camber thrust, drag or rolling resistance, so nor has this car."""
    mechanism = with_tyres(car(drag=0.0), camber_stiffness=0.0, rolling_resistance=0.0)
    front, rear = (each.cornering_stiffness for each in mechanism.tyres[::2])
    # The trail moves both side forces back, and winds the steering against its springs.
    start, trail = simulate(driven(mechanism, 0.01)).at([0.0]), mechanism.tyres[0].trail
    on_front, on_rear = loads(start)[0].reshape(2, 2).sum(axis=1)
    moved = trail / WHEELBASE * MASS * G
    springs = {j.name: j.coordinate("angle").spring for j in mechanism.joints}
    ahead, behind = (springs[each.joint].stiffness for each in mechanism.drivers[0].steering[::2])
    wound = 0.5 * trail * ((on_front + moved) / ahead - (on_rear - moved) / behind)
    understeer = ((1 + moved / on_front) / front - (1 - moved / on_rear) / rear + wound) / G
    steer, errors = 0.004, []
    for speed in speeds:
        sample = simulate(driven(mechanism, 5.0, speed=speed, steer=steer)).at([5.0])
        theory = steer * speed / (WHEELBASE + understeer * speed**2)
        errors.append(abs(sample.angular_velocity("Car")[0, 2] / theory - 1))
    return max(errors)


def braking_transfer():
    """Slowing the wheels' spin adds to the moment. Rolling resistance takes from it."""
    mechanism = driven(car(drag=0.0), 4.0, first_speed=30.0, speed=None, brake=0.3)
    sample = simulate(mechanism).at([0.0, 4.0])
    slowing = -sample.acceleration("Car", mechanism.bodies[0].com)[1, 0]
    spin = sum(body.inertia[1][1] for body in mechanism.bodies if body.name.startswith("Wheel"))
    moment = (MASS * centre_of_mass(mechanism, sample)[1, 2] + spin / RADIUS) * slowing
    rear = sample.position(mechanism.tyres[2].body, mechanism.tyres[2].point)[:, 0]
    moment += MASS * G * np.diff(centre_of_mass(mechanism, sample)[:, 0] - rear)[0]
    moment -= mechanism.tyres[0].rolling_resistance * MASS * G * RADIUS
    before, after = loads(sample)[:, :2].sum(axis=1)
    return abs((after - before) / (moment / WHEELBASE) - 1)


def coast_down():
    """Of the speed that is lost in 20 s from 35 m/s."""
    mechanism = driven(car(), 20.0, first_speed=35.0, speed=None)
    air, tyre = mechanism.aeros[0], mechanism.tyres[0]
    spin = sum(body.inertia[1][1] for body in mechanism.bodies if body.name.startswith("Wheel"))
    mass, rolling = MASS + spin / RADIUS**2, tyre.rolling_resistance * MASS * G
    drag = 0.5 * 1.225 * air.area * air.drag
    scale = np.sqrt(rolling / drag)
    theory = scale * np.tan(np.arctan(35 / scale) - 20 * np.sqrt(rolling * drag) / mass)
    found = simulate(mechanism).at([20.0]).report("Car Driver", "speed")[0]
    return abs((35 - found) / (35 - theory) - 1)


def heavy_wheeled(**tune):
    """Its corners are 0.5 m below the body's centre, and each wheel's spin inertia is 5 kg m²."""
    plain = car(centre_height=(RADIUS + 0.5) / 1.4, **tune)
    inertia = ((3.0, 0, 0), (0, 5.0, 0), (0, 0, 3.0))
    bodies = (
        replace(b, inertia=inertia) if b.name.startswith("Wheel") else b for b in plain.bodies
    )
    return replace(plain, bodies=tuple(bodies))


def creep(heading):
    """Metres moved in 60 s on a slope of 20%, which rises along `heading`."""
    slope = ground(lambda x, y: 0.2 * (x * np.cos(heading) + y * np.sin(heading)), (-6, 6))
    sample = simulate(driven(heavy_wheeled(terrain=slope), 60.0)).at(np.linspace(0, 60, 121))
    positions = sample.position("Car", (0, 0, 0))
    return np.linalg.norm(positions - positions[0], axis=1).max()


def sine_steer():
    """The motion: at 120 km/h, one period of ±1° at 0.5 Hz."""
    times = np.linspace(0.5, 2.5, 41)
    steer = Table(tuple(times), tuple(np.radians(1.0) * np.sin(np.pi * (times - 0.5))))
    mechanism = with_tyres(heavy_wheeled(), trail=0.0)
    return simulate(driven(mechanism, 5.0, speed=120 / 3.6, steer=steer))
