"""The F-curves that key scaling settings."""

from typing import Any

from ..animation.actions import others_in
from ..host.curves import active_bag, plays
from ..host.parts import Part


def settings_of(holder: Any) -> Any:
    """The entry of a Part, or the options of a scene."""
    return (holder.owner if isinstance(holder, Part) else holder).trunnion_scaling


def place_of(holder: Any) -> tuple[Any, str]:
    """The data-block that animates those settings, and the start of their data paths."""
    prefix = "trunnion_scaling."
    return (holder.object, holder.path(prefix)) if isinstance(holder, Part) else (holder, prefix)


def setting_curves(holder: Any) -> dict[tuple[str, int], Any]:
    """The curves on the settings of a Part or a scene, by the setting's name and component."""
    block, prefix = place_of(holder)
    return {
        key: each
        for key, each in _under(prefix, others_in(active_bag(block))).items()
        if plays(each)
    }


def setting_drivers(holder: Any) -> dict[tuple[str, int], Any]:
    block, prefix = place_of(holder)
    drivers = block.animation_data.drivers if block.animation_data else ()
    return {key: each for key, each in _under(prefix, drivers).items() if not each.mute}


def _under(prefix: str, curves: Any) -> dict[tuple[str, int], Any]:
    return {
        (path.removeprefix(prefix), curve.array_index): curve
        for curve in curves
        if (path := curve.data_path).startswith(prefix)
    }
