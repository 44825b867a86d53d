import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support.robots import joint, link, urdf
from support.scenes import box, key, pendulum, seconds, snapshot, world
from support.tables import read_columns
from trunnion import TrunnionError, api
from trunnion.formats.table_file import write_columns
from trunnion.scene.rig.reading import read_rig
from trunnion.scene.session import status

UNEVEN = np.sort(np.append([0, 1], np.random.default_rng(1).uniform(0, 1, 120)))
FRAMES = [1, 4, 9.5, 17, 25]


def csv(folder, columns, times=UNEVEN):
    path = folder / "Take.csv"
    write_columns(
        {"time": times} | {name: value + 0 * times for name, value in columns.items()}, path
    )
    return path


def turn(axis, angle):
    return np.array(Matrix.Rotation(angle, 3, axis))


def test_uneven_rows_become_keys_that_can_be_measured_and_scaled(scene, tmp_path):
    cube = box("Car Body.001")
    path = csv(tmp_path, {"Car Body.001_Z [mm]": 10 * np.sin(6 * UNEVEN), "note": 1})
    assert api.import_motion(path) == ["Columns that are no pose or joint are left out: 'note'"]
    assert scene.frame_end == 25
    t = seconds(range(1, 26))
    velocity = np.array(api.measure("VELOCITY", cube))
    np.testing.assert_allclose(velocity[:, 2], 0.06 * np.cos(6 * t), atol=3e-4)
    api.add_scaling(cube, translation=20)
    api.apply_scaling()
    assert world(cube, 9.5)[2, 3] == pytest.approx(0.2 * math.sin(6 * seconds(9.5)), abs=1e-4)
    api.import_motion(csv(tmp_path, {"Car Body.001.z\uff08cm\uff09": UNEVEN}))  # under the scaling
    assert world(cube, 25)[2, 3] == pytest.approx(0.2, abs=1e-4)


@pytest.mark.parametrize(
    ("convention", "words", "expected"),
    [
        ("YAW_PITCH_ROLL", "yaw pitch roll", turn("Z", 0.3) @ turn("Y", 0.5) @ turn("X", 0.7)),
        ("YAW_PITCH_ROLL", "psi theta phi", turn("Z", 0.3) @ turn("X", 0.5) @ turn("Z", 0.7)),
        ("ZXZ", "r1 r2 r3", turn("Z", 0.3) @ turn("X", 0.5) @ turn("Z", 0.7)),
        ("EULER_ZXY", "rx ry rz", np.array(Euler((0.3, 0.5, 0.7), "ZXY").to_matrix())),
        ("EULER_ZXY", "r1 r2 r3", turn("Y", 0.7) @ turn("X", 0.5) @ turn("Z", 0.3)),
    ],
)
def test_angle_conventions(tmp_path, convention, words, expected):
    columns = dict(zip(words.split(), np.degrees([0.3, 0.5, 0.7]), strict=True))
    api.import_motion(csv(tmp_path, columns), convention=convention, angle_unit="deg")
    np.testing.assert_allclose(world(bpy.data.objects["Take"], 5)[:3, :3], expected, atol=1e-6)


def test_sae_axes_are_forward_right_and_down(scene, tmp_path):
    scene.unit_settings.scale_length = 0.5
    cube = box()
    path = csv(tmp_path, {"x": 1, "y": 2, "z": 3, "pitch": 0.3})
    api.import_motion(path, axes="SAE", forward="-Y", length_unit="ft", target=cube)
    X = world(cube, 5)
    np.testing.assert_allclose(X[:3, 3], 0.6096 * np.array([-2, -1, -3]), atol=1e-6)
    np.testing.assert_allclose(X[:3, :3] @ [0, -1, 0], [0, -np.cos(0.3), np.sin(0.3)], atol=1e-6)


@pytest.mark.parametrize("speed", [20, 600])
def test_wrapped_and_fast_angles_keep_turning(tmp_path, speed):
    cube, times = box(), np.linspace(0, 1, 101)
    yaw = np.angle(np.exp(1j * speed * times)) if speed == 20 else speed * times
    api.import_motion(csv(tmp_path, {"Box.yaw": yaw}, times))
    for frame in FRAMES:
        expected = turn("Z", speed * seconds(frame))
        np.testing.assert_allclose(world(cube, frame)[:3, :3], expected, atol=5e-4)


@pytest.mark.parametrize("convention", ["YAW_PITCH_ROLL", "ZXZ", "QUATERNION", "EULER_YZX"])
def test_poses_round_trip(scene, tmp_path, convention):
    scene.frame_end = 25
    parent, child = box("Parent"), box("Child", location=(1, 0, 0))
    child.parent, child.scale, child.rotation_mode = parent, (-1, 2, 1), "QUATERNION"
    key(parent, "rotation_euler", {1: (0, 0, 0), 25: (1, 3, 7)})
    key(child, "location", {1: (1, 0, 0), 25: (2, 1, 0)})
    before = [world(child, frame) for frame in FRAMES]
    path, form = tmp_path / "a.csv", {"convention": convention, "axes": "SAE"}
    api.export_motion(path, [parent, child], length_unit="in", angle_unit="deg", rate=100, **form)
    for each in (parent, child):
        each.animation_data_clear()
    api.import_motion(path, **form)
    np.testing.assert_allclose([world(child, frame) for frame in FRAMES], before, atol=3e-4)


