"""Files that the released version saved still mean what they did.

A stored motion is laid out as the planner orders its states, and an enum is stored as its position,
so an innocent change can misread a user's file. If one of these fails, undo the change or give
`scene.versioning` a migration. `format_1/make.py` says where the files come from.
"""

import json
from functools import cache

import bpy
import numpy as np
import pytest
from format_1 import observing
from format_1.observing import BLENDS, EXPORTS, FOLDER, open_blend

from trunnion import api
from trunnion.formats.mechanism_file import mechanism_to_json, read_mechanism

PLAYED = 2e-5  # float32, some tens of metres from the origin
KEYED = 2e-4  # keys may be fitted otherwise
SIMULATED = 5e-4  # the solver's accuracy, times a car's size and its scaling factors
READ_OTHERWISE_BY_BLENDER_5 = {
    "machines": "The fingerprint holds points on NURBS curves, as Blender evaluates them",
    "cars": "The fingerprint holds points on a NURBS path, as Blender evaluates them",
    "scaling": "The fingerprint depends on Blender's default for a constraint's influence",
}

recorded = cache(observing.read_record)
each_blend = pytest.mark.parametrize("name", BLENDS)


@pytest.fixture(autouse=True)
def laws():
    observing.register_laws()


def misread(owners, settings):
    """Those that are gone, or have another value. New settings do no harm."""
    wrong = {}
    for name, values in settings.items():
        for path, expected in values.items():
            try:
                found = observing.plain(owners[name].path_resolve(path))
            except ValueError:
                found = "no such setting"
            if found != expected:
                wrong[name, path] = f"{found!r}, not {expected!r}"
    return wrong


def astray(found, expected, tolerance, share=0.0):
    """The errors beyond `tolerance` plus a `share` of the largest value."""
    assert found.keys() == expected.keys()
    errors = {name: float(np.abs(found[name] - expected[name]).max()) for name in expected}
    limits = {name: tolerance + share * np.abs(expected[name]).max() for name in expected}
    return {name: error for name, error in errors.items() if not error <= limits[name]}


def test_settings_that_a_file_leaves_unset_keep_their_defaults():
    assert not misread(observing.blanks(), recorded("defaults"))


@each_blend
def test_settings_read_as_they_were_saved(name):
    open_blend(name)
    assert not misread(observing.owners(), recorded(name)["settings"])


@each_blend
def test_the_bake_plays(name):
    open_blend(name)
    assert not astray(observing.poses(), recorded(name)["played"], PLAYED)


@each_blend
def test_the_bake_is_not_outdated(name, request):
    if bpy.app.version >= (5, 0) and name in READ_OTHERWISE_BY_BLENDER_5:
        request.applymarker(pytest.mark.xfail(reason=READ_OTHERWISE_BY_BLENDER_5[name]))
    open_blend(name)
    assert not api.is_outdated()


@each_blend
def test_the_stored_motion_gives_the_same_measures(name):
    open_blend(name)
    assert not astray(observing.measures(), recorded(name)["measures"], 1e-5, share=1e-4)


@each_blend
def test_new_factors_are_keyed_from_the_stored_motion(name):
    open_blend(name)
    observing.change_factors()
    assert not astray(observing.poses(), recorded(name)["rescaled"], KEYED)


@each_blend
def test_baking_again_gives_the_same_motion(name):
    open_blend(name)
    api.bake()
    assert not astray(observing.poses(), recorded(name)["played"], SIMULATED)
    assert observing.contents() == recorded(name)["baked contents"]


@each_blend
def test_clear_bake_restores_the_scene(name):
    open_blend(name)
    api.clear_bake()
    assert not astray(observing.poses(), recorded(name)["cleared"], PLAYED)
    assert observing.contents() == recorded(name)["cleared contents"]


@pytest.mark.xfail(
    bpy.app.version >= (5, 0),
    reason="Blender 5 keeps an older file's settings as custom properties too, which use the Texts",
    strict=True,
)
def test_clear_bake_removes_the_stored_motion():
    open_blend("imports")
    api.clear_bake()
    assert not bpy.data.texts


@pytest.mark.parametrize("name", EXPORTS)
def test_a_mechanism_file_keeps_its_keys_and_gives_the_same_motion(name):
    path = FOLDER / f"{name}.json"
    assert mechanism_to_json(read_mechanism(path)) == json.loads(path.read_text("utf-8"))
    assert not astray(observing.simulated(name), recorded(name)["simulated"], SIMULATED)
