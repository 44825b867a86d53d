import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support import cases


def brief(name, backend):
    """On numpy, the start of each case is enough to show that it runs the same code."""
    return cases.shortened(
        name, 1.0 if backend == "wasm" else 0.01 if name == "heavy_chain" else 0.2
    )


@pytest.mark.parametrize("name", cases.NAMES)
def test_case_meets_its_tolerance(name, backend):
    mechanism, reference = brief(name, backend)

    paths, sample = cases.probe_paths(mechanism, reference["times"], backend)

    assert cases.farthest(paths, reference["probes"]) < reference["tolerance"]
    assert cases.effort_error(sample, reference) < 1e-4
    assert (
        max(sample.gap(joint.name).max() for joint in mechanism.joints) < 1e-9 * reference["size"]
    )


@pytest.mark.parametrize("name", cases.NAMES)
def test_case_rounded_to_float32_meets_its_tolerance(name):
    mechanism, reference = cases.load(name)

    paths, _ = cases.probe_paths(cases.in_float32(mechanism), reference["times"], "wasm")

    assert cases.farthest(paths, reference["probes"]) < reference["tolerance_float32"]


@pytest.mark.parametrize(("seed", "name"), list(enumerate(cases.NAMES)))
@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e3])
def test_order_ends_placement_and_scale_change_nothing(name, seed, scale):
    random = np.random.default_rng([seed, round(1e3 * scale)])
    mechanism, reference = cases.shortened(name, 0.1 if name == "heavy_chain" else 1.0)
    R = Rotation.random(random_state=random).as_matrix()
    offset = 100.0 * R[0]
    other = cases.shuffled(cases.swapped(mechanism, random), random)

    paths, _ = cases.probe_paths(
        cases.transformed(other, R, offset, scale), reference["times"], "wasm"
    )

    back = {name: (path - offset) @ R / scale for name, path in paths.items()}
    assert cases.farthest(back, reference["probes"]) < reference["tolerance"]
