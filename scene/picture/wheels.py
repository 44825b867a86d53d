"""The tyres of the baked mechanisms, by the frames on show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...solver.elements.terrain.road import Road
from ...solver.elements.tyre.element import Tyre
from ...solver.spatial.poses import Array
from ...solver.vehicle.treads import Tread, tread_of
from ..host import memory
from ..host.parts import Part
from ..host.timing import frame_grid, time_at
from ..keys.shot import Baked
from ..scaling.study import Study
from ..storage import moves

PER_FRAME = 4


@dataclass(frozen=True, eq=False)
class Wheel:
    study: Study
    baked: Baked
    tyre: Tyre
    part: Part
    chassis: Part | None
    empty: Any  # the tyre's
    terrain: Any  # its Empty, or None

    @cached_property
    def frames(self) -> Array:
        return frame_grid(self.study.scene, PER_FRAME)

    @cached_property
    def road(self) -> Road:
        return self.tyre.road(self.baked.motion.mechanism)

    @property
    def tread(self) -> Tread:
        study, motion = self.study, self.baked.motion

        def sampled() -> Any:
            return motion.at(time_at(study.scene, study.true_frames(self.frames)))

        def work_out() -> Tread:
            sample = study.keep(("treads", motion), None, sampled)
            return tread_of(self.tyre, self.road, sample)

        return study.keep(("tread", motion, self.tyre.name), None, work_out)

    @property
    def shift(self) -> Array:
        """How the vehicle has been moved since its bake."""
        return moves.of(self.chassis or self.part).shift

    @property
    def bake(self) -> str:
        """Differs from one bake to the next."""
        return next((k for k, each in memory.motions.items() if each is self.baked.motion), "")

    @property
    def radius(self) -> float:
        """As modelled, in Blender units. Make Car adds the sag to that of the tyre."""
        rig, owner = self.baked.rig, self.part.owner
        made = owner.trunnion_member.radius if owner.is_property_set("trunnion_member") else 0.0
        stretch = np.linalg.norm(rig.rest[self.tyre.body][:3, 0])
        return float(made * stretch or self.tyre.radius / rig.scale)


def wheels_in(study: Study) -> Iterator[Wheel]:
    for baked, _ in study.mechanisms if len(study.frames) > 1 else ():
        bodies, elements = baked.rig.bodies, baked.rig.elements
        for tyre in baked.motion.mechanism.tyres:
            part, empty = bodies.get(tyre.body), elements.get(tyre.name)
            if part and empty and empty.role == "TYRE":
                terrain = empty.owner.trunnion_tyre.terrain
                chassis = bodies.get(tyre.chassis)
                yield Wheel(study, baked, tyre, part, chassis, empty.object, terrain)
