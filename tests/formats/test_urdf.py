import math

import numpy as np
import pytest

from support.robots import TRIANGLE, collada, joint, link, urdf, visual, written
from trunnion import TrunnionError
from trunnion.formats.urdf.collada import read_collada
from trunnion.formats.urdf.locating import locate
from trunnion.formats.urdf.robot import read_robot
from trunnion.solver.analysis.inverse import inverse_dynamics
from trunnion.solver.multibody.joints import Limit

QUARTER = math.pi / 2
BASE, ARM = link("base", 2), link("arm", 1, "0.5 0 0")
HINGE = joint("j", "continuous", "base", "arm")
VERTEX = '<input semantic="VERTEX" source="#v" offset="0"/>'


def test_rpy_turns_about_fixed_x_then_y_then_z_and_the_axis_defaults_to_x(tmp_path):
    turned = joint("j", "continuous", "base", "arm", "1 2 3", f"{QUARTER} 0 {QUARTER}")
    robot = read_robot(urdf(tmp_path, BASE, link("arm", 1, "0 1 0"), turned))
    assert robot.mechanism.joints[1].axis == pytest.approx((0, 1, 0))
    assert robot.mechanism.bodies[1].com == pytest.approx((1, 2, 4))


def test_inertia_is_given_in_the_inertial_frame(tmp_path):
    tilted = link("base", 1, moments=(2, 3, 4), rpy=f"0 0 {QUARTER / 2}")
    inertia = read_robot(urdf(tmp_path, tilted)).mechanism.bodies[0].inertia
    np.testing.assert_allclose(inertia, [[2.5, -0.5, 0], [-0.5, 2.5, 0], [0, 0, 4]], atol=1e-12)


def test_gravity_torques_of_a_two_link_arm_listed_in_any_order(tmp_path):
    path = urdf(
        tmp_path,
        joint("elbow", "continuous", "arm", "hand", "1 0 0", axis="0 -2 0"),
        link("hand", 3, "0.25 0 0"),
        joint("shoulder", "continuous", "ground", "arm", axis="0 -1 0"),
        ARM,
        link("ground"),
    )
    loads = inverse_dynamics(read_robot(path).mechanism, {"shoulder": 0.3, "elbow": 0.5})
    elbow = 9.81 * 3 * 0.25 * math.cos(0.8)
    shoulder = elbow + 9.81 * (0.5 + 3) * math.cos(0.3)
    assert loads.efforts == pytest.approx({"shoulder": shoulder, "elbow": elbow})


@pytest.mark.parametrize(
    ("kind", "given", "limit", "start"),
    [
        ("revolute", 'lower="-1" upper="2"', Limit(-1, 2), None),
        ("prismatic", 'upper="2"', Limit(0, 2), None),
        ("revolute", 'lower="-3" upper="-0.1"', Limit(-3, -0.1), -0.1),
        ("revolute", 'lower="-inf" upper="1e16"', None, None),
        ("continuous", 'lower="-1" upper="2"', None, None),
    ],
)
def test_limits(tmp_path, kind, given, limit, start):
    inner = f'<limit {given} effort="1" velocity="1"/>'
    robot = read_robot(urdf(tmp_path, BASE, ARM, joint("j", kind, "base", "arm", inner=inner)))
    found = robot.mechanism.joints[1].coordinate("travel" if kind == "prismatic" else "angle")
    assert (found.limit, found.position) == (limit, start)


def test_only_links_that_could_not_move_get_the_default_mass(tmp_path):
    elements = [link("sensor"), link("between"), link("tip"), BASE, ARM]
    elements += [joint("a", "fixed", "base", "sensor"), joint("b", "continuous", "base", "between")]
    elements += [joint("c", "prismatic", "between", "arm"), joint("d", "continuous", "arm", "tip")]
    robot = read_robot(urdf(tmp_path, *elements))
    masses = {body.name: body.mass for body in robot.mechanism.bodies}
    assert masses == {"base": 2, "sensor": 0, "between": 0, "arm": 1, "tip": 0.002}
    assert "Links with no mass count as balls of 0.002 kg: 'tip'" in robot.notes


def test_a_robot_with_no_mass_at_all_gets_a_kilogram_a_link(tmp_path):
    robot = read_robot(urdf(tmp_path, link("base"), link("arm"), HINGE), fixed_root=False)
    assert [body.mass for body in robot.mechanism.bodies] == [1, 1]


def test_a_material_is_found_by_name_in_another_link(tmp_path):
    ball = '<sphere radius="1"/>'
    red = link("arm", inner=visual(ball, '<material name="r"><color rgba="1 0 0 1"/></material>'))
    base = link("base", inner=visual(ball, '<material name="r"/>'))
    robot = read_robot(urdf(tmp_path, base, red, HINGE))
    assert robot.links[0].visuals[0].material.colour == (1, 0, 0, 1)


