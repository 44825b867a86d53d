import json
from dataclasses import replace

import numpy as np
import pytest

from support import cases, machines
from support.mechanisms import ORIGIN, block, changed, driven, four_bar
from support.tables import read_columns
from trunnion import TrunnionError
from trunnion.cli import run
from trunnion.formats.mechanism_file import read_mechanism, write_mechanism
from trunnion.formats.motion_file import motion_from_bytes, motion_to_bytes
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.elements.force import Force
from trunnion.solver.elements.spring import Spring
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.bodies import Body, Goal
from trunnion.solver.multibody.joints import Coordinate, Drive, Joint, JointSpring, Limit
from trunnion.solver.spatial.values import GROUND, Path, Table

WISHBONE = cases.FOLDER / "double_wishbone.json"
RAMP = Table((0.0, 1.0), (0.0, 0.5), "linear", "extrapolate")


def everything():
    mechanism = changed(
        machines.pendulum_on_bushing(1e4, 0.2),
        "swing",
        position=0.1,
        drive=Drive(speed=RAMP, max_effort=3.0),
        limit=Limit(upper=1.0, bounce=0.5),
        friction=0.0,
    )
    tree = machines.random_mechanism(5, loops=1)
    path = Path((0.0,), (ORIGIN,), ((1.0, 0.0, 0.0, 0.0),))
    return replace(
        mechanism,
        name="Räder",
        bodies=(*mechanism.bodies, *tree.bodies, replace(tree.bodies[0], name="keyed", path=path)),
        joints=mechanism.joints + tree.joints,
        springs=(Spring("coil", GROUND, "bob", (1.0, 0.0, 0.0), ORIGIN, curve=RAMP),),
        forces=(Force("wind", "bob", ORIGIN, (RAMP, 0.0, 1.0), axes="mount"),),
        settle=False,
    )


def test_every_feature_round_trips(tmp_path):
    goals = (Goal("goal", "bob", ORIGIN, (RAMP, 0.0, 0.0)),)
    for mechanism in (
        replace(everything(), goals=goals),
        machines.gear_pair(1),
        *(cases.load(n)[0] for n in cases.NAMES),
    ):
        write_mechanism(mechanism, tmp_path / "saved.json")
        assert read_mechanism(tmp_path / "saved.json") == mechanism


def test_listed_words_may_be_typed_in_any_case(tmp_path):
    write_mechanism(everything(), path := tmp_path / "saved.json")
    text = path.read_text(encoding="utf-8")
    for word, typed in {"revolute": "Revolute ", "extrapolate": "EXTRAPOLATE"}.items():
        assert f'"{word}"' in text
        text = text.replace(f'"{word}"', f'"{typed}"')
    path.write_text(text, encoding="utf-8")

    assert read_mechanism(path) == everything()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "Windows"])
@pytest.mark.parametrize(("name", "page"), [("Radträger", "cp1252"), ("Стойка", "cp1251")])
def test_files_from_windows_editors_are_read(encoding, name, page, tmp_path):
    text = WISHBONE.read_text().replace("upright", name).replace("\n", "\r\n")
    (tmp_path / "saved.json").write_bytes(text.encode(encoding.replace("Windows", page)))

    assert read_mechanism(tmp_path / "saved.json").bodies[2].name == name


