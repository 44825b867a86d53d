"""Which parts and motions belong to a take."""

from typing import Any

from ...solver.errors import TrunnionError, suggestion
from ..host.parts import Part, scene_parts
from . import store


def named(scene: Any, name: Any) -> Any:
    entries = scene.trunnion_takes.entries
    if not isinstance(name, str) or name not in entries:
        hint = suggestion(str(name), entries.keys()) if entries else ": keep one first"
        raise TrunnionError(f"There is no take {name!r}{hint}")
    return entries[name]


def shares(scene: Any, take: Any) -> dict[Part, Any]:
    """A duplicate that was made after the take was kept has its original's, and is left out."""
    found: dict[Any, tuple[Part, Any]] = {}
    for part in sorted(scene_parts(scene), key=lambda part: part.name):
        if part.is_editable and (share := part.owner.trunnion_takes.get(take.identifier)):
            found.setdefault(
                (share.motion, share.baked_as) if share.motion else part, (part, share)
            )
    return dict(found.values())


def stored(scene: Any, take: Any) -> dict[Any, dict[str, Part]]:
    """As `store.stored` would give it with the take on show."""
    found: dict[Any, dict[str, Part]] = {}
    for part, share in shares(scene, take).items():
        if share.motion:
            found.setdefault(share.motion, {})[share.baked_as] = part
    return found


def on_show(scene: Any) -> list[Any]:
    """The takes that the scene's bake is."""
    texts = store.stored(scene).keys() if scene.trunnion_takes.entries else ()
    return [t for t in scene.trunnion_takes.entries if texts and stored(scene, t).keys() == texts]
