"""What a vehicle can do, as its driver judges it from its build."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...multibody.bodies import Body
from ...multibody.items import Multibody
from ...multibody.joints import Joint
from ...spatial.frames import axes_along
from ..aero import Aero
from ..tyre.element import Tyre
from .rider import PLANNED_BRAKING, PLANNED_GRIP

LEAN = 1.15  # the body's roll moves this much more weight than a rigid vehicle would
UPRIGHT = 0.85  # of the weight on the inner wheels, that a bend may take off them
INNER_SLIP = 0.35  # of its usual grip, that an inner wheel may be asked for beyond what it has
SPINNING = 1.04  # times its mass has to be sped up, since the wheels turn
LEVELS = 24  # of cornering, from none to the most, at which the other limits are listed


@dataclass(frozen=True)
class AxleGroup:
    """The steered wheels, or the others, with their shares of the weight, drive and brakes."""

    weight: float
    drive: float
    brake: float
    grip: float
    sensitivity: float
    cornering: float
    shape: float


@dataclass(frozen=True)
class Ability:
    mass: float
    inertia: float  # in yaw
    wheelbase: float
    ahead: float  # the centre of mass, from the driver's point
    height: float  # likewise
    half_track: float  # beside the centre of mass. Zero for a vehicle that leans into bends
    front: AxleGroup
    rear: AxleGroup
    power: float
    traction: float
    braking: float
    drag: float  # deceleration over the square of the speed
    downforce: float  # likewise
    rolling: float  # force over load
    gravity: float

    @property
    def tipping(self) -> float:
        """The side force over the weight that it may be given, however good the grip."""
        if not self.half_track:
            return PLANNED_GRIP * self.front.grip
        return UPRIGHT * self.half_track / (LEAN * self.height)

    def engine(self, speed: float) -> float:
        """The acceleration at full throttle on the level."""
        force = self.traction / (1.0 + (self.traction * speed / self.power) ** 8) ** 0.125
        return float(
            force / (self.mass * SPINNING) - self.drag * speed * speed - self.rolling * self.gravity
        )

    @cached_property
    def cornering(self) -> float:
        """The most side force over the weight, on a road whose grip is 1."""
        tried = np.linspace(0.0, max(self.front.grip, self.rear.grip), 400)
        return float(max(tried[self._holds(0.0 * tried, tried)].max(), tried[1]))

    @cached_property
    def pedals(self) -> tuple[list[float], list[float]]:
        """The most driving and the most braking force over the weight, at each of the `LEVELS`."""
        across = np.linspace(0.0, min(self.cornering, self.tipping), LEVELS + 1)[:, None]
        tried = np.linspace(0.0, max(self.front.grip, self.rear.grip), 200)
        drive, brake = (
            (np.cumprod(self._holds(way * tried, across), axis=1) * tried).max(axis=1).tolist()
            for way in (1.0, -1.0)
        )
        return drive, brake

    def _holds(self, along: np.ndarray, across: np.ndarray) -> np.ndarray:
        """Whether each wheel has the grip for these forces over the weight."""
        holds = np.ones(np.broadcast(along, across).shape, dtype=bool)
        moved = LEAN * across * self.height / self.half_track if self.half_track else 0.0 * across
        for axle, way in ((self.front, -1.0), (self.rear, 1.0)):
            load = np.maximum(1.0 + way * along * self.height / (self.wheelbase * axle.weight), 0.0)
            pull = np.abs(along) * np.where(along > 0.0, axle.drive, axle.brake) / axle.weight
            spare = 0.0
            for side in (-1.0, 1.0):
                own = np.maximum(load + side * np.minimum(moved, load), 0.0)
                grip = axle.grip * own / (1.0 + axle.sensitivity * (own - 1.0))
                spare += 0.5 * np.sqrt(np.maximum(grip * grip - pull * pull, 0.0))
                # The driver eases off a wheel that slips, so the inner one may be asked too much.
                holds &= pull <= grip + INNER_SLIP * axle.grip * np.minimum(moved, 1.0)
            holds &= spare >= across
        return holds


def jointed_to(mechanism: Multibody, body: str) -> set[str]:
    free = {each.name for each in mechanism.every(Body) if not each.path}
    members, count, joints = {body}, 0, mechanism.every(Joint)
    while count < (count := len(members)):
        for joint in joints:
            if joint.a in members or joint.b in members:
                members |= {joint.a, joint.b} & free
    return members


def is_in_front(driver: Any, tyre: Tyre) -> bool:
    ahead = np.subtract(tyre.point, driver.point) @ axes_along(driver.up, driver.axis)[:, 0]
    return bool(ahead > 0.5 * driver.wheelbase)


def ability_of(driver: Any, mechanism: Multibody) -> Ability | None:
    """None unless the `Driver` has wheels both in front and behind."""
    tyres, members = mechanism.named(Tyre), jointed_to(mechanism, driver.body)
    bodies = [each for each in mechanism.every(Body) if each.name in members]
    groups = [
        [each for each in driver.wheels if is_in_front(driver, tyres[each.tyre]) == wanted]
        for wanted in (True, False)
    ]
    masses, axes = np.array([each.mass for each in bodies]), axes_along(driver.up, driver.axis)
    if not (all(groups) and (mass := float(masses.sum())) > 0 and mechanism.strongest_gravity):
        return None
    places = np.subtract([each.com for each in bodies], driver.point) @ axes
    centre = masses @ places / mass
    share = float(np.clip(centre[0] / driver.wheelbase, 0.25, 0.75))
    # What is towed swings on its own hitch, and does not resist the turning of the vehicle.
    is_aboard = places[:, 0] > -0.4 * driver.wheelbase
    inertia = (masses * is_aboard) @ np.square(places - centre)[:, :2].sum(axis=1)
    inertia += is_aboard @ [axes[:, 2] @ np.array(each.inertia) @ axes[:, 2] for each in bodies]
    tracks = [np.ptp([tyres[each.tyre].point @ axes[:, 1] for each in group]) for group in groups]
    half_track = 0.5 * float(share * tracks[0] + (1.0 - share) * tracks[1])

    def axle(group: list[Any], weight: float) -> AxleGroup:
        own = [tyres[each.tyre] for each in group]
        shares = (
            sum(getattr(each, name) for each in group)
            / (sum(getattr(each, name) for each in driver.wheels) or 1.0)
            for name in ("drive", "brake")
        )
        names = ("grip", "load_sensitivity", "cornering_stiffness", "shape")
        return AxleGroup(weight, *shares, *(float(min(getattr(t, n) for t in own)) for n in names))

    airs = [each for each in mechanism.every(Aero) if each.body in members]
    return Ability(
        mass,
        float(inertia),
        float(driver.wheelbase),
        share * driver.wheelbase,
        max(float(centre[2]), 0.02 * driver.wheelbase),
        half_track if half_track > 0.02 * driver.wheelbase else 0.0,
        axle(groups[0], share),
        axle(groups[1], 1.0 - share),
        float(driver.power),
        float(driver.traction),
        float(driver.braking) * (PLANNED_BRAKING if driver.rider else 1.0),
        sum(0.5 * each.density * each.area * each.drag for each in airs) / mass,
        -sum(0.5 * each.density * each.area * each.lift for each in airs) / mass,
        float(max(tyres[each.tyre].rolling_resistance for each in driver.wheels)),
        mechanism.strongest_gravity,
    )
