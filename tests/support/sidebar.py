"""Draws the Trunnion tab into a real layout, with no window on show."""

import re

import bpy

from support.windows import StandIn, in_the_view
from trunnion.panels.base import Panel
from trunnion.scene.session import status


def _subclasses(kind):
    for each in kind.__subclasses__():
        yield each
        yield from _subclasses(each)


def panels():
    return {each.__name__: each for each in _subclasses(Panel) if each.is_registered}


def _is_shown(kind):
    parent = getattr(kind, "bl_parent_id", "")
    if parent and not _is_shown(getattr(bpy.types, parent)):
        return False
    return not hasattr(kind, "poll") or kind.poll(bpy.context)


def in_the_sidebar():
    return in_the_view("UI")


def _texts(layout):
    try:
        return list(_within(layout.introspect()))
    except SyntaxError as error:  # Blender cannot quote a tip that ends in an apostrophe
        return re.findall(r"'draw_string':'''(.*?)'''", error.text)


def _within(items):
    for item in items:
        yield item.get("draw_string", "")
        yield from _within(item.get("items", ()))


def draw_sidebar():
    """The text of each panel that shows, by its class's name."""
    status.refresh(bpy.context.scene)
    drawn = {}
    with in_the_sidebar():
        for name, kind in panels().items():
            if _is_shown(kind):
                layout = bpy.context.window_manager.popover_begin__internal().layout
                for method in ("draw_header", "draw_header_preset", "draw"):
                    if hasattr(kind, method):
                        getattr(StandIn(kind, layout=layout), method)(bpy.context)
                drawn[name] = " ".join(filter(None, [kind.bl_label, *_texts(layout)]))
    return drawn
