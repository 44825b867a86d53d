"""Contact against theory, and the examples that depend on it."""

from dataclasses import replace

import bpy
import numpy as np

import trunnion
from support import touching
from support.mechanisms import ORIGIN, G
from trunnion.examples import add_example, walker
from trunnion.examples.touching import SLOTS, lift_at
from trunnion.scene.rig.reading import read_rig
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.force import Force

WASM = "wasm"


def checks():
    for name, floor in (("plane", touching.FLOOR), ("mesh", touching.GRID)):
        yield from theory(name, floor)
    yield from lift_off()
    yield from rows()
    yield from examples()


def theory(name, floor):
    for bounce in (0.9, 0.6):
        heights = touching.bounce_heights(bounce, WASM, floor)
        error = np.abs(heights / bounce ** np.array([2, 4, 6]) - 1).max()
        yield f"Ball on a {name}, bounce {bounce}: three heights, relative", error, 0.01

    def block(tangent, duration=1.0):
        return touching.block_on_slope(tangent, floor, duration, friction=0.4, static_friction=0.6)

    steepest = threshold(lambda each: touching.acceleration_along_x(block(each), WASM) > 0.1, 0.6)
    yield f"Block on a {name}: steepest slope that holds, relative", abs(steepest - 1), 0.01
    places = simulate(block(0.594, 1000.0), WASM).at([1.0, 1000.0]).position("part", ORIGIN)
    yield f"Block on a {name}: creep in 1,000 s at 99% of that (m)", np.ptp(places[:, 0]), 1e-8
    sliding = touching.acceleration_along_x(block(1.0), WASM) / (G * 0.6 / np.sqrt(2))
    yield f"Block on a {name}: sliding acceleration, relative", abs(sliding - 1), 0.01
    rolling = touching.acceleration_along_x(touching.roller_on_slope(0.3, floor), WASM)
    error = abs(rolling / (2 / 3 * touching.slope(0.3)[0]) - 1)
    yield f"Cylinder on a {name}: rolling acceleration, relative", error, 0.01
    coasting = touching.coasting(touching.ball(0.0), floor, speed=1.0, duration=1000.0)
    places = simulate(coasting, WASM).at([20.0, 1000.0]).position("part", (0, 0, 0.1))[:, 0]
    error = abs(places[0] / (0.7 / (0.01 * G)) - 1)
    yield f"Ball on a {name}: stopping distance, relative", error, 0.01
    yield f"Ball on a {name}: creep in 1,000 s after that (m)", np.ptp(places), 1e-8


def rows():
    for struck in (1, 2):
        row = touching.row_of_balls(5, struck, hanging=False)
        row = replace(row, gravity=ORIGIN, contacts=row.contacts[:1])
        error = np.abs(touching.speeds_of_row(row, WASM) - (np.arange(5) >= 5 - struck)).max()
        yield f"Five touching balls, {struck} in: worst speed, over the striker's", error, 0.02


def threshold(is_past, expected):
    """As a share of the expected value, by bisection."""
    low, high = 0.9, 1.1
    for _ in range(9):
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle * expected) else (middle, high)
    return (low + high) / 2


def lift_off():
    speed = threshold(lambda each: touching.follower_gap(each, WASM)[1] == 0, touching.LIFT_OFF)
    yield "Eccentric cam: speed at which the follower lifts off, relative", abs(speed - 1), 0.01


def example(name, duration, **more):
    bpy.ops.wm.read_homefile(use_empty=True)
    trunnion.register()
    try:
        add_example(name)
        mechanism = read_rig(bpy.context.scene).mechanism
        return simulate(replace(mechanism, duration=duration, **more), WASM)
    finally:
        trunnion.unregister()


def examples():
    times = np.linspace(0, 2, 200)
    lift = example("cam_and_follower", 2.0).at(times).coordinate("Guide")
    yield "Cam example: lift against its law (m)", np.abs(lift - lift_at(np.pi * times)).max(), 5e-4

    turns = np.arange(11)
    steps = example("geneva_drive", 20.0).at(2.0 * turns).coordinate("Wheel Shaft")
    error = np.abs(-steps * SLOTS / (2 * np.pi) - turns).max()
    yield "Geneva example, 10 indexings: worst position (steps)", error, 0.01
    dwells = (2.0 * np.arange(3)[:, None] + np.linspace(-0.65, 0.65, 60)).ravel()[30:]
    for torque in (30.0, -30.0):
        load = Force("Load", "Star Wheel", ORIGIN, torque=(0.0, torque, 0.0))
        angles = example("geneva_drive", 5.0, forces=(load,)).at(dwells).coordinate("Wheel Shaft")
        error = np.abs(angles + np.rint(dwells / 2) * 2 * np.pi / SLOTS).max()
        yield f"Geneva example, {torque:g} N m on the wheel: turn in a dwell (rad)", error, 0.01

    period = 2 * np.pi / walker.SPEED
    motion = example("jansen_walker", 4 * period)
    sample = motion.at(np.linspace(period, 4 * period, 100))
    advance = abs(np.diff(sample.position("Frame", ORIGIN)[[0, -1], 0])[0]) / 3
    least, most = strides()
    claim = f"Walker example: advance of {advance:.2f} m a turn, between {least:.2f} and {most:.2f}"
    yield (
        f"{claim} (share of that range from its middle)",
        abs((advance - least) / (most - least) - 0.5),
        0.5,
    )
    tilt = np.arccos(sample.displacement("Frame")[:, 2, 2].min())
    yield "Walker example, four turns: greatest tilt (rad)", tilt, 0.1


def strides():
    """The front and the back feet on the floor move at different speeds, so one pair must slip.

    The advance in a turn is least if the slower pair always grips, and most if the faster does.
    """
    angles = np.linspace(0, 2 * np.pi, 721)
    moves = []
    for side in (1, -1):
        legs = [[walker.leg_pins(angle + phase, side) for phase in (0, np.pi)] for angle in angles]
        feet, knees = (
            np.array([[leg[pin] for leg in row] for row in legs]) @ [1, 1j]
            for pin in ("foot", "knee")
        )
        rolled = walker.FOOT_RADIUS * np.unwrap(np.angle(knees - feet), axis=0)
        lowest = feet[:-1].imag.argmin(axis=1)
        moves.append(np.diff(feet.real + rolled, axis=0)[np.arange(len(lowest)), lowest])
    return sorted(abs(bound(moves, axis=0).sum()) for bound in (np.min, np.max))
