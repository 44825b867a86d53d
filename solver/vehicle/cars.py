"""Lays a car out as an ordinary mechanism, which rests at the ride height that it is drawn with."""

from dataclasses import dataclass, replace

import numpy as np

from ..elements.aero import Aero
from ..elements.driver.element import Driver, Wheel
from ..elements.terrain.element import Terrain
from ..elements.tyre.element import Tyre
from ..errors import TrunnionError, suggestion
from ..mechanism.description import Mechanism
from ..multibody.bodies import Body
from ..spatial.frames import as_vector
from .axles import Stance, WheelShape, axle_name, corner_names
from .presets import DRIVES, SUSPENSIONS, Tune
from .suspensions import LINK_SHARE, WHEEL_SHARE, Bar, Links, WheelCorner, simple, solid_axle
from .wishbones import double_wishbone, macpherson

UNSPRUNG_SHARE = 0.11  # of the car's mass
TYRE_SAG = 0.05  # of its radius, under its share of the weight
FRONT_CORNERING, REAR_CORNERING = 14.0, 19.0  # stiffer at the rear, so that the car understeers
BUILDERS = dict(zip(SUSPENSIONS, (simple, double_wishbone, macpherson, solid_axle), strict=True))


@dataclass(frozen=True, eq=False)
class Car:
    mechanism: Mechanism
    bars: dict[str, list[Bar]]  # the lines that each link is drawn along
    knuckles: dict[str, str]  # by wheel: the body that steers with it but does not spin
    carriers: dict[str, str]  # likewise, the one that rises with it and steers least


def lay_out_car(
    name: str, stance: Stance, tune: Tune, terrain: Terrain | None = None, gravity: float = 9.81
) -> Car:
    """`name` is the body's. The driver holds the car still until it is given more to do."""
    _check(name, tune)
    tune, stations = _for_three_wheels(stance, tune), stance.stations
    steered = stations > stations[0] - 0.25 * np.ptp(stations)
    pivot, front = stations[~steered].mean(), stations[steered].mean()
    links = Links(name, stance, float(front - pivot), gravity)
    centre_of_weight = pivot + tune.front_weight * links.wheelbase
    # Axles of one group share its load, as on a balance beam.
    shares = np.where(
        steered, tune.front_weight / steered.sum(), (1 - tune.front_weight) / (~steered).sum()
    )
    tyres, wheels, knuckles = [], [], {}
    places, count = dict(zip(stance.wheels, corner_names(stance), strict=True)), len(stance.wheels)
    for index, axle in enumerate(stance.axles):
        steers, carried = bool(steered[index]), tune.mass * float(shares[index]) / len(axle)
        label = f"{name} {axle_name(index, len(stations))}"
        own = [_tyre(links, each, tune, carried * gravity, steers) for each in axle]
        corners = [
            _corner(
                f"{name} {places[wheel]}", wheel, side, tune, carried, gravity, tyre, steers, count
            )
            for wheel, tyre, side in zip(axle, own, (1, -1), strict=False)
        ]
        kind = "simple" if len(axle) == 1 else tune.front if steers else tune.rear
        BUILDERS[kind](links, label, corners)
        is_driven = tune.drive in ("all", "front" if steers else "rear")
        for corner, tyre in zip(corners, own, strict=True):
            knuckles[tyre.body] = (
                corner.knuckle if corner.knuckle in links.bars else f"{label} Axle"
            )
            _mount(links, corner, tyre, knuckles[tyre.body])
            tyres.append(
                replace(tyre, name=f"{corner.label} Tyre", terrain=terrain.name if terrain else "")
            )
            braking = float(shares[index]) * (3.0 if steers else 1.2) / len(axle)
            wheels.append(Wheel(tyres[-1].name, float(is_driven), braking))

    chassis = _chassis(links, tune, centre_of_weight)
    forward, up = as_vector(links.forward), as_vector(links.up)
    weight, driven = tune.mass * gravity, {"all": 0.6, "front": 0.38, "rear": 0.48}[tune.drive]
    driver = Driver(
        f"{name} Driver",
        name,
        as_vector(stance.X_WC[:3, 3] + links.forward * pivot),
        forward,
        links.wheelbase,
        tuple(wheels),
        tuple(links.steering),
        up,
        power=tune.power,
        traction=driven * tune.grip * weight,
        braking=1.15 * tune.grip * weight,
        speed=0.0,
    )
    area = 0.9 * stance.track**2
    mechanism = Mechanism(
        gravity=(0.0, 0.0, -gravity),
        bodies=(chassis, *links.bodies),
        joints=tuple(links.joints),
        couplers=tuple(links.couplers),
        springs=tuple(links.springs),
        terrains=(terrain,) if terrain else (),
        tyres=tuple(tyres),
        aeros=(
            Aero(f"{name} Air", name, chassis.com, forward, up, area, tune.drag, lift=tune.lift),
        ),
        drivers=(driver,),
        settle=True,
    )
    sliders = {each.name: f"{name} {place} Carrier" for each, place in places.items()}
    carriers = knuckles | {wheel: link for wheel, link in sliders.items() if link in links.bars}
    return Car(mechanism, links.bars, knuckles, carriers)


