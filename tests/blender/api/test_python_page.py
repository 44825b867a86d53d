import inspect
import re
import runpy
from pathlib import Path

import bpy
import pytest

from support.scenes import box, world
from trunnion import api

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_examples_run(tmp_path):
    arm = box("Cube", (2, 2, 2))
    script = tmp_path / "examples.py"
    script.write_text("".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)))

    runpy.run_path(str(script))

    assert world(arm, 250)[2, 3] > 0.1  # the keyed torque has lifted it
    assert bpy.context.scene.trunnion.settle and arm.trunnion_body.mass == pytest.approx(3)


def test_the_page_names_every_function_of_the_api_and_no_other():
    tables = "".join(line for line in PAGE.read_text().splitlines() if line.startswith("|"))
    functions = {name for name, each in vars(api).items() if inspect.isfunction(each)}
    assert functions <= set(re.findall(r"`(\w+)", tables))
    assert set(re.findall(r"`(\w+)\(", tables)) <= functions
