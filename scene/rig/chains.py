"""Which bones make up a flexible part."""

from ..host.parts import Part

GAP = 0.25  # between one bone's tail and the next one's head, as a share of its length


def starts_beam(part: Part) -> bool:
    if not (part.bone and part.role == "BODY" and part.owner.is_property_set("trunnion_flexible")):
        return False
    return part.owner.trunnion_flexible.enabled


def next_bone(part: Part) -> Part | None:
    """The child that starts at this bone's tail or near it, if there is just one."""
    bone = part.owner.bone
    gaps = {each.name: (each.head_local - bone.tail_local).length for each in bone.children}
    reach = min(GAP * bone.length, 2.0 * min(gaps.values(), default=0.0) + 1e-4 * bone.length)
    found = [name for name, gap in gaps.items() if gap <= reach]
    return Part(part.object, found[0]) if len(found) == 1 else None


def segments_from(first: Part) -> list[Part]:
    """The beam that starts at `first`."""
    chain = [first]
    while len(chain) < first.owner.trunnion_flexible.segments:
        bone = next_bone(chain[-1])
        if not bone or bone.role != "BODY" or starts_beam(bone):
            break
        chain.append(bone)
    return chain


def beam_of(part: Part | None) -> list[Part]:
    """The segments of the flexible part that holds `part`, or none."""
    first = next(filter(starts_beam, part.lineage()), None) if part and part.bone else None
    chain = segments_from(first) if first else []
    return chain if part in chain else []
