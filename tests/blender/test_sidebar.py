"""The panels draw, for every kind of part, and tell what they should."""

import re

import bpy
import pytest

from support.scenes import armature, box, pendulum, select
from support.sidebar import draw_sidebar
from trunnion import api
from trunnion.scene.properties.joint import JOINT_TYPES

ORIGIN, X = (0, 0, 0), (1, 0, 0)


@pytest.fixture
def sidebar(capfd):
    """Blender only prints about a misspelt property or operator, or a list that fails to draw."""

    def draw():
        drawn = draw_sidebar()
        complaints = re.findall(
            r".*(?:not found|unknown operator|Traceback|Error:).*", "\n".join(capfd.readouterr())
        )
        assert not complaints
        return " | ".join(drawn.values())

    return draw


def test_an_empty_file_offers_a_start(sidebar):
    assert "Add Body" in sidebar()


def test_each_type_of_joint_shows_its_own_settings(sidebar):
    _, hinge = pendulum()
    select(hinge)
    seen = set()
    for kind, *_ in JOINT_TYPES:
        hinge.trunnion_joint.type = kind
        seen.add(sidebar())
    assert len(seen) == len(JOINT_TYPES)


def test_each_element_has_a_panel_also_once_its_body_is_deleted(sidebar):
    (arm, hinge), (_, other) = pendulum(), pendulum("Other", 1.0)
    curve = [(0, 0), (1, 5)]
    elements = {
        api.add_spring(None, arm, point_a=(0, 0, 1), point_b=X, stiffness=77, curve=curve): "77",
        api.add_bushing(None, arm, point=X, stiffness=(66, 1, 1)): "66",
        api.add_force(arm, point=X, force=(55, 0, 0)): "55",
        api.add_coupler("gear", [hinge, other], sizes=(44, 11)): "44",
        api.add_goal(arm, point=X): "Target",
        api.add_probe(arm, point=X): "Arm",
    }
    for element, expected in elements.items():
        select(element)
        assert expected in sidebar()
    bpy.data.objects.remove(arm)
    for element in elements:
        select(element)
        assert "'Arm' is no longer in the scene" in sidebar()


def test_a_bake_is_shown_and_then_marked_outdated(sidebar):
    arm, _ = pendulum()
    select(arm)
    api.bake()
    assert "Outdated" not in sidebar()
    arm.trunnion_body.mass_from = "MASS"
    assert "Outdated" in sidebar()


def test_a_scaling_entry_shows_its_path_and_its_lost_marker(sidebar):
    arm, _ = pendulum()
    select(arm)
    api.add_scaling(arm, rotation=3)
    api.bake()
    assert "Hinge" in sidebar()
    marker = box("Marker")
    api.add_scaling(arm, type="ABSOLUTE", reference=marker)
    assert "Marker" in sidebar()
    bpy.data.objects.remove(marker)
    assert "deleted" in sidebar().lower()


@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT"])
def test_a_flexible_armature_draws_in_every_mode(sidebar, mode):
    rig = armature("Rig", {"A": (ORIGIN, X, None), "B": (X, (2, 0, 0), "A")})
    api.make_flexible(rig.pose.bones["A"])
    api.add_scaling(rig.pose.bones["B"], deformation=12)
    rig.data.bones.active = rig.data.bones["A"]
    select(rig)
    bpy.ops.object.mode_set(mode=mode)
    drawn = sidebar()
    assert "2\xa0bodies" in drawn and ("Material" in drawn) == (mode == "POSE")
