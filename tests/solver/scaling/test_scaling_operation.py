import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support import literal_scaling as literal
from trunnion.solver.errors import TrunnionError
from trunnion.solver.scaling import advice, nodal
from trunnion.solver.scaling.baselines import AtFrame, Smoothed
from trunnion.solver.scaling.corrections import Corrections, FrameNode
from trunnion.solver.scaling.departure import Angles, Departure
from trunnion.solver.spatial import angles
from trunnion.solver.spatial.poses import compose, world

FRAMES = np.arange(1.0, 41.0)
FIRST = AtFrame(1.0)
NO_NOISE = np.full(6, 1e-15)


def turning(order, **about):
    """Poses from functions of the frame for the angles x, y and z."""

    def poses(frames):
        columns = [about.get(axis, np.zeros_like)(frames) for axis in order.lower()]
        R = Rotation.from_euler(order.lower(), np.stack(columns, axis=1)).as_matrix()
        return compose(R, np.zeros(3))

    return poses


def sliding(position):
    return lambda frames: compose(world(frames)[:, :3, :3], np.stack(position(frames), axis=1))


def wandering(random, turn=0.3):
    X_start = literal.pose(random.normal(size=3), random.normal(size=3))
    rates, phases = random.uniform(0.05, 0.3, 6), random.uniform(0, 6, 6)

    def poses(frames):
        waves = np.sin(frames[:, None] * rates + phases)
        return X_start @ compose(
            Rotation.from_rotvec(turn * waves[:, :3]).as_matrix(), waves[:, 3:]
        )

    return poses


def scaled(poses, factors, frames=FRAMES, baseline=FIRST, split=None, whole=FRAMES):
    departure = Departure(poses, world, whole, baseline, split or Angles())
    return departure.change(frames, np.array(factors, dtype=float)) @ poses(frames)


@pytest.mark.parametrize("reference_axes", [False, True])
@pytest.mark.parametrize("order", angles.ORDERS)
def test_offset_marker_about_a_moving_reference_follows_the_formula(order, reference_axes):
    random = np.random.default_rng(angles.ORDERS.index(order))
    body, reference = wandering(random, 0.2), wandering(random, 0.2)
    X_marker = literal.pose(random.normal(size=3), random.normal(size=3))
    factors, baseline = random.uniform(-2, 6, 6), int(random.integers(len(FRAMES)))
    departure = Departure(
        lambda frames: body(frames) @ X_marker,
        reference,
        FRAMES,
        AtFrame(FRAMES[baseline]),
        Angles(order, reference_axes=reference_axes),
    )

    result = departure.change(FRAMES, factors) @ body(FRAMES)

    c, r = body(FRAMES) @ X_marker, reference(FRAMES)
    c_scaled = literal.scale(c, r, r, *np.split(factors, 2), order, True, baseline, reference_axes)
    assert np.abs(result - literal.moved_with(body(FRAMES), c, c_scaled)).max() < 1e-12


@pytest.mark.parametrize("accumulate", [False, True])
def test_whole_turns_follow_the_formula(accumulate):
    poses = turning("XYZ", x=lambda f: 0.9 * f, y=lambda f: 0.3 * np.sin(f), z=lambda f: -0.4 * f)
    X = poses(FRAMES - 1)
    split = Angles("XYZ", accumulate)

    result = scaled(lambda frames: poses(frames - 1), [1, 1, 1, 1.5, 2, 0.7], split=split)

    still = world(FRAMES)
    expected = literal.scale(X, still, still, 1, (1.5, 2, 0.7), "XYZ", accumulate)
    assert np.abs(result - expected).max() < 1e-12


@pytest.mark.parametrize("order", [*angles.ORDERS, "AUTO"])
def test_factors_of_one_give_back_any_tumble_and_zero_freezes_it(order):
    poses = wandering(np.random.default_rng(5), turn=4.0)

    assert np.abs(scaled(poses, np.ones(6), split=Angles(order)) - poses(FRAMES)).max() < 1e-12
    assert np.abs(scaled(poses, np.zeros(6), split=Angles(order)) - poses(FRAMES[:1])).max() < 1e-12


@pytest.mark.parametrize("order", [*angles.ORDERS, "AUTO"])
def test_turns_are_counted_about_any_axis_even_through_gimbal_lock(order):
    frames = np.arange(1.0, 40.0, 0.25)
    poses = turning("XYZ", y=lambda f: (f - 1) * np.pi / 4)

    result = scaled(poses, [1, 1, 1, 1.5, 1.5, 1.5], frames, split=Angles(order))

    assert np.abs(result - poses(1 + 1.5 * (frames - 1))).max() < 1e-9


@pytest.mark.parametrize("turns_a_frame", [2000 / 60 / 24, 1.0, 2.0, 11.3])
def test_fast_wheel_leans_steadily_and_keeps_its_spin(turns_a_frame):
    def wheel(camber, spin=1.0):
        return turning(
            "YXZ",
            y=lambda f: spin * 2 * np.pi * turns_a_frame * (f - 1),
            x=lambda f: camber * np.minimum(f - 1, 10) / 10,
        )

    frames = np.linspace(1, 40, 313)

    assert (
        np.abs(scaled(wheel(0.02), [1, 1, 1, 10, 1, 1], frames) - wheel(0.2)(frames)).max() < 1e-9
    )
    faster = scaled(wheel(0.02), [1, 1, 1, 1, 1.37, 1], frames)
    assert np.abs(faster - wheel(0.02, 1.37)(frames)).max() < 1e-9


