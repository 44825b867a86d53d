"""Files laid out as trackers export them, and columns that the user maps."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.scenes import linked, world
from trunnion import TrunnionError, api

TURN = Matrix.Rotation(2.0, 3, (1, 2, -2))
W, X, Y, Z = TURN.to_quaternion()
VECTOR = "{},{},{}".format(*TURN.to_quaternion().to_exponential_map())
NEW_AXES = [math.degrees(each) for each in TURN.to_euler("ZYX")]  # about X, the new Y, the new Z
FIXED_AXES = [math.degrees(each) for each in TURN.to_euler("XYZ")]
TABBED = "\t".join(map(str, NEW_AXES))

EXPORTS = {
    "vicon": "Objects\n100\n,,Global Angle Wand:Wand,,,,,\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n"
    f",,rad,rad,rad,mm,mm,mm\n1,0,{VECTOR},0,0,0\n51,0,,,,,,\n101,0,{VECTOR},1000,2000,3000\n",
    "vicon quaternion": "Objects\n50\n,,Global Angle (Quaternion) Wand:Wand,,,,,,\n"
    "Frame,Sub Frame,RX,RY,RZ,RW,TX,TY,TZ\n,,,,,,mm,mm,mm\n"
    f"1,0,{X},{Y},{Z},{W},0,0,0\n51,0,{X},{Y},{Z},{W},1000,2000,3000\n",
    "motive": "Format Version,1.23,Take Name,A,Rotation Type,XYZ,Length Units,Centimeters\n\n"
    f",Type{',Rigid Body' * 7}\n,Name{',Wand' * 7}\n,ID{',1' * 7}\n"
    f",{',Rotation' * 3}{',Position' * 3},Mean Marker Error\nFrame,Time (Seconds),X,Y,Z,X,Y,Z,\n"
    + "0,0,{0},{1},{2},0,0,0,0.1\n120,1,{0},{1},{2},100,200,300,0.1\n".format(*NEW_AXES),
    "qualisys": "NO_OF_FRAMES\t3\nNO_OF_BODIES\t2\nFREQUENCY\t100\nDATA_INCLUDED\t6D\n"
    "TIME_STAMP\t2020-01-01, 10:00:00.000\t52.5\nBODY_NAMES\tCup\tWand\n"
    "Frame\tTime"
    + "".join(f"\t{n} X\tY\tZ\tRoll\tPitch\tYaw\tResidual\tRot[0]\t" for n in ("Cup", "Wand"))
    + "".join(
        f"\n{row + 1}\t{row}\t5\t5\t5\t0\t0\t0\t0.2\t1\t\t{pose}\t0.2\t1\t"
        for row, pose in enumerate(
            [f"0\t0\t0\t{TABBED}", "0\t0\t0\t0\t0\t0", f"2000\t4000\t6000\t{TABBED}"]
        )
    ),
    "xsens": "// Start Time: Unknown\n// Update Rate: 40.0Hz\n"
    "PacketCounter\tSampleTimeFine\tAcc_X\tRoll\tPitch\tYaw\n"
    + "65530\t\t9.8\t{0}\t{1}\t{2}\n34\t\t9.8\t{0}\t{1}\t{2}\n".format(*FIXED_AXES),
}


def written(tmp_path, text):
    (tmp_path / "take.csv").write_text(text)
    return tmp_path / "take.csv"


@pytest.mark.parametrize("program", EXPORTS)
def test_an_export_is_read_on_default_settings(scene, tmp_path, program):
    wand, path = linked("Wand"), written(tmp_path, EXPORTS[program])
    assert not any(column.doubt for column in api.preview_motion(path))
    api.import_motion(path, target=wand)
    axes = np.array(Matrix.Rotation(math.pi / 2 * (program == "motive"), 3, "X"))
    position = np.zeros(3) if program == "xsens" else axes @ (1, 2, 3)
    assert scene.frame_end == (49 if program == "qualisys" else 25)
    assert world(wand, 25)[:3, 3] == pytest.approx(position, abs=1e-4)
    assert world(wand, 25)[:3, :3] == pytest.approx(axes @ TURN @ axes.T, abs=1e-4)


def test_rx_beside_tx_needs_its_convention_which_also_exports(tmp_path):
    wand = linked("Wand")
    path = written(tmp_path, f"time,TX,RX,RY,RZ\n0,0,{VECTOR}\n1,1,{VECTOR}")
    with pytest.raises(TrunnionError, match="may be Euler angles, or an axis and angle"):
        api.import_motion(path, target=wand)
    api.import_motion(path, target=wand, convention="AXIS_ANGLE")
    api.export_motion(path, [wand], convention="AXIS_ANGLE", angle_unit="deg")
    api.import_motion(path)
    assert world(wand, 25)[:3] == pytest.approx(np.column_stack([TURN, (1, 0, 0)]), abs=1e-4)


def test_unclear_columns_are_previewed_and_mapped(tmp_path):
    arm, path = linked("Arm"), written(tmp_path, "tick,ch1,Arm.y,Arm.z (m)\n0,0,0,0\n1000,5,10,7")
    columns = api.preview_motion(path)
    assert [bool(each.doubt) for each in columns] == [True, True, True, False]
    assert columns[1].first == ("0", "5")
    mapping = {"tick": "time (ms)", "ch1": "Arm.x (cm)", "Arm.y": "(in)", "Arm.z (m)": None}
    for wrong, message in (
        ({}, "no column headed 'time'"),
        ({"ch2": "x"}, "no column 'ch2'"),
        ({"ch1": "Arm.width"}, "'ch1' is mapped to 'Arm.width'"),
        (mapping | {"ch1": "Arm.x (deg)"}, "unit of 'ch1'"),
        (["ch1"], "columns must be"),
    ):
        with pytest.raises(TrunnionError, match=message):
            api.import_motion(path, columns=wrong)
    api.import_motion(path, columns=mapping)
    assert world(arm, 25)[:3, 3] == pytest.approx((0.05, 0.254, 0))


def test_the_dialog_maps_a_file_with_no_headings(tmp_path):
    arm, path = linked("Arm"), written(tmp_path, "0 0\n1 500")
    blank = dict.fromkeys(("name", "first", "doubt", "found", "part"), "")
    rows = [
        blank | {"heading": "column 1", "word": "time", "unit": "NONE"},
        blank | {"heading": "column 2", "word": "z", "part": "Arm", "unit": "mm"},
    ]
    bpy.ops.trunnion.map_motion(filepath=str(path), columns=rows)
    assert world(arm, 25)[:3, 3] == pytest.approx((0, 0, 0.5))
