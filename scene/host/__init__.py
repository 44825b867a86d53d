"""Blender itself: parts, F-curves, units, time, events, and what is kept between operations."""
