"""What a baked vehicle shows: flat tyres, tyre marks and the roughness of its road."""

from typing import Any

import bpy

from ..scene.bake.pipeline import rescale, write_motion
from ..scene.host import events
from ..scene.host.parts import Owner
from ..scene.scaling.listing import is_listed
from ..scene.storage import store
from ..scene.tools.vehicles.active import terrains_under
from ..solver.errors import TrunnionError
from . import arguments
from .cars import exaggerate_suspension

__all__ = ["flatten_tyres", "show_roughness", "show_tyre_marks"]


def flatten_tyres(car: Owner, factor: float | None = 1.0) -> Any:
    """Show each tyre pressed in by its deflection times `factor`, or with None leave it round.

    Returns the vehicle's entry in Animation Scaling.
    """
    value = 1.0 if factor is None else arguments.number(factor, "The tyre factor")
    if value < 0:
        raise TrunnionError(f"The tyre factor is {value:g}, but must not be negative")
    chassis = arguments.editable(car).body
    entry = chassis.owner.trunnion_scaling if chassis and is_listed(chassis) else None
    with events.muted():
        if entry is None or entry.type != "SUSPENSION":
            entry = exaggerate_suspension(car, 1.0)
        entry.use_tyres, entry.tyres = factor is not None, value
    if chassis and store.is_baked(chassis):
        rescale(bpy.context.scene)
    return entry


def show_tyre_marks(car: Owner, show: bool = True) -> list[str]:
    """Have tyres that slide mark the terrain of a vehicle, or one given itself. Returns notes."""
    return _switch(car, "show_marks", show)


def show_roughness(car: Owner, show: bool = True) -> list[str]:
    """Put the roughness of a vehicle's terrain, or of one given itself, on its meshes."""
    return _switch(car, "show_roughness", show)


def _switch(owner: Owner, name: str, show: bool) -> list[str]:
    scene, part = bpy.context.scene, arguments.editable(owner)
    terrains = [part.object] if part.role == "TERRAIN" else terrains_under(scene, part.body)
    if not terrains:
        raise TrunnionError(
            f"{part.name!r} is neither a terrain nor a vehicle that is on one: use Make Car first",
            [part.name],
        )
    with events.muted():
        for each in terrains:
            setattr(each.trunnion_terrain, name, bool(show))
    return write_motion(scene) if store.stored(scene) else []
