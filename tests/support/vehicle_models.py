"""Small models of trailers, lorries and two-wheelers. Each faces +X, with its wheels on z = 0."""

import numpy as np

from support.car_models import R, circle, disc, prism, saloon
from support.scenes import box

LORRY_RADIUS = 0.5


def axles(*stations, side=1.0, radius=LORRY_RADIUS):
    return [disc("Wheel", (x, y, radius), radius, 0.25) for x in stations for y in (side, -side)]


def caravan():
    """Its ball is near x = -2.45."""
    saloon()
    axles(-5.0, side=0.75, radius=R)
    return box("Trailer", (3, 1.2, 1.4), (-5, 0, 1.1)), box("Bar", (1.2, 0.1, 0.1), (-2.9, 0, 0.45))


def semi():
    box("Cab", (2.0, 2.3, 2.2), (3.9, 0, 2.15)), box("Frame", (6.2, 0.9, 0.35), (1.7, 0, 0.8))
    axles(3.8, 0.65, -0.65, -6.5, -7.8)
    deck = box("Trailer", (11.5, 2.4, 2.6), (-4.2, 0, 2.5))
    return deck, box("Bogie", (2.6, 0.9, 0.7), (-7.15, 0, 0.85))


def full_trailer():
    box("Lorry", (7.0, 2.3, 2.4), (2.0, 0, 2.25)), box("Frame", (7.0, 0.9, 0.4), (2.0, 0, 0.85))
    axles(4.4, 0.0, -4.4, -8.6)
    bar = box("Bar", (3.0, 0.15, 0.15), (-2.95, 0, 0.7))
    return box("Trailer", (6.2, 2.3, 2.2), (-6.5, 0, 2.2)), bar


def eight_wheeler(stations=(3.0, 1.1, -1.8, -3.2)):
    box("Cab", (1.8, 2.3, 2.0), (3.5, 0, 2.1)), box("Frame", (8.6, 0.9, 0.4), (0, 0, 0.85))
    box("Load", (6.6, 2.3, 1.2), (-0.9, 0, 1.7))
    return axles(*stations)


RAKE, HUB = 0.45, np.array([0.7, 0.0, 0.3])


def motorcycle():
    """Returns the parts that steer. The steering axis passes through the front hub."""

    def tube(name, start, end, y, half=0.02):
        up, ahead = np.array([[-np.sin(RAKE), np.cos(RAKE)], [np.cos(RAKE), np.sin(RAKE)]])
        corners = ((start, -half), (end, -half), (end, half), (start, half))
        return prism(name, [HUB[::2] + s * up + t * ahead for s, t in corners], *y)

    box("Tank", (0.6, 0.3, 0.5), (-0.05, 0, 0.6)), box("Seat", (0.7, 0.25, 0.1), (-0.6, 0, 0.8))
    box("Arm", (0.5, 0.03, 0.05), (-0.48, 0.11, 0.3))
    disc("Rear", (-0.7, 0, 0.3), 0.3, 0.14)
    guard = circle(0.36, 8, 0.8, 2.6) + circle(0.37, 8, 0.8, 2.6)[::-1]
    parts = [disc("Front", HUB, 0.3, 0.11), prism("Guard", guard, -0.06, 0.06, HUB)]
    for sides in ((0.08, 0.12), (-0.12, -0.08)):
        parts += [tube("Slider", -0.02, 0.33, sides, 0.025), tube("Leg", 0.25, 0.75, sides)]
    return [*parts, tube("Handlebar", 0.75, 0.79, (-0.38, 0.38))]