@pytest.mark.parametrize(
    ("kind", "key", "value", "message"),
    [
        (
            "joints",
            "b",
            "lower_arn",
            "Joint 'lower_hinge': there is no body 'lower_arn'. Did you mean 'lower_arm'?",
        ),
        ("joints", "type", "hinge", "Joint 'lower_hinge': there is no type 'hinge'"),
        ("joints", "axis", [0, 0, 0], "Joint 'lower_hinge': axis is zero"),
        (
            "joints",
            "axis",
            [0, 1],
            "Joint 'lower_hinge': axis has [0.0, 1.0] where a list of 3 belongs",
        ),
        ("joints", "a", "lower_arm", "Joint 'lower_hinge': both of its ends"),
        ("joints", "name", "tie_rod", "Joint 'tie_rod': there are two"),
        ("joints", "drive", {}, "Joint 'lower_hinge': a drive needs"),
        ("joints", "drive", {"sped": 1}, "Joint 'lower_hinge', drive: there is no key 'sped'"),
        (
            "joints",
            "effort",
            {"x": [1, 0], "y": [0, 0]},
            "Joint 'lower_hinge': the table of effort must be in",
        ),
        ("joints", "limit", {"lower": 1, "upper": 0}, "Joint 'lower_hinge': the lower limit"),
        ("bodies", "mass", -1, "Body 'lower_arm': mass is negative"),
        ("bodies", "mass", "4", "Body 'lower_arm': mass has \"4\" where a number belongs"),
        ("bodies", "mass", True, "Body 'lower_arm': mass has true"),
        ("bodies", "mass", 10**400, "Body 'lower_arm': mass is too large"),
        ("bodies", "com", [0, float("nan"), 0], "Body 'lower_arm': com is not a number"),
        (
            "bodies",
            "inertia",
            [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
            "Body 'lower_arm': inertia is negative",
        ),
        ("springs", "stiffness", float("inf"), "Spring 'coil': stiffness is too large"),
        ("probes", "body", None, "Probe 'hub': body has null"),
    ],
)
def test_a_bad_item_is_named_in_one_line(kind, key, value, message, tmp_path, capsys):
    data = json.loads(WISHBONE.read_text())
    data[kind][0][key] = value
    (tmp_path / "bad.json").write_text(json.dumps(data))

    status = run(["simulate", str(tmp_path / "bad.json"), "--out", str(tmp_path / "out.csv")])

    (line,) = capsys.readouterr().err.splitlines()
    assert status == 1
    assert f"bad.json: {message}" in line
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 1,\n"bodies": [}', "not valid JSON at line 2"),
        ("", "not valid JSON at line 1"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "not a mechanism file"),
        ('{"format": 2}', "the format is 2"),
        ('{"format": 1, "format": 1}', "stands twice"),
        ('{"format": 1, "duration": 1}', "'gravity' is missing"),
        ('{"format": 1, "duration": 1, "gravity": [0, 0, 0]}', "no bodies"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused(text, message, tmp_path):
    (tmp_path / "bad.json").write_text(text)

    with pytest.raises(TrunnionError, match=f"bad.json: .*{message}"):
        read_mechanism(tmp_path / "bad.json")


def test_simulate_writes_probes_and_efforts(tmp_path, backend):
    _, reference = cases.load("slider_crank")
    out = tmp_path / "out.csv"
    options = ["--out", str(out), "--samples", "81", "--backend", backend]

    assert run(["simulate", str(cases.FOLDER / "slider_crank.json"), *options]) == 0

    table = dict(
        zip(
            out.read_text().splitlines()[0].split(","),
            np.loadtxt(out, delimiter=",", skiprows=1).T,
            strict=True,
        )
    )
    assert table["time"] == pytest.approx(reference["times"])
    for name, path in reference["probes"].items():
        found = np.column_stack([table[f"{name}.{axis}"] for axis in "xyz"])
        assert found == pytest.approx(np.array(path), abs=reference["tolerance"])
    ((joint, efforts),) = reference["efforts"].items()
    assert table[f"{joint}.effort"] == pytest.approx(efforts, abs=1e-4 * max(efforts))


def test_simulate_writes_units_and_sae_axes_at_a_rate(tmp_path):
    falling = {
        "format": 1,
        "gravity": [0, 0, -10],
        "duration": 1.1,
        "bodies": [{"name": "ball", "mass": 2, "com": [1, 2, 3]}],
        "joints": [
            {"name": "lift", "type": "prismatic", "a": "ground", "b": "ball"}
            | {"point": [0, 0, 0], "axis": [0, 0, 1], "drive": {"speed": -4}}
        ],
        "probes": [{"name": "top", "body": "ball", "point": [1, 2, 3]}],
    }
    source, out = tmp_path / "a.json", tmp_path / "a.csv"
    source.write_text(json.dumps(falling))
    options = ["--rate", "4", "--units", "--axes", "SAE", "--forward=-Y"]

    assert run(["simulate", str(source), "--out", str(out), *options]) == 0

    table, times = read_columns(out), np.arange(5) / 4
    assert list(table) == ["time (s)", "top.x (m)", "top.y (m)", "top.z (m)", "lift.effort (N)"]
    expected = np.broadcast_arrays(times, -2, -1, 4 * times - 3, 20)
    np.testing.assert_allclose(list(table.values()), expected, atol=1e-9)


def test_a_failed_run_keeps_its_rows_beside_the_output(tmp_path, capsys):
    write_mechanism(driven(four_bar(duration=3.0), "D:rocker", 0.5), tmp_path / "stuck.json")

    assert run(["simulate", str(tmp_path / "stuck.json"), "--out", str(tmp_path / "out.csv")]) == 1

    assert "dead point" in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()
    assert 2 < len((tmp_path / "out.partial.csv").read_text().splitlines()) < 101


def test_a_stored_motion_gives_the_same_samples():
    motion = simulate(everything())

    stored = motion_from_bytes(motion_to_bytes(motion))

    before, after = motion.at([0.0, 0.13]), stored.at([0.0, 0.13])
    assert stored.mechanism == motion.mechanism
    assert after.displacement("body3") == pytest.approx(before.displacement("body3"), abs=1e-8)
    assert after.effort("swing") == pytest.approx(before.effort("swing"), rel=1e-5)
    assert len(motion_to_bytes(motion)) < 0.3 * sum(each.terms.nbytes for each in motion.tracks)


@pytest.mark.parametrize("amplitude", [1e-3, 1e-6])
def test_a_small_motion_is_stored_as_well_as_a_large_one(amplitude):
    slide = Coordinate("travel", position=amplitude, spring=JointSpring(400.0))
    slider = Joint("slide", "prismatic", "ground", "block", (0, 0, 0), coordinates=(slide,))
    block = Body("block", 1.0, (0, 0, 0), ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    motion, times = simulate(Mechanism((0, 0, 0), 1.0, (block,), (slider,))), np.linspace(0, 1, 50)

    stored = motion_from_bytes(motion_to_bytes(motion))

    travels = [each.at(times).coordinate("slide") for each in (stored, motion)]
    assert np.abs(np.subtract(*travels)).max() < 1e-5 * amplitude


def test_long_tables_are_stored_exactly_and_any_damage_is_noticed():
    times = np.linspace(0.0, 1.0, 200)
    table = Table(tuple(times.tolist()), tuple((0.1 * times**3).tolist()))
    slide = Coordinate("travel", drive=Drive(position=table))
    slider = Joint("slide", "prismatic", "ground", "block", (0, 0, 0), coordinates=(slide,))
    block = Body("block", 1.0, (0, 0, 0), ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    motion = simulate(Mechanism((0, 0, 0), 1.0, (block,), (slider,)))
    data = motion_to_bytes(motion)

    assert motion_from_bytes(data).mechanism == motion.mechanism
    for place in range(200, len(data), 97):
        with pytest.raises(TrunnionError, match="damaged"):
            motion_from_bytes(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :])


@pytest.mark.parametrize(("number", "words"), [(2, "an unreleased"), (4, "a newer")])
def test_a_motion_of_an_unknown_format_is_not_called_damaged(number, words):
    with pytest.raises(TrunnionError, match=f"from {words} Trunnion"):
        motion_from_bytes(b'{"format": %d}\n' % number)


def test_a_damaged_motion_is_refused():
    with pytest.raises(TrunnionError, match="damaged"):
        motion_from_bytes(motion_to_bytes(simulate(block()))[:-16])
