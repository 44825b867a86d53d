"""Plans a mechanism's tyres, air and drivers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..dynamics.signals import curve_in_time
from ..mechanism.description import Mechanism, Path
from ..spatial.frames import axes_along, frame, quaternion_matrix, unit
from ..spatial.splines import integral, path_pieces, table_pieces, values_at
from ..spatial.values import GROUND, Signal, Table
from .air import AIR_REPORTS, Air
from .description import UP, Aero, Driver, Steering, Tyre, Wheel, axle_of
from .driving import DRIVER_REPORTS, DrivenWheel, Driving, Follower, Leader, SteeredJoint
from .road import RoadSurface, roads_of
from .routes import route_of
from .tyres import (
    GEOMETRY_REPORTS,
    SLIPS,
    TYRE_REPORTS,
    MagicFormula,
    RollingTyre,
    WheelGeometry,
    crown_radius,
    loaded_radius,
)

if TYPE_CHECKING:
    from ..model.planner import ElementPlanner

NEVER = 1e12  # m
# Changes that matter fully to the error control:
SLIP, BEND, DISTANCE = 1e-3, 0.1, 0.01


def plan(planner: ElementPlanner) -> None:
    mechanism, roads = planner.mechanism, roads_of(planner.mechanism)
    for number, tyre in enumerate(mechanism.tyres):
        planner.planned += [_tyre(planner, number, tyre, roads[tyre.name]), _wheel(planner, tyre)]
    planner.planned += [_air(planner, each) for each in mechanism.aeros]
    planner.planned += [_driver(planner, each) for each in mechanism.drivers]


def chassis_axes(mechanism: Mechanism, tyre: Tyre) -> np.ndarray:
    """Forward, left and up in the rest pose: the driver's, or else from the tyre's own axle."""
    for driver in mechanism.drivers:
        if driver.body == tyre.chassis:
            return axes_along(driver.up, driver.axis)
    return axes_along(UP, np.cross(tyre.axis, UP))


def _reports(planner: ElementPlanner, item: Any, names: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(planner.report(item.name, each) for each in names)


def _tyre(planner: ElementPlanner, number: int, tyre: Tyre, road: RoadSurface) -> RollingTyre:
    problem = (
        f"the wheel {tyre.body!r} has left the terrain {tyre.terrain!r} and fallen below it."
        " Extend the terrain, move the car or its path onto it, or shorten the shot"
    )
    slip_stiffnesses = tyre.longitudinal_stiffness, tyre.cornering_stiffness, tyre.camber_stiffness
    longitudinal, cornering, camber = map(float, slip_stiffnesses)
    ratio, angle = (planner.auxiliary(SLIP, "tyres", tyre.name, each) for each in SLIPS)
    return RollingTyre(
        number,
        planner.skeleton.site(tyre.body, frame(axes_along(tyre.axis), tyre.point)),
        road,
        float(tyre.radius),
        float(crown_radius(tyre)),
        float(tyre.stiffness),
        float(tyre.damping),
        MagicFormula(tyre.grip * road.grip, float(tyre.shape), float(tyre.curvature)),
        (longitudinal, cornering, camber),
        float(tyre.rated_load),
        float(tyre.load_sensitivity),
        float(tyre.relaxation_length),
        float(tyre.rolling_resistance),
        (float(tyre.strain[0]), float(tyre.strain[1])),
        (ratio, angle),
        planner.guard(tyre.body, problem),
        _reports(planner, tyre, TYRE_REPORTS),
    )


def _wheel(planner: ElementPlanner, tyre: Tyre) -> WheelGeometry:
    mechanism, marker = planner.mechanism, planner.skeleton.site
    axes = chassis_axes(mechanism, tyre)
    middle = next((body.com for body in mechanism.bodies if body.name == tyre.chassis), tyre.point)
    knuckle, kingpin = _kingpin(mechanism, tyre, axes[:, 2])
    return WheelGeometry(
        marker(tyre.chassis, frame(axes, tyre.point)),
        marker(tyre.body, frame(axes_along(tyre.axis), tyre.point)),
        marker(knuckle, frame(axes_along(kingpin), tyre.point)),
        -1.0 if np.subtract(tyre.point, middle) @ axes[:, 1] < 0 else 1.0,
        _reports(planner, tyre, GEOMETRY_REPORTS),
    )


def _kingpin(mechanism: Mechanism, tyre: Tyre, up: np.ndarray) -> tuple[str, np.ndarray]:
    """The body that a wheel spins on, and the axis that its joints let it steer about."""
    axle = axle_of(tyre, mechanism)
    knuckle = GROUND if axle is None else axle.a if axle.b == tyre.body else axle.b
    joints = [each for each in mechanism.joints if knuckle in (each.a, each.b)]
    balls = [each.point for each in joints if each.type == "spherical"]
    axes = [np.subtract(each, balls[0]) for each in balls[1:] if each != balls[0]]
    axes += [np.array(each.axis) for each in joints if each.type in ("revolute", "prismatic")]
    upright = (each for each in map(unit, axes) if abs(each @ up) > 0.7)
    kingpin = next(upright, up)
    return knuckle, kingpin * np.sign(kingpin @ up)


def _air(planner: ElementPlanner, aero: Aero) -> Air:
    k = 0.5 * aero.density * aero.area
    return Air(
        planner.skeleton.site(aero.body, frame(axes_along(aero.up, aero.axis), aero.point)),
        k * aero.drag,
        k * aero.side,
        k * aero.lift,
        tuple(planner.source(each, aero.name) for each in aero.wind),
        _reports(planner, aero, AIR_REPORTS),
    )


def _driver(planner: ElementPlanner, driver: Driver) -> Driving:
    axes, is_led = axes_along(driver.up, driver.axis), driver.guide is not None
    return Driving(
        planner.skeleton.site(driver.body, frame(axes, driver.point)),
        tuple(_driven(planner, driver, each) for each in driver.wheels),
        tuple(_steered(planner, driver, each) for each in driver.steering),
        float(sum(body.mass for body in planner.mechanism.bodies if not body.path)),
        float(driver.wheelbase),
        float(driver.lock),
        float(driver.power),
        float(driver.traction),
        float(driver.braking),
        _follower(planner, driver) if driver.route and not is_led else None,
        _leader(planner, driver, axes) if is_led else None,
        None if driver.speed is None or is_led else planner.source(driver.speed, driver.name),
        planner.source(driver.steer, driver.name),
        planner.source(0.0 if is_led else driver.throttle, driver.name),
        planner.source(0.0 if is_led else driver.brake, driver.name),
        planner.auxiliary(DISTANCE, "drivers", driver.name, "lag"),
        _reports(planner, driver, DRIVER_REPORTS),
    )


def rolling_sign(mechanism: Mechanism, tyre: Tyre, left: np.ndarray) -> float:
    """Of the speed of a wheel's hinge, as the vehicle rolls forwards."""
    axle = axle_of(tyre, mechanism)
    return 1.0 if (np.dot(axle.axis, left) > 0) == (axle.b == tyre.body) else -1.0


