import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.figures import sampled
from support.mechanisms import ORIGIN, WEIGHTLESS, G, Z, block, hinge, lump
from trunnion import TrunnionError
from trunnion.solver.analysis.simulation import RunError, simulate
from trunnion.solver.elements import custom
from trunnion.solver.elements.coupler import Coupler
from trunnion.solver.elements.custom import CustomForce
from trunnion.solver.elements.force import Force
from trunnion.solver.elements.spring import Spring
from trunnion.solver.mechanism.description import Mechanism, Variable
from trunnion.solver.mechanism.validation import validate
from trunnion.solver.multibody.bodies import Goal, Marker
from trunnion.solver.multibody.joints import Drive
from trunnion.solver.spatial.values import GROUND, Table

VARIABLES = (
    Variable("gain", 3.0),
    Variable("the ramp", Table((0.0, 2.0), (0.0, 8.0), "linear")),
    Variable("double", "2 * gain"),
)


def pushed(text, variables=VARIABLES, **more):
    return replace(block(effort=text, **more), variables=variables)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4 / 8 - 1", 5.5),
        ("-2^2 + 2**-1 + 2^3^2", 508.5),
        ("(-2)^(1 + 2) + 9^.5 + 7 % 4", -2.0),
        ("SIN(30d) + Cos(PI) + tan(radians(45)) + degrees(pi)", 180.5),
        ("asin(time) + acos(time) + atan(1) + atan2(-1, -1)", 0.0),
        ("sinh(1) + cosh(1) - exp(1) + tanh(time) + log(exp(2)) + log10(1e3)", 5 + math.tanh(0.5)),
        ("abs(-3) + sign(-time) + floor(2.7) + ceil(2.1) + sqrt(16)", 11.0),
        ("min(3, 1, 2) + max(3, 5) + clamp(7, 0, 2)", 8.0),
        ("if(time > -1, 4, sqrt(-1)) + (1 <= 1) + (1 >= 2)", 5.0),
        ("step(time, 0, 10, 2, 26)", 12.5),
        ("double + 'the ramp' + 'the ramp'(1.5) + \"the ramp\"(time)", 16.0),
    ],
)
def test_expressions_have_their_usual_values(text, expected, backend):
    motion = simulate(pushed(text, duration=0.5, gravity=WEIGHTLESS, mass=1e3), backend)

    assert 1e3 * motion.at(0.5).acceleration("block", ORIGIN)[0, 2] == pytest.approx(
        expected, abs=1e-3
    )
    assert motion.at(0.5).effort("slide") == pytest.approx(expected, abs=1e-12)


def test_a_prescribed_expression_gets_its_derivatives(backend):
    sample = sampled(block(drive=Drive(position="1 + exp(-time) * sin(5 * time)")), backend, 11)

    t = sample.times
    acceleration = -np.exp(-t) * (24 * np.sin(5 * t) + 10 * np.cos(5 * t))
    assert sample.coordinate("slide") == pytest.approx(1 + np.exp(-t) * np.sin(5 * t), abs=1e-8)
    assert sample.effort("slide") == pytest.approx(2 * (G + acceleration), abs=1e-4)


@pytest.mark.parametrize(
    ("drive", "expected"),
    [
        (Drive(position="min(Q(axle), 0.77)"), lambda t: np.minimum(2 * t, 0.77)),
        (Drive(position="abs(sin(3 * Q(axle)))"), lambda t: np.abs(np.sin(6 * t))),
        (Drive(speed="Q(axle) > 0.77"), lambda t: np.maximum(t - 0.385, 0)),
    ],
)
def test_corners_in_a_prescribed_expression_are_followed(drive, expected, backend):
    cam = block(drive=drive)
    axle = hinge("axle", GROUND, "cam", ORIGIN, drive=Drive(speed=2.0))

    sample = sampled(
        replace(cam, bodies=(*cam.bodies, lump("cam")), joints=(*cam.joints, axle)), backend
    )

    assert sample.coordinate("slide") == pytest.approx(expected(sample.times), abs=1e-6)


def test_a_speed_expression_is_integrated(backend):
    sample = sampled(block(drive=Drive(speed="1 - Q(slide)")), backend, 11)

    assert sample.coordinate("slide") == pytest.approx(1 - np.exp(-sample.times), abs=1e-7)


def test_a_controller_is_one_line(backend):
    sample = sampled(pushed("2 * 9.81 + 200 * (0.3 - dz(block)) - 40 * VZ(block)"), backend, 11)

    t = sample.times
    assert sample.coordinate("slide") == pytest.approx(
        0.3 * (1 - (1 + 10 * t) * np.exp(-10 * t)), abs=1e-7
    )


