import re
import runpy
from pathlib import Path

import bpy
import pytest

from support.scenes import box, world

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_run(tmp_path):
    arm = box("Cube", (2, 2, 2))
    script = tmp_path / "examples.py"
    script.write_text("".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)))

    runpy.run_path(str(script))

    assert world(arm, 250)[2, 3] > 0.1  # the keyed torque has lifted it
    assert bpy.context.scene.trunnion.settle and arm.trunnion_body.mass == pytest.approx(3)
