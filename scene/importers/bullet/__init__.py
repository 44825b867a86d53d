"""Converts Blender's Rigid Body World, which the Bullet library simulates."""
