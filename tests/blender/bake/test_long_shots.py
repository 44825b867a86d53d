import pytest

from support.scenes import box
from trunnion import TrunnionError, api


@pytest.mark.parametrize(
    ("bodies", "frames", "limit"),
    [(1, 1_000_000, "is 250,000"), (20, 200_001, "20 parts is 200,000")],
)
def test_a_shot_too_long_for_memory_is_refused_with_the_limit(scene, bodies, frames, limit):
    for index in range(bodies):
        api.add_body(box(f"Box {index}"))
    scene.frame_end = frames
    with pytest.raises(TrunnionError, match=limit):
        api.bake()
