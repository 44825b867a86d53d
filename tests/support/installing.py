"""Running the project's commands as a user does: in other processes, outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
NOT_SHIPPED = {"tests", "benchmarks", "docs"}
GENERATED = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "uv.lock")


def run(*command, status=0, cwd=None, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def trunnion(*words, **options):
    return run(sys.executable, "-m", "trunnion.cli", *words, **options)


def copy_of_checkout(folder):
    return Path(shutil.copytree(ROOT, folder / "any name", ignore=GENERATED))


def source_files():
    """The checkout's modules, found without any of the lists that the packaging keeps."""
    packages = [path.parent for path in ROOT.glob("*/__init__.py")]
    files = list(ROOT.glob("*.py"))
    files += [
        path for each in packages if each.name not in NOT_SHIPPED for path in each.rglob("*.py")
    ]
    return {path.relative_to(ROOT).as_posix() for path in files}
