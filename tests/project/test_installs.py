"""The package installs and works outside the checkout, from a wheel and from a git URL."""

import json
import os
import sys
import zipfile

import numpy as np
import pytest
from uv import find_uv_bin

from support.installing import CASES, copy_of_checkout, run, source_files

UV = find_uv_bin()


def install(requirement, folder):
    """The folder of programs of a new environment that has only this installed."""
    run(UV, "venv", "--no-project", "--python", sys.executable, folder / "env", cwd=folder)
    run(UV, "pip", "install", "--python", folder / "env", requirement, cwd=folder)
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin")


def git_url(folder):
    source = copy_of_checkout(folder)
    git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (
        ["init"],
        ["add", "."],
        ["commit", "--no-gpg-sign", "--no-verify", "-m", "All"],
    ):
        run(*git, *command)
    return f"git+{source.as_uri()}"


def assert_simulates_on_wasm_without_blender(programs, folder):
    case, table = CASES / "double_pendulum.json", folder / "motion.csv"
    reference = json.loads(case.read_text())["reference"]
    options = ["--samples", len(reference["times"]), "--backend", "wasm"]

    run(programs / "trunnion", "simulate", case, "--out", table, *options, cwd=folder)

    columns = np.genfromtxt(table, delimiter=",", names=True, deletechars="")
    for name, expected in reference["probes"].items():
        found = np.column_stack([columns[f"{name}.{axis}"] for axis in "xyz"])
        assert np.linalg.norm(found - expected, axis=1).max() < reference["tolerance"]
    (refusal,) = run(programs / "trunnion", "demo", status=1, cwd=folder).stderr.splitlines()
    assert "'blender' extra" in refusal


def test_wheel_holds_every_module_and_works_alone(tmp_path):
    run(
        UV,
        "build",
        "--wheel",
        "--python",
        sys.executable,
        "-o",
        tmp_path,
        copy_of_checkout(tmp_path),
    )
    (wheel,) = tmp_path.glob("*.whl")

    with zipfile.ZipFile(wheel) as archive:
        files = {name for name in archive.namelist() if ".dist-info/" not in name}
    expected = source_files() | {"blender_manifest.toml", "LICENSE"}
    assert files == {f"trunnion/{name}" for name in expected}
    assert_simulates_on_wasm_without_blender(install(wheel, tmp_path), tmp_path)


def test_git_url_works_alone(tmp_path):
    assert_simulates_on_wasm_without_blender(install(git_url(tmp_path), tmp_path), tmp_path)


@pytest.mark.slow
def test_blender_extra_runs_the_demo(tmp_path):
    programs = install(f"trunnion[blender] @ {git_url(tmp_path)}", tmp_path)

    result = run(programs / "trunnion", "demo", cwd=tmp_path)

    assert "Rendered 144 of 144 frames" in result.stderr
    blend, video = (tmp_path / line for line in result.stdout.splitlines())
    assert blend.stat().st_size > 100_000
    assert video.read_bytes()[4:8] == b"ftyp" and video.stat().st_size > 50_000
