"""Suspensions whose knuckle hangs in ball joints and is steered by a tie rod."""

from dataclasses import replace

import numpy as np

from ..elements.driver.element import Steering
from ..multibody.joints import Coordinate
from ..spatial.frames import unit
from .suspensions import (
    KNUCKLE_SHARE,
    LINK_SHARE,
    WHEEL_SHARE,
    Bar,
    Links,
    WheelCorner,
    spring_length,
    steering_spring,
)

STEERING_ARM = 0.45  # radii
CASTER = 0.07  # radians
LOWER, UPPER = -0.4, 0.5  # the ball joints' heights above the wheel's centre, in radii


def double_wishbone(links: Links, name: str, corners: list[WheelCorner]) -> None:
    _axle(links, name, corners, has_strut=False)


def macpherson(links: Links, name: str, corners: list[WheelCorner]) -> None:
    _axle(links, name, corners, has_strut=True)


def _axle(links: Links, name: str, corners: list[WheelCorner], has_strut: bool) -> None:
    holder = f"{name} Rack" if corners[0].steers else links.chassis
    pivots, levers, rack_ends = zip(
        *(_corner(links, corner, holder, has_strut) for corner in corners), strict=True
    )
    links.bar(name, corners[0], list(pivots), list(levers))
    if corners[0].steers:
        arm, middle = STEERING_ARM * corners[0].wheel.radius, np.mean(rack_ends, axis=0)
        links.body(holder, LINK_SHARE * corners[0].unsprung, middle, [(rack_ends[0], rack_ends[1])])
        spring = Coordinate("travel", spring=steering_spring(corners[0], arm, wheels=2))
        ends = links.chassis, holder
        links.joint(f"{name} Steer", "prismatic", ends, middle, links.left, spring)
        links.steering.append(Steering(f"{name} Steer", -arm, reach=corners[0].reach))


def _corner(
    links: Links, corner: WheelCorner, holder: str, has_strut: bool
) -> tuple[str, float, np.ndarray]:
    """Returns the lower arm's hinge, the wheel's travel for a radian of it, and the rack's end."""
    label, centre, knuckle = corner.label, corner.wheel.centre, corner.knuckle
    face, span = links.inner_face(corner) - 0.1, 0.62 * links.reach(corner)
    lean = CASTER if corner.steers else 0.0

    def on_kingpin(height: float) -> np.ndarray:
        return links.at(corner, -lean * height, face + 0.2 * (height - LOWER), height)

    lower = on_kingpin(LOWER)
    hinge, lines = _arm(links, corner, "Lower", lower, span, 0.0)
    if has_strut:
        foot = on_kingpin(UPPER)
        top = foot + unit(foot - lower) * spring_length(corner)
        strut = links.body(f"{label} Strut", LINK_SHARE * corner.unsprung, foot, [(top, foot)])
        links.joint(f"{label} Strut Slide", "prismatic", (knuckle, strut), foot, top - lower)
        links.joint(f"{label} Top Mount", "spherical", (links.chassis, strut), top)
        lines += [(top, top + np.cross(top - lower, way)) for way in (links.forward, links.left)]
        upper = foot
    else:
        upper = on_kingpin(UPPER)
        lines += _arm(links, corner, "Upper", upper, 0.7 * span, 0.08)[1]
        foot = lower + links.at(corner, 0.0, 0.35, 0.12) - centre
        top = foot + unit(links.up - 0.3 * corner.side * links.left) * 1.3 * spring_length(corner)

    # The steering arms point at the middle of the rear axle, which gives Ackermann's geometry.
    span_ahead = np.copysign(max(abs(corner.reach), 0.4), corner.reach) * links.wheelbase
    ackermann = corner.steers * 0.5 * links.stance.track / span_ahead
    steering_arm = lower + links.at(corner, -STEERING_ARM, STEERING_ARM * ackermann, 0.0) - centre
    # Level with the lower arm and as long, the tie rod steers little as the wheel rises.
    rack_end = steering_arm + links.at(corner, 0.0, span, 0.0) - centre
    links.rod(f"{label} Tie Rod", (holder, knuckle), rack_end, steering_arm)
    hub = on_kingpin(0.0)
    bars = [(lower, upper), (centre, hub), (lower, steering_arm)]
    links.body(knuckle, KNUCKLE_SHARE * corner.unsprung, centre, bars)

    spin, shift = _freedom([*lines, (steering_arm, rack_end)], centre, links.up)
    at_foot, at_ball = (shift + np.cross(spin, point - centre) for point in (foot, lower))
    # The road pushes at the bottom of the tyre, which need not rise as the centre does.
    at_road = shift + np.cross(spin, -links.up * corner.wheel.radius)
    rise = float(at_road @ links.up)
    # The spring holds up the body, less what the links' weight does as the wheel rises.
    lifted = WHEEL_SHARE + KNUCKLE_SHARE + LINK_SHARE * at_ball @ links.up
    if not has_strut:
        lifted += LINK_SHARE * (shift + np.cross(spin, upper - centre)) @ links.up
    lift = corner.lift + corner.unsprung * links.gravity * float(1.0 - lifted / rise)
    ratio = float(at_foot @ unit(top - foot)) / rise
    links.coil_over(replace(corner, lift=lift), knuckle, top, foot, ratio)
    lever = corner.side * span * corner.wheel.radius / float(at_ball @ links.up)
    return hinge, lever, rack_end


def _arm(
    links: Links, corner: WheelCorner, level: str, ball: np.ndarray, span: float, drop: float
) -> tuple[str, list[Bar]]:
    """A wishbone: its hinge, and the two lines along which it holds the ball."""
    label, centre = f"{corner.label} {level}", corner.wheel.centre
    ahead, behind = (ball + links.at(corner, way, span, -drop) - centre for way in (0.5, -0.3))
    lines = [(ball, ahead), (ball, behind)]
    arm = links.body(f"{label} Arm", LINK_SHARE * corner.unsprung, ball, lines)
    middle, ends = 0.5 * (ahead + behind), (links.chassis, arm)
    hinge = links.joint(f"{label} Pivot", "revolute", ends, middle, links.forward)
    links.joint(f"{label} Ball", "spherical", (arm, corner.knuckle), ball)
    return hinge, lines


def _freedom(lines: list[Bar], centre: np.ndarray, up: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The motion that five links leave a knuckle: its spin, and the velocity of a rising centre."""
    rows = [[*np.cross(start - centre, end - start), *(end - start)] for start, end in lines]
    twist = np.linalg.svd(np.array(rows))[2][-1]
    twist /= twist[3:] @ up
    return twist[:3], twist[3:]
