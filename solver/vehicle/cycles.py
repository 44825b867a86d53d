"""Lays a motorcycle or a bicycle out: a frame, a telescopic fork, a swing arm and a rider."""

from dataclasses import replace

import numpy as np

from ..elements.driver.element import Steering, Wheel
from ..elements.terrain.element import Terrain
from ..multibody.joints import Coordinate
from .axles import Head, Stance
from .cars import Car, assembled, check_tune, driver_for, frame_of, hung_wheel, mount
from .loading import units_of
from .presets import Tune
from .suspensions import LINK_SHARE, WHEEL_SHARE, Links, WheelCorner, spring_length, steering_spring

FORK_MASS = 0.02  # of the whole: all that steers, but does not rise with the wheel
ARM, ARM_RATIO = 1.6, 0.7  # the swing arm's length in radii, and how far along it its spring is
FRONT_BRAKE = 0.8
TIPPING = 0.6, 0.9  # the most of the drive and of the braking that would lift a wheel


def lay_out_cycle(
    name: str, stance: Stance, tune: Tune, terrain: Terrain | None = None, gravity: float = 9.81
) -> Car:
    """`name` is the frame's, whose mass includes the rider's."""
    check_tune(name, stance, tune)
    (unit,), wheelbase = units_of(stance, tune), float(np.ptp(stance.stations))
    links = Links(name, stance, wheelbase, gravity)
    (front, front_tyre), (rear, rear_tyre) = (
        hung_wheel(links, f"{name} {end}", wheel, 1, tune, float(load), end == "Front", terrain)
        for end, wheel, load in zip(("Front", "Rear"), stance.wheels, unit.carried, strict=True)
    )
    assert stance.head is not None
    fork, arm = _fork(links, front, stance.head, FORK_MASS * tune.mass), _swing_arm(links, rear)
    mount(links, front, front_tyre, front.knuckle)
    mount(links, rear, rear_tyre, arm)
    height = tune.centre_height * stance.track
    gyrations = np.array([0.45 * height, 0.3 * wheelbase, 0.25 * wheelbase])
    frame = frame_of(links, unit, links.bodies, height, gyrations)
    wheels = [
        Wheel(front_tyre.name, float(tune.drive != "rear"), FRONT_BRAKE),
        Wheel(rear_tyre.name, float(tune.drive != "front"), 1.0 - FRONT_BRAKE),
    ]
    driver = driver_for(links, tune, float(stance.stations[-1]), wheels, tune.mass)
    lifting = tune.mass * gravity * wheelbase / height
    driver = replace(
        driver,
        rider=True,
        traction=min(driver.traction, TIPPING[0] * tune.front_weight * lifting),
        braking=min(driver.braking, TIPPING[1] * (1.0 - tune.front_weight) * lifting),
    )
    tyres = [front_tyre, rear_tyre]
    knuckles = {front_tyre.body: front.knuckle, rear_tyre.body: arm}
    mechanism = assembled(links, tune, [frame], tyres, driver, terrain)
    return Car(mechanism, links.bars, knuckles, knuckles, fork)


def _fork(links: Links, corner: WheelCorner, head: Head, mass: float) -> str:
    """Its upper half turns in the head, and its lower half slides in that."""
    hub, side = corner.wheel.centre, links.left * links.inner_face(corner) * corner.wheel.radius
    crown, upright = hub + head.axis * 1.3 * corner.wheel.radius, float(head.axis @ links.up)
    top = hub + head.axis * max(2.0 * corner.wheel.radius, spring_length(corner))
    legs = [(crown + way * side, top + way * side) for way in (1, -1)]
    fork = links.body(f"{links.chassis} Fork", mass, head.point, [*legs, (top - side, top + side)])
    turning = Coordinate("angle", spring=steering_spring(corner, 1.0, wheels=2))
    ends = links.chassis, fork
    steer = links.joint(f"{corner.label} Steer", "revolute", ends, head.point, head.axis, turning)
    links.steering.append(Steering(steer, 1.0 / upright))
    legs = [(hub + way * side, crown + way * side) for way in (1, -1)]
    links.body(corner.knuckle, (1.0 - WHEEL_SHARE) * corner.unsprung, hub, legs)
    links.joint(f"{corner.label} Travel", "prismatic", (fork, corner.knuckle), hub, head.axis)
    replace(links, chassis=fork).coil_over(
        corner, corner.knuckle, top + side, hub + side, 1.0 / upright
    )
    return fork


def _swing_arm(links: Links, corner: WheelCorner) -> str:
    hub, side = corner.wheel.centre, links.left * links.inner_face(corner) * corner.wheel.radius
    pivot, foot = (links.at(corner, each, 0.0, 0.0) for each in (ARM, ARM * (1.0 - ARM_RATIO)))
    bars = [(hub + way * side, pivot + way * side) for way in (1, -1)]
    arm = links.body(f"{links.chassis} Swing Arm", 2 * LINK_SHARE * corner.unsprung, hub, bars)
    links.joint(f"{corner.label} Pivot", "revolute", (links.chassis, arm), pivot, links.left)
    top = foot + links.up * spring_length(corner)
    links.coil_over(corner, arm, top + side, foot + side, ARM_RATIO)
    return arm
