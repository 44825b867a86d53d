"""The panels draw, for every kind of part, and tell what they should."""

import re

import bpy
import pytest

from support.scenes import armature, box, pendulum, select
from support.sidebar import draw_sidebar, in_the_sidebar
from trunnion import api
from trunnion.panels.base import draw_reference
from trunnion.scene.host.parts import Part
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


def test_a_panel_waits_until_it_has_something_to_offer(sidebar):
    arm, _ = pendulum()
    select(arm)
    assert not re.search("Contact Shape|Coil Mesh|Apply Scaling", sidebar())
    api.add_contact(arm)
    api.add_scaling(arm)
    assert "Contact Shape" in sidebar() and "Apply Scaling" in sidebar()
    select(api.add_spring(None, arm, point_a=(0, 0, 1), point_b=X, stiffness=1))
    assert "Coil Mesh" in sidebar()


def test_a_measure_whose_base_was_deleted_can_go_back_to_the_world():
    entry = api.add_measure("POSITION", box("Action"), box("Base"))
    bpy.data.objects.remove(bpy.data.objects["Base"])
    with in_the_sidebar():
        layout = bpy.context.window_manager.popover_begin__internal().layout
        draw_reference(layout, entry.base, "Base", "World")
        (path,) = re.findall(r'data_path="(.*?)"', str(layout.introspect()))
    bpy.ops.wm.context_set_string(data_path=path, value="")
    assert not Part.is_lost(entry.base)


def test_the_status_line_and_live_hear_of_a_change_to_a_list():
    arm, _ = pendulum()
    curve = [(0, 0), (1, 5), (2, 50)]
    select(api.add_spring(None, arm, point_a=(0, 0, 1), point_b=X, stiffness=1, curve=curve))
    api.bake()
    edits = []
    handler = lambda *_: edits.append(True)  # noqa: E731
    bpy.app.handlers.depsgraph_update_post.append(handler)
    bpy.ops.trunnion.edit_rows(path="trunnion_spring.curve.points", remove=2)
    bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.remove(handler)
    assert edits and api.is_outdated()


@pytest.mark.parametrize("kind", ["spring", "bushing", "force", "goal", "probe", "tyre"])
def test_an_element_is_offered_only_for_a_body(kind):
    button, cube = getattr(bpy.ops.trunnion, f"add_{kind}"), box()
    select(cube)
    assert not button.poll()
    api.add_body(cube)
    assert button.poll()


def test_a_driver_from_the_button_works_the_tyres_that_are_jointed_to_its_body():
    cart, wheel, stray = (box(name) for name in ("Cart", "Wheel", "Stray"))
    for each in (cart, wheel, stray):
        api.add_body(each)
    api.add_joint("revolute", cart, wheel, point=ORIGIN, axis=X)
    own, _ = (api.add_tyre(each, point=ORIGIN, axis=X, radius=0.5) for each in (wheel, stray))
    select(cart)
    bpy.ops.trunnion.add_driver()
    assert [each.tyre for each in bpy.context.object.trunnion_driver.wheels] == [own]
