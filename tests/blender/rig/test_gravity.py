"""Gravity that changes during the shot."""

import bpy
import numpy as np
import pytest

from support.scenes import G, box, key, path_of, seconds
from support.sidebar import draw_sidebar
from trunnion import api

FRAMES = np.array([7, 13, 19, 25])


@pytest.fixture
def stone(scene):
    scene.frame_end = 25
    api.add_body(made := box("Stone"), mass=2)
    return made


def heights(part):
    return path_of(part, FRAMES)[:, 2]


def fall_from(frame):
    return -G * np.maximum(seconds(FRAMES) - seconds(frame), 0) ** 2 / 2


def test_gravity_that_grows_steadily_gives_a_cubic_fall(scene, stone, backend):
    scene.trunnion.backend = backend.upper()
    key(scene, "gravity", {1: -4.0, 25: -10.0}, "LINEAR", index=2)
    scene.frame_set(13)
    api.bake()
    t = seconds(FRAMES)
    assert heights(stone) == pytest.approx(-2 * t**2 - t**3, abs=1e-4)


def switched(scene):
    key(scene, "use_gravity", {1: False, 13: True}, "CONSTANT")
    return lambda: key(scene, "use_gravity", {19: False}, "CONSTANT")


def stepped(scene):
    key(scene, "gravity", {1: 0.0, 13: -G}, "CONSTANT", index=2)
    return lambda: key(scene, "gravity", {19: -1.0}, "CONSTANT", index=2)


def driven(scene):
    driver = scene.driver_add("gravity", 2).driver
    driver.expression = "-9.81 if frame >= 13 else 0"
    return lambda: setattr(driver, "expression", "-9.81 if frame >= 14 else 0")


@pytest.mark.parametrize("turn_on", [switched, stepped, driven])
@pytest.mark.parametrize("metres", [1.0, 0.5])
def test_a_body_falls_from_when_gravity_is_turned_on(scene, stone, turn_on, metres):
    scene.unit_settings.scale_length = metres
    edit = turn_on(scene)
    api.bake()
    assert heights(stone) * metres == pytest.approx(fall_from(13), abs=2e-4)
    assert not api.is_outdated()
    edit()
    assert api.is_outdated()


def test_reactions_and_energy_follow_gravity(scene, stone):
    stone.location.z = 3
    joint = api.add_joint("fixed", None, stone, point=(0, 0, 3))
    key(scene, "gravity", {1: -4.0, 25: -10.0}, "LINEAR", index=2)
    api.bake()
    weights = 2 * np.linspace(4, 10, 25)
    assert np.asarray(api.measure("REACTION_FORCE", joint))[:, 2] == pytest.approx(weights)
    assert np.asarray(api.measure("ENERGY", stone))[:, 1] == pytest.approx(3 * weights)


def test_a_mechanism_file_keeps_it(scene, stone, tmp_path):
    switched(scene)
    api.export_mechanism(tmp_path / "stone.json")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.import_mechanism(tmp_path / "stone.json")
    api.bake()
    assert heights(bpy.data.objects["Stone"]) == pytest.approx(fall_from(13), abs=2e-4)


@pytest.mark.parametrize("animate", [switched, stepped, driven])
def test_the_panel_says_that_gravity_is_animated(scene, stone, animate):
    assert "9.81 m/s²" in str(draw_sidebar())
    animate(scene)
    assert "animated" in str(draw_sidebar())