@pytest.mark.parametrize("content", ["POSES", "JOINTS"])
def test_a_bake_round_trips_through_the_menus(scene, tmp_path, content):
    arm, _ = pendulum()
    path = str(tmp_path / "a.csv")
    with pytest.raises(TrunnionError, match="bake first"):
        api.export_motion(path, joints=content == "JOINTS")
    api.bake()
    before = [world(arm, frame) for frame in FRAMES]
    bpy.ops.trunnion.export_motion(filepath=path, content=content, time_unit="ms", rate=96)
    scene.use_gravity = False
    for _ in range(2):
        assert bpy.ops.trunnion.import_motion(filepath=path) == {"FINISHED"}
        np.testing.assert_allclose([world(arm, frame) for frame in FRAMES], before, atol=2e-4)


def test_a_robot_follows_columns_named_for_its_joints(scene, tmp_path, backend):
    scene.trunnion.backend = backend.upper()
    mimic = '<mimic joint="lift" multiplier="0.5"/>'
    path = urdf(
        tmp_path,
        *(link(name, 2) for name in ("base", "mast", "fork", "plate")),
        joint("lift", "prismatic", "base", "mast", axis="0 0 1"),
        joint("reach", "prismatic", "mast", "fork", inner=mimic),
        joint("spin", "continuous", "fork", "plate", axis="0 0 1"),
    )
    bones = api.import_urdf(path).armature.pose.bones
    columns = {"reach": UNEVEN**2 / 2, "lift": UNEVEN**2, "spin (deg)": 90 * UNEVEN}
    notes = api.import_motion(csv(tmp_path, columns))
    assert notes == ["Joints that follow from the others get no drive: 'Bot/fork'"]
    moved = world(bones["plate"], 13) @ np.linalg.inv(world(bones["plate"], 1))
    np.testing.assert_allclose(moved[:3, 3], (0.125, 0, 0.25), atol=1e-5)
    np.testing.assert_allclose(moved[:3, :3], turn("Z", math.pi / 4), atol=1e-5)
    effort = np.ravel(api.measure("EFFORT", bones["mast"]))
    assert effort[12] == pytest.approx(6 * (9.81 + 2) + 4 * 0.5, rel=1e-2)


def test_of_a_loop_only_one_joint_that_turns_right_round_is_driven(scene, tmp_path):
    scene.frame_end = 25
    crank, rod, piston = (box(name, (0.1, 0.1, 0.1)) for name in ("Crank", "Rod", "Piston"))
    for each in (crank, rod, piston):
        api.add_body(each)
    api.add_joint("prismatic", None, piston, point=(3, 0, 0), axis=(1, 0, 0), name="Bore")
    api.add_joint("revolute", rod, piston, point=(3, 0, 0), name="Little End")
    api.add_joint("revolute", crank, rod, point=(1, 0, 0), name="Big End")
    shaft = api.add_joint("revolute", None, crank, point=(0, 0, 0), name="Shaft")
    api.set_drive(shaft, speed=7)
    api.bake()
    before = [world(piston, frame) for frame in FRAMES]
    api.export_motion(tmp_path / "a.csv", joints=True, rate=96)
    shaft.trunnion_joint.angle.drive = "NONE"
    api.import_motion(tmp_path / "a.csv")
    np.testing.assert_allclose([world(piston, frame) for frame in FRAMES], before, atol=2e-4)
    driven = [each.name for each in scene.objects if each.trunnion_joint.angle.drive != "NONE"]
    assert driven in (["Shaft"], ["Big End"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step,New.x\n0,0\n1,1", "no column headed 'time'"),
        ("time,New.x\n0,0\n2,1\n1,1", "1 s follows 2 s"),
        ("time,New.x\n0,0", "two or more times"),
        ("time,New.x (deg)\n0,0\n1,1", "unit of 'New.x \\(deg\\)'"),
        ("time,New.x,New.x\n0,0,0\n1,1,1", "two columns headed 'New.x'"),
        ("time,New.yaw,New.qw\n0,0,1\n1,1,1", "fit no one convention"),
        ("time,New.qw\n0,1\n1,0", "quaternion of length 0"),
        ("time,New.x,Gone.angle\n0,0,0\n1,1,1", "a joint named 'Gone'"),
        ("time,Pin.travel\n0,0\n1,1", "has no 'travel'"),
        ("time,New.x,Arm.x,Pin\n0,0,0,0\n2,1,1,1", "both poses and joint coordinates"),
        ("time,speed\n0,0\n1,1", "none of 'speed'"),
        ("time,New.x\n0,0\n39990,1", "959,761 frames is too long: the limit is 250,000"),
        ("time,New.x\n0,0\n1e9,1", "Check the unit of time"),
    ],
)
def test_a_refused_file_leaves_the_scene_as_it_was(scene, tmp_path, text, message):
    pendulum()[1].name = "Pin"
    (tmp_path / "a.csv").write_text(text)
    before = snapshot()
    with pytest.raises(TrunnionError, match=message):
        api.import_motion(tmp_path / "a.csv")
    assert snapshot() == before and scene.frame_end == 25


