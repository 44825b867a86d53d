"""Small assemblies of bare meshes, as solids by name. Shafts lie along Y."""

import numpy as np
from mathutils import Matrix

from trunnion import api
from trunnion.examples.kit.plates import around, at, circle, involute_teeth, pin, plate, polar
from trunnion.scene.shapes.modelling.paints import STEEL
from trunnion.scene.shapes.modelling.solids import (
    Shell,
    ball,
    box,
    lathe,
    ring,
    rod,
    skin,
    transformed,
    whole_turn,
)
from trunnion.scene.shapes.modelling.struts import helix

from .modelling import part

O = np.zeros(2)  # noqa: E741


def built(solids, matrix=None):
    return {name: part(name, solid, matrix) for name, solid in solids.items()}


def moving(proposals):
    """What is proposed, but for the fixed joints."""
    return sorted((p.type, *sorted((p.a.name, p.b.name))) for p in proposals if p.type != "fixed")


def detected(solids, matrix=None):
    return api.detect_joints(built(solids, matrix).values())


def tube(inner, outer, start, axis, low, high):
    return ring([(inner, low), (outer, low), (outer, high), (inner, high)], start, axis, STEEL, 24)


def wall(holes, depth=(0, 0.1)):
    return plate([(-1.5, -1), (1.5, -1), (1.5, 1), (-1.5, 1)], depth, STEEL, holes)


def bolted_bracket():
    """A bracket on a wall, and a rod through the bracket with a nut at each end."""
    places = [np.array([x, 0.0]) for x in (-0.3, 0.3)]
    holes = [(each, 0.055) for each in places]
    solids = {"Wall": wall(holes)}
    outline = around((places[0], 0.12), (places[1], 0.12), ((0, 0.6), 0.12))
    solids["Bracket"] = plate(outline, (-0.1, 0), STEEL, [*holes, ((0, 0.6), 0.05)])
    solids["Rod"] = pin((0, 0.6), 0.05, (-0.3, -0.001), STEEL)
    for n, (place, low) in enumerate([(places[0], 0.1), (places[1], 0.1), ((0, 0.6), -0.15)]):
        solids[f"Nut {n}"] = plate(
            polar(0.1, whole_turn(6)) + place, (low, low + 0.05), STEEL, [(place, 0.043)]
        )
    for n, place in enumerate(places):
        solids[f"Bolt {n}"] = pin(place, 0.05, (-0.1, 0.2), STEEL) + pin(
            place, 0.09, (-0.15, -0.1), STEEL
        )
    return solids


def on_axle(name, solid, centre):
    return {name: solid, f"{name} Axle": pin(centre, 0.05, (-0.15, 0.1), STEEL)}


def gear(centre, teeth, phase=0.0, module=0.02):
    return plate(
        involute_teeth(centre, teeth, module, phase), (-0.1, -0.02), STEEL, [(centre, 0.051)]
    )


def spur_gears(twist=0.0):
    """20 teeth and 40. With a `twist`, they are helical."""
    far = np.array([0.6, 0.0])

    def twisted(solid, centre, rate):
        ((vertices, faces),) = ((each.vertices, each.faces) for each in solid)
        places = (vertices[:, ::2] - centre) @ (1, 1j) * np.exp(1j * rate * (vertices[:, 1] + 0.06))
        return [
            Shell(
                np.column_stack([places.real, vertices[:, 1], places.imag]) + at(centre),
                faces,
                STEEL,
            )
        ]

    small, large = (
        twisted(gear(O, 20), O, twist),
        twisted(gear(far, 40, np.pi / 40), far, -twist / 2),
    )
    return {
        "Wall": wall([(O, 0.05), (far, 0.05)]),
        **on_axle("Small", small, O),
        **on_axle("Large", large, far),
    }


def ring_gear():
    """A pinion of 16 teeth inside a ring of 48."""
    near = np.array([0.32, 0.0])
    teeth = involute_teeth(O, 48, 0.02, np.pi / 48)
    rim = [teeth / np.linalg.norm(teeth, axis=1, keepdims=True) * 0.56, teeth]
    rings = [
        np.insert(rim[n], 1, y, axis=1) for n, y in ((0, -0.1), (0, -0.02), (1, -0.02), (1, -0.1))
    ]
    back = plate(circle(O, 0.56), (-0.2, -0.16), STEEL, [(O, 0.051)])
    axle = {"Ring Axle": pin(O, 0.05, (-0.2, 0.1), STEEL)}
    whole = {"Ring": skin(np.array(rings), STEEL, closed=True) + back, **axle}
    return {
        "Wall": wall([(O, 0.05), (near, 0.05)]),
        **whole,
        **on_axle("Pinion", gear(near, 16), near),
    }


