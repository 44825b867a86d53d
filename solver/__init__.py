"""Mechanisms and their motion, with no Blender in sight."""
