"""Simulate a mechanism file, and write its probes' paths and its drives' efforts as CSV.

If the run fails on its way, the rows up to that time go to a file named *.partial.csv.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from ..formats.mechanism_file import read_mechanism
from ..formats.table_file import write_columns
from ..solver.compiler.backends import BACKENDS
from ..solver.errors import TrunnionError
from ..solver.limits import MAX_SAMPLES
from ..solver.mechanism import COORDINATES
from ..solver.motion import Motion
from ..solver.simulation import RunError, simulate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.json")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    parser.add_argument(
        "--samples", type=int, default=101, metavar="N", help="rows, from 0 to the duration (101)"
    )
    parser.add_argument("--backend", choices=BACKENDS, default="auto")


def run(arguments: argparse.Namespace) -> int:
    out: Path = arguments.out
    if not 2 <= arguments.samples <= MAX_SAMPLES:
        raise TrunnionError(f"--samples must be between 2 and {MAX_SAMPLES:,}")
    mechanism = read_mechanism(arguments.file)
    if out.exists() and out.samefile(arguments.file):
        raise TrunnionError(f"--out would overwrite {out.name}, the mechanism itself")
    if out.is_dir() or not out.parent.is_dir():
        raise TrunnionError(f"Cannot write {str(out)!r}: name a file in a folder that exists")
    times = np.linspace(0.0, mechanism.duration, arguments.samples)
    try:
        motion = simulate(mechanism, arguments.backend)
    except RunError as error:
        partial = out.with_suffix(".partial.csv")
        write_columns(columns(error.motion, times[times <= error.motion.end]), partial)
        raise TrunnionError(f"{error}. The motion until then is in {partial}") from None
    write_columns(columns(motion, times), out)
    for note in motion.notes:
        print("trunnion: note:", note, file=sys.stderr)
    return 0


def columns(motion: Motion, times: np.ndarray) -> dict[str, np.ndarray]:
    sample = motion.at(times)
    table = {"time": times}
    for probe in motion.mechanism.probes:
        path = sample.position(probe.body, probe.point)
        table |= {
            f"{probe.name}.{axis}": values for axis, values in zip("xyz", path.T, strict=True)
        }
    for joint in motion.mechanism.joints:
        for coordinate in (each.name for each in joint.coordinates if each.drive):
            name = joint.name if len(COORDINATES[joint.type]) == 1 else f"{joint.name}.{coordinate}"
            table[f"{name}.effort"] = sample.effort(joint.name, coordinate)
    return table