def toothed_bar(count, pitch, height, depth=0.04):
    """The outline of a row of teeth along X that point up, with their pitch line at `height`."""
    tooth = np.array([(0.1, -1), (0.38, 1), (0.62, 1), (0.9, -1)]) * (pitch, depth / 2)
    row = np.vstack([tooth + (pitch * (n - count / 2), height) for n in range(count)])
    return np.vstack([row, [(row[-1, 0], height - 0.1), (row[0, 0], height - 0.1)]])


def rack_and_pinion():
    rack = plate(toothed_bar(14, 0.02 * np.pi, -0.2), (-0.1, -0.02), STEEL)
    return {
        "Wall": wall([(O, 0.05)]),
        **on_axle("Pinion", gear(O, 20, -np.pi / 2), O),
        "Rack": rack,
    }


def worm_and_wheel(hand=1):
    pitch, angles = 0.02 * np.pi, whole_turn(24)
    x = np.linspace(-0.2, 0.2, 80)[:, None]
    radii = 0.08 + np.clip(0.035 * np.cos(2 * np.pi * x / pitch - hand * angles), -0.02, 0.02)
    rings = np.dstack(
        [x + 0 * angles, radii * np.cos(angles) - 0.06, radii * np.sin(angles) - 0.38]
    )
    shaft = rod((0.2, -0.06, -0.38), (0.6, -0.06, -0.38), 0.03, STEEL)
    frame = wall([(O, 0.05)], (0.05, 0.1)) + tube(
        0.031, 0.12, (0.4, -0.06, -0.38), (1, 0, 0), 0, 0.15
    )
    return {
        "Wall": frame,
        **on_axle("Wheel", gear(O, 30, -np.pi / 2), O),
        "Worm": skin(rings, STEEL) + shaft,
    }


def bevel_gears():
    def cone(teeth, distance, phase):
        outline = involute_teeth(O, teeth, 0.02, phase)
        rings = [np.insert(outline * k, 1, distance * k, axis=1) for k in (0.8, 1.0)]
        return skin(np.array(rings), STEEL) + pin(O, 0.05, (distance, 0.7), STEEL)

    turn = Matrix.Rotation(-np.pi / 2, 4, "Z")
    bearing = plate(circle(O, 0.9), (0.5, 0.6), STEEL, [(O, 0.051)])
    return {
        "Frame": bearing + transformed(bearing, turn),
        "Small": cone(20, 0.3, 0.0),
        "Large": transformed(cone(30, 0.2, np.pi / 30), turn),
    }


def cam_and_valve():
    """An eccentric of 30 mm lifts a stem against a coil."""
    cam = plate(circle((0, -0.03), 0.15), (-0.12, -0.02), STEEL) + pin(O, 0.05, (-0.02, 0.1), STEEL)
    foot, up = (0, -0.07, 0.12), (0, 0, 1)
    stem = lathe([(0.03, 0), (0.03, 0.7)], foot, up, STEEL, 24)
    coil = transformed(
        helix(0.12, 0.36, 0.055, 0.006, 5),
        Matrix.Translation(foot) @ Matrix.Rotation(np.pi / 2, 4, "X"),
    )
    frame = wall([(O, 0.051)]) + tube(0.031, 0.07, foot, up, 0.37, 0.6)
    return {
        "Wall": frame,
        "Cam": cam,
        "Stem": stem,
        "Collar": tube(0.03, 0.065, foot, up, 0.09, 0.114),
        "Coil": coil,
    }


