"""The one owner of what Trunnion keeps between operations, outside the .blend file.

Any of the caches may be dropped at any time. Pending work is in `tasks`.
"""

from dataclasses import dataclass
from typing import Any

# By an object's session_uid: what its shape depends on besides the geometry, and its pieces.
shapes: dict[int, tuple[Any, Any]] = {}
# Likewise: its meshes on the graphics card, for colouring a car.
tints: dict[int, dict[int, Any]] = {}
# By what was asked and the frames: world matrices and values found by stepping the scene.
stepped: dict[tuple[Any, bytes], Any] = {}
# By `Part.key`: what its keys were last written from, and how well they came out.
written: dict[Any, tuple[Any, Any]] = {}
# By `Part.key`: all that its latest keys were fitted from, and those keys.
fitted: dict[Any, tuple[Any, Any]] = {}
# By session_uid: the layout of the baked curves that the user has had no chance to edit.
untouched: dict[int, Any] = {}
# By Part: the rotation mode of its baked keys.
keyed_modes: dict[Any, str] = {}
# The scaling's one Study of the true motion, by all that it is a study of.
studies: dict[Any, Any] = {}

# These are kept by their content, so no edit can outdate them.
motions: dict[str, Any] = {}  # decoded, by the id of their record
curve_rows: dict[Any, Any] = {}  # an F-curve's values on many frames
centre_lines: dict[Any, Any] = {}
solids: dict[bytes, Any] = {}  # a mesh's moments and hull
shared_volumes: dict[Any, Any] = {}  # the moments of where some solids overlap
outlines: dict[str, Any] = {}  # the corners of a vehicle's body
terrains: dict[int, tuple[list[bytes], Any]] = {}  # the latest of each object, by session_uid
vibrations: list[tuple[Any, Any]] = []  # the latest, each with what it was asked for

# By a part's state right after an edit: what taking the edit in made of it. See `bake.edits`.
taken_in: dict[tuple[Any, ...], dict[Any, tuple[str, str]]] = {}
# Likewise, and where the selected Empties were before it. See `bake.applying`.
applied: dict[tuple[Any, ...], tuple[Any, float]] = {}
selected_empties: dict[int, tuple[Any, set[str], float]] = {}
# By kind and a scene's session_uid: see `session.timer`.
tasks: dict[tuple[type, int], Any] = {}
# By a scene's session_uid: the plot of a frequency response that is on show.
responses: dict[int, Any] = {}
# When the chosen proposal began to rock, and its objects' moves.
rocking: dict[str, Any] = {}


@dataclass
class Activity:
    """What Trunnion itself is doing."""

    is_muted: bool = False  # see `events`
    has_rescaled: bool = False  # Blender is yet to report that setting, as if it were a move
    is_surveying: bool = False  # what a survey changes, it changes back, so that is no edit
    is_ticking: bool = False  # inside the timer
    has_frozen: bool = False  # see `collector`
    retrying: int = 0  # how deep in `slices.in_slices`
    resumptions: int = 0  # changes whenever Blender may have run in the middle of some work
    edits: int = 0  # how many times the scene has been edited
    passes: int = 0  # how many times a scene has been stepped through


activity = Activity()


def forget(keys: bool = True) -> None:
    """All that was read from the scene and, with `keys`, all that is known of the keys."""
    for each in (shapes, tints, stepped, studies, untouched):
        each.clear()
    for known in (written, fitted, keyed_modes) if keys else ():
        known.clear()


def forget_sampled() -> None:
    """The scene has been edited. Simulated motion is still what it was."""
    activity.edits += 1
    stepped.clear()
    written.clear()
    untouched.clear()
    if any(study.has_read_scene for study in studies.values()):
        studies.clear()
