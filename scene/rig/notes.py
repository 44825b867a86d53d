"""Notes on constraints and drivers, where a bake does not see them or switches them off."""

from collections.abc import Iterator
from itertools import islice, takewhile

from ..animation import stash
from ..animation.causes import followed_by
from ..host.parts import Part
from .elements import body
from .reader import Reader


def note_unseen_leaders(part: Part, reader: Reader) -> None:
    """A note if a body's carrier or parent follows a simulated body, which is read at rest."""
    above = islice(part.lineage(), int(body.is_simulated(part)), None)
    for each in takewhile(lambda each: not body.is_simulated(each), above):
        followed = followed_by(reader.animation, each) if reader.animation.is_indirect(each) else ()
        for leader in filter(body.is_simulated, followed):
            note = (
                f"{each.name!r} follows {leader.name!r} by a constraint or a driver, which the "
                "simulation does not see, so what it carries is misplaced. Parent it instead"
            )
            reader.notes.setdefault(leader, []).append(note)


def overruled(part: Part, reader: Reader) -> Iterator[str]:
    """A note if a bake will switch off something of the user's. Limits become the joint's own."""
    if not body.is_simulated(part) or not reader.animation.is_indirect(part):
        return
    kinds = set()
    for holder, silent in reader.animation.rivals(part, stash.POSE).items():
        active = [key for key, value in stash.own(holder, silent).items() if value != silent[key]]
        kinds |= {stash.kind(holder, key) for key in active} - {"limits"}
    if kinds:
        yield f"While {part.name!r} is baked, its {' and '.join(sorted(kinds))} are switched off"