def rocker_and_valve():
    """A lever, whose tip is 0.6 from its pivot, rests on a stem that a coil holds up."""
    head, down = (0.6, -0.07, -0.06), (0, 0, -1)
    lever = plate(around((O, 0.06), ((0.6, 0), 0.06)), (-0.12, -0.02), STEEL)
    coil = transformed(
        helix(0.12, 0.36, 0.055, 0.006, 5),
        Matrix.Translation(head) @ Matrix.Rotation(-np.pi / 2, 4, "X"),
    )
    return {
        "Wall": wall([(O, 0.031)]) + tube(0.031, 0.07, head, down, 0.37, 0.6),
        "Rocker": lever + pin(O, 0.03, (-0.02, 0.1), STEEL),
        "Stem": lathe([(0.03, 0), (0.03, 0.7)], head, down, STEEL, 24),
        "Collar": tube(0.03, 0.065, head, down, 0.09, 0.114),
        "Coil": coil,
    }


def carriage_on_rails():
    rails = [np.array([x, 0.0]) for x in (-0.3, 0.3)]
    solids = {f"Rail {n}": pin(each, 0.05, (-2, 0.1), STEEL) for n, each in enumerate(rails)}
    outline = around(*((each, 0.2) for each in rails))
    solids["End"] = plate(outline, (-2, -1.9), STEEL, [(each, 0.05) for each in rails])
    solids["Carriage"] = plate(outline, (-1.2, -0.9), STEEL, [(each, 0.051) for each in rails])
    return {"Wall": wall([(each, 0.05) for each in rails]), **solids}


def block_in_a_slot():
    slot = [
        (-0.3, -0.3),
        (0.3, -0.3),
        (0.3, 0.15),
        (0.05, 0.15),
        (0.05, 0.1),
        (0.2, 0.1),
        (0.2, -0.1),
    ]
    slot += [(-0.2, -0.1), (-0.2, 0.1), (-0.05, 0.1), (-0.05, 0.15), (-0.3, 0.15)]
    return {
        "Guide": plate(slot, (-1, 1), STEEL),
        "Block": box((-0.199, -0.2, -0.099), (0.199, 0.2, 0.099), STEEL),
    }


def ball_in_a_socket():
    arc = np.linspace(0.2, 2.2, 14)
    cup = [(0.101 * np.sin(a), -0.101 * np.cos(a)) for a in arc] + [
        (0.3, 0.06),
        (0.3, -0.3),
        (0.02, -0.3),
    ]
    lever = ball((0, 0, 0), 0.1, STEEL) + box((-0.02, -0.02, 0.09), (0.02, 0.02, 0.3), STEEL)
    return {"Socket": ring(cup, (0, 0, 0), (0, 0, 1), STEEL, 32), "Lever": lever}


def split_bearing():
    """A lever on a journal, with a cap that two bolts hold."""

    def half(length, side):
        bore = polar(0.101, np.linspace(0, np.pi, 13))
        return plate(
            np.vstack([bore, [(-0.2, 0), (-0.2, length), (0.2, length), (0.2, 0)]]) * (1, side),
            (-0.2, -0.05),
            STEEL,
        )

    return {
        "Wall": wall([]) + pin(O, 0.1, (-0.25, 0), STEEL),
        "Lever": half(0.9, 1),
        "Cap": half(0.18, -1),
    }


def arm_of_round_ends():
    """Three links that only abut, as those of a robot's visual model do."""
    elbow = lathe([(0.2, 0), (0.2, 0.5)], (0, 0, 0.4), (0, 0, 1), STEEL, 20) + rod(
        (0, 0, 0.65), (0, -0.4, 0.65), 0.15, STEEL
    )
    arm = rod((0, -0.4, 0.65), (0, -0.6, 0.65), 0.15, STEEL) + box(
        (0, -0.55, 0.6), (1, -0.45, 0.7), STEEL
    )
    return {
        "Base": lathe([(0.4, 0), (0.2, 0.4)], (0, 0, 0), (0, 0, 1), STEEL, 20),
        "Elbow": elbow,
        "Arm": arm,
    }


def knee_with_bosses():
    """Two links lie side by side, with unlike bosses on one axis."""
    return {
        "Thigh": box((-0.25, 0, -0.25), (0.25, 0.1, 1.2), STEEL) + pin(O, 0.2, (0.1, 0.2), STEEL),
        "Shin": box((-0.15, -0.1, -0.15), (1, 0, 0.15), STEEL) + pin(O, 0.1, (-0.2, -0.1), STEEL),
    }


def holes_with_no_pin():
    return {
        "Wall": wall([(O, 0.05)]),
        "Arm": plate(around((O, 0.1), ((0.8, 0), 0.1)), (-0.05, 0), STEEL, [(O, 0.05)]),
    }
