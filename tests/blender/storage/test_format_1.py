"""Files that the released version saved still mean what they did.

An innocent change can misread a user's file. If one of these fails, undo the change or give
`host.versioning` a migration. `format_1/make.py` says where the files come from.
"""

import json
from functools import cache

import bpy
import numpy as np
import pytest
from format_1 import observing
from format_1.observing import BLENDS, EXPORTS, FOLDER, open_blend

from support.shuffling import shuffle_states
from trunnion import api
from trunnion.formats.mechanism_file import mechanism_to_json, read_mechanism
from trunnion.scene.bake.changes import changes
from trunnion.scene.host.slices import finished

PLAYED = 2e-5  # float32, some tens of metres from the origin
KEYED = 2e-4  # keys may be fitted otherwise
SIMULATED = 5e-4  # the solver's accuracy, times a car's size and its scaling factors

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
    changed = misread(observing.owners(), recorded(name)["settings"])
    assert changed == {("(scene)", "trunnion.version"): "2, not 1"}
    assert {each.trunnion_version for each in bpy.data.objects if each.trunnion_role} == {2}


@each_blend
def test_the_bake_plays(name):
    open_blend(name)
    assert not astray(observing.poses(), recorded(name)["played"], PLAYED)


@each_blend
def test_only_a_bake_that_was_wrong_is_outdated(name):
    """The Crate's Trim passes through it, and where they overlap they were weighed twice."""
    open_blend(name)
    wrong = ["Crate"] if name == "machines" else []
    assert api.is_outdated() == bool(wrong)
    assert [part.name for part in finished(changes(bpy.context.scene)).bodies] == wrong


@pytest.mark.parametrize("edit", ["mass", "range", "rate", "rename"])
def test_an_edit_since_the_old_bake_is_told_from_none(edit):
    open_blend("imports")
    scene = bpy.context.scene
    gate = scene.objects["Gate"]
    if edit == "mass":
        gate.trunnion_body.mass *= 1.01
    elif edit == "range":
        scene.frame_start, scene.frame_end = scene.frame_start + 2, scene.frame_end + 2
    elif edit == "rate":
        scene.render.fps *= 2
        scene.frame_end += scene.frame_end - scene.frame_start
    else:
        gate.name = "Renamed"
    assert api.is_outdated() == (edit != "rename")


@each_blend
def test_the_stored_motion_gives_the_same_measures(name):
    open_blend(name)
    assert not astray(observing.measures(), recorded(name)["measures"], 1e-5, share=1e-4)


@each_blend
def test_new_factors_are_keyed_from_the_stored_motion(name):
    open_blend(name)
    observing.change_factors()
    assert not astray(observing.poses(), recorded(name)["rescaled"], KEYED)


def test_the_stored_motion_reads_the_same_after_the_state_is_shuffled(monkeypatch):
    moved = shuffle_states(monkeypatch)
    for name in BLENDS:
        open_blend(name)
        assert not astray(observing.measures(), recorded(name)["measures"], 1e-5, share=1e-4)
        observing.change_factors()
        assert not astray(observing.poses(), recorded(name)["rescaled"], KEYED)
    assert set(moved) == {"links", "auxiliary", "discrete"}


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


def test_clear_bake_removes_the_stored_motion():
    open_blend("imports")
    api.clear_bake()
    assert not bpy.data.texts


@pytest.mark.parametrize("name", EXPORTS)
def test_a_mechanism_file_keeps_its_keys_and_gives_the_same_motion(name):
    path = FOLDER / f"{name}.json"
    assert mechanism_to_json(read_mechanism(path)) == json.loads(path.read_text("utf-8"))
    assert not astray(observing.simulated(name), recorded(name)["simulated"], SIMULATED)