def bounded_rocker():
    """A hinged arm that a rod to a slider lets turn only a little way. Returns its hinge."""
    arm, hinge = pendulum()
    hinge.name, slide = "Pin", box("Slide", location=(1, 0, 0.2))
    api.add_body(slide)
    api.add_joint("prismatic", None, slide, point=(1, 0, 0.2), axis=(1, 0, 0))
    api.add_joint("distance", arm, slide, point=(1, 0, 0), point2=(1.3, 0, 0.2))
    return hinge


@pytest.mark.parametrize("drive", [None, "0.05 * time", [(0, 0), (1, 0.1)]])
@pytest.mark.parametrize("baked", [False, True])
def test_a_file_that_cannot_be_baked_leaves_the_scene_as_it_was(scene, tmp_path, drive, baked):
    hinge, (other, _) = bounded_rocker(), pendulum("Other", 3.0)
    api.set_drive(hinge, **({"position": drive} if drive else {"speed": 0.1}))
    if baked:
        api.bake()
    before, rig = snapshot(), read_rig(scene).mechanism
    poses = [world(other, frame) for frame in FRAMES]
    path = csv(tmp_path, {"Pin": 2 * UNEVEN, "Other.z": UNEVEN, "New.x": 0}, 2 * UNEVEN)

    with pytest.raises(TrunnionError, match=r"Take\.csv: .*dead point") as refusal:
        api.import_motion(path)

    assert "Pin" in refusal.value.items and status.Surveying.of(bpy.context.scene).failure is None
    np.testing.assert_allclose([world(other, frame) for frame in FRAMES], poses, atol=1e-6)
    scene.frame_set(1)
    assert snapshot() == before and read_rig(scene).mechanism == rig and not api.is_outdated()


def test_a_baked_robot_keeps_its_bake_if_a_file_cannot_be_baked(scene, tmp_path, monkeypatch):
    def refuse(*_):
        raise TrunnionError("no")

    scene.frame_end = 25
    path = urdf(
        tmp_path, link("base", 2), link("fork", 2), joint("lift", "prismatic", "base", "fork")
    )
    fork = api.import_urdf(path).armature.pose.bones["fork"]
    api.set_drive(fork, position=[(0, 0), (1, 0.5)])
    api.bake()
    before = snapshot()
    monkeypatch.setattr("trunnion.api.recordings.bake_in_slices", refuse)
    with pytest.raises(TrunnionError):
        api.import_motion(csv(tmp_path, {"lift": UNEVEN}))
    assert snapshot() == before and not api.is_outdated()


def test_an_export_sees_what_a_script_has_changed_since_the_last(scene, tmp_path):
    scene.frame_end = 3
    leader, follower = box("Leader"), box("Follower")
    follower.constraints.new("COPY_LOCATION").target = leader
    for x in (1.0, 2.0):
        leader.location.x = x
        api.export_motion(tmp_path / "a.csv", follower)
        assert read_columns(tmp_path / "a.csv")["Follower.x (m)"] == pytest.approx(x)


@pytest.mark.parametrize(("rate", "end"), [(0, 121), (120, 25)])
def test_frames_stand_in_for_time(scene, tmp_path, rate, end):
    cube = box()
    (tmp_path / "a.csv").write_text("Frame,Box.x\n1,0\n121,2")
    bpy.ops.trunnion.import_motion(filepath=str(tmp_path / "a.csv"), rate=rate)
    assert scene.frame_end == end and world(cube, end)[0, 3] == pytest.approx(2)


@pytest.mark.parametrize(
    ("axes", "position", "rotation"),
    [
        ("Y_UP", (1, -3, 2), turn("Z", 0.3)),
        ("Y_UP_LEFT", (1, 3, 2), turn("Z", -0.3)),
        ("Z_UP_LEFT", (1, -2, 3), turn("Y", 0.3)),
    ],
)
def test_y_up_and_left_handed_axes(tmp_path, axes, position, rotation):
    cube = box()
    path = csv(tmp_path, {"Box.x": 1, "Box.y": 2, "Box.z": 3, "Box.ry": 0.3})
    bpy.ops.trunnion.import_motion(filepath=str(path), axes=axes)
    np.testing.assert_allclose(world(cube, 5)[:3], np.c_[rotation, position], atol=1e-6)
    with pytest.raises(TrunnionError, match="rx, ry and rz"):
        api.import_motion(csv(tmp_path, {"Box.yaw": 1}), axes=axes)
