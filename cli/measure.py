"""Write the measures of a .blend file as CSV, and their plot as an image.

These are the measures listed in the file's sidebar, and any given with --add. A rig that has not
been baked, or has changed since, is simulated first. The .blend file is left as it is.
"""

import argparse
from pathlib import Path
from typing import Any

from ..solver.errors import TrunnionError, suggestion
from .blender import open_blend, start_blender
from .output import add_axes_arguments, check_output, print_notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.blend", help="the file to measure")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="the measures")
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="also save the plot")
    parser.add_argument(
        "--add",
        nargs="+",
        action="append",
        default=[],
        metavar=("QUANTITY", "MARKER"),
        help="a quantity, then its action, base and reference; a bone is ARMATURE/BONE."
        " Or 'expression', then its text",
    )
    parser.add_argument("--rate", type=float, help="rows a second (default: a row a frame)")
    add_axes_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    for out in filter(None, (arguments.out, arguments.plot)):
        check_output(out, arguments.file)
    start_blender()
    from .. import api

    open_blend(arguments.file)
    for quantity, *names in arguments.add:
        if quantity.lower() == "expression":
            api.add_measure(quantity, expression=" ".join(names))
            continue
        if len(names) > 3:
            raise TrunnionError("--add takes a quantity and at most three markers")
        api.add_measure(quantity, *([_marker(name) for name in names] or [None]))
    notes = api.bake() if _needs_baking(api) else []
    notes += api.export_measures(
        arguments.out.resolve(), rate=arguments.rate, axes=arguments.axes, forward=arguments.forward
    )
    if arguments.plot:
        api.save_plot(arguments.plot.resolve())
    print_notes(notes)
    return 0


def _owners() -> dict[str, Any]:
    import bpy

    objects = bpy.context.scene.objects
    bones = {f"{o.name}/{bone.name}": bone for o in objects if o.pose for bone in o.pose.bones}
    return {"world": None, **bones, **dict(objects.items())}


def _marker(name: str) -> Any:
    owners = _owners()
    if name not in owners:
        raise TrunnionError(f"There is no object {name!r}{suggestion(name, owners)}")
    return owners[name]


def _needs_baking(api: Any) -> bool:
    bodies = [each for each in _owners().values() if each and each.trunnion_role == "BODY"]
    unbaked = (not (each.trunnion_motion or each.trunnion_body.animated) for each in bodies)
    return any(unbaked) or api.is_outdated()
