"""Assemblies of bare meshes: finding their joints, and checking their motion for clashes."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ..scene.host import events
from ..scene.host.parts import Part
from ..scene.host.slices import Slices, finished
from ..scene.host.units import metres_per_unit
from ..scene.rig.elements.joint import LABELS
from ..scene.tools.assemblies import clashes, sizing, springs
from ..scene.tools.assemblies import proposals as proposing
from ..scene.tools.assemblies.proposals import Proposal
from ..solver.assemblies.links import GEARS
from ..solver.assemblies.mobility import Mobility
from ..solver.errors import TrunnionError
from . import arguments
from .bodies import add_body
from .contact import add_contact, set_contact_shape
from .coordinates import set_joint_spring
from .elements import add_coupler, add_joint
from .forces import add_spring
from .rigging import all_or_nothing, joint_name

__all__ = ["add_detected_joints", "detect_joints", "find_clashes"]

GIVE = 0.1  # of a follower's radius
PRESSED = 0.25  # of a follower's length, by which its light spring is


def detect_joints(objects: Iterable[bpy.types.Object]) -> list[Proposal]:
    """The joints, gears, cams and springs of these objects and their children. It changes nothing.

    Each proposal has a `type`, the objects `a` and `b`, a `point`, an `axis` and a `reason`. Those
    that are doubtful come first.
    """
    return finished(detect_in_slices(objects))


def detect_in_slices(objects: Iterable[bpy.types.Object]) -> Slices[list[Proposal]]:
    found = [arguments.part_in_scene(each).object for each in arguments.parts(objects) or ()]
    return proposing.propose(bpy.context.scene, found)


def add_detected_joints(
    proposals: Iterable[Proposal],
    *,
    ground: bpy.types.Object | None = None,
    size: float | None = None,
) -> list[Any]:
    """Add what is proposed, and make its parts bodies, all but `ground`. Returns an Empty for each.

    `size` is the real length of the assembly's longest side, in metres. Both have a likely default.
    """
    chosen, scene = arguments.several(proposals), bpy.context.scene
    if not all(isinstance(each, Proposal) for each in chosen):
        raise TrunnionError(f"Expected proposals from detect_joints, not {proposals!r}")
    arguments.optional_part(ground)
    if (size := arguments.optional_number(size, "size")) is not None and size <= 0:
        raise TrunnionError(f"The size is {size:g}, but must be above zero")
    for each in chosen:
        arguments.choice(each.type, "type of proposal", (*LABELS, *GEARS, "contact", "spring"))
        arguments.editable(each.a), arguments.editable(each.b)
    if not chosen:
        return []
    is_divided = any(each.numbers and each.ground == ground for each in chosen)
    chosen = proposing.with_pieces_made(chosen)
    ground = ground if ground and not is_divided else proposing.likely_ground(chosen)
    chosen, parts = proposing.from_ground(chosen, ground), proposing.parts_of(chosen)
    length = sizing.length_of(scene, parts)
    scale = float(f"{size / length:.5g}") if size else sizing.likely_scale(parts, length)
    with all_or_nothing():
        # Chosen before any is made a body, or its children would seem to ride on it.
        for part in [each for each in parts if each != ground and _needs_body(each, chosen)]:
            _add_body(part, scale)
        if ground and Part(ground).body not in (None, Part(ground)):
            _add_body(ground, scale)
            add_joint(
                "fixed",
                None,
                ground,
                point=ground.matrix_world.translation[:],
                name=f"{ground.name} Mount",
            )
        made = {n: _joint(each) for n, each in enumerate(chosen) if each.type in LABELS}
        links, _ = proposing.as_links(chosen)
        mobility, still = Mobility(links, len(parts)), parts.index(ground) if ground in parts else 0
        for number, link in enumerate(links):
            if number not in made:
                own = [made.get(mobility.joint_of(each, still)) for each in (link.a, link.b)]
                made[number] = _element(chosen[number], *own)
    return [each for _, each in sorted(made.items()) if each]


def find_clashes() -> list[clashes.Clash]:
    """The parts that pass through each other in the baked motion, the deepest first.

    Each has the objects `a` and `b`, its `frames`, and the worst `depth` (m), `frame` and `point`.
    """
    return finished(clashes.find_clashes(bpy.context.scene))


def _needs_body(each: Any, chosen: list[Proposal]) -> bool:
    body = Part(each).body
    if body is None or body == Part(each):
        return body is None
    return any(
        e.type != "fixed" and each in (e.a, e.b) and Part(e.a).body == Part(e.b).body
        for e in chosen
    )


def _add_body(each: Any, scale: float) -> None:
    settings = add_body(each)
    if scale != 1.0:
        with events.muted():  # it has no joints yet to hand that on by
            settings.scale = scale


def _end(each: Proposal) -> Any:
    """Of a rod or a coil."""
    return np.add(each.point, np.multiply(each.axis, each.sizes[0])).tolist()


def _joint(each: Proposal) -> Any:
    name = joint_name(each.type, each.a, each.b)
    end = _end(each) if each.type == "distance" and each.sizes else None
    joint = add_joint(
        each.type, each.a, each.b, point=each.point, axis=each.axis, point2=end, name=name
    )
    if each.type == "fixed":  # there may be hundreds
        joint.hide_set(True)
    return joint


def _element(each: Proposal, joint_a: Any, joint_b: Any) -> Any:
    """The joints are those in which its two parts move. Without them, it has nothing to do."""
    scene, names = bpy.context.scene, f"{each.a.name}-{each.b.name}"
    if each.type == "contact":
        return _contact(each, f"{names} Contact") if joint_a and joint_b else None
    if each.type in GEARS:
        if not (joint_a and joint_b) or joint_a == joint_b:
            return None
        sizes = np.multiply(each.sizes, metres_per_unit(scene) if each.type == "rack" else 1.0)
        return add_coupler(
            each.type,
            [joint_a, joint_b],
            sizes=sizes.tolist(),
            reverse=each.reverse,
            name=f"{names} Gears",
        )
    if not (joint_b and joint_b.trunnion_joint.type == "PRISMATIC"):
        return None
    stiffness, damping = springs.rates(scene, each)
    if not each.sizes:
        bpy.context.view_layer.update()
        sense = np.sign(np.array(joint_b.matrix_world)[:3, 2] @ each.axis)
        sense *= 1.0 if joint_b.trunnion_joint.b.object == each.b else -1.0
        rest = sense * PRESSED * max(each.b.dimensions) * metres_per_unit(scene)
        set_joint_spring(joint_b, stiffness=stiffness, damping=damping, rest=rest)
        return None
    made = add_spring(
        each.a,
        each.b,
        point_a=each.point,
        point_b=_end(each),
        stiffness=stiffness,
        damping=damping,
        name=f"{names} Spring",
    )
    springs.show_coil(scene, each, made)
    return made


def _contact(each: Proposal, name: str) -> Any:
    """A plain follower touches as an exact shape, which is a hundred times as quick as its mesh."""
    give = None
    if each.sizes and each.b.trunnion_shape == "AUTO":
        radius, flat = each.sizes
        set_contact_shape(each.b, "cylinder" if flat > 0.5 * radius else "capsule")
        give = GIVE * radius * metres_per_unit(bpy.context.scene)
    return add_contact(each.a, each.b, friction=0.0, bounce=0.05, give=give, name=name)
