"""The headings of capture suits and trackers, such as "Hips_position_x", in our own words."""

import re
from collections.abc import Callable, Iterable

_KINDS = {
    **dict.fromkeys(("position", "pos", "location", "loc", "translation"), ""),
    **dict.fromkeys(("rotation", "rot", "orientation", "euler"), "r"),
    **dict.fromkeys(("quaternion", "quat"), "q"),
}
_NO_POSE = ("velocity", "vel", "acceleration", "accel", "acc", "gyro", "scale", "force", "torque")
_KIND, _JOIN = "|".join([*_KINDS, *_NO_POSE]), r"[._:/ ]"
_NAME = rf"(?:(?P<name>.+?)(?:{_JOIN}+|(?-i:(?<=[a-z0-9])(?=[A-Z]))))??"
_FORMS = [
    re.compile(rf"{_NAME}(?P<kind>{_KIND}){_JOIN}*(?P<axis>[wxyz])", re.IGNORECASE),
    re.compile(rf"{_NAME}(?P<axis>[wxyz]){_JOIN}*(?P<kind>{_KIND})", re.IGNORECASE),
]


def translated(labels: Iterable[str], is_part: Callable[[str], bool]) -> dict[str, tuple[str, str]]:
    """The name and the word of each label that is in a dialect. What is no pose has no word."""
    found = {}
    for label in labels:
        match = _FORMS[0].fullmatch(label) or _FORMS[1].fullmatch(label)
        if match and not is_part(label[:-2]):  # which may itself be called "Camera Position"
            found[label] = match["name"] or "", match["kind"].lower(), match["axis"].lower()
    with_w = {(name, kind) for name, kind, axis in found.values() if axis == "w"}
    return {
        label: (name, _word(kind, axis, (name, kind) in with_w))
        for label, (name, kind, axis) in found.items()
    }


def _word(kind: str, axis: str, has_w: bool) -> str:
    prefix = "q" if has_w and _KINDS.get(kind) == "r" else _KINDS.get(kind)
    return "" if prefix is None or (axis == "w" and prefix != "q") else prefix + axis
