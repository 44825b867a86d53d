"""Reads an entry's Baseline, and chooses one for Auto."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ...solver.errors import TrunnionError
from ...solver.scaling import advice
from ...solver.scaling.baselines import AtFrame, Baseline, Rest, Smoothed, Static
from ...solver.scaling.departure import Departure
from ...solver.scaling.grid import survey_frames
from ...solver.scaling.simulated import Simulated
from ...solver.spatial.poses import Mask
from ..host.parts import Part
from ..host.slices import Slices
from .curves import settings_of
from .study import Study

# Stepping a scene is slow, so its animation is smoothed from fewer samples than a Motion is.
SAMPLED_STEP = 0.25
OF_SIMULATIONS: dict[str, tuple[Baseline, str]] = {
    "STATIC": (Static(), "static equilibrium"),
    "REST": (Rest(), "unloaded pose"),
}


def read_baseline(study: Study, part: Part) -> Baseline:
    """Auto is the first frame here. `chosen_baseline` looks at the motion too."""
    entry: Any = settings_of(part)
    first, last = study.frames[[0, -1]]
    if entry.baseline == "SMOOTHED":
        simulated = part in study.bodies
        return Smoothed(entry.smoothing) if simulated else Smoothed(entry.smoothing, SAMPLED_STEP)
    if entry.baseline in OF_SIMULATIONS:
        baseline, words = OF_SIMULATIONS[entry.baseline]
        if not study.body_under(part):
            raise TrunnionError(
                f"'{part.name}' is not simulated, so it has no {words}. Choose another Baseline",
                (part.name,),
            )
        return baseline
    if entry.baseline == "FRAME" and not first <= entry.baseline_frame <= last:
        raise TrunnionError(
            f"The baseline frame of '{part.name}' must be from {first:.0f} to {last:.0f}",
            (part.name,),
        )
    return AtFrame(float(entry.baseline_frame if entry.baseline == "FRAME" else first))


def work_ahead(study: Study, part: Part) -> Iterator[None]:
    """What reading the part's entry will ask of its mechanism, in slices."""
    if not (mount := study.mount(part)):
        return
    simulated, chosen = mount[0], settings_of(part).baseline

    def survey() -> Slices[None]:
        yield from simulated.displacements.ahead(survey_frames(study.frames))

    yield from study.keep_in_slices(("surveyed", simulated), None, survey)
    if chosen == "STATIC" or (chosen == "AUTO" and _has_run_up(simulated)):
        yield from simulated.settle_ahead()


def _has_run_up(simulated: Simulated) -> bool:
    return bool(simulated.mechanism.run_up or simulated.mechanism.until_steady)


def chosen_baseline(
    study: Study, part: Part, departures: Callable[[Baseline], list[Departure]], enlarged: Mask
) -> Baseline:
    """Auto enlarges a steady deflection only where there is no motion to enlarge."""
    mount, plain = study.mount(part), read_baseline(study, part)
    if settings_of(part).baseline != "AUTO" or not mount:
        return plain
    wanted = enlarged if enlarged.any() else np.ones(6, dtype=bool)
    if advice.only_deflects(departures(Rest()), wanted):
        return Rest()
    # After a run-up the first frame is anywhere in a shake, which would be enlarged lopsided.
    if _has_run_up(mount[0]):
        with suppress(TrunnionError):  # it may have no equilibrium
            if advice.swings_about(departures(Static()), wanted):
                return Static()
    return plain
