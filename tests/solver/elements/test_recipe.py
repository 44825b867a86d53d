"""The examples in docs/solver.md run as they stand."""

import re
import sys
from dataclasses import dataclass, replace
from importlib.util import module_from_spec, spec_from_file_location

import pytest

from support.installing import ROOT
from support.mechanisms import ORIGIN, G, block
from trunnion.formats import mechanism_file
from trunnion.solver.analysis.simulation import simulate
from trunnion.solver.errors import TrunnionError
from trunnion.solver.mechanism.description import Mechanism
from trunnion.solver.multibody.joints import Coordinate
from trunnion.solver.spatial.values import GROUND

EXAMPLE, ELEMENT = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/solver.md").read_text("utf-8"), re.S
)


def run(code, name, folder, monkeypatch):
    (path := folder / "example.py").write_text(code, "utf-8")
    spec = spec_from_file_location(name, path)
    monkeypatch.setitem(sys.modules, name, module := module_from_spec(spec))
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def hung(tmp_path, monkeypatch):
    """A block of 2 kg on the page's element, in a Mechanism that has its line."""
    kind = run(ELEMENT, "trunnion.solver.elements.dashpot", tmp_path, monkeypatch).Dashpot

    @dataclass(frozen=True)
    class Extended(Mechanism):
        dashpots: tuple[kind, ...] = ()

    monkeypatch.setattr(mechanism_file, "Mechanism", Extended)
    dashpot = kind("strut", GROUND, "block", (0.0, 0.0, 1.0), ORIGIN, 800.0, 100.0)
    return Extended(**vars(block(duration=4.0)), dashpots=(dashpot,))


def test_the_first_example_prints_what_the_page_says(tmp_path, monkeypatch, capsys):
    run(EXAMPLE, "example", tmp_path, monkeypatch)

    assert f"# {capsys.readouterr().out}" in EXAMPLE


def test_a_block_on_a_dashpot_creeps_at_its_weight_over_the_damping(hung, backend):
    end = simulate(hung, backend).at(4.0)

    assert end.speed("slide") == pytest.approx(-2 * G / 100, rel=1e-4)
    assert end.report("strut", "force") == pytest.approx(2 * G, rel=1e-4)


def test_the_new_element_is_saved_and_checked(hung):
    data = mechanism_file.mechanism_to_json(hung)
    assert mechanism_file.mechanism_from_json(data) == hung

    data["dashpots"][0]["damping"] = 0.0
    with pytest.raises(TrunnionError, match="Dashpot 'strut': damping is 0"):
        mechanism_file.mechanism_from_json(data)


def test_an_expression_reads_the_new_elements_report(hung):
    felt = replace(
        hung.joints[0], coordinates=(Coordinate("travel", effort="REPORT(strut, force)"),)
    )

    end = simulate(replace(hung, joints=(felt,))).at(4.0)

    assert end.report("strut", "force") == pytest.approx(G, rel=1e-4)