@pytest.mark.parametrize(
    ("elements", "message"),
    [
        ([BASE, ARM], "one root.*'base' and 'arm'"),
        ([BASE, BASE], "line 3: there are two links named 'base'"),
        ([BASE, ARM, HINGE.replace('"arm"', '"Arm"')], "line 4: .*Did you mean 'arm'"),
        ([BASE, ARM, HINGE, HINGE.replace('"j"', '"k"')], "line 5: .*cannot close a loop"),
        ([BASE, ARM, HINGE, joint("k", "fixed", "arm", "base")], "in a circle"),
        ([BASE, ARM, joint("j", "hinge", "base", "arm")], "no joint type 'hinge'"),
        ([BASE, ARM, joint("j", "planar", "base", "arm", axis="0 0 0")], "axis of joint 'j'"),
        ([BASE, ARM, joint("j", "continuous", "base", "arm", inner='<mimic joint="j"/>')], "mimic"),
        ([link("base", "1,5")], "line 2: .*use decimal points"),
        ([link("base", "nan")], "must be a number, not 'nan'"),
        ([link("base", -1)], "negative"),
        ([link("base", 1, "0 0")], "must be 3 numbers"),
        ([link("base", "${m}")], "xacro file.*`xacro bot.urdf -o bot_expanded.urdf`"),
        (['<xacro:include filename="a"/>'], "line 2: this is a xacro file"),
        (["<link>"], "line 3: this is not valid XML"),
        (["<a>" * 1000], "nest too deeply"),
        ([], "has 0 links"),
    ],
)
def test_faults_are_named(tmp_path, elements, message):
    with pytest.raises(TrunnionError, match=f"^bot.urdf.*{message}"):
        read_robot(urdf(tmp_path, *elements))


@pytest.mark.parametrize("read", [read_robot, read_collada])
def test_entities_and_huge_files_are_refused(tmp_path, read):
    path = written(tmp_path / "a.xml", '\n<!DOCTYPE a [<!ENTITY b "c">]><robot>&b;</robot>')
    with pytest.raises(TrunnionError, match="line 2: XML entity definitions are not allowed"):
        read(path)
    with path.open("wb") as file:
        file.truncate(1 << 29)
    with pytest.raises(TrunnionError, match="larger than the limit"):
        read(path)


@pytest.mark.parametrize(
    ("filename", "place"),
    [
        ("package://bot/meshes/a.stl", "ws/bot/meshes/a.stl"),
        ("package://parts/meshes/a.stl", "ws/parts/meshes/a.stl"),
        ("package://renamed/meshes/a.stl", "ws/bot/meshes/a.stl"),
        ("package://far/b.stl", "given/far/b.stl"),
        ("package://installed/c.stl", "ros/share/installed/c.stl"),
        ("file://$(find parts)/meshes/a.stl", "ws/parts/meshes/a.stl"),
        ("..\\Meshes\\A.STL", "ws/bot/meshes/a.stl"),
        ("file:///home/author/meshes/a%20b.stl", "ws/bot/meshes/a b.stl"),
    ],
)
def test_meshes_are_found(tmp_path, monkeypatch, filename, place):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "ros"))
    for each in (place, "ws/bot/meshes/a.stl", "ws/bot/urdf/bot.urdf"):
        written(tmp_path / each, "")
    found = locate(filename, tmp_path / "ws/bot/urdf/bot.urdf", tmp_path / "given")
    assert found.samefile(tmp_path / place)


def test_collada_applies_its_nodes_and_its_unit(tmp_path):
    node = "<translate>10 0 0</translate><rotate>0 0 1 90</rotate><scale>2 2 2</scale>"
    (surface,) = read_collada(written(tmp_path / "a.dae", collada(node, unit=0.01)))
    expected = 0.01 * (2 * TRIANGLE[:, [1, 0, 2]] * [-1, 1, 1] + [10, 0, 0])
    np.testing.assert_allclose(surface.vertices[surface.corners], expected, atol=1e-15)
    assert surface.material.colour == (0, 0.5, 1, 1)


@pytest.mark.parametrize(
    ("tag", "inner", "corners", "sizes"),
    [
        ("polylist", "<vcount>4</vcount><p>0 1 3 2</p>", [0, 1, 3, 2], [4]),
        ("polygons", "<p>0 1 2</p><p>0 1 3 2</p>", [0, 1, 2, 0, 1, 3, 2], [3, 4]),
        ("tristrips", "<p>0 1 2 3</p>", [0, 1, 2, 1, 3, 2], [3, 3]),
        ("trifans", "<p>0 1 3 2</p>", [0, 1, 3, 0, 3, 2], [3, 3]),
    ],
)
def test_collada_faces(tmp_path, tag, inner, corners, sizes):
    text = collada(primitive=f"<{tag}>{VERTEX}{inner}</{tag}>")
    (surface,) = read_collada(written(tmp_path / "a.dae", text))
    assert (surface.corners.tolist(), surface.sizes.tolist()) == (corners, sizes)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"primitive": f"<triangles>{VERTEX}<p>0 1 9</p></triangles>"}, "past the end"),
        ({"primitive": f"<triangles>{VERTEX}<p>0 1</p></triangles>"}, "do not fit"),
        ({"more": '<instance_node url="#top"/>'}, "nodes hold each other"),
        ({"more": '<instance_node url="#gone"/>'}, "no <node> with the id 'gone'"),
    ],
)
def test_damaged_collada_is_refused(tmp_path, given, message):
    with pytest.raises(TrunnionError, match=f"a.dae, line .*{message}"):
        read_collada(written(tmp_path / "a.dae", collada(**given)))
