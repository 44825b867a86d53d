"""The list of measures, and what is made of it: plots, trails, arrows, properties and files."""

import subprocess
import sys
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from support.scenes import box, go_to, key, linked, seconds, select, snapshot, world
from support.tables import read_columns
from trunnion import TrunnionError, api
from trunnion.scene.measures.plots.layout import LIGHT, Box, Curve, Line, Plot, Text, lay_out
from trunnion.scene.measures.results import plot_of
from trunnion.scene.overlay.measures import lines_in_space
from trunnion.scene.session import measures as live

SPEED = 2 * np.pi


@pytest.fixture
def wheel(scene):
    """One turn in the scene's one second, with a mark 2 m from the axle."""
    scene.frame_end = 25
    body, mark = box("Wheel"), linked("Mark", location=(2, 0, 0))
    mark.parent = body
    api.add_body(body)
    axle = api.add_joint("revolute", None, body, point=(0, 0, 0))
    api.set_drive(axle, speed=SPEED)
    api.bake()
    return SimpleNamespace(body=body, mark=mark, axle=axle)


def laid_out(scene):
    return lay_out(
        plot_of(scene, live.refresh(scene)), (800, 450), LIGHT, lambda text: 7 * len(text)
    )


def curve_lines(drawing, index):
    shapes = [each for each in drawing.shapes if isinstance(each, Line) and len(each.points) > 3]
    return [each for each in shapes if each.color[:3] == LIGHT.color(index)[:3]]


def test_the_button_lists_a_measure_with_its_statistics(scene, wheel):
    select(wheel.mark)
    bpy.ops.trunnion.add_measure(quantity="POSITION")
    api.add_measure("SPEED", wheel.axle)
    position, speed = live.refresh(scene).entries
    assert position.statistics[0] == pytest.approx([-2, 2, np.sqrt(2)], abs=1e-3)
    assert speed.series.unit == "deg/s" and speed.statistics[0] == pytest.approx(360)
    texts = {each.text for each in laid_out(scene).shapes if isinstance(each, Text)}
    assert {"Mark Position x", "Hinge Joint Speed", "m", "deg/s", "Time (s)", "0.5"} <= texts
    bpy.ops.trunnion.remove_measure()
    bpy.data.objects.remove(wheel.mark)
    assert [each.problem for each in live.refresh(scene).entries] == [
        "'Mark' is no longer in the scene"
    ]


def test_one_component_against_another_is_a_circle_with_the_cursor_on_it(scene, wheel):
    entry = api.add_measure("POSITION", wheel.mark)
    entry.across, entry.columns[2], entry.columns[3] = True, False, False
    drawing = laid_out(scene)
    (x, (y,)), (line,) = (drawing.x, drawing.graphs), curve_lines(drawing, 0)
    values = [
        np.interp(pixels, (each.start, each.stop), (each.low, each.high))
        for pixels, each in zip(line.points.T, (x, y), strict=True)
    ]
    assert np.hypot(*values) == pytest.approx(2, abs=1e-4)
    scene.trunnion_scaling.time_scale = 0.5
    dot = drawing.cursor(live.refresh(scene).true_time(13))[-1]
    assert isinstance(dot, Box)
    assert np.add(dot.low, dot.high) / 2 == pytest.approx(np.array([x(0.0), y(2.0)]), abs=0.1)


def test_the_previous_bake_is_kept_for_comparison(scene, wheel):
    entry = api.add_measure("COORDINATE", wheel.axle)
    api.set_drive(wheel.axle, speed=SPEED / 2)
    api.bake()
    api.set_drive(wheel.axle, speed="unknown")
    with pytest.raises(TrunnionError):
        api.bake()
    (result,) = live.refresh(scene).entries
    assert (result.previous.values[-1], result.series.values[-1]) == pytest.approx((360, 180))
    assert len(curve_lines(laid_out(scene), 0)) == 2
    entry.quantity = "SPEED"
    assert live.refresh(scene).entries[0].previous is None


@pytest.mark.parametrize("values", [[0, 0], [5, 5], [1e-14, 3e-14], [-1e9, 2e9], [1000, 1000.02]])
@pytest.mark.parametrize("size", [(800, 450), (60, 20)])
def test_any_range_gets_distinct_ticks(values, size):
    curve = Curve("a", "m", (np.array([0.0, 1.0]), np.array(values, dtype=float)))
    (y,) = lay_out(Plot((curve,)), size, LIGHT, len).graphs
    ticks = y.ticks(36)
    assert len(set(ticks.values())) == len(ticks) >= 1 and y.low < values[0] <= values[1] < y.high


