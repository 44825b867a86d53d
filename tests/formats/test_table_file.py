import csv

import numpy as np
import pytest

from support.tables import read_columns
from trunnion.formats.table_file import read_sheet, write_columns
from trunnion.solver.errors import TrunnionError

TABLE = {"time": [0.0, 0.5, 1.25], "force": [1250.5, -3.0, 0.002]}


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return {name: each.tolist() for name, each in read_columns(tmp_path / "table.csv").items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "time,force\n0,1250.5\n0.5,-3\n1.25,2e-3",
        "time;force\r\n0;1250,5\r\n0,5;-3\r\n1,25;2E-03\r\n",
        "sep=;\nRig test 4;\n;\ntime;force\n\n0;1.250,5\n0,5;−3\n\n1,25;0,002\n;\nEnd of test\n",
        'time,force\n"0","1250,5"\n"0,5","-3"\n"1,25","0,002"\n',
        'time,force,note\n0,"1,250.5",start\n0.5,-3,\n1.25,.002,end\n',
        "time\tforce\r0\t1 250,5\r0,5\t-3\r1,25\t0,002\r",
        "# time force\n  0   1250.5\n0.5   -3\n1.25  0.002\n",
        "% time force\n% second run\n0 1250.5\n0.5 -3\n1.25 0.002\n",
        "Rig test\n//time force\n0 1250.5\n0.5 -3\n1.25 0.002\n",
        "time,force\n# second run, cold\n# 1,2\n0,1250.5\n#paused\n0.5,-3\n1.25,0.002\n",
        ",Rig test\ntime,force\n0,1250.5\n0.5,-3\n1.25,0.002\n",
        "time\tnote\tforce\n0\trun 1\t1250.5\n0.5\trun 1\t-3\n1.25\trun 2\t0.002\n",
        "time,force\n0,1250.5\n# paused\ntime,force\n0.5,-3\n1.25,0.002\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == TABLE


def test_headings_take_a_row_of_units_and_may_be_missing(tmp_path):
    assert list(read(tmp_path, "t,x,x\ns,[mm],mm\n0,1,2")) == [
        "t (s)",
        "x (mm)",
        "x (mm) (column 3)",
    ]
    assert read(tmp_path, "0,1\n2,3") == {"column 1": [0, 2], "column 2": [1, 3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,x\n0,1O\n1,2\n2,3", "line 2, under 'x': '1O' is not a number"),
        ("t,x\n0,1\n1,\n2,3", "line 3, under 'x': a value is missing"),
        ("t,x\n0,1\n1,nan\n2,3", "line 3, under 'x': a value is missing"),
        ("t,x\n0,1\n1,2\nTotal,3", "line 4, under 't': 'Total' is not a number"),
        ("t,x\n0,1\n1,1e999", "line 3: a number is too large"),
        ("t;x\n0;1,5\n1;2.5", "line 3 has '2.5' but line 2 has '1,5'"),
        ("t\tx\n0\t1,234\n1\t2", "line 2: '1,234' may have a decimal mark or a thousands mark"),
        ("t,x\n0,1\n1,2,5\n2,3", "line 3 has more values than the 2 columns"),
        ("t,x,y\n0,,1\n1,,2\n2,,3\n3,4,5", "line 2, under 'x': a value is missing"),
        ("t,x,y\n0,,1\n1,,2", "line 2, under 'x': a value is missing"),
        ("t,x,y\n0,lost,1\n1,lost,2\n2,3,4", "line 2, under 'x': 'lost' is not a number"),
        ("t x y\n0 1\n1 2\n2 3 4", "line 2 lacks a value"),
        ("t,x\n", "found no table"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(TrunnionError, match=message):
        read(tmp_path, text)


def test_names_that_look_like_formulas_stay_text_and_come_back(tmp_path):
    columns = {name: np.array([1 / 3, -2e-9]) for name in ("=1+1", "-x", " @a", 'a,"b"')}
    write_columns(columns, tmp_path / "out.csv")
    headings = next(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert headings == ["'=1+1", "'-x", "' @a", 'a,"b"']
    assert read_columns(tmp_path / "out.csv")["=1+1"].tolist() == [1 / 3, -2e-9]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("time (s) x [mm] y", ["time (s)", "x [mm]", "y"]),
        ("time  Upper Arm.x  y", ["time", "Upper Arm.x", "y"]),
        ('time "Upper Arm.x" y', ["time", "Upper Arm.x", "y"]),
        ("# time x y\n# (s) (in) (ft)", ["time (s)", "x (in)", "y (ft)"]),
        ("A title of five words", ["column 1", "column 2", "column 3"]),
        ("Frame,steel\nload,x,y", ["load", "x", "y"]),
        ("time (s),x [mm],y\ns,mm,mm", ["time (s)", "x [mm]", "y (mm)"]),
        ("time,x,y\ns,in,thou", ["time (s)", "x (in)", "y (thou)"]),
        ("time,x,y\n# cold\n,,in", ["time", "x", "y (in)"]),
        (",Hips,\ntime,x,y\ns,mm,mm", ["time (s)", "Hips x (mm)", "Hips y (mm)"]),
        ("time,Hips,\n,x,y", ["time", "Hips x", "Hips y"]),
        ("Name,Hips,Hips\nID,a7,a7\ntime,x,y", ["time", "Hips x", "Hips y"]),
    ],
)
def test_each_heading_stays_over_its_column(tmp_path, top, names):
    row = "0,1,2" if "," in top else "0 1 2"
    assert read(tmp_path, f"{top}\n{row}") == dict(zip(names, [[0], [1], [2]], strict=True))


def test_headings_that_spaces_leave_unclear_are_not_used(tmp_path):
    assert list(read(tmp_path, "time Upper Arm.x\n0 1")) == ["column 1", "column 2"]
    assert "line 1 has 3 headings for 2 columns" in read_sheet(tmp_path / "table.csv").unheaded
