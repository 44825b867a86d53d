"""What the user should know of how a driver kept to its plan."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...spatial.values import Table
from .marks import ON_THE_MARK
from .plans import Plan, values_of

HELD = np.radians(5.0)  # a drift that never comes this near to its key was not held


def mark_notes(plan: Plan, motion: Any) -> Iterator[str]:
    driver, line = plan.driver, plan.line
    for mark, place in zip(plan.marks, plan.places, strict=True):
        if not -1e-9 <= mark.time <= motion.mechanism.duration + 1e-9:
            yield f"The mark {mark.name!r} of {driver.name!r} is due outside the shot"
        if not 0.0 <= mark.time <= motion.end + 1e-9:
            continue
        sample = motion.at([min(mark.time, motion.end)])
        short = place - plan.start - sample.state("drivers", driver.name, "distance")
        point = [np.interp(place, line.distances, each) for each in line.points.T]
        apart = float(np.linalg.norm(sample.position(driver.body, driver.point)[0, :2] - point))
        if apart <= ON_THE_MARK and abs(short) < driver.wheelbase:  # not a lap out
            continue
        start = f"{driver.name!r} misses the mark {mark.name!r} at {mark.time:.2f} s:"
        if abs(short) < 0.5 * apart:
            yield f"{start} it is {apart:.2f} m to the side. Give it more time, or widen the bend"
        elif short > 0.0:
            yield f"{start} it is {short:.2f} m short. Give it a later frame, or move it back"
        else:
            yield f"{start} it is {-short:.2f} m past. Give it an earlier frame, or move it on"


def drift_notes(plan: Plan, motion: Any) -> Iterator[str]:
    driver = plan.driver
    if not (driver.drift and isinstance(driver.drift, Table | float | int)):
        return
    times = np.linspace(0.0, motion.end, 200)
    wanted = np.abs(values_of(driver.drift, times)).max()
    reached = np.abs(motion.at(times).report(driver.name, "drift")).max()
    if reached < wanted - HELD:
        yield (
            f"{driver.name!r} drifts by {np.degrees(reached):.0f}° at most, and not by"
            f" {np.degrees(wanted):.0f}°. It needs a bend that takes a quarter of its grip or more:"
            " raise its speed, or tighten the bend"
        )
