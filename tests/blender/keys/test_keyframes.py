"""Keys in bulk are what Blender shows one by one, both through its memory and without that."""

import numpy as np
import pytest

from support.scenes import box, key, world
from trunnion.scene.animation.bezier import bezier_points, set_points
from trunnion.scene.host import curves, keyframes


@pytest.fixture(params=[keyframes.IS_LAYOUT_KNOWN, False], autouse=True)
def either_way(request, monkeypatch):
    monkeypatch.setattr(keyframes, "IS_LAYOUT_KNOWN", request.param)


def keyed_box():
    part = box()
    key(part, "location", {1: (0, 0, 0), 4: (1, 0, 0), 9: (-2, 0, 0)})
    return part, curves.active_curves(part)[0]


def test_reading_gives_each_keys_own_properties():
    _, curve = keyed_box()
    keys = curve.keyframe_points
    keys[1].interpolation, keys[2].handle_left_type = "CONSTANT", "VECTOR"
    for index, name in enumerate(keyframes.SELECTIONS):
        setattr(keys[index], name, False)

    wanted = [[[*getattr(each, name)] for each in keys] for name in keyframes.POINTS]
    assert keyframes.points(curve).tolist() == wanted
    for name in keyframes.SELECTIONS:
        assert keyframes.settings(curve, name).tolist() == [getattr(each, name) for each in keys]
    for name in keyframes.CHOICES:
        items = keys[0].bl_rna.properties[name].enum_items
        wanted = [items[getattr(each, name)].value for each in keys]
        assert keyframes.settings(curve, name).tolist() == wanted


@pytest.mark.parametrize("count", [2, 3, 50])
def test_written_keys_play_and_are_otherwise_as_new(count):
    (part, curve), frames = keyed_box(), np.linspace(1, 9, count)
    new = curves.active_curves(part)[1].keyframe_points[0]

    set_points(curve, bezier_points(frames, frames**3 / 100, 3 * frames**2 / 100))
    curve.update()  # which would move automatic handles

    assert world(part, 3.3)[0, 3] == pytest.approx(3.3**3 / 100, abs=1e-5)
    for each in curve.keyframe_points:
        assert each.interpolation == "BEZIER"
        assert each.handle_left_type == each.handle_right_type == "FREE"
        assert not any(getattr(each, name) for name in keyframes.SELECTIONS)
        assert (each.type, each.easing) == (new.type, new.easing)


def test_a_curve_of_samples_has_no_keys_to_read():
    _, curve = keyed_box()
    curve.convert_to_samples(1, 9)
    assert keyframes.points(curve).shape == (3, 0, 2)
    assert not len(keyframes.settings(curve, "interpolation"))