def test_pitch_stays_pitch_after_a_corner():
    def car(pitch):
        return turning("XYZ", z=lambda f: (f - 1) * 0.06, y=lambda f: pitch * np.sin(f - 1))

    assert np.abs(scaled(car(0.01), [1, 1, 1, 1, 10, 1]) - car(0.1)(FRAMES)).max() < 1e-12


def test_turns_too_fast_to_count_are_found():
    poses = turning("XYZ", z=lambda f: 2 * np.pi * 31.0 * np.maximum(f - 30, 0))

    too_fast = Departure(poses, world, FRAMES, FIRST, Angles()).grid.too_fast

    assert (round(too_fast.min()), round(too_fast.max())) == (30, 40)


@pytest.mark.parametrize("baseline", [FIRST, Smoothed(8.0)])
def test_a_pose_depends_on_its_frame_alone(baseline):
    poses = turning("ZYX", z=lambda f: 2.9 * f, x=lambda f: 0.1 * np.sin(3 * f))
    factors, frames = [1, 1, 1, 3, 3, 1.5], np.array([33.3, 2.0, 17.71])

    together = scaled(poses, factors, frames, baseline)

    alone = [scaled(poses, factors, frames[n : n + 1], baseline)[0] for n in range(3)]
    assert np.abs(together - alone).max() < 1e-12


def test_smoothed_baseline_enlarges_the_vibration_and_not_the_bend():
    whole = np.arange(1.0, 201.0)

    def car(bounce):
        return sliding(
            lambda f: (20 * np.cos(f / 150), 20 * np.sin(f / 150), bounce * np.sin(2 * np.pi * f))
        )

    frames = np.linspace(20, 180, 777)
    result = scaled(car(0.002), [10] * 6, frames, Smoothed(6.0), whole=whole)

    assert np.abs(result - car(0.02)(frames)).max() < 1e-4


def test_a_shot_of_one_frame_stays_as_it_is():
    poses, one = wandering(np.random.default_rng(1)), FRAMES[:1]

    for baseline in (FIRST, Smoothed(12.0)):
        assert np.allclose(scaled(poses, [5] * 6, one, baseline, whole=one), poses(one))


def test_a_long_chain_passes_its_correction_on():
    shift = sliding(lambda f: (f, 0 * f, 0 * f))
    nodes = {n: FrameNode(str(n), n - 1, shift) for n in reversed(range(3000))}

    assert Corrections(nodes).at(2999, np.array([2.0]))[0, 0, 3] == 6000


def test_a_reference_cycle_names_its_members_only():
    nodes = {"c": FrameNode("c", "a"), "a": FrameNode("a", "b"), "b": FrameNode("b", "a")}

    with pytest.raises(TrunnionError, match="cycle: 'a' and 'b' follow each other"):
        Corrections(nodes)


def test_auto_factor_brings_the_small_motion_to_its_share_and_leaves_the_large():
    poses = sliding(lambda f: (0.5 * f, 0 * f, 0.001 * np.sin(f - 1)))
    corners = np.array([[-1.0, -1.0, -0.5], [1.0, 1.0, 0.5]])  # 3 across
    departure = Departure(poses, world, FRAMES, FIRST, Angles())

    assert list(advice.auto_factors(departure, corners, 0.1, NO_NOISE)) == [1, 1, 300, 1, 1, 1]


@pytest.mark.parametrize("cycles", [0.1, 0.5, 1.0, 7.0])
def test_frequency_is_found_beyond_the_frame_rate(cycles):
    poses = sliding(lambda f: (0.5 * f, 0 * f, 0.001 * np.sin(2 * np.pi * cycles * f)))
    departure = Departure(poses, world, np.arange(1.0, 101.0), FIRST, Angles())

    found = advice.cycles_per_frame(departure, np.full(6, 1e-14))

    assert found == pytest.approx([0, 0, cycles, 0, 0, 0], rel=0.1)


def test_nodes_are_scaled_about_the_pinned_vertices():
    random = np.random.default_rng(3)
    shape = random.normal(size=(12, 3))
    bend = 0.01 * np.sin(FRAMES - 1)[:, None, None] * random.normal(size=(12, 3))
    bend[:, :4] = 0
    X = wandering(random)(FRAMES)

    def carried(points):
        return points @ X[:, :3, :3].swapaxes(1, 2) + X[:, None, :3, 3]

    deformation = nodal.nodal(carried(shape + bend), np.arange(12) < 4, FRAMES, FIRST)

    result = deformation.scaled(np.full(len(FRAMES), 7.0))
    assert np.abs(result - carried(shape + 7 * bend)).max() < 1e-12


@pytest.mark.parametrize("pins", [1, 3])
def test_pins_in_a_line_do_not_spin_the_reference(pins):
    shape = np.array([[0, 0, 0], [1, 1, 1], [2, 2, 2], [1, 0, 0.0]])
    flutter = np.zeros((len(FRAMES), 4, 3))
    flutter[:, 3, 1] = 0.01 * np.sin(FRAMES - 1)

    deformation = nodal.nodal(shape + flutter, np.arange(4) < pins, FRAMES, FIRST)

    assert np.abs(deformation.scaled(np.full(len(FRAMES), 5.0)) - shape - 5 * flutter).max() < 1e-9
