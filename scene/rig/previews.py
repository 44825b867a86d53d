"""What each driver of a rig plans, laid out in the scene."""

from dataclasses import dataclass

import numpy as np

from ..storage.rig import Rig


@dataclass(frozen=True, eq=False)
class Preview:
    """A row for each station along the path, as far as the vehicle gets within a lap."""

    driver: str
    points: np.ndarray  # in the scene: on the road, or in the air above it
    speeds: np.ndarray  # m/s, of the real vehicle
    is_airborne: np.ndarray
    late: dict[str, float]  # by mark: the metres that it will be short, or past if negative


def previews_of(rig: Rig) -> list[Preview]:
    found = []
    for driver in rig.mechanism.drivers:
        if driver.speed is None or isinstance(driver.speed, str):
            continue  # its speed is known only as it drives
        if plan := driver.route_plan(rig.mechanism):
            rows, scale = plan.preview(), rig.scale_of(driver.body)
            points, is_airborne = rows[:, :3] / scale, rows[:, 4] > 0.0
            found.append(Preview(driver.name, points, rows[:, 3], is_airborne, plan.misses()))
    return found
