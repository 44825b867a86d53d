"""A Motion as bytes, with its Mechanism: a line of JSON, then each track's numbers."""

import json
from typing import Any

import numpy as np

from ..solver.errors import TrunnionError
from ..solver.motion import Motion, Track
from ..solver.planning import Blueprint, Tuning
from ..solver.targets import CoordinateTarget
from .mechanism_file import mechanism_from_json, mechanism_to_json

FORMAT = 1


def motion_to_bytes(motion: Motion) -> bytes:
    header = {
        "format": FORMAT,
        "mechanism": mechanism_to_json(motion.mechanism),
        "notes": motion.notes,
        "tracks": [_describe(track, motion) for track in motion.tracks],
    }
    arrays = (
        each for track in motion.tracks for each in (track.starts, track.lengths, track.terms)
    )
    numbers = (np.ascontiguousarray(array, "<f8").data for array in arrays)
    return b"".join([json.dumps(header).encode(), b"\n", *numbers])


def motion_from_bytes(data: bytes) -> Motion:
    try:
        end = data.index(b"\n")
        header = json.loads(data[:end])
        if header["format"] != FORMAT:
            raise TrunnionError("The stored motion is from a newer Trunnion: update, or bake again")
        numbers = np.frombuffer(data[end + 1 :], dtype="<f8")
        tracks = []
        for description in header["tracks"]:
            track, numbers = _track(description, header["mechanism"], numbers)
            tracks.append(track)
        return Motion(
            mechanism_from_json(header["mechanism"]), tuple(tracks), tuple(header["notes"])
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TrunnionError("The stored motion is damaged: bake again") from None


def _describe(track: Track, motion: Motion) -> dict[str, Any]:
    """The tree is stored, so that the numbers keep their meaning if trees are chosen otherwise."""
    blueprint = track.blueprint
    whole = blueprint.mechanism == motion.mechanism
    twists = (each for each in blueprint.targets if isinstance(each, CoordinateTarget))
    return {
        "mechanism": None if whole else mechanism_to_json(blueprint.mechanism),
        "tree": blueprint.tree.names,
        "backend": blueprint.backend,
        "twists": [each.joint for each in twists if each.coordinate == "twist"],
        "starts": [[*name, value] for name, value in blueprint.tuning.starts.items()],
        "inertias": [[*name, value] for name, value in blueprint.tuning.inertias.items()],
        "ranks": track.ranks,
        "shape": track.terms.shape,
    }


def _track(
    description: dict[str, Any], whole: Any, numbers: np.ndarray
) -> tuple[Track, np.ndarray]:
    mechanism = mechanism_from_json(description["mechanism"] or whole)
    twists = [CoordinateTarget(joint, "twist") for joint in description["twists"]]
    blueprint = Blueprint(mechanism, twists, description["tree"])
    blueprint.backend = "numpy" if description.get("backend") == "numpy" else "auto"
    starts, inertias = (
        {(joint, name): float(value) for joint, name, value in description[key]}
        for key in ("starts", "inertias")
    )
    blueprint.tune(Tuning(starts, inertias))
    ranks = tuple((float(time), int(rank)) for time, rank in description["ranks"])
    steps, _, size = shape = description["shape"]
    if size != blueprint.plan.state.size:
        raise ValueError("the state is not laid out as the mechanism's")
    times, lengths, values, rest = np.split(numbers, np.cumsum([steps, steps, np.prod(shape)]))
    return Track(blueprint, ranks, times, lengths, values.reshape(shape)), rest
