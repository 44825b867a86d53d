"""What the commands that write results share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from ..solver.errors import TrunnionError
from ..solver.measures.exporting import AXES, FORWARD


def add_axes_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--axes",
        choices=AXES,
        default="blender",
        type=str.lower,
        help="of vectors; SAE's are forward, right and down (default: %(default)s)",
    )
    parser.add_argument(
        "--forward",
        choices=FORWARD,
        default="x",
        type=str.lower,
        help="for SAE axes, as in --forward=-y (default: %(default)s)",
    )


def check_output(out: Path, source: Path) -> None:
    """Before the work, so that none is lost."""
    if out.exists() and source.exists() and out.samefile(source):
        raise TrunnionError(f"That would overwrite {source.name} itself: name another file")
    if out.is_dir() or not out.parent.is_dir():
        raise TrunnionError(f"Cannot write {str(out)!r}: name a file in a folder that exists")


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print("trunnion: note:", note, file=sys.stderr)
