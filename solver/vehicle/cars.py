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
from ..multibody.joints import Coordinate, Joint, Limit
from ..spatial.frames import as_vector
from .axles import Hitch, Stance, WheelShape, axle_name, corner_names
from .loading import Unit, steering_of, units_of
from .presets import DRIVES, SUSPENSIONS, Tune
from .suspensions import LINK_SHARE, WHEEL_SHARE, Bar, Links, WheelCorner, simple, solid_axle
from .wishbones import double_wishbone, macpherson

JACK_KNIFE = 1.6  # rad that a trailer can swing to either side
TYRE_SAG = 0.05  # of its radius, under its share of the weight
FRONT_CORNERING, REAR_CORNERING = 14.0, 19.0  # stiffer at the rear, so that the car understeers
BUILDERS = dict(zip(SUSPENSIONS, (simple, double_wishbone, macpherson, solid_axle), strict=True))


@dataclass(frozen=True, eq=False)
class Car:
    mechanism: Mechanism
    bars: dict[str, list[Bar]]  # the lines that each link is drawn along
    knuckles: dict[str, str]  # by wheel: the body that steers with it but does not spin
    carriers: dict[str, str]  # likewise, the one that rises with it and steers least
    fork: str = ""  # of a two-wheeler: the body that turns with the handlebar


def lay_out_car(
    name: str, stance: Stance, tune: Tune, terrain: Terrain | None = None, gravity: float = 9.81
) -> Car:
    """`name` is the body's. The driver holds the car still until it is given more to do."""
    check_tune(name, stance, tune)
    tune, stations = _for_three_wheels(stance, tune), stance.stations
    units = units_of(stance, tune)
    steered, pivot = steering_of(name, stance, units[0], tune)
    reaches = (stations[units[0].axles] - pivot) * steered
    links = Links(name, stance, float(np.abs(reaches).max()), gravity)
    frames, tyres, wheels, knuckles = [], [], [], {}
    places = dict(zip(stance.wheels, corner_names(stance), strict=True))
    for unit in units:
        own = replace(links, chassis=unit.hitch.trailer if unit.hitch else name)
        weighed, first = replace(tune, mass=unit.mass), len(links.bodies)
        count = sum(len(stance.axles[each]) for each in unit.axles)
        for index, load, is_front in zip(unit.axles, unit.carried, unit.is_front, strict=True):
            axle, label = stance.axles[index], f"{name} {axle_name(index, stance)}"
            reach = 0.0 if unit.hitch else float(reaches[index]) / links.wheelbase
            settings = weighed, float(load) / len(axle), bool(is_front), terrain, count
            hung = [
                hung_wheel(own, f"{name} {places[wheel]}", wheel, side, *settings)
                for wheel, side in zip(axle, (1, -1), strict=False)
            ]
            kind = tune.front if is_front else tune.rear
            kind = "simple" if len(axle) == 1 or unit.hitch else kind
            BUILDERS[kind](own, label, [replace(corner, reach=reach) for corner, _ in hung])
            is_driven = not unit.hitch and tune.drive in ("all", "front" if is_front else "rear")
            for corner, tyre in hung:
                is_pinned = corner.knuckle in links.bars
                knuckles[tyre.body] = corner.knuckle if is_pinned else f"{label} Axle"
                mount(own, corner, tyre, knuckles[tyre.body])
                tyres.append(tyre)
                braking = tyre.rated_load / (tune.mass * gravity) * (3.0 if is_front else 1.2)
                wheels.append(Wheel(tyre.name, float(is_driven), braking))
        frames.append(_body(own, tune, unit, links.bodies[first:]))
        if unit.hitch:
            _couple(links, frames[-2].name, unit.hitch)

    driver = driver_for(links, tune, pivot, wheels, float(units[0].carried.sum()))
    driver = replace(driver, braking=1.15 * tune.grip * gravity * sum(u.mass for u in units))
    sliders = {each.name: f"{name} {place} Carrier" for each, place in places.items()}
    carriers = knuckles | {wheel: link for wheel, link in sliders.items() if link in links.bars}
    return Car(
        assembled(links, tune, frames, tyres, driver, terrain), links.bars, knuckles, carriers
    )


def driver_for(links: Links, tune: Tune, pivot: float, wheels: list[Wheel], mass: float) -> Driver:
    """`pivot` is how far forward it is, and `mass` is what the vehicle's own wheels carry."""
    grip = tune.grip * mass * links.gravity
    return Driver(
        f"{links.chassis} Driver",
        links.chassis,
        as_vector(links.stance.X_WC[:3, 3] + links.forward * pivot),
        as_vector(links.forward),
        links.wheelbase,
        tuple(wheels),
        tuple(links.steering),
        as_vector(links.up),
        power=tune.power,
        traction={"all": 0.6, "front": 0.38, "rear": 0.48}[tune.drive] * grip,
        braking=1.15 * grip,
        speed=0.0,
    )


