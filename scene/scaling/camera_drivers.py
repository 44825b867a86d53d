"""Drivers that follow a camera. They are plain arithmetic, which Blender runs without Python."""

import re
from typing import Any

LENS = {
    **{name: name for name in ("lens", "ortho_scale", "sensor_width", "sensor_height")},
    **{name: name for name in ("shift_x", "shift_y", "clip_start")},
    "use_dof": "dof.use_dof",
    "distance": "dof.focus_distance",
    "fstop": "dof.aperture_fstop",
}


def drive(owner: Any, path: str, index: int, expression: str, camera: Any) -> None:
    """The expression may name `LENS`, the owner's custom properties, and components in the world.

    Those are such as `at_x` and `turn_x` of the camera, `z_x` of its Z, and `to_x` of its subject.
    """
    driver, dof = owner.driver_add(path, index).driver, camera.data.dof
    for name in sorted(set(re.findall(r"[a-z_]+", expression))):
        vector, _, axis = name.partition("_")
        if name in LENS:
            _read(driver, name, camera.data, data_path=LENS[name])
        elif name in owner:
            _read(driver, name, owner, data_path=f'["{name}"]')
        elif vector in {"x", "y", "z"}:
            place = f"[{'xyz'.index(vector)}][{'xyz'.index(axis)}]"
            _read(driver, name, camera, data_path=f"matrix_world{place}")
        elif vector == "at":
            _read(driver, name, camera, transform_type=f"LOC_{axis.upper()}")
        elif vector == "turn":
            _read(driver, name, camera, transform_type=f"ROT_{axis.upper()}", rotation_mode="XYZ")
        elif vector == "to":
            kind, bone = f"LOC_{axis.upper()}", dof.focus_subtarget
            _read(driver, name, dof.focus_object, transform_type=kind, bone_target=bone)
    driver.expression = expression


def _read(driver: Any, name: str, block: Any, **settings: str) -> None:
    variable = driver.variables.new()
    variable.name, variable.type = name, "SINGLE_PROP" if "data_path" in settings else "TRANSFORMS"
    (target,) = variable.targets
    if "data_path" in settings:
        target.id_type = block.id_type
    target.id = block
    for setting, value in settings.items():
        setattr(target, setting, value)
