"""Simulate a mechanism file, and write its probes' paths and its drives' efforts as CSV.

If the run fails on its way, the rows up to that time go to a file named *.partial.csv.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..formats.mechanism_file import read_mechanism
from ..formats.table_file import write_columns
from ..solver.analysis.simulation import RunError, simulate
from ..solver.compiler.backends import BACKENDS
from ..solver.errors import TrunnionError
from ..solver.measures.exporting import file_axes, times_at_rate
from ..solver.mechanism.limits import MAX_SAMPLES
from ..solver.multibody.coordinates import COORDINATES, LENGTH_COORDINATES
from ..solver.results.motion import Motion
from .output import add_axes_arguments, check_output, print_notes

SAMPLES = 101


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.json", help="the mechanism")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="the results")
    rows = parser.add_mutually_exclusive_group()
    rows.add_argument(
        "--samples",
        type=int,
        metavar="N",
        help=f"rows, from 0 to the duration (default: {SAMPLES})",
    )
    rows.add_argument("--rate", type=float, help="rows a second")
    parser.add_argument("--units", action="store_true", help="end each heading in its SI unit")
    add_axes_arguments(parser)
    parser.add_argument(
        "--backend", choices=BACKENDS, default="auto", help="what runs it (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    mechanism = read_mechanism(arguments.file)
    check_output(arguments.out, arguments.file)
    times = _times(mechanism.duration, arguments.samples, arguments.rate)
    axes = file_axes(arguments.axes, arguments.forward)

    def write(motion: Motion, times: np.ndarray, path: Path) -> None:
        table = {
            f"{name} ({unit})" if arguments.units else name: values
            for name, unit, values in _columns(motion, times, axes)
        }
        write_columns(table, path)

    try:
        motion = simulate(mechanism, arguments.backend)
    except RunError as error:
        partial = arguments.out.with_suffix(".partial.csv")
        write(error.motion, times[times <= error.motion.end], partial)
        raise TrunnionError(f"{error}. The motion until then is in {partial}") from None
    write(motion, times, arguments.out)
    print_notes(motion.notes)
    return 0


def _times(duration: float, samples: int | None, rate: float | None) -> np.ndarray:
    if rate is not None:
        return times_at_rate(duration, rate)
    if samples is not None and not 2 <= samples <= MAX_SAMPLES:
        raise TrunnionError(f"--samples must be between 2 and {MAX_SAMPLES:,}")
    return np.linspace(0.0, duration, samples or SAMPLES)


def _columns(
    motion: Motion, times: np.ndarray, axes: np.ndarray
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each one's name, unit and values."""
    sample = motion.at(times)
    yield "time", "s", times
    for probe in motion.mechanism.probes:
        path = sample.position(probe.body, probe.point) @ axes
        for axis, values in zip("xyz", path.T, strict=True):
            yield f"{probe.name}.{axis}", "m", values
    for joint in motion.mechanism.joints:
        for coordinate in (each.name for each in joint.coordinates if each.drive):
            name = joint.name if len(COORDINATES[joint.type]) == 1 else f"{joint.name}.{coordinate}"
            unit = "N" if coordinate in LENGTH_COORDINATES else "N m"
            yield f"{name}.effort", unit, sample.effort(joint.name, coordinate)