def _check(name: str, tune: Tune) -> None:
    def refuse(problem: str) -> TrunnionError:
        return TrunnionError(f"Car {name!r}: {problem}", [name])

    for field in ("mass", "ride_frequency", "damping_ratio", "travel", "grip"):
        if not getattr(tune, field) > 0:
            raise refuse(f"{field} is {getattr(tune, field):g}, but must be above zero")
    for value, choices in (
        (tune.front, SUSPENSIONS),
        (tune.rear, SUSPENSIONS),
        (tune.drive, DRIVES),
    ):
        if value not in choices:
            raise refuse(f"there is no {value!r}{suggestion(value, choices)}")


def _for_three_wheels(stance: Stance, tune: Tune) -> Tune:
    """One axle alone keeps it upright, so its weight is low and near to that axle."""
    if len(stance.wheels) > 3:
        return tune
    return replace(
        tune,
        front_weight=1 / 3 if len(stance.axles[0]) == 1 else 2 / 3,
        centre_height=0.7 * tune.centre_height,
        anti_roll=1.0 + tune.anti_roll,
    )


def _tyre(links: Links, wheel: WheelShape, tune: Tune, load: float, steers: bool) -> Tyre:
    """Its free radius is larger than the model's by its sag, so the model stands on the road."""
    carried = 2.0 * np.pi * tune.ride_frequency
    sag = min(TYRE_SAG * wheel.radius, 0.25 * 9.81 / carried**2)
    axis = links.stance.leftwards(wheel)
    tyre = Tyre(
        "",
        wheel.name,
        as_vector(wheel.centre),
        as_vector(axis),
        wheel.radius + sag,
        float(wheel.width),
        stiffness=load / sag,
        damping=0.002 * load / sag,
        grip=tune.grip,
        cornering_stiffness=tune.grip * (FRONT_CORNERING if steers else REAR_CORNERING),
        longitudinal_stiffness=tune.grip * 20.0,
        rated_load=load,
        relaxation_length=wheel.radius,
        trail=0.1 * wheel.radius,
        chassis=links.chassis,
    )
    cosine = float(np.linalg.norm(np.cross(axis, links.up)))
    return replace(tyre, radius=tyre.radius + tyre.upright_loss(cosine) / cosine)


def _corner(
    label: str,
    wheel: WheelShape,
    side: int,
    tune: Tune,
    carried: float,
    gravity: float,
    tyre: Tyre,
    steers: bool,
    wheels: int,
) -> WheelCorner:
    unsprung = UNSPRUNG_SHARE * tune.mass / wheels
    sprung, frequency = carried - unsprung, 2.0 * np.pi * tune.ride_frequency
    rate = 1.0 / (1.0 / (sprung * frequency**2) - 1.0 / tyre.stiffness)
    # Part of the body's motion is the tyre's, which the damper does not see.
    damping = 2.0 * tune.damping_ratio * rate**2 / (sprung * frequency**3)
    anti_roll = 0.5 * rate * tune.anti_roll * (1.3 if steers else 0.7)
    rates = rate, damping, tune.rebound, tune.travel, anti_roll
    return WheelCorner(label, wheel, side, unsprung, sprung * gravity, *rates, steers)


def _mount(links: Links, corner: WheelCorner, tyre: Tyre, knuckle: str) -> None:
    """The wheel, on its hinge. It takes what a missing knuckle would have weighed."""
    share = WHEEL_SHARE if knuckle == corner.knuckle else 1.0 - 2 * LINK_SHARE
    mass, axis = share * corner.unsprung, np.array(tyre.axis)
    spin = 0.6 * WHEEL_SHARE * corner.unsprung * corner.wheel.radius**2
    x, y, z = map(as_vector, spin * (0.6 * np.eye(3) + 0.4 * np.outer(axis, axis)))
    links.bodies.append(Body(tyre.body, mass, tyre.point, (x, y, z)))
    links.joint(f"{corner.label} Spin", "revolute", (knuckle, tyre.body), corner.wheel.centre, axis)


def _chassis(links: Links, tune: Tune, centre_of_weight: float) -> Body:
    """Placed so that the whole car's weight falls on the axles in the tune's shares."""
    stance, mass = links.stance, tune.mass - sum(each.mass for each in links.bodies)
    others = sum(each.mass * stance.local(np.array(each.com)) for each in links.bodies)
    com = (tune.mass * np.array([centre_of_weight, 0.0, 0.0]) - others) / mass
    com[2] = tune.centre_height * stance.track
    length = float(np.ptp(stance.stations))
    gyrations = np.array([0.38 * stance.track, 0.44 * length, 0.46 * length])
    R = stance.X_WC[:3, :3]
    x, y, z = map(as_vector, R @ np.diag(mass * gyrations**2) @ R.T)
    return Body(links.chassis, mass, as_vector(stance.X_WC[:3, 3] + R @ com), (x, y, z))