def test_a_short_pulse_is_not_slept_through():
    end = simulate(
        pushed("100 * (time > 7) * (time < 7.001)", duration=9.0, gravity=WEIGHTLESS)
    ).at(9.0)

    assert end.speed("slide") == pytest.approx(0.05, rel=1e-4)


def test_measures_tie_separate_bodies_together_and_match_their_definitions():
    bodies = [
        lump(name, at, velocity=v, angular_velocity=w)
        for name, at, v, w in (
            ("a", (1, 2, 3), (1.0, 0.0, 2.0), (0.3, 0.5, 0.2)),
            ("b", (0, 1, 0), (0.0, 3.0, 1.0), (0.1, -0.4, 0.6)),
            ("r", ORIGIN, ORIGIN, (1.0, 2.0, 3.0)),
        )
    ]
    A, B, R = (Rotation.from_rotvec(each.angular_velocity) for each in bodies)
    d, v, w = np.array([2, -2, 4]), np.array([1, -3, 1]), np.array([0.2, 0.9, -0.4])
    Q = (B.inv() * A).as_matrix()
    expected = {
        "DM": np.linalg.norm(d),
        "VM": np.linalg.norm(v),
        "WM": np.linalg.norm(w),
        "VR": d @ v / np.linalg.norm(d),
    }
    expected |= {
        "AX": np.arctan2(-Q[1, 2], Q[2, 2]),
        "AY": np.arctan2(Q[0, 2], Q[2, 2]),
        "AZ": np.arctan2(Q[1, 0], Q[0, 0]),
    }
    expected |= dict(zip(("PSI", "THETA", "PHI"), (B.inv() * A).as_euler("ZXZ"), strict=True))
    expected |= dict(zip(("YAW", "PITCH", "ROLL"), (B.inv() * A).as_euler("ZYX"), strict=True))
    expected = {f"{name}(a, b)": value for name, value in expected.items()}
    for letter, values in zip("DVW", (d, v, w), strict=True):
        expected |= {
            f"{letter}{axis}(a, b, r)": each
            for axis, each in zip("XYZ", R.inv().apply(values), strict=True)
        }

    for text, value in expected.items():
        gauge = pushed(text, gravity=WEIGHTLESS)
        end = simulate(replace(gauge, bodies=(*gauge.bodies, *bodies))).at(1.0)
        assert end.effort("slide") == pytest.approx(value, abs=1e-6), text


def test_a_projected_angle_winds_a_spring_past_a_full_turn(backend):
    wheel = Mechanism(
        duration=2.0,
        bodies=(lump("wheel"),),
        joints=(hinge("axle", GROUND, "wheel", ORIGIN, Z, speed=30.0),),
        markers=(Marker("rim mark", "wheel", (1.0, 0.0, 0.0)),),
        forces=(Force("coil", "wheel", ORIGIN, torque=(0.0, 0.0, "-0.04 * AZ('rim mark')")),),
    )

    sample = sampled(wheel, backend)

    assert sample.coordinate("axle") == pytest.approx(15 * np.sin(2 * sample.times), abs=1e-5)


def test_an_expression_can_use_a_springs_force():
    coil = Spring("coil", GROUND, "block", (0.0, 0.0, 1.0), ORIGIN, 100.0)

    end = simulate(replace(pushed("-REPORT(coil, force)", duration=0.3), springs=(coil,))).at(0.3)

    assert end.report("coil", "length") == pytest.approx(1 + G * 0.045)


def test_a_brake_is_friction_with_a_signal(backend):
    sample = simulate(
        block(duration=3.0, gravity=WEIGHTLESS, speed=2.0, friction="8 * (time > 1)"), backend
    ).at([1, 3])

    assert sample.coordinate("slide") == pytest.approx([2.0, 2.5], abs=1e-5)


def test_an_elastic_coupler_twists_like_a_bar(backend):
    joints = (
        hinge("left", GROUND, "left", ORIGIN, speed=1.0),
        hinge("right", GROUND, "right", ORIGIN, speed=-1.0),
    )
    bar = Coupler("bar", ("left", "right"), (1.0, -1.0), stiffness=0.5)

    sample = sampled(
        Mechanism(bodies=(lump("left"), lump("right")), joints=joints, couplers=(bar,)), backend
    )

    assert sample.coordinate("left") == pytest.approx(np.sin(10 * sample.times) / 10, abs=1e-7)


