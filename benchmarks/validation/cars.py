"""Cars against vehicle dynamics' closed forms."""

import numpy as np

from support import vehicle_checks as car


def checks():
    yield "Car: settled loads against the lever rule", car.lever_rule(), 1e-3
    moved = max(car.resettling(slope) for slope in (0.0, 0.2))
    yield "Car: moved by settling again, level and on a 20% slope (m)", moved, 1e-5
    response = car.quarter_car((0.5, 1.2, 2.0, 5.0, 11.0, 15.0))
    yield "Quarter car: gain and phase from 0.5 to 15 Hz", response, 0.02
    yield "Car: yaw gain against the bicycle model", car.yaw_gain((10.0, 25.0, 40.0)), 0.02
    yield "Car: load transfer in braking", car.braking_transfer(), 0.02
    yield "Car: speed lost in coasting for 20 s", car.coast_down(), 0.02
    crept = max(car.creep(heading) for heading in np.radians([0, 45, 90, 180]))
    yield "Car: creep in 60 s on a 20% slope (m)", crept, 1e-3
