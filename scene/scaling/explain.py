"""What the panel says about an entry: its way to the ground, and which factors do nothing."""

from dataclasses import dataclass, field
from typing import Any

from ...solver.errors import TrunnionError
from ...solver.scaling.tree import cut_joints, path_to_ground
from ...solver.spatial.values import GROUND
from ..host.parts import Part
from ..keys.shot import true_shot
from ..rig.elements.body import is_always_simulated
from .listing import used_entries
from .reading import links_of

ALL, NONE, Z = (True, True, True), (False, False, False), (False, False, True)
# The joint's axis is its Z. Each type: which translations and rotations it has, and why.
FREEDOMS = {
    "fixed": (NONE, NONE, "A fixed joint has no motion, so these factors do nothing"),
    "revolute": (NONE, Z, "A hinge only turns about its Z"),
    "prismatic": (Z, NONE, "A slider only moves along its Z"),
    "cylindrical": (Z, Z, "This joint only moves along and about its Z"),
    "screw": (Z, Z, "A screw only moves along and about its Z"),
    "universal": (NONE, (True, False, True), "A universal joint only turns about its Z and X"),
    "spherical": (NONE, ALL, "A ball joint only turns"),
    "planar": ((True, True, False), Z, "A planar joint only slides in X and Y, and turns about Z"),
}


@dataclass
class Explanation:
    # Each step: its kind (BODY, JOINT, VIRTUAL, CUT, PARENT or GROUND) and its label.
    path: list[tuple[str, str]] = field(default_factory=list)
    translation: tuple[bool, ...] = ALL
    rotation: tuple[bool, ...] = ALL
    reason: str = ""
    jointed: bool = False


def explain(scene: Any, part: Part) -> Explanation:
    entry = part.owner.trunnion_scaling
    if is_always_simulated(part):
        try:
            found = _by_joints(scene, part)
        except TrunnionError as error:
            return Explanation(reason=str(error), jointed=True)
    else:
        found = _by_parents(part)
    if entry.type == "ABSOLUTE":
        hangs = any(kind == "JOINT" for kind, _ in found.path)
        reason = "Absolute may pull this body off its joint. Relative never does" if hangs else ""
        return Explanation(found.path, reason=reason, jointed=found.jointed)
    return found


def _by_parents(part: Part) -> Explanation:
    steps = [("BODY" if each == part else "PARENT", each.name) for each in part.lineage()]
    found = Explanation([*steps, ("GROUND", "World")])
    if part.bone and part.owner.bone.use_connect:
        found.translation, found.reason = NONE, "A connected bone only turns"
    return found


def _by_joints(scene: Any, part: Part) -> Explanation:
    for baked in true_shot(scene).baked:
        names = {each: name for name, each in baked.rig.bodies.items()}
        if part in names:
            break
    else:
        return Explanation(reason="Bake, to see this body scaled", jointed=True)
    links = links_of(baked, {*used_entries(scene), part})
    cuts = cut_joints(baked.motion.mechanism, links)
    found = Explanation(jointed=True)
    for body in path_to_ground(links, names[part]):
        joint = links[body].joint
        found.path.append(("BODY", body))
        for cut in cuts:
            if body in (cut.a, cut.b):
                other = cut.b if cut.a == body else cut.a
                found.path.append(("CUT", f"{cut.name} (cut, to {other})"))
        found.path.append(("JOINT", joint.name) if joint else ("VIRTUAL", "Virtual joint"))
    found.path.append(("GROUND", GROUND.title()))
    joint = links[names[part]].joint
    if joint and joint.type in FREEDOMS:
        found.translation, found.rotation, found.reason = FREEDOMS[joint.type]
    return found
