"""Chains, belts and ropes as they are seen."""

import bpy
import numpy as np
import pytest

from support.runs import (
    PITCH,
    depsgraph_at,
    disc,
    hinge_of,
    length_of,
    line_at,
    links_at,
    pitches,
    seat_misses,
    toothed,
)
from support.scenes import box, key, linked, select, world
from trunnion import TrunnionError, api


def sprockets():
    return toothed("Ring", 44, (0.0, 0.3), 0.05), toothed("Cog", 11, (-0.43, 0.3), 0.3)


def assert_meshed(chain, ring, cog, frames):
    for frame in frames:
        links = links_at(chain, frame)
        assert pitches(links) == pytest.approx(PITCH, rel=1e-3)
        assert max(*seat_misses(links, ring, 44, 0.05), *seat_misses(links, cog, 11, 0.3)) < 0.05


def test_a_chain_keeps_its_pitch_and_its_seats_through_a_hundred_turns_and_edits(scene, tmp_path):
    ring, cog = sprockets()
    link = box("Link", (1.8 * PITCH, 0.7 * PITCH, 0.8 * PITCH))
    select(link, cog, ring)
    bpy.ops.trunnion.add_chain()
    chain = bpy.context.object
    assert [row.teeth for row in chain.trunnion_chain.wheels] == [44, 11]
    assert chain.trunnion_chain.link == link and link.hide_render
    api.set_drive(hinge_of(ring), speed=200 * np.pi * 24 / 249)
    api.set_effort(hinge_of(cog), 1.0)
    assert not api.bake()
    assert np.ptp(api.measure("COORDINATE", hinge_of(cog))) == pytest.approx(800 * np.pi)
    assert api.measure("REPORT", chain) == pytest.approx(2 * np.pi / (11 * PITCH), rel=1e-3)
    assert_meshed(chain, ring, cog, (1, 77.3, 249.6))
    moves = links_at(chain, 200.1)[:, :3, 3] - links_at(chain, 200.09)[:, :3, 3]
    assert np.linalg.norm(moves, axis=1) == pytest.approx(44 * PITCH / 249, rel=0.05)

    scene.trunnion_scaling.time_scale, cog.name = 0.3, "Sprocket"
    api.apply_scaling()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "chain.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "chain.blend"))
    chain, ring, cog = (bpy.data.objects[each] for each in ("Chain", "Ring", "Sprocket"))
    assert not api.is_outdated()
    assert_meshed(chain, ring, cog, [150.4])

    api.clear_bake()
    assert not any(each.animation_data for each in bpy.data.objects)
    count = len(links_at(chain, 1))
    cog.location.x -= 10 * PITCH
    assert len(links_at(chain, 1)) == pytest.approx(count + 20, abs=2)
    bpy.data.batch_remove([hinge_of(cog), cog])
    with pytest.raises(TrunnionError, match="'Chain': 'Cog' is no longer in the scene"):
        api.bake()


def test_what_cannot_be_wrapped_is_refused_and_leaves_the_scene_alone(scene):
    ring, cog = sprockets()
    large, bar = toothed("Large", 11, (0.4, 0.3)), box("Bar", (1.0, 0.1, 0.2))
    large.scale, hub = (2, 2, 2), disc("Hub", 0.02, (0.0, 0.3))
    before = set(bpy.data.objects)
    for wheels, options, words in (
        ([ring, large], {}, "nothing fits both"),
        ([ring, bar], {}, "'Bar' is not a round wheel"),
        ([ring, hub], {}, "no way round"),
        ([ring, cog], {"teeth": [44]}, "a value for each"),
        ([ring, cog], {"links": 20}, "too few"),
    ):
        with pytest.raises(TrunnionError, match=words):
            api.add_chain(wheels, **options)
    assert set(bpy.data.objects) == before and not ring.trunnion_role


def test_a_belt_goes_behind_an_idler_and_travels_with_its_texture(scene):
    scene.frame_end = 10
    a, b, idler = (
        disc("A", 0.06, (0, 0)),
        disc("B", 0.03, (-0.4, 0)),
        disc("Idler", 0.02, (-0.2, 0.05)),
    )
    belt = api.add_belt([a, b, idler])
    api.set_drive(hinge_of(a), speed=1.0)
    api.bake()
    speeds = [api.measure("SPEED", hinge_of(each))[5] for each in (b, idler)]
    assert speeds == pytest.approx([2.0, -3.0], rel=1e-4)
    moves, places = [], []
    for frame in (3, 4):
        moves.append(line_at(belt, frame, 4))
        mesh = belt.evaluated_get(depsgraph_at(frame)).data
        places.append([each.uv[:] for each in mesh.uv_layers["UVMap"].data])
    assert np.linalg.norm(moves[1] - moves[0], axis=1) == pytest.approx(0.06 / 24, rel=0.01)
    assert places[0] == places[1] and np.ptp(places[0], axis=0)[0] > 10


