"""One pull on a linkage, from the press to the release."""

from typing import Any

import numpy as np

from ....solver.analysis.posing import Poser
from ....solver.multibody.targets import PointTarget
from ....solver.spatial.frames import as_vector
from ...animation import stash
from ...host.parts import Part
from ...rig.reader import body_name
from . import reposing


class Drag:
    """Points are in Blender's world coordinates. `point` is where the grabbed one is now."""

    def __init__(self, scene: Any, part: Part, point: Any) -> None:
        self.scene, self.rig = scene, reposing.movable_rig(scene, part)
        self.point = np.array(point, dtype=float)
        self._body = body_name(part.body or part)
        self._grip = self.point * self.rig.scale
        target = PointTarget(self._body, as_vector(self._grip))
        mechanism = reposing.at_rest(self.rig.mechanism)
        self._poser = Poser(mechanism, [target], scene.trunnion.backend.lower())
        self._posed: Any = None
        self._before = {p: stash.present(p, stash.TRANSFORMS) for p in self.rig.bodies.values()}

    def move(self, target: Any) -> None:
        self._posed = self._poser.move(np.multiply(target, self.rig.scale))
        D = self._posed.displacement(self._body)[0]
        self.point = (D[:3, :3] @ self._grip + D[:3, 3]) / self.rig.scale

    def show(self) -> None:
        reposing.show(self.scene, self.rig, self._posed)

    def finish(self) -> None:
        self.cancel()  # the new pose is adopted from the old one, not from what was last shown
        if self._posed:
            reposing.adopt(self.scene, self.rig, self._posed)

    def cancel(self) -> None:
        for part, values in self._before.items():
            stash.apply(part, values)
