"""Bad input to `api` and the buttons."""

import bpy
import pytest

import trunnion
from support.scenes import (
    pendulum,
    snapshot,
)
from trunnion import TrunnionError, api

X, ORIGIN = (1, 0, 0), (0, 0, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda arm, hinge: api.add_body(arm, mass=-1), "'Arm': mass is negative"),
        (lambda arm, hinge: api.add_body(arm, mass=float("nan")), "'Arm': mass must be a finite"),
        (lambda arm, hinge: api.add_body(arm, mass=1, density=1), "not both"),
        (lambda arm, hinge: api.add_body("Arm"), "Expected an object"),
        (lambda arm, hinge: api.add_body(hinge), "a joint already"),
        (
            lambda arm, hinge: api.add_joint("revolut", None, arm, point=X),
            "Did you mean 'revolute'",
        ),
        (
            lambda arm, hinge: api.add_joint("screw", None, arm, point=X, axis=ORIGIN),
            "axis is zero",
        ),
        (lambda arm, hinge: api.add_joint("fixed", arm, arm, point=X), "two different bodies"),
        (lambda arm, hinge: api.add_joint("fixed", None, arm, point=(1, 2)), "three finite"),
        (lambda arm, hinge: api.add_joint("distance", arm, None, point=X), "needs point2"),
        (lambda arm, hinge: api.add_joint("fixed", None, arm, point=0, name="Pin"), "'Pin', point"),
        (lambda arm, hinge: api.add_probe(arm, point=None), "For 'Arm', point"),
        (lambda arm, hinge: api.set_drive(hinge, speed=float("nan")), "For 'Hinge', speed"),
        (lambda arm, hinge: api.set_drive(arm, speed=1), "'Arm' is not a joint"),
        (lambda arm, hinge: api.set_drive(hinge, speed=1, position=1), "either a speed or"),
        (lambda arm, hinge: api.set_drive(hinge, speed=[(1, 0), (0, 1)]), "increasing"),
        (lambda arm, hinge: api.set_limit(hinge, lower=1, upper=0), "'Hinge': the lower limit"),
        (lambda arm, hinge: api.set_friction(hinge, 1, coordinate="travel"), "has no 'travel'"),
        (lambda arm, hinge: api.add_coupler("gear", [hinge]), "two different joints"),
        (lambda arm, hinge: api.add_body(arm, mass=10**400), "'Arm': mass must be a finite"),
        (lambda arm, hinge: api.add_joint("fixed", None, arm, point=X, name=7), "string, not 7"),
        (lambda arm, hinge: api.import_mechanism(None), "a file's path, not None"),
        (lambda arm, hinge: api.export_mechanism(""), "choose a file"),
        (lambda arm, hinge: api.add_scaling(arm, reference=arm.copy()), "'Arm.001' is not in the"),
        (lambda arm, hinge: api.start_from(), "bake first"),
        (lambda arm, hinge: api.bake(bpy.data.objects.new("Stray", None)), "includes 'Stray'"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(call, message):
    parts = pendulum()
    before = snapshot()
    with pytest.raises(TrunnionError, match=message):
        call(*parts)
    assert snapshot() == before


def test_the_bake_button_reports_an_empty_scene():
    with pytest.raises(RuntimeError, match="press Add Body"):
        bpy.ops.trunnion.bake()


@pytest.mark.parametrize("name", ["bake", "clear_bake", "apply_scaling", "add_body"])
def test_a_script_that_forgot_to_register_is_told(name):
    arm, _ = pendulum()
    trunnion.unregister()
    try:
        with pytest.raises(TrunnionError, match=r"trunnion\.register\(\)"):
            getattr(api, name)(*[arm][: name == "add_body"])
    finally:
        trunnion.register()


def test_one_thing_stands_for_a_list_of_it():
    (arm, hinge), (other, spare) = pendulum(), pendulum("Other", 1.0)
    api.add_scaling(arm, rotation=3)
    api.copy_scaling(arm, other)
    assert other.trunnion_scaling.rotation[:] == (3, 3, 3)
    api.remove_body(other)
    bpy.data.objects.remove(spare)
    assert api.mass_matrix(coordinates=hinge).matrix.shape == (1, 1)


def test_arguments_of_the_wrong_kind_are_refused_and_change_nothing(scene):
    arm, hinge = pendulum()
    for call, message in (
        (lambda: api.inverse_dynamics([0.5]), "dict of joints"),
        (lambda: api.add_detected_joints([arm]), "detect_joints"),
        (lambda: api.add_contact(arm, friction="high"), "For 'Arm', friction"),
        (lambda: api.set_release(hinge, frame="late"), "For 'Hinge', frame"),
        (lambda: api.add_aero(arm, point=(0, 0), forward=(1, 0, 0)), "For 'Arm', point"),
    ):
        with pytest.raises(TrunnionError, match=message):
            call()
    assert len(scene.objects) == 2
