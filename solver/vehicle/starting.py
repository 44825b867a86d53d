"""Puts a vehicle on its road, at the start of its route and at its speed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..elements.driver.abilities import jointed_to
from ..elements.driver.element import Driver
from ..elements.driver.plans import plan_of
from ..elements.terrain.element import Terrain
from ..elements.terrain.road import Road
from ..elements.tyre.alignment import axle_of, rolling_sign
from ..elements.tyre.element import Tyre
from ..errors import TrunnionError
from ..geometry.remembering import by_mesh
from ..mechanism.description import Mechanism
from ..multibody.bodies import Body, pose_of
from ..results.restarting import with_coordinates
from ..spatial.frames import as_vector, axes_along, frame, frame_at, inverse
from ..spatial.poses import placed_points
from ..spatial.splines import path_pieces, table_pieces, values_at
from ..spatial.values import UP, Table

SKY = 1e8  # m
HEADROOM = 3.0  # radii: a vehicle is not under a road that is lower, but sunk into it


def on_the_road(mechanism: Mechanism, driver: Driver) -> Mechanism:
    """With start poses and speeds for the driver's body and all that is jointed to it."""
    members = jointed_to(mechanism, driver.body)
    tyres = [each for each in mechanism.tyres if each.body in members]
    X_rest, D = _placement(driver, tuple(tyres), mechanism.terrains)
    forward, speed = D[:3, :3] @ X_rest[:3, 0], _first_speed(driver, X_rest[:3, 0])
    if (
        speed
        and driver.may_plan
        and (plan := plan_of(driver, mechanism, (D @ X_rest)[:3, 3], forward))
    ):
        speed = plan.first_speed(speed)
    is_moved = np.abs(D - np.eye(4)).max() > 1e-6
    axles = {each: axle_of(each, mechanism) for each in tyres}
    wheels = {tyre.body for tyre, axle in axles.items() if axle}
    wheels |= {
        each.body for track in mechanism.chains if track.type == "track" for each in track.pulleys
    }

    def started(body: Body) -> Body:
        if body.name not in members:
            return body
        body = replace(body, start=pose_of(body, D) if is_moved else None)
        if not speed:
            return body
        spin = None if body.name in wheels else (0.0, 0.0, 0.0)
        return replace(body, velocity=as_vector(forward * speed), angular_velocity=spin)

    spins = {
        (axle.name, "angle"): {
            "speed": rolling_sign(mechanism, tyre, X_rest[:3, 1]) * speed / tyre.loaded_radius
        }
        for tyre, axle in axles.items()
        if axle and speed
    }
    return with_coordinates(replace(mechanism, bodies=tuple(map(started, mechanism.bodies))), spins)


def start_places(driver: Driver, tyres: Sequence[Tyre]) -> np.ndarray:
    """Of the wheels' centres, once it is on its route but before it is lowered onto the road."""
    X_rest = frame(axes_along(driver.up, driver.axis), driver.point)
    D = _on_route(driver, X_rest) @ inverse(X_rest)
    return placed_points(D, np.array([each.point for each in tyres]))


@by_mesh
def _placement(
    driver: Driver, tyres: tuple[Tyre, ...], terrains: tuple[Terrain, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The driver's frame in the rest pose, and the displacement that puts it on the road."""
    X_rest = frame_at(driver.point, driver.up, driver.axis)
    D = _on_route(driver, X_rest) @ inverse(X_rest)
    for _ in range(3 if tyres else 0):
        D = _lowered(D, X_rest, tyres, Mechanism(terrains=terrains))
    return X_rest, D


def _on_route(driver: Driver, X_rest: np.ndarray) -> np.ndarray:
    if not (route := driver.followed_route):
        return X_rest
    facing = -1.0 if driver.backs_away else 1.0
    point, forward = X_rest[:3, 3], facing * X_rest[:3, 0]
    if route.is_beside(point, forward):
        return X_rest
    # Wholly on the route, which may begin where the road does.
    along = min(0.5 * driver.wheelbase, 0.1 * route.length)
    return frame_at(route.at(np.array([along]))[0], UP, facing * route.direction(along))


def _lowered(
    D: np.ndarray, X_rest: np.ndarray, tyres: tuple[Tyre, ...], ground: Mechanism
) -> np.ndarray:
    """Lifted and tilted onto the plane that best fits the road under the wheels."""
    X = D @ X_rest
    centres = placed_points(D, np.array([each.point for each in tyres]))
    rises = [_rise(tyre, tyre.road(ground), p) for tyre, p in zip(tyres, centres, strict=True)]
    middle = centres.mean(axis=0)
    places = np.column_stack([np.ones(len(tyres)), (centres - middle) @ X[:3, :2]])
    rise, *slopes = np.linalg.lstsq(places, rises, rcond=1e-3)[0]
    R = axes_along(X[:3, 2] - X[:3, :2] @ slopes, X[:3, 0]) @ X[:3, :3].T
    return np.asarray(frame(R, middle - R @ middle + [0.0, 0.0, rise]) @ D)


def _rise(tyre: Tyre, road: Road, centre: np.ndarray) -> float:
    """To the road under the wheel or, if there is none, to the highest above it."""
    for height in (centre[2] + (HEADROOM - 1.5) * tyre.radius, SKY):
        (seat,), (normal,) = road.seats(np.array([[*centre[:2], height]]), tyre.radius)
        if seat > road.bottom:
            lean = np.hypot(*tyre.axis[:2]) / np.linalg.norm(tyre.axis)
            sunk = tyre.radius - tyre.loaded_radius + tyre.upright_loss(lean)
            return float(seat - sunk / normal[2] - centre[2])
    raise TrunnionError(
        f"The wheel {tyre.body!r} does not start over the terrain {tyre.terrain!r}."
        " Move the car or the start of its path onto it",
        [tyre.body, tyre.terrain],
    )


def _first_speed(driver: Driver, forward: np.ndarray) -> float:
    if driver.guide:
        step = 1e-6
        here, there = values_at(path_pieces(driver.guide), np.array([0.0, step]))
        return float((there - here)[:3] @ forward / step)
    if isinstance(driver.speed, Table):
        return float(values_at(table_pieces(driver.speed), np.zeros(1))[0, 0])
    return 0.0 if isinstance(driver.speed, str) else float(driver.speed or 0.0)
