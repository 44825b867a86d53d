"""Chooses the object that a model is simulated as, and finds what has no faces but rides too."""

from typing import Any

import numpy as np

from ....solver.spatial.poses import placed_points
from ....solver.vehicle.finding.sorting import Role
from ...animation import transforms
from ...animation.sampling import Poses
from ...host.parts import Part
from ...shapes.mass.shapes import skeleton
from ...shapes.sources import box_of
from . import loans
from .dividing import targets_of
from .members import Duty, new_empty
from .recognising import Found
from .selection import ancestors
from .skins import bones_of


def riders_without_faces(found: Found, labels: dict[Any, int], rest: Poses) -> list[Any]:
    """Empties, lamps and armatures that are in the car, or that hold or shape only parts of it."""
    riding = [each for each, label in labels.items() if label >= Role.BODY]
    staying = [*(each for each, label in labels.items() if label < Role.BODY), found.path]
    outside = {above for each in staying if each for above in ancestors(each)}
    holding = {above for each in riding for above in ancestors(each)}
    shaping = {target for each in riding for target in targets_of(each)}
    lenses = (each for each in rest.animation.scene.objects if each.type in {"CAMERA", "LIGHT"})
    watched = {getattr(each, "target", None) for lens in lenses for each in lens.constraints}
    hull = found.stance.local(found.shells.points(found.bodies))
    margin = 0.5 * found.stance.wheels[0].radius
    low, high = np.minimum(hull.min(axis=0), 0.0) - margin, hull.max(axis=0) + margin

    def is_in_car(each: Any) -> bool:
        box = found.stance.local(placed_points(found.X_UW, box_of(rest, each)))
        is_free = each.type != "CAMERA" and each not in watched and is_still(each, rest)
        is_sibling = not each.parent or each.parent in holding
        return is_free and is_sibling and bool(((box >= low) & (box <= high)).all())

    others = (each for each in found.others if each not in outside and Part(each).is_editable)
    return [
        *(
            each
            for each in shaping
            if labels.get(each, Role.SCENERY) == Role.SCENERY and Part(each).is_editable
        ),
        *(each for each in others if each in holding or is_in_car(each)),
    ]


def is_still(each: Any, rest: Poses) -> bool:
    return rest.animation.is_still(Part(each)) and not rest.animation.is_indirect(Part(each))


def choose_chassis(car: Any, main: Any, labels: dict[Any, int], rest: Poses) -> Part:
    """The topmost of the main mesh's parents that is all car.

    A keyed Empty stays the user's to edit, so it and its parents are taken out of `labels`.
    """
    body = [each for each, label in labels.items() if label == Role.BODY]
    needed = {target for each in body for target in targets_of(each)}
    armature = skeleton(main)
    top = armature if armature in labels and armature not in ancestors(main) else main
    for above in ancestors(top):
        is_own = above.type != "EMPTY" or above in needed or bool(above.instance_collection)
        is_wanted = is_own or (is_still(above, rest) and is_still(top, rest))
        if labels.get(above) != Role.BODY or above.type == "CURVE" or not is_wanted:
            break
        top = above
    for above in ancestors(top):
        if labels.get(above) == Role.BODY and above.type == "EMPTY" and above not in needed:
            del labels[above]
    highest = [each for each in (top, *ancestors(top)) if labels.get(each, 0) >= Role.BODY][-1]
    space = transforms.parent_space(Part(top), rest)
    if highest == top and top.type != "CURVE" and (space is None or _is_even(space[0])):
        return Part(top)
    # Keys could not turn it without shearing it, or it hangs below one of its own wheels.
    made = new_empty(car, f"{main.name} Body", Duty.CHASSIS, 0.1 * max(main.dimensions))
    loans.hang(made.object, Part(highest).parent, np.eye(4), rest)
    made.object.location = box_of(rest, main).mean(axis=0)
    return made


def travelling_bone(found: Found, main: int, rest: Poses) -> Part | None:
    """The bone that carries all that bones do of the car, if the user has keyed it to drive.

    `main` is the body's largest shell.
    """

    def chains(shell: int) -> list[list[Part]]:
        holder = Part(found.sources[found.shells.sources[shell]].object)
        return [[p for p in (b or holder).lineage() if p.bone] for b in bones_of(found, shell)]

    shared = min(chains(main), key=len)
    for shell in np.flatnonzero(found.roles >= Role.BODY).tolist() if shared else ():
        for chain in filter(None, chains(shell)):
            shared = [each for each in shared if each in chain]
    if not shared:
        return None
    scene, bone = rest.animation.scene, shared[0]
    poses = Poses(rest.animation, np.linspace(scene.frame_start, scene.frame_end, 25))
    X = poses(Part(bone.object))
    places = (X[0] @ np.linalg.pinv(X) @ poses(bone))[:, :2, 3]
    return bone if np.ptp(places, axis=0).max() > found.stance.wheels[0].radius else None


def free_from_riders(car: Any, chassis: Part, labels: dict[Any, int], rest: Poses) -> None:
    """Nothing that moves the body can also ride on it.

    An Empty stays the user's control, so it is taken out of `labels`. A mesh stops leading.
    """
    for part in chassis.lineage():
        drivers = part.object.animation_data.drivers if part.object.animation_data else ()
        leaders = [t.id for d in drivers for v in d.driver.variables for t in v.targets]
        leaders += [getattr(each, "target", None) for each in part.owner.constraints]
        for leader in (each for each in leaders if each in labels and each != part.object):
            riding = [e for e in (leader, *ancestors(leader)) if labels.get(e, 0) >= Role.BODY]
            if any(each.type == "MESH" for each in riding):
                loans.hold_still(car, part, rest)
            else:
                for each in riding:
                    del labels[each]


def _is_even(X: np.ndarray) -> bool:
    sizes = np.linalg.svd(X[:3, :3], compute_uv=False)
    return bool(np.ptp(sizes) < 1e-4 * sizes[0])


def stop_demonstrations(car: Any, chassis: Part, carriers: list[Part], rest: Poses) -> None:
    """A model's own animation may move its main mesh within it, which would add to the car's."""
    scene = rest.animation.scene
    poses = Poses(rest.animation, np.linspace(scene.frame_start, scene.frame_end, 7))
    for part in (each for each in carriers if chassis in list(each.lineage())[1:]):
        within = np.linalg.pinv(poses(chassis)) @ poses(part)
        if np.ptp(within, axis=0).max() > 1e-4 * np.abs(within).max():
            for each in part.lineage():
                if each == chassis:
                    break
                loans.stop_playing(car, each.object)
            return
