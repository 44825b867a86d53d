"""The viewport's handlers, drawn by the graphics card into a picture."""

import numpy as np
import pytest

from support.car_models import HUBS, saloon
from support.scenes import pendulum, world
from support.windows import drawn, in_the_view, look_along_y, on_the_card
from trunnion import api
from trunnion.scene.overlay import cars, drawing, measures
from trunnion.scene.session import status
from trunnion.scene.session.measures import refresh


@pytest.fixture(autouse=True)
def view(scene):
    on_the_card()
    with in_the_view():
        yield


def painted(picture):
    """The pixels' places."""
    return np.argwhere(picture[..., 3] > 0.1)[:, ::-1]


def test_a_joint_is_drawn_where_it_is_unless_overlays_are_off(scene):
    pendulum()
    scene.trunnion_overlay.centres = False
    status.refresh(scene)
    pixel = look_along_y((1, 0, 0.5), 5)
    away = np.linalg.norm(painted(drawn(drawing.draw)) - pixel(0, 0, 0), axis=1)
    assert len(away) > 50 and away.max() < 3 * scene.trunnion_overlay.size
    scene.trunnion_overlay.show = False
    assert not drawn(drawing.draw).any()


def test_a_trail_lies_on_the_motion_and_the_plot_is_drawn(scene):
    arm, _ = pendulum()
    api.bake()
    api.add_measure("POSITION", arm).trail = True
    refresh(scene)
    pixel = look_along_y((0, 0, 0), 3)
    trail = painted(drawn(measures.draw_in_space))
    for frame in (1, 7, 13):
        assert np.linalg.norm(trail - pixel(*world(arm, frame)[:3, 3]), axis=1).min() < 2
    radius = (pixel(0.5, 0, 0) - pixel(0, 0, 0)).length
    assert np.linalg.norm(trail - pixel(0, 0, 0), axis=1) == pytest.approx(radius, abs=3)

    plot = drawn(measures.draw_plot, in_space=False)
    assert (np.ptp(plot[..., :3], axis=2) > 0.3).sum() > 300  # its curves have colours
    scene.trunnion_measures.show_plot = False
    assert not drawn(measures.draw_plot, in_space=False).any()


def test_what_make_car_found_is_tinted_until_the_bake(scene):
    scene.frame_end = 5
    body, wheels = saloon()
    api.make_car([body, *wheels])
    pixel = look_along_y((0, 0, 0.7), 8)
    picture = drawn(cars.draw)

    def hue(*point):
        x, y = map(round, pixel(*point))
        return int(picture[y, x, :3].argmax())

    assert (hue(-0.5, 0, 1.1), hue(HUBS[0][0], 0, 0.1)) == (2, 0)  # blue and orange
    api.bake()
    assert not drawn(cars.draw).any()
