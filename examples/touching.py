"""A cam and a Geneva drive, whose parts are moved by contact alone."""

import numpy as np

from .. import api
from ..scene.shapes.modelling.paints import BLUE, BRASS, IRON, RED, STEEL
from ..scene.shapes.modelling.solids import Solid, box, ring, rod, whole_turn
from .kit.bench import Bench
from .kit.plates import around, at, circle, pin, plate, polar

UP = (0, 0, 1)
CAMSHAFT, BASE_RADIUS, LIFT, ROLLER_RADIUS = np.array([0.0, 0.45]), 0.17, 0.14, 0.07

SLOTS, SPACING, PIN_RADIUS, PLAY = 6, 0.8, 0.03, 0.001
CRANK_RADIUS, WHEEL_RADIUS = SPACING * np.sin(np.pi / SLOTS), SPACING * np.cos(np.pi / SLOTS)
LOCK_RADIUS = CRANK_RADIUS - 3 * PIN_RADIUS
LOCK_OVERLAP = np.radians(3.0)  # so that it holds until the pin has taken up its play
DRIVER, WHEEL = np.array([-0.55, 0.85]), np.array([SPACING - 0.55, 0.85])


def lift_at(angle: np.ndarray) -> np.ndarray:
    """Of the roller, once the cam has turned by this much: a dwell, and one smooth lobe."""
    from_top = np.abs(angle % (2 * np.pi) - np.pi)
    return LIFT * np.cos(np.minimum(from_top * 0.7, np.pi / 2)) ** 2


def cam_and_follower(bench: Bench) -> None:
    centre = CAMSHAFT + (0, BASE_RADIUS + ROLLER_RADIUS)
    top = centre[1] + 0.95
    frame = box((-0.5, -0.25, 0), (0.5, 0.35, 0.07), IRON)
    frame += plate(around(((0, 0.2), 0.19), ((0, top - 0.1), 0.1)), (0.2, 0.26), IRON)
    for height in (top - 0.27, top - 0.1):
        bush = [(0.027, 0), (0.09, 0), (0.09, 0.06), (0.027, 0.06)]
        frame += ring(bush, (0, 0, height), UP, BLUE)
        frame += box((-0.05, 0.06, height + 0.005), (0.05, 0.21, height + 0.055), BLUE)
    bench.part("Frame", frame)

    # The cam is what the roller leaves, on its way round.
    angles = whole_turn(160)
    pitch = polar(BASE_RADIUS + ROLLER_RADIUS + lift_at(angles), angles + np.pi / 2)
    along = np.roll(pitch, -1, axis=0) - np.roll(pitch, 1, axis=0)
    inwards = along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True)
    outline = CAMSHAFT + pitch + ROLLER_RADIUS * inwards
    solid = plate(outline, (-0.04, 0.04), RED) + pin(CAMSHAFT, 0.05, (-0.08, 0.3), STEEL)
    cam = bench.body("Cam", solid, at(CAMSHAFT), density=7850.0)

    solid = rod(at(centre + (0, 0.1)), (0, 0, top + 0.08), 0.025, STEEL)
    solid += rod(at(centre + (0, 0.09)), at(centre + (0, 0.13)), 0.09, STEEL)
    for depth in ((-0.075, -0.05), (0.05, 0.075)):
        solid += plate(around((centre, 0.035), (centre + (0, 0.08), 0.04)), depth, STEEL)
    solid += pin(centre, 0.018, (-0.085, 0.085), IRON)
    follower = bench.body("Follower", solid, at(centre), mass=2.0)
    solid = plate(circle(centre, ROLLER_RADIUS), (-0.03, 0.03), BRASS)
    roller = bench.body("Roller", solid, at(centre), mass=0.3)

    api.set_drive(bench.joint("Camshaft", "revolute", None, cam, at(CAMSHAFT)), speed=np.pi)
    bench.joint("Guide", "prismatic", None, follower, (0, 0, top - 0.15), UP)
    bench.joint("Roller Pin", "revolute", follower, roller, at(centre))
    ends = ((0, 0, top - 0.27), at(centre + (0, 0.13)))
    spring = bench.spring("Return Spring", None, follower, *ends, stiffness=400.0, preload=-40.0)
    api.add_coil_mesh(spring, radius=0.065)
    api.add_contact(roller, cam, bounce=0.0, name="Cam Contact")


