"""Whatever is made or measured is the same wherever the playhead stands."""

import bpy
import numpy as np
import pytest

from support.modelling import vertices
from support.scenes import box, go_to, key, linked
from trunnion import api


def made_on(frame, held):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_end = 7
    load = box("Load", (0.2, 0.2, 0.2), (0, 0, 0.3))
    carrier = linked("Carrier")
    key(carrier, "location", {1: (0, 0, 0), 7: (0, 0, 3)})
    if held == "by a keyed parent":
        load.parent = carrier
    elif held == "by a constrained parent":
        load.parent = linked("Follower")
        load.parent.constraints.new("COPY_LOCATION").target = carrier
    else:
        key(load, "location", {1: (0, 0, 0.3), 7: (0, 0, 3)})
    go_to(1)
    api.add_body(load, mass=1)
    api.add_joint("prismatic", None, load, point=(0, 0, 0.3))
    spring = api.add_spring(None, load, point_a=(0, 0, 0), point_b=(0, 0, 0.3), stiffness=300.0)
    hanger = api.add_spring(load, None, point_a=(0, 0, 0.3), point_b=(0, 0, 1), stiffness=1.0)
    mount = api.add_bushing(None, load, point=(0.2, 0, 0.3), stiffness=(10, 10, 10))
    blob = box("Blob", location=(3, 0, 0))
    blob.shape_key_add()
    swell = blob.shape_key_add()
    swell.data[0].co *= 5
    key(swell, "value", {1: 0.0, 12: 1.0})
    key(blob, "location", {1: (3, 0, 0), 12: (3, 0, 0.001)})
    key(blob, "scale", {1: (1, 1, 1), 12: (2, 3, 1)})
    api.bake()
    steps = [
        lambda: api.add_scaling(load, translation=3),
        api.apply_scaling,
        lambda: api.add_coil_mesh(spring),
        lambda: api.add_coil_mesh(hanger),
        lambda: api.add_ram_mesh(spring),
        lambda: api.add_rubber_mesh(mount),
        lambda: api.add_scaling(blob, type="ABSOLUTE", coordinate=load),
        lambda: api.auto_factor(blob),
        lambda: api.make_trail(load, blob),
        lambda: setattr(scene.trunnion_scaling, "ghost", True),
    ]
    for step in steps:
        go_to(frame)
        step()
    found = {"velocity": api.measure("VELOCITY", scene.objects["Spring Coil"], load, blob)}
    for at in (1, 5):
        go_to(at)
        for each in scene.objects:
            shape = vertices(each) if each.type == "MESH" else np.array(each.matrix_world)
            found[each.name, at] = shape
    return found


@pytest.mark.parametrize("held", ["by a keyed parent", "by a constrained parent", "by its keys"])
def test_no_result_depends_on_the_playhead(held):
    first, later = made_on(1, held), made_on(7, held)
    assert first.keys() == later.keys()
    errors = {name: np.abs(first[name] - later[name]).max() for name in first}
    assert not {name: error for name, error in errors.items() if error > 1e-5}
    assert np.ptp(later["Spring Coil Ghost", 1][:, 2]) == pytest.approx(0.3, abs=1e-4)
    true_drop = 0.3 - later["Load Ghost", 5][:, 2].mean()
    assert np.ptp(later["Spring Coil Ghost", 5][:, 2]) == pytest.approx(0.3 - true_drop, abs=1e-4)
    assert true_drop > 0.01
    hanging = later["Spring.001 Coil Ghost", 5][:, 2]
    assert np.ptp(hanging) == pytest.approx(0.7 + true_drop, abs=1e-4)
