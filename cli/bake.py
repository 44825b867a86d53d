"""Simulate the mechanisms of a .blend file, and save it with their keyframes."""

import argparse
from pathlib import Path

from .blender import open_blend, save_blend, start_blender
from .output import print_notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.blend", help="the rigged file")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.blend", help="where to save the result"
    )


def run(arguments: argparse.Namespace) -> int:
    start_blender()
    from .. import api

    open_blend(arguments.file)
    print_notes(api.bake())
    save_blend(arguments.out)
    print(arguments.out)
    return 0