def test_a_goal_takes_an_expression_of_time():
    goal = Goal("goal", "block", ORIGIN, (0.0, 0.0, "sin(time)"))

    assert simulate(replace(block(), goals=(goal,))).at(0.7).coordinate("slide") == pytest.approx(
        np.sin(0.7), abs=1e-6
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 + gian", r"character 5 \('gian'\): the name 'gian' is unknown. Did you mean 'gain'"),
        ("2 * ACCX(block)", "character 5 .*cannot use an acceleration"),
        ("loop", "through 'back', at character 1 .*'loop' depends on itself"),
        ("DX(blok)", "character 4 .*no marker 'blok'"),
        ("Q(slide, angle)", "character 10 .*no such coordinate"),
        ("gain(1)", "takes no arguments"),
        ("sin(1, 2)", "sin takes 1 arguments, not 2"),
        ("(1 + 2", r"at the end: '\)' belongs here"),
        ("", "at the end"),
        ("1 +" * 700 + "1", "at most 2,000 characters"),
        ("(" * 50 + "1" + ")" * 50, "nested more than 40"),
        ("-" * 1000 + "1", "nested more than 40"),
        ("__import__('os').system('x')", "an operator or the end|has no meaning"),
        ("1e999", "too large"),
    ],
    ids=range(14),
)
def test_a_bad_expression_is_refused_with_its_place(text, message):
    cycle = (Variable("loop", "back"), Variable("back", "loop + 1")) if text == "loop" else ()

    with pytest.raises(TrunnionError, match=f"Joint 'slide': in its effort, .*({message})"):
        validate(pushed(text, VARIABLES + cycle))


def test_an_exact_drive_cannot_depend_on_a_speed():
    with pytest.raises(TrunnionError, match="give it a maximum effort"):
        validate(block(drive=Drive(speed="VZ(block)")))


@pytest.mark.parametrize(
    "text", ["sqrt(0.5 - time)", "1 / (0.5 - time)^2", "max(log(0.5 - time), 0)"]
)
def test_a_value_that_stops_being_finite_names_its_signal_and_time(text, backend):
    with pytest.raises(RunError, match=r"At 0\.(5|4999\d*) s, the signal .* of 'bad'"):
        simulate(pushed("bad", (Variable("bad", text),)), backend)


def test_a_value_that_is_not_finite_at_the_start_is_named():
    with pytest.raises(TrunnionError, match="At 0 s, the signal '1 / time' of 'slide'"):
        simulate(block(drive=Drive(position="1 / time")))


PIECES = [
    *"+-*/^%()(),,<>'\" .",
    "1",
    "2.5",
    "1e9",
    "0",
    "time",
    "gain",
    "sin",
    "sqrt",
    "step",
    "if",
    "max",
    "DX",
    "AZ",
    "Q",
    "block",
    "slide",
    "é",
    "\0",
    "**",
]


def random_expression(random, depth):
    if depth == 0:
        return str(random.choice(["time", "gain", "0.5", "2", "DZ(block)", "QD(slide)"]))
    a, b = (random_expression(random, depth - 1) for _ in range(2))
    return str(
        random.choice([f"({a} + {b})", f"{a} * {b}", f"-{a}", f"sin({a})", f"max({a}, {b})"])
    )


def test_fuzzed_text_is_either_refused_in_one_line_or_planned():
    random = np.random.default_rng(0)
    refusals = []
    for attempt in range(1500):
        text = random_expression(random, 2)
        for _ in range(attempt % 3):
            cut = random.integers(len(text) + 1)
            text = (
                text[:cut] + PIECES[random.integers(len(PIECES))] + text[cut + random.integers(3) :]
            )
        try:
            (simulate if attempt % 4 == 0 else validate)(pushed(text, duration=1e-3))
        except TrunnionError as error:
            refusals.append(str(error))

    assert 500 < len(refusals) < 1000
    assert all("\n" not in each and ("'slide'" in each or "'block'" in each) for each in refusals)


def test_a_custom_force_is_traced_like_a_built_in_one(backend):
    def drag(time, point, reaction, factor):
        velocity = point.velocity - reaction.velocity
        return -factor * np.linalg.norm(velocity) * velocity

    custom.register_force("drag", drag)
    falling = replace(
        block(),
        custom_forces=(CustomForce("air", "drag", "block", ORIGIN, parameters=(2 * G / 9,)),),
    )

    sample = sampled(falling, backend, 9)

    assert sample.speed("slide") == pytest.approx(-3 * np.tanh(G * sample.times / 3), abs=1e-6)


@pytest.mark.parametrize(
    ("law", "function", "message"),
    [
        ("missing", None, "is not registered"),
        ("branching", lambda time, *_: (0, 0, 1) if time > 1 else (0, 0, 0), "Use select"),
        ("short", lambda *_: (1, 2), "must return a force"),
    ],
)
def test_a_faulty_custom_force_is_named(law, function, message):
    if function:
        custom.register_force(law, function)

    with pytest.raises(TrunnionError, match=f"Force 'air': its law '{law}' .*{message}"):
        simulate(replace(block(), custom_forces=(CustomForce("air", law, "block", ORIGIN),)))