def geneva_drive(bench: Bench) -> None:
    frame = box((-1.1, -0.25, 0), (1.1, 0.4, 0.08), IRON)
    for centre in (DRIVER, WHEEL):
        frame += plate(around((centre, 0.08), ((centre[0], 0.16), 0.15)), (0.2, 0.27), IRON)
    bench.part("Frame", frame)

    place = DRIVER + (-CRANK_RADIUS, 0)
    solid = plate(around((DRIVER, 0.13), (place, 0.06)), (0.06, 0.11), RED)
    solid += pin(DRIVER, 0.045, (0.08, 0.3), STEEL)
    crank = bench.body("Crank", solid, at(DRIVER), density=7850.0)
    peg = bench.part("Pin", plate(circle(place, PIN_RADIUS), (-0.07, 0.07), STEEL), at(place))
    lock = bench.part("Lock", _locking_disc(), at(DRIVER))
    for each in (peg, lock):
        each.parent, each.location = crank, each.location - crank.location
    solid = _star_wheel() + pin(WHEEL, 0.045, (-0.07, 0.3), STEEL)
    wheel = bench.body("Star Wheel", solid, at(WHEEL), density=1000.0)

    api.set_drive(bench.joint("Crank Shaft", "revolute", None, crank, at(DRIVER)), speed=np.pi)
    shaft = bench.joint("Wheel Shaft", "revolute", None, wheel, at(WHEEL))
    api.set_friction(shaft, 3.0)  # so that the wheel does not rattle in its play
    api.add_contact(peg, wheel, friction=0.0, bounce=0.0, name="Pin in Slot")
    api.add_contact(lock, wheel, friction=0.0, bounce=0.0, give=2 * PLAY, name="Lock in Hollow")


def _arc(centre: np.ndarray, radius: float, start: float, end: float, count: int) -> np.ndarray:
    return centre + polar(radius, np.linspace(start, end, count))


def _star_wheel() -> Solid:
    """At rest, with one of its hollows facing the crank."""
    half, slot, hollow = np.pi / SLOTS, PIN_RADIUS + PLAY, LOCK_RADIUS + PLAY
    bottom = np.array([SPACING - CRANK_RADIUS - PLAY, 0.0])
    # A slot along X, and then the hollow that follows it.
    reach = np.arccos((SPACING**2 + hollow**2 - WHEEL_RADIUS**2) / (2 * SPACING * hollow))
    sector = np.vstack(
        [
            (WHEEL_RADIUS, -slot),
            _arc(bottom, slot, -np.pi / 2, -3 * np.pi / 2, 7),
            (WHEEL_RADIUS, slot),
            _arc(polar(SPACING, half), hollow, half + np.pi + reach, half + np.pi - reach, 21),
        ]
    )
    turned = (sector @ [1, 1j]) * np.exp(1j * (whole_turn(SLOTS)[:, None] + np.pi - half))
    outline = WHEEL + np.column_stack([turned.real.ravel(), turned.imag.ravel()])
    holes = [(WHEEL + polar(0.25, angle + np.pi), 0.075) for angle in whole_turn(SLOTS)]
    return plate(outline, (-0.035, 0.035), BRASS, holes)


def _locking_disc() -> Solid:
    """Cut away behind the pin, to let the wheel's points by."""
    held = np.pi / 2 + np.pi / SLOTS + LOCK_OVERLAP
    rim = _arc(DRIVER, LOCK_RADIUS, -held, held, 81)
    ends = rim[-1] - DRIVER
    depth = np.linspace(1, -1, 15)[1:-1]
    waist = SPACING - np.hypot(WHEEL_RADIUS, PIN_RADIUS) - 0.03
    cut = np.column_stack([-waist + (waist + ends[0]) * depth**2, ends[1] * depth])
    return plate(np.vstack([rim, DRIVER + cut]), (-0.06, 0.07), BLUE)
