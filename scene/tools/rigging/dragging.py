"""One pull on a linkage, from the press to the release."""

from contextlib import ExitStack
from typing import Any

import numpy as np

from ....solver.analysis.posing import Poser
from ....solver.multibody.targets import PointTarget
from ....solver.spatial.frames import as_vector
from ...animation import stash
from ...animation.actions import lifted
from ...host.parts import Part
from ...rig.reader import body_name
from ...storage import store
from ..suggestions import rest_point
from . import reposing


class Drag:
    """Points are in Blender's world coordinates. `point` is where the grabbed one is now."""

    def __init__(self, scene: Any, part: Part, point: Any) -> None:
        self.scene, self.rig = scene, reposing.movable_rig(scene, part)
        self.point = np.array(point, dtype=float)
        self._body = body_name(part.body or part)
        is_baked = store.is_baked(part.body or part)
        at_rest = rest_point(scene, part.body, self.point) if is_baked else self.point
        self._grip = np.multiply(at_rest, self.rig.scale)
        target = PointTarget(self._body, as_vector(self._grip))
        mechanism = reposing.at_rest(self.rig.mechanism)
        self._poser = Poser(mechanism, [target], scene.trunnion.backend.lower())
        self._posed: Any = None
        self._undo = ExitStack()
        self._undo.enter_context(lifted({each.object for each in self.rig.bodies.values()}))
        for each in self.rig.bodies.values():
            self._undo.callback(stash.apply, each, stash.present(each, stash.TRANSFORMS))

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
        self._undo.close()
