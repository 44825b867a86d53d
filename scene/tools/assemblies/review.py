"""The proposals that wait in a scene for the user to correct and confirm."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from ....solver.assemblies.mobility import Mobility, rigid_groups
from ....solver.errors import TrunnionError
from ....solver.spatial.values import UP
from ...host import events
from .proposals import Proposal, as_links, likely_ground, parts_of
from .sizing import length_of, likely_scale


def begin(scene: Any, proposals: Sequence[Proposal]) -> None:
    review, parts = scene.trunnion_review, parts_of(proposals)
    length = length_of(scene, parts)
    with events.muted():
        review.ground, review.active = likely_ground(proposals), -1
        review.length = length
        review.size = length * likely_scale(parts, length)
    put(scene, proposals)


def put(scene: Any, proposals: Sequence[Proposal]) -> None:
    rows = scene.trunnion_review.rows
    with events.muted():
        rows.clear()
        for each in proposals:
            row = rows.add()
            row.name, row.type = f"{each.a.name} – {each.b.name}", each.type.upper()
            for name in ("a", "b", "point", "axis", "reason", "is_doubtful", "is_input", "reverse"):
                setattr(row, name, getattr(each, name))
            row.sizes = (*each.sizes, 0.0, 0.0, 0.0, 0.0)[:4]
            for part in each.coil:
                row.coil.add().object = part
    recount(scene)


def confirmed(scene: Any) -> list[Proposal]:
    return [proposal_of(row) for row in scene.trunnion_review.rows if is_used(row)]


def is_used(row: Any) -> bool:
    return bool(row.use and all(each and each.users_collection for each in (row.a, row.b)))


def proposal_of(row: Any) -> Proposal:
    return Proposal(
        row.type.lower(),
        row.a,
        row.b,
        row.point[:],
        row.axis[:],
        row.reason,
        row.is_doubtful,
        row.is_input,
        tuple(filter(None, row.sizes)),
        row.reverse,
        tuple(filter(None, (each.object for each in row.coil))),
    )


def recount(scene: Any) -> None:
    """The freedoms, and the rigid group of each row's parts."""
    review = scene.trunnion_review
    rows = list(filter(is_used, review.rows))
    links, parts = as_links(list(map(proposal_of, rows)))
    mobility = Mobility(links, len(parts))
    numbers = {group: number for number, group in enumerate(dict.fromkeys(mobility.groups))}
    with events.muted():
        review.freedoms, review.groups = mobility.freedoms(), len(numbers)
        for row, link in zip(rows, links, strict=True):
            row.groups = [numbers[each] for each in mobility.ends(link)]


def merge(scene: Any, objects: Sequence[Any]) -> None:
    """Makes one rigid group of the groups that these parts are in."""
    proposals = confirmed(scene)
    for other in objects[1:]:
        groups = _groups(proposals)
        pair = {groups.get(objects[0], -1), groups.get(other, -2)}
        if len(pair) == 2:
            proposals = [each for each in proposals if {groups[each.a], groups[each.b]} != pair]
            proposals.append(_fixed(objects[0], other))
    put(scene, proposals)


def split_off(scene: Any, objects: Collection[Any]) -> None:
    """Gives these parts a hinge in the rest of their rigid group, and fixes them to each other."""
    proposals = confirmed(scene)
    cuts = [e for e in proposals if e.type == "fixed" and (e.a in objects) != (e.b in objects)]
    if not cuts:
        raise TrunnionError("Select some of the parts of one rigid group, but not all of them")
    # One that was found on a pin knows the axis.
    cuts.sort(key=lambda each: tuple(each.axis) == UP)
    hinge = replace(cuts[0], type="revolute", reason="You have split these", is_doubtful=True)
    proposals = [hinge, *(each for each in proposals if each not in cuts)]
    inside, outside = (hinge.a, hinge.b) if hinge.a in objects else (hinge.b, hinge.a)
    for part in parts_of(cuts):
        groups = _groups(proposals)
        host = inside if part in objects else outside
        if groups.get(part) != groups[host]:
            proposals.append(_fixed(host, part))
    put(scene, proposals)


def _groups(proposals: Sequence[Proposal]) -> dict[Any, int]:
    links, parts = as_links(proposals)
    return dict(zip(parts, rigid_groups(links, len(parts)), strict=True))


def _fixed(a: Any, b: Any) -> Proposal:
    return Proposal("fixed", a, b, b.matrix_world.translation[:], UP, "You have merged these")