def test_a_rope_is_tangent_to_the_drums_of_a_luffing_crane_and_keeps_its_length(scene):
    scene.frame_end = 49
    boom, load = box("Boom", (3.0, 0.1, 0.1), (1.5, 0, 1)), box("Load", (0.3,) * 3, (3.2, 0, -1))
    drum, sheave = disc("Drum", 0.3, (-1.0, 1.0), 0.6), disc("Sheave", 0.2, (1.5, 0.0), 0.1)
    sheave.parent = boom
    api.add_body(boom)
    api.set_drive(
        api.add_joint("revolute", None, boom, point=(0, 0, 1), axis=(0, -1, 0)), speed=0.4
    )
    select(load, sheave, drum)
    bpy.ops.trunnion.add_rope()
    rope = bpy.context.object
    api.set_drive(hinge_of(drum), speed=1.0)
    assert not api.bake()
    lengths = []
    for frame in (1, 20.5, 49):
        line = line_at(rope, frame)
        lengths.append(length_of(line))
        assert line[-1] == pytest.approx(world(load)[:3, 3], abs=1e-5)
        steps = np.diff(line[:, ::2] @ [1, 1j])
        assert np.abs(np.angle(steps[1:] / steps[:-1])).max() < 0.14  # no kink where it leaves one
        for wheel, radius in ((drum, 0.3), (sheave, 0.2)):
            apart = np.linalg.norm((line - world(wheel)[:3, 3])[:, ::2], axis=1)
            assert apart.min() == pytest.approx(radius, rel=1e-3)
    assert lengths == pytest.approx([lengths[0]] * 3, rel=3e-4)


def test_a_hose_hangs_in_a_catenary_keeps_its_length_and_comes_back_from_a_file(scene, tmp_path):
    scene.frame_end = 10
    cart = box("Cart", (0.1,) * 3, (1, 0, 0))
    hose = api.add_rope([linked("Tap", None, (-1, 0, 0)), cart], slack=2 * np.sinh(1) - 2)
    key(cart, "location", {1: (1, 0, 0), 10: (0, 0.5, -1)})
    assert length_of(line_at(hose, 10)) == pytest.approx(2 * np.sinh(1), rel=1e-3)
    api.export_mechanism(tmp_path / "hose.json")
    api.remove_run(hose)
    assert not any(each.name.startswith("Rope") for each in bpy.data.objects)
    api.import_mechanism(tmp_path / "hose.json")
    x, _, z = line_at(scene.objects["Rope"], 1).T
    assert z == pytest.approx(np.cosh(x) - np.cosh(1), abs=1e-4)


@pytest.mark.parametrize("format", ["gltf", "fbx"])
def test_an_exported_chain_keeps_its_motion(scene, tmp_path, format):
    scene.frame_end = 4
    a, b = toothed("A", 8, (0.0, 0.0)), toothed("B", 8, (0.05, 0.0))
    key(a, "rotation_euler", {1: 0.0, 4: 1.1}, index=1)
    chain = api.add_chain([a, b])
    api.bake()
    pins = links_at(chain, 4)[:, :3, 3]
    before = set(bpy.data.objects), set(scene.objects), len(bpy.data.actions), chain.name
    api.export_clip(path := tmp_path / f"clip.{format.replace('gltf', 'glb')}")
    assert before == (set(bpy.data.objects), set(scene.objects), len(bpy.data.actions), chain.name)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    options = {"anim_offset": 0} if format == "fbx" else {}
    getattr(bpy.ops.import_scene, format)(filepath=str(path), **options)
    shown = bpy.data.objects["Chain"].evaluated_get(depsgraph_at(4))
    for number in (1, 2, len(pins) - 1):
        group = shown.vertex_groups[f"Chain {number}"].index
        own = [shown.matrix_world @ v.co for v in shown.data.vertices if v.groups[0].group == group]
        middle = np.unique(np.round(own, 6), axis=0).mean(axis=0)
        assert middle == pytest.approx(pins[number - 1 : number + 1].mean(axis=0), abs=0.05 * PITCH)


def test_a_chain_on_keyed_wheels_follows_an_edit_of_their_keys(scene):
    scene.frame_end = 10
    ring, cog = sprockets()
    chain = api.add_chain([ring, cog], link=box("Link", (1.8 * PITCH, 0.7 * PITCH, 0.8 * PITCH)))
    for each in (ring, cog):
        bpy.data.objects.remove(hinge_of(each))
        api.remove_body(each)
    pins = []
    for turns in (1, 2):
        key(ring, "rotation_euler", {1: 0.0, 10: 2 * np.pi * turns}, index=1)
        scene.trunnion_scaling.strength = 0.1 * turns  # which writes the keys again
        pins.append(links_at(chain, 10)[:, :3, 3])
    moved = np.linalg.norm(pins[0] - pins[1][0], axis=1).argmin()
    assert 44 in (moved, len(pins[0]) - moved)
