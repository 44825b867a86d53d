"""Every joint, coupler, force, signal, contact and measure, on objects."""

import numpy as np

from support.scenes import box, key, linked, mesh_object
from trunnion import api
from trunnion.solver.measures.quantities import QUANTITIES
from trunnion.solver.multibody.coordinates import COORDINATES

from .kit import X, Y, assign, body, choices, collection, curve, hinged


def build(scene):
    assign(scene.trunnion, title="Machines", about="One of everything", source="Made up")
    assign(scene.trunnion, accuracy=5e-5, clearance=2e-3)
    scene.gravity = (0.3, 0.2, -9.7)
    assign(scene.trunnion_overlay, centres=False, size=20)
    for add in (chain, loops, gears, rails, loads, letting_go, touching):
        add()
    api.bake()
    list_measures(scene)
    scene.objects["Coil"].trunnion_spring.stiffness = 300  # so that the previous bake differs
    api.add_scaling(scene.objects["Crank"], rotation=1.2)
    api.add_scaling(scene.objects["Link planar"], translation=2, rotation=(1, 1, 2))
    api.bake()
    list_loads(scene)
    api.make_trail(scene.objects["Link free"])
    api.bake_measure(scene.trunnion_measures.entries["Spring Force"])


def chain():
    """Each type that a tree can hold, with a spring and a first speed on each coordinate."""
    kinds = [kind for kind in COORDINATES if kind not in {"distance", "curve"}]
    last, joints = None, {}
    for index, kind in enumerate(kinds):
        link = body(f"Link {kind}", (0.5 * index + 0.25, 0.03 * index, 2), (0.4, 0.3, 0.2))
        settings = link.trunnion_body
        settings.material = choices(settings, "material")[index]
        more = {"screw": {"pitch": 0.2}, "universal": {"axis2": X}}.get(kind, {})
        place = {"point": (0.5 * index, 0, 2), "axis": (0, 1, 0.1 * index), "name": kind.title()}
        joint = joints[kind] = api.add_joint(kind, last, link, **place, **more)
        for number, name in enumerate(joint.trunnion_joint.coordinates, 1):
            api.set_joint_spring(joint, stiffness=300, damping=0.5, rest=0.01, coordinate=name)
            api.set_start(joint, position=0.02 * number, speed=0.3 * number, coordinate=name)
        last = link
    api.set_drive(joints["revolute"], position="0.02 + 0.3 * sin(4 * time)")
    api.set_start(joints["revolute"])
    api.set_limit(joints["prismatic"], lower=-0.01, upper=0.04, bounce=0.3)
    api.set_friction(joints["cylindrical"], 2.0, coordinate="travel")
    api.set_friction(joints["screw"], [(0, 0.5), (0.3, 1.5)])
    api.set_effort(joints["universal"], "5 * DZ('Link free', 'Link fixed') - QD(Screw)")
    api.set_drive(joints["planar"], speed=0.2, max_effort=40, coordinate="x")
    api.set_drive(joints["planar"], position=[(0, 0.04), (0.4, 0.1)], max_effort=90, coordinate="y")
    tied = {
        "free": "x y z swing_x swing_y twist",
        "universal": "angle angle2",
        "prismatic": "travel",
    }
    terms = [(joints[kind], name) for kind, names in tied.items() for name in names.split()]
    api.add_coupler(
        "linear",
        [joint for joint, _ in terms],
        coordinates=[name for _, name in terms],
        coefficients=np.linspace(-1, 1.2, len(terms)),
        stiffness=50,
        damping=1,
    )
    api.add_probe(last, point=(4.4, 0.2, 2))


def loops():
    """A four-bar that was drawn apart, which works a slider by a rod and a flap by a ram."""
    crank = body("Crank", (0, 3, 0.15), (0.05, 0.05, 0.3), mass=1)
    bar = body("Bar", (0.5, 3, 0.5), (1, 0.05, 0.05), density=1234)
    rocker = body("Rocker", (1, 3, 0.35), (0.05, 0.05, 0.7))
    motor = api.add_joint("revolute", None, crank, point=(0, 3, 0), axis=Y, name="Motor")
    api.add_joint("revolute", crank, bar, point=(0, 3, 0.3), axis=Y, name="Pin")
    apart = {"point_b": (1.01, 3, 0.7), "axis_b": Y}
    api.add_joint("revolute", bar, rocker, point=(1, 3, 0.7), axis=Y, name="Knee", **apart)
    api.add_joint("revolute", rocker, None, point=(1, 3, 0), axis=Y, name="Foot")
    api.set_drive(motor, speed=[(0, 2), (0.2, 3), (0.4, 1)])
    shoe = body("Shoe", (2, 3, 0.5))
    api.add_joint("prismatic", None, shoe, point=(2, 3, 0.5), axis=X, name="Guide")
    api.add_joint("distance", rocker, shoe, point=(1, 3, 0.5), length=1.02, name="Rod")
    flap, _ = hinged("Flap", (2.6, 3, 0.2))
    ends = {"point": (2, 3, 0.5), "point2": (2.6, 3, 0.9)}
    ram = api.add_joint("distance", shoe, flap, **ends, name="Ram")
    api.set_drive(ram, speed=0.1)
    api.add_ram_mesh(ram)


