"""How large an assembly really is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...animation.sampling import Animation, Poses
from ...host.parts import Part
from ...host.units import metres_per_unit
from ...shapes.sources import box_of

# Metres, as it reads in the scene. Beyond these it was drawn in millimetres, or shrunk as if so.
SHORTEST, LONGEST = 0.004, 20.0


def length_of(scene: Any, objects: Sequence[Any]) -> float:
    """The longest side of their box, in the scene's metres."""
    rest = Poses(Animation(scene), scene.frame_start)
    rest.prepare(map(Part, objects))
    corners = np.vstack([box_of(rest, each) for each in objects])
    return float(np.ptp(corners, axis=0).max()) * metres_per_unit(scene) or 1.0


def likely_scale(objects: Sequence[Any], length: float) -> float:
    """Real metres for each metre of the scene. Parts that are bodies already decide it."""
    bodies = (Part(each).body for each in objects)
    if body := next(filter(None, bodies), None):
        return float(body.owner.trunnion_body.scale)
    return 1e3 if length < SHORTEST else 1e-3 if length > LONGEST else 1.0
