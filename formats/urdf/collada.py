"""Reads the surfaces of a Collada file. Like ROS, it applies the unit and ignores the up axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...solver.mechanism.limits import MAX_FILE_BYTES
from ...solver.spatial.frames import frame, quaternion_matrix, unit
from ...solver.spatial.poses import placed_points
from ..xml_file import DEEPEST, XmlElement, read_xml
from .description import Material
from .locating import locate

# Instances of instances can multiply without end.
MOST_INSTANCES = 100_000
MOST_CORNERS = 30_000_000
_PRIMITIVES = {"triangles", "polylist", "polygons", "tristrips", "trifans"}


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: np.ndarray  # (V, 3) in metres
    corners: np.ndarray  # the vertex at each corner, face after face
    sizes: np.ndarray  # how many corners each face has
    uvs: np.ndarray | None  # (corners, 2)
    material: Material | None = None


def read_collada(path: Path) -> list[Surface]:
    root = read_xml(path, MAX_FILE_BYTES)
    if root.tag != "COLLADA":
        raise root.refusal(f"this is not Collada, which starts with <COLLADA>, not <{root.tag}>")
    return _Document(root, path).surfaces()


class _Document:
    def __init__(self, root: XmlElement, path: Path) -> None:
        self.root, self.path = root, path
        # By tag too, since some exporters give a node and its geometry the same id.
        self.named = {(each.tag, each.get("id")): each for each in root.every(".//*[@id]")}
        self.arrays: dict[XmlElement, np.ndarray] = {}
        self.shapes: dict[XmlElement, Surface] = {}
        self.materials: dict[XmlElement, Material] = {}

    def target(self, element: XmlElement, attribute: str, tag: str) -> XmlElement:
        name = element.attribute(attribute).removeprefix("#")
        if (tag, name) not in self.named:
            raise element.refusal(f"there is no <{tag}> with the id {name!r}")
        return self.named[tag, name]

    def surfaces(self) -> list[Surface]:
        found, corners = [], 0
        for X, instance, geometry in self.instances():
            bound = {each.get("symbol"): each for each in instance.every(".//instance_material")}
            for primitive in (each for each in geometry.every("mesh/*") if each.tag in _PRIMITIVES):
                if primitive not in self.shapes:
                    self.shapes[primitive] = self.shape(primitive)
                shape = self.shapes[primitive]
                corners += max(len(shape.corners), MOST_CORNERS // MOST_INSTANCES)
                if corners > MOST_CORNERS:
                    raise primitive.refusal("the mesh is too large")
                material = self.material(bound.get(primitive.get("material")))
                found.append(replace(_placed(shape, X), material=material))
        return [each for each in found if len(each.sizes)]

    def instances(self) -> Iterator[tuple[np.ndarray, XmlElement, XmlElement]]:
        metres = 1.0
        if (given := self.root.first("asset/unit[@meter]")) is not None:
            metres = given.numbers(given.attribute("meter").replace(",", "."), "the unit", 1)[0]
        chosen = self.root.first("scene/instance_visual_scene")
        scenes = self.root.every("library_visual_scenes/visual_scene")[:1]
        scenes = scenes if chosen is None else [self.target(chosen, "url", "visual_scene")]
        X_top = np.diag([metres, metres, metres, 1.0])
        if not scenes:
            yield from ((X_top, g, g) for g in self.root.every("library_geometries/geometry"))
        nodes = [(scene, X_top, 0) for scene in scenes]
        for node, X_above, depth in nodes:
            if len(nodes) > MOST_INSTANCES or depth > DEEPEST:
                raise node.refusal("its nodes hold each other, or there are too many of them")
            X = X_above @ _transform(node)
            for each in node.every("*"):
                if each.tag == "node":
                    nodes.append((each, X, depth + 1))
                elif each.tag == "instance_node":
                    nodes.append((self.target(each, "url", "node"), X, depth + 1))
                elif each.tag == "instance_geometry":
                    yield X, each, self.target(each, "url", "geometry")
                elif each.tag == "instance_controller":
                    skin = self.target(each, "url", "controller").child("skin")
                    bind = skin.findtext("bind_shape_matrix")
                    X_bind = skin.numbers(bind, "the matrix", 16) if bind else np.eye(4)
                    yield X @ X_bind.reshape(4, 4), each, self.target(skin, "source", "geometry")

    def shape(self, primitive: XmlElement) -> Surface:
        inputs = primitive.every("input")
        offsets = [_count(each, "offset", "0") for each in inputs]
        width = max(offsets, default=0) + 1
        lists = [_indices(each) for each in (*primitive.every("p"), *primitive.every("ph/p"))]
        if any(len(each) % width for each in lists):
            raise primitive.refusal("its indices do not fit its inputs")
        rows, sizes = _faces(primitive, [each.reshape(-1, width) for each in lists], width)
        columns: dict[str, tuple[XmlElement, np.ndarray]] = {}
        for given, offset in zip(inputs, offsets, strict=True):
            is_vertex = given.get("semantic") == "VERTEX"
            inner = self.target(given, "source", "vertices").every("input") if is_vertex else []
            for each in inner or [given]:
                columns.setdefault(each.get("semantic", ""), (each, rows[:, offset]))
        if "POSITION" not in columns:
            raise primitive.refusal("it has no positions")
        source, indices = columns["POSITION"]
        used, corners = np.unique(indices, return_inverse=True)
        uvs = self.rows(*columns["TEXCOORD"], 2) if "TEXCOORD" in columns else None
        return Surface(self.rows(source, used, 3), corners, sizes, uvs)

    def rows(self, given: XmlElement, indices: np.ndarray, width: int) -> np.ndarray:
        source = self.target(given, "source", "source")
        if source not in self.arrays:
            array = source.child("float_array")
            # Exporters have been known to write the decimal comma of their user's language.
            self.arrays[source] = array.numbers((array.text or "").replace(",", "."), "the array")
        accessor = source.first("technique_common/accessor")
        stride = width if accessor is None else _count(accessor, "stride", "1")
        first = 0 if accessor is None else _count(accessor, "offset", "0")
        places = first + indices[:, None] * stride + np.arange(width)
        if stride < width or places.max(initial=-1) >= len(self.arrays[source]):
            raise given.refusal("an index points past the end of its array")
        return self.arrays[source][places]

    def material(self, binding: XmlElement | None) -> Material | None:
        name = "" if binding is None else binding.get("target", "").removeprefix("#")
        element = self.named.get(("material", name))
        if element is not None and element not in self.materials:
            effect = self.target(element.child("instance_effect"), "url", "effect")
            material = Material(element.get("name") or name, texture=self.texture(effect))
            if (colour := effect.first(".//diffuse/color")) is not None:
                given = colour.numbers((colour.text or "").replace(",", "."), "the colour")
                red, green, blue, alpha = [*given.clip(0.0, 1.0).tolist(), 1.0, 1.0, 1.0, 1.0][:4]
                material = replace(material, colour=(red, green, blue, alpha or 1.0))
            self.materials[element] = material
        return None if element is None else self.materials[element]

    def texture(self, effect: XmlElement) -> Path | None:
        texture = effect.first(".//diffuse/texture")
        name = "" if texture is None else texture.get("texture", "")
        parameters = {each.get("sid"): each for each in effect.every(".//newparam")}
        for step in ("sampler2D/source", "surface/init_from"):
            if name in parameters:
                name = parameters[name].findtext(step, name).strip()
        image = self.named.get(("image", name))
        return None if image is None else locate("".join(image.itertext()), self.path)


def _count(element: XmlElement, name: str, default: str) -> int:
    return int(_whole(element, element.numbers(element.get(name, default), name, 1))[0])


def _indices(element: XmlElement) -> np.ndarray:
    return _whole(element, element.numbers(element.text, f"<{element.tag}>"))


def _whole(element: XmlElement, values: np.ndarray) -> np.ndarray:
    if ((values < 0) | (values > MOST_CORNERS) | (values % 1 != 0)).any():
        raise element.refusal(f"<{element.tag}> has a count or an index that is out of range")
    return values.astype(np.int64)


def _faces(primitive: XmlElement, lists: list[np.ndarray], width: int) -> tuple[np.ndarray, ...]:
    """A row of indices for each corner, and each face's number of corners."""
    if primitive.tag in {"tristrips", "trifans"}:
        lists = [each[_triangles(len(each), primitive.tag == "trifans")] for each in lists]
    rows = np.concatenate([np.zeros((0, width), dtype=np.int64), *lists])
    if primitive.tag == "polylist" and len(rows):
        sizes = _indices(primitive.child("vcount"))
    elif primitive.tag == "polygons":
        sizes = np.array([len(each) for each in lists], dtype=np.int64)
    else:
        sizes = np.full(len(rows) // 3, 3)
    if sizes.sum() != len(rows):
        raise primitive.refusal("its indices do not fit its faces")
    return rows[np.repeat(sizes >= 3, sizes)], sizes[sizes >= 3]


def _triangles(corners: int, fan: bool) -> np.ndarray:
    first = np.arange(corners - 2)
    swap = 0 if fan else first % 2
    return np.column_stack([first * (not fan), first + 1 + swap, first + 2 - swap]).ravel()


def _transform(node: XmlElement) -> np.ndarray:
    X = np.eye(4)
    for each in node.every("*"):
        count = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3}.get(each.tag)
        if count is None:
            continue
        values = each.numbers((each.text or "").replace(",", "."), f"<{each.tag}>", count)
        if each.tag == "matrix":
            X = X @ values.reshape(4, 4)
        elif each.tag == "translate":
            X = X @ frame(np.eye(3), values)
        elif each.tag == "scale":
            X = X @ np.diag([*values, 1.0])
        elif values[:3].any():
            half = math.radians(values[3]) / 2
            turn = np.array([math.cos(half), *(math.sin(half) * unit(values[:3]))])
            X = X @ frame(quaternion_matrix(turn), np.zeros(3))
    return X


def _placed(shape: Surface, X: np.ndarray) -> Surface:
    shape = replace(shape, vertices=placed_points(X, shape.vertices))
    if np.linalg.det(X[:3, :3]) >= 0:
        return shape
    # A mirror would turn the faces inside out.
    uvs = None if shape.uvs is None else shape.uvs[::-1]
    return replace(shape, corners=shape.corners[::-1], sizes=shape.sizes[::-1], uvs=uvs)