def gears():
    first, shaft = hinged("Pinion", (0, 6, 0))
    api.set_effort(shaft, 3.0)
    for index, (kind, at, axis) in enumerate(
        [
            ("gear", (0.4, 6, 0), Y),
            ("internal_gear", (-0.2, 6, 0), Y),
            ("belt", (1, 6, 0), Y),
            ("bevel", (0.1, 6.3, 0), X),
            ("worm", (0, 6, 0.3), X),
        ]
    ):
        _, hinge = hinged(f"Wheel {kind}", at, axis)
        api.add_coupler(kind, [shaft, hinge], sizes=(10, 20 + index), reverse=kind == "belt")
    rack = body("Rack", (0.5, 6, -0.1))
    slider = api.add_joint("prismatic", None, rack, point=(0.5, 6, -0.1), axis=X, name="Bed")
    api.add_coupler("rack", [shaft, slider], sizes=[0.1])
    for each, material in zip((first, rack), ("BRASS", "LEAD"), strict=True):
        each.trunnion_body.material = material


def rails():
    """Two beads on a spring: on an open curve, and on a closed one."""
    slope = curve("Slope", [(0, 9, 1), (0.5, 9, 0.5), (1, 9.2, 0.3), (2, 9, 0.3)])
    ring = curve("Ring", [(0, 10, 1), (1, 10, 0.5), (1, 11, 0.5), (0, 11, 1)], closed=True)
    bead, other = body("Bead", (0.02, 9, 0.98)), body("Bob", (0.5, 10.04, 0.75))
    api.add_joint("curve", slope, bead, point=bead.location, name="On Slope")
    api.set_start(
        api.add_joint("curve", ring, other, point=other.location, name="On Ring"), speed=1
    )
    api.add_spring(bead, other, point_a=(0.1, 9, 1), point_b=(0.5, 10, 0.8), stiffness=20)


def loads():
    """Floating bodies under each kind of force, and a limb that follows a Goal."""
    inertia = [[0.3, 0.01, 0.02], [0.01, 0.4, 0.03], [0.02, 0.03, 0.5]]
    speeds = {"velocity": (0.2, 0.1, 0), "angular_velocity": (1, 2, 0.5)}
    hull = body("Hull", (0, 14, 1), mass=5, com=(0.05, 14, 1), inertia=inertia, **speeds)
    pod = body("Pod", (1, 14, 1), mass=2)
    assign(pod.trunnion_body, use_start=True, start_shift=(0.01, 0, 0.02))
    pod.trunnion_body.start_turn = (0.9998, 0.02, 0, 0)
    coil = api.add_spring(
        None,
        hull,
        point_a=(0, 14, 2),
        point_b=(0.1, 14, 1.1),
        stiffness=200,
        damping=4,
        rest_length=0.85,
        preload=5,
        curve=[(-0.1, -30), (0, 0), (0.1, 10), (0.2, 60)],
        damping_curve=[(-1, -3), (0, 0), (1, 8)],
        name="Coil",
    )
    assign(coil.trunnion_spring.curve, smooth=True, noise=0.1)
    api.add_coil_mesh(coil, turns=2)
    rates = {"stiffness": (900, 800, 700), "damping": (9, 8, 7)}
    rates |= {"angular_stiffness": (60, 50, 40), "angular_damping": (0.6, 0.5, 0.4)}
    api.add_bushing(hull, pod, point=(0.5, 14, 1), axis=(0, 1, 1), axis2=(1, 1, -1), **rates)
    api.set_variable("gain", 4.0)
    api.set_variable("lift", [(0, 0), (0.1, 3), (0.2, 1), (0.3, 2)], smooth=True, extrapolate=True)
    api.set_variable("steps", [(0, 1), (0.1, 2), (0.2, 0)])
    api.set_variable("push", "gain * lift + steps(time)")
    mark = linked("Mark", None, (0.1, 0, 0))
    mark.parent, mark.rotation_euler = pod, (0.3, 0.2, 0.1)
    force, torque = (
        ("push - 0.01 * REPORT(Coil, force)", [(0, 0), (0.3, 5)], 2),
        (0.1, "-0.1 * WY(Mark, Hull)", 0),
    )
    api.add_force(pod, point=(1, 14, 1.1), force=force, torque=torque, axes=pod, reaction=hull)
    api.add_custom_force("format 1 drag", pod, point=(1, 14, 1), reaction=hull, parameters=[3])

    upper = body("Upper", (0.25, 17, 0), mass=0)
    lower = body("Lower", (0.7, 17, 0.2), mass=1, inertia=np.zeros((3, 3)))
    api.add_joint("revolute", None, upper, point=(0, 17, 0), axis=Y, name="Shoulder")
    api.add_joint("revolute", upper, lower, point=(0.5, 17, 0), axis=Y, name="Elbow")
    target = api.add_goal(lower, point=(0.7, 17, 0.2)).trunnion_goal.target.object
    key(target, "location", {1: (0.7, 17, 0.2), 9: (0.6, 17, 0.3)})


