"""Reads a URDF file, with the defaults of the specification."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...solver.errors import listed, suggestion
from ...solver.mechanism.limits import MAX_CONNECTED_BODIES
from ...solver.spatial.angles import rotation
from ...solver.spatial.frames import frame, quaternion_matrix, snapped, unit
from ..xml_file import XmlElement, read_xml
from .description import (
    JOINT_TYPES,
    Connection,
    Description,
    Inertial,
    Material,
    Mimic,
    UrdfLink,
    Visual,
)
from .locating import locate

MOST_BYTES = 16 << 20
ONE_COORDINATE = ("revolute", "prismatic")
_TENSOR = (("ixx", "ixy", "ixz"), ("ixy", "iyy", "iyz"), ("ixz", "iyz", "izz"))
_FOR_OTHER_PROGRAMS = {"gazebo", "transmission", "ros2_control"}


def read_description(path: str | os.PathLike[str], packages: Path | None = None) -> Description:
    robot = read_xml(path, MOST_BYTES)
    _refuse_xacro(robot, Path(path))
    if robot.tag != "robot":
        raise robot.refusal(f"this is not URDF, which starts with <robot>, not <{robot.tag}>")
    elements, joints = _by_name(robot, "link"), _by_name(robot, "joint")
    if not 0 < len(elements) <= MAX_CONNECTED_BODIES:
        limit = f"{MAX_CONNECTED_BODIES:,}"
        raise robot.refusal(f"the robot has {len(elements):,} links, but needs from 1 to {limit}")
    reader = _Reader(robot, Path(path), packages)
    links = {name: reader.link(element) for name, element in elements.items()}
    for element in joints.values():
        parent, child = (_link_name(element.child(end), links) for end in ("parent", "child"))
        if rival := links[child].joint:
            raise element.refusal(
                f"link {child!r} is the child of joint {rival.name!r} already. URDF cannot close"
                " a loop: remove this joint, and add it after importing"
            )
        links[child] = replace(links[child], joint=reader.joint(element, parent))
    name = robot.get("name", "").strip() or Path(path).stem
    return Description(name, _from_the_root(robot, links), tuple(reader.notes()))


def _refuse_xacro(robot: XmlElement, path: Path) -> None:
    read = [each for each in robot.every("*") if each.tag not in _FOR_OTHER_PROGRAMS]
    for element in (inner for each in read for inner in (each, *each.every(".//*"))):
        values = "".join(element.attrib.values())
        if element.tag.startswith("xacro:") or "${" in values or "$(arg" in values:
            target = path.stem.removesuffix(".urdf") + "_expanded" * (path.suffix == ".urdf")
            raise element.refusal(
                "this is a xacro file, which is a template for URDF. Expand it with"
                f" `xacro {path.name} -o {target}.urdf` (`pip install xacro`), and import that"
            )


def _by_name(robot: XmlElement, tag: str) -> dict[str, XmlElement]:
    found: dict[str, XmlElement] = {}
    for element in robot.every(tag):
        if found.setdefault(name := element.attribute("name"), element) is not element:
            raise element.refusal(f"there are two {tag}s named {name!r}: rename one")
    return found


def _link_name(element: XmlElement, links: dict[str, UrdfLink]) -> str:
    if (name := element.attribute("link")) not in links:
        raise element.refusal(f"there is no link {name!r}{suggestion(name, links)}")
    return name


def _from_the_root(robot: XmlElement, links: dict[str, UrdfLink]) -> tuple[UrdfLink, ...]:
    children: dict[str | None, list[UrdfLink]] = {}
    for link in links.values():
        children.setdefault(link.joint.parent if link.joint else None, []).append(link)
    ordered = children.get(None, [])
    if len(ordered) > 1:
        names = listed(each.name for each in ordered)
        raise robot.refusal(f"a robot has one root, but no joint has {names} as its child")
    for link in ordered:
        ordered += children.get(link.name, [])
    if circle := sorted(links.keys() - {each.name for each in ordered}):
        raise robot.refusal(f"the joints of {listed(circle)} go round in a circle, with no root")
    return tuple(ordered)


def _values(element: XmlElement | None, name: str, default: str | None, count: int) -> np.ndarray:
    if element is None:
        return np.array((default or "").split(), dtype=float)
    text = element.attribute(name) if default is None else element.get(name, "").strip() or default
    return element.numbers(text, f"{name} of <{element.tag}>", count)


def _number(element: XmlElement | None, name: str, default: str | None = None) -> float:
    return float(_values(element, name, default, 1)[0])


def _amount(element: XmlElement | None, name: str, default: str | None = None) -> float:
    if (value := _number(element, name, default)) < 0 and element is not None:
        raise element.refusal(f"{name} of <{element.tag}> is negative ({value:g})")
    return value


def _origin(holder: XmlElement) -> np.ndarray:
    origin = holder.first("origin")
    R = rotation(_values(origin, "rpy", "0 0 0", 3)[None], "XYZ")[0]
    if origin is not None and "quat_xyzw" in origin.attrib:
        quaternion = _values(origin, "quat_xyzw", None, 4)
        if "rpy" in origin.attrib or not quaternion.any():
            raise origin.refusal("give either rpy, or a quat_xyzw that is not zero")
        R = quaternion_matrix(unit(np.roll(quaternion, 1)))
    return frame(snapped(R), _values(origin, "xyz", "0 0 0", 3))


def _inertial(element: XmlElement | None) -> Inertial:
    if element is None:
        return Inertial(0.0, np.zeros(3), np.zeros((3, 3)))
    X, given = _origin(element), element.first("inertia")
    own = np.array([[_number(given, name, "0") for name in row] for row in _TENSOR])
    mass = _amount(element.child("mass"), "value")
    return Inertial(mass, X[:3, 3], X[:3, :3] @ own @ X[:3, :3].T)


def _mimic(mimic: XmlElement | None) -> Mimic | None:
    if mimic is None:
        return None
    multiplier, offset = _number(mimic, "multiplier", "1"), _number(mimic, "offset", "0")
    return Mimic(mimic.attribute("joint"), multiplier, offset)


class _Reader:
    def __init__(self, robot: XmlElement, path: Path, packages: Path | None) -> None:
        self.path, self.packages = path, packages
        self.remarks: dict[str, list[str]] = {}
        # A material may be defined in one link, and used by name in any other.
        defined = [*robot.every("link/visual/material")[::-1], *robot.every("material")]
        self.materials = {each.get("name"): each for each in defined if len(each)}

    def notes(self) -> list[str]:
        return [text.format(listed(names)) for text, names in self.remarks.items()]

    def remark(self, text: str, name: str) -> None:
        self.remarks.setdefault(text, []).append(name)

    def link(self, element: XmlElement) -> UrdfLink:
        shown = element.every("visual") or element.every("collision")
        visuals = tuple(filter(None, map(self.visual, shown)))
        return UrdfLink(element.attribute("name"), _inertial(element.first("inertial")), visuals)

    def visual(self, element: XmlElement) -> Visual | None:
        shape = element.first("geometry/*")
        if shape is None or shape.tag not in {"box", "cylinder", "sphere", "mesh"}:
            kind = "empty" if shape is None else shape.tag
            self.remark("Geometry that is not part of URDF is left out: {}", kind)
            return None
        origin, material = _origin(element), self.material(element.first("material"))
        if shape.tag == "mesh":
            count = 1 if len(shape.get("scale", "").split()) == 1 else 3
            scale = _values(shape, "scale", "1 1 1", count) * np.ones(3)
            filename = shape.attribute("filename")
            path = locate(filename, self.path, self.packages)
            return Visual(origin, "mesh", scale, material, filename, path)
        if shape.tag == "box":
            return Visual(origin, "box", _values(shape, "size", None, 3), material)
        width = 2 * _amount(shape, "radius")
        length = _amount(shape, "length") if shape.tag == "cylinder" else width
        return Visual(origin, shape.tag, np.array([width, width, length]), material)

    def material(self, element: XmlElement | None) -> Material | None:
        if element is not None and not len(element):
            element = self.materials.get(element.get("name"))
        if element is None:
            return None
        colour = _values(element.first("color"), "rgba", "0.8 0.8 0.8 1", 4)
        red, green, blue, alpha = colour.clip(0.0, 1.0).tolist()
        texture, image = element.first("texture[@filename]"), None
        if texture is not None and (filename := texture.get("filename")):
            image = locate(filename, self.path, self.packages)
            if image is None:
                self.remark("Plain colour stands in for textures that were not found: {}", filename)
        return Material(element.get("name") or "Material", (red, green, blue, alpha), image)

    def joint(self, element: XmlElement, parent: str) -> Connection:
        name, written = element.attribute("name"), element.attribute("type")
        if written not in JOINT_TYPES:
            problem = f"there is no joint type {written!r}{suggestion(written, JOINT_TYPES)}"
            raise element.refusal(problem)
        joint = Connection(name, JOINT_TYPES[written], parent, _origin(element), np.eye(3)[2])
        if joint.type == "fixed":
            return joint
        dynamics = element.first("dynamics")
        damping, friction = (_amount(dynamics, each, "0") for each in ("damping", "friction"))
        joint = replace(joint, damping=damping, friction=friction)
        if joint.type in (*ONE_COORDINATE, "planar"):
            axis = _values(element.first("axis"), "xyz", "1 0 0", 3)
            if not axis.any():
                raise element.refusal(f"the axis of joint {name!r} is zero, so it has no direction")
            joint = replace(joint, axis=unit(axis))
        if joint.type not in ONE_COORDINATE:
            return joint
        limit = element.first("limit")
        limits = None if written == "continuous" else self.limits(limit, name)
        effort = abs(_number(limit, "effort", "0"))
        return replace(joint, limits=limits, effort=effort, mimic=_mimic(element.first("mimic")))

    def limits(self, limit: XmlElement | None, joint: str) -> tuple[float, float] | None:
        if limit is None:
            self.remark("Joints with no <limit> move without limits: {}", joint)
            return None
        # Some exporters write an unlimited joint's range as infinite.
        lower, upper = (
            float(text) if text.lower().lstrip("+-") == "inf" else _number(limit, end, "0")
            for end in ("lower", "upper")
            for text in [limit.get(end, "")]
        )
        if lower > upper:
            raise limit.refusal(
                f"the lower limit of joint {joint!r} ({lower:g}) is above the upper ({upper:g})"
            )
        if lower == upper:
            self.remark("Equal limits hold these joints still until you switch them off: {}", joint)
        return lower, upper