def _driven(planner: ElementPlanner, driver: Driver, wheel: Wheel) -> DrivenWheel:
    mechanism = planner.mechanism
    tyre = next(each for each in mechanism.tyres if each.name == wheel.tyre)
    memory = planner.auxiliary(BEND, "drivers", driver.name, tyre.name, "brake")
    return DrivenWheel(
        planner.builder.key((axle_of(tyre, mechanism).name, "angle")),
        rolling_sign(mechanism, tyre, np.cross(driver.up, driver.axis)) * loaded_radius(tyre),
        wheel.drive / (sum(each.drive for each in driver.wheels) or 1.0),
        wheel.brake / (sum(each.brake for each in driver.wheels) or 1.0),
        float(wheel.strain),
        memory,
    )


def _steered(planner: ElementPlanner, driver: Driver, steering: Steering) -> SteeredJoint:
    name = planner.builder.name(steering.joint)
    spring = planner.builder.coordinates[name].spring
    assert spring is not None
    return SteeredJoint(
        planner.builder.key(name),
        float(spring.stiffness * steering.ratio),
        steering.offset / driver.wheelbase,
    )


def _follower(planner: ElementPlanner, driver: Driver) -> Follower:
    body = next(each for each in planner.mechanism.bodies if each.name == driver.body)
    point, forward, route = np.array(driver.point), unit(driver.axis), route_of(driver)
    if body.start:
        R = quaternion_matrix(np.array(body.start.rotation))
        point, forward = body.start.position + R @ (point - body.com), R @ forward
    start, _ = route.nearest(point, forward)
    stop = route.length - start
    if driver.closed or _farthest(driver.speed, planner.mechanism.duration) <= stop:
        stop = NEVER
    memory = planner.auxiliary(DISTANCE, "drivers", driver.name, "distance")
    return Follower(*route.curves, route.length, driver.closed, start, stop, memory)


def _farthest(speed: Signal | None, duration: float) -> float:
    """That the car is asked to go. It brakes for the route's end only if it would get there."""
    if isinstance(speed, Table):
        times = np.linspace(0.0, duration, 1000)
        return float(values_at(integral(table_pieces(speed)), times).max())
    return NEVER if speed is None or isinstance(speed, str) else speed * duration


def _leader(planner: ElementPlanner, driver: Driver, axes: np.ndarray) -> Leader:
    bodies = [each for each in planner.mechanism.bodies if not each.path]
    body = next(each for each in planner.mechanism.bodies if each.name == driver.body)
    up = axes[:, 2]
    arm = np.subtract(body.com, driver.point)
    arm -= up * (arm @ up)
    return Leader(
        curve_in_time(path_pieces(Path(**vars(driver.guide)))),
        planner.skeleton.site(driver.body, frame(axes, driver.point + arm)),
        arm,
        axes[:, 0].copy(),
        float(sum(each.mass for each in bodies)),
        float(up @ np.array(body.inertia) @ up),
    )
