"""A Motion as bytes: a line that gives the format, meshes, tables, deflated JSON and the tracks.

The JSON holds the Mechanism and the name of each column, so the planner may order its state freely.
"""

import json
import math
import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ..solver.compiler.background import pause, pausing
from ..solver.errors import TrunnionError
from ..solver.geometry.remembering import by_mesh
from ..solver.mechanism.description import Mechanism
from ..solver.model.builder import ModelBuilder, ModelTuning
from ..solver.multibody.targets import CoordinateTarget
from ..solver.results.cycles import Cycle
from ..solver.results.motion import Motion, Polynomials, Trajectory
from ..solver.spatial.values import Mesh
from . import motion_format_1
from .mechanism_file import mechanism_from_json, mechanism_to_json
from .packing import packed, unpacked

FORMAT = 3
MESH, TABLE = "stored mesh", "stored table"  # the keys of their numbers
BYTES_AT_ONCE = 1 << 17
LARGE = 1 << 27  # bytes of terms


def motion_to_bytes(motion: Motion, may_put_away: bool = False) -> bytes:
    """With `may_put_away`, a large motion's terms give way to these until it is next sampled."""
    packs = [packed(track) for track in motion.tracks]
    meshes: dict[Mesh, int] = {}  # each once, though every track's mechanism may have it

    tables: dict[tuple[tuple[int, ...], bytes], int] = {}  # numbers are slow to write as text

    def apart(value: Mesh | np.ndarray) -> dict[str, int]:
        if isinstance(value, Mesh):
            return {MESH: meshes.setdefault(value, len(meshes))}
        return {TABLE: tables.setdefault((value.shape, value.tobytes()), len(tables))}

    def encode(mechanism: Mechanism) -> dict[str, Any]:
        pause()
        return mechanism_to_json(mechanism, apart)

    tracks = [
        _describe(track, motion, encode) | {"powers": powers, "bytes": sum(map(len, pieces))}
        for track, (pieces, powers) in zip(motion.tracks, packs, strict=True)
    ]
    header = {
        "mechanism": encode(motion.mechanism),
        "notes": motion.notes,
        "tracks": tracks,
    }
    deflated = list(map(_deflated, meshes))
    sizes = [(len(mesh.vertices), len(each)) for mesh, each in zip(meshes, deflated, strict=True)]
    contents = b"".join(content for _, content in tables)
    shapes = {"tables": [shape for shape, _ in tables], "checksum": zlib.crc32(contents)}
    first = json.dumps({"format": FORMAT, "meshes": sizes} | shapes).encode() + b"\n"
    numbers = (piece for pieces, _ in packs for piece in pieces)
    text = zlib.compress(json.dumps(header).encode(), 1)
    if may_put_away and sum(track.terms.nbytes for track in motion.tracks) >= LARGE:
        _put_away(motion, cache(lambda: motion_from_bytes(data)))  # before these take more room
    data = b"".join([first, *deflated, contents, text, *numbers])
    return data


def motion_from_bytes(data: bytes) -> Motion:
    try:
        line, _, rest = data.partition(b"\n")
        if (header := json.loads(line))["format"] > FORMAT:
            raise TrunnionError("The stored motion is from a newer Trunnion: update, or bake again")
        if header["format"] == 2:
            raise TrunnionError("The stored motion is from an unreleased Trunnion: bake again")
        if header["format"] == FORMAT:
            meshes, rest = _meshes(header["meshes"], rest)
            tables, rest = _tables(header["tables"], header["checksum"], rest)

            def stood_for(each: dict[str, Any]) -> Any:
                if TABLE in each:
                    return tables[each[TABLE]]
                return meshes[each[MESH]] if MESH in each else each

            inflater = zlib.decompressobj()
            header |= json.loads(inflater.decompress(rest), object_hook=stood_for)
            rest = inflater.unused_data
        whole, tracks = mechanism_from_json(header["mechanism"]), []
        for description in header["tracks"]:
            builder = _builder(description, whole)
            read = _numbers if header["format"] == FORMAT else motion_format_1.numbers
            columns, (starts, lengths, terms), rest = read(description, builder, rest)
            places = {tuple(name): index for index, name in enumerate(columns)}
            if (order := [places[name] for name in builder.columns]) != [*range(len(columns))]:
                terms = terms.take(order, axis=2)
            ranks = tuple((float(time), int(rank)) for time, rank in description["ranks"])
            cycle = description.get("cycle") and _cycle_from(description["cycle"], builder)
            tracks.append(Trajectory(builder, ranks, starts, lengths, Polynomials(terms), cycle))
        return Motion(whole, tuple(tracks), tuple(header["notes"]))
    except (ValueError, LookupError, TypeError, RecursionError, zlib.error):
        raise TrunnionError("The stored motion is damaged: bake again") from None