def test_a_saved_plot_has_its_curve_where_the_layout_put_it(scene, wheel, tmp_path):
    api.add_measure("COORDINATE", wheel.axle)
    before = snapshot()
    bpy.ops.trunnion.save_plot(filepath=str(tmp_path / "plot.png"), size=(800, 450))
    assert snapshot() == before and not bpy.data.images and not bpy.data.curves
    pixels = np.array(bpy.data.images.load(str(tmp_path / "plot.png")).pixels).reshape(450, 800, 4)
    rows, columns = np.nonzero(pixels[:400, :, 0] - pixels[:400, :, 2] > 0.4)
    assert np.corrcoef(rows, columns)[0, 1] > 0.999 and np.ptp(columns) > 600
    assert (pixels[:30, :, :3].max(axis=2) < 0.5).sum() > 20  # the axis has its title
    with pytest.raises(TrunnionError, match="a folder that exists"):
        api.save_plot(tmp_path / "missing" / "plot.png")


def test_trails_and_arrows_are_where_the_motion_is(scene, wheel):
    entry = api.add_measure("VELOCITY", wheel.mark)
    entry.trail = entry.arrow = True
    go_to(7)
    view = SimpleNamespace(view_matrix=Matrix.Identity(4))
    lines = lines_in_space(scene, live.refresh(scene), Vector((0, 0, 0, 0.01)), view)
    trail, shaft, _ = (points for points, _ in lines)
    assert np.linalg.norm(trail, axis=1) == pytest.approx(2, abs=1e-5)
    assert shaft == pytest.approx(np.array([(0, 2, 0), (-1.5, 2, 0)]), abs=1e-3)


def test_an_element_report_is_a_vector_with_its_unit(scene, wheel):
    push = api.add_force(wheel.body, point=(0, 0, 0), force=(3, 0, 4), axes=wheel.body)
    api.bake()
    entry = api.add_measure("REPORT", push, reference=wheel.body)
    entry.arrow = True
    (result,) = live.refresh(scene).entries
    assert (entry.label, result.series.unit) == ("Force force", "N")
    assert result.series.values[9] == pytest.approx([3, 0, 4, 5], abs=1e-4)
    assert result.arrows[len(result.arrows) // 2] == pytest.approx([-0.6, 0, 0.8], abs=1e-4)


def test_a_trail_curve_rides_on_its_reference(scene, wheel):
    wheel.body.scale = 3, 3, 3
    post = linked("Post", location=(0, 1, 0))
    api.bake()
    trail = api.make_trail(post, wheel.body)
    points = trail.data.splines[0].points
    for frame in (1, 7, 19):
        point = points[(frame - 1) * (len(points) - 1) // 24].co
        assert (world(trail, frame) @ point)[:3] == pytest.approx([0, 1, 0], abs=1e-3)
    assert trail.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().polygons


def test_a_baked_measure_drives_an_object(scene, wheel):
    entry = api.add_measure("VELOCITY", wheel.mark, name='The "tip"')
    api.bake_measure(entry)
    path = api.bake_measure(entry)
    needle = linked("Needle")
    driver = needle.driver_add("location", 2).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, f"{path}[1]"
    for frame in (1, 4.3, 20):
        expected = 2 * SPEED * np.cos(SPEED * seconds(frame))
        assert world(needle, frame)[2, 3] == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize(
    ("options", "velocity", "yaw"),
    [
        ({}, (1, 2, 3), 0.5),
        ({"axes": "SAE"}, (1, -2, -3), -0.5),
        ({"axes": "SAE", "forward": "-Y"}, (-2, -1, -3), -0.5),
    ],
)
def test_csv_has_units_and_a_choice_of_axes(scene, tmp_path, options, velocity, yaw):
    scene.frame_end = 25
    car = linked("=Car")
    key(car, "location", {1: (0, 0, 0), 25: (1, 2, 3)}, "LINEAR")
    car.rotation_euler.z = 0.5
    for quantity in ("VELOCITY", "ZYX", "ZYX"):
        api.add_measure(quantity, car)
    bpy.ops.trunnion.export_measures(filepath=str(tmp_path / "out.csv"), rate=10, **options)
    assert (tmp_path / "out.csv").read_text().startswith("time (s),'=Car Velocity x (m/s),")
    columns = np.array(list(read_columns(tmp_path / "out.csv").values()))
    assert columns.shape == (11, 11) and columns[0] == pytest.approx(np.linspace(0, 1, 11))
    assert columns[1:8, 4] == pytest.approx([*velocity, np.sqrt(14), yaw, 0, 0], abs=1e-4)


def test_the_command_bakes_and_exports(scene, wheel, tmp_path):
    api.add_measure("SPEED", wheel.axle, name="Axle")
    api.clear_bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wheel.blend"))
    words = "measure wheel.blend --out w.csv --plot w.png --rate 4 --add velocity Mark"
    subprocess.run([sys.executable, "-m", "trunnion.cli", *words.split()], cwd=tmp_path, check=True)
    columns = read_columns(tmp_path / "w.csv")
    assert columns["Axle (rad/s)"] == pytest.approx([SPEED] * 5)
    assert columns["Mark Velocity magnitude (m/s)"] == pytest.approx([2 * SPEED] * 5)
    assert (tmp_path / "w.png").read_bytes().startswith(b"\x89PNG")
