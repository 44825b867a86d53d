"""Tells a vehicle from the trailer that it tows, by the drawbar between them."""

from dataclasses import replace

import numpy as np

from ...geometry.mesh import SurfaceMesh
from ...geometry.sections import section
from ...geometry.shells import Shells
from ..axles import Stance

DRAWBAR = 0.25  # of the track: a lorry's frame is wider
STATIONS = 24


def towing(body: Shells, stance: Stance) -> tuple[Stance, np.ndarray]:
    """The axles and the vertices of the vehicle alone. `body` is in the stance's frame."""
    stations, mesh = stance.stations, SurfaceMesh(body.vertices[:, [1, 0, 2]], body.triangles)
    for at in range(1, len(stations)) if len(stations) > 2 else ():
        ahead, behind = np.ptp(stations[:at]), np.ptp(stations[at:])
        if max(ahead, behind) < 1.1 * stance.track:  # a tandem is no vehicle
            continue
        places = np.linspace(stations[at], stations[at - 1], STATIONS)
        cuts = (section(mesh, each)[..., 0] for each in places)
        is_wide = np.array([bool(c.size) and np.ptp(c) > DRAWBAR * stance.track for c in cuts])
        if is_wide[0] and is_wide[-1] and not is_wide.all():
            is_ahead = body.vertices[:, 0] > np.median(places[~is_wide])
            if ahead >= behind:
                return replace(stance, axles=stance.axles[:at]), body.vertices[is_ahead]
            return replace(stance, axles=stance.axles[at:]), body.vertices[~is_ahead]
    return stance, body.vertices
