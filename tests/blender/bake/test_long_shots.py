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


def test_the_limit_holds_when_keys_are_rewritten_for_a_longer_range(scene):
    bodies = [box(f"Box {index}") for index in range(20)]
    for body in bodies:
        api.add_body(body)
    scene.frame_end = 2
    api.bake()
    entry = api.add_scaling(bodies[0])
    scene.frame_end = 200_001
    entry.translation = (2, 2, 2)
    assert "20 parts is 200,000" in scene.trunnion_scaling.problem
    with pytest.raises(TrunnionError, match="20 parts is 200,000"):
        api.apply_scaling()