def letting_go():
    """A keyed body is thrown, and of the three that hang on it, each lets go in its own way."""
    hand = body("Hand", (0, 20, 2), animated=True)
    key(hand, "location", {1: (0, 20, 2), 12: (0.5, 20, 2.6)})
    key(hand, "rotation_euler", {1: (0, 0, 0), 12: (0, 0.3, 0.4)})
    api.set_release(hand, frame=6.5)
    _, timed = hinged("Timed", (0.4, 20, 2), to=hand)
    api.set_release(timed, frame=6)
    for index, load in enumerate([{"force": 60}, {"torque": 5}]):
        weight = body(f"Weight {index}", (-0.5, 20 + index / 2, 2), mass=1)
        weld = api.add_joint("fixed", hand, weight, point=(-0.4, 20 + index / 2, 2), name="Weld")
        api.add_force(weight, point=weight.location, force=(0, 0, "-300 * time"))
        api.set_release(weld, **load)


def touching():
    def solid(name, shape, at, size=(0.2, 0.2, 0.2), **more):
        made = body(name, at, size, **more)
        api.set_contact_shape(made, shape)
        return made

    sliding = {"velocity": (0.5, 0.1, 0)}
    crate = solid("Crate", "box", (0, 24, 0.2), (0.3, 0.2, 0.2), **sliding)
    trim = box("Trim", (0.1, 0.1, 0.5))
    trim.parent = crate
    api.set_contact_shape(trim, "none")
    api.add_contact(crate, floor=0.1, friction=0.2, static_friction=0.3, give=0.004, name="Floor")

    table = box("Table", (3, 3, 0.2), (0, 27, -0.1))
    api.set_contact_shape(table, "plane")
    drum = solid("Drum", "cylinder", (0, 27, 0.05), (0.2, 0.2, 0.1), **sliding)
    pill = solid("Pill", "capsule", (1, 27, 0.08), (0.4, 0.1, 0.1), **sliding)
    api.add_contact([drum, pill], table, friction=0.1, give=0.01, name="On Table")

    balls = [
        solid(f"Ball {x}", "sphere", (x / 2, 30, 1), velocity=(-x, 0.1 * x, 0)) for x in (0, 1)
    ]
    api.add_contact(balls, balls, bounce=0.6, friction=0, give=0.004, name="Knock")

    corners = [(-1, 32, 0), (1, 32, -0.1), (1, 34, -0.1), (-1, 34, 0)]
    ramp = mesh_object("Ramp", corners, [(0, 1, 2, 3)])
    api.set_contact_shape(ramp, "mesh")
    marble = solid("Marble", "sphere", (0, 33, 0.5), **sliding)
    api.add_contact(marble, collection("Scenery", ramp), friction=0, give=0.01, name="On Ramp")


def list_measures(scene):
    """One of each quantity."""
    named = scene.objects
    markers = named["Link free"], named["Link revolute"], named["Hull"]
    actions = {"COORDINATE": "Motor", "JOINT": "Foot", "SPRING": "Coil", "MECHANISM": "Crank"}
    for quantity, about in QUANTITIES.items():
        parts = markers if about.of == "MARKERS" else [named[actions.get(about.of, "Bushing")]]
        api.add_measure(quantity, *parts, moving_frame=quantity == "VELOCITY", name=about.label)
    settings = assign(scene.trunnion_measures, plot_width=0.5, arrow_size=90)
    settings.entries["Position"].trail = settings.entries["Reaction Force"].arrow = True
    settings.entries["Joint Position"].across = True
    settings.entries["Velocity"].columns[1] = False


def list_loads(scene):
    """Only these show which joints have let go, and what stops, friction and servos remember."""
    for joint in [each for each in scene.objects if each.trunnion_role == "JOINT"]:
        api.add_measure("REACTION_FORCE", joint, name=f"{joint.name} reaction").plot = False
        for name in joint.trunnion_joint.coordinates:
            label = f"{joint.name} {name} effort"
            api.add_measure("EFFORT", joint, coordinate=name, name=label).plot = False