def _put_away(motion: Motion, stored: Callable[[], Motion]) -> None:
    def fetch(index: int) -> np.ndarray:
        return stored().tracks[index].terms

    for index, track in enumerate(motion.tracks):
        track.polynomials.put_away(partial(fetch, index))


@by_mesh
def _deflated(mesh: Mesh) -> bytes:
    content, stream = mesh.vertices.tobytes() + mesh.triangles.tobytes(), zlib.compressobj(1)
    starts = pausing(range(0, len(content), BYTES_AT_ONCE), 1)
    return b"".join(
        [*(stream.compress(content[n : n + BYTES_AT_ONCE]) for n in starts), stream.flush()]
    )


def _meshes(sizes: list[list[int]], data: bytes) -> tuple[list[Mesh], bytes]:
    """And the bytes that follow them."""
    found, start = [], 0
    for count, size in sizes:
        content = zlib.decompress(data[start : (start := start + size)])
        vertices = np.frombuffer(content, "<f8", 3 * count)
        found.append(Mesh(vertices, np.frombuffer(content, "<i4", offset=vertices.nbytes)))
    return found, data[start:]


def _tables(shapes: list[list[int]], checksum: int, data: bytes) -> tuple[list[Any], bytes]:
    """As lists, and the bytes that follow them."""
    found, start = [], 0
    for shape in shapes:
        table = np.frombuffer(data, "<f8", math.prod(shape), start)
        found.append(table.reshape(shape).tolist())
        start += table.nbytes
    if zlib.crc32(data[:start]) != checksum:
        raise ValueError("The checksum is wrong")
    return found, data[start:]


def _describe(
    track: Trajectory, motion: Motion, encode: Callable[[Mechanism], Any]
) -> dict[str, Any]:
    """The tree is stored, so that the numbers keep their meaning if trees are chosen otherwise."""
    builder = track.builder
    whole = builder.mechanism == motion.mechanism
    twists = (each for each in builder.targets if isinstance(each, CoordinateTarget))
    return {
        "mechanism": None if whole else encode(builder.mechanism),
        "tree": builder.tree.names,
        "backend": builder.backend,
        "twists": [each.joint for each in twists if each.coordinate == "twist"],
        "starts": [[*name, value] for name, value in builder.tuning.starts.items()],
        "inertias": [[*name, value] for name, value in builder.tuning.inertias.items()],
        "dampings": {body: each.tolist() for body, each in builder.tuning.dampings.items()},
        "cycle": track.cycle and _cycle(track.cycle, builder),
        "ranks": track.ranks,
        "shape": track.terms.shape,
        "columns": builder.columns,
    }


def _cycle(cycle: Cycle, builder: ModelBuilder) -> dict[str, Any]:
    """With the names of the columns, in place of their numbers."""
    names = builder.columns
    return vars(cycle) | {
        "advances": list(zip(names, cycle.advances, strict=True)),
        "flips": [names[each] for each in cycle.flips],
        "loose": [(names[column], step) for column, step in cycle.loose],
    }


def _cycle_from(data: dict[str, Any], builder: ModelBuilder) -> Cycle:
    place, advances = builder.columns.index, {tuple(n): each for n, each in data["advances"]}
    by_column: dict[str, Any] = {
        "advances": tuple(advances[name] for name in builder.columns),
        "flips": tuple(place(tuple(name)) for name in data["flips"]),
        "loose": tuple((place(tuple(name)), step) for name, step in data["loose"]),
    }
    return Cycle(**data | by_column)


def _builder(description: dict[str, Any], whole: Mechanism) -> ModelBuilder:
    mechanism = mechanism_from_json(description["mechanism"]) if description["mechanism"] else whole
    twists = [CoordinateTarget(joint, "twist") for joint in description["twists"]]
    builder = ModelBuilder(mechanism, twists, description["tree"])
    builder.backend = "numpy" if description.get("backend") == "numpy" else "auto"
    starts, inertias = (
        {(joint, name): float(value) for joint, name, value in description[key]}
        for key in ("starts", "inertias")
    )
    dampings = {
        body: np.array(each, float) for body, each in description.get("dampings", {}).items()
    }
    builder.tune(ModelTuning(starts, inertias, dampings))
    return builder


def _numbers(description: dict[str, Any], _: ModelBuilder, data: bytes) -> tuple[Any, Any, bytes]:
    (steps, order, _width), size = description["shape"], description["bytes"]
    return (
        description["columns"],
        unpacked(memoryview(data)[:size], steps, order, description["powers"]),
        data[size:],
    )