def assembled(
    links: Links,
    tune: Tune,
    frames: list[Body],
    tyres: list[Tyre],
    driver: Driver,
    terrain: Terrain | None,
) -> Mechanism:
    name, area = links.chassis, 0.9 * links.stance.track**2
    air = Aero(f"{name} Air", name, frames[0].com, driver.axis, driver.up, area, tune.drag)
    return Mechanism(
        gravity=(0.0, 0.0, -links.gravity),
        bodies=(*frames, *links.bodies),
        joints=tuple(links.joints),
        couplers=tuple(links.couplers),
        springs=tuple(links.springs),
        terrains=(terrain,) if terrain else (),
        tyres=tuple(tyres),
        aeros=(replace(air, lift=tune.lift),),
        drivers=(driver,),
        settle=True,
    )


def _couple(links: Links, towing: str, hitch: Hitch) -> None:
    """A fifth wheel rocks on the tractor, and the trailer turns on it."""
    name, ends = f"{hitch.trailer} Hitch", (towing, hitch.trailer)
    point, up, left = map(as_vector, (hitch.point, links.up, links.left))
    stop = Limit(-JACK_KNIFE, JACK_KNIFE)
    if hitch.is_fifth_wheel:
        turn = Coordinate("angle2", limit=stop)
        links.joints.append(Joint(name, "universal", *ends, point, left, up, coordinates=(turn,)))
    else:
        links.joint(name, "spherical", ends, hitch.point, None, Coordinate("twist", limit=stop))


def check_tune(name: str, stance: Stance, tune: Tune) -> None:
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
    if tune.trailer_mass < 0:
        raise refuse(f"trailer_mass is {tune.trailer_mass:g}, but cannot be negative")
    if len(stance.units[0]) < 2 or not all(stance.units):
        raise refuse("it needs two axles ahead of its hitch, and each trailer needs one")
    if any(unit.carried.min() <= 0.0 for unit in units_of(stance, tune)):
        raise refuse("its trailer would lift an axle off the road: lower the trailer's mass")


def _for_three_wheels(stance: Stance, tune: Tune) -> Tune:
    """One axle alone keeps it upright, so its weight is low and near to that axle."""
    if sum(len(stance.axles[each]) for each in stance.units[0]) > 3:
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


def hung_wheel(
    links: Links,
    label: str,
    wheel: WheelShape,
    side: int,
    tune: Tune,
    carried: float,
    is_front: bool,
    terrain: Terrain | None,
    wheels: int = 2,
) -> tuple[WheelCorner, Tyre]:
    """What its suspension must be to carry so many kg, and its tyre."""
    tyre = _tyre(links, wheel, tune, carried * links.gravity, is_front)
    tyre = replace(tyre, name=f"{label} Tyre", terrain=terrain.name if terrain else "")
    unsprung = min(tune.unsprung * tune.mass / wheels, 0.5 * carried)
    sprung, frequency = carried - unsprung, 2.0 * np.pi * tune.ride_frequency
    rate = 1.0 / (1.0 / (sprung * frequency**2) - 1.0 / tyre.stiffness)
    # Part of the body's motion is the tyre's, which the damper does not see.
    damping = 2.0 * tune.damping_ratio * rate**2 / (sprung * frequency**3)
    anti_roll = 0.5 * rate * tune.anti_roll * (1.3 if is_front else 0.7)
    rates = rate, damping, tune.rebound, tune.travel, anti_roll
    return WheelCorner(label, wheel, side, unsprung, sprung * links.gravity, *rates), tyre


def mount(links: Links, corner: WheelCorner, tyre: Tyre, knuckle: str) -> None:
    """The wheel, on its hinge. It takes what a missing knuckle would have weighed."""
    share = WHEEL_SHARE if knuckle == corner.knuckle else 1.0 - 2 * LINK_SHARE
    mass, axis = share * corner.unsprung, np.array(tyre.axis)
    spin = 0.6 * WHEEL_SHARE * corner.unsprung * corner.wheel.radius**2
    x, y, z = map(as_vector, spin * (0.6 * np.eye(3) + 0.4 * np.outer(axis, axis)))
    links.bodies.append(Body(tyre.body, mass, tyre.point, (x, y, z)))
    links.joint(f"{corner.label} Spin", "revolute", (knuckle, tyre.body), corner.wheel.centre, axis)


def _body(links: Links, tune: Tune, unit: Unit, parts: list[Body]) -> Body:
    stance = links.stance
    ends = stance.stations[unit.axles]
    if unit.hitch:
        ends = np.append(ends, stance.local(unit.hitch.point)[0])
    # A trailer whose load is at its ends would snake.
    length = float(np.ptp(ends)) * (0.75 if unit.hitch else 1.0)
    gyrations = np.array([0.38 * stance.track, 0.44 * length, 0.46 * length])
    return frame_of(links, unit, parts, tune.centre_height * stance.track, gyrations)


def frame_of(
    links: Links, unit: Unit, parts: list[Body], height: float, gyrations: np.ndarray
) -> Body:
    """The sprung body, placed so that with those parts its weight falls where the unit's does."""
    stance, mass = links.stance, unit.mass - sum(each.mass for each in parts)
    others = sum(each.mass * stance.local(np.array(each.com)) for each in parts)
    com = (unit.mass * np.array([unit.centre, 0.0, 0.0]) - others) / mass
    com[2] = height
    R = stance.X_WC[:3, :3]
    x, y, z = map(as_vector, R @ np.diag(mass * gyrations**2) @ R.T)
    return Body(links.chassis, mass, as_vector(stance.X_WC[:3, 3] + R @ com), (x, y, z))
